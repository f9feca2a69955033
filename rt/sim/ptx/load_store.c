// Loads, stores and fences. The rows are the address, then each element.
#include <stdatomic.h>

#include "rt/sim/ptx/decode.h"

enum { WIDEST_ACCESS = 32 };

static Access access_of(const Warp *warp, const Op *op, unsigned lane, SimAccessKind kind) {
  return (Access){op->space, lane_address(warp, op->rows[0], op->immediate, lane),
                  op->size * op->count, kind};
}

#define FOR_RUNNING_LANES(statement)                                                               \
  if (lanes == ALL_LANES) {                                                                        \
    _Pragma("GCC unroll 8") for (unsigned lane = 0; lane < LANES; lane++) statement;               \
  } else {                                                                                         \
    EACH_LANE (lane, lanes) statement;                                                             \
  }

#define LOAD_AS(InRow, InMemory)                                                                   \
  FOR_RUNNING_LANES(((InRow *)row)[lane] = (InRow)(*(const InMemory *)(pointers[lane] + offset)))

static void load_element(void *row, char *const *pointers, size_t offset, PtxType type,
                         uint32_t lanes) {
  if (type_bits(type) == 32) {
    LOAD_AS(uint32_t, uint32_t)
  } else if (type_bits(type) == 64) {
    LOAD_AS(uint64_t, uint64_t)
  } else if (type_bits(type) == 16) {
    LOAD_AS(uint32_t, uint16_t)
  } else {
    LOAD_AS(uint32_t, uint8_t)
  }
  if (type == PTX_S8 || type == PTX_S16) {
    FOR_RUNNING_LANES(((int32_t *)row)[lane] =
                          sign_extend(((uint32_t *)row)[lane], type_bits(type)))
  }
}

static void load(Warp *warp, const Op *op) {
  _Alignas(64) char *pointers[LANES];
  if (!sim_ptx_reach_all(warp, op, false, pointers))
    EACH_LANE (lane, warp->lanes) {
      pointers[lane] = sim_ptx_reach(warp, lane, access_of(warp, op, lane, SIM_READ));
    }
  for (unsigned i = 0; i < op->count; i++)
    load_element(row_in(warp->frame, op->rows[1 + i]), pointers, i * op->size, op->type,
                 warp->lanes);
  warp->polled |= op->polls;
}

VECTORISED static void gather_shared_words(Warp *warp, const Op *op) {
  const Block *block = warp->block;
  const uint32_t *addresses = row_in(warp->frame, op->rows[0]), displacement = op->immediate;
  _Alignas(64) uint32_t offsets[LANES];
  uint32_t all = 0, highest = 0;
  EVERY_LANE (lane) {
    offsets[lane] = addresses[lane] + displacement;
    all |= offsets[lane];
    highest = MAX_OF(highest, offsets[lane]);
  }
  if (warp->lanes != warp->frame->lanes || highest >= block->shared_bytes ||
      all & (op->count * 4 - 1)) {
    load(warp, op);
    return;
  }
  for (unsigned i = 0; i < op->count; i++) {
    uint32_t *row = row_in(warp->frame, op->rows[1 + i]);
    const char *data = block->shared + i * 4;
    EVERY_LANE (lane) row[lane] = *(const uint32_t *)(data + offsets[lane]);
  }
}

// The commonest load of all: words of shared memory, by a 32-bit address. Most read one place or
// one run, and need no gathering.
VECTORISED static void load_shared_words(Warp *warp, const Op *op) {
  const Block *block = warp->block;
  const uint32_t *addresses = row_in(warp->frame, op->rows[0]), first = addresses[0];
  uint32_t unequal = 0, scattered = op->count - 1;
  EVERY_LANE (lane) {
    unequal |= addresses[lane] ^ first;
    scattered |= (addresses[lane] - lane * 4) ^ first;
  }
  uint32_t offset = first + op->immediate, size = op->count * 4;
  uint64_t end = (uint64_t)offset + (unequal ? ROW_BYTES : size);
  if ((unequal && scattered) || warp->lanes != warp->frame->lanes || end > block->shared_bytes ||
      offset & (size - 1)) {
    gather_shared_words(warp, op);
    return;
  }
  const uint32_t *words = (const uint32_t *)(block->shared + offset);
  for (unsigned i = 0; i < op->count; i++) {
    uint32_t *row = row_in(warp->frame, op->rows[1 + i]), word = words[i];
    if (unequal) {
      EVERY_LANE (lane) row[lane] = words[lane];
    } else {
      EVERY_LANE (lane) row[lane] = word;
    }
  }
}

#define STORE_AS(InRow, InMemory)                                                                  \
  FOR_RUNNING_LANES(*(InMemory *)(pointers[lane] + offset) = (InMemory)((const InRow *)row)[lane])

static void store_element(const void *row, char *const *pointers, size_t offset, unsigned size,
                          uint32_t lanes) {
  if (size == 4) {
    STORE_AS(uint32_t, uint32_t)
  } else if (size == 8) {
    STORE_AS(uint64_t, uint64_t)
  } else if (size == 2) {
    STORE_AS(uint32_t, uint16_t)
  } else {
    STORE_AS(uint32_t, uint8_t)
  }
}

