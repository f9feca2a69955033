// Atomic updates, and the barrier objects that live in shared memory.
#include "rt/sim/float.h"
#include "rt/sim/ptx/decode.h"
#include "rt/sim/ptx/window.h"

enum { ADDRESS, RESULT, OPERAND, REPLACEMENT }; // the rows

static uint64_t combine_floats(const Op *op, uint64_t old, uint64_t operand, bool in_shared) {
  static const PtxInstruction forms[] = {{PTX_ADD}, {PTX_MIN}, {PTX_MAX}};
  // Hardware flushes single-precision denormals in global memory only.
  bool flush = op->type == PTX_F32 && !in_shared;
  Op arithmetic = {.type = op->type, .count = 2, .flush = flush};
  arithmetic.source = &forms[op->mode == PTX_MOD_ADD ? 0 : op->mode == PTX_MOD_MIN ? 1 : 2];
  return sim_ptx_float(&arithmetic, (uint64_t[4]){old, operand});
}

INLINED uint64_t combine_integers(const Op *op, uint64_t old, uint64_t operand,
                                  uint64_t replacement) {
  unsigned bits = op->size * 8;
  operand &= low_bits(bits);
  bool less =
      is_signed(op->type) ? sign_extend(old, bits) < sign_extend(operand, bits) : old < operand;
  switch (op->mode) {
  case PTX_MOD_ADD: return old + operand;
  case PTX_MOD_AND: return old & operand;
  case PTX_MOD_OR: return old | operand;
  case PTX_MOD_XOR: return old ^ operand;
  case PTX_MOD_MIN: return less ? old : operand;
  case PTX_MOD_MAX: return less ? operand : old;
  case PTX_MOD_INC: return less ? old + 1 : 0;
  case PTX_MOD_DEC: return old == 0 || old > operand ? operand : old - 1;
  case PTX_MOD_CAS: return old == operand ? replacement : old;
  default: return operand;
  }
}

static char *reach_word(Warp *warp, const Op *op, unsigned lane, SimAccessKind kind) {
  uint64_t address = lane_address(warp, op->rows[ADDRESS], op->immediate, lane);
  return sim_ptx_reach(warp, lane, (Access){op->space, address, op->size, kind});
}

typedef struct Update {
  const Op *op;
  const Frame *frame;
  const SimView *view;
  char *words[LANES];
} Update;

INLINED uint64_t combine(const void *context, unsigned lane, uint64_t old) {
  const Update *update = context;
  const Op *op = update->op;
  uint64_t operand = lane_read(update->frame, op->rows[OPERAND], lane);
  if (!is_float(op->type))
    return combine_integers(op, old, operand,
                            lane_read(update->frame, op->rows[REPLACEMENT], lane));
  bool in_shared =
      (uintptr_t)update->words[lane] - (uintptr_t)update->view->shared < update->view->shared_bytes;
  if (op->mode == PTX_MOD_ADD && op->type == PTX_F64)
    return sim_f64_bits(sim_f64(old) + sim_f64(operand));
  if (op->mode != PTX_MOD_ADD || op->type != PTX_F32)
    return combine_floats(op, old, operand, in_shared);
  float a = sim_f32(old), b = sim_f32(operand);
  float sum = in_shared ? a + b : sim_flush_f32(sim_flush_f32(a) + sim_flush_f32(b));
  return isnan(sum) ? INT32_MAX : sim_f32_bits(sum);
}

VECTORISED static void update_words(Warp *warp, const Op *op) {
  SimView *view = &warp->block->view;
  Update update;
  update.op = op, update.frame = warp->frame, update.view = view;
  Reach reach;
  reach_together(warp, op, true, &reach);
  if (view->races || reach.window.lane_stride) reach.strays = ALL_LANES;
  EACH_LANE (lane, warp->lanes) {
    uint32_t place = reach.offsets[lane] + reach.window.bias;
    bool plain =
        !(reach.strays >> lane & 1) && sim_window_holds(&reach.window, place, op->size, op->size);
    update.words[lane] = plain ? reach.window.data + place : reach_word(warp, op, lane, SIM_UPDATE);
  }
  uint64_t olds[LANES];
  sim_update(view, update.words, warp->lanes, op->size, combine, &update, olds);
  if (op->source->opcode == PTX_ATOM)
    EACH_LANE (lane, warp->lanes) lane_write(warp->frame, op->rows[RESULT], lane, olds[lane]);
  warp->polled |= op->polls;
}

