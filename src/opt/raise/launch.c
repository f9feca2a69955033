// Reads the description of a launch, as given on the command line.
#include "opt/raise/launch.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct Reader {
  Compilation *compilation;
  const char *whole, *at;
} Reader;

static _Noreturn void expected(const Reader *reader, const char *what) {
  diag_fatal(reader->compilation, 0, "in the launch '%s': expected %s at column %td", reader->whole,
             what, reader->at - reader->whole + 1);
}

static bool accept(Reader *reader, const char *text) {
  reader->at += strspn(reader->at, " ");
  if (strncmp(reader->at, text, strlen(text)) != 0) return false;
  reader->at += strlen(text);
  return true;
}

static void expect(Reader *reader, const char *text) {
  if (!accept(reader, text))
    expected(reader, arena_format(&reader->compilation->arena, "'%s'", text));
}

static int64_t read_integer(Reader *reader, int64_t least, int64_t greatest) {
  char *end;
  long long value = strtoll(reader->at, &end, 10);
  if (end == reader->at || value < least || value > greatest)
    expected(reader, arena_format(&reader->compilation->arena, "an integer from %lld to %lld",
                                  (long long)least, (long long)greatest));
  reader->at = end;
  return value;
}

static void read_dimensions(Reader *reader, uint32_t *sizes, bool is_block) {
  int64_t limit = is_block ? 1024 : INT32_MAX;
  for (unsigned d = 0; d < 3; d++) {
    sizes[d] = !d || accept(reader, "x") ? read_integer(reader, 1, limit) : 1;
    limit = is_block ? limit / sizes[d] : 65535;
  }
}

// A kernel is named by its symbol, or by the identifier in that.
static bool is_named(const char *symbol, const char *name, const char *mangled) {
  return !*name || strcmp(symbol, name) == 0 ||
         (strncmp(symbol, "_Z", 2) == 0 && strstr(symbol, mangled));
}

static IrFunction *read_kernel(Reader *reader, IrModule *module) {
  size_t length = strcspn(reader->at, "< ");
  const char *name = arena_string(module->arena, reader->at, length);
  const char *mangled = arena_format(module->arena, "%zu%s", length, name);
  reader->at += length;
  IrFunction *found = NULL;
  unsigned count = 0;
  Text symbols = {.arena = module->arena};
  VEC_EACH (fn, module->functions) {
    if (!(*fn)->is_kernel || (*fn)->linkage == IR_IMPORTED) continue;
    const char *symbol = atom_text(module->compilation, (*fn)->name);
    if (strcmp(symbol, name) == 0) return *fn;
    text_format(&symbols, " %s", symbol);
    if (is_named(symbol, name, mangled)) found = *fn, count++;
  }
  if (count != 1)
    diag_fatal(module->compilation, 0, "the launch '%s' matches %u kernels; the symbols are:%s",
               reader->whole, count, symbols.length ? text_string(&symbols) : " none");
  return found;
}

static void read_arguments(Reader *reader, const IrFunction *kernel, RaiseLaunch *launch) {
  Arena *arena = kernel->module->arena;
  launch->argument_bytes = raise_parameter_offset(kernel, kernel->params.count);
  uint8_t *bytes = ARENA_ARRAY(arena, uint8_t, launch->argument_bytes);
  uint16_t *pointers = ARENA_ARRAY(arena, uint16_t, launch->argument_bytes / 8 + 1);
  Map buffers = {0};
  for (uint32_t i = 0; i < kernel->params.count; i++) {
    IrType type = kernel->params.items[i].type;
    uint32_t offset = raise_parameter_offset(kernel, i);
    if (type == IR_PARAM_PTR)
      diag_fatal(reader->compilation, kernel->loc,
                 "parameter %u is a struct, so this kernel can be raised only when it runs", i + 1);
    expect(reader, i ? "," : "");
    accept(reader, "");
    size_t length = strcspn(reader->at, ",) ");
    if (ir_is_float(type) && length) {
      reader->at += length;
    } else if (ir_bits(type) == 64 && isalpha((unsigned char)*reader->at)) {
      uint64_t *first =
          map_slot(arena, &buffers, atom_intern(reader->compilation, reader->at, length));
      pointers[offset / 8] = *first = *first ? *first : offset / 8 + 1;
      reader->at += length;
    } else if (ir_is_pointer(type)) {
      if (!accept(reader, "0")) expected(reader, "a name for a buffer, or 0");
    } else {
      int64_t value = read_integer(reader, sign_extend(~low_bits(ir_bits(type) - 1), 64),
                                   (int64_t)low_bits(MIN_OF(ir_bits(type), 63)));
      memcpy(bytes + offset, &value, ir_bytes(type));
    }
  }
  launch->arguments = bytes;
  launch->pointers = pointers;
}

RaiseResult raise_described(IrModule *module, const char *description, bool keeps_order,
                            IrFunction **kernel) {
  Reader reader = {module->compilation, description, description};
  RaiseLaunch launch = {.keeps_order = keeps_order};
  *kernel = read_kernel(&reader, module);
  expect(&reader, "<<<");
  read_dimensions(&reader, launch.grid, false);
  expect(&reader, ",");
  read_dimensions(&reader, launch.block, true);
  if (accept(&reader, ",")) launch.dynamic_shared_bytes = read_integer(&reader, 0, 1 << 18);
  expect(&reader, ">>>");
  expect(&reader, "(");
  read_arguments(&reader, *kernel, &launch);
  expect(&reader, ")");
  if (reader.at[strspn(reader.at, " ")]) expected(&reader, "nothing more");
  return raise_kernel(module->arena, *kernel, &launch);
}
