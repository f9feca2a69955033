#include <cuda_fp8.h>

#include <initializer_list>

#include "../probe.cuh"

// Which NaN comes out is not specified.
__device__ float plain(float x) { return x != x ? -1.0f : x; }
template <class One> __device__ void put_one(Output &out, One x) { out.put(plain(x)); }
template <class Two> __device__ void put_two(Output &out, Two x) { put_one(out, x.x), put_one(out, x.y); }

template <class Two> __device__ void arithmetic(Output &out, unsigned a, unsigned b, unsigned c) {
  Two x, y, z;
  memcpy((void *)&x, &a, 4), memcpy((void *)&y, &b, 4), memcpy((void *)&z, &c, 4);
  const Two pairs[] = {__hadd2_rn(x, y), __hsub2_rn(x, y), __hmul2_rn(x, y), __hfma2(x, y, z), __hneg2(x), __habs2(x),
                       __hmin2(x, y), __hmax2_nan(x, y), __hadd2_sat(x, y), __hfma2_relu(x, y, z), __hlt2(x, y),
                       __hneu2(x, y), __hisnan2(x), h2floor(x), h2rint(x), __lowhigh2highlow(x)};
  for (const Two &pair : pairs) put_two(out, pair);
  out.put(x.x < y.x, x.x <= y.x, x.x == y.x, x.x != y.x, __hne(x.x, y.x), __hgeu(x.y, y.y));
  out.put(__hbge2(x, y), x == y, __hle2_mask(x, y), __hisinf(x.y), __hisnan(x.x));
  out.put(int(x.x), unsigned(x.y), short(x.x), (unsigned char)x.y, (long long)x.x, bool(x.y));
}

#define CONVERSIONS(name, x, mode) \
  put_one(out, __float2##name##_##mode(f)), put_one(out, __int2##name##_##mode(int(a) >> b % 32)); \
  put_one(out, __ull2##name##_##mode(wide >> c % 64)); \
  out.put(__##name##2int_##mode(x), __##name##2ushort_##mode(x));
#define ALL_MODES(name, x) CONVERSIONS(name, x, rn) CONVERSIONS(name, x, rz) CONVERSIONS(name, x, rd) CONVERSIONS(name, x, ru)

__device__ void probe(Output &out, unsigned thread, unsigned a, unsigned b, unsigned c) {
  arithmetic<half2>(out, a, b, c);
  arithmetic<nv_bfloat162>(out, a, b, c);
  const float f = thread < 64 ? __uint_as_float(a) : ldexpf(int(a), -int(b % 60));
  const unsigned long long wide = (unsigned long long)a << 32 | b;
  ALL_MODES(half, __ushort_as_half(c))
  ALL_MODES(bfloat16, __ushort_as_bfloat16(c))
  put_one(out, __half(__ushort_as_bfloat16(c))), put_one(out, nv_bfloat16(__ushort_as_half(c)));
  for (__nv_fp8_interpretation_t format : {__NV_E4M3, __NV_E5M2}) {
    put_one(out, __half(__nv_cvt_fp8_to_halfraw(thread & 255, format)));
    for (__nv_saturation_t saturation : {__NV_NOSAT, __NV_SATFINITE}) {
      put_one(out, __half(__nv_cvt_fp8_to_halfraw(__nv_cvt_float_to_fp8(f, saturation, format), format)));
      put_one(out, __half(__nv_cvt_fp8_to_halfraw(__nv_cvt_double_to_fp8(f * 1.0000001, saturation, format), format)));
    }
  }
  out.put(__nv_fp8x4_e4m3(make_float4(thread, -0.3f, 500, 0.002f)).__x, int(__nv_fp8_e5m2(int(a) >> 12)));
}
