// Turns words into registers, and the operations that hardware lacks into instructions.
#include "be_amdgcn/finish/finish.h"

typedef struct Lowering {
  MirFunction *fn;
  const Allocation *allocation;
  uint32_t block;
  MirInst *before;
  uint32_t spills, saves, frame; // offsets of the spill slots and saved registers, and the size
  uint32_t pool_used[2];
  MirInst *restore; // the latest to put EXEC back,
  AmdReg mask;      // and what it replaced
} Lowering;

MirInst *finish_add(MirFunction *fn, uint32_t block, MirInst *before, unsigned op, AmdReg result,
                    AmdReg a, AmdReg b) {
  MirInst *inst = mir_insert(fn, block, before, mir_new(fn, op, NULL));
  inst->hw.dst[0] = result, inst->hw.src[0] = a, inst->hw.src[1] = b;
  return inst;
}

void finish_set_constant(AmdInst *hw, unsigned index, uint64_t bits) {
  const AmdOpInfo *info = &amd_ops[hw->op];
  hw->src[index] = amd_inline_constant(info->src[index], bits);
  if (index && info->flags & (index == 1 ? AMD_LITERAL_1 : AMD_LITERAL_2))
    hw->src[index] = AMD_LITERAL;
  if (hw->src[index] != AMD_LITERAL) return;
  hw->literal = (uint32_t)(info->src[index] == AMD_F64   ? bits >> 32
                           : info->src[index] <= AMD_F16 ? bits & 0xffff
                                                         : bits);
}

static Span span_of(AmdReg reg, unsigned count) {
  bool is_register =
      (amd_is_scalar_register(reg) && reg != AMD_NULL) || amd_is_vector_register(reg);
  return (Span){reg, is_register ? count : 0};
}

Footprint finish_footprint(const MirFunction *fn, const MirInst *inst) {
  Footprint footprint = {0};
  const AmdInst *hw = &inst->hw;
  if (hw->op >= AMD_OP_COUNT) return footprint;
  for (unsigned i = 0; i < 2 && hw->dst[i] != AMD_OFF; i++)
    footprint.written[i] = span_of(hw->dst[i], amd_dst_dwords(fn->chip, hw, i));
  for (unsigned i = 0; i < 3; i++)
    if (hw->src[i] != AMD_OFF)
      footprint.read[i] = span_of(hw->src[i], amd_src_dwords(fn->chip, hw, i));
  if (hw->op == AMD_V_SWAP_B32 || hw->op == AMD_V_PERMLANE16_SWAP_B32 ||
      hw->op == AMD_V_PERMLANE32_SWAP_B32)
    footprint.written[2] = footprint.read[0];
  if (mir_has(inst, AMD_READS_VCC)) footprint.read[3] = (Span){AMD_VCC, fn->mask_words};
  if (mir_has(inst, AMD_READS_DST) || hw->form == AMD_DPP) footprint.read[3] = footprint.written[0];
  return footprint;
}

static MirInst *add(Lowering *l, unsigned op, AmdReg result, AmdReg a, AmdReg b) {
  return finish_add(l->fn, l->block, l->before, op, result, a, b);
}

static MirInst *add_with_constant(Lowering *l, AmdOp op, AmdReg result, AmdReg a, uint64_t bits) {
  MirInst *inst = add(l, op, result, a, AMD_OFF);
  finish_set_constant(&inst->hw, a != AMD_OFF, bits);
  return inst;
}

// Straight after another instruction with a mask of its own, the thread's mask is still saved.
static void set_exec(Lowering *l, AmdReg mask) {
  MirInst *before = l->before ? l->before->prev : NULL;
  bool saved = before && before == l->restore,
       same = saved && mask == AMD_MINUS_ONE && l->mask == mask;
  l->mask = mask;
  if (saved)
    mir_remove(l->fn, before);
  else
    add(l, mir_mask_op(l->fn, AMD_S_MOV_B32), AMD_SAVED_EXEC, AMD_EXEC, AMD_OFF);
  if (!same) add(l, mir_mask_op(l->fn, AMD_S_MOV_B32), AMD_EXEC, mask, AMD_OFF);
}

static void restore_exec(Lowering *l) {
  l->restore = add(l, mir_mask_op(l->fn, AMD_S_MOV_B32), AMD_EXEC, AMD_SAVED_EXEC, AMD_OFF);
}

// ---- Moves between any two places

