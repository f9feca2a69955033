// flags: '--launch=<<<1, 4>>>(x, y)'
__global__ void sum_rounded(const float *x, float *y) {
  float sum = 0;
  for (int k = 0; k < 16; k++) sum += (x[threadIdx.x * 16 + k] + 12582912.0f) - 12582912.0f;
  y[threadIdx.x] = sum;
}
//> tensor @_Z11sum_roundedPKfPf {
//>   with i < 4, j < 16 {
//>     %1: f32[i, j] = load arg0(64i + 4j)
//>     %2: f32 = constant 12582912
//>     %3: f32[i, j] = map fadd %1, %2
//>     %4: f32 = constant -12582912
//>     %5: f32[i, j] = map fadd %3, %4
//>     %6: f32[i] = reduce fadd %5 over [j]
//>     store arg1(4i) = %6
//>   }
//> }
