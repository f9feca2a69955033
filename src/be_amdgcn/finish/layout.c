// Branches between blocks in their final order, peepholes on registers, and the float mode.
#include "be_amdgcn/finish/finish.h"

enum { CHEAPER_THAN_A_SKIP = 4 };

// ---- Peepholes

static bool is_move(const MirInst *inst) {
  return inst && (inst->hw.op == AMD_S_MOV_B32 || inst->hw.op == AMD_V_MOV_B32) &&
         inst->hw.form == AMD_PLAIN;
}

static void widen_move(MirFunction *fn, MirInst *first) {
  MirInst *second = first->next;
  if (!is_move(first) || !is_move(second) || first->hw.op != second->hw.op ||
      (first->hw.dst[0] ^ second->hw.dst[0]) != 1 || first->hw.dst[0] / 2 == AMD_M0 / 2)
    return;
  const AmdInst *low = first->hw.dst[0] % 2 ? &second->hw : &first->hw,
                *high = low == &first->hw ? &second->hw : &first->hw;
  AmdOp op = first->hw.op == AMD_S_MOV_B32 ? AMD_S_MOV_B64 : AMD_V_MOV_B64;
  AmdReg source = low->src[0];
  bool is_register = amd_is_scalar_register(source) || amd_is_vector_register(source);
  bool fits = is_register ? source % 2 == 0 && high->src[0] == source + 1 && source != AMD_M0
                          : source >= AMD_ZERO && source <= AMD_MINUS_ONE + 15 &&
                                high->src[0] == (source < AMD_MINUS_ONE ? AMD_ZERO : AMD_MINUS_ONE);
  if (!fits || !amd_has_op(fn->chip, op)) return;
  second->hw = *low;
  second->hw.op = op;
  mir_remove(fn, first);
}

static void shorten(MirFunction *fn, MirInst *inst) {
  AmdInst *hw = &inst->hw;
  widen_move(fn, inst);
  if ((hw->op != AMD_V_FMA_F32 && hw->op != AMD_V_FMA_F64) || hw->src[2] != hw->dst[0] || hw->neg ||
      hw->abs)
    return;
  AmdInst shorter = *hw;
  shorter.op += AMD_V_FMAC_F32 - AMD_V_FMA_F32;
  if (amd_has_op(fn->chip, shorter.op) && amd_fits_short(fn->chip, &shorter)) *hw = shorter;
}

static bool only_sets_exec(const MirInst *inst) {
  return inst && inst->hw.dst[0] == AMD_EXEC && mir_op_info(inst)->format <= AMD_SOP2 &&
         (inst->hw.op != AMD_S_MOV_B32 || inst->hw.src[0] != AMD_EXEC);
}

static bool reads_exec(const MirInst *inst) {
  return inst->hw.src[0] == AMD_EXEC || inst->hw.src[1] == AMD_EXEC;
}

// ---- Blocks

static uint32_t past_empty_blocks(const MirFunction *fn, uint32_t id) {
  while (!mir_block(fn, id)->first && mir_block(fn, id)->succ_count &&
         mir_block(fn, id)->succs[0] > id)
    id = mir_block(fn, id)->succs[0];
  return id;
}

static bool is_harmless_without_lanes(const MirBlock *block) {
  unsigned count = 0;
  for (const MirInst *inst = block->first; inst; inst = inst->next) {
    AmdFormat format = mir_op_info(inst)->format;
    bool harmless = (format <= AMD_SOPC && inst->hw.op != AMD_S_SWAPPC_B64) ||
                    mir_is_vector_alu(inst) || format == AMD_DS || format == AMD_VMEM;
    if (!harmless || ++count > CHEAPER_THAN_A_SKIP || inst->hw.dst[0] == AMD_EXEC ||
        mir_has(inst, AMD_MATRIX) || (format >= AMD_DS && inst->hw.dst[0] != AMD_OFF))
      return false;
  }
  return block->succ_count == 1;
}

static void simplify_exits(MirFunction *fn, MirBlock *block) {
  for (unsigned i = 0; i < block->succ_count; i++)
    block->succs[i] = past_empty_blocks(fn, block->succs[i]);
  if (block->succ_count == 2) {
    const MirBlock *taken = mir_block(fn, block->succs[0]);
    bool needless = block->last->hw.op == AMD_S_CBRANCH_EXECNZ &&
                    is_harmless_without_lanes(taken) &&
                    past_empty_blocks(fn, taken->succs[0]) == block->succs[1];
    if (!needless && block->succs[0] != block->succs[1]) return;
    mir_remove(fn, block->last);
    block->succ_count = 1;
  }
  const MirInst *next = block->succ_count ? mir_block(fn, block->succs[0])->first : NULL;
  bool overwritten = next && (next->hw.op == AMD_S_ENDPGM ||
                              (only_sets_exec(next) && !reads_exec(next) &&
                               amd_dst_dwords(fn->chip, &next->hw, 0) == fn->mask_words));
  if (overwritten && only_sets_exec(block->last)) mir_remove(fn, block->last);
}

