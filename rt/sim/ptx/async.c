// cp.async. A copy lands as late as PTX allows, so that code which forgets to wait goes wrong.
#include <stdlib.h>

#include "rt/sim/ptx/decode.h"

enum { DESTINATION, SOURCE, SOURCE_BYTES, SOURCE_OFFSET }; // the rows

static void start_copy(Warp *warp, const Op *op) {
  if (warp->copy_count + LANES > warp->copy_capacity) {
    uint32_t capacity = warp->copy_capacity * 2 + LANES;
    AsyncCopy *copies = reallocarray(warp->copies, capacity, sizeof *copies);
    if (!copies)
      SIM_PTX_FAIL(warp, first_lane(warp->lanes), SIM_OUT_OF_RESOURCES, "no memory for cp.async");
    warp->copies = copies;
    warp->copy_capacity = capacity;
  }
  EACH_LANE (lane, warp->lanes) {
    AsyncCopy *copy = &warp->copies[warp->copy_count++];
    *copy = (AsyncCopy){op, lane, warp->copy_groups[lane],
                        lane_address(warp, op->rows[DESTINATION], op->immediate, lane)};
    uint32_t bytes = lane_read(warp->frame, op->rows[SOURCE_BYTES], lane);
    if (op->negated) bytes = bytes ? 0 : op->size;
    if (bytes > op->size)
      SIM_PTX_FAIL(warp, lane, SIM_ILLEGAL_INSTRUCTION, "cp.async of %u bytes reads %u", op->size,
                   bytes);
    uint64_t from = lane_address(warp, op->rows[SOURCE],
                                 (int64_t)lane_read(warp->frame, op->rows[SOURCE_OFFSET], 0), lane);
    for (uint32_t done = 0, step = bytes == op->size ? bytes : 1; done < bytes; done += step)
      memcpy(copy->data + done,
             sim_ptx_reach(warp, lane, (Access){PTX_GLOBAL, from + done, step, SIM_READ}), step);
  }
}

// Lands the lanes' copies, but for their newest committed groups. -1 lands the uncommitted too.
void sim_ptx_finish_copies(Warp *warp, uint32_t lanes, int64_t groups_left) {
  const Op *waiting = warp->op;
  uint32_t kept = 0;
  for (const AsyncCopy *copy = warp->copies; copy < warp->copies + warp->copy_count; copy++) {
    if (!(lanes >> copy->lane & 1) || warp->copy_groups[copy->lane] - copy->group <= groups_left) {
      warp->copies[kept++] = *copy;
      continue;
    }
    warp->op = copy->op;
    Access access = {PTX_SHARED, copy->address, copy->op->size, SIM_WRITE, copy->data};
    memcpy(sim_ptx_reach(warp, copy->lane, access), copy->data, access.size);
  }
  warp->copy_count = kept;
  warp->op = waiting;
}

static void commit(Warp *warp, const Op *op) {
  (void)op;
  EACH_LANE (lane, warp->lanes) warp->copy_groups[lane]++;
}

static void wait_for_groups(Warp *warp, const Op *op) {
  sim_ptx_finish_copies(warp, warp->lanes, op->immediate);
}

static void decode_copy(Decoder *decoder) {
  const PtxInstruction *instruction = decoder->instruction;
  const PtxOperand *operands = decoder->operands;
  uint64_t size = operands[2].value;
  if (operands[2].kind != PTX_OPERAND_INTEGER || (size != 4 && size != 8 && size != 16))
    sim_ptx_refuse(decoder, "cp.async must copy 4, 8 or 16 bytes");
  Op op = {OP_ACTION, .size = size, .action = start_copy}, from;
  bool limited = instruction->operand_count > 3U + ptx_has(instruction, PTX_MOD_L2_CACHE_HINT);
  op.negated = limited && operands[3].kind == PTX_OPERAND_REGISTER && // "ignore the source"
               decoder->function->source->registers.items[operands[3].index].type == PTX_PRED;
  Row rows[] = {
      sim_ptx_address(decoder, &operands[0], PTX_SHARED, &op),
      sim_ptx_address(decoder, &operands[1], PTX_GLOBAL, &from),
      sim_ptx_source(decoder, &operands[2 + limited], op.negated ? PTX_PRED : PTX_U32),
      sim_ptx_constant(decoder, operands[1].value, true),
  };
  sim_ptx_emit(decoder, op, rows, COUNT_OF(rows));
}

bool sim_ptx_decode_async(Decoder *decoder) {
  Op wait = {OP_ACTION, .action = wait_for_groups};
  switch (decoder->instruction->opcode) {
  case PTX_CP_ASYNC: decode_copy(decoder); return true;
  case PTX_CP_ASYNC_COMMIT_GROUP:
    EMIT(decoder, ((Op){OP_ACTION, .action = commit}), 0);
    return true;
  case PTX_CP_ASYNC_WAIT_ALL: EMIT(decoder, ((Op){OP_ACTION, .action = commit}), 0); break;
  case PTX_CP_ASYNC_WAIT_GROUP:
    if (decoder->operands[0].kind != PTX_OPERAND_INTEGER)
      sim_ptx_refuse(decoder, "cp.async.wait_group needs a constant");
    wait.immediate = (uint32_t)decoder->operands[0].value;
    break;
  default: return false;
  }
  EMIT(decoder, wait, 0);
  return true;
}
