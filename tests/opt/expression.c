// Writes random expressions over every pure operation, type and attribute. Each kernel draws on a
// few of them, so that the combinations which rewrites look for come up often.
#include "expression.h"

#include "ir/text.h"
#include "random.h"
#include "values.h"

enum { RESULTS = 8, FAVOURITES = 6, ATTEMPTS = 40, RECENT = 12 };

typedef struct Writer {
  Random random;
  IrBuilder b;
  Expressions result;
  VEC(Node *) visible;
  IrRef
      rows[2]; // the address of the thread's word in the first cell, and that of its block's first
  IrOp ops[FAVOURITES];
  IrType types[3];
  unsigned uniform_share; // of four
  bool has_attributes;
} Writer;

static unsigned below(Writer *w, unsigned limit) { return random_below(&w->random, limit); }

static bool has_nan(IrType type, uint64_t bits) {
  for (unsigned at = 0; at < ir_bits(type); at += ir_bits(ir_scalar(type)))
    if (is_nan(ir_scalar(type), bits >> at)) return true;
  return false;
}

bool expression_same(IrType type, uint64_t a, uint64_t b) {
  IrType scalar = ir_scalar(type);
  for (unsigned at = 0; at < ir_bits(type); at += ir_bits(scalar))
    if ((a ^ b) >> at & low_bits(ir_bits(scalar)) &&
        !(is_nan(scalar, a >> at) && is_nan(scalar, b >> at)))
      return false;
  return true;
}

// ---- Values ----

static bool evaluate(const Node *node, unsigned row, uint64_t *value) {
  IrOp op = node->operation.op;
  Node *const *operands = node->operands;
  if (op == IR_SELECT || op == IR_PHI) {
    const Node *chosen = operands[operands[0]->values[row] ? 1 : 2];
    *value = chosen->values[row];
    return operands[0]->is_defined[row] && chosen->is_defined[row];
  }
  uint64_t args[MAX_OPERANDS] = {0};
  for (unsigned i = 0; i < node->count; i++) {
    args[i] = operands[i]->values[row];
    bool reads_bits = op == IR_BITCAST || op == IR_LOAD || (op == IR_COPYSIGN && i);
    if (!operands[i]->is_defined[row] || (reads_bits && has_nan(operands[i]->type, args[i])))
      return false;
  }
  if (op != IR_LOAD)
    return is_defined(node->operation, node->type, args) &&
           ir_evaluate(node->operation, node->type, operands[0]->type, args, node->imm, value);
  uint8_t bytes[MAX_OPERANDS * sizeof *args], *end = bytes;
  for (unsigned i = 0; i < node->count; i++)
    end = mempcpy(end, &args[i], ir_bytes(operands[i]->type));
  *value = 0;
  memcpy(value, bytes + node->imm, ir_bytes(node->type));
  return true;
}

static Node *finish(Writer *w, Node node) {
  Arena *arena = w->b.fn->module->arena;
  for (unsigned row = 0; row < ROWS; row++)
    node.is_defined[row] = !node.count || evaluate(&node, row, &node.values[row]);
  VEC_PUSH(arena, w->visible, arena_copy(arena, &node, sizeof node));
  return VEC_LAST(w->visible);
}

// ---- Leaves ----

static IrRef next_cell(Writer *w, bool is_uniform) {
  return ir_offset(&w->b, w->rows[is_uniform], (int64_t)w->result.cell_count * ROWS * 8);
}

static Node *leaf(Writer *w, IrType type, bool is_constant) {
  Node node = {{IR_CONST}, type};
  if (is_constant || type == IR_I1 || w->result.cell_count >= MAX_CELLS - RESULTS) {
    // Often the last one again, as rewrites ask for.
    uint64_t last = w->visible.count ? VEC_LAST(w->visible)->imm : 0;
    node.imm = below(w, 6) ? random_value(&w->random, type) : last & low_bits(ir_bits(type));
    node.ref = ir_const(w->b.fn, type, node.imm);
    for (unsigned row = 0; row < ROWS; row++) node.values[row] = node.imm;
    return finish(w, node);
  }
  bool is_uniform = below(w, 4) < w->uniform_share;
  for (unsigned row = 0; row < ROWS; row++)
    node.values[row] =
        is_uniform && row % THREADS ? node.values[row - 1] : random_value(&w->random, type);
  IrOperation load = {IR_LOAD, .align_log2 = 3, .flags = IR_INVARIANT};
  node.operation.op = IR_PARAM;
  node.ref = IR_BUILD_OP(&w->b, load, type, next_cell(w, is_uniform));
  return w->result.cells[w->result.cell_count++] = finish(w, node);
}

static Node *recent(Writer *w, IrType type) {
  for (unsigned tries = 0; w->visible.count && tries < 4; tries++) {
    Node *node = (&VEC_LAST(w->visible))[-(int)below(w, MIN_OF(w->visible.count, RECENT))];
    if (node->type == type) return node;
  }
  return NULL;
}

