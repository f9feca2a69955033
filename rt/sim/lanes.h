// Work on the 32 lanes of a warp at once, in forms that the C compiler turns into vector code.
// A row is one value for each lane, side by side; a set of lanes is a bit for each.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// Compiles a function a second time for AVX2 and FMA, to be chosen when the program starts.
#if defined(__x86_64__) && defined(__GLIBC__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif
#define INLINED static inline __attribute__((always_inline)) // even into VECTORISED functions

enum { LANES = 32, ROW_BYTES = LANES * 4 };
enum { FEW_LANES = 4 }; // are quicker one by one than a whole row is
#define ALL_LANES UINT32_MAX

// Before a loop whose rounds touch different elements, though its arrays may be the same.
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif
#define EVERY_LANE(lane) INDEPENDENT for (unsigned lane = 0; lane < LANES; lane++)

#define EACH_LANE(lane, set)                                                                       \
  for (uint32_t lane##_rest = (set), lane;                                                         \
       lane##_rest && (lane = __builtin_ctz(lane##_rest), true); lane##_rest &= lane##_rest - 1)

// The same, but as vector code when the set is whole.
#define FOR_LANES(lane, set, ...)                                                                  \
  if ((set) == ALL_LANES) {                                                                        \
    EVERY_LANE (lane) {                                                                            \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
  } else {                                                                                         \
    EACH_LANE (lane, set) {                                                                        \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
  }

typedef uint32_t Octet __attribute__((vector_size(32), aligned(4), may_alias)); // of lanes
#define EVERY_OCTET(octet) _Pragma("GCC unroll 4") for (unsigned octet = 0; octet < 4; octet++)

#define EIGHT_BITS(n)                                                                              \
  1U << (n), 2U << (n), 4U << (n), 8U << (n), 16U << (n), 32U << (n), 64U << (n), 128U << (n)
static const _Alignas(32) uint32_t lane_bits[LANES] = {EIGHT_BITS(0), EIGHT_BITS(8), EIGHT_BITS(16),
                                                       EIGHT_BITS(24)};

INLINED unsigned first_lane(uint32_t lanes) { return __builtin_ctz(lanes); }
INLINED uint32_t all_or_none(bool condition) { return -(uint32_t)condition; }

INLINED uint64_t sim_reverse_bits(uint64_t x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}

INLINED uint64_t octet_pair_union(const Octet *octet) {
  typedef uint64_t Pairs __attribute__((vector_size(32)));
  typedef uint64_t Half __attribute__((vector_size(16)));
  Pairs pairs = (Pairs)*octet;
  Half half = (Half){pairs[0], pairs[1]} | (Half){pairs[2], pairs[3]};
  return half[0] | half[1];
}

INLINED bool octet_is_zero(const Octet *octet) { return !octet_pair_union(octet); }

INLINED uint32_t octet_union(const Octet *octet) {
  uint64_t pair = octet_pair_union(octet);
  return (uint32_t)(pair | pair >> 32);
}

// The lanes that hold all ones, where the others hold zero.
INLINED uint32_t true_lanes(const uint32_t *row) {
  Octet lanes = {0};
  EVERY_OCTET (i) lanes |= ((const Octet *)row)[i] & ((const Octet *)lane_bits)[i];
  return octet_union(&lanes);
}

INLINED void copy_row(void *to, const void *from) {
  EVERY_OCTET (i) ((Octet *)to)[i] = ((const Octet *)from)[i];
}

INLINED void fill_row(uint32_t *row, uint32_t value) {
  EVERY_LANE (lane) row[lane] = value;
}

// These two copy the given lanes alone.
INLINED void blend_row(void *to, const void *from, uint32_t lanes) {
  EVERY_OCTET (i) {
    Octet kept = (Octet)((((const Octet *)lane_bits)[i] & lanes) == 0);
    ((Octet *)to)[i] = (((Octet *)to)[i] & kept) | (((const Octet *)from)[i] & ~kept);
  }
}

INLINED void blend_wide_row(void *to, const void *from, uint32_t lanes) {
  _Pragma("GCC unroll 8") for (unsigned i = 0; i < 8; i++) {
    Octet kept = (Octet)((((Octet){1, 1, 2, 2, 4, 4, 8, 8} << 4 * i) & lanes) == 0);
    ((Octet *)to)[i] = (((Octet *)to)[i] & kept) | (((const Octet *)from)[i] & ~kept);
  }
}
