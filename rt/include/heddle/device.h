// What CUDA adds to C++ in device code. The host pass reads it too, for the declarations.
#pragma once
#include <heddle/atomics.h>
#include <heddle/integer.h>
#include <heddle/lambda_traits.h>
#include <heddle/memory.h>
#include <heddle/min_max.h>
#include <heddle/simd.h>
#include <heddle/threads.h>

#ifndef __CUDA_ARCH__
#include <heddle/math/host.h>
#endif
