// flags: '--launch=<<<5, 64>>>(x, total)'
__global__ void sum(const float *x, float *total) {
  atomicAdd(total, x[blockIdx.x * blockDim.x + threadIdx.x]);
}
//> tensor @_Z3sumPKfPf {
//>   with i < 320 {
//>     %1: f32[i] = load arg0(4i)
//>     %2: f32 = reduce fadd %1 over [i]
//>     %3: f32 = load arg1(0)
//>     %4: f32 = map fadd %2, %3
//>     store arg1(0) = %4
//>   }
//> }
