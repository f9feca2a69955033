// Loads, stores and fences. The rows are the address, then each element.
#include <stdatomic.h>

#include "rt/sim/ptx/decode.h"
#include "rt/sim/ptx/window.h"

enum { WIDEST_ACCESS = 32 };

static void transfer_one_by_one(Warp *warp, const Op *op, uint32_t lanes) {
  SimShape shape = {op->size, op->count, .loads = !op->writes};
  EACH_LANE (lane, lanes) {
    char data[WIDEST_ACCESS];
    for (unsigned i = 0; i < op->count && !shape.loads; i++)
      sim_move_element(shape, row_in(warp->frame, op->rows[1 + i]), lane, data + i * op->size);
    char *at =
        sim_ptx_reach(warp, lane,
                      (Access){op->space, lane_address(warp, op->rows[0], op->immediate, lane),
                               op->size * op->count, shape.loads ? SIM_READ : SIM_WRITE,
                               shape.loads ? NULL : data});
    for (unsigned i = 0; i < op->count; i++)
      sim_move_element(shape, row_in(warp->frame, op->rows[1 + i]), lane, at + i * op->size);
  }
}

static void transfer_slowly(Warp *warp, const Op *op) {
  transfer_one_by_one(warp, op, warp->lanes);
  warp->polled |= op->polls;
}

VECTORISED static void transfer(Warp *warp, const Op *op) {
  Reach reach;
  reach_together(warp, op, op->writes, &reach);
  void *rows[4];
  rows[0] = row_in(warp->frame, op->rows[1]);
  for (unsigned i = 1; i < op->count; i++) rows[i] = row_in(warp->frame, op->rows[1 + i]);
  warp->polled |= op->polls;
  uint32_t left =
      reach.strays | op->transfer(&reach.window, reach.offsets, warp->lanes & ~reach.strays, rows,
                                  op->size * op->count);
  if (left) transfer_one_by_one(warp, op, left);
}

// The commonest of all: words of shared memory, by a 32-bit address. With `again`, an earlier
// operation has looked for the runs.
INLINED void transfer_shared(Warp *warp, const Op *op, unsigned count, bool loads, bool again) {
  const SimView *view = &warp->block->view;
  const SimShape shape = {4, count, 4 * count, loads};
  const SimWindow window = {view->shared, view->shared_bytes, op->immediate};
  SimRuns *runs = &warp->runs[op->runs];
  if (warp->lanes != ALL_LANES ||
      !(again ? runs->found : sim_find_runs(row_in(warp->frame, op->rows[0]), shape, runs)) ||
      !sim_runs_fit(&window, runs, shape)) {
    transfer(warp, op);
    return;
  }
  void *rows[4];
  SIM_EACH_ELEMENT (i)
    rows[i] =
        loads ? result_in(warp->frame, op->rows[1 + i]) : row_in(warp->frame, op->rows[1 + i]);
  sim_move_runs(&window, runs, shape, rows);
}

#define DEFINE_SHARED(name, ...)                                                                   \
  VECTORISED static void name(Warp *warp, const Op *op) { transfer_shared(warp, op, __VA_ARGS__); }
DEFINE_SHARED(store_word, 1, false, false)
DEFINE_SHARED(load_word, 1, true, false)
DEFINE_SHARED(load_word_again, 1, true, true)
DEFINE_SHARED(load_two, 2, true, false)
DEFINE_SHARED(load_two_again, 2, true, true)
DEFINE_SHARED(load_four, 4, true, false)
DEFINE_SHARED(load_four_again, 4, true, true)

static Action *const shared_loads[][2] = {[1] = {load_word, load_word_again},
                                          [2] = {load_two, load_two_again},
                                          [4] = {load_four, load_four_again}};