static void add_jumps(MirFunction *fn, uint32_t id, uint32_t next) {
  MirBlock *block = mir_block(fn, id);
  uint32_t otherwise = block->succs[block->succ_count - 1];
  if (block->succ_count == 2) {
    block->last->hw.imm = (int32_t)block->succs[0];
    if (block->succs[0] == next) {
      // The table lists each branch beside its opposite.
      block->last->hw.op = AMD_S_CBRANCH_SCC0 + ((block->last->hw.op - AMD_S_CBRANCH_SCC0) ^ 1);
      block->last->hw.imm = (int32_t)otherwise;
      otherwise = next;
    }
  }
  if (otherwise == next) return;
  const MirInst *target = mir_block(fn, otherwise)->first;
  if (target && target->hw.op == AMD_S_ENDPGM)
    finish_add_imm(fn, id, NULL, AMD_S_ENDPGM, 0);
  else
    finish_add_imm(fn, id, NULL, AMD_S_BRANCH, (int32_t)otherwise);
}

void finish_layout(MirFunction *fn) {
  for (uint32_t id = fn->blocks.count; id--;) {
    MIR_EACH_INST (inst, fn, id) shorten(fn, inst);
    simplify_exits(fn, mir_block(fn, id));
    mir_block(fn, id)->preds.count = 0;
  }
  uint32_t previous = MIR_NO_BLOCK;
  MIR_EACH_BLOCK (id, fn) {
    MirBlock *block = mir_block(fn, id);
    if (id && !block->preds.count) {
      *block = (MirBlock){0};
      continue;
    }
    for (unsigned i = 0; i < block->succ_count; i++)
      VEC_PUSH(fn->arena, mir_block(fn, block->succs[i])->preds, id);
    if (previous != MIR_NO_BLOCK) add_jumps(fn, previous, id);
    previous = block->succ_count ? id : MIR_NO_BLOCK;
  }
  if (previous != MIR_NO_BLOCK) add_jumps(fn, previous, MIR_NO_BLOCK);
}

// ---- The float mode

typedef struct Mode {
  uint8_t rounding;
  bool flush;
} Mode;

static void switch_mode(MirFunction *fn, uint32_t block, MirInst *before, Mode *mode, Mode wanted) {
  static const uint8_t fields[] = {[IR_ROUND_UP] = 1, [IR_ROUND_DOWN] = 2, [IR_ROUND_ZERO] = 3};
  enum { LOW_SIX_BITS_OF_MODE = 1 | 5 << 11, KEEP_F32 = 3, KEEP_OTHERS = 12 };
  unsigned rounding = fields[wanted.rounding] * 5u, denormals = wanted.flush ? 0 : KEEP_F32;
  if (amd_is_cdna(fn->chip) && (wanted.rounding != mode->rounding || wanted.flush != mode->flush)) {
    finish_add(fn, block, before, AMD_S_MOV_B32, AMD_SPARE, AMD_ZERO + (rounding | denormals << 4),
               AMD_OFF);
    finish_add(fn, block, before, AMD_S_SETREG_B32, AMD_OFF, AMD_SPARE, AMD_OFF)->hw.imm =
        LOW_SIX_BITS_OF_MODE;
  } else {
    if (wanted.rounding != mode->rounding)
      finish_add_imm(fn, block, before, AMD_S_ROUND_MODE, (int32_t)rounding);
    if (wanted.flush != mode->flush)
      finish_add_imm(fn, block, before, AMD_S_DENORM_MODE, (int32_t)(denormals | KEEP_OTHERS));
  }
  *mode = wanted;
}

void finish_modes(MirFunction *fn) {
  const Mode usual = {IR_ROUND_NEAREST, fn->module->flush_denormals};
  MIR_EACH_BLOCK (id, fn) {
    Mode mode = usual;
    MIR_EACH_INST (inst, fn, id) {
      Mode wanted = mode;
      if (inst->mode & MIR_MODE_ROUNDS) wanted.rounding = inst->mode & MIR_MODE_ROUNDING;
      if (inst->mode & (MIR_MODE_FLUSH | MIR_MODE_KEEP)) wanted.flush = inst->mode & MIR_MODE_FLUSH;
      if (mir_has(inst, AMD_BRANCHES | AMD_MATRIX | AMD_TRANS) || inst->hw.op == AMD_S_SWAPPC_B64 ||
          inst->hw.op == AMD_S_SETPC_B64 ||
          (mir_op_info(inst)->format == AMD_DS && mir_has(inst, AMD_LOADS) &&
           mir_has(inst, AMD_STORES)))
        wanted = usual;
      switch_mode(fn, id, inst, &mode, wanted);
    }
    if (mir_block(fn, id)->succ_count) switch_mode(fn, id, NULL, &mode, usual);
  }
}
