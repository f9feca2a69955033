// Turns memcpy, memset, and accesses too wide or too little aligned, into plain loads and stores.
#include "opt/context.h"
#include "opt/repack.h"

enum {
  WIDEST_ACCESS = 16,
  MAX_STRAIGHT_ACCESSES = 32, // a longer copy becomes a loop
  MAX_PARTS = IR_MAX_LANES * 8,
};

typedef struct Expander {
  IrBuilder b;
  const OptAlignments *alignments;
  const IrInst *inst;
} Expander;

// The most bytes that one access through the pointer may move.
static unsigned widest_access(const Expander *e, IrRef pointer, uint64_t align, uint64_t bytes) {
  unsigned enough = e->alignments ? e->alignments->enough[ir_type_of(e->b.fn, pointer)] : 0;
  if (enough && align >= enough) align = WIDEST_ACCESS;
  return 1u << floor_log2(MIN_OF(MIN_OF(align, bytes), WIDEST_ACCESS));
}

// Loads `type`, or stores `value` if there is one, with the attributes of the original.
static IrRef piece_access(Expander *e, IrRef pointer, int64_t offset, uint64_t align, IrType type,
                          IrRef value) {
  IrOperation operation = e->inst->operation;
  operation.op = value ? IR_STORE : IR_LOAD;
  operation.align_log2 = (uint8_t)floor_log2(opt_align_at(align, offset));
  IrRef args[] = {ir_offset(&e->b, pointer, offset), value};
  return ir_build(&e->b, operation, value ? IR_VOID : type, value ? 2 : 1, args);
}

static void split_access(Expander *e, IrRef ref) {
  IrFunction *fn = e->b.fn;
  IrRef pointer = ir_arg(fn, e->inst, 0);
  OptPart whole = {e->inst->op == IR_STORE ? ir_arg(fn, e->inst, 1) : 0};
  IrType type = whole.value ? ir_type_of(fn, whole.value) : e->inst->type;
  uint64_t align = opt_align_of(e->inst);
  unsigned size = ir_bytes(type), lane_size = ir_bytes(ir_scalar(type));
  if (e->inst->order || widest_access(e, pointer, align, size) == size) return;

  OptPart parts[MAX_PARTS];
  uint32_t count = 0;
  for (unsigned offset = 0, step; offset < size; offset += step) {
    step = widest_access(e, pointer, opt_align_at(align, offset), size - offset);
    IrType piece =
        step >= lane_size ? ir_vector(ir_scalar(type), step / lane_size) : opt_words_type(step);
    IrRef value = whole.value ? opt_repack(&e->b, &whole, 1, offset, piece) : 0;
    parts[count++] = (OptPart){piece_access(e, pointer, offset, align, piece, value), offset};
  }
  if (whole.value)
    ir_remove(fn, ref);
  else
    ir_replace(fn, ref, opt_repack(&e->b, parts, count, 0, type));
}

static unsigned widest_move(const Expander *e, uint64_t align, uint64_t bytes) {
  unsigned step = widest_access(e, e->inst->args[0], align, bytes);
  return e->inst->op == IR_MEMCPY ? widest_access(e, e->inst->args[1], align, step) : step;
}

// All the loads come first, so that they are in flight together. `from` is a byte for memset.
static void move_straight(Expander *e, IrRef to, IrRef from, uint64_t start, uint64_t end,
                          uint64_t align) {
  OptPart parts[MAX_STRAIGHT_ACCESSES + 4];
  uint32_t count = 0;
  for (int64_t offset = (int64_t)start, step; offset < (int64_t)end; offset += step) {
    step = widest_move(e, opt_align_at(align, offset), end - (uint64_t)offset);
    IrType type = opt_words_type((unsigned)step);
    IrRef value = e->inst->op == IR_MEMCPY ? piece_access(e, from, offset, align, type, 0)
                                           : opt_repeat_byte(&e->b, from, type);
    parts[count++] = (OptPart){value, offset};
  }
  for (uint32_t i = 0; i < count; i++)
    piece_access(e, to, parts[i].offset, align, 0, parts[i].value);
}

