// The pauses that software must add, where the hardware does not interlock.
#include "be_amdgcn/finish/finish.h"

// An instruction's `index` finds its footprint; those added here have none, and index 0.
typedef struct Hazards {
  MirFunction *fn;
  VEC(Footprint) footprints;
  unsigned reach; // the most wait states that any rule asks for
} Hazards;

static const Footprint *footprint_of(const Hazards *h, const MirInst *inst) {
  return &h->footprints.items[inst->index];
}
static AmdFormat format_of(const MirInst *inst) { return mir_op_info(inst)->format; }
static bool uses_vector_memory(const MirInst *inst) {
  return format_of(inst) == AMD_DS || format_of(inst) == AMD_VMEM;
}

// A bit for each of `later`'s reads that `earlier` writes.
static unsigned fed_sources(const Footprint *earlier, const Footprint *later) {
  unsigned fed = 0;
  for (unsigned i = 0; i < COUNT_OF(later->read); i++)
    fed |= finish_writes(earlier, later->read[i]) << i;
  return fed;
}

// ---- CDNA

static unsigned matrix_passes(AmdChip chip, AmdOp op) {
  unsigned results = amd_type_dwords(chip, amd_ops[op].dst), passes = results == 16 ? 16 : 8;
  if (op >= AMD_V_MFMA_F32_4X4X4_16B_F16 && op <= AMD_V_MFMA_F32_4X4X1_16B_F32) return 2;
  if (op == AMD_V_MFMA_F64_16X16X4_F64) return chip == AMD_GFX950 ? 16 : 8;
  if (op == AMD_V_MFMA_F32_16X16X4_4B_F16) return 8;
  return chip == AMD_GFX90A || op <= AMD_V_MFMA_F32_32X32X2_F32 ? passes : passes / 2;
}

static unsigned states_after_matrix(const Hazards *h, const MirInst *earlier,
                                    const MirInst *later) {
  const Footprint *first = footprint_of(h, earlier), *second = footprint_of(h, later);
  AmdChip chip = h->fn->chip;
  unsigned passes = matrix_passes(chip, earlier->hw.op), fed = fed_sources(first, second);
  unsigned written = earlier->hw.op == AMD_V_MFMA_F64_16X16X4_F64 && uses_vector_memory(later)
                         ? MAX_OF(18, passes + 3)
                         : passes + 3 + (chip == AMD_GFX950);
  if (mir_has(later, AMD_MATRIX)) {
    if (fed != 1 << 2) return fed ? written : 0;
    bool same = first->written[0].first == second->read[2].first &&
                first->written[0].count == second->read[2].count;
    return same ? (passes == 2 ? 2 : 0) : passes + 2;
  }
  if (fed || finish_writes(second, first->written[0])) return written;
  return finish_writes(second, first->read[2]) ? passes - 1 : 0;
}

static unsigned states_after_vector(const Hazards *h, const MirInst *earlier,
                                    const MirInst *later) {
  const Footprint *first = footprint_of(h, earlier), *second = footprint_of(h, later);
  unsigned fed = fed_sources(first, second), scalars = 0, op = later->hw.op;
  bool dot = mir_has(earlier, AMD_DOT), gfx94x = h->fn->chip != AMD_GFX90A;
  if (dot && !mir_has(later, AMD_MATRIX) &&
      (op == earlier->hw.op ? fed & 3 : fed || finish_writes(second, first->written[0])))
    return 3;
  if (!fed) return 0;
  for (unsigned i = 0; i < COUNT_OF(second->read); i++)
    scalars |= (second->read[i].first < AMD_V0) << i;
  if (!mir_is_vector_alu(later)) return fed & scalars && format_of(later) == AMD_VMEM ? 5 : 0;
  if (fed & scalars & 8 || (fed & 2 && (op == AMD_V_READLANE_B32 || op == AMD_V_WRITELANE_B32)))
    return 4;
  if (fed & scalars && gfx94x) return 2;
  if (!(fed & ~scalars)) return 0;
  if (later->hw.form == AMD_DPP || mir_has(later, AMD_MATRIX) || second->written[2].count) return 2;
  bool partial = earlier->hw.op == AMD_V_FMA_MIXHI_F16 ||
                 (format_of(earlier) == AMD_VALU && earlier->hw.op_sel & 8);
  bool reads_lanes = mir_has(later, AMD_CROSS_LANE) && fed & 1;
  return gfx94x &&
         (partial || reads_lanes || (mir_has(earlier, AMD_TRANS) && !mir_has(later, AMD_TRANS)));
}

