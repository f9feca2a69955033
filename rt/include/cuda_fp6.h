// The 6-bit float formats E2M3 and E3M2. Each value takes a byte.
#pragma once
#define __CUDA_FP6_H__
#define __CUDA_FP6_TYPES_EXIST__
#include <cuda_fp8.h>

typedef unsigned char __nv_fp6_storage_t;
typedef unsigned short __nv_fp6x2_storage_t;
typedef unsigned __nv_fp6x4_storage_t;
typedef enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 } __nv_fp6_interpretation_t;

__FP8 __heddle_finite_format __heddle_fp6_shape(__nv_fp6_interpretation_t format) {
  return {format == __NV_E2M3 ? 2 : 3, format == __NV_E2M3 ? 3 : 2};
}

__FINITE_FUNCTIONS(fp6, 8, __heddle_fp6_shape)
__SMALL_FLOAT_TYPES(__nv_fp6_e2m3, __nv_fp6x2_e2m3, __nv_fp6x4_e2m3, __heddle_fp6_format<__NV_E2M3>)
__SMALL_FLOAT_TYPES(__nv_fp6_e3m2, __nv_fp6x2_e3m2, __nv_fp6x4_e3m2, __heddle_fp6_format<__NV_E3M2>)
