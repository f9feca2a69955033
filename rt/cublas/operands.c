// Element types, and cuBLAS's arguments as the kernels take them.
#include <math.h>

#include "rt/cublas/blas.h"

ElementType blas_type(cudaDataType type) {
  static const ElementType types[] = {
      [CUDA_R_16F] = {"__half", 2, CUDA_R_16F, CUDA_R_32F},
      [CUDA_R_16BF] = {"__nv_bfloat16", 2, CUDA_R_16BF, CUDA_R_32F},
      [CUDA_R_32F] = {"float", 4, CUDA_R_32F, CUDA_R_32F},
      [CUDA_R_64F] = {"double", 8, CUDA_R_64F, CUDA_R_64F},
      [CUDA_C_32F] = {"Complex<float>", 8, CUDA_R_32F, CUDA_C_32F},
      [CUDA_C_64F] = {"Complex<double>", 16, CUDA_R_64F, CUDA_C_64F},
      [CUDA_R_8I] = {"signed char", 1, CUDA_R_8I, CUDA_R_32I},
      [CUDA_R_32I] = {"int", 4, CUDA_R_32I, CUDA_R_32I}};
  return type < COUNT_OF(types) ? types[type] : (ElementType){0};
}

static double widen_half(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                               : ldexp(fraction + (exponent ? 1024 : 0), MAX_OF(exponent, 1) - 25);
  return bits >> 15 ? -size : size;
}

Scalar blas_host_scalar(const void *at, cudaDataType type) {
  const float *floats = at;
  const double *doubles = at;
  switch (type) {
  case CUDA_R_32F: return (Scalar){NULL, *floats};
  case CUDA_C_32F: return (Scalar){NULL, floats[0], floats[1]};
  case CUDA_R_64F: return (Scalar){NULL, *doubles};
  case CUDA_C_64F: return (Scalar){NULL, doubles[0], doubles[1]};
  case CUDA_R_32I: return (Scalar){NULL, *(const int *)at};
  default: return (Scalar){NULL, widen_half(*(const uint16_t *)at)};
  }
}

Scalar blas_scalar(cublasHandle_t handle, const void *at, cudaDataType type) {
  return handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE ? (Scalar){at}
                                                            : blas_host_scalar(at, type);
}

Operand blas_matrix(const void *data, int leading, cublasOperation_t op) {
  if (op == CUBLAS_OP_N) return (Operand){data, 1, leading};
  return (Operand){data, leading, 1, .is_conjugate = op == CUBLAS_OP_C};
}

// As in BLAS, a negative step walks back from the last element.
Operand blas_vector(const void *data, int count, int step, cudaDataType type) {
  long long first = step < 0 ? (1LL - count) * step : 0;
  return (Operand){(const char *)data + first * blas_type(type).size, step};
}

bool blas_copy_now(cublasHandle_t handle, void *to, const void *from, size_t size) {
  return !cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, handle->stream) &&
         !cudaStreamSynchronize(handle->stream);
}
