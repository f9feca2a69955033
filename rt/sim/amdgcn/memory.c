// Loads, stores and atomics. Every access is checked, even where hardware would read zeros or
// another wave's data.
#include "rt/sim/amdgcn/wave.h"

typedef enum Action {
  LOAD,
  STORE,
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

static const char *verb(const Step *step) {
  return step->access.action == LOAD    ? "read"
         : step->access.action == STORE ? "write"
                                        : "atomic update";
}

static char *within(Wave *wave, const Step *step, unsigned lane, uint32_t offset, bool is_lds) {
  const Dispatch *dispatch = wave->block->dispatch;
  uint32_t size = is_lds ? dispatch->lds_bytes : dispatch->scratch_bytes;
  if ((uint64_t)offset + step->access.bytes <= size)
    return (is_lds ? wave->block->lds : wave->scratch + (size_t)lane * size) + offset;
  bool overflows = !is_lds && dispatch->descriptor.properties >> AMD_PROPERTY_DYNAMIC_STACK & 1;
  amdsim_fault(wave, step, lane, overflows ? SIM_STACK_OVERFLOW : SIM_ILLEGAL_ADDRESS,
               "%s of %u bytes at offset %u is beyond the %u bytes of %s that the kernel was given",
               verb(step), step->access.bytes, offset, size,
               is_lds ? "shared memory (LDS)" : "local memory (scratch)");
  return NULL;
}

static const SimRegion *find_region(Block *block, uint64_t address, unsigned size) {
  for (const SimRegion *region = block->regions; region < block->regions + COUNT_OF(block->regions);
       region++)
    if (sim_region_holds(region, address, size)) return region;
  SimRegion found, *slot = &block->regions[block->next_region++ % COUNT_OF(block->regions)];
  if (!sim_memory_find(&block->dispatch->module->machine->memory, address, &found) ||
      !sim_region_holds(&found, address, size))
    return NULL;
  *slot = found;
  return slot;
}

static char *in_global(Wave *wave, const Step *step, unsigned lane, uint64_t address) {
  SimMachine *machine = wave->block->dispatch->module->machine;
  unsigned size = step->access.bytes;
  bool writes = step->access.action != LOAD;
  const SimRegion *region = find_region(wave->block, address, size);
  SimFault fault;
  if (!region) {
    sim_memory_explain(&machine->memory, address, size, verb(step), &fault);
  } else if (writes && region->kind == SIM_REGION_CONSTANT) {
    sim_fault_set(&fault, SIM_ILLEGAL_ADDRESS, "%s of a kernel's arguments", verb(step));
  } else if (!machine->checking || region->kind != SIM_REGION_HEAP ||
             sim_heap_check(&machine->heap, address, size, verb(step), &fault)) {
    if (writes && region->written) memset(region->written + (address - region->base), 1, size);
    return (char *)(uintptr_t)address;
  }
  amdsim_fault(wave, step, lane, fault.error, "%s", fault.message);
  return NULL;
}

// gfx90a finds a wave's scratch memory through registers that the kernel must set up.
static char *in_scratch(Wave *wave, const Step *step, unsigned lane, uint32_t offset) {
  AmdReg base = step->inst.form == AMD_BUFFER ? step->inst.src[3] : AMD_FLAT_SCRATCH;
  bool checked = wave->chip == AMD_GFX90A || step->inst.form == AMD_BUFFER;
  if (!checked || wave_pair(wave, base) == PRIVATE_APERTURE + (wave->number << 16))
    return within(wave, step, lane, offset, false);
  amdsim_fault(wave, step, lane, SIM_ILLEGAL_ADDRESS, "its base is not the wave's scratch memory");
  return NULL;
}

static char *locate(Wave *wave, const Step *step, unsigned lane, uint64_t address) {
  AmdForm form = step->inst.form;
  if (form >= AMD_SCRATCH) return in_scratch(wave, step, lane, (uint32_t)address);
  // The aperture is chosen before the instruction's offset is added.
  uint64_t aperture = form == AMD_FLAT ? (address - step->inst.imm) >> 32 << 32 : 0;
  if (aperture == SHARED_APERTURE) return within(wave, step, lane, (uint32_t)address, true);
  if (aperture == PRIVATE_APERTURE) return in_scratch(wave, step, lane, (uint32_t)address);
  return in_global(wave, step, lane, address);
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

static uint64_t updated(Access access, uint64_t old, uint64_t value, uint64_t expected) {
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

static uint64_t lane_value(const Row *rows, unsigned dwords, unsigned i) {
  return rows[0][i] | (dwords > 1 ? (uint64_t)rows[1][i] << 32 : 0);
}

static bool update_atomically(Wave *wave, const Step *step, unsigned half, unsigned i, char *at) {
  Access access = step->access;
  unsigned dwords = access.bytes / 4;
  if ((uintptr_t)at % access.bytes)
    return amdsim_fault(wave, step, half * HALF + i, SIM_MISALIGNED_ADDRESS,
                        "misaligned atomic update");
  const Row *data = &wave->v[half][step->sources[1].index];
  const Row *compared =
      step->sources[2].is_vector ? &wave->v[half][step->sources[2].index] : data + dwords;
  uint64_t value = lane_value(data, dwords, i), old = 0, new;
  uint64_t expected = access.action == COMPARE_SWAP ? lane_value(compared, dwords, i) : 0;
  uint32_t narrow = 0;
  for (bool done = false; !done;) {
    new = updated(access, old, value, expected) & low_bits(32 * dwords);
    done = dwords == 2 ? __atomic_compare_exchange_n((uint64_t *)at, &old, new, false,
                                                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
                       : __atomic_compare_exchange_n((uint32_t *)at, &narrow, (uint32_t) new, false,
                                                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    if (dwords == 1) old = narrow;
  }
  wave->block->stored |= new != old;
  for (unsigned n = 0; n < step->result_dwords; n++)
    wave->v[half][step->inst.dst[0] - AMD_V0 + n][i] = (uint32_t)(old >> 32 * n);
  return true;
}

INLINED void move_dwords(Row *rows, char *const *at, uint32_t active, unsigned dwords, bool loads) {
  EACH_ACTIVE_LANE (i, active) {
    uint32_t words[4];
    for (unsigned n = 0; n < dwords && !loads; n++) words[n] = rows[n][i];
    memcpy(loads ? (void *)words : at[i], loads ? (void *)at[i] : words, 4 * dwords);
    for (unsigned n = 0; n < dwords && loads; n++) rows[n][i] = words[n];
  }
}

// `part` is which of a two-address instruction's accesses this is.
VECTORISED static bool transfer(Wave *wave, const Step *step, unsigned half, unsigned part,
                                char *const *at) {
  Access access = step->access;
  uint32_t active = wave->s[AMD_EXEC + half];
  bool loads = access.action == LOAD;
  if (access.action > STORE) {
    EACH_ACTIVE_LANE (i, active)
      if (!update_atomically(wave, step, half, i, at[i])) return false;
    return true;
  }
  Row *rows = wave->v[half] + (loads ? step->inst.dst[0] - AMD_V0 + part * access.bytes / 4
                                     : step->sources[1 + part].index);
  wave->block->stored |= !loads && step->inst.form < AMD_SCRATCH;
  uintptr_t skips = 0;
  EACH_LANE (i) skips |= (uintptr_t)at[i] ^ ((uintptr_t)at[0] + 4 * i);
  if (access.bytes == 4 && active == UINT32_MAX && !skips) {
    copy_row(loads ? (void *)rows : at[0], loads ? (void *)at[0] : rows);
    return true;
  }
  switch (access.bytes) {
  case 4:
    loads ? move_dwords(rows, at, active, 1, true) : move_dwords(rows, at, active, 1, false);
    break;
  case 8:
    loads ? move_dwords(rows, at, active, 2, true) : move_dwords(rows, at, active, 2, false);
    break;
  case 12: move_dwords(rows, at, active, 3, loads); break;
  case 16:
    loads ? move_dwords(rows, at, active, 4, true) : move_dwords(rows, at, active, 4, false);
    break;
  default:
    EACH_ACTIVE_LANE (i, active) {
      uint16_t value = (uint16_t)(rows[0][i] >> (access.place & HIGH_HALF ? 16 : 0));
      if (loads)
        rows[0][i] = load_narrow(access, at[i], rows[0][i]);
      else if (access.bytes == 2)
        memcpy(at[i], &value, 2);
      else
        *at[i] = (char)value;
    }
  }
  return true;
}

// ---- Instructions

// Most loads from LDS have all lanes on, and read one place or one word after another. Returns
// false for any other.
INLINED bool load_lds_pattern(Wave *wave, const Step *step, unsigned half, unsigned parts) {
  const uint32_t *addresses = wave->v[half][step->sources[0].index];
  uint32_t first = addresses[0], varies = 0, skips = 0, bytes = step->access.bytes;
  EACH_LANE (i) varies |= addresses[i] ^ first, skips |= addresses[i] ^ (first + 4 * i);
  if (varies && (skips || bytes != 4)) return false;
  uint64_t last =
      first + (uint64_t)MAX_OF(step->inst.imm, step->inst.offset1) * step->access.offset_unit;
  if (last + (varies ? sizeof(Row) : bytes) > wave->block->dispatch->lds_bytes) return false;
  Row *to = &wave->v[half][step->inst.dst[0] - AMD_V0];
  for (unsigned part = 0; part < parts; part++) {
    const char *from = wave->block->lds + first +
                       (part ? step->inst.offset1 : step->inst.imm) * step->access.offset_unit;
    if (varies) copy_row(to++, from);
    for (uint32_t at = 0, word; at < bytes && !varies; at += 4, to++) {
      memcpy(&word, from + at, 4);
      fill_row(*to, word);
    }
  }
  return true;
}

VECTORISED static const Step *run_lds(Wave *wave, const Step *step) {
  const AmdInst *inst = &step->inst;
  unsigned parts = amd_ops[inst->op].flags & AMD_TWO_OFFSETS ? 2 : 1;
  uint32_t size = wave->block->dispatch->lds_bytes;
  char *lds = wave->block->lds;
  bool loads_words = step->access.action == LOAD && step->access.bytes >= 4;
  for (unsigned half = 0; half < wave->halves; half++) {
    uint32_t active = wave->s[AMD_EXEC + half];
    if (active == UINT32_MAX && loads_words && load_lds_pattern(wave, step, half, parts)) continue;
    const uint32_t *addresses = wave->v[half][step->sources[0].index];
    char *at[2][HALF];
    for (unsigned part = 0; part < parts && active; part++) {
      uint32_t offset = (part ? inst->offset1 : inst->imm) * step->access.offset_unit, highest = 0;
      EACH_LANE (i)
        highest = MAX_OF(highest, addresses[i] + offset),
        at[part][i] = lds + (addresses[i] + offset);
      if ((uint64_t)highest + step->access.bytes <= size) continue;
      EACH_ACTIVE_LANE (i, active)
        if (!within(wave, step, half * HALF + i, addresses[i] + offset, true)) return NULL;
    }
    for (unsigned part = 0; part < parts && active; part++)
      if (!transfer(wave, step, half, part, at[part])) return NULL;
  }
  return step + 1;
}

VECTORISED static const Step *run_vector(Wave *wave, const Step *step) {
  const AmdInst *inst = &step->inst;
  const Source *address = &step->sources[0];
  // A buffer's scalar offset counts the bytes of all 64 lanes.
  uint64_t base =
      (wave_scalar(wave, &step->sources[2]) >> (inst->form == AMD_BUFFER ? 6 : 0)) + inst->imm;
  bool quick = inst->form <= AMD_GLOBAL && !wave->block->dispatch->module->machine->checking;
  wave->polled |= step->result_dwords && (inst->cache & ~AMD_NT || step->access.action != LOAD);
  for (unsigned half = 0; half < wave->halves; half++) {
    uint32_t active = wave->s[AMD_EXEC + half];
    if (!active) continue;
    const Row *rows = &wave->v[half][address->is_vector ? address->index : 0];
    uint32_t has_low = address->dwords ? UINT32_MAX : 0;
    char *at[HALF];
    if (address->dwords == 2)
      EACH_LANE (i) at[i] = (char *)(uintptr_t)(base + lane_value(rows, 2, i));
    else
      EACH_LANE (i) at[i] = (char *)(uintptr_t)(base + (rows[0][i] & has_low));
    // Mostly, all lanes fall in the region of the first.
    const SimRegion *found =
        quick ? find_region(wave->block, (uintptr_t)at[__builtin_ctz(active)], step->access.bytes)
              : NULL;
    uint64_t first = 0, places = 0;
    if (found && (found->kind != SIM_REGION_CONSTANT || step->access.action == LOAD))
      first = found->base, places = found->reach - step->access.bytes + 1;
    uint64_t outside = 0;
    EACH_LANE (i) outside |= (uintptr_t)at[i] - first >= places;
    EACH_ACTIVE_LANE (i, outside ? active : 0)
      if ((uintptr_t)at[i] - first >= places &&
          !(at[i] = locate(wave, step, half * HALF + i, (uintptr_t)at[i])))
        return NULL;
    if (!transfer(wave, step, half, 0, at)) return NULL;
  }
  return step + 1;
}

static const Step *run_scalar_load(Wave *wave, const Step *step) {
  Access access = step->access;
  uint64_t address =
      wave_scalar(wave, &step->sources[0]) + wave_scalar(wave, &step->sources[1]) + step->inst.imm;
  const char *from = in_global(wave, step, 0, address & -(uint64_t)MIN_OF(access.bytes, 4));
  if (!from) return NULL;
  uint32_t *to = &wave->s[step->inst.dst[0]];
  if (access.bytes < 4)
    *to = load_narrow(access, from, 0);
  else
    memcpy(to, from, access.bytes);
  return step + 1;
}

void amdsim_plan_memory(Step *step) {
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
  step->run = info->format == AMD_SMEM ? run_scalar_load
              : info->format == AMD_DS ? run_lds
                                       : run_vector;
}
