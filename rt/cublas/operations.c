// cuBLAS's arithmetic: each call's arguments are checked, and become strides for one of four
// kernels.
#include <math.h>
#include <string.h>

#include "base/bits.h"
#include "rt/cublas/blas.h"

typedef __heddle_operand Operand;
typedef __heddle_blas Call;

static const char *const type_names[CUDA_R_16BF + 1] = {
    [CUDA_R_16F] = "__half", [CUDA_R_16BF] = "__nv_bfloat16", [CUDA_R_32F] = "float",
    [CUDA_R_64F] = "double", [CUDA_R_8I] = "signed char",     [CUDA_R_32I] = "int"};

static double widen_half(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                               : ldexp(fraction + (exponent ? 1024 : 0), MAX_OF(exponent, 1) - 25);
  return bits >> 15 ? -size : size;
}

static __heddle_scalar scalar(cublasHandle_t handle, const void *at, cudaDataType type) {
  if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) return (__heddle_scalar){at};
  return (__heddle_scalar){NULL, type == CUDA_R_64F   ? *(const double *)at
                                 : type == CUDA_R_32F ? *(const float *)at
                                 : type == CUDA_R_32I ? *(const int *)at
                                                      : widen_half(*(const uint16_t *)at)};
}

static Operand matrix(const void *data, int leading, cublasOperation_t op) {
  return op == CUBLAS_OP_N ? (Operand){data, 1, leading} : (Operand){data, leading, 1};
}

// As in BLAS, a negative step walks back from the last element.
static Operand vector(const void *data, int count, int step, cudaDataType type) {
  long long size = type == CUDA_R_64F ? 8 : type == CUDA_R_32F ? 4 : 2;
  return (Operand){(const char *)data + (step < 0 ? (1LL - count) * step * size : 0), step};
}

static bool holds(int leading, cublasOperation_t op, int rows, int columns) {
  return op <= CUBLAS_OP_C && leading >= MAX_OF(1, op == CUBLAS_OP_N ? rows : columns);
}

static unsigned blocks_for(long long count, int each, unsigned most) {
  return (unsigned)MIN_OF((count + each - 1) / each, most);
}

// ---- Products ----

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

#define OPERANDS                                                                                   \
  __HEDDLE_PRODUCT, const void *alpha, const void *a, cudaDataType a_type, int lda,                \
      long long a_stride, const void *b, cudaDataType b_type, int ldb, long long b_stride,         \
      const void *beta, void *c, cudaDataType c_type, int ldc, long long c_stride, int count,      \
      cublasComputeType_t compute

