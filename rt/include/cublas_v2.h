// cuBLAS's GEMM family, GEMV, GEAM, DGMM and level 1. A function that is not here is not
// implemented; HEDDLE_VENDOR_CUBLAS takes NVIDIA's header instead, for linking its library.
#ifdef HEDDLE_VENDOR_CUBLAS
#include_next <cublas_v2.h>
#elif !defined(CUBLAS_API_H_) // another of NVIDIA's libraries has brought its own
#include "heddle/blas_calls.h"
#endif
