#include "../probe.cuh"

__device__ void probe(Output &out, unsigned thread, unsigned a, unsigned b, unsigned c) {
#define TWO(name) out.put(name##2(a, b), name##4(a, b));
#define SIGNS(name) TWO(name##s) TWO(name##u)
#define ONE(name) out.put(name##2(a), name##4(a));
  TWO(__vadd) TWO(__vsub) TWO(__vaddss) TWO(__vaddus) TWO(__vsubss) TWO(__vsubus) TWO(__vhaddu)
  TWO(__vcmpeq) TWO(__vcmpne) TWO(__vseteq) TWO(__vsetne)
  SIGNS(__vavg) SIGNS(__vabsdiff) SIGNS(__vmin) SIGNS(__vmax) SIGNS(__vsad)
  SIGNS(__vcmplt) SIGNS(__vcmple) SIGNS(__vcmpgt) SIGNS(__vcmpge)
  SIGNS(__vsetlt) SIGNS(__vsetle) SIGNS(__vsetgt) SIGNS(__vsetge)
  ONE(__vneg) ONE(__vnegss) ONE(__vabs) ONE(__vabsss)
  out.put(__dp2a_lo(a, b, c), __dp2a_hi(a, b, c));
  out.put(__dp2a_lo(int(a), int(b), int(c)), __dp2a_hi(int(a), int(b), int(c)));
#define THREE(name) out.put(name##_s32(a, b, c), name##_u32(a, b, c), name##_s16x2(a, b, c), name##_u16x2(a, b, c)); \
  out.put(name##_s32_relu(a, b, c), name##_s16x2_relu(a, b, c));
#define TELLING(name) out.put(name##_s32(a, b, is), name##_u32(a, b, is + 1)); \
  out.put(name##_s16x2(a, b, is + 2, is + 3), name##_u16x2(a, b, is + 4, is + 5)); for (bool first : is) out.put(first);
  bool is[6];
  THREE(__vimax3) THREE(__vimin3) THREE(__viaddmax) THREE(__viaddmin) TELLING(__vibmax) TELLING(__vibmin)
  out.put(__vimax_s32_relu(a, b), __vimin_s32_relu(a, b), __vimax_s16x2_relu(a, b), __vimin_s16x2_relu(a, b));
  const float real = __uint_as_float(a);
  out.put(!__isnanf(real), !__isinff(real), !__finitef(real), !__signbitf(real), !__isnan(real), !__finite(real));
  const unsigned count = thread % 80;
  out.put(a << count, a >> count, int(a) >> count, a << (32 - count % 32), 1ull * a * b << count, (long long)(1ull * a * b) >> count);
  out.put(__fns(a, thread % 32, int(thread % 11) - 5), __byte_perm(a, b, c));
}
