// Frames, calls, returns, and the ways in which a thread ends.
#include <inttypes.h>
#include <stdlib.h>

#include "rt/sim/ptx/decode.h"

enum { STACK_LIMIT = 512 << 10, DEPTH_LIMIT = 1 << 14 }; // for a thread

// Local addresses are offsets, so a stack can move when it grows.
static void grow_stack(Warp *warp, uint32_t lanes, uint64_t top) {
  if (top <= warp->stack_stride) return;
  if (top > STACK_LIMIT)
    SIM_PTX_FAIL(warp, first_lane(lanes), SIM_STACK_OVERFLOW,
                 "stack overflow: a thread needs over %d KiB of local memory", STACK_LIMIT >> 10);
  // An odd number of cache lines keeps the lanes in different sets.
  uint32_t stride = align_up(MAX_OF(top, warp->stack_stride * 2), 64) | 64;
  char *stack = calloc(LANES, stride);
  if (!stack) SIM_PTX_FAIL(warp, first_lane(lanes), SIM_OUT_OF_RESOURCES, "no memory for stacks");
  for (unsigned i = 0; warp->stack && i < LANES; i++)
    memcpy(stack + (size_t)i * stride, local_memory(warp, i), warp->stack_stride);
  free(warp->stack);
  warp->stack = stack;
  warp->stack_stride = stride;
}

Frame *sim_ptx_push_frame(Warp *warp, const Function *function, Frame *caller, uint32_t lanes) {
  uint32_t base = caller ? align_up(caller->local_top, function->local_alignment) : 0;
  uint32_t depth = caller ? caller->depth + 1 : 0;
  if (depth > DEPTH_LIMIT)
    SIM_PTX_FAIL(warp, first_lane(lanes), SIM_STACK_OVERFLOW,
                 "stack overflow: calls are nested over %d deep", DEPTH_LIMIT);
  grow_stack(warp, lanes, (uint64_t)base + function->local_bytes);
  Frame **spare = &warp->block->spare_frames[function->source->index], *frame = *spare;
  if (frame) {
    *spare = frame->caller;
  } else {
    size_t size = sizeof *frame + function->register_bytes;
    frame = aligned_alloc(_Alignof(Frame), size);
    if (!frame) SIM_PTX_FAIL(warp, first_lane(lanes), SIM_OUT_OF_RESOURCES, "no memory for a call");
    memset(frame, 0, size);
  }
  *frame = (Frame){function, caller, warp->op, lanes, depth, base, base + function->local_bytes};
  return frame;
}

// Returns the caller.
static Frame *leave_frame(Warp *warp, Frame *frame, uint32_t lanes) {
  Frame *caller = frame->caller;
  frame->lanes &= ~lanes;
  if (!frame->lanes) {
    Frame **spare = &warp->block->spare_frames[frame->function->source->index];
    frame->caller = *spare;
    *spare = frame;
  }
  return caller;
}

void sim_ptx_drop_lanes(Warp *warp, Frame *frame, uint32_t lanes) {
  while (frame) frame = leave_frame(warp, frame, lanes);
}

// From one lane's bytes to the next's.
static size_t slot_step(const Warp *warp, Slot slot) {
  return !slot.row ? warp->stack_stride : slot.row & ROW_WIDE ? 8 : 4;
}

static char *slot_bytes(const Warp *warp, const Frame *frame, Slot slot, unsigned lane) {
  char *first = slot.row ? row_in(frame, slot.row) : warp->stack + frame->local_base + slot.offset;
  return first + lane * slot_step(warp, slot);
}

uint64_t sim_ptx_read_slot(const Warp *warp, Slot slot, unsigned lane) {
  uint64_t value = 0;
  memcpy(&value, slot_bytes(warp, warp->frame, slot, lane), MIN_OF(slot.size, sizeof value));
  return value;
}

void sim_ptx_write_slot(Warp *warp, Slot slot, unsigned lane, uint64_t value) {
  memcpy(slot_bytes(warp, warp->frame, slot, lane), &value, MIN_OF(slot.size, sizeof value));
}

