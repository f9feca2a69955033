// <string.h> for the device pass.
#pragma once
#include <heddle/op.h>
#include <stddef.h>

__device__ void *memcpy(void *to, const void *from, size_t size) __HEDDLE_OP("memcpy");
__device__ void *memset(void *to, int byte, size_t size) __HEDDLE_OP("memset");
