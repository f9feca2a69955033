// <stdio.h> for the device pass.
#pragma once
#include <stddef.h>

#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

typedef struct _IO_FILE FILE;

// The compiler packs the arguments and calls vprintf.
extern "C" __device__ int printf(const char *format, ...);
