// The wait counters, and a wave's clock. A load's data arrive at once here, but its registers stay
// blocked until a wait has proved that hardware would have delivered them too.
#include "rt/sim/amdgcn/pipeline.h"

#include <stdio.h>

typedef struct Outstanding {
  Arrival items[QUEUE_SLOTS];
  uint8_t first, count, flat;
} Outstanding;

typedef struct Pipeline {
  const Dispatch *dispatch;
  const Step *steps;
  AmdChip chip;
  uint32_t clock;
  Outstanding queues[QUEUE_COUNT];
  Arrival results[RESULT_SLOTS]; // that are not ready yet
  unsigned result_count;
  bool loaded[AMD_REG_COUNT + 16]; // by something that is or has been in the queues
  char *problem;
} Pipeline;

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

void amdsim_plan_waits(AmdChip chip, Step *step) { step->queues = queues_of(chip, &step->inst); }

// ---- The queues

static const Arrival *item_of(const Outstanding *queue, unsigned index) {
  return &queue->items[(queue->first + index) % QUEUE_SLOTS];
}

static void retire(Pipeline *p, Outstanding *queue) {
  const Arrival *oldest = item_of(queue, 0);
  p->clock = MAX_OF(p->clock, oldest->cycle);
  queue->flat -= p->steps[oldest->what].inst.form == AMD_FLAT;
  queue->first = (queue->first + 1) % QUEUE_SLOTS, queue->count--;
}

static void append(Pipeline *p, Outstanding *queue, Arrival arrival) {
  const Step *step = &p->steps[arrival.what];
  if (step->result_dwords) memset(p->loaded + step->inst.dst[0], true, step->result_dwords);
  queue->items[(queue->first + queue->count++) % QUEUE_SLOTS] = arrival;
  queue->flat += step->inst.form == AMD_FLAT;
}

static void issue(Pipeline *p, const Step *step) {
  EACH_LANE (which, step->queues) {
    // A wave stalls rather than overflow a counter.
    Outstanding *queue = &p->queues[which];
    if (queue->count == (which == QUEUE_LDS && amd_is_cdna(p->chip) ? 15 : 63)) retire(p, queue);
    append(p, queue, (Arrival){step - p->steps, p->clock + step->latency});
  }
}

// Scalar loads finish in any order, and so do CDNA's flat accesses: only a count of zero proves
// anything then.
static void wait_for(Pipeline *p, Queue which, unsigned count) {
  Outstanding *queue = &p->queues[which];
  if (count && (which == QUEUE_SCALAR || (queue->flat && amd_is_cdna(p->chip)))) return;
  while (queue->count > count) retire(p, queue);
}

static void heed_waits(Pipeline *p, const AmdInst *inst) {
  unsigned count = (uint16_t)inst->imm;
  switch (inst->op) {
  case AMD_S_WAITCNT: {
    AmdWaitCounts counts = amd_unpack_waitcnt(p->chip, count);
    wait_for(p, QUEUE_LOAD, counts.vm);
    wait_for(p, QUEUE_LDS, counts.lgkm);
    wait_for(p, QUEUE_SCALAR, counts.lgkm);
    break;
  }
  case AMD_S_WAIT_LOADCNT: wait_for(p, QUEUE_LOAD, count); break;
  case AMD_S_WAIT_DSCNT: wait_for(p, QUEUE_LDS, count); break;
  case AMD_S_WAIT_KMCNT: wait_for(p, QUEUE_SCALAR, count); break;
  case AMD_S_WAITCNT_VSCNT:
  case AMD_S_WAIT_STORECNT: wait_for(p, QUEUE_STORE, count); break;
  case AMD_S_WAIT_LOADCNT_DSCNT:
  case AMD_S_WAIT_STORECNT_DSCNT:
    wait_for(p, inst->op == AMD_S_WAIT_LOADCNT_DSCNT ? QUEUE_LOAD : QUEUE_STORE, count >> 8 & 63);
    wait_for(p, QUEUE_LDS, count & 63);
    break;
  case AMD_S_ENDPGM:
    for (Queue queue = 0; queue < QUEUE_COUNT; queue++) wait_for(p, queue, 0);
    break;
  default: break;
  }
}

