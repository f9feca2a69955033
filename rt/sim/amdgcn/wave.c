// Runs a wave, and the instructions that steer it: branches, waits, barriers and modes.
#include "rt/sim/amdgcn/wave.h"

#include <stdio.h>

enum { HWREG_MODE = 1, HWREG_SHADER_CYCLES = 29, HWREG_SHADER_CYCLES_HI };

const Step *amdsim_fault(Wave *wave, const Step *step, unsigned lane, SimError error,
                         const char *format, ...) {
  const Dispatch *dispatch = wave->block->dispatch;
  char problem[512], where[256];
  va_list args;
  va_start(args, format);
  vsnprintf(problem, sizeof problem, format, args);
  va_end(args);
  amdsim_describe(dispatch->module, step, where, sizeof where);
  sim_fault_set(wave->block->fault, error, "%s: %s", where, problem);

  uint32_t shape[3], thread = wave->number * wave->halves * HALF + lane;
  memcpy(shape, dispatch->group, sizeof shape);
  if (dispatch->kernel->one_warp_per_wave) {
    memcpy(shape, dispatch->arguments + dispatch->kernel->block_dim_offset, sizeof shape);
    thread = wave->number * HALF + lane;
  }
  SimPlace place = {
      .thread = {thread % shape[0], thread / shape[0] % shape[1], thread / shape[0] / shape[1]}};
  memcpy(place.block, wave->block->index, sizeof place.block);
  sim_fault_locate(wave->block->fault, dispatch->kernel->public.name, &place);
  wave->state = WAVE_FAULTED;
  return NULL;
}

VECTORISED void amdsim_run_wave(Wave *wave) {
  Block *block = wave->block;
  uint64_t instructions = 0, threads = 0;
  for (const Step *step = wave->next; step; instructions++) {
    const uint64_t *ours = step->touched.words, *held = wave->blocked.words;
    uint64_t blocked =
        (ours[0] & held[0]) | (ours[1] & held[1]) | (ours[2] & held[2]) | (ours[3] & held[3]);
    for (unsigned i = COMMON_WORDS; i < REGISTER_WORDS && step->touches_high; i++)
      blocked |= ours[i] & held[i];
    if (blocked && !amdsim_explain_blocked(wave, step)) break;
    if (step->names_sgprs && !amdsim_track_sgprs(wave, step)) break;

    const uint64_t *ready = wave->ready;
    uint64_t first = MAX_OF(ready[step->awaited[0]], ready[step->awaited[1]]),
             last = MAX_OF(ready[step->awaited[2]], wave->clock);
    uint64_t start = MAX_OF(first, last);
    wave->ready[step->produced] = start + step->latency;
    wave->clock = start + step->issue;
    block->busy[step->unit] += step->busy;
    threads += __builtin_popcount(wave->s[AMD_EXEC]) + __builtin_popcount(wave->s[AMD_EXEC_HI]);
    if (step->queues) amdsim_issue(wave, step);
    step = step->run(wave, step);
  }
  block->instructions += instructions;
  block->thread_instructions += threads;
}

static const Step *end_turn(Wave *wave, const Step *next, WaveState state) {
  wave->next = next, wave->state = state;
  return NULL;
}

static const Step *jump(Wave *wave, const Step *from, const Step *to) {
  wave->clock += TAKEN_BRANCH_CYCLES;
  return to > from || --wave->jumps_left > 0 ? to : end_turn(wave, to, WAVE_READY);
}

static const Step *branch(Wave *wave, const Step *step) {
  bool taken = true;
  switch (step->inst.op) {
  case AMD_S_CBRANCH_SCC0: taken = !wave->s[AMD_SCC]; break;
  case AMD_S_CBRANCH_SCC1: taken = wave->s[AMD_SCC]; break;
  case AMD_S_CBRANCH_VCCZ: taken = !wave_mask(wave, AMD_VCC); break;
  case AMD_S_CBRANCH_VCCNZ: taken = wave_mask(wave, AMD_VCC); break;
  case AMD_S_CBRANCH_EXECZ: taken = !wave_mask(wave, AMD_EXEC); break;
  case AMD_S_CBRANCH_EXECNZ: taken = wave_mask(wave, AMD_EXEC); break;
  default: break;
  }
  return taken ? jump(wave, step, step->target) : step + 1;
}

