// RDNA issues two simple vector instructions at once if their registers lie in different banks.
// Each candidate looks a short way ahead for a partner that can move up beside it.
#include "be_amdgcn/finish/finish.h"

enum { LOOK_AHEAD = 12 };

static bool can_pair(const MirFunction *fn, const MirInst *inst) {
  return inst->hw.op < AMD_OP_COUNT && inst->hw.form == AMD_PLAIN &&
         amd_dual_opcode(inst->hw.op) >= 0 &&
         (amd_fits_short(fn->chip, &inst->hw) || mir_has(inst, AMD_COMMUTES));
}

static bool depends_on(const Footprint *later, const Footprint *earlier) {
  for (unsigned i = 0; i < COUNT_OF(later->written); i++)
    if (finish_reads(later, earlier->written[i]) || finish_writes(later, earlier->written[i]) ||
        finish_reads(earlier, later->written[i]))
      return true;
  return false;
}

static AmdInst commuted(const MirInst *inst, bool swap) {
  AmdInst hw = inst->hw;
  if (swap) hw.src[0] = inst->hw.src[1], hw.src[1] = inst->hw.src[0];
  return hw;
}

static bool try_pair(MirFunction *fn, MirInst *first, MirInst *second) {
  if (!((first->hw.dst[0] ^ second->hw.dst[0]) & 1)) return false;
  bool reversed = amd_dual_opcode(first->hw.op) > 15;
  for (unsigned swaps = 0; swaps < 4; swaps++) {
    if ((swaps & 1 && !mir_has(first, AMD_COMMUTES)) ||
        (swaps & 2 && !mir_has(second, AMD_COMMUTES)))
      continue;
    AmdInst pair[2];
    pair[reversed] = commuted(first, swaps & 1), pair[!reversed] = commuted(second, swaps & 2);
    pair[0].form = AMD_DUAL_FIRST, pair[1].form = AMD_DUAL_SECOND;
    if (amd_check(fn->chip, pair)) continue;
    mir_remove(fn, second);
    mir_insert(fn, first->block, first->next, second);
    first->hw = pair[0], second->hw = pair[1];
    return true;
  }
  return false;
}

// `loading` has the vector registers that a load from memory has written and nothing has read
// since.
static bool waits_for_load(const Footprint *footprint, BitSet loading) {
  for (unsigned i = 0; i < COUNT_OF(footprint->read); i++)
    if (footprint->read[i].count && bitset_has(loading, footprint->read[i].first)) return true;
  return false;
}

static void track_loads(const MirFunction *fn, const MirInst *inst, BitSet loading) {
  Footprint own = finish_footprint(fn, inst);
  for (unsigned i = 0; i < COUNT_OF(own.read); i++)
    for (unsigned reg = 0; reg < own.read[i].count; reg++)
      bitset_remove(loading, own.read[i].first + reg);
  for (unsigned reg = 0; mir_op_info(inst)->format == AMD_VMEM && reg < own.written[0].count; reg++)
    bitset_add(loading, own.written[0].first + reg);
}

static void find_partner(MirFunction *fn, MirInst *first, BitSet loading) {
  bool passes_load = false;
  Footprint passed[LOOK_AHEAD] = {finish_footprint(fn, first)};
  MirInst *second = first->next;
  for (unsigned count = 1; second && count < LOOK_AHEAD; second = second->next, count++) {
    AmdFormat format = mir_op_info(second)->format;
    if (format == AMD_SOPP || format == AMD_SOPK || second->hw.dst[0] == AMD_EXEC ||
        second->hw.dst[0] == AMD_EXEC_HI || mir_has(second, AMD_WRITES_EXEC) ||
        second->hw.op == AMD_S_SWAPPC_B64)
      return;
    passed[count] = finish_footprint(fn, second);
    passes_load |= format == AMD_VMEM && mir_has(second, AMD_LOADS);
    // That load would then start only when an earlier one had finished.
    if (passes_load && waits_for_load(&passed[count], loading)) continue;
    // Both halves read before either writes.
    bool movable = can_pair(fn, second) && !finish_reads(&passed[count], passed[0].written[0]);
    for (unsigned i = 1; i < count && movable; i++)
      movable = !depends_on(&passed[count], &passed[i]);
    if (movable && !finish_reads(&passed[0], passed[count].written[0]) &&
        try_pair(fn, first, second))
      return;
  }
}

void finish_pairs(MirFunction *fn) {
  BitSet loading = bitset_new(fn->arena, AMD_A0);
  MIR_EACH_BLOCK (id, fn)
    for (MirInst *inst = mir_block(fn, id)->first; inst; inst = inst->next) {
      track_loads(fn, inst, loading);
      if (can_pair(fn, inst)) find_partner(fn, inst, loading);
    }
}