static void store_one_lane(Warp *warp, const Op *op, unsigned lane) {
  char data[WIDEST_ACCESS];
  for (unsigned i = 0; i < op->count; i++) {
    uint64_t value = lane_read(warp->frame, op->rows[1 + i], lane);
    memcpy(data + i * op->size, &value, op->size);
  }
  Access access = access_of(warp, op, lane, SIM_WRITE);
  access.data = data;
  memcpy(sim_ptx_reach(warp, lane, access), data, access.size);
}

static void store(Warp *warp, const Op *op) {
  _Alignas(64) char *pointers[LANES];
  if (!sim_ptx_reach_all(warp, op, true, pointers)) {
    EACH_LANE (lane, warp->lanes) store_one_lane(warp, op, lane);
    return;
  }
  for (unsigned i = 0; i < op->count; i++)
    store_element(row_in(warp->frame, op->rows[1 + i]), pointers, i * op->size, op->size,
                  warp->lanes);
}

// One word of the kernel's arguments, which is the same for every lane.
VECTORISED static void load_argument(Warp *warp, const Op *op) {
  if (warp->lanes != warp->frame->lanes) {
    load(warp, op);
    return;
  }
  const char *data = (const char *)warp->block->run->launch->arguments +
                     lane_address(warp, op->rows[0], op->immediate, 0);
  void *row = row_in(warp->frame, op->rows[1]);
  if (op->size == 8) {
    uint64_t value = *(const uint64_t *)data;
    EVERY_LANE (lane) ((uint64_t *)row)[lane] = value;
  } else {
    uint32_t value = *(const uint32_t *)data;
    EVERY_LANE (lane) ((uint32_t *)row)[lane] = value;
  }
}

static void fence(Warp *warp, const Op *op) {
  (void)warp, (void)op;
  atomic_thread_fence(memory_order_seq_cst);
}

static Action *choose_load(const Decoder *decoder, const Op *op, Row address) {
  if (op->space == PTX_SHARED && op->size == 4 && !(address & ROW_WIDE) && !op->strong &&
      !decoder->module->machine->checking)
    return load_shared_words;
  if (op->space != PTX_PARAM || address & ROW_IN_FRAME || op->size < 4 || op->count > 1)
    return load;
  uint32_t offset = lane_read(&(Frame){0}, address, 0) + op->immediate;
  bool inside = (uint64_t)offset + op->size <= decoder->kernel->public.parameter_bytes;
  return inside && offset % op->size == 0 && !(address & ROW_WIDE) ? load_argument : load;
}

static void decode_access(Decoder *decoder, bool is_store) {
  const PtxInstruction *instruction = decoder->instruction;
  PtxModifier order = ptx_modifier(instruction, PTX_CLASS_ORDER);
  Op op = {OP_ACTION, .type = instruction->types[0], .count = instruction->vector};
  op.size = type_bits(op.type) / 8;
  op.strong = (order && order != PTX_MOD_WEAK) || ptx_has(instruction, PTX_MOD_CV);
  op.polls = !is_store && (op.strong || ptx_has(instruction, PTX_MOD_CG));
  if (!op.size || op.size > 8 || op.size * op.count > WIDEST_ACCESS) sim_ptx_unsupported(decoder);

  Row rows[9] = {
      sim_ptx_address(decoder, &decoder->operands[!is_store], instruction->spaces[0], &op)};
  for (unsigned i = 0; i < op.count; i++)
    rows[1 + i] = (is_store ? sim_ptx_source : sim_ptx_result)(
        decoder, element_of(&decoder->operands[is_store], i), op.type);
  op.stores = is_store && (op.space == PTX_GLOBAL || op.space == PTX_GENERIC);
  op.action = is_store ? store : choose_load(decoder, &op, rows[0]);
  if (order == PTX_MOD_RELEASE) EMIT(decoder, ((Op){OP_ACTION, .action = fence}), 0);
  sim_ptx_emit(decoder, op, rows, 1 + op.count);
  if (order == PTX_MOD_ACQUIRE) EMIT(decoder, ((Op){OP_ACTION, .action = fence}), 0);
}

static void note_sleep(Warp *warp, const Op *op) {
  (void)op;
  warp->polled = true;
}

bool sim_ptx_decode_load_store(Decoder *decoder) {
  switch (decoder->instruction->opcode) {
  case PTX_LD:
  case PTX_LDU: decode_access(decoder, false); return true;
  case PTX_ST: decode_access(decoder, true); return true;
  case PTX_FENCE:
  case PTX_MEMBAR: EMIT(decoder, ((Op){OP_ACTION, .action = fence}), 0); return true;
  case PTX_NANOSLEEP: EMIT(decoder, ((Op){OP_ACTION, .action = note_sleep}), 0); return true;
  case PTX_PREFETCH:
  case PTX_PREFETCHU: return true;
  default: return false;
  }
}
