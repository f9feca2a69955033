// What a compiled .cu file embeds and hands to the runtime. src/host/embed.c writes these structs
// as assembly, so a change here is a new version.
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { UNIT_VERSION = 1 };

typedef struct UnitImage {
  const char *target;       // as given to -arch
  const char *architecture; // what it was compiled as: sm_75 for sm_60
  const void *data;         // aligned to 16, and followed by a zero byte
  uint64_t size;
} UnitImage;

// One for each file, or under separate compilation one for all the files of a device link.
typedef struct UnitImages {
  uint64_t count;
  UnitImage list[];
} UnitImages;

// A static variable of a kernel's stub, whose address the stub launches by.
typedef struct UnitSignature {
  uint32_t line;    // of the kernel's name
  uint32_t sizes[]; // of the parameters, up to UNIT_SIGNATURE_END
} UnitSignature;
#define UNIT_SIGNATURE_END 0x7fffffff

typedef struct UnitSymbol {
  const void *host;               // a kernel's stub or a variable's shadow
  const char *name;               // in the images
  const UnitSignature *signature; // null for a variable
} UnitSymbol;

typedef struct __heddle_unit {
  uint32_t version, symbol_count;
  const UnitImages *images;
  UnitSymbol symbols[];
} Unit;

// The output of -fatbin: this, the entries, and their images.
#define BUNDLE_MAGIC "\177Heddle"
enum { BUNDLE_VERSION = 1, BUNDLE_MAX_IMAGES = 64 };

typedef struct Bundle {
  char magic[8];
  uint32_t version, count;
} Bundle;

typedef struct BundleEntry {
  char target[24], architecture[24];
  uint64_t offset, size; // from the start of the bundle
} BundleEntry;
