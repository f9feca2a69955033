// Writes device code, and the table that ties it to host symbols, as assembly.
#include "host/embed.h"

#include <stdio.h>
#include <stdlib.h>

#include "be_systolic/backend.h"

#include "base/bits.h"
#include "rt/cudart/unit.h"

#define IMAGES "__heddle_images_%016llx"

static void put_bytes(Text *out, const char *data, size_t size) {
  for (size_t at = 0; at < size;) {
    text_put(out, "\t.ascii \"");
    for (size_t end = MIN_OF(size, at + 1024); at < end; at++) {
      unsigned char c = data[at];
      if (c >= ' ' && c < 127 && c != '"' && c != '\\')
        text_char(out, (char)c);
      else
        text_append(out, (char[]){'\\', '0' + (c >> 6), '0' + (c >> 3 & 7), '0' + (c & 7)}, 4);
    }
    text_put(out, "\"\n");
  }
}

// Adds a pointer to the bytes, which are terminated, to the current section.
static void put_pointer_to(Text *out, const char *data, size_t size, unsigned alignment) {
  text_format(out, "\t.quad 1f\n\t.pushsection .rodata\n\t.balign %u\n1:\n", alignment);
  put_bytes(out, data, size);
  text_put(out, "\t.byte 0\n\t.popsection\n");
}

static void put_string(Text *out, const char *string) {
  put_pointer_to(out, string, strlen(string), 1);
}

static void start_table(Text *out) {
  text_put(out, "\n\t.section .data.rel.ro,\"aw\"\n\t.balign 8\n");
}

static void put_images(Text *out, const HostImage *images, size_t count) {
  text_format(out, "\t.quad %zu\n", count);
  for (const HostImage *image = images; image < images + count; image++) {
    put_string(out, image->target);
    put_string(out, image->architecture);
    put_pointer_to(out, image->data, image->size, 16);
    text_format(out, "\t.quad %zu\n", image->size);
  }
  // Naming the systolic engine makes the linker take it from the runtime's archive.
  for (const HostImage *image = images; image < images + count; image++)
    if (strncmp(image->data, SYSTOLIC_IMAGE_TITLE, strlen(SYSTOLIC_IMAGE_TITLE)) == 0)
      text_put(out, "\t.globl __heddle_systolic_engine\n");
}

void host_embed_linked(const HostImage *images, size_t count, const uint64_t *units,
                       size_t unit_count, Text *out) {
  start_table(out);
  // Weak, as a library and the program that uses it may both have been device-linked.
  for (size_t i = 0; i < unit_count; i++)
    text_format(out, "\t.weak " IMAGES "\n" IMAGES ":\n", (unsigned long long)units[i],
                (unsigned long long)units[i]);
  put_images(out, images, count);
  text_put(out, "\t.section .note.GNU-stack,\"\",%progbits\n");
}

// ---- Relocatable device code ----

// Starts a line that goes on: version, unit, target and size. Built in pieces, so that a program
// that links this library does not seem to hold device code.
static const char mark_tail[] = "heddle relocatable device code ";
enum { MARK_HEAD = 0x7f };

static void put_objects(Text *out, const HostImage *images, size_t count, uint64_t unit) {
  text_put(out, "\t.section .heddle.ir,\"e\"\n"); // "e": left out of the executable
  for (const HostImage *image = images; image < images + count; image++) {
    text_format(out, "\t.byte %d\n\t.ascii \"%s%d %016llx %s %zu\\n\"\n", MARK_HEAD, mark_tail,
                HOST_OBJECT_VERSION, (unsigned long long)unit, image->target, image->size);
    put_bytes(out, image->data, image->size);
  }
}

bool host_next_object(const char **cursor, const char *end, HostObject *object) {
  size_t mark_length = strlen(mark_tail);
  for (const char *at, *start = *cursor;
       (at = memmem(*cursor, (size_t)(end - *cursor), mark_tail, mark_length));) {
    *cursor = at + mark_length;
    if (at == start || at[-1] != MARK_HEAD) continue;
    char line[96] = {0};
    memcpy(line, *cursor, MIN_OF(sizeof line - 1, (size_t)(end - *cursor)));
    unsigned long long unit = 0;
    int length = 0;
    *object = (HostObject){0};
    sscanf(line, "%u %llx %31s %zu%n", &object->version, &unit, object->target, &object->size,
           &length);
    size_t left = (size_t)(end - *cursor) - length;
    if (!length || object->size >= left) object->version = 0;
    if (object->version != HOST_OBJECT_VERSION) return true;
    object->unit = unit;
    object->ir = *cursor + length + 1;
    *cursor = object->ir + object->size;
    return true;
  }
  return false;
}

bool host_is_local_name(const char *name) {
  if (strncmp(name, "_Z", 2) != 0) return false;
  if (strstr(name, "12_GLOBAL__N_1")) return true;
  const char *at = name + 2 + (name[2] == 'N');
  for (char *text; name[2] == 'N' && *at >= '0' && *at <= '9';) {
    size_t length = strtoul(at, &text, 10);
    at = text + strnlen(text, length);
  }
  return *at == 'L';
}

