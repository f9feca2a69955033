// nvcc's tests for the types of extended lambdas, which src/host/lambda.c marks.
#pragma once

template <class T, class = void> struct __heddle_lambda { enum { kind = 0 }; };
template <class T> struct __heddle_lambda<T, decltype(void(sizeof(typename T::__heddle_kind)))> {
  enum { kind = sizeof(typename T::__heddle_kind) };
};

#define __nv_is_extended_host_device_lambda_closure_type(...) (::__heddle_lambda<__VA_ARGS__>::kind == 'h')
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) (::__heddle_lambda<__VA_ARGS__>::kind == 't')
#define __nv_is_extended_device_lambda_closure_type(...) \
  (::__heddle_lambda<__VA_ARGS__>::kind == 'd' || ::__heddle_lambda<__VA_ARGS__>::kind == 't')
