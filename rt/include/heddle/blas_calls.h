// The types and functions of cublas_v2.h.
#pragma once
#include <stdint.h>

#include "../cuComplex.h"
#include "../driver_types.h"
#include "../library_types.h"
#ifdef __cplusplus
#include "../cuda_bf16.h"
#include "../cuda_fp16.h"
#else
typedef struct __half __half;
#endif

#ifndef CUBLAS_API_H_
#define CUBLAS_API_H_ // programs test this name
#endif
#define CUBLAS_V2_H_
#define CUBLASAPI
#define CUBLASWINAPI
#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VERSION 130000

typedef struct cublasContext *cublasHandle_t;
typedef cudaDataType cublasDataType_t;

// clang-format off
typedef enum {
  CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7, CUBLAS_STATUS_ARCH_MISMATCH, CUBLAS_STATUS_MAPPING_ERROR = 11,
  CUBLAS_STATUS_EXECUTION_FAILED = 13, CUBLAS_STATUS_INTERNAL_ERROR, CUBLAS_STATUS_NOT_SUPPORTED,
  CUBLAS_STATUS_LICENSE_ERROR
} cublasStatus_t;

typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C, CUBLAS_OP_HERMITAN = 2 } cublasOperation_t;
typedef enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL } cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;

typedef enum {
  CUBLAS_GEMM_DFALT = -1, CUBLAS_GEMM_DEFAULT = -1,
  CUBLAS_GEMM_ALGO0, CUBLAS_GEMM_ALGO1, CUBLAS_GEMM_ALGO2, CUBLAS_GEMM_ALGO3,
  CUBLAS_GEMM_ALGO4, CUBLAS_GEMM_ALGO5, CUBLAS_GEMM_ALGO6, CUBLAS_GEMM_ALGO7,
  CUBLAS_GEMM_ALGO8, CUBLAS_GEMM_ALGO9, CUBLAS_GEMM_ALGO10, CUBLAS_GEMM_ALGO11,
  CUBLAS_GEMM_ALGO12, CUBLAS_GEMM_ALGO13, CUBLAS_GEMM_ALGO14, CUBLAS_GEMM_ALGO15,
  CUBLAS_GEMM_ALGO16, CUBLAS_GEMM_ALGO17, CUBLAS_GEMM_ALGO18, CUBLAS_GEMM_ALGO19,
  CUBLAS_GEMM_ALGO20, CUBLAS_GEMM_ALGO21, CUBLAS_GEMM_ALGO22, CUBLAS_GEMM_ALGO23,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99, CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
  CUBLAS_GEMM_ALGO0_TENSOR_OP, CUBLAS_GEMM_ALGO1_TENSOR_OP, CUBLAS_GEMM_ALGO2_TENSOR_OP,
  CUBLAS_GEMM_ALGO3_TENSOR_OP, CUBLAS_GEMM_ALGO4_TENSOR_OP, CUBLAS_GEMM_ALGO5_TENSOR_OP,
  CUBLAS_GEMM_ALGO6_TENSOR_OP, CUBLAS_GEMM_ALGO7_TENSOR_OP, CUBLAS_GEMM_ALGO8_TENSOR_OP,
  CUBLAS_GEMM_ALGO9_TENSOR_OP, CUBLAS_GEMM_ALGO10_TENSOR_OP, CUBLAS_GEMM_ALGO11_TENSOR_OP,
  CUBLAS_GEMM_ALGO12_TENSOR_OP, CUBLAS_GEMM_ALGO13_TENSOR_OP, CUBLAS_GEMM_ALGO14_TENSOR_OP,
  CUBLAS_GEMM_ALGO15_TENSOR_OP
} cublasGemmAlgo_t;

typedef enum {
  CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH,
  CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
} cublasMath_t;

typedef enum {
  CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_16F_PEDANTIC, CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_PEDANTIC, CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_64F_PEDANTIC, CUBLAS_COMPUTE_32I,
  CUBLAS_COMPUTE_32I_PEDANTIC, CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77
} cublasComputeType_t;
// clang-format on

#ifndef __CUDA_ARCH__
// The symbols are Heddle's own, so that they never stand in for those of NVIDIA's library.
#define __HEDDLE_BLAS(name, ...)                                                                   \
  cublasStatus_t cublas##name(__VA_ARGS__) __asm__("__heddle_cublas" #name);
