// Addressing modes, loads and stores, and casts between address spaces.
#include "be_amdgcn/select/select.h"

// ---- Addresses

static IrRef strip_constants(const Selector *s, IrRef pointer, int64_t *offset) {
  for (;;) {
    const IrInst *inst = ir_inst(s->ir, pointer);
    const IrInst *constant = inst->op == IR_PTRADD ? select_match(s, inst, 1, IR_CONST) : NULL;
    if (!constant || ir_signed_value(constant) != (int32_t)constant->imm) return pointer;
    *offset += ir_signed_value(constant);
    pointer = ir_arg(s->ir, inst, 0);
  }
}

// Keeps as much of an offset as the instruction holds, and returns the rest. Accesses that lie near
// each other are left with the same rest.
static int64_t keep_offset(Address *address, int64_t offset, AmdRange range) {
  int64_t span = (int64_t)range.greatest + 1;
  address->offset =
      (int32_t)(offset >= range.least && offset < span ? offset : offset & (span - 1));
  return offset - address->offset;
}

// A scalar base plus an unsigned word, if the pointer is that.
static bool as_base_and_word(Selector *s, IrRef pointer, Value *base, Value *word) {
  const IrInst *inst = ir_inst(s->ir, pointer);
  Scaled scaled;
  if (inst->op != IR_PTRADD || !select_as_scaled(s, ir_arg(s->ir, inst, 1), &scaled) ||
      scaled.greatest > UINT32_MAX || !select_is_scalar(s, *base = select_arg(s, inst, 0)))
    return false;
  *word = select_low(select_arg(s, inst, 1));
  return true;
}

static Address global_address(Selector *s, IrRef pointer, int64_t offset) {
  Address address = {IR_GLOBAL_PTR};
  int64_t rest = keep_offset(&address, offset, amd_offset_range(s->chip, AMD_VMEM, AMD_GLOBAL));
  Value whole = select_value(s, pointer), more = select_constant_64(s, (uint64_t)rest);
  if (select_is_scalar(s, whole)) {
    address.scalar = select_add_64(s, whole, more);
    address.vector = select_constant(s, 0);
  } else if (as_base_and_word(s, pointer, &address.scalar, &address.vector)) {
    address.scalar = select_add_64(s, address.scalar, more);
  } else {
    address.scalar = SELECT_NONE;
    address.vector = select_add_64(s, whole, more);
  }
  return address;
}

static Address shared_address(Selector *s, IrRef pointer, int64_t offset) {
  Address address = {IR_SHARED_PTR};
  const IrInst *inst = ir_inst(s->ir, pointer);
  Value base = select_value(s, pointer);
  uint64_t bits;
  if (select_is_constant(s, base, &bits)) {
    base = select_constant(s, 0);
    offset += (int64_t)bits;
  } else if (inst->op == IR_PTRADD && select_is_constant(s, select_arg(s, inst, 0), &bits) &&
             offset + (int64_t)bits >= 0) {
    base = select_arg(s, inst, 1);
    offset += (int64_t)bits;
  }
  int64_t rest = offset < 0 ? offset : keep_offset(&address, offset, (AmdRange){0, 0xffff});
  address.vector = select_binary_imm(s, IR_ADD, base, (uint32_t)rest);
  return address;
}

