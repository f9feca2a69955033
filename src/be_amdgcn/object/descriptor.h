// The kernel descriptor, from which the command processor sets up a kernel's waves.
#pragma once
#include <stdint.h>

typedef struct AmdDescriptor {
  uint32_t lds_bytes, scratch_bytes, kernarg_bytes;
  uint8_t reserved_0[4];
  int64_t entry; // from the descriptor's own address
  uint8_t reserved_1[20];
  uint32_t rsrc3, rsrc1, rsrc2;
  uint16_t properties, kernarg_preload;
  uint8_t reserved_2[4];
} AmdDescriptor;

_Static_assert(sizeof(AmdDescriptor) == 64, "the layout is the hardware's");

// The lowest bit of each field.
enum {
  AMD_RSRC1_VGPR_BLOCKS = 0,
  AMD_RSRC1_SGPR_BLOCKS = 6,
  AMD_RSRC1_ROUNDING = 12,
  AMD_RSRC1_DENORMALS_32 = 16,
  AMD_RSRC1_DENORMALS_16_64 = 18,
  AMD_RSRC1_DX10_CLAMP = 21,
  AMD_RSRC1_IEEE_MODE = 23,
  AMD_RSRC1_WGP_MODE = 29,
  AMD_RSRC1_MEMORY_ORDERED = 30,
  AMD_RSRC1_FORWARD_PROGRESS = 31,

  AMD_RSRC2_SCRATCH = 0,
  AMD_RSRC2_USER_SGPRS = 1,
  AMD_RSRC2_GROUP_X = 7, // then y and z
  AMD_RSRC2_GROUP_INFO = 10,
  AMD_RSRC2_ITEM_DIMENSIONS = 11,

  AMD_RSRC3_ACCUM_OFFSET = 0, // CDNA
  AMD_RSRC3_PREFETCH = 4,     // RDNA

  // The first seven are user SGPRs, in the order in which they arrive.
  AMD_PROPERTY_SCRATCH_BUFFER = 0,
  AMD_PROPERTY_DISPATCH,
  AMD_PROPERTY_QUEUE,
  AMD_PROPERTY_KERNARG,
  AMD_PROPERTY_DISPATCH_ID,
  AMD_PROPERTY_FLAT_SCRATCH,
  AMD_PROPERTY_SCRATCH_SIZE,
  AMD_PROPERTY_WAVE32 = 10,
  AMD_PROPERTY_DYNAMIC_STACK,
};

// CDNA's VCC, XNACK mask and flat scratch come out of a wave's SGPRs.
enum { AMD_RESERVED_SGPRS = 6 };

// A key of our own in a kernel's metadata, which runtimes ignore. Its value is the offset of the
// argument that holds blockDim.
#define AMD_ONE_WARP_KEY ".heddle_one_warp_per_wave_v1"
