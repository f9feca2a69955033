// The operations that reductions and scans take. `less` and `greater` choose a value.
#pragma once
#include <cooperative_groups.h>

namespace cooperative_groups {
#define __GROUP_OPERATION(name, ...)                                                               \
  template <class T> struct name {                                                                 \
    __device__ T operator()(T x, T y) const { return __VA_ARGS__; }                                \
  };
__GROUP_OPERATION(plus, x + y)
__GROUP_OPERATION(less, y < x ? y : x)
__GROUP_OPERATION(greater, x < y ? y : x)
__GROUP_OPERATION(bit_and, x &y)
__GROUP_OPERATION(bit_or, x | y)
__GROUP_OPERATION(bit_xor, x ^ y)
} // namespace cooperative_groups
