// The runtime API with its C++ forms. Every .cu file includes this first, unasked.
#pragma once
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__ // programs test this name
#endif

#include "cuda_runtime_api.h"
#include "library_types.h"
#include "vector_functions.h"

#ifndef __CUDA_ARCH__
#include <limits.h>

#include "driver_functions.h"
#ifdef __cplusplus
#include "heddle/runtime_overloads.h"
#endif
#endif

#ifdef __CUDACC__
#ifndef __CUDA_ARCH__
// What programs may use without including it, because nvcc's headers do.
#include <assert.h>
#include <cmath>
#include <cstdlib>
#include <math.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utility>

#include <heddle/texture_references.h>
#endif
#include <heddle/device.h>
#ifdef __CUDA_ARCH__
#include <heddle/ordered_atomics.h>
#include <heddle/textures.h>
#endif
#endif
