// What the parts of cuBLAS share. On an NVIDIA GPU with NVIDIA's library at hand, calls go to that;
// anywhere else they run the kernels of heddle/blas_kernels.h.
#pragma once
#include <stdbool.h>

#include "base/bits.h"
#include "rt/include/cublas_v2.h"
#include "rt/include/cuda_runtime_api.h"
#include "rt/include/heddle/blas_kernels.h"

enum { BLAS_MAX_PARTIALS = 256 };

struct cublasContext {
  cublasHandle_t vendor; // or null
  cudaStream_t stream;
  cublasPointerMode_t pointer_mode;
  cublasMath_t math_mode;
  cublasAtomicsMode_t atomics_mode;
  __heddle_partial *partials; // device memory, with one more for a result
};

#define REQUIRE(condition, status)                                                                 \
  if (!(condition)) return CUBLAS_STATUS_##status

// A function of NVIDIA's library, which has been loaded.
void *blas_vendor_function(const char *name);

// Returns from the caller if NVIDIA's library serves the handle. It has some names in two versions.
#define FORWARD(name, version, ...)                                                                \
  REQUIRE(handle, NOT_INITIALIZED);                                                                \
  if (handle->vendor) {                                                                            \
    __typeof__(cublas##name) *theirs = blas_vendor_function("cublas" #name #version);              \
    return theirs ? theirs(handle->vendor, ##__VA_ARGS__) : CUBLAS_STATUS_NOT_SUPPORTED;           \
  }

// `pattern` makes the name of a kernel template's instance.
__attribute__((format(printf, 5, 6))) cublasStatus_t blas_launch(cublasHandle_t handle,
                                                                 const __heddle_blas *call,
                                                                 unsigned blocks, unsigned batches,
                                                                 const char *pattern, ...);

// ---- operands.c ----

typedef __heddle_operand Operand;
typedef __heddle_scalar Scalar;
typedef __heddle_blas Call;

typedef struct ElementType {
  const char *name; // in the kernels; null if they have no such type
  int size;
  cudaDataType real; // of each part
  cudaDataType sum;  // that arithmetic on it is done in
} ElementType;

ElementType blas_type(cudaDataType type);

Scalar blas_host_scalar(const void *at, cudaDataType type);
Scalar blas_scalar(cublasHandle_t handle, const void *at, cudaDataType type); // by the pointer mode
Operand blas_matrix(const void *data, int leading, cublasOperation_t op);
Operand blas_vector(const void *data, int count, int step, cudaDataType type);

// Whether op(A) can be that large.
static inline bool blas_holds(int leading, cublasOperation_t op, int rows, int columns) {
  return op <= CUBLAS_OP_C && leading >= MAX_OF(1, op == CUBLAS_OP_N ? rows : columns);
}

static inline unsigned blas_blocks(long long count, int each, unsigned most) {
  return (unsigned)MIN_OF((count + each - 1) / each, most);
}

// Copies in the order of the handle's stream, and waits.
bool blas_copy_now(cublasHandle_t handle, void *to, const void *from, size_t size);

// ---- vectors.c ----

// `kind` names a Combination.
cublasStatus_t blas_combine(cublasHandle_t handle, const char *kind, cudaDataType type, Call call);
