// flags: '--launch=<<<1, 2048>>>(x)'
__global__ void clear(float *x) { x[threadIdx.x] = 0; }
//> heddle: error: in the launch '<<<1, 2048>>>(x)': expected an integer from 1 to 1024 at column 6
