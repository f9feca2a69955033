// Runs a wave, and the instructions that steer it: branches, barriers and modes.
#include <stdatomic.h>
#include <stdio.h>

#include "rt/sim/amdgcn/pipeline.h"

enum { HWREG_MODE = 1, HWREG_SHADER_CYCLES = 29, HWREG_SHADER_CYCLES_HI };

void amdsim_raise(Wave *wave, const Step *step, const AmdSiteRecord *site, unsigned lane,
                  const SimFault *fault) {
  const Block *block = wave->block;
  char instruction[256];
  amdsim_describe(block->dispatch->module, step, instruction, sizeof instruction);
  SimFault located = *fault;
  SimPlace place = amdsim_place(block, site, wave_thread(wave, lane));
  sim_fault_locate(&located, block->dispatch->kernel->public.name, &place);
  sim_fault_set(block->fault, fault->error, "%s\n  by %s", located.message, instruction);
  wave->state = WAVE_FAULTED;
}

const Step *amdsim_fault(Wave *wave, const Step *step, unsigned lane, SimError error,
                         const char *format, ...) {
  SimFault fault = {error};
  va_list args;
  va_start(args, format);
  vsnprintf(fault.message, sizeof fault.message, format, args);
  va_end(args);
  amdsim_raise(wave, step, step->site, lane, &fault);
  return NULL;
}

// Time that has passed since the last stretch, as in a jump or at a barrier, is the next's delay.
INLINED const Stretch *enter_stretch(Wave *wave, const Step *first) {
  const Stretch *previous = wave->stretch;
  uint32_t delay = MIN_OF(wave->clock - wave->stretch_clock, previous->horizon);
  const Stretch *next = atomic_load_explicit(&previous->successors[first - 1 != previous->last],
                                             memory_order_acquire);
  if (next && next->first == first && next->delay == delay) return next;
  return amdsim_next_stretch(wave, first, delay);
}

VECTORISED void amdsim_run_wave(Wave *wave) {
  Block *block = wave->block;
  for (const Step *step = wave->next; step;) {
    const Stretch *stretch = wave->stretch = enter_stretch(wave, step);
    if (!stretch) {
      amdsim_fault(wave, step, 0, SIM_OUT_OF_RESOURCES, "no memory to simulate it");
      return;
    }
    const Step *last = stretch->last;
    for (step = stretch->first_work; step < last; step = step->next)
      if (!step->run(wave, step)) return;
    block->instructions += stretch->instructions;
    _Pragma("GCC unroll 8") for (Unit unit = 0; unit < UNIT_COUNT; unit++) block->busy[unit] +=
        stretch->busy[unit];
    wave->stretch_clock = wave->clock += stretch->cycles;
    step = stretch->problem
               ? amdsim_fault(wave, last, 0, SIM_LAUNCH_FAILURE, "%s", stretch->problem)
               : last->run(wave, last);
  }
}

static const Step *end_turn(Wave *wave, const Step *next, WaveState state) {
  wave->next = next, wave->state = state;
  return NULL;
}

static const Step *jump(Wave *wave, const Step *from, const Step *to) {
  wave->clock += TAKEN_BRANCH_CYCLES;
  return to > from || --wave->jumps_left > 0 ? to : end_turn(wave, to, WAVE_READY);
}

static const Step *branch_if_zero(Wave *wave, const Step *step) {
  return wave_scalar(wave, &step->extra) ? step + 1 : jump(wave, step, step->target);
}

static const Step *branch_unless_zero(Wave *wave, const Step *step) {
  return wave_scalar(wave, &step->extra) ? jump(wave, step, step->target) : step + 1;
}

static void plan_branch(AmdChip chip, Step *step) {
  AmdOp op = step->inst.op;
  unsigned mask_dwords = amd_type_dwords(chip, AMD_MASK);
  if (op == AMD_S_CBRANCH_SCC0 || op == AMD_S_CBRANCH_SCC1) step->extra = scalar_source(AMD_SCC, 1);
  if (op == AMD_S_CBRANCH_VCCZ || op == AMD_S_CBRANCH_VCCNZ)
    step->extra = scalar_source(AMD_VCC, mask_dwords);
  if (op == AMD_S_CBRANCH_EXECZ || op == AMD_S_CBRANCH_EXECNZ)
    step->extra = scalar_source(AMD_EXEC, mask_dwords);
  bool unless = op == AMD_S_CBRANCH_SCC1 || op == AMD_S_CBRANCH_VCCNZ || op == AMD_S_CBRANCH_EXECNZ;
  step->run = unless ? branch_unless_zero : branch_if_zero;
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

static const Step *barrier(Wave *wave, const Step *step) {
  if (wave->block->view.races && !amdsim_check_barrier(wave)) return NULL;
  wave->signalled |= step->inst.op != AMD_S_BARRIER_WAIT;
  bool waits = step->inst.op != AMD_S_BARRIER_SIGNAL && wave->signalled;
  return waits ? end_turn(wave, step + 1, WAVE_AT_BARRIER) : step + 1;
}

static const Step *end_program(Wave *wave, const Step *step) {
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
  wave->block->view.changes += served;
  // A wave keeps its turn while its lanes make their calls, so that their output stays together.
  bool keeps_turn = served || wave->served;
  wave->served = served;
  if (served) wave->jumps_left += sizeof(AmdMailbox);
  return keeps_turn ? step + 1 : end_turn(wave, step + 1, WAVE_READY);
}

static const Step *trap(Wave *wave, const Step *step) {
  return amdsim_fault(wave, step, wave_first_lane(wave), SIM_LAUNCH_FAILURE, "the kernel trapped");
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

static StepFunction *control_function(AmdOp op) {
  switch (op) {
  case AMD_S_GETPC_B64:
  case AMD_S_SETPC_B64:
  case AMD_S_SWAPPC_B64: return use_pc;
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
  default: return NULL;
  }
}

bool amdsim_plan_control(AmdChip chip, Step *step) {
  AmdOp op = step->inst.op;
  step->run = control_function(op);
  if (amd_ops[op].flags & AMD_BRANCHES) plan_branch(chip, step);
  step->ends_stretch = step->run && op != AMD_S_GETPC_B64 && op != AMD_S_BARRIER_SIGNAL;
  if (op == AMD_S_DCACHE_INV) step->run = amdsim_invalidate_scalar_cache;
  return step->run || op == AMD_V_NOP || op == AMD_S_WAITCNT_VSCNT ||
         (amd_ops[op].format == AMD_SOPP && op != AMD_S_CODE_END) ||
         amd_ops[op].format == AMD_CACHE;
}