static unsigned states_between(const Hazards *h, const MirInst *earlier, const MirInst *later) {
  if (mir_has(earlier, AMD_MATRIX)) return states_after_matrix(h, earlier, later);
  if (mir_is_vector_alu(earlier)) return states_after_vector(h, earlier, later);
  if (earlier->hw.op == AMD_S_SETREG_B32) return format_of(later) == AMD_SOPK ? 2 : 0;
  Span data = footprint_of(h, earlier)->read[1];
  bool clobbers = format_of(earlier) == AMD_VMEM && data.count > 2 && mir_is_vector_alu(later) &&
                  finish_writes(footprint_of(h, later), data);
  return clobbers ? 2 : 0;
}

// How many wait states are missing before `later`, on the paths that end with `earlier`.
static unsigned missing_states(const Hazards *h, uint32_t block, const MirInst *earlier,
                               const MirInst *later, unsigned distance) {
  unsigned missing = 0;
  for (; earlier && distance < h->reach; earlier = earlier->prev) {
    unsigned needed = earlier->index ? states_between(h, earlier, later) : 0;
    if (needed > distance) missing = MAX_OF(missing, needed - distance);
    // Of a block's two branches, only the first lies on every path out.
    if (earlier->hw.op == AMD_S_BRANCH && earlier->prev && mir_has(earlier->prev, AMD_BRANCHES))
      continue;
    if (earlier->hw.op != AMD_S_ENDPGM)
      distance += earlier->hw.op == AMD_S_NOP ? earlier->hw.imm + 1 : 1;
  }
  if (distance >= h->reach) return missing;
  VEC_EACH (pred, mir_block(h->fn, block)->preds) {
    unsigned there = missing_states(h, *pred, mir_block(h->fn, *pred)->last, later, distance);
    missing = MAX_OF(missing, there);
  }
  return missing;
}

// The instruction before this one in memory.
static const MirInst *neighbour_before(const MirFunction *fn, const MirInst *inst) {
  const MirInst *before = inst->prev;
  for (uint32_t block = inst->block; !before && block--;) before = mir_block(fn, block)->last;
  return before;
}

// A page fault replays a run of memory instructions, so no result of one may be a source of any.
static bool breaks_clause(const Hazards *h, const MirInst *inst) {
  AmdFormat format = format_of(inst);
  if (format != AMD_SMEM && format != AMD_VMEM) return false;
  const Footprint *own = footprint_of(h, inst);
  bool loads = false, clash = finish_reads(own, own->written[0]);
  unsigned length = 0;
  for (const MirInst *other = inst;
       (other = neighbour_before(h->fn, other)) && format_of(other) == format;) {
    const Footprint *theirs = footprint_of(h, other);
    loads |= theirs->written[0].count;
    clash |= finish_reads(theirs, own->written[0]) || finish_reads(theirs, theirs->written[0]) ||
             finish_reads(own, theirs->written[0]);
    if (++length == 32) return loads;
  }
  return loads && clash;
}

static void pause_cdna(Hazards *h, MirInst *inst) {
  unsigned missing = breaks_clause(h, inst);
  if (mir_is_vector_alu(inst) || uses_vector_memory(inst) || format_of(inst) == AMD_SOPK) {
    unsigned states = missing_states(h, inst->block, inst->prev, inst, 0);
    missing = MAX_OF(missing, states);
  }
  for (unsigned part; missing; missing -= part)
    finish_add_imm(h->fn, inst->block, inst, AMD_S_NOP, (int32_t)(part = MIN_OF(missing, 8)) - 1);
  // gfx90a misreads a 64-bit shift's count from the last register that the wave has.
  AmdRoutine *routine = h->fn->routine;
  if (h->fn->chip == AMD_GFX90A && inst->hw.op >= AMD_V_LSHLREV_B64 &&
      inst->hw.op <= AMD_V_ASHRREV_I64 && inst->hw.src[0] == AMD_V0 + routine->vgprs - 1 &&
      routine->vgprs % 8 == 0)
    routine->vgprs++;
}

