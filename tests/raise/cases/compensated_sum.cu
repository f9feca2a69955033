// flags: '--launch=<<<1, 8>>>(x)'
__global__ void reduce_range(float *x) {
  const float v = x[threadIdx.x], high = v * 0.75f;
  x[threadIdx.x] = fmaf(v, 1e-9f, fmaf(v, 1e-4f, fmaf(v, 0.75f, -high)));
}
//> tensor @_Z12reduce_rangePf {
//>   with i < 8 {
//>     %1: f32[i] = load arg0(4i)
//>     %2: f32 = constant 9.99999972e-10
//>     %3: f32 = constant 9.99999975e-05
//>     %4: f32 = constant 0.75
//>     %5: f32 = constant -0.75
//>     %6: f32[i] = map fmul %1, %5
//>     %7: f32[i] = map fma %1, %4, %6
//>     %8: f32[i] = map fma %1, %3, %7
//>     %9: f32[i] = map fma %1, %2, %8
//>     store arg0(4i) = %9
//>   }
//> }