static void access_frame(Lowering *l, bool store, AmdReg reg, unsigned count, uint32_t offset) {
  bool kernel = l->fn->routine->fn->is_kernel;
  uint32_t near = offset & (uint32_t)amd_offset_range(l->fn->chip, AMD_VMEM, AMD_SCRATCH).greatest;
  AmdReg base = kernel ? AMD_OFF : AMD_STACK;
  if (kernel && (near != offset || l->fn->chip == AMD_GFX90A)) {
    add_with_constant(l, AMD_S_MOV_B32, base = AMD_SPARE, AMD_OFF, offset - near);
  } else if (near != offset) {
    add(l, AMD_S_CSELECT_B32, AMD_M0, AMD_ZERO + 1, AMD_ZERO);
    add_with_constant(l, AMD_S_ADD_I32, base = AMD_SPARE, AMD_STACK, offset - near);
    add(l, AMD_S_CMP_LG_U32, AMD_OFF, AMD_M0, AMD_ZERO);
  }
  MirInst *inst = add(l, (store ? AMD_STORE_B32 : AMD_LOAD_B32) + count - 1, store ? AMD_OFF : reg,
                      AMD_OFF, store ? reg : AMD_OFF);
  inst->hw.form = AMD_SCRATCH, inst->hw.src[2] = base, inst->hw.imm = (int32_t)near;
}

static void access_lane(Lowering *l, bool store, AmdReg reg, uint32_t slot) {
  unsigned lanes = amd_chips[l->fn->chip].lanes;
  AmdReg holder = l->allocation->scalar_spills + slot / lanes, lane = AMD_ZERO + slot % lanes;
  add(l, store ? AMD_V_WRITELANE_B32 : AMD_V_READLANE_B32, store ? holder : reg,
      store ? reg : holder, lane);
}

typedef struct Move {
  uint32_t to, from;
  uint32_t bits; // if `from` is ALLOCATE_REMADE
} Move;

static bool is_vector_place(uint32_t place) {
  return amd_is_vector_register(place & ALLOCATE_KIND ? 0 : place);
}

static void move(Lowering *l, Move m) {
  uint32_t to_kind = m.to & ALLOCATE_KIND, from_kind = m.from & ALLOCATE_KIND;
  if (m.to == m.from || to_kind == ALLOCATE_REMADE) return;
  bool to_vector = to_kind == ALLOCATE_VECTOR_SLOT || is_vector_place(m.to);
  uint32_t between = 0;
  if (to_kind && (from_kind || to_vector != is_vector_place(m.from)))
    between = to_vector ? l->allocation->pools[1] : AMD_SPARE;
  if (to_vector && from_kind == ALLOCATE_SCALAR_SLOT) between = AMD_SPARE;
  if (between) {
    move(l, (Move){between, m.from, m.bits});
    move(l, (Move){m.to, between});
  } else if (to_kind == ALLOCATE_VECTOR_SLOT || from_kind == ALLOCATE_VECTOR_SLOT) {
    access_frame(l, to_kind, to_kind ? m.from : m.to, 1,
                 l->spills + 4 * ((to_kind ? m.to : m.from) & ~ALLOCATE_KIND));
  } else if (to_kind || from_kind == ALLOCATE_SCALAR_SLOT) {
    access_lane(l, to_kind, to_kind ? m.from : m.to, (to_kind ? m.to : m.from) & ~ALLOCATE_KIND);
  } else {
    MirInst *inst = add(l,
                        to_vector                 ? AMD_V_MOV_B32
                        : is_vector_place(m.from) ? AMD_V_READFIRSTLANE_B32
                                                  : AMD_S_MOV_B32,
                        m.to, m.from, AMD_OFF);
    if (from_kind) finish_set_constant(&inst->hw, 0, m.bits);
  }
}

static Move move_from(const Lowering *l, uint32_t to, MirWord word) {
  return (Move){to, l->allocation->places[word],
                mir_info(l->fn, l->allocation->values[word])->bits};
}

// Frees the first move's destination, when every destination is still another's source.
static void break_cycle(Lowering *l, Move *moves, uint32_t count, AmdReg spare_scalar) {
  Move first = moves[0];
  bool swaps = is_vector_place(first.to) && is_vector_place(first.from);
  bool vector = is_vector_place(first.to) || (first.to & ALLOCATE_KIND) == ALLOCATE_VECTOR_SLOT;
  uint32_t refuge = swaps ? first.from : vector ? l->allocation->pools[1] + 1u : spare_scalar;
  if (swaps)
    add(l, AMD_V_SWAP_B32, first.to, first.from, AMD_OFF);
  else
    move(l, (Move){refuge, first.to});
  for (Move *m = moves; m < moves + count; m++)
    m->from = m->from == first.to ? refuge : swaps && m->from == first.from ? first.to : m->from;
}

