// flags: '--launch=<<<1, 32>>>(x)'
__global__ void reverse(float *x) {
  __shared__ float s[33];
  s[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = s[32 - threadIdx.x];
}
//> uninitialised.cu:6:18: error: kernel '_Z7reversePf' is not raised: an uninitialised value, or an atomic operation's result, reaches this store
