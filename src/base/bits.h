// Integer helpers, and fixed-size bit sets.
#pragma once
#include "base/arena.h"

#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

static inline bool is_power_of_two(uint64_t value) { return value && !(value & (value - 1)); }
static inline unsigned floor_log2(uint64_t value) { return 63 - __builtin_clzll(value); }

static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

// A mask of the low `width` bits, from 0 to 64.
static inline uint64_t low_bits(unsigned width) {
  return width >= 64 ? ~UINT64_C(0) : (UINT64_C(1) << width) - 1;
}

// The low `width` bits, from 1 to 64, as a two's-complement number.
static inline int64_t sign_extend(uint64_t value, unsigned width) {
  return (int64_t)(value << (64 - width)) >> (64 - width);
}

typedef struct BitSet {
  uint64_t *words;
  uint32_t word_count;
} BitSet;

static inline BitSet bitset_new(Arena *arena, uint32_t size) {
  uint32_t word_count = size / 64 + 1;
  return (BitSet){ARENA_ARRAY(arena, uint64_t, word_count), word_count};
}

static inline bool bitset_has(BitSet set, uint32_t i) { return set.words[i / 64] >> i % 64 & 1; }
static inline void bitset_add(BitSet set, uint32_t i) {
  set.words[i / 64] |= UINT64_C(1) << i % 64;
}
static inline void bitset_remove(BitSet set, uint32_t i) {
  set.words[i / 64] &= ~(UINT64_C(1) << i % 64);
}

// Returns whether `into` changed.
static inline bool bitset_merge(BitSet into, BitSet from) {
  uint64_t added = 0;
  for (uint32_t w = 0; w < into.word_count; w++) {
    added |= from.words[w] & ~into.words[w];
    into.words[w] |= from.words[w];
  }
  return added != 0;
}

// The least member that is at least `from`, or UINT32_MAX.
static inline uint32_t bitset_next(BitSet set, uint32_t from) {
  for (uint32_t w = from / 64; w < set.word_count; w++) {
    uint64_t word = set.words[w] & (w == from / 64 ? ~low_bits(from % 64) : ~UINT64_C(0));
    if (word) return w * 64 + (uint32_t)__builtin_ctzll(word);
  }
  return UINT32_MAX;
}

#define BITSET_EACH(i, set)                                                                        \
  for (uint32_t i = bitset_next(set, 0); i != UINT32_MAX; i = bitset_next(set, i + 1))
