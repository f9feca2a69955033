// What the parts of cuBLAS share. On an NVIDIA GPU with NVIDIA's library at hand, calls go to that;
// anywhere else they run the kernels of heddle/blas_kernels.h.
#pragma once
#include <stdbool.h>

#include "rt/include/cublas_v2.h"
#include "rt/include/cuda_runtime_api.h"
#include "rt/include/heddle/blas_kernels.h"

enum { BLAS_MAX_PARTIALS = 256 };

struct cublasContext {
  cublasHandle_t vendor; // or null
  cudaStream_t stream;
  cublasPointerMode_t pointer_mode;
  cublasMath_t math_mode;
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
