// Re-rolls what a launch stores, from the top down: the terms of an array must all be of one kind,
// and their operands then form arrays in turn. Every element is checked, and none is sampled.
#include <stdlib.h>

#include "opt/raise/roller.h"

enum {
  MAX_TERMS = 24 << 20,
  MAX_VALUES = 2048,
  MAX_DEPTH = 512,
  MAX_STATEMENTS = 256,
  LONGEST_SUM = 4 << 20,
  SHORT_SUM = 64, // one that may as well be spelled out
};

TensorRef roll_add_value(Roller *roller, TensorValue value) {
  TensorStatement *statement = &roller->statement;
  if (statement->values.count == MAX_VALUES)
    REFUSE(roller->raiser, "what it stores takes over %d tensor operations", MAX_VALUES);
  if (value.view) value.axes = tensor_view_axes(value.view);
  for (unsigned i = 0; i < COUNT_OF(value.args) && value.args[i]; i++)
    value.axes |= statement->values.items[value.args[i]].axes & ~value.reduced;
  VEC_PUSH(roller->arena, statement->values, value);
  return statement->values.count - 1;
}

TensorRef roll_binary(Roller *roller, IrOp op, IrType type, TensorRef x, TensorRef y) {
  if (!x || !y) return 0;
  return roll_add_value(roller,
                        (TensorValue){TENSOR_MAP, type, .operation.op = op, .args = {x, y}});
}

// What a value is an exact widening of, or 0.
static TensorRef narrow_source(const Roller *roller, TensorRef ref) {
  const TensorValue *values = roller->statement.values.items, *value = &values[ref];
  IrOp op = value->kind == TENSOR_MAP ? value->operation.op : IR_NOP;
  IrType from = values[value->args[0]].type;
  bool widens = (op == IR_SEXT || op == IR_FCVT) && from != IR_I1 && !value->operation.flags &&
                ir_bits(from) < ir_bits(value->type);
  return widens ? value->args[0] : 0;
}

TensorRef roll_contraction(Roller *roller, IrType type, TensorRef x, TensorRef y,
                           const TensorAffine *range) {
  if (!x || !y) return 0;
  TensorAxes reduced = tensor_affine_axes(range);
  if (!reduced) return roll_binary(roller, ir_is_float(type) ? IR_FMUL : IR_MUL, type, x, y);
  const TensorValue *values = roller->statement.values.items;
  TensorRef narrow_x = narrow_source(roller, x), narrow_y = narrow_source(roller, y);
  if (narrow_x && values[narrow_x].type == values[narrow_y].type) x = narrow_x, y = narrow_y;
  return roll_add_value(roller,
                        (TensorValue){TENSOR_CONTRACT, type, .reduced = reduced, .args = {x, y}});
}

static TensorRef roll_scalar(Roller *roller, Term term, IrType type) {
  Array array = roll_new_array(roller, 1, type, (TensorAffine){0});
  array.terms[0] = term;
  return roll_array(roller, array);
}

TensorRef roll_leaf(Roller *roller, uint32_t id, TensorView *view) {
  const Leaf *leaf = term_leaf(roller->raiser, id);
  if (!leaf->parent)
    return roll_add_value(roller, (TensorValue){TENSOR_LOAD, leaf->type, .view = view});
  TensorRef from = roll_leaf(roller, leaf->parent, view);
  if (leaf->factor.id)
    return roll_binary(roller, ir_is_float(leaf->type) ? IR_FMUL : IR_MUL, leaf->type, from,
                       roll_scalar(roller, leaf->factor, leaf->type));
  return roll_add_value(
      roller, (TensorValue){TENSOR_MAP, leaf->type, .operation = leaf->operation, .args = {from}});
}

static TensorRef roll_leaves(Roller *roller, const Array *array) {
  uint32_t id = array->terms[0].id;
  int64_t *offsets = arena_take(roller->arena, array->count * sizeof *offsets);
  for (int64_t i = 0; i < array->count; i++) offsets[i] = array->terms[i].offset;
  TensorView *view = roll_new_view(roller, term_leaf(roller->raiser, id)->form);
  if (!roll_fit(roller, offsets, array->count, array->layout, &view->address)) return 0;
  return roll_leaf(roller, id, view);
}