// ---- What a step may not do

static bool covers(AmdReg first, unsigned count, AmdReg reg) {
  return first != AMD_NULL && (unsigned)(reg - first) < count;
}

// Loads that return in order may write the same register without a wait between them.
static bool follows_in_order(const Pipeline *p, const Step *earlier, const Step *step) {
  return earlier->queues == step->queues &&
         (step->queues == 1 << QUEUE_LDS ||
          (step->queues == 1 << QUEUE_LOAD && p->chip != AMD_GFX1201));
}

static const Step *blocking_load(const Pipeline *p, const Step *step, AmdReg reg, bool is_read) {
  for (const Outstanding *queue = p->queues; queue < p->queues + QUEUE_COUNT; queue++)
    for (unsigned i = 0; i < queue->count; i++) {
      const Step *load = &p->steps[item_of(queue, i)->what];
      if (covers(load->inst.dst[0], load->result_dwords, reg) &&
          (is_read || !follows_in_order(p, load, step)))
        return load;
    }
  return NULL;
}

static bool may_touch(Pipeline *p, const Step *step, AmdReg first, unsigned count, bool is_read) {
  if (!amd_is_scalar_register(first) && !amd_is_vector_register(first)) return true;
  const Dispatch *dispatch = p->dispatch;
  const uint32_t declared[] = {dispatch->sgprs, dispatch->vgprs, dispatch->agprs};
  for (unsigned reg = first; reg < first + count; reg++) {
    unsigned file = reg / 256, number = reg % 256;
    if (number >= declared[file] && (file || number < amd_chips[p->chip].sgprs)) {
      snprintf(p->problem, PROBLEM_BYTES,
               "%c%u is beyond the %u registers that the kernel descriptor declares", "sva"[file],
               number, declared[file]);
      return false;
    }
    const Step *load = p->loaded[reg] ? blocking_load(p, step, reg, is_read) : NULL;
    if (!load) continue;
    char text[256];
    amdsim_describe(dispatch->module, load, text, sizeof text);
    snprintf(p->problem, PROBLEM_BYTES, "missing wait: %c%u may not have arrived from %s",
             "sva"[file], number, text);
    return false;
  }
  return true;
}

static bool has_its_registers(Pipeline *p, const Step *step) {
  const AmdInst *inst = &step->inst;
  for (unsigned i = 0; i < 4; i++)
    if (!may_touch(p, step, inst->src[i], step->sources[i].dwords, true)) return false;
  for (unsigned i = 0; i < 2; i++)
    if (!may_touch(p, step, inst->dst[i], amd_dst_dwords(p->chip, inst, i), false)) return false;
  if (amd_ops[inst->op].flags & AMD_READS_VCC &&
      !may_touch(p, step, AMD_VCC, amd_type_dwords(p->chip, AMD_MASK), true))
    return false;
  return inst->form != AMD_DUAL_FIRST || has_its_registers(p, step + 1);
}

static bool is_seen_by_others(const Step *step) {
  return amd_ops[step->inst.op].flags & AMD_STORES && step->inst.form != AMD_SCRATCH;
}

// A barrier orders no store that is still on its way. CDNA runs a block on one cache, which keeps
// the order of its global accesses.
static bool has_finished_stores(Pipeline *p) {
  for (Queue which = QUEUE_STORE; which <= QUEUE_LDS; which++)
    for (unsigned i = 0; i < p->queues[which].count; i++) {
      const Step *store = &p->steps[item_of(&p->queues[which], i)->what];
      if (!is_seen_by_others(store)) continue;
      char text[256];
      amdsim_describe(p->dispatch->module, store, text, sizeof text);
      snprintf(p->problem, PROBLEM_BYTES, "missing wait: other waves may not see %s", text);
      return false;
    }
  return true;
}

static bool may_run(Pipeline *p, const Step *step, SgprWrites *sgpr_writes) {
  if (!has_its_registers(p, step)) return false;
  const char *hazard = p->chip == AMD_GFX1201 ? amdsim_track_sgprs(sgpr_writes, step) : NULL;
  if (hazard) snprintf(p->problem, PROBLEM_BYTES, "%s", hazard);
  bool signals = step->inst.op == AMD_S_BARRIER || step->inst.op == AMD_S_BARRIER_SIGNAL;
  return !hazard && (!signals || has_finished_stores(p));
}

