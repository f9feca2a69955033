// Integer, floating-point and library operations on awkward values, computed by clang's code on the
// simulator and by the host. The matrix kernel checks the simulator's MFMA and WMMA layouts.
#ifdef KERNEL_ONLY
#define BOTH __device__ inline
#else
#include "../kernels/harness.h"
#define BOTH static inline
#endif
#pragma clang fp contract(off)

typedef unsigned u32;
typedef unsigned long long u64;
typedef long long i64;
typedef _Float16 f16;

template <class To, class From> BOTH To as(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

// Results that must agree exactly; NaNs need only be NaNs.
BOTH u64 bits(double x) { return x != x ? 1 : as<u64>(x); }
BOTH u64 bits(float x) { return x != x ? 1 : as<u32>(x); }
BOTH u64 bits(f16 x) { return x != x ? 1 : as<unsigned short>(x); }
template <class T> BOTH u64 bits(T x) { return (u64)x; }
template <class T> BOTH T lesser(T a, T b) { return a < b ? a : b; }
template <class T> BOTH T greater(T a, T b) { return a > b ? a : b; }

// clang-format off
#define EXACT(X) \
  X(p + q) X(p - q) X(p * q) X(p / (q | 1)) X(p % (q | 1)) X((i64)p / (i64)(q >> 9 | 1)) X(p << (q & 63)) \
  X((i64)p >> (q & 63)) X(p < q) X((i64)p <= (i64)q) X((u64)((unsigned __int128)p * q >> 64)) \
  X(u / (v | 1)) X((int)u % (int)(v >> 3 | 1)) X(u << (v & 31) | u >> (-v & 31)) X((i64)(int)u * (int)v) \
  X((u & 0xffffff) * (v & 0xffffff)) X((int)(u << 5) >> 19) X((u & w) | (v & ~w)) X(u ^ v ^ w) \
  X(lesser(lesser(u, v), w)) X(greater(lesser((int)u, 900), -7)) X(u > v ? u - v : 0) \
  X(__builtin_popcountll(p)) X(__builtin_clzll(p | 1)) X(__builtin_ffsll(p)) X(__builtin_bswap32(u)) \
  X((short)((short)u * (short)v + (short)w)) X((unsigned short)((unsigned short)u >> (v & 15))) \
  X((short)u < (short)v) X((signed char)(u >> 8) + (unsigned char)(v >> 16)) X((unsigned char)u / ((unsigned char)v | 1)) \
  X(a + b) X(a * b) X(a / b) X(1 / a) X(__builtin_sqrtf(a)) X(__builtin_fmaf(a, b, -c)) X(-__builtin_fabsf(a) * b) \
  X(__builtin_floorf(a)) X(__builtin_rintf(a)) X(__builtin_roundf(a)) X(__builtin_ldexpf(a, (signed char)v)) \
  X(a < b) X(!(a >= b)) X(a != b) X(__builtin_isnormal(a)) X(__builtin_isinf(x) != 0) X(fmodf(a, b)) \
  X(x + y) X(x * y) X(x / y) X(__builtin_sqrt(x)) X(__builtin_fma(x, y, x)) X(__builtin_ceil(x)) X(x <= y) \
  X((float)x) X((double)a) X((float)p) X((double)(i64)p) X((float)(int)u) X((float)(unsigned char)(u >> 8)) \
  X(__builtin_fabsf(a) < 1e18f ? (i64)a : 0) X(x >= 0 && x < 4e9 ? (u32)x : 0) \
  X((f16)a) X((float)g) X((f16)(g + h)) X((f16)(g * h)) X((f16)(g / h)) X(g < h) X((f16)(short)u)
#define CLOSE(X) \
  X(sin(x)) X(cos(x)) X(exp(y)) X(log(x)) X(atan2(x, y)) X(cbrt(x)) X(pow(x, 1.25)) X(erf(x)) \
  X(sinf(a)) X(tanf(a)) X(expf(a)) X(logf(a)) X(powf(a / 2, b)) X(tanhf(a)) X(acosf(a)) X(hypotf(a, b))
// clang-format on
#define COUNT(e) +1
enum { kExact = 0 EXACT(COUNT), kAll = kExact CLOSE(COUNT) };

BOTH void evaluate(u64 p, u64 q, u64 *out) {
  u32 u = p >> 32, v = q >> 32, w = p;
  float a = as<float>(u), b = as<float>(v), c = as<float>(w);
  double x = as<double>(p), y = as<double>(q);
  f16 g = as<f16>((unsigned short)(u >> 16)), h = as<f16>((unsigned short)(v >> 16));
#define STORE(e) *out++ = bits(e);
  EXACT(STORE) CLOSE(STORE)
}

extern "C" __global__ void operations(const u64 *in, u64 *out) {
#ifdef KERNEL_ONLY
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  evaluate(in[2 * i], in[2 * i + 1], out + i * kAll);
#endif
}

// One wave multiplies two 16 x 16 matrices, in the layouts of AMD's ISA guides.
extern "C" __global__ void matrices(const float *a, const float *b, float *d) {
#ifdef KERNEL_ONLY
  const int line = threadIdx.x % 16, group = threadIdx.x / 16;
  if (threadIdx.x >= __AMDGCN_WAVEFRONT_SIZE) return;
#if defined(__gfx1100__)
  enum { kHeld = 16, kResults = 8 };
#define MULTIPLY __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(x, y, sum)
#define ROW(n) (2 * n + group)
#elif defined(__gfx1201__)
  enum { kHeld = 8, kResults = 8 };
#define MULTIPLY __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(x, y, sum)
#define ROW(n) (8 * group + n)
#else
  enum { kHeld = 4, kResults = 4 };
#define MULTIPLY __builtin_amdgcn_mfma_f32_16x16x16f16(x, y, sum, 0, 0, 0)
#define ROW(n) (4 * group + n)
#endif
  f16 __attribute__((ext_vector_type(kHeld))) x, y;
  float __attribute__((ext_vector_type(kResults))) sum = 0;
  for (int n = 0; n < kHeld; n++) {
    const int k = (group * kHeld + n) % 16;
    x[n] = a[line * 16 + k], y[n] = b[k * 16 + line];
  }
  sum = MULTIPLY, sum = MULTIPLY;
  for (int n = 0; n < kResults; n++) d[ROW(n) * 16 + line] = sum[n] / 2;
#endif
}

#ifndef KERNEL_ONLY
// The top bits make special values of all three formats often.
static u64 awkward() {
  static const u64 tops[] = {0, 0x0010, 0x0080, 0x3c00, 0x3f80, 0x3ff0, 0x4040, 0x7c00, 0x7f00, 0x7f80, 0x7fe0, 0x7ff0};
  u64 value = (u64)random_bits() << 32 | random_bits();
  if (random_int(0, 2)) value = tops[random_int(0, 11)] << 48 ^ value >> random_int(9, 13) ^ value << 63;
  return random_int(0, 7) ? value : value & 0xfff0ull << 48;
}

int main() {
#define NAME(e) #e,
  const char *names[] = {EXACT(NAME) CLOSE(NAME)};
  std::vector<u64> in(2 * 96 * 64);
  for (u64 &value : in) value = awkward();
  DeviceArray<u64> device_in(in), device_out(in.size() / 2 * kAll);
  operations<<<64, 96>>>(device_in.get(), device_out.get());
  wait_for_kernel();
  const std::vector<u64> out = device_out.download();
  int wrong[kAll] = {}, kinds = 0;
  for (size_t i = 0; i < in.size() / 2; i++) {
    u64 want[kAll];
    evaluate(in[2 * i], in[2 * i + 1], want);
    for (int n = 0; n < kAll; n++) {
      const u64 got = out[i * kAll + n], ulps = n < kExact ? 0 : 4;
      if (got - want[n] + ulps <= 2 * ulps || wrong[n]++) continue;
      std::printf("%s of %016llx %016llx: %llx, want %llx\n", names[n], in[2 * i], in[2 * i + 1], got, want[n]);
      kinds++;
    }
  }
  if (kinds) fail("wrong results");

  const std::vector<float> a = random_ints<float>(256, -9, 9), b = random_ints<float>(256, -9, 9);
  DeviceArray<float> device_a(a), device_b(b), device_d(256);
  matrices<<<1, 64>>>(device_a.get(), device_b.get(), device_d.get());
  wait_for_kernel();
  expect_matmul(device_d.download(), a, b, 16, 16);
  return pass();
}
#endif
