// Writes a program as text from which LLVM's assembler and linker make the same code and data.
#include <inttypes.h>

#include "base/bits.h"
#include "base/map.h"
#include "be_amdgcn/object/writer.h"

// Always quoted, since a variable may well be called `v0` or `exec`.
static void symbol(Text *out, const char *before, const char *name, const char *after) {
  text_put(out, before);
  text_quoted(out, name, strlen(name));
  text_put(out, after);
}

static void symbol_plus(Text *out, const AmdProgram *program, AmdAddress target,
                        const char *variant, int64_t extra) {
  symbol(out, "",
         target.is_function ? program->functions[target.index].name
                            : program->variables[target.index].name,
         variant);
  if (target.addend + extra) text_format(out, "%+" PRId64, target.addend + extra);
}

static void define(Text *out, const char *name, bool global, const char *type, uint64_t size,
                   uint32_t alignment) {
  if (global) symbol(out, "\t.globl ", name, "\n"), symbol(out, "\t.protected ", name, "\n");
  symbol(out, "\t.type ", name, type);
  symbol(out, "\n\t.size ", name, ", ");
  text_format(out, "%" PRIu64 "\n\t.p2align %u\n", size, floor_log2(MAX_OF(alignment, 1)));
  symbol(out, "", name, ":\n");
}

typedef struct Lines {
  Compilation *compilation;
  Map files; // their numbers, by the atom of the path
  Loc last;
} Lines;

static void write_line(Lines *lines, Loc loc, Text *out) {
  if (!loc || loc == lines->last) return;
  lines->last = loc;
  SourcePosition at = source_position(lines->compilation, loc);
  if (!at.path) return;
  uint64_t *file =
      map_slot(&lines->compilation->arena, &lines->files, atom_of(lines->compilation, at.path));
  if (!*file) {
    *file = lines->files.count;
    text_format(out, "\t.file %" PRIu64, *file);
    symbol(out, " ", at.path, "\n");
  }
  text_format(out, "\t.loc %" PRIu64 " %u %u\n", *file, at.line, at.column);
}

static void write_code(Arena *arena, Lines *lines, const AmdProgram *program, uint32_t number,
                       const AmdCode *code, Text *out) {
  const AmdFunction *function = &code->function;
  BitSet labelled = bitset_new(arena, function->inst_count);
  const char **operands = ARENA_ARRAY(arena, const char *, function->inst_count);
  for (uint32_t i = 0; i < function->inst_count; i++) {
    if (!(amd_ops[function->insts[i].op].flags & AMD_BRANCHES)) continue;
    bitset_add(labelled, function->insts[i].imm);
    operands[i] = arena_format(arena, ".L%u_%d", number, function->insts[i].imm);
  }
  for (uint32_t i = 0; i < function->reference_count; i++) {
    // The relocation counts from the literal's own address.
    const AmdCodeReference *reference = &function->references[i];
    Text text = {.arena = arena};
    symbol_plus(&text, program, reference->target, reference->high ? "@rel32@hi" : "@rel32@lo",
                (int64_t)code->offsets[reference->inst + 1] - 4 -
                    code->offsets[reference->getpc + 1]);
    operands[reference->inst] = text_string(&text);
  }
  text_put(out, "\n\t.text\n");
  define(out, function->name, function->kernel, ",@function", amd_code_size(code),
         function->kernel ? AMD_KERNEL_ALIGNMENT : 4);
  for (uint32_t i = 0; i <= function->inst_count; i++) {
    if (bitset_has(labelled, i)) text_format(out, ".L%u_%u:\n", number, i);
    if (i == function->inst_count || function->insts[i].form == AMD_DUAL_SECOND) continue;
    if (function->origins) write_line(lines, function->origins[i].loc, out);
    text_char(out, '\t');
    amd_print(out, program->chip, &function->insts[i], operands[i]);
    text_char(out, '\n');
  }
}