// ---- Time

// Only the first register of each operand is followed.
static void pass_time(Pipeline *p, const Step *step) {
  const AmdInst *inst = &step->inst;
  bool produces = inst->dst[0] != AMD_OFF && !step->queues;
  for (const Arrival *result = p->results; result < p->results + p->result_count; result++)
    for (unsigned i = 0; i < 3; i++)
      if (result->what == inst->src[i]) p->clock = MAX_OF(p->clock, result->cycle);
  Arrival own = {inst->dst[0], p->clock + step->latency};
  p->clock += step->issue;
  unsigned kept = 0;
  for (const Arrival *result = p->results; result < p->results + p->result_count; result++)
    if (result->cycle > p->clock && !(produces && result->what == own.what))
      p->results[kept++] = *result;
  if (produces && own.cycle > p->clock && kept < RESULT_SLOTS) p->results[kept++] = own;
  p->result_count = kept;
}

// ---- States

static void unpack(Pipeline *p, const PipelineState *state) {
  const Arrival *arrival = state->arrivals;
  memset(p->loaded, false, sizeof p->loaded);
  for (Queue which = 0; which < QUEUE_COUNT; which++) {
    Outstanding *queue = &p->queues[which];
    queue->first = queue->count = queue->flat = 0;
    while (queue->count < state->counts[which]) append(p, queue, *arrival++);
  }
  for (p->result_count = 0; p->result_count < state->result_count;)
    p->results[p->result_count++] = *arrival++;
}

static bool are_like_stores(const Step *a, const Step *b) {
  return !a->result_dwords && !b->result_dwords && is_seen_by_others(a) == is_seen_by_others(b) &&
         (a->inst.form == AMD_FLAT) == (b->inst.form == AMD_FLAT);
}

static void pack(const Pipeline *p, PipelineState *state) {
  Arrival *end = state->arrivals;
  for (Queue which = 0; which < QUEUE_COUNT; which++) {
    const Outstanding *queue = &p->queues[which];
    state->counts[which] = queue->count;
    // A later store stands for an earlier one, or each order of them would be a state of its own.
    for (unsigned i = queue->count; i-- > 0;) {
      end[i] = *item_of(queue, i);
      if (i + 1 < queue->count && end[i].cycle <= p->clock && end[i].what != end[i + 1].what &&
          are_like_stores(&p->steps[end[i].what], &p->steps[end[i + 1].what]))
        end[i].what = end[i + 1].what;
    }
    end += queue->count;
  }
  state->result_count = p->result_count;
  for (unsigned i = 0; i < p->result_count; i++) *end++ = p->results[i];
  state->horizon = 0;
  for (Arrival *arrival = state->arrivals; arrival < end; arrival++) {
    arrival->cycle -= MIN_OF(arrival->cycle, p->clock);
    state->horizon = MAX_OF(state->horizon, arrival->cycle);
  }
  state->size = (char *)end - (char *)state;
  memset(state->spare, 0, sizeof state->spare);
}

void amdsim_follow(const Dispatch *dispatch, Stretch *stretch, PipelineState *after,
                   char problem[PROBLEM_BYTES]) {
  Pipeline p;
  p.dispatch = dispatch, p.steps = dispatch->module->steps, p.chip = dispatch->module->image.chip;
  p.clock = stretch->delay, p.problem = problem;
  *problem = 0;
  unpack(&p, stretch->before);
  after->sgpr_writes = stretch->before->sgpr_writes;

  const Step *step = stretch->first;
  for (; may_run(&p, step, &after->sgpr_writes); step += 1 + (step->inst.form == AMD_DUAL_FIRST)) {
    pass_time(&p, step);
    issue(&p, step);
    heed_waits(&p, &step->inst);
    stretch->instructions++;
    stretch->busy[step->unit] += step->busy;
    if (step->ends_stretch) break;
  }
  pack(&p, after);
  stretch->first_work = stretch->first->run ? stretch->first : stretch->first->next;
  stretch->last = step;
  stretch->cycles = p.clock - stretch->delay;
  stretch->horizon = after->horizon;
}