static TensorRef roll_constants(Roller *roller, const Array *array) {
  unsigned size = ir_bytes(array->type);
  char *data = arena_take(roller->raiser->output, array->count * size);
  for (int64_t i = 0; i < array->count; i++) memcpy(data + i * size, &array->terms[i].offset, size);
  TensorView *view = roll_new_view(roller, 0);
  for (unsigned axis = 0; axis < TENSOR_MAX_AXES; axis++)
    view->address.steps[axis] = array->layout->steps[axis] * size;
  return roll_add_value(roller,
                        (TensorValue){TENSOR_CONSTANT, array->type, .view = view, .data = data});
}

static TensorRef roll_pack(Roller *roller, const Node *node, const TensorRef *halves) {
  TensorRef wide[2];
  for (unsigned i = 0; i < 2; i++)
    wide[i] = roll_add_value(roller, (TensorValue){TENSOR_MAP, node->type, .operation.op = IR_ZEXT,
                                                   .args = {halves[i]}});
  TensorRef shift = roll_scalar(roller, (Term){.offset = ir_bits(node->type) / 2}, IR_I32);
  return roll_binary(roller, IR_OR, node->type, wide[0],
                     roll_binary(roller, IR_SHL, node->type, wide[1], shift));
}

static TensorRef roll_nodes(Roller *roller, const Array *array) {
  const Node *node = term_node(roller->raiser, array->terms[0]);
  TensorValue value = {TENSOR_MAP, node->type, .operation = node->operation};
  for (unsigned a = 0; a < node->arg_count; a++) {
    Array operands = roll_new_array(roller, array->count, node->arg_types[a], *array->layout);
    for (int64_t i = 0; i < array->count; i++)
      operands.terms[i] = term_node(roller->raiser, array->terms[i])->args[a];
    value.args[a] = roll_array(roller, operands);
    if (!value.args[a]) return 0;
  }
  if (node->operation.op == NODE_PACK) return roll_pack(roller, node, value.args);
  if (node->operation.op == NODE_FUNCTION)
    value = (TensorValue){TENSOR_FUNCTION, node->type, .function = node->operation.mode,
                          .args = {value.args[0]}};
  return roll_add_value(roller, value);
}

static bool is_alike(const Raiser *r, Term a, Term b) {
  const Node *x = term_node(r, a), *y = term_node(r, b);
  if (!x || !y) return a.id == b.id;
  return ir_same_operation(x->operation, y->operation) && x->arg_types[0] == y->arg_types[0];
}

static TensorRef roll_kind(Roller *roller, const Array *array) {
  Raiser *r = roller->raiser;
  Term first = array->terms[0], richest = first;
  uint32_t most = 0, elements;
  bool alike = true;
  for (const Term *term = array->terms; term < array->terms + array->count; term++) {
    if (term_kind(*term) == TERM_UNDEFINED)
      REFUSE(r, "an uninitialised value, or an atomic operation's result, reaches this store");
    if (symbolic_combiner(r, *term, array->type, &elements) && elements > most)
      most = elements, richest = *term;
    alike = alike && is_alike(r, first, *term);
  }
  IrOp combiner = symbolic_combiner(r, richest, array->type, &elements);
  const Node *node = term_node(r, first);
  bool is_spelled = alike && node && node->operation.op != NODE_RESCALE;
  if (most > LONGEST_SUM) REFUSE(r, "an output combines over %d terms", LONGEST_SUM);
  if (combiner && (!is_spelled || roll_has_run(roller, richest, array->type, combiner))) {
    TensorRef value = roll_combination(roller, array, combiner);
    if (value || !is_spelled || (most > SHORT_SUM && !roller->retries_left)) return value;
    roller->retries_left -= most > SHORT_SUM;
  }
  if (!alike) return roll_fail(roller, "the elements of this store are computed in different ways");
  return (node ? roll_nodes : first.id ? roll_leaves : roll_constants)(roller, array);
}

