// Writing instructions at a position. Nothing is folded here.
#pragma once
#include "ir/ir.h"

typedef struct IrBuilder {
  IrFunction *fn;
  IrBlockId block;
  IrRef before; // 0 for the end of the block
  Loc loc;
} IrBuilder;

static inline IrBuilder ir_builder_before(IrFunction *fn, IrRef ref) {
  return (IrBuilder){fn, ir_inst(fn, ref)->block, ref, ir_inst(fn, ref)->loc};
}

IrRef ir_build(IrBuilder *b, IrOperation operation, IrType type, uint32_t arg_count,
               const IrRef *args);

// IR_BUILD_OP(b, ((IrOperation){IR_FMA, .flags = IR_FTZ}), IR_F32, x, y, z)
#define IR_BUILD_OP(b, operation, type, ...)                                                       \
  ir_build(b, operation, type, sizeof((IrRef[]){__VA_ARGS__}) / sizeof(IrRef),                     \
           (IrRef[]){__VA_ARGS__})

IrRef ir_unary(IrBuilder *b, IrOp op, IrType type, IrRef value);
IrRef ir_binary(IrBuilder *b, IrOp op, IrRef left, IrRef right);        // of the left one's type
IrRef ir_binary_imm(IrBuilder *b, IrOp op, IrRef left, uint64_t right); // also shifts and ptradd
IrRef ir_compare(IrBuilder *b, uint8_t test, IrRef left, IrRef right);  // icmp or fcmp, by type
IrRef ir_select(IrBuilder *b, IrRef condition, IrRef if_true, IrRef if_false);
IrRef ir_extract(IrBuilder *b, IrRef vector, unsigned lane);
IrRef ir_special(IrBuilder *b, uint8_t which);
IrRef ir_load(IrBuilder *b, IrType type, IrRef address, uint64_t align);
IrRef ir_store(IrBuilder *b, IrRef address, IrRef value, uint64_t align);
IrRef ir_call(IrBuilder *b, IrType result, IrRef callee, uint32_t arg_count, const IrRef *args);

// These give the value itself where there is nothing to do.
IrRef ir_offset(IrBuilder *b, IrRef pointer, int64_t bytes);
IrRef ir_resize(IrBuilder *b, IrRef value, IrType type, bool is_signed);
IrRef ir_bitcast(IrBuilder *b, IrRef value, IrType type);
IrRef ir_spacecast(IrBuilder *b, IrRef pointer, IrType type); // through generic if need be

// At the start of the entry block.
IrRef ir_alloca(IrFunction *fn, uint64_t size, uint64_t align, Loc loc);

// At the start of the block, with an operand of 0 for each predecessor so far.
IrRef ir_phi(IrFunction *fn, IrBlockId block, IrType type);

// These end the builder's block and add its edges.
void ir_jump(IrBuilder *b, IrBlockId to);
void ir_branch(IrBuilder *b, IrRef condition, IrBlockId if_true, IrBlockId if_false);
void ir_return(IrBuilder *b, IrRef value); // 0 for none
void ir_stop(IrBuilder *b, IrOp op);       // exit, trap or unreachable
