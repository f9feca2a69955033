// Atomics that the hardware lacks, and asynchronous copies, which simply happen at once.
#include "be_amdgcn/legal/legal.h"

IrRef legal_combine(Legalizer *l, uint8_t mode, IrRef old, IrRef value) {
  static const uint8_t ops[] = {IR_ADD, IR_SMIN, IR_SMAX, IR_UMIN, IR_UMAX, IR_AND, IR_OR, IR_XOR};
  IrBuilder *b = &l->b;
  if (mode == IR_ATOMIC_EXCH) return value;
  if (ir_is_float(ir_scalar(legal_type(l, old)))) return ir_binary(b, IR_FADD, old, value);
  if (mode < COUNT_OF(ops)) return ir_binary(b, ops[mode], old, value);
  if (mode == IR_ATOMIC_INC) {
    IrRef wraps = ir_compare(b, IR_UGE, old, value);
    return ir_select(b, wraps, legal_int(l, old, 0), ir_binary_imm(b, IR_ADD, old, 1));
  }
  return ir_binary(b, IR_UMIN, ir_binary_imm(b, IR_SUB, old, 1), value);
}

static IrRef updated(Legalizer *l, const IrInst *inst, IrRef old) {
  if (inst->op == IR_ATOMIC) return legal_combine(l, inst->mode, old, legal_arg(l, inst, 1));
  IrType bits = ir_int_type(ir_bits(inst->type));
  IrRef expected = ir_bitcast(&l->b, legal_arg(l, inst, 1), bits);
  IrRef same = ir_compare(&l->b, IR_EQ, ir_bitcast(&l->b, old, bits), expected);
  return ir_select(&l->b, same, legal_arg(l, inst, 2), old);
}

static bool has_instruction(Legalizer *l, const IrInst *inst, IrType space) {
  bool shared = space == IR_SHARED_PTR;
  if (ir_bits(inst->type) < 32) return false;
  if (inst->op == IR_CAS || inst->mode != IR_ATOMIC_ADD || ir_is_int(inst->type)) return true;
  // Float additions do not cross the bus to host memory.
  if (!shared && inst->scope == IR_SCOPE_SYSTEM) return false;
  if (inst->type == IR_F64) return amd_is_cdna(l->chip);
  if (l->chip == AMD_GFX90A && space == IR_PTR) return false;
  if (inst->type == IR_F32) return true;
  if (inst->type == ir_vector(IR_F16, 2))
    return amd_has_op(l->chip, shared ? AMD_DS_PK_ADD_F16 : AMD_ATOMIC_PK_ADD_F16);
  return inst->type == ir_vector(IR_BF16, 2) && amd_has_op(l->chip, AMD_DS_PK_ADD_BF16);
}

// Swaps the word that holds the value until no other thread has come between.
static IrRef compare_and_swap_loop(Legalizer *l, const IrInst *inst, IrRef address) {
  IrBuilder *b = &l->b;
  unsigned bits = ir_bits(inst->type);
  IrType word = bits == 64 ? IR_I64 : IR_I32, field = ir_int_type(bits);
  IrRef shift = 0;
  if (bits < 32) {
    IrRef number = ir_bitcast(b, address, ir_offset_type(legal_type(l, address)));
    shift = ir_binary_imm(b, IR_AND, ir_resize(b, number, IR_I32, false), 3);
    shift = ir_binary_imm(b, IR_SHL, shift, 3);
    address = ir_bitcast(b, ir_binary_imm(b, IR_AND, number, ~UINT64_C(3)), legal_type(l, address));
  }
  IrOperation load = {IR_LOAD, .order = IR_RELAXED, .scope = inst->scope,
                      .align_log2 = floor_log2(ir_bytes(word))};
  IrRef first = IR_BUILD_OP(b, load, word, address);
  LegalLoop loop = legal_do(l);
  IrRef guess = legal_loop_phi(l, loop, first);
  IrRef old_bits = shift ? ir_resize(b, ir_binary(b, IR_LSHR, guess, shift), field, false) : guess;
  IrRef old = ir_bitcast(b, old_bits, inst->type);
  IrRef wanted = ir_bitcast(b, updated(l, inst, old), field);
  if (shift) {
    IrRef change = ir_resize(b, ir_binary(b, IR_XOR, wanted, old_bits), IR_I32, false);
    wanted = ir_binary(b, IR_XOR, guess, ir_binary(b, IR_SHL, change, shift));
  }
  IrOperation swap = {IR_CAS, .order = inst->order, .scope = inst->scope};
  IrRef found = IR_BUILD_OP(b, swap, word, address, guess, wanted);
  legal_while(l, loop, ir_compare(b, IR_NE, found, guess));
  legal_carry(l, guess, found);
  return old;
}

static IrRef atomic(Legalizer *l, const IrInst *inst) {
  IrRef address = legal_arg(l, inst, 0);
  IrType space = legal_type(l, address);
  if (ir_bits(inst->type) > 64)
    diag_fatal(l->module->compilation, inst->loc, "%s has no atomic operation on %u bytes",
               amd_chips[l->chip].name, ir_bytes(inst->type));
  if (space != IR_LOCAL_PTR)
    return has_instruction(l, inst, space) ? 0 : compare_and_swap_loop(l, inst, address);
  IrRef old = ir_load(&l->b, inst->type, address, ir_bytes(inst->type));
  ir_store(&l->b, address, updated(l, inst, old), ir_bytes(inst->type));
  return old;
}

static void copy_with_padding(Legalizer *l, const IrInst *inst) {
  IrBuilder *b = &l->b;
  IrRef to = legal_arg(l, inst, 0), from = legal_arg(l, inst, 1), bytes = legal_arg(l, inst, 2);
  unsigned size = 1u << inst->align_log2;
  IrType type = ir_vector(IR_I32, size / 4);
  if (bytes == legal_word(l, size)) {
    ir_store(b, to, ir_load(b, type, from, size), size);
    return;
  }
  LegalIf branch = legal_if(l, legal_compare_int(l, IR_UGE, bytes, size));
  ir_store(b, to, ir_load(b, type, from, size), size);
  legal_else(l, &branch);
  IR_BUILD_OP(b, ((IrOperation){IR_MEMSET, .align_log2 = inst->align_log2}), IR_VOID, to,
              ir_const(b->fn, IR_I8, 0), ir_const(b->fn, IR_I64, size));
  IR_BUILD_OP(b, (IrOperation){IR_MEMCPY}, IR_VOID, to, from, ir_resize(b, bytes, IR_I64, false));
  legal_end_if(l, &branch, 0, 0);
}

IrRef legal_memory(Legalizer *l, IrInst *inst) {
  switch (inst->op) {
  case IR_ATOMIC:
  case IR_CAS: return atomic(l, inst);
  case IR_ASYNC_COPY: copy_with_padding(l, inst); return LEGAL_REMOVED;
  case IR_ASYNC_COMMIT:
  case IR_ASYNC_WAIT: return LEGAL_REMOVED;
  default: return 0;
  }
}
