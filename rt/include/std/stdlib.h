// <stdlib.h> for the device pass.
#pragma once
#include <math.h>
#include <sys/types.h>

#define RAND_MAX 2147483647
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

extern "C" __device__ void *malloc(size_t size);
extern "C" __device__ void free(void *block);