static const Step *use_pc(Wave *wave, const Step *step) {
  const SimModule *module = wave->block->dispatch->module;
  uint64_t base = (uintptr_t)module->base, to = wave_scalar(wave, &step->sources[0]);
  if (step->result_dwords)
    wave_set_scalar(wave, step->inst.dst[0], 2, base + step->address + step->size);
  if (step->inst.op == AMD_S_GETPC_B64) return step + 1;
  const Step *target = amdsim_step_at(module, to - base);
  if (target) return jump(wave, step, target);
  return amdsim_fault(wave, step, 0, SIM_INVALID_PC, "no instruction starts at %#llx",
                      (unsigned long long)to);
}

static const Step *wait_for_counters(Wave *wave, const Step *step) {
  unsigned count = (uint16_t)step->inst.imm;
  switch (step->inst.op) {
  case AMD_S_WAITCNT:
    amdsim_wait(wave, QUEUE_LOAD, step->counts.vm);
    amdsim_wait(wave, QUEUE_LDS, step->counts.lgkm);
    amdsim_wait(wave, QUEUE_SCALAR, step->counts.lgkm);
    break;
  case AMD_S_WAIT_LOADCNT: amdsim_wait(wave, QUEUE_LOAD, count); break;
  case AMD_S_WAIT_DSCNT: amdsim_wait(wave, QUEUE_LDS, count); break;
  case AMD_S_WAIT_KMCNT: amdsim_wait(wave, QUEUE_SCALAR, count); break;
  case AMD_S_WAIT_LOADCNT_DSCNT:
  case AMD_S_WAIT_STORECNT_DSCNT:
    amdsim_wait(wave, step->inst.op == AMD_S_WAIT_LOADCNT_DSCNT ? QUEUE_LOAD : QUEUE_STORE,
                count >> 8 & 63);
    amdsim_wait(wave, QUEUE_LDS, count & 63);
    break;
  default: amdsim_wait(wave, QUEUE_STORE, count);
  }
  return step + 1;
}

static const Step *barrier(Wave *wave, const Step *step) {
  if (step->inst.op != AMD_S_BARRIER_WAIT) {
    const Step *store = amdsim_unfinished_store(wave);
    char text[256];
    if (store) {
      amdsim_describe(wave->block->dispatch->module, store, text, sizeof text);
      return amdsim_fault(wave, step, 0, SIM_LAUNCH_FAILURE,
                          "missing wait: other waves may not see %s", text);
    }
    wave->signalled = true;
  }
  bool waits = step->inst.op != AMD_S_BARRIER_SIGNAL && wave->signalled;
  return waits ? end_turn(wave, step + 1, WAVE_AT_BARRIER) : step + 1;
}

static const Step *end_program(Wave *wave, const Step *step) {
  for (Queue queue = 0; queue < QUEUE_COUNT; queue++) amdsim_wait(wave, queue, 0);
  return end_turn(wave, step, WAVE_FINISHED);
}

// A real host watches the mailbox all the time. Here it looks when a wave sleeps.
static const Step *sleep_or_call_host(Wave *wave, const Step *step) {
  SimModule *module = wave->block->dispatch->module;
  pthread_mutex_lock(&module->host_lock);
  bool served = host_calls_serve(&module->host_calls);
  pthread_mutex_unlock(&module->host_lock);
  wave->clock += 64 * (step->inst.imm & 127);
  wave->polled = true;
  wave->block->stored |= served;
  // A wave keeps its turn while its lanes make their calls, so that their output stays together.
  bool keeps_turn = served || wave->served;
  wave->served = served;
  if (served) wave->jumps_left += sizeof(AmdMailbox);
  return keeps_turn ? step + 1 : end_turn(wave, step + 1, WAVE_READY);
}

