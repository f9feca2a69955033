// Sizes, strides and extents of the tensor IR's values.
#include "opt/raise/tensor.h"

const char *const tensor_function_names[TENSOR_FUNCTION_COUNT] = {
#define X(id, name) #name,
    TENSOR_FUNCTIONS(X)
#undef X
};

int64_t tensor_common_unit(int64_t a, int64_t b) {
  return b ? tensor_common_unit(b, a % b) : a < 0 ? -a : a;
}

int64_t tensor_size(const TensorStatement *statement, TensorAxes axes) {
  int64_t size = 1;
  TENSOR_EACH_AXIS (axis, axes) size *= statement->extents[axis];
  return size;
}

TensorAxes tensor_affine_axes(const TensorAffine *affine) {
  TensorAxes axes = 0;
  for (uint32_t axis = 0; axis < TENSOR_MAX_AXES; axis++)
    if (affine->steps[axis]) axes |= 1u << axis;
  return axes;
}

TensorAxes tensor_view_axes(const TensorView *view) {
  TensorAxes axes = tensor_affine_axes(&view->address);
  for (uint32_t i = 0; i < view->bound_count; i++)
    axes |= tensor_affine_axes(&view->bounds[i].position);
  return axes;
}

TensorAffine tensor_dense(const TensorStatement *statement, TensorAxes axes, int64_t element) {
  TensorAffine dense = {0};
  for (uint32_t axis = statement->axis_count; axis-- > 0;) {
    if (!(axes >> axis & 1)) continue;
    dense.steps[axis] = element;
    element *= statement->extents[axis];
  }
  return dense;
}

static TensorSpan range_of(const TensorStatement *statement, const TensorAffine *affine) {
  TensorSpan range = {affine->base, affine->base};
  for (uint32_t axis = 0; axis < statement->axis_count; axis++) {
    int64_t reach = affine->steps[axis] * (statement->extents[axis] - 1);
    *(reach < 0 ? &range.first : &range.end) += reach;
  }
  return range;
}

// The factor by which the address follows the position on all of the position's axes, or 0.
static int64_t factor_of(const TensorAffine *address, const TensorAffine *position) {
  int64_t factor = 0;
  TENSOR_EACH_AXIS (axis, tensor_affine_axes(position)) {
    if (!factor) factor = address->steps[axis] / position->steps[axis];
    if (factor <= 0 || address->steps[axis] != factor * position->steps[axis]) return 0;
  }
  return factor;
}

TensorSpan tensor_span(const TensorStatement *statement, const TensorView *view, IrType type) {
  TensorAffine rest = view->address;
  int64_t bounded = 0;
  for (const TensorBound *bound = view->bounds; bound < view->bounds + view->bound_count; bound++) {
    int64_t factor = factor_of(&rest, &bound->position);
    if (!factor) continue;
    TENSOR_EACH_AXIS (axis, tensor_affine_axes(&bound->position)) rest.steps[axis] = 0;
    rest.base -= factor * bound->position.base;
    bounded += factor * (bound->size - 1);
  }
  TensorSpan span = range_of(statement, &rest);
  span.end += bounded + ir_bytes(type);
  return span;
}

TensorRoles tensor_roles(const TensorStatement *statement, const TensorValue *contraction) {
  TensorAxes depth = contraction->reduced;
  TensorAxes left = statement->values.items[contraction->args[0]].axes & ~depth;
  TensorAxes right = statement->values.items[contraction->args[1]].axes & ~depth;
  return (TensorRoles){left & right, left & ~right, right & ~left, depth};
}