static cublasStatus_t multiply(OPERANDS, bool are_lists) {
  cudaDataType scalars = scalar_type(compute);
  REQUIRE(m >= 0 && n >= 0 && k >= 0 && count >= 0 && holds(lda, opA, m, k) &&
              holds(ldb, opB, k, n) && holds(ldc, CUBLAS_OP_N, m, n),
          INVALID_VALUE);
  REQUIRE(a_type == b_type && can_multiply(a_type, c_type, scalars), NOT_SUPPORTED);
  if (!m || !n || !count) return CUBLAS_STATUS_SUCCESS;
  REQUIRE(alpha && beta, INVALID_VALUE);
  Call call = {matrix(a, lda, opA),
               matrix(b, ldb, opB),
               matrix(c, ldc, CUBLAS_OP_N),
               scalar(handle, alpha, scalars),
               scalar(handle, beta, scalars),
               m,
               n,
               k,
               count};
  call.a.batch_step = a_stride, call.b.batch_step = b_stride, call.c.batch_step = c_stride;
  call.a.is_list = call.b.is_list = call.c.is_list = are_lists;
  if (!call.alpha.on_device && call.alpha.value == 0) call.k = 0;
  unsigned tiles = blocks_for(m, __HEDDLE_BLAS_TILE, ~0U) * blocks_for(n, __HEDDLE_BLAS_TILE, ~0U);
  return blas_launch(handle, &call, tiles, MIN_OF(count, 65535), "gemm<%s, %s, %s, %s>",
                     type_names[a_type], type_names[c_type], type_names[scalars],
                     type_names[scalars == CUDA_R_16F ? CUDA_R_32F : scalars]);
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

static cublasStatus_t gemv(cublasHandle_t handle, cudaDataType type, cublasOperation_t op, int m,
                           int n, const void *alpha, const void *a, int lda, const void *x,
                           int x_step, const void *beta, void *y, int y_step) {
  REQUIRE(m >= 0 && n >= 0 && op <= CUBLAS_OP_C && lda >= MAX_OF(m, 1) && x_step && y_step &&
              alpha && beta,
          INVALID_VALUE);
  if (!m || !n) return CUBLAS_STATUS_SUCCESS;
  int rows = op == CUBLAS_OP_N ? m : n, depth = op == CUBLAS_OP_N ? n : m;
  Call call = {matrix(a, lda, op),
               vector(x, depth, x_step, type),
               vector(y, rows, y_step, type),
               scalar(handle, alpha, type),
               scalar(handle, beta, type),
               rows,
               1,
               depth};
  return blas_launch(handle, &call, blocks_for(rows, __HEDDLE_BLAS_THREADS / 32, ~0U), 1,
                     "gemv<%s>", type_names[type]);
}

// ---- Element by element ----

static cublasStatus_t combine(cublasHandle_t handle, cudaDataType type, Call call, bool swaps) {
  if (call.m <= 0 || call.n <= 0) return CUBLAS_STATUS_SUCCESS;
  unsigned blocks = blocks_for((long long)call.m * call.n, __HEDDLE_BLAS_THREADS, 4096);
  return blas_launch(handle, &call, blocks, 1, "combine<%s, %s>", type_names[type],
                     swaps ? "true" : "false");
}

// y = alpha x + beta y, with alpha 1 if it is null.
static cublasStatus_t update(cublasHandle_t handle, cudaDataType type, int n, const void *alpha,
                             const void *x, int x_step, double beta, void *y, int y_step,
                             bool swaps) {
  Operand to = vector(y, n, y_step, type);
  __heddle_scalar factor = alpha ? scalar(handle, alpha, type) : (__heddle_scalar){NULL, 1};
  return combine(handle, type,
                 (Call){vector(x, n, x_step, type), to, to, factor, {NULL, beta}, n, 1}, swaps);
}

// `y` is null unless the reduction is a dot product.
static cublasStatus_t reduce(cublasHandle_t handle, const char *kind, cudaDataType type, int n,
                             const void *x, int x_step, const void *y, int y_step, void *result) {
  REQUIRE(result, INVALID_VALUE);
  bool to_host = handle->pointer_mode == CUBLAS_POINTER_MODE_HOST;
  cudaDataType result_type = strncmp(kind, "am", 2) == 0 ? CUDA_R_32I : type;
  if (n < 0 || (!y && x_step <= 0)) n = 0;
  Call call = {vector(x, n, x_step, type),
               vector(y, n, y_step, type),
               .c = {to_host ? handle->partials + BLAS_MAX_PARTIALS : result},
               .m = n,
               .k = (int)blocks_for(MAX_OF(n, 1), __HEDDLE_BLAS_THREADS, BLAS_MAX_PARTIALS),
               .partials = handle->partials};
  for (int last = 0; last < 2; last++) {
    cublasStatus_t status =
        blas_launch(handle, &call, last ? 1 : call.k, 1, "reduce<%s, %s, %s, %s>", kind,
                    type_names[type], type_names[result_type], last ? "true" : "false");
    if (status) return status;
  }
  size_t size = result_type == CUDA_R_64F                                 ? 8
                : result_type == CUDA_R_16F || result_type == CUDA_R_16BF ? 2
                                                                          : 4;
  REQUIRE(!to_host || (!cudaMemcpyAsync(result, call.c.data, size, cudaMemcpyDeviceToHost,
                                        handle->stream) &&
                       !cudaStreamSynchronize(handle->stream)),
          EXECUTION_FAILED);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDotEx(cublasHandle_t handle, int n, const void *x, cudaDataType type,
                           int x_step, const void *y, cudaDataType y_type, int y_step, void *result,
                           cudaDataType result_type, cudaDataType execution_type) {
  FORWARD(DotEx, , n, x, type, x_step, y, y_type, y_step, result, result_type, execution_type)
  REQUIRE(type == y_type && type == result_type && (type <= CUDA_R_16F || type == CUDA_R_16BF),
          NOT_SUPPORTED);
  return reduce(handle, "dot", type, n, x, x_step, y, y_step, result);
}

#define REDUCTION(name, kind, T, type, Result)                                                     \
  cublasStatus_t cublas##name(cublasHandle_t handle, int n, const T *x, int step,                  \
                              Result *result) {                                                    \
    FORWARD(name, _v2, n, x, step, result)                                                         \
    return reduce(handle, kind, type, n, x, step, NULL, 0, result);                                \
  }

#define VECTOR_CALLS(P, p, T, type)                                                                \
  cublasStatus_t cublas##P##gemv(cublasHandle_t handle, cublasOperation_t op, int m, int n,        \
                                 const T *alpha, const T *a, int lda, const T *x, int x_step,      \
                                 const T *beta, T *y, int y_step) {                                \
    FORWARD(P##gemv, _v2, op, m, n, alpha, a, lda, x, x_step, beta, y, y_step)                     \
    return gemv(handle, type, op, m, n, alpha, a, lda, x, x_step, beta, y, y_step);                \
  }                                                                                                \
  cublasStatus_t cublas##P##geam(cublasHandle_t handle, cublasOperation_t opA,                     \
                                 cublasOperation_t opB, int m, int n, const T *alpha, const T *a,  \
                                 int lda, const T *beta, const T *b, int ldb, T *c, int ldc) {     \
    FORWARD(P##geam, , opA, opB, m, n, alpha, a, lda, beta, b, ldb, c, ldc)                        \
    REQUIRE(m >= 0 && n >= 0 && alpha && beta && holds(lda, opA, m, n) && holds(ldb, opB, m, n) && \
                holds(ldc, CUBLAS_OP_N, m, n),                                                     \
            INVALID_VALUE);                                                                        \
    return combine(handle, type,                                                                   \
                   (Call){matrix(a, lda, opA), matrix(b, ldb, opB), matrix(c, ldc, CUBLAS_OP_N),   \
                          scalar(handle, alpha, type), scalar(handle, beta, type), m, n},          \
                   false);                                                                         \
  }                                                                                                \
  cublasStatus_t cublas##P##axpy(cublasHandle_t handle, int n, const T *alpha, const T *x,         \
                                 int x_step, T *y, int y_step) {                                   \
    FORWARD(P##axpy, _v2, n, alpha, x, x_step, y, y_step)                                          \
    return update(handle, type, n, alpha, x, x_step, 1, y, y_step, false);                         \
  }                                                                                                \
  cublasStatus_t cublas##P##scal(cublasHandle_t handle, int n, const T *alpha, T *x, int step) {   \
    FORWARD(P##scal, _v2, n, alpha, x, step)                                                       \
    return update(handle, type, step > 0 ? n : 0, alpha, x, step, 0, x, step, false);              \
  }                                                                                                \
  cublasStatus_t cublas##P##copy(cublasHandle_t handle, int n, const T *x, int x_step, T *y,       \
                                 int y_step) {                                                     \
    FORWARD(P##copy, _v2, n, x, x_step, y, y_step)                                                 \
    return update(handle, type, n, NULL, x, x_step, 0, y, y_step, false);                          \
  }                                                                                                \
  cublasStatus_t cublas##P##swap(cublasHandle_t handle, int n, T *x, int x_step, T *y,             \
                                 int y_step) {                                                     \
    FORWARD(P##swap, _v2, n, x, x_step, y, y_step)                                                 \
    return update(handle, type, n, NULL, x, x_step, 0, y, y_step, true);                           \
  }                                                                                                \
  cublasStatus_t cublas##P##dot(cublasHandle_t handle, int n, const T *x, int x_step, const T *y,  \
                                int y_step, T *result) {                                           \
    FORWARD(P##dot, _v2, n, x, x_step, y, y_step, result)                                          \
    return reduce(handle, "dot", type, n, x, x_step, y, y_step, result);                           \
  }                                                                                                \
  REDUCTION(P##nrm2, "nrm2", T, type, T)                                                           \
  REDUCTION(P##asum, "asum", T, type, T)                                                           \
  REDUCTION(I##p##amax, "amax", T, type, int)                                                      \
  REDUCTION(I##p##amin, "amin", T, type, int)

VECTOR_CALLS(S, s, float, CUDA_R_32F)
VECTOR_CALLS(D, d, double, CUDA_R_64F)
