// flags: '--launch=<<<1, 8>>>(x, y)' --reassociate=false
__global__ void sum(const float *x, float *y) {
  float s = x[threadIdx.x];
  for (int k = 1; k < 4; k++) s += x[threadIdx.x + 8 * k];
  y[threadIdx.x] = s;
}
//> tensor @_Z3sumPKfPf {
//>   with i < 8 {
//>     %1: f32[i] = load arg0(4i)
//>     %2: f32[i] = load arg0(4i + 32)
//>     %3: f32[i] = map fadd %1, %2
//>     %4: f32[i] = load arg0(4i + 64)
//>     %5: f32[i] = map fadd %3, %4
//>     %6: f32[i] = load arg0(4i + 96)
//>     %7: f32[i] = map fadd %5, %6
//>     store arg1(4i) = %7
//>   }
//> }
