// The CUDA names that the benchmark kernels use, as a port to HIP would spell them.
#pragma once
#define CUDA_SHUFFLE(name, hip)                                                                    \
  template <class T> __device__ inline T name(unsigned, T value, int lane, int width = 32) {       \
    return hip(value, lane, width);                                                                \
  }
CUDA_SHUFFLE(__shfl_sync, __shfl)
CUDA_SHUFFLE(__shfl_up_sync, __shfl_up)
CUDA_SHUFFLE(__shfl_down_sync, __shfl_down)
CUDA_SHUFFLE(__shfl_xor_sync, __shfl_xor)

__device__ inline int __dp4a(int a, int b, int c) {
#if __AMDGCN_WAVEFRONT_SIZE == 64
  return __builtin_amdgcn_sdot4(a, b, c, false);
#else
  return __builtin_amdgcn_sudot4(true, a, true, b, c, false);
#endif
}
