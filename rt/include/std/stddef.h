// <stddef.h> for the device pass.
#pragma once

typedef unsigned long size_t;
typedef long ptrdiff_t;
typedef decltype(nullptr) nullptr_t;
struct max_align_t {
  alignas(16) long long __bytes[4];
};

#define NULL __null
#define offsetof(type, member) __builtin_offsetof(type, member)