// ---- Operations ----

static IrType any_type(Writer *w) {
  const IrType types[] = {IR_I8,
                          IR_I16,
                          IR_I32,
                          IR_I32,
                          IR_I32,
                          IR_I64,
                          IR_I64,
                          IR_F32,
                          IR_F32,
                          IR_F64,
                          IR_F16,
                          IR_BF16,
                          ir_vector(IR_F16, 2),
                          ir_vector(IR_BF16, 2),
                          ir_vector(IR_I8, 4),
                          ir_vector(IR_I16, 2),
                          ir_vector(IR_I16, 4),
                          ir_vector(IR_I32, 2),
                          ir_vector(IR_F32, 2)};
  return RANDOM_ITEM(&w->random, types);
}

static IrOp any_op(Writer *w) {
  static const IrOp others[] = {IR_SELECT,  IR_SELECT, IR_PHI,   IR_PHI,  IR_LOAD, IR_BUILD,
                                IR_EXTRACT, IR_ICMP,   IR_ICMP,  IR_FCMP, IR_ADD,  IR_AND,
                                IR_SHL,     IR_LSHR,   IR_TRUNC, IR_ZEXT, IR_SEXT, IR_FCVT,
                                IR_BITCAST, IR_OR,     IR_MUL};
  switch (below(w, 5)) {
  case 0:
  case 1: return IR_ADD + below(w, IR_FCMP - IR_ADD + 1);
  case 2: return IR_TRUNC + below(w, IR_BITCAST - IR_TRUNC + 1);
  default: return RANDOM_ITEM(&w->random, others);
  }
}

static IrOperation with_attributes(Writer *w, IrOp op) {
  for (;;) {
    IrOperation operation = {(uint8_t)op, below(w, 2) ? 0 : (uint8_t)below(w, 15)};
    if (!below(w, 3)) operation.flags = (uint16_t)below(w, 4);
    if (w->has_attributes && below(w, 2)) operation.flags |= below(w, 2) ? IR_CLAMP : IR_FTZ;
    if ((w->has_attributes || op >= IR_FROUND) && below(w, 2))
      operation.rounding = (uint8_t)below(w, 4);
    if (ir_operation_is_valid(operation)) return operation;
  }
}

// Finds the operands' types by trying some on the verifier.
static bool plan(Writer *w, Node *node, IrType *types) {
  IrOp op = node->operation.op;
  const char *letters = ir_ops[op].signature + 2;
  IrType other = below(w, 4)   ? RANDOM_ITEM(&w->random, w->types)
                 : below(w, 2) ? IR_I1
                               : any_type(w);
  IrRef args[MAX_OPERANDS];
  node->count = op == IR_BUILD ? ir_lanes(node->type) : (unsigned)strlen(letters);
  for (unsigned i = 0; i < node->count; i++) {
    types[i] = op == IR_BUILD                                   ? ir_scalar(node->type)
               : letters[i] == 'w'                              ? IR_I32
               : letters[i] == 'b'                              ? IR_I1
               : letters[i] == letters[-2] && letters[i] >= 'a' ? node->type
                                                                : other;
    args[i] = ir_undef(w->b.fn, types[i]);
  }
  node->imm = op == IR_EXTRACT ? below(w, ir_lanes(other)) : 0;
  IrInst inst = {
      .operation = node->operation, node->type, node->count, .args = args, .imm = node->imm};
  return !ir_type_fault(w->b.fn, &inst);
}

static Node *expression(Writer *w, IrType type, unsigned depth);

// By branches, within which the optimiser knows the condition.
static Node *choose(Writer *w, IrType type, unsigned depth) {
  IrFunction *fn = w->b.fn;
  Node node = {{IR_PHI}, type, .count = 3, {expression(w, IR_I1, depth + 1)}};
  IrBlockId arms[] = {ir_block_new(fn), ir_block_new(fn)}, join = ir_block_new(fn);
  ir_branch(&w->b, node.operands[0]->ref, arms[0], arms[1]);
  for (uint32_t i = 0, outside = w->visible.count; i < 2; i++, w->visible.count = outside) {
    w->b.block = arms[i];
    node.operands[1 + i] = expression(w, type, depth);
    ir_jump(&w->b, join);
  }
  w->b.block = join;
  node.ref = ir_phi(fn, join, type);
  for (unsigned i = 0; i < 2; i++) ir_inst(fn, node.ref)->args[i] = node.operands[1 + i]->ref;
  return finish(w, node);
}

