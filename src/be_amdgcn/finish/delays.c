// RDNA's vector unit stalls, for every wave, while an instruction waits for an earlier one's
// result. s_delay_alu tells it to run another wave meanwhile. These are hints, and results never
// depend on them.
#include "be_amdgcn/finish/finish.h"

// How far back a result may still be on its way, and the codes for those distances.
enum { VECTOR_REACH = 4, TRANS_REACH = 3, FIRST_VECTOR = 1, FIRST_TRANS = 5, MAX_SKIP = 5 };

typedef struct Recent {
  Footprint footprints[VECTOR_REACH][2]; // newest first; a dual pair is one entry
  unsigned count;                        // of those not yet known to be done
} Recent;

static void remember(Recent *recent, const Footprint own[2]) {
  memmove(recent->footprints + 1, recent->footprints,
          (VECTOR_REACH - 1) * sizeof *recent->footprints);
  memcpy(recent->footprints[0], own, sizeof *recent->footprints);
  recent->count = MIN_OF(recent->count + 1, VECTOR_REACH);
}

// One more than the distance to the nearest producer, or 0. Waiting for it settles all before it.
static unsigned settle_producer(Recent *recent, unsigned reach, const Footprint own[2]) {
  for (unsigned back = 0; back < MIN_OF(recent->count, reach); back++)
    for (unsigned i = 0; i < 8; i++)
      if (finish_reads(&own[i / 4], recent->footprints[back][i / 2 % 2].written[i % 2]))
        return (recent->count = back) + 1;
  return 0;
}

static void delay_block(MirFunction *fn, uint32_t id) {
  Recent vectors = {0}, transcendentals = {0};
  MirInst *open = NULL; // a hint with room for a second instruction,
  unsigned skipped = 0; // and how many have followed it
  MIR_EACH_INST (inst, fn, id) {
    if (inst->hw.form == AMD_DUAL_SECOND) continue;
    AmdFormat format = mir_op_info(inst)->format;
    // Memory instructions wait for all vector results.
    if (format == AMD_DS || format == AMD_VMEM ||
        (inst->hw.op == AMD_S_WAITCNT_DEPCTR && !(inst->hw.imm & AMD_DEPCTR_VA_VDST)))
      vectors.count = transcendentals.count = 0;
    if (mir_is_vector_alu(inst)) {
      Footprint own[2] = {finish_footprint(fn, inst)};
      if (inst->hw.form == AMD_DUAL_FIRST) own[1] = finish_footprint(fn, inst->next);
      unsigned slow = settle_producer(&transcendentals, TRANS_REACH, own),
               fast = slow ? 0 : settle_producer(&vectors, VECTOR_REACH, own);
      unsigned code = slow ? FIRST_TRANS + slow - 1 : fast ? FIRST_VECTOR + fast - 1 : 0;
      if (code && open && skipped <= MAX_SKIP) {
        open->hw.imm |= (int32_t)(skipped << 4 | code << 7);
        open = NULL;
      } else if (code) {
        open = finish_add_imm(fn, id, inst, AMD_S_DELAY_ALU, (int32_t)code), skipped = 0;
      }
      remember(mir_has(inst, AMD_TRANS) ? &transcendentals : &vectors, own);
    }
    skipped++;
  }
}

void finish_delays(MirFunction *fn) {
  MIR_EACH_BLOCK (id, fn) delay_block(fn, id);
}
