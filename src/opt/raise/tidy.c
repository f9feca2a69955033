// Puts a statement in its normal form, so that kernels which differ only in how they tile give the
// same one: digits that always go together become one axis, and axes and values get a fixed order.
#include <stdlib.h>

#include "opt/raise/raiser.h"

typedef struct Tidier {
  Arena *arena;
  TensorStatement *statement;
  VEC(TensorAffine *) affines; // the target's address first
  VEC(TensorAxes *) sets;
} Tidier;

static void mark_needed(const TensorStatement *statement, TensorRef result, bool *needed) {
  needed[result] = true;
  for (TensorRef ref = result; ref > 0; ref--)
    for (unsigned i = 0; needed[ref] && i < 3; i++)
      needed[statement->values.items[ref].args[i]] = true;
}

static void collect(Tidier *t, const bool *needed) {
  VEC_PUSH(t->arena, t->affines, &t->statement->target.address);
  VEC_PUSH(t->arena, t->sets, &t->statement->axes);
  for (TensorRef ref = 1; ref < t->statement->values.count; ref++) {
    TensorValue *value = &t->statement->values.items[ref];
    if (!needed[ref]) continue;
    VEC_PUSH(t->arena, t->sets, &value->axes);
    VEC_PUSH(t->arena, t->sets, &value->reduced);
    if (!value->view) continue;
    value->view = arena_copy(t->arena, value->view, sizeof *value->view);
    VEC_PUSH(t->arena, t->affines, &value->view->address);
    for (uint32_t i = 0; i < value->view->bound_count; i++)
      VEC_PUSH(t->arena, t->affines, &value->view->bounds[i].position);
  }
}

static TensorAxes used_axes(const Tidier *t) {
  TensorAxes used = 0;
  VEC_EACH (set, t->sets) used |= **set;
  return used;
}

static bool merge(Tidier *t, uint32_t upper, uint32_t lower) {
  int64_t *extents = t->statement->extents;
  VEC_EACH (set, t->sets)
    if ((**set >> upper ^ **set >> lower) & 1) return false;
  VEC_EACH (affine, t->affines)
    if ((*affine)->steps[upper] != (*affine)->steps[lower] * extents[lower]) return false;
  VEC_EACH (set, t->sets) **set &= ~(1u << upper);
  VEC_EACH (affine, t->affines) (*affine)->steps[upper] = 0;
  extents[lower] *= extents[upper];
  return true;
}

static bool merge_any(Tidier *t) {
  TensorAxes used = used_axes(t);
  TENSOR_EACH_AXIS (upper, used)
    TENSOR_EACH_AXIS (lower, used & ~(1u << upper))
      if (merge(t, upper, lower)) return true;
  return false;
}

// The stored axes come first. Within each kind, the one with the longest step does.
static bool comes_before(const Tidier *t, uint32_t a, uint32_t b) {
  int64_t first = llabs(t->affines.items[0]->steps[a]),
          second = llabs(t->affines.items[0]->steps[b]);
  if (first || second) return first > second;
  VEC_EACH (affine, t->affines) {
    first = MAX_OF(first, llabs((*affine)->steps[a]));
    second = MAX_OF(second, llabs((*affine)->steps[b]));
  }
  return first > second;
}

static void order_axes(Tidier *t) {
  uint32_t order[TENSOR_MAX_AXES], count = 0;
  TENSOR_EACH_AXIS (axis, used_axes(t)) {
    uint32_t at = count++;
    for (; at && comes_before(t, axis, order[at - 1]); at--) order[at] = order[at - 1];
    order[at] = axis;
  }
  VEC_EACH (affine, t->affines) {
    TensorAffine ordered = {(*affine)->base};
    for (uint32_t i = 0; i < count; i++) ordered.steps[i] = (*affine)->steps[order[i]];
    **affine = ordered;
  }
  VEC_EACH (set, t->sets) {
    TensorAxes ordered = 0;
    for (uint32_t i = 0; i < count; i++) ordered |= (**set >> order[i] & 1) << i;
    **set = ordered;
  }
  int64_t extents[TENSOR_MAX_AXES] = {0};
  for (uint32_t i = 0; i < count; i++) extents[i] = t->statement->extents[order[i]];
  memcpy(t->statement->extents, extents, sizeof extents);
  t->statement->axis_count = count;
}

// ---- Convolutions ----

static bool window_of_bound(const TensorView *view, const TensorBound *bound, TensorAxes outputs,
                            TensorAxes taps, TensorWindow *window) {
  TensorAxes axes = tensor_affine_axes(&bound->position);
  if (__builtin_popcount(axes) != 2 || !(axes & outputs) || !(axes & taps)) return false;
  uint32_t output = __builtin_ctz(axes & outputs), tap = __builtin_ctz(axes & taps);
  int64_t stride = bound->position.steps[output], dilation = bound->position.steps[tap];
  int64_t step = view->address.steps[output] / stride;
  *window = (TensorWindow){output, tap, stride, dilation, -bound->position.base, bound->size, step};
  return stride > 0 && dilation > 0 && step > 0 && view->address.steps[output] == step * stride &&
         view->address.steps[tap] == step * dilation;
}

