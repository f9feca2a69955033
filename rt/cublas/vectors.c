// Work element by element, and reductions: level 1 but for rotations, GEAM and DGMM.
#include <string.h>

#include "rt/cublas/blas.h"

// The scalars have the type that sums have.
cublasStatus_t blas_combine(cublasHandle_t handle, const char *kind, cudaDataType type, Call call) {
  if (call.m <= 0 || call.n <= 0) return CUBLAS_STATUS_SUCCESS;
  unsigned blocks = blas_blocks((long long)call.m * call.n, __HEDDLE_BLAS_THREADS, 4096);
  return blas_launch(handle, &call, blocks, 1, "combine<%s, %s, %s>", kind, blas_type(type).name,
                     blas_type(blas_type(type).sum).name);
}

// y = alpha x + beta y, with alpha 1 if it is null.
static cublasStatus_t update(cublasHandle_t handle, const char *kind, cudaDataType type, int n,
                             const void *alpha, const void *x, int x_step, double beta, void *y,
                             int y_step) {
  Operand to = blas_vector(y, n, y_step, type);
  Scalar factor = alpha ? blas_scalar(handle, alpha, blas_type(type).sum) : (Scalar){NULL, 1};
  return blas_combine(handle, kind, type,
                      (Call){blas_vector(x, n, x_step, type), to, to, factor, {NULL, beta}, n, 1});
}

static cublasStatus_t axpy(cublasHandle_t handle, cudaDataType type, int n, const void *alpha,
                           const void *x, int x_step, void *y, int y_step) {
  REQUIRE(alpha, INVALID_VALUE);
  return update(handle, "add", type, n, alpha, x, x_step, 1, y, y_step);
}

// Each element is `parts` numbers of the type.
static cublasStatus_t scale(cublasHandle_t handle, cudaDataType type, int parts, int n,
                            const void *alpha, void *x, int step) {
  REQUIRE(alpha, INVALID_VALUE);
  Operand both = {x, (long long)step * parts, 1};
  return blas_combine(handle, "add", type,
                      (Call){both,
                             both,
                             both,
                             blas_scalar(handle, alpha, blas_type(type).sum),
                             {0},
                             step > 0 ? n : 0,
                             parts});
}

static cublasStatus_t diagonal(cublasHandle_t handle, cudaDataType type, cublasSideMode_t side,
                               int m, int n, const void *a, int lda, const void *x, int step,
                               void *c, int ldc) {
  REQUIRE(m >= 0 && n >= 0 && side <= CUBLAS_SIDE_RIGHT && MIN_OF(lda, ldc) >= MAX_OF(m, 1),
          INVALID_VALUE);
  Operand factors = blas_vector(x, side == CUBLAS_SIDE_LEFT ? m : n, step, type);
  if (side == CUBLAS_SIDE_RIGHT) factors = (Operand){factors.data, 0, step};
  return blas_combine(handle, "product", type,
                      (Call){blas_matrix(a, lda, CUBLAS_OP_N), factors,
                             blas_matrix(c, ldc, CUBLAS_OP_N), .m = m, .n = n});
}

// ---- Reductions ----

