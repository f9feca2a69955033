// What a generated kernel is given, which both runners and the kernels themselves include.
#pragma once

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;

enum {
  kThreads = 96, // a wave and a half, where a wave has 64 lanes
  kBlocks = 2,
  kAll = kThreads * kBlocks,
  kInputs = 1024,
  kSlice = 8, // words in each of a thread's short arrays
  kRow = 48,  // and in each long one
};

struct alignas(16) Memory {
  u32 inputs[kInputs], slices[kAll * kSlice], rows[kAll * kRow], results[kAll], counters[16];
  u64 wide_counters[4];
};

struct Given {
  u8 three;
  i32 stride; // kAll
  u32 words[kRow];
};

#define PARAMETERS                                                                                 \
  Memory *memory, u32 seed, const u32 *__restrict__ source, u32 *__restrict__ sink, Given given

// The state before a launch, and a digest of the state after it.
struct Launch {
  Memory *memory;
  u32 seed = 0x9e3779b9, *source = memory->inputs, *sink = memory->rows;
  Given given = {3, kAll, {}};

  explicit Launch(Memory *place) : memory(place) {
    u64 state = 1;
    *memory = {};
    for (u32 &word : memory->inputs) {
      state = state * 6364136223846793005 + 1442695040888963407;
      u32 boundary = u32(state >> 40 & 3) - 2 + u32(state >> 32 & 0x80000000);
      word = state >> 62 ? u32(state >> 24) >> (state >> 57 & 24) : boundary;
    }
    for (u32 i = 0; i < kAll * kRow; i++) sink[i] = source[i % 1021];
    for (u32 i = 0; i < kRow; i++) given.words[i] = source[i * 7];
  }

  u64 digest() const {
    u64 sum = 0;
    for (u32 i = 0; i < sizeof *memory / 4; i++) sum = (sum + ((u32 *)memory)[i]) * 1099511628211;
    return sum;
  }
};