static void lower_copy(Lowering *l, const MirInst *copy) {
  Move *moves = arena_take(l->fn->arena, mir_size(copy, MIR_D0) * sizeof *moves);
  uint32_t count = 0;
  bool whole = false;
  for (uint32_t i = 0; i < mir_size(copy, MIR_D0); i++) {
    MirWord from = mir_words(copy, MIR_S0)[i];
    moves[count] = move_from(l, l->allocation->places[copy->words[i]], from);
    if (moves[count].to == moves[count].from || moves[count].to == ALLOCATE_REMADE ||
        from == MIR_UNDEFINED)
      continue;
    whole |= mir_bank(l->fn, copy->words[i]) == MIR_WHOLE;
    count++;
  }
  if (whole) set_exec(l, AMD_MINUS_ONE);
  while (count) {
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
      bool blocked = false;
      for (uint32_t j = 0; j < count && !blocked; j++)
        blocked = (j < left || j > i) && moves[j].from == moves[i].to;
      if (blocked && moves[i].from != moves[i].to)
        moves[left++] = moves[i];
      else
        move(l, moves[i]);
    }
    if (left == count) break_cycle(l, moves, count, whole ? AMD_M0 : AMD_SAVED_EXEC);
    count = left;
  }
  if (whole) restore_exec(l);
}

// ---- Instructions

static void transfer(Lowering *l, bool store, MirOperand operand, AmdReg reg) {
  for (uint32_t i = 0, count = 1; i < operand.count; i += count) {
    uint32_t place = l->allocation->places[operand.words[i]];
    if ((place & ALLOCATE_KIND) != ALLOCATE_VECTOR_SLOT) {
      move(l, store ? (Move){place, reg + i} : move_from(l, reg + i, operand.words[i]));
      continue;
    }
    count = MIN_OF(operand.count - i, 4);
    access_frame(l, store, reg + i, count, l->spills + 4 * (place & ~ALLOCATE_KIND));
  }
}

static bool is_spilled(const Lowering *l, MirOperand operand) {
  return operand.count && mir_is_value(l->fn, operand.words[0]) &&
         l->allocation->places[operand.words[0]] & ALLOCATE_KIND;
}

static AmdReg register_for(Lowering *l, MirOperand operand) {
  if (!operand.count) return AMD_OFF;
  if (!is_spilled(l, operand)) return (AmdReg)l->allocation->places[operand.words[0]];
  MirBank bank = mir_bank(l->fn, operand.words[0]);
  uint32_t first =
      (uint32_t)align_up(l->pool_used[bank], allocate_alignment(l->fn, bank, operand.count));
  l->pool_used[bank] = first + operand.count;
  return l->allocation->pools[bank] + first;
}

// Fills in the registers of everything but the mask, whose register is returned.
static AmdReg fetch_operands(Lowering *l, MirInst *inst) {
  AmdReg regs[MIR_OPERAND_COUNT];
  l->pool_used[0] = l->pool_used[1] = 0;
  for (unsigned i = 0; i < MIR_OPERAND_COUNT; i++) {
    MirOperand operand = mir_operand(inst, i);
    unsigned twin = MIR_S0;
    while (twin < i && (!operand.count || mir_size(inst, twin) != operand.count ||
                        *mir_words(inst, twin) != operand.words[0]))
      twin++;
    regs[i] = i == MIR_TIED ? regs[MIR_D0] : twin < i ? regs[twin] : register_for(l, operand);
    if (i >= MIR_S0 && (twin >= i || i == MIR_TIED) && is_spilled(l, operand))
      transfer(l, false, operand, regs[i]);
  }
  memcpy(inst->hw.dst, regs, sizeof inst->hw.dst);
  uint64_t bits;
  for (unsigned i = 0; i < 3; i++) {
    inst->hw.src[i] = regs[MIR_S0 + i];
    if (mir_constant_bits(l->fn, mir_operand(inst, MIR_S0 + i), &bits))
      finish_set_constant(&inst->hw, i, bits);
  }
  if (mir_op_info(inst)->src[2] && !mir_size(inst, MIR_S2) && mir_size(inst, MIR_TIED))
    inst->hw.src[2] = regs[MIR_D0];
  return mir_constant_bits(l->fn, mir_operand(inst, MIR_LANES), &bits) ? AMD_MINUS_ONE
                                                                       : regs[MIR_LANES];
}

static void lower_address(Lowering *l, MirInst *inst) {
  AmdReg low = inst->hw.dst[0], high = low + 1;
  add(l, AMD_S_GETPC_B64, low, AMD_OFF, AMD_OFF);
  if (l->fn->chip == AMD_GFX1201) add(l, AMD_S_SEXT_I32_I16, high, high, AMD_OFF);
  add(l, AMD_S_ADD_U32, low, low, AMD_LITERAL)->address = inst->address;
  add(l, AMD_S_ADDC_U32, high, high, AMD_LITERAL)->address = inst->address;
}

