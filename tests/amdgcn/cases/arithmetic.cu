// The operations that take a sequence of instructions, bit for bit against the host in each rounding.
#include <cfenv>
#include <cstring>
#include "../../programs/check.h"

using u64 = unsigned long long;
using i64 = long long;
constexpr int kCount = 8192;

struct Inputs { u64 x, y; double a, b; float f, g; };
struct Rounded { double quotient, root, from_signed, from_unsigned; i64 whole, of_float; u64 unsigned_of_float; float reals[6]; };
struct Results { u64 integers[10]; Rounded rounded[4]; };

__host__ __device__ inline void divide(u64 x, u64 y, u64 *out) {
  unsigned n = unsigned(x), d = unsigned(y) | (unsigned(y) == 0);
  int m = int(d) == -1 ? 3 : int(d);
  i64 z = i64(y) == -1 ? 3 : i64(y);
  const u64 all[] = {x / y, x % y, u64(i64(x) / z), u64(i64(x) % z), n / d, n % d, u64(int(n) / m), u64(int(n) % m)};
  for (int i = 0; i < 8; i++) out[i] = all[i];
}

#define ROUNDED(r)                                                                                  \
  {__ddiv_##r(v.a, v.b), __dsqrt_##r(v.a), __ll2double_##r(v.x), __ull2double_##r(v.x), __double2ll_##r(v.a), \
   __float2ll_##r(v.f), __float2ull_##r(v.f), \
   {__fdiv_##r(v.f, v.g), __fsqrt_##r(v.f), __ll2float_##r(v.x), __ull2float_##r(v.x), __int2float_##r(int(v.x)), \
    __double2float_##r(v.a)}}

__global__ void compute(const Inputs *in, Results *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Inputs v = in[i];
  Results r = {{}, {ROUNDED(rn), ROUNDED(rz), ROUNDED(rd), ROUNDED(ru)}};
  divide(v.x, v.y, r.integers);
  r.integers[8] = __umul64hi(v.x, v.y), r.integers[9] = __mul64hi(v.x, v.y);
  out[i] = r;
}

template <class T> static bool same(T a, T b) { return !memcmp(&a, &b, sizeof a) || (a != a && b != b); }

template <class T, class Bits> static T any_real(Rng &rng, int fraction_bits) {
  Bits bits = Bits(rng.u64()), fraction = (Bits(1) << fraction_bits) - 1, exponent = Bits(-1) >> 1 & ~fraction;
  int kind = rng.range(0, 15);
  if (kind < 3) bits &= ~exponent;
  if (kind == 3) bits |= exponent;
  if (rng.range(0, 3) == 0) bits &= ~(fraction >> rng.range(0, 6));
  T value;
  memcpy(&value, &bits, sizeof value);
  return kind > 10 ? T(ldexp(rng.real(-1, 1), rng.range(-2, 66))) : value;
}

int main() {
  Rng rng(3);
  Buffer<Inputs> in(kCount);
  Buffer<Results> out(kCount);
  for (int i = 0; i < kCount; i++) {
    u64 y = (i % 7 ? rng.u64() : ~0ull) >> rng.range(0, 63), x = rng.u64() >> rng.range(0, 1) * rng.range(0, 63);
    y += !y;
    in[i] = {i % 3 ? x : x / y * y - i % 2, i % 5 ? y : -y, any_real<double, u64>(rng, 52), any_real<double, u64>(rng, 52),
             any_real<float, unsigned>(rng, 23), any_real<float, unsigned>(rng, 23)};
  }
  in[0].a = 1, in[0].b = 0x1.fffffffffffffp-1, in[1].f = 0x1p63f, in[2].f = -0x1p63f, in[3].f = 0x1p64f;
  in.upload();
  compute<<<kCount / 64, 64>>>(in.dev, out.dev);
  out.download();
  const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  for (int i = 0; i < 4 * kCount; i++) {
    const volatile Inputs &v = in[i / 4];
    u64 integers[10];
    divide(v.x, v.y, integers);
    integers[8] = (unsigned __int128)v.x * v.y >> 64, integers[9] = (__int128)i64(v.x) * i64(v.y) >> 64;
    for (int k = 0; k < 10; k++) CHECK_EQ(i * 100 + k, out[i / 4].integers[k], integers[k]);
    fesetround(modes[i % 4]);
    long double wide = v.x;
    volatile Rounded want = {v.a / v.b, sqrt(v.a), double(i64(v.x)), double(wide),
                             v.a >= 0x1p63 ? 0x7fffffffffffffff : llrint(v.a),
                             v.f >= 0x1p63f ? 0x7fffffffffffffff : llrintf(v.f),
                             v.f != v.f ? 1ull << 63 : v.f >= 0x1p64f ? ~0ull : v.f > 0 ? u64(rintf(v.f)) : 0,
                             {v.f / v.g, sqrtf(v.f), float(i64(v.x)), float(wide), float(int(v.x)), float(v.a)}};
    fesetround(FE_TONEAREST);
    const Rounded &got = out[i / 4].rounded[i % 4];
#define SAME(field) if (!same(got.field, want.field)) mismatch(i, got.field, want.field, #field, __LINE__)
    SAME(quotient); SAME(root); SAME(from_signed); SAME(from_unsigned); SAME(whole);
    SAME(of_float); SAME(unsigned_of_float);
    for (int k = 0; k < 6; k++) SAME(reals[k]);
  }
  return pass();
}