static void pass(Warp *warp, uint32_t lanes, const Frame *from, const Slot *sources, Frame *to,
                 const Slot *destinations, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    uint32_t size = MIN_OF(sources[i].size, destinations[i].size);
    if (!size) continue;
    char *into = slot_bytes(warp, to, destinations[i], 0);
    const char *out_of = slot_bytes(warp, from, sources[i], 0);
    size_t to_step = slot_step(warp, destinations[i]), from_step = slot_step(warp, sources[i]);
    EACH_LANE (lane, lanes) {
      if (size == 4)
        memcpy(into + lane * to_step, out_of + lane * from_step, 4);
      else
        memcpy(into + lane * to_step, out_of + lane * from_step, size);
    }
  }
}

static void enter(Warp *warp, const Op *op, uint64_t address, uint32_t lanes) {
  const Kernel *kernel = warp->block->run->kernel;
  const Signature *call = op->detail;
  uint64_t index = (address - FUNCTION_WINDOW) / FUNCTION_STRIDE;
  bool valid = address % FUNCTION_STRIDE == 0 && index < kernel->module->ptx->functions.count;
  const Function *callee = valid ? kernel->functions[index] : NULL;
  if (!callee || callee->source->is_kernel)
    SIM_PTX_FAIL(warp, first_lane(lanes), SIM_INVALID_PC,
                 "call of 0x%" PRIx64 ", which is not a device function", address);
  if (call->argument_count < callee->signature.argument_count ||
      call->result_count > callee->signature.result_count)
    SIM_PTX_FAIL(warp, first_lane(lanes), SIM_INVALID_PC, "this call does not match '%s'",
                 atom_text(&kernel->module->compilation, callee->source->name));
  Frame *frame = sim_ptx_push_frame(warp, callee, warp->frame, lanes);
  pass(warp, lanes, warp->frame, call->arguments, frame, callee->signature.arguments,
       callee->signature.argument_count);
  sim_ptx_park(warp, callee->ops, frame, lanes, GROUP_READY);
}

static bool call_function(Warp *warp, const Op *op) {
  const uint64_t *targets = row_in(warp->frame, op->rows[0]);
  for (uint32_t rest = warp->lanes; rest;) {
    uint64_t target = targets[first_lane(rest)];
    uint32_t same = 0;
    EACH_LANE (lane, rest) same |= (uint32_t)(targets[lane] == target) << lane;
    enter(warp, op, target, same);
    rest ^= same;
  }
  return false;
}

static bool exit_threads(Warp *warp, const Op *op) {
  (void)op;
  if (warp->copy_count) sim_ptx_finish_copies(warp, warp->lanes, -1);
  sim_ptx_drop_lanes(warp, warp->frame, warp->lanes);
  warp->live &= ~warp->lanes;
  if (warp->live) {
    sim_ptx_settle(warp);
  } else {
    warp->block->live_warps &= ~(1U << warp->number);
    sim_ptx_release_barriers(warp->block);
  }
  return false;
}

bool sim_ptx_return(Warp *warp, const Op *op) {
  Frame *frame = warp->frame;
  if (!frame->caller) return exit_threads(warp, op);
  const Signature *call = frame->call->detail;
  pass(warp, warp->lanes, frame, frame->function->signature.results, frame->caller, call->results,
       call->result_count);
  sim_ptx_park(warp, frame->call + 1, frame->caller, warp->lanes, GROUP_READY);
  leave_frame(warp, frame, warp->lanes);
  return false;
}

static void trap(Warp *warp, const Op *op) {
  (void)op;
  SIM_PTX_FAIL(warp, first_lane(warp->lanes), SIM_LAUNCH_FAILURE, "the thread trapped");
}

// A frame has one top for all its lanes, so each gets as much as the greediest asks for.
static void allocate(Warp *warp, const Op *op) {
  Frame *frame = warp->frame;
  uint64_t base = align_up(frame->local_top, op->immediate), most = 0;
  EACH_LANE (lane, warp->lanes) {
    most = MAX_OF(most, lane_read(frame, op->rows[1], lane));
    lane_write(frame, op->rows[0], lane, base);
  }
  grow_stack(warp, warp->lanes, base + MIN_OF(most, UINT32_MAX));
  frame->local_top = base + most;
}

static void restore_stack(Warp *warp, const Op *op) {
  Frame *frame = warp->frame;
  uint64_t top = frame->local_base + frame->function->local_bytes;
  EACH_LANE (lane, warp->lanes) top = MAX_OF(top, lane_read(frame, op->rows[0], lane));
  if (warp->lanes == frame->lanes) frame->local_top = MIN_OF(top, frame->local_top);
}