// Makes the contraction a convolution if its first operand is read through overlapping windows.
static bool find_windows(Tidier *t, TensorValue *value) {
  const TensorValue *values = t->statement->values.items, *image = &values[value->args[0]];
  const int64_t *extents = t->statement->extents;
  TensorAxes filter = values[value->args[1]].axes;
  TensorAxes outputs = image->axes & ~filter & ~value->reduced, taps = value->reduced;
  if (image->kind != TENSOR_LOAD || (taps & image->axes & filter) != taps) return false;
  value->windows.count = 0;
  TensorWindow window;
  for (uint32_t i = 0; i < image->view->bound_count; i++) {
    if (!window_of_bound(image->view, &image->view->bounds[i], outputs, taps, &window))
      return false;
    VEC_PUSH(t->arena, value->windows, window);
    outputs &= ~(1u << window.output), taps &= ~(1u << window.tap);
  }
  for (uint32_t tap = t->statement->axis_count; tap-- > 0;)
    for (uint32_t output = t->statement->axis_count; taps >> tap & 1 && output-- > 0;) {
      int64_t a = image->view->address.steps[output], b = image->view->address.steps[tap];
      if (!(outputs >> output & 1) || a <= 0 || b <= 0 || a >= b * extents[tap] ||
          b >= a * extents[output])
        continue;
      int64_t step = tensor_common_unit(a, b);
      int64_t size = (a * (extents[output] - 1) + b * (extents[tap] - 1)) / step + 1;
      VEC_PUSH(t->arena, value->windows, {output, tap, a / step, b / step, 0, size, step});
      outputs &= ~(1u << output), taps &= ~(1u << tap);
    }
  if (value->windows.count) value->kind = TENSOR_CONVOLVE;
  return value->windows.count;
}

// ---- Values ----

static void swap_operands(TensorValue *value) {
  TensorRef first = value->args[0];
  value->args[0] = value->args[1], value->args[1] = first;
}

static void order_operands(Tidier *t, TensorValue *value) {
  bool contracts = value->kind == TENSOR_CONTRACT;
  if (!contracts &&
      (value->kind != TENSOR_MAP || !ir_op_has(value->operation.op, IR_TRAIT_COMMUTES)))
    return;
  const TensorValue *x = &t->statement->values.items[value->args[0]];
  const TensorValue *y = &t->statement->values.items[value->args[1]];
  TensorAxes differing = x->axes ^ y->axes;
  if (differing ? y->axes & differing & -differing : y->kind > x->kind) swap_operands(value);
  for (unsigned side = 0; contracts && side < 2; side++) {
    if (find_windows(t, value)) return;
    value->windows.count = 0;
    swap_operands(value);
  }
}

static TensorRef copy_value(Tidier *t, TensorStatement *copy, TensorRef *numbers, TensorRef ref) {
  if (!ref || numbers[ref]) return numbers[ref];
  TensorValue value = t->statement->values.items[ref];
  order_operands(t, &value);
  for (unsigned i = 0; i < 3; i++) value.args[i] = copy_value(t, copy, numbers, value.args[i]);
  VEC_PUSH(t->arena, copy->values, value);
  return numbers[ref] = copy->values.count - 1;
}

TensorStatement *raise_tidy(Arena *arena, TensorStatement *statement, TensorRef result) {
  Tidier t = {arena, statement};
  bool *needed = ARENA_ARRAY(arena, bool, statement->values.count);
  mark_needed(statement, result, needed);
  collect(&t, needed);
  while (merge_any(&t)) {
  }
  order_axes(&t);
  TensorStatement *copy = arena_copy(arena, statement, sizeof *statement);
  memset(&copy->values, 0, sizeof copy->values);
  VEC_PUSH(arena, copy->values, (TensorValue){0});
  copy_value(&t, copy, ARENA_ARRAY(arena, TensorRef, statement->values.count), result);
  return copy;
}

// ---- Statements ----

// Whether `next` is `view` moved `distance` along the axis.
static bool view_continues(const TensorView *view, const TensorView *next, uint32_t axis,
                           int64_t distance) {
  TensorAffine moved = view->address;
  moved.base += moved.steps[axis] * distance;
  return view->buffer == next->buffer && !view->bound_count && !next->bound_count &&
         memcmp(&moved, &next->address, sizeof moved) == 0;
}

static bool value_continues(const TensorValue *a, const TensorValue *b, uint32_t axis,
                            int64_t distance) {
  if (a->kind != b->kind || a->type != b->type || a->axes != b->axes || a->reduced != b->reduced ||
      a->function != b->function || !ir_same_operation(a->operation, b->operation) ||
      memcmp(a->args, b->args, sizeof a->args) != 0 || a->windows.count)
    return false;
  if (a->data) return !a->axes && memcmp(a->data, b->data, ir_bytes(a->type)) == 0;
  return !a->view || view_continues(a->view, b->view, axis, distance);
}

// Lengthens `first` to cover `next`, if that does the same just past its end on some stored axis.
static bool join(TensorStatement *first, const TensorStatement *next) {
  if (first->values.count != next->values.count) return false;
  TENSOR_EACH_AXIS (axis, first->axes) {
    int64_t distance = first->extents[axis];
    bool continues = view_continues(&first->target, &next->target, axis, distance);
    for (uint32_t other = 0; other < TENSOR_MAX_AXES; other++)
      continues &= other == axis || first->extents[other] == next->extents[other];
    for (TensorRef ref = 1; continues && ref < first->values.count; ref++)
      continues =
          value_continues(&first->values.items[ref], &next->values.items[ref], axis, distance);
    if (!continues) continue;
    first->extents[axis] += next->extents[axis];
    return true;
  }
  return false;
}

void raise_join_statements(TensorProgram *program) {
  TensorStatement **statements = program->statements.items;
  uint32_t *count = &program->statements.count;
  for (uint32_t before = 0; before != *count;) {
    before = *count;
    for (uint32_t i = 0; i < *count; i++)
      for (uint32_t j = 0; i < *count && j < *count; j++)
        if (i != j && join(statements[i], statements[j])) statements[j] = statements[--*count];
  }
}