// Stores values side by side, and loads some of their bytes.
static Node *reinterpret(Writer *w, IrType type, unsigned depth) {
  Node node = {{IR_LOAD}, type};
  IrRef place = ir_alloca(w->b.fn, 16, 16, 0);
  unsigned size = 0;
  while (size < ir_bytes(type)) {
    Node *part = node.operands[node.count++] =
        expression(w, RANDOM_ITEM(&w->random, w->types), depth / 2);
    ir_store(&w->b, ir_offset(&w->b, place, size), part->ref, (size | 16) & -(size | 16));
    size += ir_bytes(part->type);
  }
  node.imm = below(w, size - ir_bytes(type) + 1);
  node.ref = ir_load(&w->b, type, ir_offset(&w->b, place, (int64_t)node.imm),
                     (node.imm | 16) & -(node.imm | 16));
  return finish(w, node);
}

static Node *operate(Writer *w, Node node, const IrType *types, unsigned depth) {
  IrRef args[MAX_OPERANDS];
  for (unsigned i = 0; i < node.count; i++) {
    bool is_amount = i == 1 && node.operation.op >= IR_SHL && node.operation.op <= IR_ASHR;
    Node *operand = i && !below(w, is_amount ? 2 : 3)
                        ? leaf(w, types[i], true)
                        : expression(w, types[i], node.count > 3 ? 0 : depth);
    if (is_amount && !(node.operation.flags & IR_CLAMP) && below(w, 4)) {
      Node mask = {{IR_CONST}, IR_I32, ir_const(w->b.fn, IR_I32, ir_bits(node.type) - 1)};
      for (unsigned row = 0; row < ROWS; row++) mask.values[row] = ir_bits(node.type) - 1;
      IrRef masked = ir_binary(&w->b, IR_AND, operand->ref, mask.ref);
      operand = finish(w, (Node){{IR_AND}, IR_I32, masked, 2, {operand, finish(w, mask)}});
    }
    args[i] = (node.operands[i] = operand)->ref;
  }
  node.ref = ir_build(&w->b, node.operation, node.type, node.count, args);
  ir_inst(w->b.fn, node.ref)->imm = node.imm;
  return finish(w, node);
}

static Node *expression(Writer *w, IrType type, unsigned depth) {
  Node *earlier = below(w, depth ? 5 : 1) ? NULL : recent(w, type);
  if (earlier && (earlier->operation.op != IR_CONST || !below(w, 3))) return earlier;
  for (unsigned attempt = 0; (depth || type == IR_I1) && attempt < ATTEMPTS; attempt++) {
    IrOp op = attempt < ATTEMPTS / 4 && below(w, 8) ? RANDOM_ITEM(&w->random, w->ops) : any_op(w);
    if (!depth) op = below(w, 4) ? IR_ICMP : IR_FCMP;
    if (op == IR_PHI && depth > 1 && type != IR_I1) return choose(w, type, depth - 1);
    if (op == IR_LOAD && type != IR_I1) return reinterpret(w, type, depth - 1);
    if (op == IR_PHI || op == IR_LOAD) continue;
    Node node = {with_attributes(w, op), type};
    IrType types[MAX_OPERANDS] = {0};
    if (plan(w, &node, types) && (depth || types[0] != IR_I1))
      return operate(w, node, types, depth - (depth > 0));
  }
  return leaf(w, type, false);
}

static void find_rows(Writer *w) {
  IrBuilder *b = &w->b;
  IrRef cells = ir_spacecast(b, ir_add_param(b->fn, (IrParam){IR_PTR}), IR_GLOBAL_PTR);
  IrRef first = ir_binary_imm(b, IR_MUL, ir_special(b, IR_BLOCK_X), THREADS);
  IrRef rows[] = {ir_binary(b, IR_ADD, first, ir_special(b, IR_THREAD_X)), first};
  for (unsigned i = 0; i < 2; i++)
    w->rows[i] = ir_binary(b, IR_PTRADD, cells,
                           ir_binary_imm(b, IR_MUL, ir_resize(b, rows[i], IR_I64, false), 8));
}

Expressions expressions_generate(Compilation *compilation, uint64_t seed) {
  IrModule *module = ir_module_new(compilation);
  IrFunction *fn = ir_function_new(module, atom_of(compilation, "k"), IR_VOID, 0);
  fn->linkage = IR_EXPORTED;
  fn->is_kernel = true;
  Writer state = {{seed << 32}, {fn, ir_block_new(fn)}, {module}}, *w = &state;
  for (unsigned i = 0; i < COUNT_OF(w->ops); i++) w->ops[i] = any_op(w);
  for (unsigned i = 0; i < COUNT_OF(w->types); i++) w->types[i] = any_type(w);
  w->uniform_share = below(w, 5);
  w->has_attributes = !below(w, 3);
  find_rows(w);
  for (unsigned i = 0; i < RESULTS; i++) {
    Node *node = expression(w, RANDOM_ITEM(&w->random, w->types), 2 + below(w, 3));
    if (node->operation.op == IR_PARAM) continue;
    ir_store(&w->b, next_cell(w, false), node->ref, 8);
    w->result.cells[w->result.cell_count++] = node;
  }
  ir_return(&w->b, 0);
  return w->result;
}
