// The MFMA and WMMA instructions that amd_lower_matrices leaves.
#include "be_amdgcn/matrix/matrix.h"

#include "be_amdgcn/select/select.h"

static MirOperand tuple(Selector *s, const IrInst *inst, uint32_t i) {
  IrRef value = ir_arg(s->ir, inst, i);
  return (MirOperand){select_words(s, value), select_word_count(s, ir_type_of(s->ir, value))};
}

static MirOperand moved_to(Selector *s, MirBank bank, MirOperand from) {
  bool there = true;
  for (uint32_t i = 0; i < from.count; i++) there &= mir_bank(s->fn, from.words[i]) == bank;
  if (there) return from;
  MirOperand to = {select_fresh_words(s, bank, from.count), from.count};
  select_emit(s, MIR_COPY, (MirOperand[MIR_OPERAND_COUNT]){to, [MIR_S0] = from});
  return to;
}

void select_matrix(Selector *s, IrRef ref) {
  const IrInst *inst = ir_inst(s->ir, ref);
  MatrixInstruction wanted = {.imm = inst->imm};
  bool cdna = amd_is_cdna(s->chip);
  // MFMA writes all 64 lanes, and a warp that is waiting elsewhere may have values in any register.
  bool other_warp_waits = cdna && (!s->ir->is_kernel || s->flow->blocks[inst->block].waiting.count);
  MirBank bank = other_warp_waits ? MIR_WHOLE : MIR_VECTOR;
  s->flags = 0;
  MirOperand sum = moved_to(s, bank, tuple(s, inst, 2));
  MirOperand result = {select_fresh_words(s, bank, sum.count), sum.count};
  MirInst *made = select_emit(s, wanted.op,
                              (MirOperand[MIR_OPERAND_COUNT]){result, [MIR_S0] = tuple(s, inst, 0),
                                                              tuple(s, inst, 1), [MIR_TIED] = sum});
  made->flags = MIR_LATE_KILL;
  if (wanted.is_signed && !cdna) made->hw.neg = 3;
  if (!wanted.chained) result = moved_to(s, MIR_VECTOR, result);
  s->words[ref] = arena_copy(s->fn->arena, result.words, result.count * sizeof(MirWord));
}
