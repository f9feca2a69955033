// Making and changing machine IR.
#include "be_amdgcn/mir/mir.h"

void mir_init(MirFunction *fn, Arena *arena, AmdModule *module, AmdRoutine *routine) {
  *fn = (MirFunction){module, routine, arena, module->chip, amd_chips[module->chip].lanes / 32u};
  fn->has_context = routine->callees.count || !routine->fn->is_kernel;
  fn->vgpr_limit = routine->vgpr_limit;
  VEC_RESERVE(arena, fn->words, MIR_FIRST_VALUE + 2 * routine->fn->value_count);
  for (MirWord word = 0; word < MIR_FIRST_VALUE; word++)
    mir_word(fn, word == MIR_UNDEFINED ? MIR_CONSTANT : word > AMD_V0 ? MIR_VECTOR : MIR_SCALAR);
}

MirWord mir_word(MirFunction *fn, MirBank bank) {
  VEC_PUSH(fn->arena, fn->words, {.bank = bank, .width = 32});
  return fn->words.count - 1;
}

MirWord mir_constant(MirFunction *fn, uint32_t bits) {
  uint64_t *slot = map_slot(fn->arena, &fn->constants, bits);
  if (!*slot) {
    *slot = mir_word(fn, MIR_CONSTANT);
    VEC_LAST(fn->words) = (MirWordInfo){NULL, bits, MIR_CONSTANT, bits ? floor_log2(bits) + 1 : 0,
                                        bits == 0 || bits == UINT32_MAX};
  }
  return (MirWord)*slot;
}

bool mir_constant_bits(const MirFunction *fn, MirOperand operand, uint64_t *bits) {
  *bits = 0;
  for (uint32_t i = 0; i < operand.count; i++) {
    if (!mir_is_constant(fn, operand.words[i]) || i > 1) return false;
    *bits |= (uint64_t)mir_info(fn, operand.words[i])->bits << 32 * i;
  }
  return operand.count;
}

const AmdOpInfo *mir_op_info(const MirInst *inst) {
  static const AmdOpInfo plain = {AMD_SOPP}, sets_scc = {AMD_SOPP, .flags = AMD_WRITES_SCC};
  if (inst->hw.op < AMD_OP_COUNT) return &amd_ops[inst->hw.op];
  return inst->hw.op == MIR_ADDRESS || inst->hw.op == MIR_CALL ? &sets_scc : &plain;
}

bool mir_writes_exec(const MirInst *inst) {
  return mir_has(inst, AMD_WRITES_EXEC) ||
         (mir_size(inst, MIR_D0) && inst->words[0] == mir_register(AMD_EXEC));
}

bool mir_is_pure(const MirInst *inst) {
  if (inst->flags & MIR_ORDERED || inst->spaces || !mir_size(inst, MIR_D0)) return false;
  if (inst->hw.op >= AMD_OP_COUNT) return inst->hw.op == MIR_ADDRESS;
  if (mir_has(inst, AMD_READS_SCC | AMD_READS_VCC | AMD_READS_EXEC | AMD_CROSS_LANE | AMD_MATRIX |
                        AMD_LOADS) ||
      inst->hw.form == AMD_DPP || mir_size(inst, MIR_LANES))
    return false;
  for (uint32_t i = 0; i < inst->start[MIR_OPERAND_COUNT]; i++)
    if (mir_may_change(inst->words[i])) return false;
  return true;
}

void mir_set_operands(MirFunction *fn, MirInst *inst, const MirOperand *operands) {
  uint32_t total = 0;
  for (unsigned i = 0; i < MIR_OPERAND_COUNT; i++) total += operands[i].count;
  MirWord *words = arena_take(fn->arena, total * sizeof *words);
  total = 0;
  for (unsigned i = 0; i < MIR_OPERAND_COUNT; i++) {
    for (uint32_t j = 0; j < operands[i].count; j++) words[total++] = operands[i].words[j];
    inst->start[i + 1] = total;
  }
  inst->words = words;
  MIR_EACH_DEF (word, inst)
    if (!mir_is_register(*word)) mir_info(fn, *word)->def = inst;
}

void mir_get_operands(const MirInst *inst, MirOperand *operands) {
  for (unsigned i = 0; i < MIR_OPERAND_COUNT; i++) operands[i] = mir_operand(inst, i);
}

MirInst *mir_new(MirFunction *fn, unsigned op, const MirOperand *operands) {
  MirInst *inst = ARENA_NEW(fn->arena, MirInst);
  inst->hw = amd_inst(op < AMD_OP_COUNT ? op : AMD_S_NOP, AMD_PLAIN);
  inst->hw.op = op;
  mir_set_operands(fn, inst, operands ? operands : (MirOperand[MIR_OPERAND_COUNT]){0});
  return inst;
}

MirInst *mir_new_unary(MirFunction *fn, unsigned op, MirOperand result, MirOperand source) {
  return mir_new(fn, op, (MirOperand[MIR_OPERAND_COUNT]){[MIR_D0] = result, [MIR_S0] = source});
}

MirInst *mir_insert(MirFunction *fn, uint32_t id, MirInst *before, MirInst *inst) {
  MirBlock *block = mir_block(fn, id);
  inst->block = id;
  inst->next = before;
  inst->prev = before ? before->prev : block->last;
  *(inst->prev ? &inst->prev->next : &block->first) = inst;
  *(before ? &before->prev : &block->last) = inst;
  return inst;
}

void mir_remove(MirFunction *fn, MirInst *inst) {
  MirBlock *block = mir_block(fn, inst->block);
  *(inst->prev ? &inst->prev->next : &block->first) = inst->next;
  *(inst->next ? &inst->next->prev : &block->last) = inst->prev;
}

MirInst *mir_producer(const MirFunction *fn, MirOperand operand) {
  MirInst *def = operand.count ? mir_info(fn, operand.words[0])->def : NULL;
  bool whole = def && mir_size(def, MIR_D0) == operand.count &&
               !memcmp(def->words, operand.words, operand.count * sizeof(MirWord));
  return whole ? def : NULL;
}
