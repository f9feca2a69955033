// Finds the axes of an array of terms. An axis starts as one long run, and is split into digits
// when an operand repeats or jumps along it.
#include "opt/raise/roller.h"

TensorRef roll_fail(Roller *roller, const char *trouble) {
  if (!roller->trouble) roller->trouble = trouble;
  return 0;
}

void roll_spend(Roller *roller, int64_t terms) {
  roller->terms_left -= terms + 1;
  if (roller->terms_left < 0)
    REFUSE(roller->raiser, "%s",
           roller->trouble ? roller->trouble : "what it stores is too large to re-roll");
}

TensorAffine *roll_new_affine(Roller *roller, TensorAffine affine) {
  VEC_PUSH(roller->arena, roller->affines, arena_copy(roller->arena, &affine, sizeof affine));
  return VEC_LAST(roller->affines);
}

Array roll_new_array(Roller *roller, int64_t count, IrType type, TensorAffine layout) {
  roll_spend(roller, count);
  return (Array){arena_take(roller->arena, count * sizeof(Term)), count, type,
                 roll_new_affine(roller, layout)};
}

TensorView *roll_new_view(Roller *roller, uint32_t form_id) {
  const Form *form = term_form(roller->raiser, form_id);
  TensorView *view = ARENA_NEW(roller->arena, TensorView);
  if (form->object) view->buffer = form->object->buffer;
  memcpy(view->address.steps, form->steps, sizeof form->steps);
  VEC_PUSH(roller->arena, roller->affines, &view->address);
  for (unsigned i = 0; i < TENSOR_MAX_BOUNDS; i++)
    VEC_PUSH(roller->arena, roller->affines, &view->bounds[i].position);
  return view;
}

static uint32_t add_axis(Roller *roller, int64_t extent) {
  TensorStatement *statement = &roller->statement;
  if (statement->axis_count == TENSOR_MAX_AXES)
    raise_stop(roller->raiser, STOP_IRREGULAR, "it needs more than %d axes", TENSOR_MAX_AXES);
  statement->extents[statement->axis_count] = extent;
  return statement->axis_count++;
}

TensorAffine *roll_new_axis(Roller *roller, int64_t length) {
  TensorAffine *layout = roll_new_affine(roller, (TensorAffine){0});
  if (length > 1) layout->steps[add_axis(roller, length)] = 1;
  return layout;
}

TensorAffine *roll_range(Roller *roller, const Array *array, int64_t length) {
  VEC_EACH (range, roller->ranges)
    if (range->length == length &&
        !(tensor_affine_axes(range->layout) & tensor_affine_axes(array->layout)))
      return range->layout;
  VEC_PUSH(roller->arena, roller->ranges, {roll_new_axis(roller, length), length});
  return VEC_LAST(roller->ranges).layout;
}

// The axis becomes the upper digit. Returns the lower, which has the given extent.
static uint32_t split(Roller *roller, uint32_t axis, int64_t extent) {
  uint32_t lower = add_axis(roller, extent);
  roller->statement.extents[axis] /= extent;
  VEC_EACH (affine, roller->affines) {
    (*affine)->steps[lower] = (*affine)->steps[axis];
    (*affine)->steps[axis] *= extent;
  }
  VEC_EACH (value, roller->statement.values) {
    value->axes |= (value->axes >> axis & 1) << lower;
    value->reduced |= (value->reduced >> axis & 1) << lower;
  }
  return lower;
}

static bool is_constant_along(const Array *array, int64_t step, int64_t extent) {
  for (const Term *run = array->terms; run < array->terms + array->count; run += step * extent)
    if (memcmp(run, run + step, step * (extent - 1) * sizeof *run) != 0) return false;
  return true;
}

static void drop(Roller *roller, Array *array, uint32_t axis) {
  int64_t step = array->layout->steps[axis], extent = roller->statement.extents[axis];
  array->count /= extent;
  for (int64_t i = 0; i < array->count; i += step)
    memmove(array->terms + i, array->terms + i * extent, step * sizeof(Term));
  array->layout->steps[axis] = 0;
  TENSOR_EACH_AXIS (other, tensor_affine_axes(array->layout))
    if (array->layout->steps[other] > step) array->layout->steps[other] /= extent;
}

static bool compress_axis(Roller *roller, Array *array, uint32_t axis) {
  int64_t step = array->layout->steps[axis], extent = roller->statement.extents[axis], run = 1;
  const Term *terms = array->terms;
  while (run < extent && term_same(terms[run * step], terms[0])) run++;
  if (run > 1 && extent % run == 0 && is_constant_along(array, step, run)) {
    drop(roller, array, run == extent ? axis : split(roller, axis, run));
    return true;
  }
  int64_t period = run;
  while (period < extent && !term_same(terms[period * step], terms[0])) period++;
  if (period == extent || extent % period ||
      !is_constant_along(array, step * period, extent / period))
    return false;
  split(roller, axis, period);
  drop(roller, array, axis);
  return true;
}

void roll_compress(Roller *roller, Array *array) {
  for (uint32_t axis = 0; axis < roller->statement.axis_count; axis++)
    while (array->layout->steps[axis] && compress_axis(roller, array, axis)) {
    }
}

static bool fit_axis(Roller *roller, const int64_t *values, int64_t count,
                     const TensorAffine *layout, uint32_t axis, TensorAffine *sum) {
  for (;;) {
    int64_t step = layout->steps[axis], extent = roller->statement.extents[axis];
    int64_t stride = values[step] - values[0], run = 2;
    while (run < extent && values[run * step] - values[0] == run * stride) run++;
    if (extent % run) return false;
    for (int64_t first = 0; first < count; first += step * run)
      for (int64_t i = first + step; i < first + step * run; i++)
        if (values[i] - values[i - step] != stride) return false;
    sum->steps[run == extent ? axis : split(roller, axis, run)] += stride;
    if (run == extent) return true;
  }
}

bool roll_fit(Roller *roller, const int64_t *values, int64_t count, const TensorAffine *layout,
              TensorAffine *sum) {
  sum->base += values[0];
  TENSOR_EACH_AXIS (axis, tensor_affine_axes(layout))
    if (!fit_axis(roller, values, count, layout, axis, sum))
      return roll_fail(roller, "the addresses behind this store are not evenly spaced");
  return true;
}