// The hardware takes each register of a private address as unsigned, so a constant only stays apart
// from one that is sure not to be negative.
static Address private_address(Selector *s, IrRef pointer, int64_t offset) {
  Address address = {IR_LOCAL_PTR};
  const IrInst *inst = ir_inst(s->ir, pointer);
  Value base = select_value(s, pointer);
  const IrInst *object = inst->op == IR_PTRADD ? select_match(s, inst, 0, IR_ALLOCA) : NULL;
  bool inside =
      inst->op == IR_ALLOCA || (object && opt_fact(&s->facts, ir_arg(s->ir, inst, 1)).min >= 0);
  uint64_t bits;
  if (select_is_constant(s, base, &bits)) {
    base = select_constant(s, 0);
    offset += (int64_t)bits;
    inside = true;
  } else if (inside && object && select_is_constant(s, select_arg(s, inst, 0), &bits)) {
    base = select_arg(s, inst, 1);
    offset += (int64_t)bits;
  }
  AmdRange range = {0, amd_offset_range(s->chip, AMD_VMEM, AMD_SCRATCH).greatest};
  base = select_binary_imm(
      s, IR_ADD, base,
      (uint32_t)(inside && offset >= 0 ? keep_offset(&address, offset, range) : offset));
  if (!select_is_scalar(s, base))
    address.vector = base;
  else if (!select_equals(s, base, 0) || s->chip == AMD_GFX90A)
    address.scalar = base;
  return address;
}

Address select_address(Selector *s, IrRef pointer, int64_t offset) {
  IrType space = ir_type_of(s->ir, pointer);
  if (space == IR_PTR) {
    // The register alone decides which memory a generic address is in.
    Value whole = select_value(s, pointer);
    return (Address){IR_PTR, select_add_64(s, whole, select_constant_64(s, (uint64_t)offset))};
  }
  pointer = strip_constants(s, pointer, &offset);
  if (space == IR_SHARED_PTR) return shared_address(s, pointer, offset);
  return space == IR_LOCAL_PTR ? private_address(s, pointer, offset)
                               : global_address(s, pointer, offset);
}

MirInst *select_access(Selector *s, AmdOp op, const Address *address, MirOperand result,
                       MirOperand data) {
  MirInst *inst = select_emit(
      s, op,
      (MirOperand[MIR_OPERAND_COUNT]){result, [MIR_S0] = select_operand(&address->vector), data,
                                      select_operand(&address->scalar)});
  inst->hw.imm = address->offset;
  switch (address->space) {
  case IR_SHARED_PTR: inst->spaces = MIR_SHARED; break;
  case IR_LOCAL_PTR: inst->spaces = MIR_PRIVATE, inst->hw.form = AMD_SCRATCH; break;
  case IR_PTR: inst->spaces = MIR_ANY_SPACE, inst->hw.form = AMD_FLAT; break;
  default: inst->spaces = MIR_GLOBAL, inst->hw.form = AMD_GLOBAL;
  }
  return inst;
}

// ---- Scalar loads

static void load_scalars(Selector *s, IrRef pointer, int64_t offset, MirWord *words,
                         unsigned count) {
  Address address = {0};
  Value base = select_value(s, pointer), index = SELECT_NONE;
  // Each register of a scalar address is rounded down to a word.
  if (!as_base_and_word(s, pointer, &base, &index) ||
      opt_trailing_zeros(opt_fact(&s->facts, ir_arg(s->ir, ir_inst(s->ir, pointer), 1))) < 2)
    base = select_value(s, pointer), index = SELECT_NONE;
  AmdRange range = {0, amd_offset_range(s->chip, AMD_SMEM, AMD_PLAIN).greatest};
  int64_t rest = offset < 0 ? offset : keep_offset(&address, offset, range);
  base = select_add_64(s, base, select_constant_64(s, (uint64_t)rest));
  AmdOp op = count == 1 ? AMD_S_LOAD_B32 : count == 2 ? AMD_S_LOAD_B64 : AMD_S_LOAD_B128;
  select_emit(s, op,
              (MirOperand[MIR_OPERAND_COUNT]){
                  {words, count}, [MIR_S0] = select_operand(&base), select_operand(&index)});
  s->last->hw.imm = address.offset;
}

static bool never_changes(const Selector *s, const IrInst *load) {
  IrType space = ir_arg_inst(s->ir, load, 0)->type;
  return space == IR_PARAM_PTR || space == IR_CONST_PTR || load->flags & IR_INVARIANT;
}