static void decode_update(Decoder *decoder) {
  const PtxInstruction *instruction = decoder->instruction;
  bool has_result = instruction->opcode == PTX_ATOM;
  const PtxOperand *operands = decoder->operands + has_result, sink = {PTX_OPERAND_SINK};
  Op op = {OP_ACTION, .type = instruction->types[0], .strong = true, .action = update_words};
  op.mode = ptx_modifier(instruction, PTX_CLASS_OPERATION);
  op.size = type_bits(op.type) / 8;
  bool swaps = op.mode == PTX_MOD_CAS;
  bool suits_floats = op.mode == PTX_MOD_ADD || op.mode == PTX_MOD_MIN || op.mode == PTX_MOD_MAX;
  if (!op.mode || op.size < 2 || op.size > 8 || (is_float(op.type) && !suits_floats) ||
      instruction->operand_count < 2U + has_result + swaps) {
    sim_ptx_unsupported(decoder);
    return;
  }
  Row address = sim_ptx_address(decoder, &operands[0], instruction->spaces[0], &op);
  for (unsigned i = 0; i < instruction->vector; i++, op.immediate += op.size) {
    const PtxOperand *result = has_result ? element_of(&decoder->operands[0], i) : &sink;
    op.polls =
        result->kind == PTX_OPERAND_REGISTER && bitset_has(decoder->read_registers, result->index);
    Row operand = sim_ptx_source(decoder, element_of(&operands[1], i), op.type);
    Row replacement = swaps ? sim_ptx_source(decoder, &operands[2], op.type) : operand;
    EMIT(decoder, op, address, sim_ptx_result(decoder, result, op.type), operand, replacement);
  }
}

// The state of an mbarrier. PTX keeps it opaque.
typedef struct Mbarrier {
  uint64_t pending : 20, expected : 20, phase : 24;
} Mbarrier;

static void arrive(Warp *warp, unsigned lane, Mbarrier *barrier, uint32_t count) {
  if (count > barrier->pending)
    SIM_PTX_FAIL(warp, lane, SIM_LAUNCH_FAILURE, "more arrivals than this mbarrier expects");
  barrier->pending -= count;
  if (barrier->pending) return;
  barrier->pending = barrier->expected;
  barrier->phase++;
}

static void use_mbarrier(Warp *warp, const Op *op) {
  PtxOpcode opcode = op->source->opcode;
  // Copies are made to finish at once, so theirs is an ordinary arrival or, with no .noinc, none.
  if (opcode == PTX_CP_ASYNC_MBARRIER_ARRIVE) sim_ptx_finish_copies(warp, warp->lanes, -1);
  EACH_LANE (lane, warp->lanes) {
    SimAccessKind kind = opcode == PTX_MBARRIER_INIT ? SIM_WRITE
                         : op->polls                 ? SIM_READ
                                                     : SIM_UPDATE;
    Mbarrier *barrier = (Mbarrier *)reach_word(warp, op, lane, kind);
    uint64_t operand = lane_read(warp->frame, op->rows[OPERAND], lane), result = barrier->phase;
    if (opcode == PTX_MBARRIER_INIT) {
      *barrier = (Mbarrier){operand, operand};
    } else if (op->polls) {
      result = predicate(op->mode == PTX_MOD_PARITY ? (result ^ operand) & 1 : result != operand);
    } else {
      if (opcode == PTX_MBARRIER_ARRIVE_DROP) barrier->expected -= operand;
      if (opcode != PTX_CP_ASYNC_MBARRIER_ARRIVE || op->mode == PTX_MOD_NOINC)
        arrive(warp, lane, barrier, operand);
    }
    warp->block->view.changes += !op->polls;
    lane_write(warp->frame, op->rows[RESULT], lane, result);
  }
  warp->polled |= op->polls;
}

static void decode_mbarrier(Decoder *decoder, PtxType result_type) {
  const PtxInstruction *instruction = decoder->instruction;
  uint32_t at = result_type != PTX_NO_TYPE;
  Op op = {OP_ACTION, .size = 8, .strong = true, .action = use_mbarrier};
  op.mode = ptx_modifier(instruction, PTX_CLASS_BARRIER);
  op.polls = result_type == PTX_PRED;
  Row address = sim_ptx_address(decoder, &decoder->operands[at], instruction->spaces[0], &op);
  Row result = at ? sim_ptx_result(decoder, &decoder->operands[0], result_type)
                  : sim_ptx_temporary(decoder, false);
  PtxType type = op.polls && op.mode != PTX_MOD_PARITY ? PTX_B64 : PTX_U32;
  Row operand = instruction->operand_count > at + 1
                    ? sim_ptx_source(decoder, &decoder->operands[at + 1], type)
                    : sim_ptx_constant(decoder, 1, false);
  EMIT(decoder, op, address, result, operand);
}

bool sim_ptx_decode_atomic(Decoder *decoder) {
  switch (decoder->instruction->opcode) {
  case PTX_ATOM:
  case PTX_RED: decode_update(decoder); return true;
  case PTX_MBARRIER_INIT:
  case PTX_CP_ASYNC_MBARRIER_ARRIVE: decode_mbarrier(decoder, PTX_NO_TYPE); return true;
  case PTX_MBARRIER_ARRIVE:
  case PTX_MBARRIER_ARRIVE_DROP: decode_mbarrier(decoder, PTX_B64); return true;
  case PTX_MBARRIER_TEST_WAIT:
  case PTX_MBARRIER_TRY_WAIT: decode_mbarrier(decoder, PTX_PRED); return true;
  case PTX_MBARRIER_INVAL: return true;
  default: return false;
  }
}
