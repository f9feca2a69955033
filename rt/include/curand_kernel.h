// Random numbers in device code: the XORWOW and Philox generators, with cuRAND's sequences and the
// layout of its states.
#pragma once
#define CURAND_KERNEL_H_
#include <cuda_runtime.h>
#include <math.h>

#define __RANDOM __host__ __device__ inline

typedef struct curandStateXORWOW {
  unsigned d, v[5];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStateXORWOW_t, curandState, curandState_t;

typedef struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE; // the next word of `output`
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStatePhilox4_32_10_t;

namespace __heddle_random {

// ---- XORWOW. Its 160 bits step linearly over GF(2), so n steps are the polynomial x^n, taken
// modulo the step's characteristic polynomial and applied to the step.

struct Bits160 {
  unsigned words[5];
};

__RANDOM void step(unsigned (&v)[5]) {
  const unsigned mixed = v[0] ^ v[0] >> 2;
  for (int i = 0; i < 4; i++) v[i] = v[i + 1];
  v[4] ^= v[4] << 4 ^ mixed ^ mixed << 1;
}

__RANDOM void add_if(bool wanted, Bits160 &sum, const Bits160 &term) {
  for (int i = 0; i < 5; i++) sum.words[i] ^= wanted ? term.words[i] : 0;
}

// Returns the bit that falls off the top.
__RANDOM bool shift_left(Bits160 &x) {
  const bool top = x.words[4] >> 31;
  for (int i = 4; i >= 0; i--) x.words[i] = x.words[i] << 1 | (i ? x.words[i - 1] >> 31 : 0);
  return top;
}

// Advances by `count` times the jump that `power` stands for. Each round applies and squares it,
// both by Horner's rule.
__RANDOM void jump(unsigned (&v)[5], Bits160 power, unsigned long long count) {
  const Bits160 characteristic = {{0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e}};
  Bits160 state = {{v[0], v[1], v[2], v[3], v[4]}};
  for (; count; count >>= 1) {
    Bits160 coefficients = power, square = {}, moved = {};
#pragma unroll 1
    for (int i = 0; i < 160; i++) {
      const bool coefficient = shift_left(coefficients);
      add_if(shift_left(square), square, characteristic);
      add_if(coefficient, square, power);
      step(moved.words);
      add_if(coefficient, moved, state);
    }
    power = square;
    if (count & 1) state = moved;
  }
  for (int i = 0; i < 5; i++) v[i] = state.words[i];
}

constexpr unsigned weyl_step = 362437;

// ---- Philox 4x32 with ten rounds.

__RANDOM void advance(curandStatePhilox4_32_10 *state, unsigned long long low,
                      unsigned long long high) {
  uint4 &counter = state->ctr;
  const unsigned long long sum = low + ((unsigned long long)counter.y << 32 | counter.x);
  high += ((unsigned long long)counter.w << 32 | counter.z) + (sum < low);
  uint4 x = counter = {unsigned(sum), unsigned(sum >> 32), unsigned(high), unsigned(high >> 32)};
#pragma unroll
  for (unsigned round = 0; round < 10; round++) {
    const unsigned long long first = 0xd2511f53ull * x.x, second = 0xcd9e8d57ull * x.z;
    x = {unsigned(second >> 32) ^ x.y ^ (state->key.x + round * 0x9e3779b9), unsigned(second),
         unsigned(first >> 32) ^ x.w ^ (state->key.y + round * 0xbb67ae85), unsigned(first)};
  }
  state->output = x;
}

__RANDOM unsigned word_of(uint4 x, unsigned index) {
  return index & 2 ? index & 1 ? x.w : x.z : index & 1 ? x.y : x.x;
}

// ---- Distributions. A uniform number is in (0, 1].

__RANDOM float unit(unsigned bits) { return bits * 0x1p-32f + 0x1p-33f; }
__RANDOM double unit(unsigned low, unsigned high) {
  return (low ^ (unsigned long long)high << 21) * 0x1p-53 + 0x1p-54;
}

__RANDOM float2 box_muller(unsigned for_radius, unsigned for_angle) {
  const float radius = sqrtf(-2 * logf(unit(for_radius)));
  const float angle = for_angle * (0x1p-32f * 6.2831855f) + 0x1p-33f * 6.2831855f;
#ifdef __CUDA_ARCH__
  return {__sinf(angle) * radius, __cosf(angle) * radius};
#else
  return {sinf(angle) * radius, cosf(angle) * radius};
#endif
}

__RANDOM double2 box_muller(uint4 bits) {
  const double radius = sqrt(-2 * log(unit(bits.x, bits.y))), half_turns = 2 * unit(bits.z, bits.w);
#ifdef __CUDA_ARCH__
  return {sinpi(half_turns) * radius, cospi(half_turns) * radius};
#else
  return {sin(half_turns * M_PI) * radius, cos(half_turns * M_PI) * radius};
#endif
}

// A pair of normal numbers serves two calls. The flag says which distribution the second is kept
// for.
enum Kind { normal = 1, log_normal = 2 };

template <class T, class State, class Pair>
__RANDOM T half_of_pair(State *state, Kind kind, int &flag, T &kept, Pair (*draw)(State *)) {
  if (flag == kind) return flag = 0, kept;
  const Pair pair = draw(state);
  flag = kind, kept = pair.y;
  return pair.x;
}

} // namespace __heddle_random

__RANDOM unsigned curand(curandStateXORWOW *state) {
  __heddle_random::step(state->v);
  return state->v[4] + (state->d += __heddle_random::weyl_step);
}

__RANDOM void skipahead(unsigned long long n, curandStateXORWOW *state) {
  __heddle_random::jump(state->v, {{2}}, n);
  state->d += unsigned(n) * __heddle_random::weyl_step;
}

// Subsequences are 2^67 steps apart, which leaves the 32-bit counter as it was.
__RANDOM void skipahead_sequence(unsigned long long n, curandStateXORWOW *state) {
  __heddle_random::jump(state->v, {{0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}},
                        n);
}

__RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence,
                          unsigned long long offset, curandStateXORWOW *state) {
  const unsigned low = (unsigned(seed) ^ 0xaad26b49) * 1099087573u,
                 high = (unsigned(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
  curandStateXORWOW made = {
      6615241 + low + high,
      {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
  skipahead_sequence(subsequence, &made);
  skipahead(offset, &made);
  *state = made;
}

__RANDOM unsigned curand(curandStatePhilox4_32_10 *state) {
  const unsigned word = __heddle_random::word_of(state->output, state->STATE);
  if (!(state->STATE = (state->STATE + 1) & 3)) __heddle_random::advance(state, 1, 0);
  return word;
}

__RANDOM uint4 curand4(curandStatePhilox4_32_10 *state) {
  const uint4 earlier = state->output;
  __heddle_random::advance(state, 1, 0);
  unsigned words[4];
  for (unsigned i = 0; i < 4; i++)
    words[i] =
        __heddle_random::word_of(state->STATE + i < 4 ? earlier : state->output, state->STATE + i);
  return {words[0], words[1], words[2], words[3]};
}

__RANDOM void skipahead(unsigned long long n, curandStatePhilox4_32_10 *state) {
  const unsigned word = state->STATE + unsigned(n & 3);
  state->STATE = word & 3;
  __heddle_random::advance(state, n / 4 + word / 4, 0);
}

__RANDOM void skipahead_sequence(unsigned long long n, curandStatePhilox4_32_10 *state) {
  __heddle_random::advance(state, 0, n);
}

__RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence,
                          unsigned long long offset, curandStatePhilox4_32_10 *state) {
  *state = {{}, {}, {unsigned(seed), unsigned(seed >> 32)}, unsigned(offset & 3)};
  __heddle_random::advance(state, offset / 4, subsequence);
}

template <class State> __RANDOM float curand_uniform(State *state) {
  return __heddle_random::unit(curand(state));
}

__RANDOM double curand_uniform_double(curandStateXORWOW *state) {
  const unsigned low = curand(state);
  return __heddle_random::unit(low, curand(state));
}
__RANDOM double curand_uniform_double(curandStatePhilox4_32_10 *state) {
  return (curand(state) + 1.0) * 0x1p-32;
}

__RANDOM float4 curand_uniform4(curandStatePhilox4_32_10 *state) {
  using __heddle_random::unit;
  const uint4 bits = curand4(state);
  return {unit(bits.x), unit(bits.y), unit(bits.z), unit(bits.w)};
}

__RANDOM double2 curand_uniform2_double(curandStatePhilox4_32_10 *state) {
  const uint4 bits = curand4(state);
  return {__heddle_random::unit(bits.x, bits.y), __heddle_random::unit(bits.z, bits.w)};
}

template <class State> __RANDOM float2 curand_normal2(State *state) {
  const unsigned first = curand(state);
  return __heddle_random::box_muller(first, curand(state));
}

template <class State> __RANDOM double2 curand_normal2_double(State *state) {
  return __heddle_random::box_muller(
      uint4{curand(state), curand(state), curand(state), curand(state)});
}

__RANDOM float4 curand_normal4(curandStatePhilox4_32_10 *state) {
  const uint4 bits = curand4(state);
  const float2 first = __heddle_random::box_muller(bits.x, bits.y),
               second = __heddle_random::box_muller(bits.z, bits.w);
  return {first.x, first.y, second.x, second.y};
}

template <class State> __RANDOM float curand_normal(State *state) {
  return half_of_pair(state, __heddle_random::normal, state->boxmuller_flag, state->boxmuller_extra,
                      curand_normal2<State>);
}

template <class State> __RANDOM double curand_normal_double(State *state) {
  return half_of_pair(state, __heddle_random::normal, state->boxmuller_flag_double,
                      state->boxmuller_extra_double, curand_normal2_double<State>);
}

template <class State> __RANDOM float curand_log_normal(State *state, float mean, float deviation) {
  return expf(mean + deviation * half_of_pair(state, __heddle_random::log_normal,
                                              state->boxmuller_flag, state->boxmuller_extra,
                                              curand_normal2<State>));
}

template <class State>
__RANDOM double curand_log_normal_double(State *state, double mean, double deviation) {
  return exp(mean + deviation * half_of_pair(state, __heddle_random::log_normal,
                                             state->boxmuller_flag_double,
                                             state->boxmuller_extra_double,
                                             curand_normal2_double<State>));
}

template <class State>
__RANDOM float2 curand_log_normal2(State *state, float mean, float deviation) {
  const float2 pair = curand_normal2(state);
  return {expf(mean + deviation * pair.x), expf(mean + deviation * pair.y)};
}