static bool load_without_lanes(Selector *s, IrRef ref) {
  const IrInst *inst = ir_inst(s->ir, ref);
  unsigned bytes = ir_bytes(inst->type), count = select_word_count(s, inst->type);
  int64_t offset = 0;
  IrRef pointer = strip_constants(s, ir_arg(s->ir, inst, 0), &offset);
  const IrInst *base = ir_inst(s->ir, pointer);
  if (!flow_is_scalar_load(s->flow, ref) || !select_is_scalar(s, select_value(s, pointer)))
    return false;
  if (base->op == IR_PARAM && base->type == IR_PARAM_PTR && s->ir->is_kernel && offset >= 0 &&
      offset + bytes <= s->ir->params.items[base->imm].size) {
    offset += s->inputs.offsets[base->imm];
    s->words[ref] = arena_take(s->fn->arena, count * sizeof(MirWord));
    for (unsigned i = 0; i < count; i++)
      s->words[ref][i] = select_argument_bytes(s, offset + 4 * i, MIN_OF(bytes, 4)).word[0];
    return true;
  }
  if (bytes < 4 || inst->align_log2 < 2 || offset % 4) return false;
  s->words[ref] = select_fresh_words(s, MIR_SCALAR, count);
  load_scalars(s, pointer, offset, s->words[ref], count);
  select_note_access(s, bytes);
  if (!never_changes(s, inst)) s->last->spaces = MIR_GLOBAL;
  return true;
}

// ---- Vector accesses

static AmdOp access_op(bool store, bool shared, unsigned bytes, bool is_signed) {
  static const uint16_t ops[][2][2] = {
      {{AMD_LOAD_U8, AMD_DS_LOAD_U8}, {AMD_STORE_B8, AMD_DS_STORE_B8}},
      {{AMD_LOAD_U16, AMD_DS_LOAD_U16}, {AMD_STORE_B16, AMD_DS_STORE_B16}},
      {{AMD_LOAD_B32, AMD_DS_LOAD_B32}, {AMD_STORE_B32, AMD_DS_STORE_B32}},
      {{AMD_LOAD_B64, AMD_DS_LOAD_B64}, {AMD_STORE_B64, AMD_DS_STORE_B64}},
      {{AMD_LOAD_B128, AMD_DS_LOAD_B128}, {AMD_STORE_B128, AMD_DS_STORE_B128}}};
  return ops[floor_log2(bytes)][store][shared] + is_signed;
}

static bool is_sign_extended_next(const Selector *s, IrRef load) {
  IrRef ref = ir_inst(s->ir, load)->next;
  for (unsigned looked = 0; ref && looked < 8; ref = ir_inst(s->ir, ref)->next, looked++)
    if (ir_inst(s->ir, ref)->op == IR_SEXT && ir_arg(s->ir, ir_inst(s->ir, ref), 0) == load)
      return true;
  return false;
}