// ---- RDNA

static bool is_fed(const Hazards *h, const MirInst *earlier, const MirInst *later) {
  return fed_sources(footprint_of(h, earlier), footprint_of(h, later)) ||
         (later->hw.form == AMD_DUAL_FIRST && is_fed(h, earlier, later->next));
}

// gfx1100 does not wait for a transcendental's result within five vector instructions, of which at
// most one is another transcendental. `budget` bounds the search, and running out counts as a hit.
static bool follows_transcendental(const Hazards *h, uint32_t block, const MirInst *earlier,
                                   const MirInst *later, unsigned vectors, unsigned others,
                                   unsigned *budget) {
  for (; earlier; earlier = earlier->prev) {
    if (uses_vector_memory(earlier) ||
        (earlier->hw.op == AMD_S_WAITCNT_DEPCTR && !(earlier->hw.imm & AMD_DEPCTR_VA_VDST)))
      return false;
    if (!mir_is_vector_alu(earlier) || earlier->hw.form == AMD_DUAL_SECOND) continue;
    if (mir_has(earlier, AMD_TRANS) && is_fed(h, earlier, later)) return true;
    if (++vectors > 5 || (others += mir_has(earlier, AMD_TRANS)) > 1) return false;
  }
  VEC_EACH (pred, mir_block(h->fn, block)->preds)
    if (!--*budget || follows_transcendental(h, *pred, mir_block(h->fn, *pred)->last, later,
                                             vectors, others, budget))
      return true;
  return false;
}

// A WMMA must not multiply what the vector instruction just before it, if a WMMA, wrote.
static bool follows_matrix(const Hazards *h, const MirInst *later) {
  const MirInst *earlier = later->prev;
  while (earlier && !mir_is_vector_alu(earlier)) earlier = earlier->prev;
  return !earlier || (mir_has(earlier, AMD_MATRIX) &&
                      fed_sources(footprint_of(h, earlier), footprint_of(h, later)) & 3);
}

static void pause_rdna(Hazards *h, MirInst *inst, bool has_transcendentals) {
  if (!mir_is_vector_alu(inst) || inst->hw.form == AMD_DUAL_SECOND) return;
  if (mir_has(inst, AMD_MATRIX) && follows_matrix(h, inst))
    finish_add_imm(h->fn, inst->block, inst, AMD_V_NOP, 0);
  unsigned budget = 64;
  if (has_transcendentals && h->fn->chip == AMD_GFX1100 &&
      follows_transcendental(h, inst->block, inst->prev, inst, 0, 0, &budget))
    finish_add_imm(h->fn, inst->block, inst, AMD_S_WAITCNT_DEPCTR,
                   AMD_DEPCTR_NONE & ~AMD_DEPCTR_VA_VDST);
}

// ---- gfx1201: after the vector unit has read a pair of SGPRs, later writes to it must be waited
// for.

__extension__ typedef unsigned __int128 Sgprs;

typedef struct SgprState {
  Sgprs watched, from_scalar, from_vector;
} SgprState;

static Sgprs sgprs_in(const Span *spans, unsigned count) {
  Sgprs set = 0;
  for (unsigned i = 0; i < count; i++)
    if (spans[i].first < AMD_TTMP0) set |= (Sgprs)low_bits(spans[i].count) << spans[i].first;
  return set;
}