// A like load from the same address whose runs are still kept, or null.
static const Op *earlier_load(const Decoder *decoder, const Op *load, Row address) {
  enum { LOOK_BACK = 32 };
  uint32_t taken = 0, count = decoder->ops.count;
  for (uint32_t i = count; i-- > decoder->first_in_line && count - i <= LOOK_BACK;) {
    const Op *op = &decoder->ops.items[i];
    if (op->kind == OP_ROWS && op->rows[0] != address) continue;
    if (op->kind != OP_ACTION || !op->keeps_runs) return NULL;
    for (unsigned n = 1; n <= op->count && !op->writes; n++)
      if (op->rows[n] == address) return NULL;
    if (op->rows[0] == address && op->count == load->count && !op->writes)
      return taken >> op->runs & 1 ? NULL : op;
    taken |= 1U << op->runs;
  }
  return NULL;
}

// One word of the kernel's arguments, which is the same for every lane.
static void load_argument(Warp *warp, const Op *op) {
  const char *data = (const char *)warp->block->run->launch->arguments +
                     lane_address(warp, op->rows[0], op->immediate, 0);
  sim_ptx_broadcast(warp, op->rows[1],
                    op->size == 8 ? *(const uint64_t *)data : *(const uint32_t *)data);
}

static void fence(Warp *warp, const Op *op) {
  (void)warp, (void)op;
  atomic_thread_fence(memory_order_seq_cst);
}

static bool is_argument(const Decoder *decoder, const Op *op, Row address) {
  if (op->space != PTX_PARAM || address & ROW_FLAGS || op->size < 4 || op->count > 1) return false;
  uint32_t offset = lane_read(&(Frame){0}, address, 0) + op->immediate;
  return (uint64_t)offset + op->size <= decoder->kernel->public.parameter_bytes &&
         offset % op->size == 0;
}

static Action *choose_action(Decoder *decoder, Op *op, Row address) {
  if (!op->writes && is_argument(decoder, op, address)) return load_argument;
  if (!op->transfer || decoder->module->machine->checking) return transfer_slowly;
  if (op->space != PTX_SHARED || address & ROW_WIDE || op->size != 4 || op->polls) return transfer;
  if (op->writes && op->count > 1) return transfer;
  const Op *earlier = op->writes ? NULL : earlier_load(decoder, op, address);
  op->keeps_runs = true;
  op->runs = earlier ? earlier->runs : decoder->runs_used++ % SIM_KEPT_RUNS;
  return op->writes ? store_word : shared_loads[op->count][earlier != NULL];
}

static void decode_access(Decoder *decoder, bool is_store) {
  const PtxInstruction *instruction = decoder->instruction;
  PtxModifier order = ptx_modifier(instruction, PTX_CLASS_ORDER);
  Op op = {OP_ACTION, .type = instruction->types[0], .count = instruction->vector,
           .writes = is_store};
  op.size = type_bits(op.type) / 8;
  op.strong = (order && order != PTX_MOD_WEAK) || ptx_has(instruction, PTX_MOD_CV);
  op.polls = !is_store && (op.strong || ptx_has(instruction, PTX_MOD_CG));
  if (!op.size || op.size > 8 || op.size * op.count > WIDEST_ACCESS) sim_ptx_unsupported(decoder);

  Row rows[9] = {
      sim_ptx_address(decoder, &decoder->operands[!is_store], instruction->spaces[0], &op)};
  for (unsigned i = 0; i < op.count; i++)
    rows[1 + i] = (is_store ? sim_ptx_source : sim_ptx_result)(
        decoder, element_of(&decoder->operands[is_store], i), op.type);
  if (is_store && (op.space == PTX_GLOBAL || op.space == PTX_GENERIC)) op.kind = OP_STORE;
  op.transfer = sim_transfer_for((SimShape){op.size, op.count, .loads = !is_store});
  op.action = choose_action(decoder, &op, rows[0]);
  if (order == PTX_MOD_RELEASE) EMIT(decoder, ((Op){OP_ACTION, .action = fence}), 0);
  sim_ptx_emit(decoder, op, rows, 1 + op.count);
  for (unsigned i = 1; i <= op.count && !is_store && op.size < 4 && is_signed(op.type); i++)
    sim_ptx_emit_rows(decoder, op.size == 1 ? "cvt.s32.s8" : "cvt.s32.s16", rows[i], rows[i], 0);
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
