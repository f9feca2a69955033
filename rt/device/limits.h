// The limits that CUDA fixes, for the runtime and for every device that has no driver to ask.
#pragma once
#include <stdint.h>

enum {
  LIMIT_BLOCK_THREADS = 1024, // also in x and in y
  LIMIT_BLOCK_Z = 64,
  LIMIT_GRID_X = INT32_MAX,
  LIMIT_GRID_YZ = 65535,
  LIMIT_RESIDENT_BLOCKS = 32, // on a multiprocessor
};

// Initialisers for an array by cudaDeviceAttr.
// clang-format off
#define COMMON_ATTRIBUTES                                                                          \
  [cudaDevAttrWarpSize] = 32,                                                                      \
  [cudaDevAttrMaxThreadsPerBlock] = LIMIT_BLOCK_THREADS,                                           \
  [cudaDevAttrMaxBlockDimX] = LIMIT_BLOCK_THREADS,                                                 \
  [cudaDevAttrMaxBlockDimY] = LIMIT_BLOCK_THREADS,                                                 \
  [cudaDevAttrMaxBlockDimZ] = LIMIT_BLOCK_Z,                                                       \
  [cudaDevAttrMaxGridDimX] = LIMIT_GRID_X,                                                         \
  [cudaDevAttrMaxGridDimY] = LIMIT_GRID_YZ,                                                        \
  [cudaDevAttrMaxGridDimZ] = LIMIT_GRID_YZ,                                                        \
  [cudaDevAttrMaxBlocksPerMultiprocessor] = LIMIT_RESIDENT_BLOCKS,                                 \
  [cudaDevAttrTotalConstantMemory] = 64 << 10,                                                     \
  [cudaDevAttrTextureAlignment] = 512,                                                             \
  [cudaDevAttrTexturePitchAlignment] = 32,                                                         \
  [cudaDevAttrGpuOverlap] = 1,                                                                     \
  [cudaDevAttrAsyncEngineCount] = 1,                                                               \
  [cudaDevAttrUnifiedAddressing] = 1,                                                              \
  [cudaDevAttrHostRegisterSupported] = 1,                                                          \
  [cudaDevAttrMemoryPoolsSupported] = 1
// clang-format on
