// GEMM and GEMV, in all their forms.
#include "rt/cublas/blas.h"

static cudaDataType scalar_type(cublasComputeType_t compute) {
  return compute <= CUBLAS_COMPUTE_16F_PEDANTIC   ? CUDA_R_16F
         : compute <= CUBLAS_COMPUTE_32F_PEDANTIC ? CUDA_R_32F
         : compute <= CUBLAS_COMPUTE_64F_PEDANTIC ? CUDA_R_64F
         : compute <= CUBLAS_COMPUTE_32I_PEDANTIC ? CUDA_R_32I
                                                  : CUDA_R_32F;
}

static bool can_multiply(cudaDataType in, cudaDataType out, cudaDataType scalars) {
  if (scalars == CUDA_R_32I) return in == CUDA_R_8I && out == CUDA_R_32I;
  if (scalars != CUDA_R_32F) return in == scalars && out == scalars;
  bool is_narrow = in == CUDA_R_16F || in == CUDA_R_16BF;
  return out == CUDA_R_32F ? is_narrow || in == out || in == CUDA_R_8I : is_narrow && in == out;
}

static void set_batches(Call *call, long long a, long long b, long long c, bool are_lists) {
  call->a.batch_step = a, call->b.batch_step = b, call->c.batch_step = c;
  call->a.is_list = call->b.is_list = call->c.is_list = are_lists;
  // With no product to add, the operands need not exist.
  if (!call->alpha.on_device && call->alpha.value == 0 && call->alpha.imaginary == 0) call->k = 0;
}

#define OPERANDS                                                                                   \
  __HEDDLE_PRODUCT, const void *alpha, const void *a, cudaDataType a_type, int lda,                \
      long long a_stride, const void *b, cudaDataType b_type, int ldb, long long b_stride,         \
      const void *beta, void *c, cudaDataType c_type, int ldc, long long c_stride, int count,      \
      cublasComputeType_t compute

static cublasStatus_t multiply(OPERANDS, bool are_lists) {
  cudaDataType scalars = scalar_type(compute);
  if (blas_type(c_type).real == scalars) scalars = c_type; // complex, if that is
  REQUIRE(m >= 0 && n >= 0 && k >= 0 && count >= 0 && blas_holds(lda, opA, m, k) &&
              blas_holds(ldb, opB, k, n) && blas_holds(ldc, CUBLAS_OP_N, m, n),
          INVALID_VALUE);
  REQUIRE(a_type == b_type && blas_type(c_type).name && can_multiply(a_type, c_type, scalars),
          NOT_SUPPORTED);
  if (!m || !n || !count) return CUBLAS_STATUS_SUCCESS;
  REQUIRE(alpha && beta, INVALID_VALUE);
  Call call = {blas_matrix(a, lda, opA),
               blas_matrix(b, ldb, opB),
               blas_matrix(c, ldc, CUBLAS_OP_N),
               blas_scalar(handle, alpha, scalars),
               blas_scalar(handle, beta, scalars),
               m,
               n,
               k,
               count};
  set_batches(&call, a_stride, b_stride, c_stride, are_lists);
  unsigned tiles =
      blas_blocks(m, __HEDDLE_BLAS_TILE, ~0U) * blas_blocks(n, __HEDDLE_BLAS_TILE, ~0U);
  return blas_launch(handle, &call, tiles, MIN_OF(count, 65535), "gemm<%s, %s, %s, %s>",
                     blas_type(a_type).name, blas_type(c_type).name, blas_type(scalars).name,
                     blas_type(blas_type(scalars).sum).name);
}

#define SHAPE opA, opB, m, n, k

cublasStatus_t cublasGemmStridedBatchedEx(OPERANDS, cublasGemmAlgo_t algorithm) {
  FORWARD(GemmStridedBatchedEx, , SHAPE, alpha, a, a_type, lda, a_stride, b, b_type, ldb, b_stride,
          beta, c, c_type, ldc, c_stride, count, compute, algorithm)
  return multiply(handle, SHAPE, alpha, a, a_type, lda, a_stride, b, b_type, ldb, b_stride, beta, c,
                  c_type, ldc, c_stride, count, compute, false);
}