TensorRef roll_array(Roller *roller, Array array) {
  roll_compress(roller, &array);
  size_t size = array.count * sizeof(Term);
  uint64_t key = hash_mix(hash_bytes(array.terms, size), array.type) >> 1;
  for (const Rolled *old; (old = map_get_pointer(&roller->rolled, key)); key++)
    if (old->array.type == array.type && old->array.count == array.count &&
        memcmp(old->array.layout, array.layout, sizeof *array.layout) == 0 &&
        memcmp(old->array.terms, array.terms, size) == 0)
      return old->value;
  if (++roller->depth > MAX_DEPTH)
    REFUSE(roller->raiser, "what it stores is over %d operations deep", MAX_DEPTH);
  Rolled rolled = {array, roll_kind(roller, &array)};
  roller->depth--;
  map_put_pointer(roller->arena, &roller->rolled, key,
                  arena_copy(roller->arena, &rolled, sizeof rolled));
  return rolled.value;
}

// ---- Statements ----

// Returns what went wrong, or null.
static const char *roll_statement(Raiser *r, const Write *writes, int64_t count) {
  Arena *scratch = &r->rolling;
  Roller roller = {r, scratch, .terms_left = r->terms_left, .retries_left = 4};
  TensorStatement *statement = &roller.statement;
  for (; statement->axis_count < r->box.symbol_count; statement->axis_count++)
    statement->extents[statement->axis_count] = r->box.symbols[statement->axis_count].extent;
  VEC_PUSH(scratch, statement->values, (TensorValue){0});
  r->loc = writes->access.loc;
  if (r->program->statements.count == MAX_STATEMENTS)
    REFUSE(r, "it writes over %d separate regions", MAX_STATEMENTS);

  Array array = roll_new_array(&roller, count, writes->access.type, *roll_new_axis(&roller, count));
  int64_t *offsets = arena_take(scratch, count * sizeof *offsets);
  for (int64_t i = 0; i < count; i++) {
    if (writes[i].access.type != array.type) roll_fail(&roller, "it stores several types");
    array.terms[i] = writes[i].value, offsets[i] = writes[i].access.offset;
  }
  TensorView *target = roll_new_view(&roller, writes->access.form);
  TensorRef value = 0;
  if (!roller.trouble && roll_fit(&roller, offsets, count, array.layout, &target->address))
    value = roll_array(&roller, array);
  if (value) {
    statement->target = *target;
    statement->axes = tensor_view_axes(target);
    VEC_PUSH(r->output, r->program->statements, raise_tidy(r->output, statement, value));
  }
  r->terms_left = roller.terms_left;
  arena_clear(scratch);
  return value ? NULL : roller.trouble;
}

typedef struct Sorted {
  uint64_t shape;
  const Write *write;
} Sorted;

static int compare_shapes(const void *left, const void *right) {
  const Sorted *a = left, *b = right;
  return a->shape != b->shape ? (a->shape > b->shape) - (a->shape < b->shape)
                              : (a->write > b->write) - (a->write < b->write);
}

// The fields of a struct, or the rows of a border, may each be regular where the whole is not.
static const char *roll_by_shape(Raiser *r, const Write *writes, int64_t count,
                                 const char *trouble) {
  Sorted *sorted = ARENA_ARRAY(&r->arena, Sorted, count);
  for (int64_t i = 0; i < count; i++)
    sorted[i] =
        (Sorted){hash_mix(symbolic_shape(r, writes[i].value), writes[i].access.type), &writes[i]};
  qsort(sorted, count, sizeof *sorted, compare_shapes);
  if (sorted[0].shape == sorted[count - 1].shape) return trouble;
  Write *group = ARENA_ARRAY(&r->arena, Write, count);
  trouble = NULL;
  for (int64_t first = 0, end = 0; first < count && !trouble; first = end) {
    for (; end < count && sorted[end].shape == sorted[first].shape; end++)
      group[end] = *sorted[end].write;
    trouble = roll_statement(r, group + first, end - first);
  }
  return trouble;
}

void raise_roll(Raiser *r) {
  r->terms_left = MAX_TERMS;
  const Write *writes = r->writes.items;
  for (uint32_t first = 0, end = 0; first < r->writes.count; first = end) {
    while (end < r->writes.count && writes[end].access.form == writes[first].access.form) end++;
    const char *trouble = roll_statement(r, writes + first, end - first);
    if (trouble) trouble = roll_by_shape(r, writes + first, end - first, trouble);
    if (trouble) raise_stop(r, STOP_IRREGULAR, "%s", trouble);
  }
}
