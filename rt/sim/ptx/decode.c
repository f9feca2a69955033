// Decodes a function block by block. A guard becomes a branch over its instruction, and every way
// back to a loop's header goes through one latch at the loop's end, where its lanes meet.
#include "rt/sim/ptx/decode.h"

// A branch or jump whose distance is not known yet.
typedef struct Link {
  uint32_t op, block;
  bool to_latch;
} Link;

typedef struct Layout {
  Decoder decoder;
  Arena scratch;
  CodeOrder code;
  uint32_t position;          // of the block being decoded
  uint32_t *starts, *latches; // operations, by block
  VEC(Link) links;
  VEC(uint32_t) open_loops;
  uint32_t first_temporary;
} Layout;

static void refused(Warp *warp, const Op *op) {
  SIM_PTX_FAIL(warp, first_lane(warp->lanes), SIM_ILLEGAL_INSTRUCTION, "%s",
               (const char *)op->detail);
}

// Followed by one jump for each target.
static bool branch_by_index(Warp *warp, const Op *op) {
  EACH_LANE (lane, warp->lanes) {
    uint32_t index = lane_read(warp->frame, op->rows[0], lane);
    if (index >= op->immediate)
      SIM_PTX_FAIL(warp, lane, SIM_INVALID_PC, "brx.idx has no target %u", index);
    const Op *jump = op + 1 + index;
    sim_ptx_park(warp, jump + jump->immediate, warp->frame, 1U << lane, GROUP_READY);
  }
  return false;
}

static void emit_transfer(Layout *layout, Op op, Row condition, uint32_t block) {
  bool backward = layout->code.blocks.items[block].position <= layout->position;
  VEC_PUSH(&layout->scratch, layout->links, {layout->decoder.ops.count, block, backward});
  op.boundary = op.kind == OP_JUMP;
  EMIT(&layout->decoder, op, condition);
}

static void emit_branch(Layout *layout, Op op, Row condition, const PtxOperand *label) {
  emit_transfer(layout, op, condition, layout->code.block_at[label->index]);
}

static void decode_unguarded(Layout *layout) {
  static bool (*const families[])(Decoder *) = {
      sim_ptx_decode_arithmetic, sim_ptx_decode_move,   sim_ptx_decode_load_store,
      sim_ptx_decode_call,       sim_ptx_decode_atomic, sim_ptx_decode_collective,
      sim_ptx_decode_barrier,    sim_ptx_decode_async,  sim_ptx_decode_matrix,
  };
  Decoder *decoder = &layout->decoder;
  const PtxOperand *operands = decoder->operands;
  if (decoder->instruction->opcode == PTX_BRA) {
    emit_branch(layout, (Op){OP_JUMP}, 0, &operands[0]);
  } else if (decoder->instruction->opcode == PTX_BRX_IDX) {
    Op op = {OP_CONTROL, .control = branch_by_index, .immediate = operands[1].count};
    EMIT(decoder, op, sim_ptx_source(decoder, &operands[0], PTX_U32));
    for (uint32_t i = 0; i < operands[1].count; i++)
      emit_branch(layout, (Op){OP_JUMP}, 0, &operands[1].elements[i]);
  } else {
    unsigned family = 0;
    while (family < COUNT_OF(families) && !families[family](decoder)) family++;
    if (family == COUNT_OF(families)) sim_ptx_unsupported(decoder);
  }
  VEC_EACH (op, decoder->afterwards) VEC_PUSH(decoder->arena, decoder->ops, *op);
}

