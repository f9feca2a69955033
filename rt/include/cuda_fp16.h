// IEEE half precision, singly and in pairs.
#pragma once
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__
#include <heddle/narrow_rounding.h>
#include <heddle/op.h>
#include <math.h>
#include <vector_functions.h>

struct __nv_bfloat16;

#define __H __half
#define __H_OTHER __nv_bfloat16
#define __H2 __half2
#define __H_RAW __half_raw
#define __H2_RAW __half2_raw
#define __H_NATIVE _Float16
#define __H_FRACTION 10
#define __H_NAME(before, after) before##half##after
#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define __H_CONVERSIONS 0
#else
#define __H_CONVERSIONS 1
#endif
#ifdef __CUDA_NO_HALF_OPERATORS__
#define __H_OPERATORS 0
#else
#define __H_OPERATORS 1
#endif
#ifdef __CUDA_NO_HALF2_OPERATORS__
#define __H2_OPERATORS 0
#else
#define __H2_OPERATORS 1
#endif
#include <heddle/narrow_float.inc>

__host__ __device__ inline __half2 __half2half2(__half x) { return {x, x}; }

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
