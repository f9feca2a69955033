// Moves, packing and unpacking, special registers, and conversions between address spaces.
#include <time.h>

#include "rt/sim/ptx/decode.h"

VECTORISED void sim_ptx_broadcast(Warp *warp, Row row, uint64_t value) {
  void *data = row_in(warp->frame, row);
  uint32_t lanes = warp->lanes;
  if (row & ROW_WIDE) {
    FOR_LANES(lane, lanes, ((uint64_t *)data)[lane] = value)
  } else {
    FOR_LANES(lane, lanes, ((uint32_t *)data)[lane] = (uint32_t)value)
  }
}

void sim_ptx_local_address(Warp *warp, const Op *op) {
  sim_ptx_broadcast(warp, op->rows[0], warp->frame->local_base + op->immediate);
}

static uint64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static uint64_t uniform_special(const Warp *warp, PtxSpecial special) {
  const Block *block = warp->block;
  const SimLaunch *launch = block->run->launch;
  if (special <= PTX_SPECIAL_NTID_Z) return launch->block[special - PTX_SPECIAL_NTID_X];
  if (special <= PTX_SPECIAL_CTAID_Z) return block->index[special - PTX_SPECIAL_CTAID_X];
  if (special <= PTX_SPECIAL_NCTAID_Z) return launch->grid[special - PTX_SPECIAL_NCTAID_X];
  switch (special) {
  case PTX_SPECIAL_WARPID: return warp->number;
  case PTX_SPECIAL_NWARPID: return 64;
  case PTX_SPECIAL_SMID:
    return (block->index[0] +
            launch->grid[0] * (block->index[1] + launch->grid[1] * block->index[2])) %
           SIM_MULTIPROCESSORS;
  case PTX_SPECIAL_NSMID: return SIM_MULTIPROCESSORS;
  case PTX_SPECIAL_GRIDID: return block->run->grid_number;
  case PTX_SPECIAL_DYNAMIC_SMEM_SIZE: return launch->dynamic_shared_bytes;
  case PTX_SPECIAL_TOTAL_SMEM_SIZE: return block->view.shared_bytes;
  case PTX_SPECIAL_ENVREG1: return block->run->grid_workspace >> 32;
  case PTX_SPECIAL_ENVREG2: return (uint32_t)block->run->grid_workspace;
  case PTX_SPECIAL_CLOCK_HI:
  case PTX_SPECIAL_GLOBALTIMER_HI: return nanoseconds() >> 32;
  default: return nanoseconds(); // the clocks run at 1 GHz
  }
}

static uint32_t lane_special(const Warp *warp, PtxSpecial special, unsigned lane) {
  switch (special) {
  case PTX_SPECIAL_LANEID: return lane;
  case PTX_SPECIAL_LANEMASK_EQ: return 1U << lane;
  case PTX_SPECIAL_LANEMASK_LE: return low_bits(lane + 1);
  case PTX_SPECIAL_LANEMASK_LT: return low_bits(lane);
  case PTX_SPECIAL_LANEMASK_GE: return ~low_bits(lane);
  case PTX_SPECIAL_LANEMASK_GT: return ~low_bits(lane + 1);
  default: return warp->thread_index[special - PTX_SPECIAL_TID_X][lane];
  }
}

void sim_ptx_read_special(Warp *warp, const Op *op) {
  PtxSpecial special = op->immediate;
  bool is_index = special <= PTX_SPECIAL_TID_Z;
  if (is_index && !(op->rows[0] & ROW_WIDE) && warp->lanes == warp->frame->lanes)
    memcpy(row_in(warp->frame, op->rows[0]), warp->thread_index[special], ROW_BYTES);
  else if (is_index || special == PTX_SPECIAL_LANEID ||
           (special >= PTX_SPECIAL_LANEMASK_EQ && special <= PTX_SPECIAL_LANEMASK_GT))
    EACH_LANE (lane, warp->lanes) {
      lane_write(warp->frame, op->rows[0], lane, lane_special(warp, special, lane));
    }
  else
    sim_ptx_broadcast(warp, op->rows[0], uniform_special(warp, special));
}

static uint64_t pack(const Op *op, const uint64_t *sources) {
  uint64_t packed = 0;
  for (unsigned i = 0; i < op->count; i++)
    packed |= (sources[i] & low_bits(op->size * 8)) << i * op->size * 8;
  return packed;
}

