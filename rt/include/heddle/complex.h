// Complex numbers as float2 and double2, for C and C++.
#pragma once
#define CU_COMPLEX_H_
#include <math.h>

#include "../vector_types.h"

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __COMPLEX __host__ __device__ static __inline__

// Division and the modulus scale their operands first, so that no square overflows.
#define __COMPLEX_FUNCTIONS(C, T, f)                                                               \
  __COMPLEX C make_##C(T re, T im) {                                                               \
    C made = {re, im};                                                                             \
    return made;                                                                                   \
  }                                                                                                \
  __COMPLEX T cuCreal##f(C x) { return x.x; }                                                      \
  __COMPLEX T cuCimag##f(C x) { return x.y; }                                                      \
  __COMPLEX T cuCabs##f(C x) { return hypot##f(x.x, x.y); }                                        \
  __COMPLEX C cuConj##f(C x) { return make_##C(x.x, -x.y); }                                       \
  __COMPLEX C cuCadd##f(C x, C y) { return make_##C(x.x + y.x, x.y + y.y); }                       \
  __COMPLEX C cuCsub##f(C x, C y) { return make_##C(x.x - y.x, x.y - y.y); }                       \
  __COMPLEX C cuCmul##f(C x, C y) {                                                                \
    return make_##C(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);                                 \
  }                                                                                                \
  __COMPLEX C cuCfma##f(C x, C y, C z) {                                                           \
    return make_##C(x.x * y.x + z.x - x.y * y.y, x.x * y.y + z.y + x.y * y.x);                     \
  }                                                                                                \
  __COMPLEX C cuCdiv##f(C x, C y) {                                                                \
    T scale = 1 / (fabs##f(y.x) + fabs##f(y.y));                                                   \
    C unit = make_##C(y.x * scale, -y.y * scale);                                                  \
    C product = cuCmul##f(make_##C(x.x * scale, x.y * scale), unit);                               \
    scale = 1 / (unit.x * unit.x + unit.y * unit.y);                                               \
    return make_##C(product.x * scale, product.y * scale);                                         \
  }
__COMPLEX_FUNCTIONS(cuFloatComplex, float, f)
__COMPLEX_FUNCTIONS(cuDoubleComplex, double, )

__COMPLEX cuComplex make_cuComplex(float re, float im) { return make_cuFloatComplex(re, im); }
__COMPLEX cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex x) {
  return make_cuDoubleComplex(x.x, x.y);
}
__COMPLEX cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex x) {
  return make_cuFloatComplex((float)x.x, (float)x.y);
}
