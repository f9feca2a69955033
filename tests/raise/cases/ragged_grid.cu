// flags: '--launch=axpy<<<390626, 256>>>(100000003, 2.5, x, y)'
__global__ void axpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
//> tensor @_Z4axpyifPKfPf {
//>   with i < 100000003 {
//>     %1: f32[i] = load arg2(4i)
//>     %2: f32 = load arguments(4)
//>     %3: f32[i] = load arg3(4i)
//>     %4: f32[i] = map fma %1, %2, %3
//>     store arg3(4i) = %4
//>   }
//> }