static void lower_call(Lowering *l, const MirInst *inst) {
  bool moves_stack = l->frame && !l->fn->routine->fn->is_kernel;
  if (moves_stack) add_with_constant(l, AMD_S_ADD_I32, AMD_STACK, AMD_STACK, l->frame);
  add(l, AMD_S_SWAPPC_B64, AMD_RETURN_ADDRESS, inst->hw.src[0], AMD_OFF);
  if (moves_stack) add_with_constant(l, AMD_S_SUB_I32, AMD_STACK, AMD_STACK, l->frame);
}

// A function's vector registers are kept in its frame, for all lanes, and its scalars in lanes of
// those.
static void keep_callers_registers(Lowering *l, bool save) {
  const Allocation *a = l->allocation;
  for (uint32_t reg = AMD_CONTEXT_END; !save && reg < a->sgprs; reg++)
    access_lane(l, false, reg, a->scalar_slots + reg - AMD_CONTEXT_END);
  if (a->vgprs <= AMD_FIRST_KEPT) return;
  set_exec(l, AMD_MINUS_ONE);
  for (uint32_t reg = AMD_FIRST_KEPT; reg < a->vgprs; reg += 4)
    access_frame(l, save, AMD_V0 + reg, MIN_OF(a->vgprs - reg, 4),
                 l->saves + 4 * (reg - AMD_FIRST_KEPT));
  restore_exec(l);
  for (uint32_t reg = AMD_CONTEXT_END; save && reg < a->sgprs; reg++)
    access_lane(l, true, reg, a->scalar_slots + reg - AMD_CONTEXT_END);
}

static void lower_return(Lowering *l, const MirInst *inst) {
  AmdReg address = inst->hw.src[0];
  if (address >= AMD_FIRST_KEPT && address < AMD_VCC)
    add(l, AMD_S_MOV_B64, address = AMD_RETURN_ADDRESS, inst->hw.src[0], AMD_OFF);
  keep_callers_registers(l, false);
  add(l, AMD_S_SETPC_B64, AMD_OFF, address, AMD_OFF);
}

static void lower_instruction(Lowering *l, MirInst *inst) {
  unsigned op = inst->hw.op;
  l->before = inst;
  AmdReg lanes = op == MIR_COPY || op == MIR_PHI ? AMD_OFF : fetch_operands(l, inst);
  if (lanes != AMD_OFF) set_exec(l, lanes);
  if (op == MIR_COPY) lower_copy(l, inst);
  if (op == MIR_ADDRESS) lower_address(l, inst);
  if (op == MIR_CALL) lower_call(l, inst);
  if (op == MIR_RETURN) lower_return(l, inst);
  l->before = inst->next;
  if (op >= AMD_OP_COUNT && op != MIR_WAIT) mir_remove(l->fn, inst);
  if (lanes != AMD_OFF) restore_exec(l);
  for (unsigned i = MIR_D0; allocate_takes_tuples(inst) && i <= MIR_D1; i++)
    if (is_spilled(l, mir_operand(inst, i)))
      transfer(l, true, mir_operand(inst, i), inst->hw.dst[i]);
}

static void start_kernel(Lowering *l) {
  MirFunction *fn = l->fn;
  if (fn->chip == AMD_GFX90A && (l->frame || fn->has_context)) {
    AmdEntryRegisters entry = amd_entry_registers(fn->chip, fn->routine->kernel.inputs);
    add(l, AMD_S_ADD_U32, AMD_FLAT_SCRATCH, entry.scratch_base, entry.scratch_offset);
    add(l, AMD_S_ADDC_U32, AMD_FLAT_SCRATCH + 1, entry.scratch_base + 1, AMD_ZERO);
  }
  if (fn->has_context) add_with_constant(l, AMD_S_MOV_B32, AMD_STACK, AMD_OFF, l->frame);
}

void finish_lower(MirFunction *fn, const Allocation *allocation) {
  AmdRoutine *routine = fn->routine;
  Lowering l = {fn, allocation, .spills = (uint32_t)align_up(fn->frame_bytes, 16)};
  l.saves = l.spills + 4 * allocation->vector_slots;
  uint32_t saved =
      routine->fn->is_kernel ? 0 : MAX_OF(allocation->vgprs, AMD_FIRST_KEPT) - AMD_FIRST_KEPT;
  l.frame = (uint32_t)align_up(l.saves + 4 * saved, 16);
  for (; l.block < fn->blocks.count; l.block++)
    MIR_EACH_INST (inst, fn, l.block) lower_instruction(&l, inst);
  l.block = 0, l.before = mir_block(fn, 0)->first;
  if (routine->fn->is_kernel)
    start_kernel(&l);
  else
    keep_callers_registers(&l, true);
  routine->vgprs = MAX_OF(allocation->vgprs, 1);
  routine->sgprs = MAX_OF(allocation->sgprs, fn->has_context ? AMD_CONTEXT_END : AMD_CONTEXT);
  routine->frame_bytes = l.frame;
  routine->spilled_bytes = 4 * allocation->vector_slots;
}