static void write_descriptor(AmdChip chip, const AmdCode *code, Text *out) {
  const AmdKernel *kernel = code->function.kernel;
  AmdDescriptor d = amd_descriptor(chip, kernel, amd_code_size(code));
  AmdRegisterCounts counts = amd_register_counts(chip, kernel);
  bool cdna = amd_is_cdna(chip), gfx90a = chip == AMD_GFX90A;
  const struct {
    bool applies;
    const char *name;
    uint32_t value;
  } fields[] = {
      {true, "group_segment_fixed_size", d.lds_bytes},
      {true, "private_segment_fixed_size", d.scratch_bytes},
      {true, "kernarg_size", d.kernarg_bytes},
      {true, "user_sgpr_count", d.rsrc2 >> AMD_RSRC2_USER_SGPRS & 31},
      {true, "user_sgpr_dispatch_ptr", d.properties >> AMD_PROPERTY_DISPATCH & 1},
      {true, "user_sgpr_kernarg_segment_ptr", d.properties >> AMD_PROPERTY_KERNARG & 1},
      {gfx90a, "user_sgpr_flat_scratch_init", d.properties >> AMD_PROPERTY_FLAT_SCRATCH & 1},
      {gfx90a, "system_sgpr_private_segment_wavefront_offset", d.rsrc2 >> AMD_RSRC2_SCRATCH & 1},
      {!gfx90a, "enable_private_segment", d.rsrc2 >> AMD_RSRC2_SCRATCH & 1},
      {true, "uses_dynamic_stack", kernel->dynamic_stack},
      {true, "system_sgpr_workgroup_id_x", d.rsrc2 >> AMD_RSRC2_GROUP_X & 1},
      {true, "system_sgpr_workgroup_id_y", d.rsrc2 >> (AMD_RSRC2_GROUP_X + 1) & 1},
      {true, "system_sgpr_workgroup_id_z", d.rsrc2 >> (AMD_RSRC2_GROUP_X + 2) & 1},
      {true, "system_vgpr_workitem_id", d.rsrc2 >> AMD_RSRC2_ITEM_DIMENSIONS & 3},
      {true, "next_free_vgpr", counts.vgprs},
      {true, "next_free_sgpr", counts.sgprs},
      {cdna, "accum_offset", counts.accum_offset},
      {true, "float_denorm_mode_32", d.rsrc1 >> AMD_RSRC1_DENORMALS_32 & 3},
      {chip != AMD_GFX1201, "ieee_mode", 0},
      {!cdna, "wavefront_size32", 1},
      {!cdna, "forward_progress", 1},
      {!cdna, "inst_pref_size", d.rsrc3 >> AMD_RSRC3_PREFETCH},
  };
  symbol(out, "\n\t.rodata\n\t.p2align 6\n\t.amdhsa_kernel ", code->function.name, "\n");
  for (unsigned i = 0; i < COUNT_OF(fields); i++)
    if (fields[i].applies) text_format(out, "\t\t.amdhsa_%s %u\n", fields[i].name, fields[i].value);
  text_put(out, "\t.end_amdhsa_kernel\n");
}

static void write_bytes(const AmdVariable *variable, uint64_t from, uint64_t to, Text *out) {
  if (!variable->data && from < to) text_format(out, "\t.zero %" PRIu64 "\n", to - from);
  for (; variable->data && from < to; from += 32) {
    text_put(out, "\t.ascii ");
    text_quoted(out, (const char *)variable->data + from, MIN_OF(to - from, 32));
    text_char(out, '\n');
  }
}

static void write_variable(const AmdProgram *program, const AmdVariable *variable, Text *out) {
  static const char sections[][8] = {
      [AMD_RODATA] = "rodata", [AMD_DATA] = "data", [AMD_BSS] = "bss"};
  text_format(out, "\n\t.%s\n", sections[amd_variable_section(variable)]);
  define(out, variable->name, variable->exported, ",@object", variable->size, variable->alignment);
  uint64_t done = 0;
  for (uint32_t i = 0; i < variable->reference_count; i++) {
    write_bytes(variable, done, variable->references[i].offset, out);
    text_put(out, "\t.quad ");
    symbol_plus(out, program, variable->references[i].target, "", 0);
    text_char(out, '\n');
    done = variable->references[i].offset + 8;
  }
  write_bytes(variable, done, variable->size, out);
}

void amd_write_assembly(Compilation *compilation, const AmdProgram *program, Text *out) {
  Arena arena = compilation_scratch(compilation);
  Lines lines = {compilation};
  text_format(out, "\t.amdgcn_target \"amdgcn-amd-amdhsa--%s\"\n\t.amdhsa_code_object_version 5\n",
              amd_chips[program->chip].name);
  for (uint32_t i = 0; i < program->function_count; i++) {
    AmdCode code = amd_assemble(compilation, &arena, program->chip, &program->functions[i]);
    write_code(&arena, &lines, program, i, &code, out);
    if (code.function.kernel) write_descriptor(program->chip, &code, out);
    arena_clear(&arena);
  }
  AmdPadding padding = amd_text_padding(program->chip);
  text_format(out, "\n\t.text\n\t.p2alignl %u, %#x\n\t.fill %u, 4, %#x\n",
              floor_log2(padding.alignment), padding.word, padding.count, padding.word);
  for (uint32_t i = 0; i < program->variable_count; i++)
    write_variable(program, &program->variables[i], out);
  text_put(out, "\n\t.amdgpu_metadata\n---\n");
  amd_write_metadata(program, true, out);
  text_put(out, "\n...\n\t.end_amdgpu_metadata\n");
}
