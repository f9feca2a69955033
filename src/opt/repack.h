// Reading the bytes that some values hold as a value of another type.
#pragma once
#include "ir/build.h"

typedef struct OptPart {
  IrRef value;
  int64_t offset;
} OptPart;

// The value of `type` at `offset`. The parts are in order, do not overlap, and cover its bytes.
IrRef opt_repack(IrBuilder *b, const OptPart *parts, uint32_t count, int64_t offset, IrType type);

// The type that holds 1, 2, 4, 8 or 16 bytes in the fewest registers of at most 32 bits.
static inline IrType opt_words_type(unsigned bytes) {
  return bytes <= 4 ? ir_int_type(bytes * 8) : ir_vector(IR_I32, bytes / 4);
}

// A value of any type, each of whose bytes is the given i8.
IrRef opt_repeat_byte(IrBuilder *b, IrRef byte, IrType type);

// The alignment of an address `offset` bytes on from one that has the given alignment.
static inline uint64_t opt_align_at(uint64_t align, int64_t offset) {
  uint64_t both = align | (uint64_t)offset;
  return both & -both;
}

static inline uint64_t opt_align_of(const IrInst *access) {
  return UINT64_C(1) << access->align_log2;
}