// ---- Units ----

typedef struct Embedder {
  Compilation *compilation;
  const HostAssembly *assembly;
  bool relocatable;
  uint64_t unit;
  Text table;
  uint32_t symbol_count;
} Embedder;

static void put_symbol(Embedder *embedder, const char *host, const char *name, bool is_local,
                       const char *signature) {
  if (embedder->relocatable && is_local)
    name = arena_format(embedder->table.arena, "%s" HOST_LOCAL_SUFFIX, name,
                        (unsigned long long)embedder->unit);
  text_format(&embedder->table, "\t.quad %s\n", host);
  put_string(&embedder->table, name);
  text_format(&embedder->table, "\t.quad %s\n", signature);
  embedder->symbol_count++;
}

static void check_parameters(Compilation *compilation, const HostKernel *stub,
                             const HeddleKernel *kernel) {
  bool same = stub->parameter_sizes.count == kernel->parameter_count;
  for (size_t i = 0; same && i < kernel->parameter_count; i++)
    same = stub->parameter_sizes.items[i] == kernel->parameters[i].size;
  if (!same)
    diag_error(
        compilation, 0,
        "the parameters of kernel '%s' (line %u) have different sizes on the host and on the "
        "device; their types must not depend on __CUDA_ARCH__",
        kernel->name, stub->line);
}

// Checks every image against the host's stubs, and takes the names from the first.
static void put_kernels(Embedder *embedder, const HostImage *image, bool is_first) {
  Compilation *compilation = embedder->compilation;
  Map kernels = {0};
  VEC_EACH (kernel, image->kernels)
    map_put_pointer(&compilation->arena, &kernels, host_canonical_name(compilation, kernel->name),
                    kernel);
  VEC_EACH (stub, embedder->assembly->kernels) {
    const HeddleKernel *kernel =
        map_get_pointer(&kernels, host_canonical_name(compilation, stub->name));
    if (!kernel) {
      diag_error(compilation, 0, "kernel '%s' (line %u) is missing from the device code for %s",
                 stub->name, stub->line, image->target);
      continue;
    }
    if (!image->is_foreign) check_parameters(compilation, stub, kernel);
    // A stub whose address is never taken may have been inlined away.
    bool exists = host_find_symbol(compilation, embedder->assembly, stub->name);
    if (is_first)
      put_symbol(embedder, exists ? stub->name : stub->signature, kernel->name,
                 host_is_local_name(kernel->name), stub->signature);
  }
}

// Without a device link each file has its own variables, so their shadows must not be exported.
static void put_variables(Embedder *embedder, const HostImage *image, char *text) {
  Compilation *compilation = embedder->compilation;
  Map variables = {0};
  VEC_EACH (variable, image->variables)
    if (strncmp(variable->name, "_ZT", 3) != 0 && strncmp(variable->name, "_ZZ", 3) != 0)
      map_put_pointer(&compilation->arena, &variables,
                      host_canonical_name(compilation, variable->name), variable->name);
  if (!variables.count) return;
  VEC_EACH (symbol, embedder->assembly->symbols) {
    if (!symbol->is_defined) continue;
    const char *name = map_get_pointer(&variables, host_canonical_name(compilation, symbol->name));
    if (!name) continue;
    put_symbol(embedder, symbol->name, name, host_is_local_name(name), "0");
    if (embedder->relocatable || !symbol->exported_at) continue;
    char *line = text + symbol->exported_at - 1;
    memset(line, ' ', strcspn(line, "\n"));
  }
}

void host_embed(Compilation *compilation, const HostAssembly *assembly, const HostImage *images,
                size_t count, bool relocatable, Text *out) {
  Embedder embedder = {compilation, assembly, relocatable, .table.arena = &compilation->arena};
  // Files may differ only in their device code.
  for (size_t i = 0; relocatable && i < count; i++)
    embedder.unit = hash_mix(i ? embedder.unit : hash_bytes(assembly->text, strlen(assembly->text)),
                             hash_bytes(images[i].data, images[i].size));
  uint32_t start = out->length;
  text_put(out, assembly->text);
  put_variables(&embedder, images, text_string(out) + start);
  for (size_t i = 0; i < count && !compilation->diagnostics.error_count; i++)
    put_kernels(&embedder, &images[i], i == 0);

  start_table(out);
  text_format(out, HOST_UNIT ":\n\t.long %d, %u\n", UNIT_VERSION, embedder.symbol_count);
  if (relocatable)
    text_format(out, "\t.quad " IMAGES "\n", (unsigned long long)embedder.unit);
  else
    text_put(out, "\t.quad .L__heddle_images\n");
  text_append(out, embedder.table.data, embedder.table.length);
  if (relocatable) {
    put_objects(out, images, count, embedder.unit);
  } else {
    text_put(out, ".L__heddle_images:\n");
    put_images(out, images, count);
  }
}
