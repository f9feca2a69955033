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
  step->names_sgprs = chip == AMD_GFX1201 && (step->touched.words[0] || step->touched.words[1] ||
                                              inst->op == AMD_S_WAITCNT_DEPCTR);
}

static void count_loads(Wave *wave, const Step *step, int change) {
  if (step->inst.dst[0] == AMD_NULL) return;
  for (unsigned i = 0, bit = register_bit(step->inst.dst[0]); i < step->result_dwords; i++, bit++) {
    wave->loads[bit] += change;
    uint64_t *word = &wave->blocked.words[bit / 64], mask = UINT64_C(1) << bit % 64;
    *word = wave->loads[bit] ? *word | mask : *word & ~mask;
  }
}

static void retire(Wave *wave, Outstanding *queue) {
  const Step *step = queue->items[queue->first].step;
  wave->clock = MAX_OF(wave->clock, queue->items[queue->first].done);
  queue->first = (queue->first + 1) % COUNT_OF(queue->items), queue->count--;
  queue->flat -= step->inst.form == AMD_FLAT;
  count_loads(wave, step, -1);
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
    count_loads(wave, step, 1);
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
      const Step *load = queue->items[(queue->first + i) % COUNT_OF(queue->items)].step;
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
      if (!wave->loads[bit])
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
      const Step *step = queue->items[(queue->first + i) % COUNT_OF(queue->items)].step;
      if (amd_ops[step->inst.op].flags & AMD_STORES && step->inst.form != AMD_SCRATCH) return step;
    }
  }
  return NULL;
}
