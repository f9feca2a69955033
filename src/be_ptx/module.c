// A module as PTX text: its variables, its functions' signatures, and the limits that ptxas has.
#include "be_ptx/backend.h"
#include "be_ptx/code.h"
#include "heddle.h"
#include "ir/footprint.h"

enum {
  SHARED_LIMIT = 48 << 10,
  CONSTANT_LIMIT = 64 << 10,
  OLD_PARAMETER_LIMIT = 4096, // before PTX 8.1
  PARAMETER_LIMIT = 32764,
};

static bool is_identifier_character(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '$';
}

const char *ptx_symbol(const IrModule *module, Atom name) {
  const char *text = atom_text(module->compilation, name), *c = text;
  while (is_identifier_character(*c)) c++;
  bool starts_well = *text > '9' ? (*text != '_' || text[1]) : *text == '$' && text[1];
  if (!*c && starts_well) return text;
  Text escaped = {.arena = module->arena};
  text_char(&escaped, '$');
  for (c = text; *c; c++) {
    if (is_identifier_character(*c))
      text_char(&escaped, *c);
    else
      text_format(&escaped, "$%02x", (unsigned char)*c);
  }
  return text_string(&escaped);
}

static const char *const linkages[] = {[IR_INTERNAL] = "",
                                       [IR_EXPORTED] = ".visible ",
                                       [IR_MERGEABLE] = ".weak ",
                                       [IR_IMPORTED] = ".extern "};

static void print_address(const PtxWriter *writer, Text *out, const IrRelocation *relocation) {
  if (relocation->function)
    text_put(out, ptx_symbol(writer->module, relocation->function->name));
  else
    text_format(out, "generic(%s)", ptx_symbol(writer->module, relocation->variable->name));
  if (relocation->addend) text_format(out, "+%lld", (long long)relocation->addend);
}

// In elements of `unit` bytes, without the zeros at the end.
static void print_initialiser(PtxWriter *writer, Text *out, const IrVariable *variable,
                              unsigned unit) {
  uint64_t end = variable->data ? variable->size : 0;
  while (end && !variable->data[end - 1]) end--;
  if (variable->relocations.count) end = MAX_OF(end, VEC_LAST(variable->relocations).offset + 8);
  uint32_t next = 0;
  for (uint64_t offset = 0; offset < end; offset += unit) {
    text_put(out, !offset ? " = {" : offset % 32 ? ", " : ",\n\t");
    const IrRelocation *relocation =
        next < variable->relocations.count ? &variable->relocations.items[next] : NULL;
    if (!relocation || relocation->offset > offset) {
      uint64_t value = 0;
      if (variable->data) memcpy(&value, variable->data + offset, unit);
      text_unsigned(out, value);
      continue;
    }
    if (unit == 1) text_format(out, "0x%llx(", 0xffull << 8 * (offset - relocation->offset));
    print_address(writer, out, relocation);
    if (unit == 1) text_char(out, ')');
    next += offset + unit == relocation->offset + 8;
  }
  if (end) text_char(out, '}');
}

static void print_variable(PtxWriter *writer, Text *out, const IrVariable *variable) {
  bool in_words = variable->relocations.count && variable->size % 8 == 0;
  VEC_EACH (relocation, variable->relocations) in_words &= relocation->offset % 8 == 0;
  if (variable->relocations.count && !in_words) writer->version = MAX_OF(writer->version, 71);
  unsigned unit = in_words ? 8 : 1;
  bool is_shared = variable->pointer == IR_SHARED_PTR,
       is_dynamic = is_shared && variable->linkage == IR_IMPORTED;
  text_format(out, "%s%s%s .align %u .%s %s[",
              is_shared && !is_dynamic ? "" : linkages[variable->linkage],
              is_shared                           ? ".shared"
              : variable->pointer == IR_CONST_PTR ? ".const"
                                                  : ".global",
              variable->managed ? " .attribute(.managed)" : "",
              MAX_OF(variable->align, is_dynamic ? 16 : unit), in_words ? "u64" : "b8",
              ptx_symbol(writer->module, variable->name));
  if (!is_dynamic) text_unsigned(out, MAX_OF(variable->size / unit, 1));
  text_char(out, ']');
  print_initialiser(writer, out, variable, unit);
  text_put(out, ";\n");
}

// An initialiser may name only what has been declared.
static void print_variables(PtxWriter *writer, Text *out) {
  IrModule *module = writer->module;
  uint32_t *searched =
      ARENA_ARRAY(module->arena, uint32_t, module->variables.count); // 1 + relocations
  VEC(const IrVariable *) stack = {0};
  uint64_t constant_bytes = 0;
  VEC_EACH (root, module->variables) {
    if (!searched[(*root)->index]) VEC_PUSH(module->arena, stack, *root);
    while (stack.count) {
      const IrVariable *variable = VEC_LAST(stack);
      uint32_t next = searched[variable->index]++;
      if (next < variable->relocations.count) {
        const IrVariable *named = variable->relocations.items[next].variable;
        if (named && !searched[named->index]) VEC_PUSH(module->arena, stack, named);
        continue;
      }
      print_variable(writer, out, VEC_POP(stack));
      if (variable->pointer == IR_CONST_PTR)
        constant_bytes = align_up(constant_bytes, variable->align) + variable->size;
      if (constant_bytes > CONSTANT_LIMIT)
        diag_fatal(module->compilation, variable->loc,
                   "constant memory reaches %llu bytes here, and the limit is %d",
                   (unsigned long long)constant_bytes, CONSTANT_LIMIT);
    }
  }
}

