// The 4-bit float format E2M1. Two values share a byte.
#pragma once
#define __CUDA_FP4_H__
#define __CUDA_FP4_TYPES_EXIST__
#include <cuda_fp6.h>

typedef unsigned char __nv_fp4_storage_t;
typedef unsigned char __nv_fp4x2_storage_t;
typedef unsigned short __nv_fp4x4_storage_t;
typedef enum __nv_fp4_interpretation_t { __NV_E2M1 } __nv_fp4_interpretation_t;

__FP8 __heddle_finite_format __heddle_fp4_shape(__nv_fp4_interpretation_t) { return {2, 1}; }

__FINITE_FUNCTIONS(fp4, 4, __heddle_fp4_shape)
__SMALL_FLOAT_TYPES(__nv_fp4_e2m1, __nv_fp4x2_e2m1, __nv_fp4x4_e2m1, __heddle_fp4_format<__NV_E2M1>)
