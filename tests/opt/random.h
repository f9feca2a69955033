// Seeded random numbers that favour the boundaries at which arithmetic goes wrong.
#pragma once
#include "base/bits.h"
#include "base/map.h"

typedef struct Random {
  uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random) {
  return hash_mix(hash_mix(1, random->state += UINT64_C(0x632be59bd9b4e019)), 2);
}

static inline unsigned random_below(Random *random, unsigned limit) {
  return (unsigned)(random_bits(random) % limit);
}

#define RANDOM_ITEM(random, array) ((array)[random_below(random, COUNT_OF(array))])

static inline uint64_t random_integer(Random *random, unsigned bits) {
  uint64_t power = UINT64_C(1) << random_below(random, bits), sign = UINT64_C(1) << (bits - 1);
  uint64_t near = (uint64_t)random_below(random, 5) - 2, small = random_below(random, 34);
  uint64_t any = random_bits(random);
  uint64_t choices[] = {near, small, power, power - 1, -power, sign + near, any, any & (power - 1)};
  return RANDOM_ITEM(random, choices) & low_bits(bits);
}