static IrRef advance(IrBuilder *b, IrRef pointer, IrRef bytes) {
  IrType type = ir_type_of(b->fn, pointer);
  if (!ir_is_pointer(type)) return pointer;
  return ir_binary(b, IR_PTRADD, pointer, ir_resize(b, bytes, ir_offset_type(type), false));
}

// Moves the bytes from `start` to `end`, `step` at a time, and leaves the builder after the loop.
static void move_in_loop(Expander *e, IrRef ref, IrRef start, IrRef end, unsigned step) {
  IrBuilder *b = &e->b;
  IrFunction *fn = b->fn;
  IrBlockId after = ir_split_block(fn, ref), body = ir_block_new(fn);
  b->before = 0;
  if (opt_is_const(fn, end))
    ir_jump(b, body);
  else
    ir_branch(b, ir_compare(b, IR_ULT, start, end), body, after);

  b->block = body;
  IrRef done = ir_phi(fn, body, IR_I64);
  IrRef to = advance(b, e->inst->args[0], done), from = advance(b, e->inst->args[1], done);
  move_straight(e, to, from, 0, step, MIN_OF(opt_align_of(e->inst), step));
  IrRef next = ir_binary_imm(b, IR_ADD, done, step);
  ir_branch(b, ir_compare(b, IR_ULT, next, end), body, after);
  ir_inst(fn, done)->args[0] = start;
  ir_inst(fn, done)->args[1] = next;
  *b = ir_builder_before(fn, ref);
}

static void expand_move(Expander *e, IrRef ref) {
  IrFunction *fn = e->b.fn;
  IrRef to = ir_arg(fn, e->inst, 0), from = ir_arg(fn, e->inst, 1), size = ir_arg(fn, e->inst, 2);
  IrRef zero = ir_const(fn, IR_I64, 0);
  uint64_t align = opt_align_of(e->inst), step = widest_move(e, align, WIDEST_ACCESS);
  if (opt_is_const(fn, size)) {
    uint64_t bytes = ir_inst(fn, size)->imm;
    uint64_t looped = bytes / step > MAX_STRAIGHT_ACCESSES ? bytes & -step : 0;
    if (looped) move_in_loop(e, ref, zero, ir_const(fn, IR_I64, looped), (unsigned)step);
    move_straight(e, to, from, looped, bytes, align);
  } else {
    IrRef whole = step > 1 ? ir_binary_imm(&e->b, IR_AND, size, -step) : zero;
    if (step > 1) move_in_loop(e, ref, zero, whole, (unsigned)step);
    move_in_loop(e, ref, whole, size, 1);
  }
  ir_remove(fn, ref);
}

static bool expand_all(IrFunction *fn, const OptAlignments *alignments) {
  uint32_t value_count = fn->value_count;
  // Backwards, so that splitting a block moves each instruction once.
  for (IrBlockId block = fn->blocks.count; block-- > 0;)
    for (IrRef ref = ir_block(fn, block)->last, prev; ref; ref = prev) {
      const IrInst *inst = ir_inst(fn, ref);
      prev = inst->prev;
      if (inst->op < IR_LOAD || inst->op > IR_MEMSET) continue;
      Expander e = {ir_builder_before(fn, ref), alignments, inst};
      if (inst->op == IR_LOAD || inst->op == IR_STORE)
        split_access(&e, ref);
      else
        expand_move(&e, ref);
    }
  return fn->value_count != value_count;
}

void opt_expand_memory(IrFunction *fn, const OptAlignments *alignments) {
  uint32_t block_count = fn->blocks.count;
  expand_all(fn, alignments);
  if (fn->blocks.count != block_count) ir_order_blocks(fn);
}

bool opt_expand(Opt *opt) {
  uint32_t block_count = opt->fn->blocks.count;
  bool changed = expand_all(opt->fn, &opt->tuning->alignments);
  if (opt->fn->blocks.count != block_count) opt_graph_changed(opt);
  return changed;
}
