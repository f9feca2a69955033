// What the files of this small project share. Its device code must be linked across them.
#pragma once

#ifdef __CUDACC__
extern __constant__ int bias;
__device__ int triple(int value);
#endif

int run_library(int value);
int run_main(int value);
