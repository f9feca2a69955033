// Takes the place of csmith.h, with a checksum that costs a simulator less than Csmith's own.
#pragma once
#include <float.h>
#include <limits.h>
#include <stdint.h>

#ifdef __CUDACC__
#include "launch.hpp"
#else
#include "host.hpp"
#define fabsf __builtin_fabsf
#define ldexpf __builtin_ldexpf
#define ldexp __builtin_ldexp
#endif

#define STATIC static __device__
#define FUNC_NAME(name) (safe_##name)
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#include <csmith/safe_math.h>

#define transparent_crc(value, ...) (digest = (digest ^ digest >> 29) * 1099511628211 + u64(value))