static const Step *trap(Wave *wave, const Step *step) {
  uint64_t exec = wave_mask(wave, AMD_EXEC);
  return amdsim_fault(wave, step, exec ? __builtin_ctzll(exec) : 0, SIM_LAUNCH_FAILURE,
                      "the kernel trapped");
}

static const Step *read_clock(Wave *wave, const Step *step) {
  wave_set_scalar(wave, step->inst.dst[0], step->result_dwords, wave->clock);
  return step + 1;
}

static const Step *hardware_register(Wave *wave, const Step *step) {
  unsigned imm = (uint16_t)step->inst.imm, id = imm & 63, low = imm >> 6 & 31;
  uint32_t mask = (uint32_t)low_bits((imm >> 11) + 1),
           value = (uint32_t)wave_scalar(wave, &step->sources[0]);
  switch (step->inst.op) {
  case AMD_S_ROUND_MODE: wave->mode = (wave->mode & ~0x0f) | (imm & 15); break;
  case AMD_S_DENORM_MODE: wave->mode = (wave->mode & ~0xf0) | (imm & 15) << 4; break;
  case AMD_S_SETREG_B32:
    if (id != HWREG_MODE)
      return amdsim_fault(wave, step, 0, SIM_ILLEGAL_INSTRUCTION,
                          "the simulator lets only MODE be set");
    wave->mode = (wave->mode & ~(mask << low)) | (value & mask) << low;
    break;
  default: // The others say where the wave runs, and every wave runs in the same place.
    if (id == HWREG_MODE) value = wave->mode;
    if (id == HWREG_SHADER_CYCLES)
      value = (uint32_t)wave->clock & low_bits(wave->chip == AMD_GFX1100 ? 20 : 32);
    if (id == HWREG_SHADER_CYCLES_HI) value = (uint32_t)(wave->clock >> 32);
    wave_set_scalar(wave, step->inst.dst[0], 1, value >> low & mask);
  }
  return step + 1;
}

static const Step *nothing(Wave *wave, const Step *step) {
  (void)wave;
  return step + 1;
}

StepFunction *amdsim_control_function(const AmdInst *inst) {
  if (amd_ops[inst->op].flags & AMD_BRANCHES) return branch;
  switch (inst->op) {
  case AMD_S_GETPC_B64:
  case AMD_S_SETPC_B64:
  case AMD_S_SWAPPC_B64: return use_pc;
  case AMD_S_WAITCNT:
  case AMD_S_WAITCNT_VSCNT:
  case AMD_S_WAIT_LOADCNT:
  case AMD_S_WAIT_STORECNT:
  case AMD_S_WAIT_DSCNT:
  case AMD_S_WAIT_KMCNT:
  case AMD_S_WAIT_LOADCNT_DSCNT:
  case AMD_S_WAIT_STORECNT_DSCNT: return wait_for_counters;
  case AMD_S_BARRIER:
  case AMD_S_BARRIER_SIGNAL:
  case AMD_S_BARRIER_WAIT: return barrier;
  case AMD_S_ENDPGM: return end_program;
  case AMD_S_SLEEP: return sleep_or_call_host;
  case AMD_S_TRAP: return trap;
  case AMD_S_MEMTIME:
  case AMD_S_MEMREALTIME:
  case AMD_S_SENDMSG_RTN_B32:
  case AMD_S_SENDMSG_RTN_B64: return read_clock;
  case AMD_S_GETREG_B32:
  case AMD_S_SETREG_B32:
  case AMD_S_ROUND_MODE:
  case AMD_S_DENORM_MODE: return hardware_register;
  case AMD_S_CODE_END: return NULL;
  case AMD_S_DCACHE_INV:
  case AMD_V_NOP: return nothing;
  default:
    return amd_ops[inst->op].format == AMD_SOPP || amd_ops[inst->op].format == AMD_CACHE ? nothing
                                                                                         : NULL;
  }
}
