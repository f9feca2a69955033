// Sources that are already compiled: relocatable objects, and other compilers' images.
#include <elf.h>

#include "api/job.h"
#include "ir/text.h"
#include "ptx/ptx.h"

// ---- Objects ----

static Atom local_name(Compilation *compilation, Atom name, uint64_t unit) {
  const char *text = atom_text(compilation, name);
  if (!host_is_local_name(text)) return name;
  return atom_of(compilation, arena_format(&compilation->arena, "%s" HOST_LOCAL_SUFFIX, text,
                                           (unsigned long long)unit));
}

// A static kernel or variable is exported for its own file's host code, and must not meet its
// namesakes.
static void rename_locals(IrModule *module, uint64_t unit) {
  module->functions_by_name = module->variables_by_name = (Map){0};
  VEC_EACH (slot, module->functions) {
    IrFunction *fn = *slot;
    fn->name = local_name(module->compilation, fn->name, unit);
    map_put_pointer(module->arena, &module->functions_by_name, fn->name, fn);
  }
  VEC_EACH (slot, module->variables) {
    IrVariable *variable = *slot;
    variable->name = local_name(module->compilation, variable->name, unit);
    map_put_pointer(module->arena, &module->variables_by_name, variable->name, variable);
  }
}

static bool is_linked(const HeddleResult *result, uint64_t unit) {
  VEC_EACH (linked, result->units)
    if (*linked == unit) return true;
  return false;
}

// Whether code compiled as `name` will do for the link's target.
static bool suits(const HeddleResult *result, const char *name, bool exactly) {
  const Target *own = api_find_target(name), *wanted = result->target;
  return own == wanted ||
         (!exactly && own && own->backend == wanted->backend &&
          own->backend->family == TARGET_PTX && own->cuda_arch <= wanted->cuda_arch);
}

void api_link_objects(HeddleResult *result, const HeddleFile *source, IrModule *module) {
  Compilation *compilation = &result->compilation;
  const SourceFile *file = api_load_source(result, source);
  enum { EXACT, OLDER, REPORT };
  for (int round = EXACT; round <= REPORT; round++) {
    const char *cursor = file->text;
    for (HostObject object; host_next_object(&cursor, file->text + file->size, &object);) {
      if (object.version != HOST_OBJECT_VERSION)
        diag_fatal(compilation, 0, "'%s' is damaged, or from another version of Heddle",
                   file->path);
      if (is_linked(result, object.unit)) continue;
      if (round == REPORT)
        diag_fatal(compilation, 0, "'%s' holds device code for %s, but none for %s", file->path,
                   object.target, result->image.target);
      if (!suits(result, object.target, round == EXACT)) continue;
      VEC_PUSH(&compilation->arena, result->units, object.unit);
      const char *text = arena_string(&compilation->arena, object.ir, object.size);
      IrModule *part = ir_read(compilation, source_add(compilation, file->path, text, object.size));
      rename_locals(part, object.unit);
      ir_link(module, part);
    }
  }
}

// ---- Images ----

static void read_ptx_symbols(HeddleResult *result, const SourceFile *file) {
  Compilation *compilation = &result->compilation;
  const PtxModule *module = ptx_parse_module(compilation, file);
  VEC_EACH (fn, module->functions)
    if ((*fn)->is_kernel && (*fn)->defined)
      VEC_PUSH(&compilation->arena, result->image.kernels, {atom_text(compilation, (*fn)->name)});
  VEC_EACH (variable, module->variables)
    if (!(*variable)->function &&
        ((*variable)->space == PTX_GLOBAL || (*variable)->space == PTX_CONST))
      VEC_PUSH(&compilation->arena, result->image.variables,
               {atom_text(compilation, (*variable)->name), (*variable)->size});
}

static const void *bytes_at(Compilation *compilation, const SourceFile *file, uint64_t offset,
                            uint64_t size) {
  if (offset > file->size || size > file->size - offset)
    diag_fatal(compilation, 0, "'%s' is a damaged code object", file->path);
  return file->text + offset;
}

#define READ(object, offset)                                                                       \
  memcpy(&(object), bytes_at(compilation, file, offset, sizeof(object)), sizeof(object))

// A code object has a descriptor NAME.kd for each kernel.
static void read_elf_symbols(HeddleResult *result, const SourceFile *file) {
  Compilation *compilation = &result->compilation;
  Elf64_Ehdr header;
  READ(header, 0);
  if (header.e_machine != EM_AMDGPU)
    diag_fatal(compilation, 0, "'%s' is not an AMD code object", file->path);
  for (unsigned i = 0; i < header.e_shnum; i++) {
    Elf64_Shdr section, names;
    READ(section, header.e_shoff + i * sizeof section);
    if (section.sh_type != SHT_DYNSYM) continue;
    READ(names, header.e_shoff + section.sh_link * sizeof names);
    for (uint64_t at = 0; at < section.sh_size; at += sizeof(Elf64_Sym)) {
      Elf64_Sym symbol;
      READ(symbol, section.sh_offset + at);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF) continue;
      const char *name = bytes_at(compilation, file, names.sh_offset + symbol.st_name, 1);
      size_t length = strlen(name);
      if (length > 3 && strcmp(name + length - 3, ".kd") == 0)
        VEC_PUSH(&compilation->arena, result->image.kernels,
                 {arena_string(&compilation->arena, name, length - 3)});
      else
        VEC_PUSH(&compilation->arena, result->image.variables, {name, symbol.st_size});
    }
  }
}

void api_read_image(HeddleResult *result, const SourceFile *file) {
  bool is_elf = strncmp(file->text, ELFMAG, SELFMAG) == 0;
  TargetFamily family = is_elf ? TARGET_AMDGCN : TARGET_PTX;
  if (result->target->backend->family != family)
    diag_fatal(&result->compilation, 0, "'%s' is no image for %s: that takes %s", file->path,
               result->image.target, is_elf ? "PTX text" : "an AMD code object");
  (is_elf ? read_elf_symbols : read_ptx_symbols)(result, file);
  unsigned mark = is_elf ? 0 : source_mark_length(file->text);
  text_append(&result->output, file->text + mark, file->size - mark);
  result->image.is_foreign = true;
}
