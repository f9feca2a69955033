// flags: '--launch=<<<4, 1>>>(x, x)'
__global__ void shift(const float *from, float *to) { to[blockIdx.x] = from[blockIdx.x + 1]; }
//> neighbour_race.cu:2:76: error: kernel '_Z5shiftPKfPf' is not raised: it reads global memory that another thread writes
