// Reads the host compiler's assembly for the symbols that it defines, and among them the kernels'
// signatures. Their mangled names say which templates host code has instantiated.
#include <ctype.h>
#include <stdlib.h>

#include "host/host.h"
#include "rt/cudart/unit.h"

// ---- Mangled names ----

typedef struct Component {
  const char *text;
  size_t length;
} Component;

static bool has_prefix(Component component, const char *prefix) {
  return component.length >= strlen(prefix) && memcmp(component.text, prefix, strlen(prefix)) == 0;
}

// Reads `[L] <length> <identifier>`, where L marks internal linkage.
static bool read_component(const char **cursor, Component *component) {
  const char *at = *cursor + (**cursor == 'L');
  if (!isdigit((unsigned char)*at)) return false;
  char *text;
  size_t length = strtoul(at, &text, 10);
  if (strnlen(text, length) != length) return false;
  *component = (Component){text, length};
  *cursor = text + length;
  return true;
}

// The entity's own identifier. Returns what follows it, or null for a special name.
static const char *read_identifier(const char *name, Component *last) {
  if (strncmp(name, "_Z", 2) != 0) return NULL;
  bool nested = name[2] == 'N';
  const char *at = name + 2 + nested;
  if (!read_component(&at, last)) return NULL;
  while (nested && read_component(&at, last)) continue;
  for (Component tag; *at == 'B' && isdigit((unsigned char)at[1]);)
    if (at++, !read_component(&at, &tag)) return NULL;
  return at;
}

bool host_is_template_instance(const char *name) {
  const char *rest = read_identifier(name, &(Component){0});
  return rest && *rest == 'I';
}

#define UNNAMED "_GLOBAL__N_" // nvcc adds a hash of the file to it

static void put_component(Text *out, Component component) {
  if (has_prefix(component, "_INTERNAL_")) return; // nvcc's, around some static names
  if (has_prefix(component, UNNAMED)) component.length = strlen(UNNAMED);
  if (has_prefix(component, HOST_MANAGED))
    component.text += strlen(HOST_MANAGED), component.length -= strlen(HOST_MANAGED);
  text_append(out, component.text, component.length);
  text_char(out, ' ');
}

Atom host_canonical_name(Compilation *compilation, const char *name) {
  Arena scratch = compilation_scratch(compilation);
  Text out = {.arena = &scratch};
  if (read_identifier(name, &(Component){0})) {
    bool nested = name[2] == 'N';
    const char *at = name + 2 + nested;
    for (Component component; read_component(&at, &component);) {
      put_component(&out, component);
      if (!nested) break;
    }
    for (at += nested && *at == 'E'; *at;) {
      Component component;
      if (isdigit((unsigned char)at[0]) && at[1] &&
          strncmp(at + 2, UNNAMED, strlen(UNNAMED)) == 0 && read_component(&at, &component))
        put_component(&out, component);
      else
        text_char(&out, *at++);
    }
  } else {
    put_component(&out, (Component){name, strlen(name)});
  }
  Atom atom = atom_intern(compilation, text_string(&out), out.length);
  arena_clear(&scratch);
  return atom;
}

// The name of the function whose local static this is, if it is a signature; otherwise null.
static const char *stub_of(Arena *arena, const char *name) {
  static const char suffix[] = "E18" HOST_SIGNATURE;
  size_t length = strlen(name);
  if (length < 3 + sizeof suffix || strncmp(name, "_ZZ", 3) != 0 ||
      strcmp(name + length - strlen(suffix), suffix) != 0)
    return NULL;
  char *stub = arena_format(arena, "_Z%.*s", (int)(length - 3 - strlen(suffix)), name + 3);
  // An extern "C" function is encoded without its parameters.
  Component identifier;
  const char *rest = read_identifier(stub, &identifier);
  bool is_c = rest && strcmp(rest, stub[2] == 'N' ? "E" : "") == 0;
  return is_c ? arena_string(arena, identifier.text, identifier.length) : stub;
}

// ---- Lines ----

static size_t symbol_length(const char *text) { return strcspn(text, " \t\n,:"); }

