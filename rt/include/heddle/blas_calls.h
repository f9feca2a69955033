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

typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;
typedef enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL } cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;

typedef enum {
  CUBLAS_GEMM_DFALT = -1, CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_ALGO0, CUBLAS_GEMM_ALGO23 = 23,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99, CUBLAS_GEMM_DFALT_TENSOR_OP = 99, CUBLAS_GEMM_ALGO0_TENSOR_OP,
  CUBLAS_GEMM_ALGO15_TENSOR_OP = 115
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
#define __HEDDLE_PRODUCT                                                                           \
  cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k

#define __HEDDLE_GEMMS(P, T)                                                                       \
  __HEDDLE_BLAS(P##gemm, __HEDDLE_PRODUCT, const T *alpha, const T *a, int lda, const T *b,        \
                int ldb, const T *beta, T *c, int ldc)                                             \
  __HEDDLE_BLAS(P##gemmStridedBatched, __HEDDLE_PRODUCT, const T *alpha, const T *a, int lda,      \
                long long strideA, const T *b, int ldb, long long strideB, const T *beta, T *c,    \
                int ldc, long long strideC, int count)                                             \
  __HEDDLE_BLAS(P##gemmBatched, __HEDDLE_PRODUCT, const T *alpha, const T *const a[], int lda,     \
                const T *const b[], int ldb, const T *beta, T *const c[], int ldc, int count)

#define __HEDDLE_VECTOR_CALLS(P, p, T)                                                             \
  __HEDDLE_BLAS(P##gemv, cublasHandle_t, cublasOperation_t op, int m, int n, const T *alpha,       \
                const T *a, int lda, const T *x, int incx, const T *beta, T *y, int incy)          \
  __HEDDLE_BLAS(P##geam, cublasHandle_t, cublasOperation_t opA, cublasOperation_t opB, int m,      \
                int n, const T *alpha, const T *a, int lda, const T *beta, const T *b, int ldb,    \
                T *c, int ldc)                                                                     \
  __HEDDLE_BLAS(P##axpy, cublasHandle_t, int n, const T *alpha, const T *x, int incx, T *y, int)   \
  __HEDDLE_BLAS(P##scal, cublasHandle_t, int n, const T *alpha, T *x, int incx)                    \
  __HEDDLE_BLAS(P##copy, cublasHandle_t, int n, const T *x, int incx, T *y, int incy)              \
  __HEDDLE_BLAS(P##swap, cublasHandle_t, int n, T *x, int incx, T *y, int incy)                    \
  __HEDDLE_BLAS(P##dot, cublasHandle_t, int n, const T *x, int incx, const T *y, int, T *result)   \
  __HEDDLE_BLAS(P##nrm2, cublasHandle_t, int n, const T *x, int incx, T *result)                   \
  __HEDDLE_BLAS(P##asum, cublasHandle_t, int n, const T *x, int incx, T *result)                   \
  __HEDDLE_BLAS(I##p##amax, cublasHandle_t, int n, const T *x, int incx, int *result)              \
  __HEDDLE_BLAS(I##p##amin, cublasHandle_t, int n, const T *x, int incx, int *result)

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

const char *cublasGetStatusName(cublasStatus_t status) __asm__("__heddle_cublasGetStatusName");
#define cublasGetStatusString cublasGetStatusName

// clang-format off
__HEDDLE_BLAS(Create, cublasHandle_t *handle)
__HEDDLE_BLAS(Destroy, cublasHandle_t handle)
__HEDDLE_BLAS(GetVersion, cublasHandle_t handle, int *version)
__HEDDLE_BLAS(SetStream, cublasHandle_t handle, cudaStream_t stream)
__HEDDLE_BLAS(GetStream, cublasHandle_t handle, cudaStream_t *stream)
__HEDDLE_BLAS(SetPointerMode, cublasHandle_t handle, cublasPointerMode_t mode)
__HEDDLE_BLAS(GetPointerMode, cublasHandle_t handle, cublasPointerMode_t *mode)
__HEDDLE_BLAS(SetMathMode, cublasHandle_t handle, cublasMath_t mode)
__HEDDLE_BLAS(GetMathMode, cublasHandle_t handle, cublasMath_t *mode)
__HEDDLE_BLAS(SetWorkspace, cublasHandle_t handle, void *workspace, size_t size)
__HEDDLE_BLAS(SetVector, int n, int size, const void *from, int fromStep, void *to, int toStep)
__HEDDLE_BLAS(GetVector, int n, int size, const void *from, int fromStep, void *to, int toStep)
__HEDDLE_BLAS(SetMatrix, int m, int n, int size, const void *from, int fromLd, void *to, int toLd)
__HEDDLE_BLAS(GetMatrix, int m, int n, int size, const void *from, int fromLd, void *to, int toLd)

__HEDDLE_GEMMS(H, __half)
__HEDDLE_GEMMS(S, float)
__HEDDLE_GEMMS(D, double)
__HEDDLE_VECTOR_CALLS(S, s, float)
__HEDDLE_VECTOR_CALLS(D, d, double)

__HEDDLE_BLAS(DotEx, cublasHandle_t handle, int n, const void *x, cudaDataType xType, int incx,
              const void *y, cudaDataType yType, int incy, void *result, cudaDataType resultType,
              cudaDataType executionType)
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
extern "C++" inline cublasStatus_t cublasGemmEx(__HEDDLE_PRODUCT, const void *alpha, const void *a,
                                                cudaDataType aType, int lda, const void *b,
                                                cudaDataType bType, int ldb, const void *beta,
                                                void *c, cudaDataType cType, int ldc,
                                                cudaDataType compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmEx(handle, opA, opB, m, n, k, alpha, a, aType, lda, b, bType, ldb, beta, c, cType,
                      ldc,
                      compute == CUDA_R_16F   ? CUBLAS_COMPUTE_16F
                      : compute == CUDA_R_64F ? CUBLAS_COMPUTE_64F
                      : compute == CUDA_R_32I ? CUBLAS_COMPUTE_32I
                                              : CUBLAS_COMPUTE_32F,
                      algorithm);
}
#endif
#endif
