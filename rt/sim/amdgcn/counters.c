// The wait counters. A load's data arrive at once here, but its registers stay blocked until a wait
// has proved that hardware would have delivered them too.
#include "rt/sim/amdgcn/wave.h"

static unsigned queues_of(AmdChip chip, const AmdInst *inst) {
  bool cdna = amd_is_cdna(chip);
  switch (amd_ops[inst->op].format) {
  case AMD_SMEM: return 1 << QUEUE_SCALAR;
  case AMD_DS: return 1 << QUEUE_LDS;
  case AMD_VMEM:
    return 1 << (cdna || inst->dst[0] != AMD_OFF ? QUEUE_LOAD : QUEUE_STORE) |
           (inst->form == AMD_FLAT) << QUEUE_LDS;
  case AMD_CACHE:
    return chip == AMD_GFX1100 ? 0 : 1 << (inst->op == AMD_GLOBAL_WB ? QUEUE_STORE : QUEUE_LOAD);
  default:
    return (inst->op == AMD_S_SENDMSG_RTN_B32 || inst->op == AMD_S_SENDMSG_RTN_B64) << QUEUE_SCALAR;
  }
}

void amdsim_plan_waits(AmdChip chip, Step *step) {
  const AmdInst *inst = &step->inst;
  const AmdOpInfo *info = &amd_ops[inst->op];
  step->queues = queues_of(chip, inst);
  if (inst->form == AMD_DUAL_FIRST) step->touched = step[1].touched;
  for (unsigned i = 0; i < 2; i++)
    register_set_add(&step->touched, inst->dst[i], amd_dst_dwords(chip, inst, i));
  for (unsigned i = 0; i < 4; i++)
    register_set_add(&step->touched, inst->src[i], step->sources[i].dwords);
  if (info->flags & AMD_READS_VCC)
    register_set_add(&step->touched, AMD_VCC, amd_type_dwords(chip, AMD_MASK));
  for (unsigned word = COMMON_WORDS; word < REGISTER_WORDS; word++)
    step->touches_high |= step->touched.words[word] != 0;
  if (step->queues && step->result_dwords && inst->dst[0] != AMD_NULL) {
    unsigned bit = register_bit(inst->dst[0]);
    step->result_word = MIN_OF(bit / 64, REGISTER_WORDS - 2);
    unsigned __int128 mask = (unsigned __int128)low_bits(step->result_dwords)
                             << (bit - 64 * step->result_word);
    step->result_masks[0] = (uint64_t)mask, step->result_masks[1] = (uint64_t)(mask >> 64);
  }
  if (inst->op == AMD_S_WAITCNT) step->counts = amd_unpack_waitcnt(chip, (uint16_t)inst->imm);
}

// The result is at most 16 registers, so it lies in two words of a set.
static void block_result(Wave *wave, const Step *step) {
  uint64_t *words = &wave->blocked.words[step->result_word];
  wave->overlapping |= words[0] & step->result_masks[0] || words[1] & step->result_masks[1];
  words[0] |= step->result_masks[0], words[1] |= step->result_masks[1];
}

static const Step *outstanding_step(const Outstanding *queue, unsigned index) {
  return queue->items[(queue->first + index) % COUNT_OF(queue->items)].step;
}

static void release_result(Wave *wave, const Step *step) {
  uint64_t *words = &wave->blocked.words[step->result_word];
  words[0] &= ~step->result_masks[0], words[1] &= ~step->result_masks[1];
  if (!wave->overlapping) return;
  wave->overlapping = false;
  wave->blocked = wave->block->dispatch->undeclared;
  for (const Outstanding *queue = wave->queues; queue < wave->queues + QUEUE_COUNT; queue++)
    for (unsigned i = 0; i < queue->count; i++) block_result(wave, outstanding_step(queue, i));
}

static void retire(Wave *wave, Outstanding *queue) {
  const Step *step = queue->items[queue->first].step;
  wave->clock = MAX_OF(wave->clock, queue->items[queue->first].done);
  queue->first = (queue->first + 1) % COUNT_OF(queue->items), queue->count--;
  queue->flat -= step->inst.form == AMD_FLAT;
  release_result(wave, step);
}