static HostSymbol *symbol_named(Compilation *compilation, HostAssembly *assembly, const char *at) {
  Atom atom = atom_intern(compilation, at, symbol_length(at));
  uint64_t *number = map_slot(&compilation->arena, &assembly->symbol_numbers, atom);
  if (!*number) {
    VEC_PUSH(&compilation->arena, assembly->symbols, {atom_text(compilation, atom)});
    *number = assembly->symbols.count;
  }
  return &assembly->symbols.items[*number - 1];
}

const HostSymbol *host_find_symbol(Compilation *compilation, const HostAssembly *assembly,
                                   const char *name) {
  uint64_t number = map_get(&assembly->symbol_numbers, atom_of(compilation, name));
  return number && assembly->symbols.items[number - 1].is_defined
             ? &assembly->symbols.items[number - 1]
             : NULL;
}

static const char *next_line(const char *at) {
  at = strchrnul(at, '\n');
  return at + (*at == '\n');
}

// The first operand, if the line is this directive.
static const char *operand_of(const char *line, const char *directive) {
  size_t length = strlen(directive);
  if (strncmp(line, directive, length) != 0 || !isblank((unsigned char)line[length])) return NULL;
  return line + length + strspn(line + length, " \t");
}

// None of a signature's words is zero, so compilers write each on a line of its own.
static void read_signature(Compilation *compilation, HostKernel *kernel, const char *line) {
  for (;; line = next_line(line)) {
    line += strspn(line, " \t");
    const char *operand = line + symbol_length(line);
    uint32_t word = *line == '.' ? (uint32_t)strtoul(operand, NULL, 0) : 0;
    if (!word)
      diag_fatal(compilation, 0, "cannot read the host compiler's assembly at '%s'",
                 kernel->signature);
    if (word == UNIT_SIGNATURE_END) return;
    if (kernel->line)
      VEC_PUSH(&compilation->arena, kernel->parameter_sizes, word);
    else
      kernel->line = word;
  }
}

static void read_line(Compilation *compilation, HostAssembly *assembly, const char *line) {
  const char *at = line + strspn(line, " \t"), *operand;
  if (at == line && strncmp(at + symbol_length(at), " = ", 3) == 0) { // clang's form of .set
    symbol_named(compilation, assembly, at)->is_defined = true;
  } else if (*at != '.') {
    if (at != line || at[symbol_length(at)] != ':') return;
    HostSymbol *symbol = symbol_named(compilation, assembly, at);
    symbol->is_defined = true;
    HostKernel kernel = {stub_of(&compilation->arena, symbol->name), symbol->name};
    if (!kernel.name) return;
    read_signature(compilation, &kernel, next_line(line));
    VEC_PUSH(&compilation->arena, assembly->kernels, kernel);
  } else if ((operand = operand_of(at, ".globl")) || (operand = operand_of(at, ".global"))) {
    symbol_named(compilation, assembly, operand)->exported_at = line - assembly->text + 1;
  } else if ((operand = operand_of(at, ".weak"))) {
    symbol_named(compilation, assembly, operand)->is_weak = true;
  } else if ((operand = operand_of(at, ".comm")) || (operand = operand_of(at, ".set"))) {
    symbol_named(compilation, assembly, operand)->is_defined = true;
  }
}

HostAssembly host_read_assembly(Compilation *compilation, const char *text) {
  HostAssembly assembly = {text};
  for (const char *line = text; *line; line = next_line(line))
    read_line(compilation, &assembly, line);
  if (!strstr(text, HOST_TEMPLATE)) return assembly;
  VEC_EACH (symbol, assembly.symbols) {
    Component identifier;
    const char *rest = read_identifier(symbol->name, &identifier);
    if (!rest || *rest != 'I' || !symbol->is_defined) continue;
    const char *mark = arena_format(&compilation->arena, HOST_TEMPLATE "%.*s",
                                    (int)identifier.length, identifier.text);
    if (host_find_symbol(compilation, &assembly, mark))
      VEC_PUSH(&compilation->arena, assembly.variable_instances, symbol->name);
  }
  return assembly;
}