void select_memory(Selector *s, IrRef ref) {
  const IrInst *inst = ir_inst(s->ir, ref);
  bool store = inst->op == IR_STORE;
  if (!store && load_without_lanes(s, ref)) return;
  IrRef pointer = ir_arg(s->ir, inst, 0);
  IrType type = store ? ir_arg_inst(s->ir, inst, 1)->type : inst->type,
         space = ir_type_of(s->ir, pointer);
  unsigned bytes = ir_bytes(type), piece = bytes;
  unsigned alignment = inst->align_log2;
  if (space == IR_SHARED_PTR)
    alignment = MAX_OF(alignment, MIN_OF(opt_trailing_zeros(opt_fact(&s->facts, pointer)), 4));
  if (space == IR_SHARED_PTR || space == IR_PTR) piece = MIN_OF(bytes, MAX_OF(1u << alignment, 4));
  if (!store) s->words[ref] = select_fresh_words(s, MIR_VECTOR, select_word_count(s, type));
  const MirWord *words = store ? select_words(s, ir_arg(s->ir, inst, 1)) : s->words[ref];
  bool is_signed = !store && bytes < 4 && is_sign_extended_next(s, ref);
  if (!store && bytes < 4 && !is_signed) select_with_width(s, select_word(words[0]), 8 * bytes);
  if (inst->order > IR_ACQUIRE && (store || inst->order == IR_SEQ_CST))
    select_release(s, inst->scope);
  // Accesses to different addresses can overtake each other, which volatile ones must not.
  if (inst->flags & IR_VOLATILE && ir_bits(space) == 64)
    select_effect(s, MIR_WAIT, MIR_WAIT_MUTABLE_LOADS | MIR_WAIT_STORES, SELECT_NONE);
  for (unsigned offset = 0; offset < bytes; offset += piece) {
    Address address = select_address(s, pointer, offset);
    MirOperand part = {words + offset / 4, (piece + 3) / 4}, none = {0};
    AmdOp op = access_op(store, space == IR_SHARED_PTR, piece, is_signed);
    MirInst *access = select_access(s, op, &address, store ? none : part, store ? part : none);
    select_note_access(s, piece);
    access->hw.cache = select_cache_bits(s, inst);
    access->alignment = MIN_OF(offset ? floor_log2(offset & -offset) : 4, alignment);
    if (ir_traits(inst) & (IR_TRAIT_EFFECT | IR_TRAIT_ORDERS))
      access->flags = MIR_ORDERED, access->spaces |= MIR_GLOBAL | MIR_SHARED;
    else if (!store && never_changes(s, inst))
      access->spaces = 0;
  }
  if (!store && inst->order >= IR_ACQUIRE) select_acquire(s, inst->scope);
}

// ---- Address spaces

Value select_stack_address(Selector *s, const IrInst *alloca) {
  uint64_t alignment = UINT64_C(1) << alloca->align_log2;
  uint64_t offset = align_up(s->fn->frame_bytes, MAX_OF(alignment, 4));
  // Frames start at multiples of 16, so a stricter alignment takes slack and rounding.
  uint64_t slack = !s->ir->is_kernel && alignment > 16 ? alignment - 16 : 0;
  s->fn->frame_bytes = (uint32_t)MIN_OF(offset + slack + MIN_OF(alloca->imm, INT32_MAX), INT32_MAX);
  if (s->ir->is_kernel) return select_constant(s, (uint32_t)offset);
  Value address =
      select_binary_imm(s, IR_ADD, select_registers(AMD_STACK, 1), (uint32_t)(offset + slack));
  return slack ? select_binary_imm(s, IR_AND, address, (uint32_t)-alignment) : address;
}

// The high word of all generic addresses in a space.
static Value aperture(Selector *s, IrType space) {
  AmdReg base = space == IR_SHARED_PTR ? AMD_SHARED_BASE : AMD_PRIVATE_BASE;
  return select_high(select_op1(s, AMD_S_MOV_B64, select_registers(base, 2)));
}

Value select_space_cast(Selector *s, const IrInst *inst) {
  Value pointer = select_arg(s, inst, 0);
  IrType from = ir_arg_inst(s->ir, inst, 0)->type;
  if (inst->op == IR_SPACECAST) {
    if (ir_bits(inst->type) == 32) return select_low(pointer);
    return ir_bits(from) == 32 ? select_pair(pointer, aperture(s, from)) : pointer;
  }
  Value high = select_high(pointer);
  if (ir_bits(inst->mode) == 32)
    return select_op2(s, AMD_V_CMP_EQ_U32, aperture(s, inst->mode), high);
  // Constants and arguments lie in global memory, and count as that.
  if (inst->mode != IR_GLOBAL_PTR) return select_mask_constant(s, 0);
  Value not_shared = select_op2(s, AMD_V_CMP_NE_U32, aperture(s, IR_SHARED_PTR), high);
  return select_mask_and(s, not_shared,
                         select_op2(s, AMD_V_CMP_NE_U32, aperture(s, IR_LOCAL_PTR), high), false);
}
