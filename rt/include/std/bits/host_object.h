// Device code cannot use the host's containers, but it can use a class that has one as a member. For
// that they are declared with libstdc++'s sizes, and nothing else.
#pragma once
#include <bits/common.h>

namespace std {

template <class T> class allocator {};

template <int Words> class __host_object {
  void *__words[Words];

public:
  __host_object();
  __host_object(const __host_object &);
  __host_object(__host_object &&) noexcept;
  __host_object &operator=(const __host_object &);
  __host_object &operator=(__host_object &&) noexcept;
  ~__host_object();
};

} // namespace std