cublasStatus_t cublasGemmEx(__HEDDLE_PRODUCT, const void *alpha, const void *a, cudaDataType a_type,
                            int lda, const void *b, cudaDataType b_type, int ldb, const void *beta,
                            void *c, cudaDataType c_type, int ldc, cublasComputeType_t compute,
                            cublasGemmAlgo_t algorithm) {
  FORWARD(GemmEx, , SHAPE, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, compute,
          algorithm)
  return multiply(handle, SHAPE, alpha, a, a_type, lda, 0, b, b_type, ldb, 0, beta, c, c_type, ldc,
                  0, 1, compute, false);
}

cublasStatus_t cublasSgemmEx(__HEDDLE_PRODUCT, const float *alpha, const void *a,
                             cudaDataType a_type, int lda, const void *b, cudaDataType b_type,
                             int ldb, const float *beta, void *c, cudaDataType c_type, int ldc) {
  FORWARD(SgemmEx, , SHAPE, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc)
  REQUIRE(c_type != CUDA_C_32F, NOT_SUPPORTED);
  return multiply(handle, SHAPE, alpha, a, a_type, lda, 0, b, b_type, ldb, 0, beta, c, c_type, ldc,
                  0, 1, CUBLAS_COMPUTE_32F, false);
}

cublasStatus_t cublasGemmBatchedEx(__HEDDLE_PRODUCT, const void *alpha, const void *const a[],
                                   cudaDataType a_type, int lda, const void *const b[],
                                   cudaDataType b_type, int ldb, const void *beta, void *const c[],
                                   cudaDataType c_type, int ldc, int count,
                                   cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  FORWARD(GemmBatchedEx, , SHAPE, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
          count, compute, algorithm)
  return multiply(handle, SHAPE, alpha, a, a_type, lda, 0, b, b_type, ldb, 0, beta, (void *)c,
                  c_type, ldc, 0, count, compute, true);
}

