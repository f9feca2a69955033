// Device code inside host objects: images for the runtime, or IR for a later device link.
#pragma once
#include "heddle.h"
#include "host/host.h"

// What was compiled for one target.
typedef struct HostImage {
  const char *target, *architecture;
  const char *data;
  size_t size;
  bool is_foreign; // another compiler's, so its kernels' parameters are not known
  VEC(HeddleKernel) kernels;
  VEC(HeddleVariable) variables;
} HostImage;

// Appends the host's assembly and the unit that it registers (rt/cudart/unit.h). If `relocatable`,
// the images are IR, which goes into the object for host_next_object to find.
void host_embed(Compilation *compilation, const HostAssembly *assembly, const HostImage *images,
                size_t count, bool relocatable, Text *out);

// Appends the assembly of a device link's object, which gives these units their images.
void host_embed_linked(const HostImage *images, size_t count, const uint64_t *units,
                       size_t unit_count, Text *out);

// In a device link, a symbol that is local to its file has its unit's id after its name.
#define HOST_LOCAL_SUFFIX "_%016llx"
bool host_is_local_name(const char *name);

enum { HOST_OBJECT_VERSION = 1 };

typedef struct HostObject {
  unsigned version; // the rest is set only for HOST_OBJECT_VERSION
  uint64_t unit;
  char target[32];
  const char *ir;
  size_t size;
} HostObject;

// Finds the next piece of relocatable device code in the bytes of an object or archive.
bool host_next_object(const char **cursor, const char *end, HostObject *object);