static void decode_instruction(Layout *layout, const PtxInstruction *instruction) {
  Decoder *decoder = &layout->decoder;
  decoder->instruction = instruction;
  decoder->operands = instruction->operands;
  decoder->next_temporary = layout->first_temporary;
  decoder->afterwards.count = 0;
  decoder->refusal = NULL;
  const PtxOperand *guard = &instruction->guard;
  uint32_t first = decoder->ops.count, first_link = layout->links.count;
  bool skippable = guard->kind && instruction->opcode != PTX_BRA;
  if (skippable)
    EMIT(decoder, ((Op){OP_BRANCH, .negated = !guard->negated}), decoder->registers[guard->index]);
  if (guard->kind && !skippable)
    emit_branch(layout, (Op){OP_BRANCH, .negated = guard->negated},
                decoder->registers[guard->index], &instruction->operands[0]);
  else
    decode_unguarded(layout);

  if (decoder->refusal) {
    decoder->ops.count = first + skippable;
    layout->links.count = first_link;
    EMIT(decoder, ((Op){OP_ACTION, .action = refused, .detail = decoder->refusal}), 0);
  }
  if (decoder->ops.count == first) EMIT(decoder, ((Op){OP_JUMP, .immediate = 1}), 0);
  if (skippable) decoder->ops.items[first].immediate = decoder->ops.count - first;
  if (skippable || decoder->refusal) decoder->first_in_line = decoder->ops.count;
  decoder->ops.items[first].weight = 1;
}

static void decode_block(Layout *layout, uint32_t index) {
  Decoder *decoder = &layout->decoder;
  const CodeBlock *blocks = layout->code.blocks.items, *block = &blocks[index];
  layout->starts[index] = decoder->first_in_line = decoder->ops.count;
  if (block->loop_end) VEC_PUSH(&layout->scratch, layout->open_loops, index);
  for (uint32_t i = block->first; i < block->end; i++)
    decode_instruction(layout, &decoder->function->source->instructions.items[i]);

  uint32_t next = layout->position + 1;
  bool ends_loop =
      layout->open_loops.count && blocks[VEC_LAST(layout->open_loops)].loop_end <= next;
  if (block->first == block->end)
    EMIT(decoder, ((Op){OP_CONTROL, .control = sim_ptx_return}), 0);
  else if (sim_ptx_falls_through(decoder->instruction) && (ends_loop || block[1].position != next))
    emit_transfer(layout, (Op){OP_JUMP}, 0, index + 1);

  while (layout->open_loops.count && blocks[VEC_LAST(layout->open_loops)].loop_end <= next) {
    uint32_t header = VEC_POP(layout->open_loops);
    layout->latches[header] = decoder->ops.count;
    int64_t distance = (int64_t)layout->starts[header] - decoder->ops.count;
    EMIT(decoder, ((Op){OP_LATCH, .boundary = true, .immediate = distance}), 0);
  }
  decoder->ops.items[layout->starts[index]].boundary = true;
}

void sim_ptx_decode_function(Kernel *kernel, Function *function) {
  Compilation *compilation = &kernel->module->compilation;
  const PtxFunction *source = function->source;
  Layout layout = {{kernel, kernel->module, &compilation->arena, function},
                   compilation_scratch(compilation)};
  Decoder *decoder = &layout.decoder;
  layout.code = sim_ptx_order_blocks(&layout.scratch, source);
  sim_ptx_place_registers(decoder, &layout.scratch, &layout.code);
  layout.first_temporary = decoder->next_temporary;
  if (!source->is_kernel)
    function->signature =
        sim_ptx_decode_signature(decoder, source->results.items, source->results.count,
                                 source->parameters.items, source->parameters.count);

  layout.starts = ARENA_ARRAY(&layout.scratch, uint32_t, layout.code.blocks.count);
  layout.latches = ARENA_ARRAY(&layout.scratch, uint32_t, layout.code.blocks.count);
  for (; layout.position < layout.code.count; layout.position++)
    decode_block(&layout, layout.code.order[layout.position]);
  VEC_EACH (link, layout.links)
    decoder->ops.items[link->op].immediate =
        (link->to_latch ? layout.latches : layout.starts)[link->block] - link->op;
  function->ops = decoder->ops.items;
  arena_clear(&layout.scratch);
}