static void track_sgprs(const Hazards *h, MirInst *inst, SgprState *state, bool placing) {
  const Sgprs vcc = (Sgprs)3 << AMD_VCC, even = ~(Sgprs)0 / 3;
  if (format_of(inst) == AMD_SMEM) state->from_scalar = state->from_vector = 0;
  bool vector = mir_is_vector_alu(inst),
       leaves = inst->hw.op == AMD_S_SWAPPC_B64 || inst->hw.op == AMD_S_SETPC_B64;
  if (inst->hw.form == AMD_DUAL_SECOND || (!vector && format_of(inst) > AMD_SOPP)) return;
  Sgprs read = sgprs_in(footprint_of(h, inst)->read, 4),
        written = sgprs_in(footprint_of(h, inst)->written, 2);
  if (inst->hw.form == AMD_DUAL_FIRST) read |= sgprs_in(footprint_of(h, inst->next)->read, 4);
  Sgprs awaited = leaves ? ~(Sgprs)0 : read;
  uint16_t wait = awaited & state->from_scalar ? AMD_DEPCTR_SA_SDST : 0;
  if ((vector || leaves) && awaited & state->from_vector & vcc) wait |= AMD_DEPCTR_VA_VCC;
  if ((vector || leaves) && awaited & state->from_vector & ~vcc) wait |= AMD_DEPCTR_VA_SDST;
  if (wait && placing)
    finish_add_imm(h->fn, inst->block, inst, AMD_S_WAITCNT_DEPCTR, AMD_DEPCTR_NONE & ~wait);
  if (wait & AMD_DEPCTR_SA_SDST) state->from_scalar = 0;
  // The scalar unit waits for the vector unit's writes by itself.
  if (!vector) state->from_vector &= ~read;
  if (wait & AMD_DEPCTR_VA_VCC) state->from_vector &= ~vcc;
  if (wait & AMD_DEPCTR_VA_SDST) state->from_vector &= vcc;
  if (vector) state->watched |= ((read | read >> 1) & even) * 3;
  if (leaves) state->watched = ~(Sgprs)0;
  *(vector ? &state->from_vector : &state->from_scalar) |= written & state->watched;
}

static void wait_for_sgprs(const Hazards *h) {
  MirFunction *fn = h->fn;
  // Arenas align to less than these need.
  uintptr_t room = (uintptr_t)ARENA_ARRAY(fn->arena, SgprState, fn->blocks.count + 1);
  SgprState *entering = (SgprState *)align_up(room, _Alignof(SgprState));
  // The call itself has just written the return address.
  if (!fn->routine->fn->is_kernel)
    entering[0] = (SgprState){~(Sgprs)0, (Sgprs)3 << AMD_RETURN_ADDRESS};
  for (bool placing = false, changed = true; changed || !placing;) {
    placing = !changed;
    changed = false;
    MIR_EACH_BLOCK (id, fn) {
      SgprState state = entering[id];
      MIR_EACH_INST (inst, fn, id) track_sgprs(h, inst, &state, placing);
      for (unsigned i = 0; i < mir_block(fn, id)->succ_count; i++) {
        SgprState *next = &entering[mir_block(fn, id)->succs[i]], old = *next;
        next->watched |= state.watched, next->from_scalar |= state.from_scalar,
            next->from_vector |= state.from_vector;
        changed |= mir_block(fn, id)->succs[i] <= id && memcmp(&old, next, sizeof old) != 0;
      }
    }
  }
}

void finish_hazards(MirFunction *fn) {
  Hazards h = {fn, .reach = 5};
  bool has_transcendentals = false;
  VEC_PUSH(fn->arena, h.footprints, {0});
  MIR_EACH_BLOCK (id, fn)
    MIR_EACH_INST (inst, fn, id) {
      inst->index = h.footprints.count;
      VEC_PUSH(fn->arena, h.footprints, finish_footprint(fn, inst));
      if (mir_has(inst, AMD_MATRIX)) h.reach = 20;
      has_transcendentals |= mir_has(inst, AMD_TRANS);
    }
  MIR_EACH_BLOCK (id, fn)
    MIR_EACH_INST (inst, fn, id) {
      if (amd_is_cdna(fn->chip))
        pause_cdna(&h, inst);
      else
        pause_rdna(&h, inst, has_transcendentals);
    }
  if (fn->chip == AMD_GFX1201) wait_for_sgprs(&h);
}
