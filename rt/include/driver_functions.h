// Constructors of the runtime API's small structs.
#pragma once
#include "driver_types.h"

static __inline__ struct cudaPitchedPtr make_cudaPitchedPtr(void *block, size_t pitch, size_t width,
                                                            size_t height) {
  struct cudaPitchedPtr made = {block, pitch, width, height};
  return made;
}

static __inline__ struct cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
  struct cudaPos made = {x, y, z};
  return made;
}

static __inline__ struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  struct cudaExtent made = {width, height, depth};
  return made;
}