// mov d, {a, b} and mov {a, b}, d
static void decode_regrouping(Decoder *decoder, PtxType type, bool packs) {
  const PtxOperand *parts = &decoder->operands[packs], *whole = &decoder->operands[!packs];
  unsigned bits = type_bits(type) / parts->count;
  PtxType part_type = bits == 32 ? PTX_B32 : bits == 16 ? PTX_B16 : PTX_B8;
  if (bits != type_bits(part_type) || parts->count > 4 || parts->count % 2) {
    sim_ptx_unsupported(decoder);
    return;
  }
  Row rows[5] = {(packs ? sim_ptx_result : sim_ptx_source)(decoder, whole, type)};
  for (unsigned i = 0; i < parts->count; i++)
    rows[1 + i] =
        (packs ? sim_ptx_source : sim_ptx_result)(decoder, &parts->elements[i], part_type);
  if (packs && parts->count == 2 && bits > 8) {
    sim_ptx_emit_rows(decoder, bits == 32 ? "pack.b64" : "pack.b32", rows[0], rows[1], rows[2]);
  } else if (packs) {
    Op op = {OP_ACTION, .size = bits / 8, .count = parts->count, .action = sim_ptx_each_lane,
             .lane_function = pack};
    sim_ptx_emit(decoder, op, rows, 1 + parts->count);
  } else {
    for (unsigned i = 0; i < parts->count; i++)
      sim_ptx_emit_rows(decoder, rows[0] & ROW_WIDE ? "unpack.b64" : "shr.b32", rows[1 + i],
                        rows[0], sim_ptx_constant(decoder, i * bits, false));
  }
}

static void decode_mov(Decoder *decoder) {
  const PtxInstruction *instruction = decoder->instruction;
  const PtxOperand *to = &decoder->operands[0], *from = &decoder->operands[1];
  PtxType type = instruction->types[0];
  if (instruction->vector == 1 &&
      (to->kind == PTX_OPERAND_VECTOR || from->kind == PTX_OPERAND_VECTOR)) {
    decode_regrouping(decoder, type, from->kind == PTX_OPERAND_VECTOR);
    return;
  }
  if (from->kind == PTX_OPERAND_SPECIAL) {
    EMIT(decoder, ((Op){OP_ACTION, .action = sim_ptx_read_special, .immediate = from->index}),
         sim_ptx_result(decoder, to, type));
    return;
  }
  Row values[8];
  for (unsigned i = 0; i < instruction->vector; i++) {
    values[i] = sim_ptx_source(decoder, element_of(from, i), type);
    if (instruction->vector == 1) continue;
    Row copy = sim_ptx_temporary(decoder, values[i] & ROW_WIDE); // the two vectors may overlap
    sim_ptx_emit_move(decoder, copy, values[i]);
    values[i] = copy;
  }
  for (unsigned i = 0; i < instruction->vector; i++)
    sim_ptx_emit_move(decoder, sim_ptx_result(decoder, element_of(to, i), type), values[i]);
}

static const uint64_t windows[] = {
    [PTX_SHARED] = SHARED_WINDOW, [PTX_LOCAL] = LOCAL_WINDOW, [PTX_PARAM] = PARAM_WINDOW};

static void decode_cvta(Decoder *decoder) {
  const PtxInstruction *instruction = decoder->instruction;
  if (type_bits(instruction->types[0]) != 64 || !instruction->spaces[0])
    sim_ptx_unsupported(decoder);
  PtxSpace space = instruction->spaces[0];
  if (space == PTX_PARAM && !decoder->function->source->is_kernel) space = PTX_LOCAL;
  uint64_t window = instruction->opcode == PTX_CVTA ? windows[space] : -windows[space];
  Row from = sim_ptx_source(decoder, &decoder->operands[1], PTX_U64);
  sim_ptx_emit_rows(decoder, "add.s64", sim_ptx_result(decoder, &decoder->operands[0], PTX_U64),
                    from, sim_ptx_constant(decoder, window, true));
}

static void test_space(Warp *warp, const Op *op) {
  EACH_LANE (lane, warp->lanes) {
    uint64_t address = lane_read(warp->frame, op->rows[1], lane);
    PtxSpace space = sim_ptx_classify(address);
    SimRegion region;
    if (space == PTX_GLOBAL &&
        sim_memory_find(&warp->block->run->machine->memory, address, &region) &&
        region.kind == SIM_REGION_CONSTANT)
      space = PTX_CONST;
    lane_write(warp->frame, op->rows[0], lane, predicate(space == op->space));
  }
}

bool sim_ptx_decode_move(Decoder *decoder) {
  switch (decoder->instruction->opcode) {
  case PTX_MOV: decode_mov(decoder); return true;
  case PTX_CVTA:
  case PTX_CVTA_TO: decode_cvta(decoder); return true;
  case PTX_ISSPACEP: {
    Op op = {OP_ACTION, .space = decoder->instruction->spaces[0], .action = test_space};
    Row address = sim_ptx_source(decoder, &decoder->operands[1], PTX_U64);
    EMIT(decoder, op, sim_ptx_result(decoder, &decoder->operands[0], PTX_PRED), address);
    return true;
  }
  default: return false;
  }
}
