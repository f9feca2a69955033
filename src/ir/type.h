// The IR's types: scalars, pointers into each address space, and short vectors of scalars.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// A scalar kind in the low byte, and the lane count less one in the high byte.
typedef uint16_t IrType;

enum {
  IR_VOID,
  IR_I1,
  IR_I8,
  IR_I16,
  IR_I32,
  IR_I64,
  IR_F16,
  IR_BF16,
  IR_F32,
  IR_F64,
  IR_PTR,        // generic, 64 bits: the only kind of pointer that memory holds
  IR_GLOBAL_PTR, // 64 bits, equal to the generic pointer's
  IR_CONST_PTR,  // 64 bits
  IR_PARAM_PTR,  // 64 bits; a kernel's aggregate argument, read-only
  IR_SHARED_PTR, // 32 bits
  IR_LOCAL_PTR,  // 32 bits
  IR_TUPLE,      // the outputs of an `asm`, which only `project` reads
  IR_SCALAR_COUNT
};

enum { IR_MAX_LANES = 32 };

static inline IrType ir_vector(IrType scalar, unsigned lanes) {
  return (IrType)(scalar | (lanes - 1) << 8);
}
static inline IrType ir_scalar(IrType type) { return type & 0xff; }
static inline unsigned ir_lanes(IrType type) { return (type >> 8) + 1u; }
static inline bool ir_is_vector(IrType type) { return type > 0xff; }

// These three are false for vectors.
static inline bool ir_is_int(IrType type) { return type >= IR_I1 && type <= IR_I64; }
static inline bool ir_is_float(IrType type) { return type >= IR_F16 && type <= IR_F64; }
static inline bool ir_is_pointer(IrType type) { return type >= IR_PTR && type <= IR_LOCAL_PTR; }

static inline unsigned ir_bits(IrType type) {
  static const uint8_t bits[] = {0, 1, 8, 16, 32, 64, 16, 16, 32, 64, 64, 64, 64, 64, 32, 32, 0};
  return bits[ir_scalar(type)] * ir_lanes(type);
}
static inline unsigned ir_bytes(IrType type) { return (ir_bits(type) + 7) / 8; }

// `bits` is 1, 8, 16, 32 or 64.
static inline IrType ir_int_type(unsigned bits) {
  return bits == 1 ? IR_I1 : (IrType)(IR_I8 + __builtin_ctz(bits / 8));
}

// The integer type that `ptradd` adds to this pointer.
static inline IrType ir_offset_type(IrType pointer) { return ir_int_type(ir_bits(pointer)); }