#define __HEDDLE_BLAS_V2(name, ...)                                                                \
  __HEDDLE_BLAS(name, __VA_ARGS__)                                                                 \
  cublasStatus_t cublas##name##_v2(__VA_ARGS__) __asm__("__heddle_cublas" #name);
#define __HEDDLE_PRODUCT                                                                           \
  cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k

#define __HEDDLE_GEMMS(P, T)                                                                       \
  __HEDDLE_BLAS_V2(P##gemm, __HEDDLE_PRODUCT, const T *alpha, const T *a, int lda, const T *b,     \
                   int ldb, const T *beta, T *c, int ldc)                                          \
  __HEDDLE_BLAS(P##gemmStridedBatched, __HEDDLE_PRODUCT, const T *alpha, const T *a, int lda,      \
                long long strideA, const T *b, int ldb, long long strideB, const T *beta, T *c,    \
                int ldc, long long strideC, int count)                                             \
  __HEDDLE_BLAS(P##gemmBatched, __HEDDLE_PRODUCT, const T *alpha, const T *const a[], int lda,     \
                const T *const b[], int ldb, const T *beta, T *const c[], int ldc, int count)

// R is the real type that goes with T, and RP the letters of a call that gives one.
#define __HEDDLE_CALLS(P, p, T, RP, R)                                                             \
  __HEDDLE_GEMMS(P, T)                                                                             \
  __HEDDLE_BLAS_V2(P##gemv, cublasHandle_t, cublasOperation_t op, int m, int n, const T *alpha,    \
                   const T *a, int lda, const T *x, int incx, const T *beta, T *y, int incy)       \
  __HEDDLE_BLAS(P##gemvStridedBatched, cublasHandle_t, cublasOperation_t op, int m, int n,         \
                const T *alpha, const T *a, int lda, long long strideA, const T *x, int incx,      \
                long long strideX, const T *beta, T *y, int incy, long long strideY, int count)    \
  __HEDDLE_BLAS(P##gemvBatched, cublasHandle_t, cublasOperation_t op, int m, int n,                \
                const T *alpha, const T *const a[], int lda, const T *const x[], int incx,         \
                const T *beta, T *const y[], int incy, int count)                                  \
  __HEDDLE_BLAS(P##geam, cublasHandle_t, cublasOperation_t opA, cublasOperation_t opB, int m,      \
                int n, const T *alpha, const T *a, int lda, const T *beta, const T *b, int ldb,    \
                T *c, int ldc)                                                                     \
  __HEDDLE_BLAS(P##dgmm, cublasHandle_t, cublasSideMode_t side, int m, int n, const T *a, int lda, \
                const T *x, int incx, T *c, int ldc)                                               \
  __HEDDLE_BLAS_V2(P##axpy, cublasHandle_t, int n, const T *alpha, const T *x, int, T *y, int)     \
  __HEDDLE_BLAS_V2(P##scal, cublasHandle_t, int n, const T *alpha, T *x, int incx)                 \
  __HEDDLE_BLAS_V2(P##copy, cublasHandle_t, int n, const T *x, int incx, T *y, int incy)           \
  __HEDDLE_BLAS_V2(P##swap, cublasHandle_t, int n, T *x, int incx, T *y, int incy)                 \
  __HEDDLE_BLAS_V2(P##rot, cublasHandle_t, int n, T *x, int, T *y, int, const R *c, const T *s)    \
  __HEDDLE_BLAS_V2(P##rotg, cublasHandle_t, T *a, T *b, R *c, T *s)                                \
  __HEDDLE_BLAS_V2(RP##nrm2, cublasHandle_t, int n, const T *x, int incx, R *result)               \
  __HEDDLE_BLAS_V2(RP##asum, cublasHandle_t, int n, const T *x, int incx, R *result)               \
  __HEDDLE_BLAS_V2(I##p##amax, cublasHandle_t, int n, const T *x, int incx, int *result)           \
  __HEDDLE_BLAS_V2(I##p##amin, cublasHandle_t, int n, const T *x, int incx, int *result)

#define __HEDDLE_REAL_CALLS(P, p, T)                                                               \
  __HEDDLE_CALLS(P, p, T, P, T)                                                                    \
  __HEDDLE_BLAS_V2(P##dot, cublasHandle_t, int n, const T *x, int, const T *y, int, T *result)     \
  __HEDDLE_BLAS_V2(P##rotm, cublasHandle_t, int n, T *x, int incx, T *y, int incy, const T *h)     \
  __HEDDLE_BLAS_V2(P##rotmg, cublasHandle_t, T *d1, T *d2, T *x, const T *y, T *h)

#define __HEDDLE_COMPLEX_CALLS(P, p, T, RP, Pr, R)                                                 \
  __HEDDLE_CALLS(P, p, T, RP, R)                                                                   \
  __HEDDLE_BLAS_V2(P##dotu, cublasHandle_t, int n, const T *x, int, const T *y, int, T *result)    \
  __HEDDLE_BLAS_V2(P##dotc, cublasHandle_t, int n, const T *x, int, const T *y, int, T *result)    \
  __HEDDLE_BLAS_V2(Pr##scal, cublasHandle_t, int n, const R *alpha, T *x, int incx)                \
  __HEDDLE_BLAS_V2(Pr##rot, cublasHandle_t, int n, T *x, int, T *y, int, const R *c, const R *s)

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

const char *cublasGetStatusName(cublasStatus_t status) __asm__("__heddle_cublasGetStatusName");
#define cublasGetStatusString cublasGetStatusName

// clang-format off
__HEDDLE_BLAS_V2(Create, cublasHandle_t *handle)
__HEDDLE_BLAS_V2(Destroy, cublasHandle_t handle)
__HEDDLE_BLAS_V2(GetVersion, cublasHandle_t handle, int *version)
__HEDDLE_BLAS_V2(SetStream, cublasHandle_t handle, cudaStream_t stream)
__HEDDLE_BLAS_V2(GetStream, cublasHandle_t handle, cudaStream_t *stream)
__HEDDLE_BLAS_V2(SetPointerMode, cublasHandle_t handle, cublasPointerMode_t mode)
__HEDDLE_BLAS_V2(GetPointerMode, cublasHandle_t handle, cublasPointerMode_t *mode)
__HEDDLE_BLAS(SetMathMode, cublasHandle_t handle, cublasMath_t mode)
__HEDDLE_BLAS(GetMathMode, cublasHandle_t handle, cublasMath_t *mode)
__HEDDLE_BLAS(SetAtomicsMode, cublasHandle_t handle, cublasAtomicsMode_t mode)
__HEDDLE_BLAS(GetAtomicsMode, cublasHandle_t handle, cublasAtomicsMode_t *mode)
__HEDDLE_BLAS_V2(SetWorkspace, cublasHandle_t handle, void *workspace, size_t size)
__HEDDLE_BLAS(SetVector, int n, int size, const void *from, int fromStep, void *to, int toStep)
__HEDDLE_BLAS(GetVector, int n, int size, const void *from, int fromStep, void *to, int toStep)
__HEDDLE_BLAS(SetMatrix, int m, int n, int size, const void *from, int fromLd, void *to, int toLd)
__HEDDLE_BLAS(GetMatrix, int m, int n, int size, const void *from, int fromLd, void *to, int toLd)
__HEDDLE_BLAS(SetVectorAsync, int n, int size, const void *from, int, void *to, int, cudaStream_t)
__HEDDLE_BLAS(GetVectorAsync, int n, int size, const void *from, int, void *to, int, cudaStream_t)
__HEDDLE_BLAS(SetMatrixAsync, int m, int n, int size, const void *from, int, void *to, int, cudaStream_t)
__HEDDLE_BLAS(GetMatrixAsync, int m, int n, int size, const void *from, int, void *to, int, cudaStream_t)

__HEDDLE_GEMMS(H, __half)
__HEDDLE_REAL_CALLS(S, s, float)
__HEDDLE_REAL_CALLS(D, d, double)
__HEDDLE_COMPLEX_CALLS(C, c, cuComplex, Sc, Cs, float)
__HEDDLE_COMPLEX_CALLS(Z, z, cuDoubleComplex, Dz, Zd, double)

__HEDDLE_BLAS(DotEx, cublasHandle_t handle, int n, const void *x, cudaDataType xType, int incx,
              const void *y, cudaDataType yType, int incy, void *result, cudaDataType resultType,
              cudaDataType executionType)
__HEDDLE_BLAS(DotcEx, cublasHandle_t handle, int n, const void *x, cudaDataType xType, int incx,
              const void *y, cudaDataType yType, int incy, void *result, cudaDataType resultType,
              cudaDataType executionType)
__HEDDLE_BLAS(Nrm2Ex, cublasHandle_t handle, int n, const void *x, cudaDataType xType, int incx,
              void *result, cudaDataType resultType, cudaDataType executionType)
__HEDDLE_BLAS(AxpyEx, cublasHandle_t handle, int n, const void *alpha, cudaDataType alphaType,
              const void *x, cudaDataType xType, int incx, void *y, cudaDataType yType, int incy,
              cudaDataType executionType)
__HEDDLE_BLAS(ScalEx, cublasHandle_t handle, int n, const void *alpha, cudaDataType alphaType,
              void *x, cudaDataType xType, int incx, cudaDataType executionType)
__HEDDLE_BLAS(SgemmEx, __HEDDLE_PRODUCT, const float *alpha, const void *a, cudaDataType aType,
              int lda, const void *b, cudaDataType bType, int ldb, const float *beta, void *c,
              cudaDataType cType, int ldc)
__HEDDLE_BLAS(GemmEx, __HEDDLE_PRODUCT, const void *alpha, const void *a, cudaDataType aType,
              int lda, const void *b, cudaDataType bType, int ldb, const void *beta, void *c,
              cudaDataType cType, int ldc, cublasComputeType_t compute, cublasGemmAlgo_t algorithm)
__HEDDLE_BLAS(GemmStridedBatchedEx, __HEDDLE_PRODUCT, const void *alpha, const void *a,
              cudaDataType aType, int lda, long long strideA, const void *b, cudaDataType bType,
              int ldb, long long strideB, const void *beta, void *c, cudaDataType cType, int ldc,
              long long strideC, int count, cublasComputeType_t compute, cublasGemmAlgo_t algorithm)
__HEDDLE_BLAS(GemmBatchedEx, __HEDDLE_PRODUCT, const void *alpha, const void *const a[],
              cudaDataType aType, int lda, const void *const b[], cudaDataType bType, int ldb,
              const void *beta, void *const c[], cudaDataType cType, int ldc, int count,
              cublasComputeType_t compute, cublasGemmAlgo_t algorithm)
// clang-format on

#pragma GCC visibility pop
#ifdef __cplusplus
}

// Older programs give the type to compute in as a cudaDataType.
extern "C++" {
inline cublasComputeType_t __heddle_compute_in(cudaDataType type) {
  return type == CUDA_R_16F                         ? CUBLAS_COMPUTE_16F
         : type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F
         : type == CUDA_R_32I                       ? CUBLAS_COMPUTE_32I
                                                    : CUBLAS_COMPUTE_32F;
}
inline cublasStatus_t cublasGemmEx(__HEDDLE_PRODUCT, const void *alpha, const void *a,
                                   cudaDataType aType, int lda, const void *b, cudaDataType bType,
                                   int ldb, const void *beta, void *c, cudaDataType cType, int ldc,
                                   cudaDataType compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmEx(handle, opA, opB, m, n, k, alpha, a, aType, lda, b, bType, ldb, beta, c, cType,
                      ldc, __heddle_compute_in(compute), algorithm);
}
inline cublasStatus_t cublasGemmStridedBatchedEx(
    __HEDDLE_PRODUCT, const void *alpha, const void *a, cudaDataType aType, int lda,
    long long strideA, const void *b, cudaDataType bType, int ldb, long long strideB,
    const void *beta, void *c, cudaDataType cType, int ldc, long long strideC, int count,
    cudaDataType compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx(handle, opA, opB, m, n, k, alpha, a, aType, lda, strideA, b,
                                    bType, ldb, strideB, beta, c, cType, ldc, strideC, count,
                                    __heddle_compute_in(compute), algorithm);
}
inline cublasStatus_t cublasGemmBatchedEx(
    __HEDDLE_PRODUCT, const void *alpha, const void *const a[], cudaDataType aType, int lda,
    const void *const b[], cudaDataType bType, int ldb, const void *beta, void *const c[],
    cudaDataType cType, int ldc, int count, cudaDataType compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmBatchedEx(handle, opA, opB, m, n, k, alpha, a, aType, lda, b, bType, ldb, beta, c,
                             cType, ldc, count, __heddle_compute_in(compute), algorithm);
}
}
#endif
#endif