#define GEMMS(P, version, T, type, compute)                                                        \
  cublasStatus_t cublas##P##gemm(__HEDDLE_PRODUCT, const T *alpha, const T *a, int lda,            \
                                 const T *b, int ldb, const T *beta, T *c, int ldc) {              \
    FORWARD(P##gemm, version, SHAPE, alpha, a, lda, b, ldb, beta, c, ldc)                          \
    return cublas##P##gemmStridedBatched(handle, SHAPE, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, \
                                         0, 1);                                                    \
  }                                                                                                \
  cublasStatus_t cublas##P##gemmStridedBatched(                                                    \
      __HEDDLE_PRODUCT, const T *alpha, const T *a, int lda, long long a_stride, const T *b,       \
      int ldb, long long b_stride, const T *beta, T *c, int ldc, long long c_stride, int count) {  \
    FORWARD(P##gemmStridedBatched, , SHAPE, alpha, a, lda, a_stride, b, ldb, b_stride, beta, c,    \
            ldc, c_stride, count)                                                                  \
    return multiply(handle, SHAPE, alpha, a, type, lda, a_stride, b, type, ldb, b_stride, beta, c, \
                    type, ldc, c_stride, count, compute, false);                                   \
  }                                                                                                \
  cublasStatus_t cublas##P##gemmBatched(__HEDDLE_PRODUCT, const T *alpha, const T *const a[],      \
                                        int lda, const T *const b[], int ldb, const T *beta,       \
                                        T *const c[], int ldc, int count) {                        \
    FORWARD(P##gemmBatched, , SHAPE, alpha, a, lda, b, ldb, beta, c, ldc, count)                   \
    return multiply(handle, SHAPE, alpha, a, type, lda, 0, b, type, ldb, 0, beta, (void *)c, type, \
                    ldc, 0, count, compute, true);                                                 \
  }

GEMMS(H, , __half, CUDA_R_16F, CUBLAS_COMPUTE_16F)
GEMMS(S, _v2, float, CUDA_R_32F, CUBLAS_COMPUTE_32F)
GEMMS(D, _v2, double, CUDA_R_64F, CUBLAS_COMPUTE_64F)
GEMMS(C, _v2, cuComplex, CUDA_C_32F, CUBLAS_COMPUTE_32F)
GEMMS(Z, _v2, cuDoubleComplex, CUDA_C_64F, CUBLAS_COMPUTE_64F)

// ---- A matrix and a vector ----

#define GEMV_OPERANDS cublasHandle_t handle, cublasOperation_t op, int m, int n

static cublasStatus_t gemv(GEMV_OPERANDS, cudaDataType type, const void *alpha, const void *a,
                           int lda, long long a_stride, const void *x, int x_step,
                           long long x_stride, const void *beta, const void *y, int y_step,
                           long long y_stride, int count, bool are_lists) {
  REQUIRE(m >= 0 && n >= 0 && count >= 0 && op <= CUBLAS_OP_C && lda >= MAX_OF(m, 1) && x_step &&
              y_step && alpha && beta,
          INVALID_VALUE);
  REQUIRE(!are_lists || (x_step > 0 && y_step > 0), NOT_SUPPORTED);
  if (!m || !n || !count) return CUBLAS_STATUS_SUCCESS;
  int rows = op == CUBLAS_OP_N ? m : n, depth = op == CUBLAS_OP_N ? n : m;
  Call call = {blas_matrix(a, lda, op),
               blas_vector(x, depth, x_step, type),
               blas_vector(y, rows, y_step, type),
               blas_scalar(handle, alpha, type),
               blas_scalar(handle, beta, type),
               rows,
               1,
               depth,
               count};
  set_batches(&call, a_stride, x_stride, y_stride, are_lists);
  return blas_launch(handle, &call, blas_blocks(rows, __HEDDLE_BLAS_THREADS / 32, ~0U),
                     MIN_OF(count, 65535), "gemv<%s>", blas_type(type).name);
}

#define GEMVS(P, T, type)                                                                          \
  cublasStatus_t cublas##P##gemv(GEMV_OPERANDS, const T *alpha, const T *a, int lda, const T *x,   \
                                 int x_step, const T *beta, T *y, int y_step) {                    \
    FORWARD(P##gemv, _v2, op, m, n, alpha, a, lda, x, x_step, beta, y, y_step)                     \
    return gemv(handle, op, m, n, type, alpha, a, lda, 0, x, x_step, 0, beta, y, y_step, 0, 1,     \
                false);                                                                            \
  }                                                                                                \
  cublasStatus_t cublas##P##gemvStridedBatched(GEMV_OPERANDS, const T *alpha, const T *a, int lda, \
                                               long long a_stride, const T *x, int x_step,         \
                                               long long x_stride, const T *beta, T *y,            \
                                               int y_step, long long y_stride, int count) {        \
    FORWARD(P##gemvStridedBatched, , op, m, n, alpha, a, lda, a_stride, x, x_step, x_stride, beta, \
            y, y_step, y_stride, count)                                                            \
    return gemv(handle, op, m, n, type, alpha, a, lda, a_stride, x, x_step, x_stride, beta, y,     \
                y_step, y_stride, count, false);                                                   \
  }                                                                                                \
  cublasStatus_t cublas##P##gemvBatched(GEMV_OPERANDS, const T *alpha, const T *const a[],         \
                                        int lda, const T *const x[], int x_step, const T *beta,    \
                                        T *const y[], int y_step, int count) {                     \
    FORWARD(P##gemvBatched, , op, m, n, alpha, a, lda, x, x_step, beta, y, y_step, count)          \
    return gemv(handle, op, m, n, type, alpha, a, lda, 0, x, x_step, 0, beta, y, y_step, 0, count, \
                true);                                                                             \
  }

GEMVS(S, float, CUDA_R_32F)
GEMVS(D, double, CUDA_R_64F)
GEMVS(C, cuComplex, CUDA_C_32F)
GEMVS(Z, cuDoubleComplex, CUDA_C_64F)
