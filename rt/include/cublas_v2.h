// cuBLAS's GEMM family, GEMV, GEAM and level 1, for real types. A function that is not here is not
// implemented; HEDDLE_VENDOR_CUBLAS takes NVIDIA's header instead, for linking its library.
#ifdef HEDDLE_VENDOR_CUBLAS
#include_next <cublas_v2.h>
#else
#include "heddle/blas_calls.h"
#endif
