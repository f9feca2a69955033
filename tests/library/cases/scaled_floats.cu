#include <cuda_fp4.h>

#include <initializer_list>

#include "../probe.cuh"

template <class One, class Two, class Four> __device__ void classes(Output &out, float4 v, unsigned bits) {
  out.put(One(v.x).__x, One(v.y * 1.0000001).__x, One(int(bits) >> bits % 32).__x, One(1ull << bits % 64 | bits >> 31).__x);
  out.put(Two(float2{v.x, v.y}).__x, Two(double2{v.z, v.w}).__x, Four(v).__x, sizeof(Two), alignof(Four));
  const One one(v.z);
  out.put(float(one), int(one), bool(one), __half_as_ushort(__half(one)), float2(Two(float2{v.z, v.w})));
  out.put(float4(Four(float4{v.w, v.z, v.y, 3})));
}

__device__ void probe(Output &out, unsigned thread, unsigned a, unsigned b, unsigned c) {
  const float f = thread < 64 ? __uint_as_float(a) : ldexpf(int(a), -int(26 + b % 10));
  const float4 v = {f, int(b) * 0x1p-28f, (int(thread) - 140) * 0.125f, ldexpf(c | 1, int(a % 250) - 170)};
  for (cudaRoundMode rounding : {cudaRoundNearest, cudaRoundZero}) {
    out.put(__nv_cvt_float2_to_fp4x2({f, v.z}, __NV_E2M1, rounding), __nv_cvt_double_to_fp4(v.y, __NV_E2M1, rounding));
    out.put(__nv_cvt_halfraw_to_fp6({(unsigned short)c}, __NV_E2M3, rounding));
    out.put(__nv_cvt_bfloat16raw2_to_fp6x2({(unsigned short)b, (unsigned short)a}, __NV_E3M2, rounding));
  }
  for (cudaRoundMode rounding : {cudaRoundPosInf, cudaRoundZero})
    for (__nv_saturation_t saturation : {__NV_NOSAT, __NV_SATFINITE})
      out.put(__nv_cvt_float2_to_e8m0x2({f, v.w}, saturation, rounding),
              __nv_cvt_double_to_e8m0(ldexp(1 + (a & 1) * 1e-9, int(thread) - 140), saturation, rounding));
  out.put(__nv_cvt_e8m0_to_bf16raw(thread % 255).x, __nv_cvt_fp4x2_to_halfraw2(thread & 255, __NV_E2M1));
  classes<__nv_fp4_e2m1, __nv_fp4x2_e2m1, __nv_fp4x4_e2m1>(out, v, c);
  classes<__nv_fp6_e2m3, __nv_fp6x2_e2m3, __nv_fp6x4_e2m3>(out, v, c);
  classes<__nv_fp6_e3m2, __nv_fp6x2_e3m2, __nv_fp6x4_e3m2>(out, v, c);
  classes<__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0>(out, v, c);
}
