// Loads, stores and atomics. Every access is checked, even where hardware would read zeros or
// another wave's data.
#include <inttypes.h>

#include "rt/sim/amdgcn/wave.h"

typedef enum Action {
  LOAD = ACCESS_LOADS,
  STORE = ACCESS_STORES,
  SWAP,
  COMPARE_SWAP,
  ADD,
  SUB,
  INC,
  DEC,
  MIN_I,
  MAX_I,
  MIN_U,
  MAX_U,
  AND,
  OR,
  XOR,
  ADD_F,
  ADD_F16X2,
  ADD_BF16X2
} Action;

// Narrow accesses name a place in the register: all of it, or one half with the other kept.
enum { SIGNED = 1, LOW_HALF = 2, HIGH_HALF = 4 };

// clang-format off
#define NARROW(ds, vmem, ...) [AMD_DS_##ds] = {__VA_ARGS__}, [AMD_##vmem] = {__VA_ARGS__}
#define ATOMIC_OF(ds, type, vmem, action, bytes) [AMD_DS_##ds##_##type] = {action, bytes}, \
  [AMD_DS_##ds##_RTN_##type] = {action, bytes}, [AMD_ATOMIC_##vmem##_##type] = {action, bytes}
#define ATOMIC(name, kind, action) ATOMIC_OF(name, kind##32, name, action, 4), ATOMIC_OF(name, kind##64, name, action, 8)
// Whole-register loads and stores have no row.
static const Access accesses[AMD_OP_COUNT] = {
    NARROW(LOAD_U8, LOAD_U8, LOAD, 1), NARROW(LOAD_I8, LOAD_I8, LOAD, 1, SIGNED),
    NARROW(LOAD_U16, LOAD_U16, LOAD, 2), NARROW(LOAD_I16, LOAD_I16, LOAD, 2, SIGNED),
    NARROW(LOAD_U8_D16, LOAD_D16_U8, LOAD, 1, LOW_HALF),
    NARROW(LOAD_U8_D16_HI, LOAD_D16_HI_U8, LOAD, 1, HIGH_HALF),
    NARROW(LOAD_I8_D16, LOAD_D16_I8, LOAD, 1, SIGNED | LOW_HALF),
    NARROW(LOAD_I8_D16_HI, LOAD_D16_HI_I8, LOAD, 1, SIGNED | HIGH_HALF),
    NARROW(LOAD_U16_D16, LOAD_D16_B16, LOAD, 2, LOW_HALF),
    NARROW(LOAD_U16_D16_HI, LOAD_D16_HI_B16, LOAD, 2, HIGH_HALF),
    NARROW(STORE_B8, STORE_B8, STORE, 1), NARROW(STORE_B16, STORE_B16, STORE, 2),
    NARROW(STORE_B8_D16_HI, STORE_D16_HI_B8, STORE, 1, HIGH_HALF),
    NARROW(STORE_B16_D16_HI, STORE_D16_HI_B16, STORE, 2, HIGH_HALF),
    NARROW(STOREXCHG_RTN_B32, ATOMIC_SWAP_B32, SWAP, 4), NARROW(STOREXCHG_RTN_B64, ATOMIC_SWAP_B64, SWAP, 8),
    [AMD_S_LOAD_U8] = {LOAD, 1}, [AMD_S_LOAD_I8] = {LOAD, 1, SIGNED},
    [AMD_S_LOAD_U16] = {LOAD, 2}, [AMD_S_LOAD_I16] = {LOAD, 2, SIGNED},
    ATOMIC(ADD, U, ADD), ATOMIC(SUB, U, SUB), ATOMIC(INC, U, INC), ATOMIC(DEC, U, DEC),
    ATOMIC(MIN, I, MIN_I), ATOMIC(MAX, I, MAX_I), ATOMIC(MIN, U, MIN_U), ATOMIC(MAX, U, MAX_U),
    ATOMIC(AND, B, AND), ATOMIC(OR, B, OR), ATOMIC(XOR, B, XOR), ATOMIC(ADD, F, ADD_F),
    ATOMIC_OF(CMPSTORE, B32, CMPSWAP, COMPARE_SWAP, 4), ATOMIC_OF(CMPSTORE, B64, CMPSWAP, COMPARE_SWAP, 8),
    ATOMIC_OF(PK_ADD, F16, PK_ADD, ADD_F16X2, 4), ATOMIC_OF(PK_ADD, BF16, PK_ADD, ADD_BF16X2, 4),
};
// clang-format on

// ---- From addresses to the host's memory. These give null after a fault.

// Half a wave's share of an instruction. `part` is which of two addresses it is.
typedef struct Turn {
  Wave *wave;
  const Step *step;
  unsigned half, part;
  const Row *addresses;
} Turn;

INLINED uint64_t lane_value(const Row *rows, unsigned dwords, unsigned i) {
  return rows[0][i] | (dwords > 1 ? (uint64_t)rows[1][i] << 32 : 0);
}

// What an instruction adds to its vector address.
INLINED uint64_t displacement_of(const Wave *wave, const Step *step, unsigned part) {
  const AmdInst *inst = &step->inst;
  if (inst->form < AMD_FLAT) return (part ? inst->offset1 : inst->imm) * step->access.offset_unit;
  // A buffer's scalar offset counts the bytes of all 64 lanes.
  return (wave_scalar(wave, &step->sources[2]) >> (inst->form == AMD_BUFFER ? 6 : 0)) + inst->imm;
}

// gfx90a finds a wave's scratch memory through registers that the kernel must set up.
INLINED bool finds_scratch(const Wave *wave, const Step *step) {
  AmdReg base = step->inst.form == AMD_BUFFER ? step->inst.src[3] : AMD_FLAT_SCRATCH;
  return (wave->chip != AMD_GFX90A && step->inst.form != AMD_BUFFER) ||
         wave_pair(wave, base) == PRIVATE_APERTURE + (wave->number << 16);
}

typedef enum Space { GLOBAL, LDS, SCRATCH } Space;

// The aperture is chosen before the instruction's offset is added.
INLINED Space space_of(const Step *step, uint64_t address) {
  AmdForm form = step->inst.form;
  if (form != AMD_FLAT) return form == AMD_GLOBAL ? GLOBAL : form > AMD_GLOBAL ? SCRATCH : LDS;
  uint64_t aperture = address >> 32 << 32;
  return aperture == SHARED_APERTURE ? LDS : aperture == PRIVATE_APERTURE ? SCRATCH : GLOBAL;
}

static char *in_scratch(Wave *wave, const Step *step, unsigned lane, const SimAccess *access,
                        SimFault *fault) {
  const Dispatch *dispatch = wave->block->dispatch;
  if (!finds_scratch(wave, step)) {
    sim_fault_set(fault, SIM_ILLEGAL_ADDRESS, "its base is not the wave's scratch memory");
    return NULL;
  }
  char *at =
      sim_view_private(&wave->block->view, wave->scratch + (size_t)lane * dispatch->scratch_stride,
                       dispatch->scratch_bytes, "local", access, fault);
  if (!at && fault->error == SIM_ILLEGAL_ADDRESS &&
      dispatch->descriptor.properties >> AMD_PROPERTY_DYNAMIC_STACK & 1)
    sim_fault_set(fault, SIM_STACK_OVERFLOW,
                  "stack overflow: a thread needs over its %u bytes of local memory",
                  dispatch->scratch_bytes);
  return at;
}

static bool keeps_to_variable(const Wave *wave, const AmdSiteRecord *site, const SimAccess *access,
                              SimFault *fault) {
  uint64_t offset = access->address - site->variable;
  if (!(site->traits & AMD_SITE_IN_LDS)) offset -= (uintptr_t)wave->block->dispatch->module->base;
  if (offset < site->variable_size && access->size <= site->variable_size - offset) return true;
  sim_fault_set(
      fault, SIM_ILLEGAL_ADDRESS,
      "out-of-bounds %s of %u bytes at offset %" PRId64 " of a variable of %" PRIu64 " bytes",
      sim_access_name(access->kind), access->size,
      site->traits & AMD_SITE_IN_LDS ? (int32_t)offset : (int64_t)offset, site->variable_size);
  return false;
}

// `site` is null if the access is not known to be one of the source's.
static char *locate_piece(Wave *wave, const Step *step, unsigned lane, Space space,
                          SimAccess access, const AmdSiteRecord *site) {
  SimView *view = &wave->block->view;
  bool checks = site && view->machine->checking;
  if (space != GLOBAL) access.address = (uint32_t)access.address;
  if (checks) {
    access.alignment = site->alignment, access.site = site;
    access.strong = site->traits & AMD_SITE_STRONG;
    access.polls = access.strong && step->result_dwords;
    access.unwatched = site->traits & AMD_SITE_UNWATCHED;
    if (access.unwatched) access.size = 1, access.data = NULL;
  }
  if (view->machine->checking && space == GLOBAL && access.kind != SIM_READ)
    amdsim_note_store(wave, lane, access.address, access.size);
  if (access.polls) wave->watch.poll = step, wave->watch.polling_lane = lane;
  SimFault fault;
  char *at = NULL;
  if (!checks || !site->variable_size || keeps_to_variable(wave, site, &access, &fault))
    at = space == GLOBAL ? sim_view_global(view, &access, &fault)
         : space == LDS  ? sim_view_shared(view, &access, &fault)
                         : in_scratch(wave, step, lane, &access, &fault);
  if (!at) amdsim_raise(wave, step, site ? site : step->site, lane, &fault);
  return at;
}

// The compiler merges accesses, and each is judged by itself.
static char *locate(Wave *wave, const Step *step, unsigned lane, unsigned part, Space space,
                    uint64_t address, const char *data) {
  Action action = step->access.action;
  unsigned bytes = step->access.bytes;
  SimAccess access = {address,
                      bytes,
                      action == LOAD    ? SIM_READ
                      : action == STORE ? SIM_WRITE
                                        : SIM_UPDATE,
                      data,
                      .alignment = action > STORE ? bytes : 1,
                      .thread = wave_thread(wave, lane) % 1024};
  const AmdSiteRecord *site = step->accesses;
  if (!site) return locate_piece(wave, step, lane, space, access, NULL);
  for (unsigned passed = 0; passed < part * bytes;) passed += site++->bytes;
  char *first = NULL;
  for (unsigned done = 0; done < bytes; done += site++->bytes) {
    access.address = address + done, access.size = site->bytes;
    access.data = data ? data + done : NULL;
    char *at = locate_piece(wave, step, lane, space, access, site);
    if (!at) return NULL;
    if (!done) first = at;
  }
  return first;
}

static char *locate_lane(const Turn *turn, unsigned i, const void *data) {
  const Step *step = turn->step;
  uint64_t address = lane_value(turn->addresses, step->sources[0].dwords, i);
  return locate(turn->wave, step, turn->half * LANES + i, turn->part, space_of(step, address),
                address + displacement_of(turn->wave, step, turn->part), data);
}

// Finds the window of the first active lane, and returns the active lanes that may use it.
INLINED uint32_t find_window(const Turn *turn, uint32_t active, SimWindow *window) {
  Wave *wave = turn->wave;
  const Step *step = turn->step;
  const Dispatch *dispatch = wave->block->dispatch;
  SimView *view = &wave->block->view;
  unsigned first = first_lane(active);
  uint64_t page = 0, displacement = displacement_of(wave, step, turn->part);
  if (step->sources[0].dwords == 2) {
    const uint32_t *high = turn->addresses[1];
    uint32_t same = 0;
    FOR_LANES(i, active & (active - 1) ? ALL_LANES : active,
              same |= all_or_none(high[i] == high[first]) & lane_bits[i])
    page = (uint64_t)high[first] << 32, active &= same;
  }
  Space space = space_of(step, page);
  if (space == GLOBAL)
    sim_open_global_window(window, view, (uintptr_t)step / sizeof *step, page + displacement,
                           turn->addresses[0][first], step->access.action != LOAD);
  else if (space == LDS)
    sim_open_window(window, view->shared, view->shared_bytes, displacement, 0);
  else
    sim_open_window(window, wave->scratch + (size_t)turn->half * LANES * dispatch->scratch_stride,
                    finds_scratch(wave, step) ? dispatch->scratch_bytes : 0, displacement,
                    dispatch->scratch_stride);
  return active;
}

// ---- Moving data

static uint32_t load_narrow(Access access, const char *from, uint32_t old) {
  uint16_t raw = (uint8_t)*from;
  if (access.bytes == 2) memcpy(&raw, from, 2);
  uint32_t value = access.place & SIGNED ? (uint32_t)sign_extend(raw, 8 * access.bytes) : raw;
  if (access.place & HIGH_HALF) return (old & 0xffff) | value << 16;
  return access.place & LOW_HALF ? (old & 0xffff0000) | (value & 0xffff) : value;
}

static uint64_t add_halves(SimFormat format, uint64_t a, uint64_t b) {
  uint64_t sum = 0;
  for (unsigned shift = 0; shift < 32; shift += 16) {
    double x = sim_float_decode(format, a >> shift & 0xffff),
           y = sim_float_decode(format, b >> shift & 0xffff);
    sum |= (uint64_t)sim_float_encode(format, sim_fma_narrow(x, 1, y, SIM_ROUND_NEAREST),
                                      SIM_ROUND_NEAREST, false)
           << shift;
  }
  return sum;
}

INLINED uint64_t updated(Access access, uint64_t old, uint64_t value, uint64_t expected) {
  unsigned width = 8 * access.bytes;
  switch (access.action) {
  case COMPARE_SWAP: return old == expected ? value : old;
  case ADD: return old + value;
  case SUB: return old - value;
  case INC: return old >= value ? 0 : old + 1;
  case DEC: return !old || old > value ? value : old - 1;
  case MIN_I: return sign_extend(value, width) < sign_extend(old, width) ? value : old;
  case MAX_I: return sign_extend(value, width) > sign_extend(old, width) ? value : old;
  case MIN_U: return MIN_OF(old, value);
  case MAX_U: return MAX_OF(old, value);
  case AND: return old & value;
  case OR: return old | value;
  case XOR: return old ^ value;
  case ADD_F:
    return width == 64 ? sim_f64_bits(sim_f64(old) + sim_f64(value))
                       : sim_f32_bits(sim_f32(old) + sim_f32(value));
  case ADD_F16X2: return add_halves(SIM_F16, old, value);
  case ADD_BF16X2: return add_halves(SIM_BF16, old, value);
  default: return value;
  }
}

typedef struct Update {
  Access access;
  const Row *values, *expected;
} Update;

INLINED uint64_t combine(const void *context, unsigned lane, uint64_t old) {
  const Update *update = context;
  unsigned dwords = update->access.bytes / 4;
  bool compares = update->access.action == COMPARE_SWAP;
  return updated(update->access, old, lane_value(update->values, dwords, lane),
                 compares ? lane_value(update->expected, dwords, lane) : 0);
}

VECTORISED static bool update_atomically(const Turn *turn, uint32_t active) {
  const Step *step = turn->step;
  SimView *view = &turn->wave->block->view;
  Row *rows = turn->wave->v[turn->half];
  unsigned bytes = step->access.bytes;
  SimWindow window;
  uint32_t plain = find_window(turn, active, &window);
  if (view->machine->checking || window.lane_stride) plain = 0;
  char *words[LANES];
  EACH_LANE (i, active) {
    uint32_t place = turn->addresses[0][i] + window.bias;
    words[i] = plain >> i & 1 && sim_window_holds(&window, place, bytes, bytes)
                   ? window.data + place
                   : locate_lane(turn, i, NULL);
    if (!words[i]) return false;
  }
  Update update = {step->access, rows + step->sources[1].index};
  update.expected =
      step->sources[2].is_vector ? rows + step->sources[2].index : update.values + bytes / 4;
  uint64_t olds[LANES];
  sim_update(view, words, active, bytes, combine, &update, olds);
  for (unsigned n = 0; n < step->result_dwords; n++)
    EACH_LANE (i, active) rows[step->inst.dst[0] - AMD_V0 + n][i] = (uint32_t)(olds[i] >> 32 * n);
  return true;
}

INLINED Row *data_rows(const Turn *turn) {
  const Step *step = turn->step;
  return turn->wave->v[turn->half] +
         (step->access.action == LOAD
              ? step->inst.dst[0] - AMD_V0 + turn->part * step->access.bytes / 4
              : step->sources[1 + turn->part].index);
}

static bool transfer_one_by_one(const Turn *turn, uint32_t lanes) {
  Access access = turn->step->access;
  Row *rows = data_rows(turn);
  bool loads = access.action == LOAD;
  EACH_LANE (i, lanes) {
    uint32_t words[4];
    for (unsigned n = 0; n * 4 < access.bytes && !loads; n++)
      words[n] = rows[n][i] >> (access.place & HIGH_HALF ? 16 : 0);
    char *at = locate_lane(turn, i, loads ? NULL : words);
    if (!at) return false;
    if (loads && access.bytes < 4) rows[0][i] = load_narrow(access, at, rows[0][i]);
    memcpy(loads ? (void *)words : at, loads ? (void *)at : words, access.bytes);
    for (unsigned n = 0; n < access.bytes / 4 && loads; n++) rows[n][i] = words[n];
  }
  return true;
}

INLINED bool transfer(const Turn *turn, uint32_t active) {
  const Step *step = turn->step;
  if (!step->transfer) return transfer_one_by_one(turn, active);
  SimWindow window;
  Row *rows = data_rows(turn);
  uint32_t served = find_window(turn, active, &window);
  served &= ~step->transfer(&window, *turn->addresses, served,
                            (void *[]){rows, rows + 1, rows + 2, rows + 3}, 1);
  if (step->access.place & SIGNED) {
    unsigned spare = 32 - 8 * step->access.bytes;
    FOR_LANES(i, served, (*rows)[i] = (uint32_t)((int32_t)((*rows)[i] << spare) >> spare))
  }
  return served == active || transfer_one_by_one(turn, active & ~served);
}

// ---- Instructions

VECTORISED bool amdsim_access_half(Wave *wave, const Step *step, unsigned half) {
  static const _Alignas(32) Row zeros;
  uint32_t active = wave->s[AMD_EXEC + half];
  const Source *address = &step->sources[0];
  Turn turn = {wave, step, half, 0, address->is_vector ? &wave->v[half][address->index] : &zeros};
  if (!active) return true;
  if (step->access.action > STORE) return update_atomically(&turn, active);
  _Alignas(32) Row copy; // as the first load may overwrite the address
  if (step->access.parts > 1) copy_row(copy, turn.addresses), turn.addresses = &copy;
  for (; turn.part < step->access.parts; turn.part++)
    if (!transfer(&turn, active)) return false;
  return true;
}

static const Step *run_vector(Wave *wave, const Step *step) {
  wave->polled |= step->access.polls;
  return amdsim_access_half(wave, step, 0) &&
                 (wave->halves == 1 || amdsim_access_half(wave, step, 1))
             ? step
             : NULL;
}

static const Step *run_scalar_load(Wave *wave, const Step *step) {
  Access access = step->access;
  SimView *view = &wave->block->view;
  uint64_t address =
      wave_scalar(wave, &step->sources[0]) + wave_scalar(wave, &step->sources[1]) + step->inst.imm;
  // Hardware drops the low bits, which the checker must see.
  if (!view->machine->checking || !step->accesses) address &= -(uint64_t)MIN_OF(access.bytes, 4);
  SimWindow window;
  sim_open_global_window(&window, view, (uintptr_t)step / sizeof *step, address, 0, false);
  const char *from = window.bytes >= access.bytes && !view->machine->checking
                         ? window.data
                         : locate(wave, step, wave_first_lane(wave), 0, GLOBAL, address, NULL);
  if (!from || (view->machine->checking && !amdsim_check_scalar_load(wave, step, address)))
    return NULL;
  uint32_t *to = &wave->s[step->inst.dst[0]];
  if (access.bytes < 4)
    *to = load_narrow(access, from, 0);
  else
    memcpy(to, from, access.bytes);
  return step;
}

static void plan_quick_way(Step *step) {
  Access access = step->access;
  bool loads = access.action == LOAD;
  // Another thread may count on the two words of a coherent access going together.
  if (access.action > STORE || access.place > SIGNED ||
      (access.bytes == 8 && step->inst.cache & ~AMD_NT))
    return;
  step->transfer =
      sim_transfer_for((SimShape){MIN_OF(access.bytes, 4), (access.bytes + 3) / 4, 1, loads});
}

void amdsim_plan_memory(const SimModule *module, Step *step) {
  AmdOp op = step->inst.op;
  const AmdOpInfo *info = &amd_ops[op];
  if (!(info->flags & (AMD_LOADS | AMD_STORES))) return;
  bool loads = info->flags & AMD_LOADS, two = info->flags & AMD_TWO_OFFSETS;
  step->access = accesses[op];
  if (!step->access.bytes)
    step->access = (Access){loads ? LOAD : STORE,
                            4 * (loads ? step->result_dwords >> two : step->sources[1].dwords)};
  bool strides = op == AMD_DS_LOAD_2ADDR_STRIDE64_B32 || op == AMD_DS_LOAD_2ADDR_STRIDE64_B64 ||
                 op == AMD_DS_STORE_2ADDR_STRIDE64_B32 || op == AMD_DS_STORE_2ADDR_STRIDE64_B64;
  step->access.offset_unit = two ? step->access.bytes * (strides ? 64 : 1) : 1;
  step->access.parts = 1 + two;
  step->access.polls = info->format == AMD_VMEM && step->result_dwords &&
                       (step->inst.cache & ~AMD_NT || step->access.action != LOAD);
  step->run = info->format == AMD_SMEM ? run_scalar_load : run_vector;
  if (info->format != AMD_SMEM && !module->machine->checking) plan_quick_way(step);
}