// The call has the vectors and their length.
static cublasStatus_t reduce(cublasHandle_t handle, const char *kind, cudaDataType type, Call call,
                             void *result, cudaDataType result_type) {
  REQUIRE(result, INVALID_VALUE);
  bool to_host = handle->pointer_mode == CUBLAS_POINTER_MODE_HOST;
  call.c.data = to_host ? handle->partials + BLAS_MAX_PARTIALS : result;
  call.k = (int)blas_blocks(MAX_OF(call.m, 1), __HEDDLE_BLAS_THREADS, BLAS_MAX_PARTIALS);
  call.partials = handle->partials;
  for (int last = 0; last < 2; last++) {
    cublasStatus_t status =
        blas_launch(handle, &call, last ? 1 : call.k, 1, "reduce<%s, %s, %s, %s>", kind,
                    blas_type(type).name, blas_type(result_type).name, last ? "true" : "false");
    if (status) return status;
  }
  REQUIRE(!to_host || blas_copy_now(handle, result, call.c.data, blas_type(result_type).size),
          EXECUTION_FAILED);
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t dot(cublasHandle_t handle, cudaDataType type, int n, const void *x,
                          int x_step, const void *y, int y_step, void *result, bool conjugates) {
  Call call = {blas_vector(x, n, x_step, type), blas_vector(y, n, y_step, type), .m = n};
  call.a.is_conjugate = conjugates;
  return reduce(handle, "dot", type, call, result, type);
}

static cublasStatus_t measure(cublasHandle_t handle, const char *kind, cudaDataType type, int n,
                              const void *x, int step, void *result) {
  return reduce(handle, kind, type, (Call){{x, step}, .m = step > 0 ? n : 0}, result,
                strncmp(kind, "am", 2) == 0 ? CUDA_R_32I : blas_type(type).real);
}

// ---- Calls that are told their types ----

static bool computes_in(cudaDataType type, cudaDataType execution) {
  return blas_type(type).name && blas_type(type).sum == execution && execution != CUDA_R_32I;
}

#define DOT_EX(name, conjugates)                                                                   \
  cublasStatus_t cublas##name(cublasHandle_t handle, int n, const void *x, cudaDataType type,      \
                              int x_step, const void *y, cudaDataType y_type, int y_step,          \
                              void *result, cudaDataType result_type, cudaDataType execution) {    \
    FORWARD(name, , n, x, type, x_step, y, y_type, y_step, result, result_type, execution)         \
    REQUIRE(type == y_type && type == result_type && computes_in(type, execution), NOT_SUPPORTED); \
    return dot(handle, type, n, x, x_step, y, y_step, result, conjugates);                         \
  }

DOT_EX(DotEx, false)
DOT_EX(DotcEx, true)

cublasStatus_t cublasNrm2Ex(cublasHandle_t handle, int n, const void *x, cudaDataType type,
                            int step, void *result, cudaDataType result_type,
                            cudaDataType execution) {
  FORWARD(Nrm2Ex, , n, x, type, step, result, result_type, execution)
  REQUIRE(blas_type(type).name && result_type == blas_type(type).real &&
              computes_in(result_type, blas_type(execution).real),
          NOT_SUPPORTED);
  return measure(handle, "nrm2", type, n, x, step, result);
}

cublasStatus_t cublasAxpyEx(cublasHandle_t handle, int n, const void *alpha,
                            cudaDataType alpha_type, const void *x, cudaDataType type, int x_step,
                            void *y, cudaDataType y_type, int y_step, cudaDataType execution) {
  FORWARD(AxpyEx, , n, alpha, alpha_type, x, type, x_step, y, y_type, y_step, execution)
  REQUIRE(type == y_type && alpha_type == execution && computes_in(type, execution), NOT_SUPPORTED);
  return axpy(handle, type, n, alpha, x, x_step, y, y_step);
}

cublasStatus_t cublasScalEx(cublasHandle_t handle, int n, const void *alpha,
                            cudaDataType alpha_type, void *x, cudaDataType type, int step,
                            cudaDataType execution) {
  FORWARD(ScalEx, , n, alpha, alpha_type, x, type, step, execution)
  REQUIRE(alpha_type == execution && computes_in(type, execution), NOT_SUPPORTED);
  return scale(handle, type, 1, n, alpha, x, step);
}

// ---- Calls named for their types ----

#define MEASURE(name, kind, T, type, Result)                                                       \
  cublasStatus_t cublas##name(cublasHandle_t handle, int n, const T *x, int step,                  \
                              Result *result) {                                                    \
    FORWARD(name, _v2, n, x, step, result)                                                         \
    return measure(handle, kind, type, n, x, step, result);                                        \
  }

#define DOT(name, T, type, conjugates)                                                             \
  cublasStatus_t cublas##name(cublasHandle_t handle, int n, const T *x, int x_step, const T *y,    \
                              int y_step, T *result) {                                             \
    FORWARD(name, _v2, n, x, x_step, y, y_step, result)                                            \
    return dot(handle, type, n, x, x_step, y, y_step, result, conjugates);                         \
  }