static void print_kernel_param(Text *out, const IrParam *param, const char *name, uint64_t *bytes) {
  bool is_aggregate = param->type == IR_PARAM_PTR;
  unsigned size = is_aggregate ? MAX_OF(param->size, 1) : ir_bytes(param->type);
  unsigned align = is_aggregate ? param->align : size & -size;
  *bytes = align_up(*bytes, align) + size;
  if (is_aggregate || ir_is_vector(param->type))
    text_format(out, ".param .align %u .b8 %s[%u]", align, name, size);
  else
    text_format(out, ".param .%c%u %s", param->type == IR_F32 || param->type == IR_F64 ? 'f' : 'u',
                8 * size, name);
}

static void print_signature(PtxWriter *writer, Text *out, const IrFunction *fn) {
  const char *name = ptx_symbol(writer->module, fn->name);
  // The driver finds a kernel by name whatever its linkage.
  text_format(out, "\n%s%s ", linkages[fn->linkage], fn->is_kernel ? ".entry" : ".func");
  if (fn->result) {
    text_char(out, '(');
    ptx_declare_param(out, fn->result, "func_retval0");
    text_put(out, ") ");
  }
  text_format(out, "%s(", name);
  uint64_t bytes = 0;
  for (uint32_t i = 0; i < fn->params.count; i++) {
    const char *param = arena_format(writer->module->arena, "%s_param_%u", name, i);
    text_put(out, i ? ",\n\t" : "\n\t");
    if (fn->is_kernel)
      print_kernel_param(out, &fn->params.items[i], param, &bytes);
    else
      ptx_declare_param(out, fn->params.items[i].type, param);
  }
  text_put(out, ")\n");
  if (bytes > OLD_PARAMETER_LIMIT) writer->version = MAX_OF(writer->version, 81);
  if (bytes > PARAMETER_LIMIT)
    diag_fatal(writer->module->compilation, fn->loc,
               "the kernel's parameters take %llu bytes, and the limit is %d",
               (unsigned long long)bytes, PARAMETER_LIMIT);
}

static void print_definition(PtxWriter *writer, Text *out, IrFunction *fn) {
  print_signature(writer, out, fn);
  uint32_t max_registers = fn->max_registers ? fn->max_registers
                           : fn->max_threads ? 0
                                             : writer->options->max_registers;
  if (fn->is_kernel && fn->max_threads) text_format(out, ".maxntid %u, 1, 1\n", fn->max_threads);
  if (fn->is_kernel && fn->min_blocks) text_format(out, ".minnctapersm %u\n", fn->min_blocks);
  if (fn->is_kernel && max_registers) text_format(out, ".maxnreg %u\n", max_registers);
  Arena arena = compilation_scratch(writer->module->compilation);
  PtxCode code = {writer, fn, &arena, .text = {&arena}, .declarations = {&arena}};
  ptx_legalize(fn, writer->target);
  ptx_select(&code);
  ptx_remove_dead_lines(&code);
  ptx_coalesce(&code);
  ptx_print_body(&code, out);
  arena_clear(&arena);
}

static void measure_kernel(const IrFunction *kernel, BackendOutput *output) {
  IrFootprint footprint = ir_footprint(kernel);
  if (footprint.shared_bytes > SHARED_LIMIT)
    diag_error(kernel->module->compilation, kernel->loc,
               "the kernel has %llu bytes of static shared memory, and the limit is %d",
               (unsigned long long)footprint.shared_bytes, SHARED_LIMIT);
  VEC_PUSH(output->image.arena, output->kernels,
           {kernel->name, .shared_bytes = (uint32_t)footprint.shared_bytes,
            .local_bytes = (uint32_t)footprint.local_bytes});
}

static void emit(IrModule *module, const Target *target, const BackendOptions *options,
                 BackendOutput *output) {
  Arena arena = compilation_scratch(module->compilation);
  PtxWriter writer = {module, target, options, target->variant, .files = {&arena}};
  Text body = {&arena};
  ir_remove_unused_symbols(module);
  if (!options->relocatable) ir_require_definitions(module);
  VEC_EACH (fn, module->functions) {
    if ((*fn)->is_kernel && (*fn)->blocks.count) continue;
    print_signature(&writer, &body, *fn);
    text_put(&body, ";\n");
  }
  text_char(&body, '\n');
  print_variables(&writer, &body);
  VEC_EACH (fn, module->functions) {
    if (!(*fn)->blocks.count) continue;
    if ((*fn)->is_kernel) measure_kernel(*fn, output);
    print_definition(&writer, &body, *fn);
  }
  text_format(&output->image,
              "// Generated by Heddle " HEDDLE_VERSION
              "\n.version %u.%u\n.target %s\n.address_size 64\n",
              writer.version / 10, writer.version % 10, target->name);
  text_append(&output->image, writer.files.data, writer.files.length);
  text_append(&output->image, body.data, body.length);
  text_string(&output->image);
  arena_clear(&arena);
}

const Backend ptx_backend = {TARGET_PTX, "__HEDDLE_TARGET_PTX__", true, emit};
