// Bytes and halves, clamps, rotations and logic, which fuse with their neighbours and accesses.
#include <cstring>
#include "../../programs/check.h"

using u8 = unsigned char;
using u64 = unsigned long long;
constexpr int kThreads = 128, kStride = 38;

struct Results { int sums[12]; float reals[4]; u64 wide[3]; u8 bytes[11]; short halves[6]; };

template <class T> __host__ __device__ T clamp(T x, T low, T high) {
  x = x < low ? low : x;
  return x > high ? high : x;
}

// `bytes` has any alignment, and `halves` that of a short.
__host__ __device__ __forceinline__ void mix(const u8 *__restrict__ bytes, const short *__restrict__ halves,
                                             const unsigned *words, Results *__restrict__ out) {
  int sums[4] = {};
#pragma unroll
  for (int k = 0; k < 9; k++) {
    sums[0] += halves[k] * (halves[k + 9] >> 3);
    sums[1] += bytes[k] * (signed char)bytes[k + 10];
    sums[2] = sums[2] / 2 + ((unsigned short)halves[k] - bytes[k + 1]);
    sums[3] += (halves[k + 1] < (signed char)bytes[k]) + (bytes[k] >> bytes[k + 2] % 8 ^ 77);
  }
  unsigned a = words[0], b = words[1], c = words[2], d = words[3];
  const int rest[] = {clamp<int>(a, -9, 40), (int)clamp<unsigned>(b >> 26, 5, 50), clamp<int>(c >> 24, 60, 10),
                      clamp<short>(d, -3000, 3000), int(a ^ (~b & c) ^ (d & ~a)), int((a & 255) | (b & 255) << 8 | c << 16),
                      int((a >> 16) - (b >> 24)), int(300 - (c >> 8 & 255))};
  for (int k = 0; k < 12; k++) out->sums[k] = k < 4 ? sums[k] : rest[k - 4];
  for (int k = 0; k < 4; k++) out->reals[k] = float(a >> 8 * k & 255) + float((signed char)(b >> 8 * k));
  u64 x = u64(a) << 32 | b, y = u64(c) << 32 | d;
  out->wide[0] = x << 13 | x >> 51, out->wide[1] = (x << 45) + (y >> 19), out->wide[2] = y >> 1 ^ x << 63;
#pragma unroll
  for (int k = 0; k < 11; k++) out->bytes[k] = k == 5 ? 9 : u8(bytes[20 + k] + a);
#pragma unroll
  for (int k = 0; k < 6; k++) out->halves[k] = short(k > 3 ? -k : halves[k] - c);
}

__global__ void run(const u8 *bytes, const short *halves, const unsigned *words, Results *out) {
  int t = threadIdx.x;
  mix(bytes + t * (kStride - 1), halves + t * kStride / 2, words + 4 * t, out + t);
}

int main() {
  Rng rng(5);
  Buffer<u8> bytes(kThreads * kStride);
  Buffer<short> halves(kThreads * kStride);
  Buffer<unsigned> words(4 * kThreads);
  Buffer<Results> out(kThreads);
  bytes.fill_bits(rng), halves.fill_bits(rng), words.fill_bits(rng);
  run<<<1, kThreads>>>(bytes.dev, halves.dev, words.dev, out.dev);
  out.download();
  for (int t = 0; t < kThreads; t++) {
    Results want;
    memset(&want, kPoisonByte, sizeof want);
    mix(&bytes[t * (kStride - 1)], &halves[t * kStride / 2], &words[4 * t], &want);
    for (unsigned k = 0; k < sizeof want; k++) CHECK_EQ(1000 * t + k, ((u8 *)&out[t])[k], ((u8 *)&want)[k]);
  }
  return pass();
}