void amdsim_issue(Wave *wave, const Step *step) {
  EACH_ACTIVE_LANE (which, step->queues) {
    // A wave stalls rather than overflow a counter.
    Outstanding *queue = &wave->queues[which];
    if (queue->count == (which == QUEUE_LDS && amd_is_cdna(wave->chip) ? 15 : 63))
      retire(wave, queue);
    unsigned last = (queue->first + queue->count++) % COUNT_OF(queue->items);
    queue->items[last].step = step, queue->items[last].done = wave->clock + step->latency;
    queue->flat += step->inst.form == AMD_FLAT;
    block_result(wave, step);
  }
}

// Scalar loads finish in any order, and so do CDNA's flat accesses: only a count of zero proves
// anything then.
void amdsim_wait(Wave *wave, Queue which, unsigned count) {
  Outstanding *queue = &wave->queues[which];
  if (count && (which == QUEUE_SCALAR || (queue->flat && amd_is_cdna(wave->chip)))) return;
  while (queue->count > count) retire(wave, queue);
}

static bool covers(AmdReg first, unsigned count, unsigned bit) {
  return (amd_is_scalar_register(first) || amd_is_vector_register(first)) &&
         bit - register_bit(first) < count;
}

// Loads that return in order may write the same register without a wait between them.
static bool follows_in_order(const Wave *wave, const Step *earlier, const Step *step,
                             unsigned bit) {
  for (unsigned i = 0; i < 4; i++)
    if (covers(step->inst.src[i], step->sources[i].dwords, bit)) return false;
  return earlier->queues == step->queues &&
         (step->queues == 1 << QUEUE_LDS ||
          (step->queues == 1 << QUEUE_LOAD && wave->chip != AMD_GFX1201));
}

static const Step *blocking_load(const Wave *wave, const Step *step, unsigned bit) {
  for (const Outstanding *queue = wave->queues; queue < wave->queues + QUEUE_COUNT; queue++)
    for (unsigned i = 0; i < queue->count; i++) {
      const Step *load = outstanding_step(queue, i);
      if (covers(load->inst.dst[0], load->result_dwords, bit) &&
          !follows_in_order(wave, load, step, bit))
        return load;
    }
  return NULL;
}

// Returns the step if it may run after all.
const Step *amdsim_explain_blocked(Wave *wave, const Step *step) {
  const Dispatch *dispatch = wave->block->dispatch;
  for (unsigned word = 0; word < REGISTER_WORDS; word++)
    for (uint64_t left = wave->blocked.words[word] & step->touched.words[word]; left;
         left &= left - 1) {
      unsigned bit = 64 * word + __builtin_ctzll(left), file = (bit + SCALAR_BITS) / 256;
      unsigned number = file ? (bit - SCALAR_BITS) % 256 : bit;
      if (dispatch->undeclared.words[word] >> bit % 64 & 1)
        return amdsim_fault(
            wave, step, 0, SIM_LAUNCH_FAILURE,
            "%c%u is beyond the %u registers that the kernel descriptor declares", "sva" [file],
            number, (uint32_t[]) { dispatch->sgprs, dispatch->vgprs, dispatch->agprs }[file]);
      const Step *load = blocking_load(wave, step, bit);
      if (!load) continue;
      char text[256];
      amdsim_describe(dispatch->module, load, text, sizeof text);
      return amdsim_fault(wave, step, 0, SIM_LAUNCH_FAILURE,
                          "missing wait: %c%u may not have arrived from %s", "sva"[file], number,
                          text);
    }
  return step;
}

// A store that a barrier would not order. CDNA runs a block on one cache, which keeps the order of
// its global accesses.
const Step *amdsim_unfinished_store(const Wave *wave) {
  for (Queue which = QUEUE_STORE; which <= QUEUE_LDS; which++) {
    const Outstanding *queue = &wave->queues[which];
    for (unsigned i = 0; i < queue->count; i++) {
      const Step *step = outstanding_step(queue, i);
      if (amd_ops[step->inst.op].flags & AMD_STORES && step->inst.form != AMD_SCRATCH) return step;
    }
  }
  return NULL;
}
