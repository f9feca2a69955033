// What a code object says of its source, for the simulator's reports and its checker: the line of
// each instruction that can fault, and what machine code does not show about it. The section is not
// loaded. It holds a header, the records in the order of their addresses, and the files' names.
#pragma once
#include <stdint.h>

#define AMD_SITES_MAGIC "heddle sites 1"

typedef struct AmdSitesHeader {
  char magic[16];
  uint64_t count;
} AmdSitesHeader;

typedef enum AmdSiteTrait {
  // Of an access:
  AMD_SITE_STRONG = 1 << 0,    // atomic or volatile
  AMD_SITE_UNWATCHED = 1 << 1, // the compiler's own, to a word that may not all be the program's
  AMD_SITE_IN_LDS = 1 << 2,    // its variable is
  // Of the active lanes, before the instruction:
  AMD_SITE_JOINS_WARP = 1 << 3, // they pass a __syncwarp
  AMD_SITE_ARRIVES = 1 << 4,    // they come to this line's barrier, which the wave passes later
} AmdSiteTrait;

// An instruction that moves data has one for each access of the source that it stands for, in the
// order of its registers.
typedef struct AmdSiteRecord {
  uint32_t address;
  uint32_t file, line; // the first is an offset among the names
  uint8_t traits;
  uint8_t bytes, alignment; // of an access, or 0
  uint8_t spare;
  uint64_t variable, variable_size; // that an access must keep within, if the size is not 0
} AmdSiteRecord;