static Slot *decode_slots(Decoder *decoder, const PtxOperand *operands, uint32_t count,
                          bool written) {
  Slot *slots = ARENA_ARRAY(decoder->arena, Slot, count);
  for (uint32_t i = 0; i < count; i++) {
    const PtxOperand *operand = &operands[i];
    if (operand->kind == PTX_OPERAND_REGISTER) {
      Row row = decoder->registers[operand->index];
      slots[i] = (Slot){row, 0, row & ROW_WIDE ? 8 : 4};
    } else if (operand->kind == PTX_OPERAND_VARIABLE && operand->variable->space == PTX_PARAM) {
      slots[i] = (Slot){0, decoder->kernel->offsets[operand->variable->index],
                        MIN_OF(operand->variable->size, UINT32_MAX)};
      if ((uint64_t)slots[i].offset + slots[i].size > decoder->function->local_bytes)
        sim_ptx_refuse(decoder, "a kernel's parameter cannot be a call's");
    } else {
      PtxType type = operand->kind == PTX_OPERAND_F32 ? PTX_B32 : PTX_B64;
      Row row = (written ? sim_ptx_result : sim_ptx_source)(decoder, operand, type);
      slots[i] = (Slot){row, 0, type_bits(type) / 8};
    }
  }
  return slots;
}

Signature sim_ptx_decode_signature(Decoder *decoder, const PtxOperand *results,
                                   uint32_t result_count, const PtxOperand *arguments,
                                   uint32_t argument_count) {
  return (Signature){decode_slots(decoder, results, result_count, true),
                     decode_slots(decoder, arguments, argument_count, false), result_count,
                     argument_count};
}

static void decode_call(Decoder *decoder) {
  const PtxOperand *operands = decoder->operands;
  Signature *call = ARENA_NEW(decoder->arena, Signature);
  *call = sim_ptx_decode_signature(decoder, operands[0].elements, operands[0].count,
                                   operands[2].elements, operands[2].count);
  Op op = {OP_CONTROL, .control = call_function, .detail = call};
  if (operands[1].kind == PTX_OPERAND_FUNCTION && !operands[1].function->defined) {
    const char *name = atom_text(&decoder->module->compilation, operands[1].function->name);
    op.kind = OP_ACTION;
    op.action = sim_ptx_find_library_function(name, call);
    if (!op.action) sim_ptx_refuse(decoder, "call of '%s', which is not defined", name);
  }
  EMIT(decoder, op, sim_ptx_source(decoder, &operands[1], PTX_U64));
}

static void decode_allocation(Decoder *decoder) {
  const PtxInstruction *instruction = decoder->instruction;
  const PtxOperand *operands = decoder->operands;
  uint64_t alignment = instruction->operand_count > 2 ? operands[2].value : 1;
  if (!is_power_of_two(alignment) || alignment > STACK_LIMIT) sim_ptx_unsupported(decoder);
  bool saves = instruction->opcode == PTX_STACKSAVE;
  Op op = {OP_ACTION, .action = allocate, .immediate = saves ? 1 : MAX_OF(alignment, 16)};
  Row size = saves ? sim_ptx_constant(decoder, 0, false)
                   : sim_ptx_source(decoder, &operands[1], instruction->types[0]);
  EMIT(decoder, op, sim_ptx_result(decoder, &operands[0], instruction->types[0]), size);
}

bool sim_ptx_decode_call(Decoder *decoder) {
  switch (decoder->instruction->opcode) {
  case PTX_CALL: decode_call(decoder); return true;
  case PTX_RET: EMIT(decoder, ((Op){OP_CONTROL, .control = sim_ptx_return}), 0); return true;
  case PTX_EXIT: EMIT(decoder, ((Op){OP_CONTROL, .control = exit_threads}), 0); return true;
  case PTX_BRKPT:
  case PTX_TRAP: EMIT(decoder, ((Op){OP_ACTION, .action = trap}), 0); return true;
  case PTX_ALLOCA:
  case PTX_STACKSAVE: decode_allocation(decoder); return true;
  case PTX_STACKRESTORE:
    EMIT(decoder, ((Op){OP_ACTION, .action = restore_stack}),
         sim_ptx_source(decoder, &decoder->operands[0], decoder->instruction->types[0]));
    return true;
  default: return false;
  }
}
