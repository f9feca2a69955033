// flags: '--launch=<<<2, 32>>>(x)'
__global__ void elu(float *x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (x[i] < 0) x[i] = expf(x[i]) - 1;
}
//> tensor @_Z3eluPf {
//>   with i < 64 {
//>     %1: f32[i] = load arg0(4i)
//>     %2: f32 = constant 0
//>     %3: i1[i] = map fcmp.lt %1, %2
//>     %4: f32[i] = map exp %1
//>     %5: f32 = constant -1
//>     %6: f32[i] = map fadd %4, %5
//>     %7: f32[i] = map select %3, %6, %1
//>     store arg0(4i) = %7
//>   }
//> }
