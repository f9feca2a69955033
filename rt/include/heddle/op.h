// A call of a function marked __HEDDLE_OP is that one IR operation, on the arguments as operands.
#pragma once

#ifdef __CUDA_ARCH__
#define __HEDDLE_OP(spelling) __attribute__((heddle_op(spelling)))
#else
#define __HEDDLE_OP(spelling)
#endif