#define SCALE(name, T, Factor, type)                                                               \
  cublasStatus_t cublas##name(cublasHandle_t handle, int n, const Factor *alpha, T *x, int step) { \
    FORWARD(name, _v2, n, alpha, x, step)                                                          \
    return scale(handle, type, sizeof *x / blas_type(type).size, n, alpha, x, step);               \
  }

#define CALLS(P, p, T, type, RP, R)                                                                \
  cublasStatus_t cublas##P##geam(cublasHandle_t handle, cublasOperation_t opA,                     \
                                 cublasOperation_t opB, int m, int n, const T *alpha, const T *a,  \
                                 int lda, const T *beta, const T *b, int ldb, T *c, int ldc) {     \
    FORWARD(P##geam, , opA, opB, m, n, alpha, a, lda, beta, b, ldb, c, ldc)                        \
    REQUIRE(m >= 0 && n >= 0 && alpha && beta && blas_holds(lda, opA, m, n) &&                     \
                blas_holds(ldb, opB, m, n) && blas_holds(ldc, CUBLAS_OP_N, m, n),                  \
            INVALID_VALUE);                                                                        \
    return blas_combine(handle, "add", type,                                                       \
                        (Call){blas_matrix(a, lda, opA), blas_matrix(b, ldb, opB),                 \
                               blas_matrix(c, ldc, CUBLAS_OP_N), blas_scalar(handle, alpha, type), \
                               blas_scalar(handle, beta, type), m, n});                            \
  }                                                                                                \
  cublasStatus_t cublas##P##dgmm(cublasHandle_t handle, cublasSideMode_t side, int m, int n,       \
                                 const T *a, int lda, const T *x, int step, T *c, int ldc) {       \
    FORWARD(P##dgmm, , side, m, n, a, lda, x, step, c, ldc)                                        \
    return diagonal(handle, type, side, m, n, a, lda, x, step, c, ldc);                            \
  }                                                                                                \
  cublasStatus_t cublas##P##axpy(cublasHandle_t handle, int n, const T *alpha, const T *x,         \
                                 int x_step, T *y, int y_step) {                                   \
    FORWARD(P##axpy, _v2, n, alpha, x, x_step, y, y_step)                                          \
    return axpy(handle, type, n, alpha, x, x_step, y, y_step);                                     \
  }                                                                                                \
  cublasStatus_t cublas##P##copy(cublasHandle_t handle, int n, const T *x, int x_step, T *y,       \
                                 int y_step) {                                                     \
    FORWARD(P##copy, _v2, n, x, x_step, y, y_step)                                                 \
    return update(handle, "add", type, n, NULL, x, x_step, 0, y, y_step);                          \
  }                                                                                                \
  cublasStatus_t cublas##P##swap(cublasHandle_t handle, int n, T *x, int x_step, T *y,             \
                                 int y_step) {                                                     \
    FORWARD(P##swap, _v2, n, x, x_step, y, y_step)                                                 \
    return update(handle, "swap", type, n, NULL, x, x_step, 0, y, y_step);                         \
  }                                                                                                \
  SCALE(P##scal, T, T, type)                                                                       \
  MEASURE(RP##nrm2, "nrm2", T, type, R)                                                            \
  MEASURE(RP##asum, "asum", T, type, R)                                                            \
  MEASURE(I##p##amax, "amax", T, type, int)                                                        \
  MEASURE(I##p##amin, "amin", T, type, int)

CALLS(S, s, float, CUDA_R_32F, S, float)
CALLS(D, d, double, CUDA_R_64F, D, double)
CALLS(C, c, cuComplex, CUDA_C_32F, Sc, float)
CALLS(Z, z, cuDoubleComplex, CUDA_C_64F, Dz, double)
SCALE(Csscal, cuComplex, float, CUDA_R_32F)
SCALE(Zdscal, cuDoubleComplex, double, CUDA_R_64F)
DOT(Sdot, float, CUDA_R_32F, false)
DOT(Ddot, double, CUDA_R_64F, false)
DOT(Cdotu, cuComplex, CUDA_C_32F, false)
DOT(Cdotc, cuComplex, CUDA_C_32F, true)
DOT(Zdotu, cuDoubleComplex, CUDA_C_64F, false)
DOT(Zdotc, cuDoubleComplex, CUDA_C_64F, true)
