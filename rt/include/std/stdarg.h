// <stdarg.h> for the device pass. A caller packs the arguments at their natural alignments.
#pragma once
#include <heddle/op.h>

typedef char *va_list;

__device__ char *__heddle_variadic_arguments() __HEDDLE_OP("variadic_arguments");
template <class T> __device__ T __heddle_next_argument(va_list &list) {
  list += -(unsigned long)list % alignof(T) + sizeof(T);
  return reinterpret_cast<T *>(list)[-1];
}

#define va_start(list, ...) (void)((list) = __heddle_variadic_arguments())
#define va_arg(list, ...) __heddle_next_argument<__VA_ARGS__>(list)
#define va_copy(to, from) (void)((to) = (from))
#define va_end(list) (void)(list)
