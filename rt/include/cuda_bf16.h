// bfloat16, singly and in pairs.
#pragma once
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__
#include <cuda_fp16.h>

#define __H __nv_bfloat16
#define __H_OTHER __half
#define __H2 __nv_bfloat162
#define __H_RAW __nv_bfloat16_raw
#define __H2_RAW __nv_bfloat162_raw
#define __H_NATIVE __bf16
#define __H_FRACTION 7
#define __H_NAME(before, after) before##bfloat16##after
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __H_CONVERSIONS 0
#else
#define __H_CONVERSIONS 1
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define __H_OPERATORS 0
#else
#define __H_OPERATORS 1
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define __H2_OPERATORS 0
#else
#define __H2_OPERATORS 1
#endif
#include <heddle/narrow_float.inc>

__host__ __device__ inline __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 x) { return {x, x}; }

__host__ __device__ inline __half::__half(const __nv_bfloat16 &x)
    : __x(__heddle_half::rn(__bfloat162float(x))) {}
__host__ __device__ inline __nv_bfloat16::__nv_bfloat16(const __half &x)
    : __x(__heddle_bfloat16::rn(__half2float(x))) {}

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
