// The tensor IR as text, and the names of the operations that a program amounts to.
#include "ir/eval.h"
#include "ir/text.h"
#include "opt/raise/tensor.h"

static char axis_name(uint32_t axis) { return "ijklmnopqrstuvwxyzabcdef"[axis]; }

static void print_axes(Text *out, TensorAxes axes) {
  text_char(out, '[');
  TENSOR_EACH_AXIS (axis, axes)
    text_format(out, "%s%c", axes & low_bits(axis) ? ", " : "", axis_name(axis));
  text_char(out, ']');
}

static void print_affine(Text *out, const TensorAffine *affine) {
  bool first = true;
  for (uint32_t axis = 0; axis <= TENSOR_MAX_AXES; axis++) {
    bool is_base = axis == TENSOR_MAX_AXES;
    int64_t factor = is_base ? affine->base : affine->steps[axis];
    if (!factor && !(is_base && first)) continue;
    text_put(out, factor < 0 ? (first ? "-" : " - ") : first ? "" : " + ");
    if (is_base || (factor != 1 && factor != -1)) text_unsigned(out, factor < 0 ? -factor : factor);
    if (!is_base) text_char(out, axis_name(axis));
    first = false;
  }
}

void tensor_print_view(Text *out, const TensorProgram *program, const TensorView *view) {
  text_format(out, "%s(", program->buffers.items[view->buffer].name);
  print_affine(out, &view->address);
  text_char(out, ')');
  for (uint32_t i = 0; i < view->bound_count; i++) {
    text_put(out, i ? " and 0 <= " : " where 0 <= ");
    print_affine(out, &view->bounds[i].position);
    text_format(out, " < %lld", (long long)view->bounds[i].size);
  }
}

static void print_constant(Text *out, const TensorStatement *statement, const TensorValue *value) {
  enum { SHOWN = 16 };
  int64_t count = tensor_size(statement, value->axes);
  const char *data =
      tensor_gather(out->arena, statement, value->view, value->axes, value->type, value->data);
  for (int64_t i = 0; i < MIN_OF(count, SHOWN); i++) {
    uint64_t bits = 0;
    memcpy(&bits, data + i * ir_bytes(value->type), ir_bytes(value->type));
    text_put(out, i ? ", " : "constant ");
    if (ir_is_float(value->type))
      text_format(out, "%.*g", value->type == IR_F64 ? 17 : 9, ir_float_value(value->type, bits));
    else
      text_signed(out, sign_extend(bits, 8 * ir_bytes(value->type)));
  }
  if (count > SHOWN) text_put(out, ", ...");
}

static void print_value(Text *out, const TensorProgram *program, const TensorStatement *statement,
                        const TensorValue *value) {
  static const char *const kinds[] = {
      [TENSOR_LOAD] = "load ",        [TENSOR_CONSTANT] = "",      [TENSOR_MAP] = "map ",
      [TENSOR_FUNCTION] = "map ",     [TENSOR_REDUCE] = "reduce ", [TENSOR_CONTRACT] = "contract",
      [TENSOR_CONVOLVE] = "convolve",
  };
  text_format(out, "    %%%td: ", value - statement->values.items);
  ir_print_type(out, value->type);
  if (value->axes) print_axes(out, value->axes);
  text_format(out, " = %s", kinds[value->kind]);
  if (value->kind == TENSOR_LOAD) tensor_print_view(out, program, value->view);
  if (value->kind == TENSOR_CONSTANT) print_constant(out, statement, value);
  if (value->kind == TENSOR_FUNCTION) text_put(out, tensor_function_names[value->function]);
  if (value->kind == TENSOR_MAP || value->kind == TENSOR_REDUCE)
    ir_print_operation(out, value->operation);
  for (uint32_t i = 0; i < COUNT_OF(value->args) && value->args[i]; i++)
    text_format(out, "%s %%%u", i ? "," : "", value->args[i]);
  if (value->reduced) {
    text_put(out, " over ");
    print_axes(out, value->reduced);
  }
  VEC_EACH (window, value->windows)
    text_format(out, " window(%c, %c: size %lld, stride %lld, dilation %lld, padding %lld)",
                axis_name(window->output), axis_name(window->tap), (long long)window->size,
                (long long)window->stride, (long long)window->dilation, (long long)window->padding);
  text_char(out, '\n');
}

void tensor_print(Text *out, const TensorProgram *program) {
  text_format(out, "tensor @%s%s {\n", program->kernel, program->needs_finite ? " finite" : "");
  VEC_EACH (each, program->statements) {
    const TensorStatement *statement = *each;
    text_put(out, "  with");
    for (uint32_t axis = 0; axis < statement->axis_count; axis++)
      text_format(out, "%s %c < %lld", axis ? "," : "", axis_name(axis),
                  (long long)statement->extents[axis]);
    text_put(out, " {\n");
    for (TensorRef ref = 1; ref < statement->values.count; ref++)
      print_value(out, program, statement, &statement->values.items[ref]);
    text_put(out, "    store ");
    tensor_print_view(out, program, &statement->target);
    text_format(out, " = %%%u\n  }\n", statement->values.count - 1);
  }
  text_put(out, "}\n");
}

enum { MATMUL = 1, CONV = 2, REDUCE = 4, MAP = 8, ATTENTION = 16 };

// Attention is a product whose weights are exponentials of another product.
static unsigned operations_of(Arena *arena, const TensorStatement *statement) {
  enum { SCORES = 1, WEIGHTS = 2 };
  uint8_t *stages = ARENA_ARRAY(arena, uint8_t, statement->values.count);
  unsigned found = statement->values.count == 2 ? MAP : 0;
  for (TensorRef ref = 1; ref < statement->values.count; ref++) {
    const TensorValue *value = &statement->values.items[ref];
    uint8_t stage = stages[value->args[0]] | stages[value->args[1]] | stages[value->args[2]];
    bool is_exponential = value->kind == TENSOR_FUNCTION ? value->function == TENSOR_EXP
                                                         : value->operation.op == IR_EXP2;
    if (is_exponential && stage & SCORES) stage |= WEIGHTS;
    if (value->kind == TENSOR_MAP || value->kind == TENSOR_FUNCTION) found |= MAP;
    if (value->kind == TENSOR_CONVOLVE) found |= CONV;
    if (value->kind == TENSOR_REDUCE) found |= REDUCE;
    if (value->kind == TENSOR_CONTRACT) {
      TensorRoles roles = tensor_roles(statement, value);
      found |= !(roles.rows | roles.columns) ? REDUCE
               : stage & WEIGHTS             ? MATMUL | ATTENTION
                                             : MATMUL;
      stage = SCORES;
    }
    stages[ref] = stage;
  }
  return found;
}

void tensor_print_summary(Text *out, const TensorProgram *program, const char *quote) {
  static const char *const names[] = {"matmul", "conv", "reduce", "map", "attention"};
  unsigned found = 0;
  VEC_EACH (statement, program->statements) found |= operations_of(out->arena, *statement);
  for (unsigned i = 0; i < COUNT_OF(names); i++)
    if (found >> i & 1)
      text_format(out, "%s%s%s%s", found & low_bits(i) ? ", " : "", quote, names[i], quote);
}
