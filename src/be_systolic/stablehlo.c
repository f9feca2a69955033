// Statements in StableHLO: shapes, products, convolutions and reductions.
#include <math.h>

#include "be_systolic/hlo_writer.h"
#include "ir/eval.h"

// Axes in the order of a tensor's dimensions.
typedef struct Order {
  uint32_t count, axes[TENSOR_MAX_AXES];
} Order;

typedef struct Held {
  Hlo hlo;
  Order order;
} Held;

typedef struct Emitter {
  HloWriter writer;
  const TensorProgram *program;
  const TensorStatement *statement;
  Held *held; // of each value, once written
  Text parameters;
} Emitter;

static const char precision[] =
    "precision_config = [#stablehlo<precision HIGHEST>, #stablehlo<precision HIGHEST>]";

static Order then(Order order, TensorAxes axes) {
  TENSOR_EACH_AXIS (axis, axes) order.axes[order.count++] = axis;
  return order;
}

static Order order_of(TensorAxes axes) { return then((Order){0}, axes); }

static Hlo shaped(const Emitter *e, const TensorStatement *statement, Order order, IrType type) {
  Text shape = {.arena = e->writer.arena};
  for (uint32_t i = 0; i < order.count; i++)
    text_format(&shape, "%lldx", (long long)statement->extents[order.axes[i]]);
  return (Hlo){0, type, false, text_string(&shape)};
}

static void add_number(Text *list, int64_t number) {
  text_format(list, "%s%lld", list->length ? ", " : "", (long long)number);
}

// Where each of `axes` stands in `order`, as a list.
static const char *places(const Emitter *e, Order axes, Order order) {
  Text list = {.arena = e->writer.arena};
  for (uint32_t i = 0; i < axes.count; i++)
    for (uint32_t at = 0; at < order.count; at++)
      if (order.axes[at] == axes.axes[i]) add_number(&list, at);
  return text_string(&list);
}

static const char *dimensions(const Emitter *e, const char *name, const char *list) {
  return arena_format(e->writer.arena, "{%s = array<i64%s%s>}", name, *list ? ": " : "", list);
}

// Transposes and broadcasts.
static Hlo arrange(Emitter *e, Held held, Order order) {
  if (memcmp(&held.order, &order, sizeof order) == 0) return held.hlo;
  bool transposes = held.order.count == order.count;
  return hlo_operation(&e->writer, transposes ? "transpose" : "broadcast_in_dim",
                       shaped(e, e->statement, order, held.hlo.type), 1, &held.hlo,
                       transposes
                           ? dimensions(e, "permutation", places(e, order, held.order))
                           : dimensions(e, "broadcast_dimensions", places(e, held.order, order)));
}

static Hlo reshape(Emitter *e, Hlo value, const char *shape) {
  if (strcmp(value.shape, shape) == 0) return value;
  return hlo_operation(&e->writer, "reshape", (Hlo){0, value.type, false, shape}, 1, &value, "");
}

static Hlo add_input(Emitter *e, StableHloInput input) {
  Hlo parameter = shaped(e, input.statement, order_of(input.axes), input.type);
  parameter.number = e->writer.value_count++;
  text_format(&e->parameters, "    %s%%%u: %s // ", e->parameters.length ? ", " : "  ",
              parameter.number, hlo_type(&e->writer, parameter));
  tensor_print_view(&e->parameters, e->program, input.view);
  text_char(&e->parameters, '\n');
  VEC_PUSH(e->writer.arena, e->writer.result.inputs, input);
  return parameter;
}

static Hlo write_constant(Emitter *e, const TensorValue *value, Hlo like) {
  Arena *arena = e->writer.arena;
  const uint8_t *data =
      tensor_gather(arena, e->statement, value->view, value->axes, value->type, value->data);
  if (!value->axes) {
    uint64_t bits = 0;
    memcpy(&bits, data, ir_bytes(value->type));
    return hlo_splat(&e->writer, like, bits);
  }
  if (like.type == IR_I1) like.type = IR_I8;
  Text text = {.arena = arena};
  text_put(&text, "{value = dense<\"0x");
  for (int64_t i = 0; i < tensor_size(e->statement, value->axes) * ir_bytes(like.type); i++)
    text_format(&text, "%02X", data[i]);
  text_format(&text, "\"> : %s}", hlo_type(&e->writer, like));
  Hlo table = hlo_operation(&e->writer, "constant", like, 0, NULL, text_string(&text));
  return hlo_convert(&e->writer, table, value->type);
}

static Held write_value(Emitter *e, TensorRef ref);

static uint64_t identity(IrOp op, IrType type) {
  uint64_t top_bit = UINT64_C(1) << (ir_bits(type) - 1);
  switch (op) {
  case IR_FMIN:
  case IR_FMAX: return ir_float_bits(type, NAN, IR_ROUND_NEAREST);
  case IR_SMIN: return top_bit - 1;
  case IR_SMAX: return top_bit;
  case IR_UMIN: return UINT64_MAX;
  default: return 0;
  }
}

static Hlo write_reduce(Emitter *e, const TensorValue *value, Hlo like) {
  HloWriter *w = &e->writer;
  Order order = order_of(value->axes | value->reduced);
  Hlo scalar = {0, value->type, false, ""}, operands[2], pair[2] = {scalar, scalar};
  operands[0] = arrange(e, write_value(e, value->args[0]), order);
  operands[1] = hlo_splat(w, scalar, identity(value->operation.op, value->type));
  Text outer = w->body;
  w->body = (Text){.arena = w->arena};
  pair[0].number = w->value_count++, pair[1].number = w->value_count++;
  const char *type = hlo_type(w, scalar);
  text_format(&w->body, "({\n    ^bb0(%%%u: %s, %%%u: %s):\n", pair[0].number, type, pair[1].number,
              type);
  Hlo combined = hlo_map(w, value->operation, value->type, pair);
  text_format(&w->body, "    \"stablehlo.return\"(%%%u) : (%s) -> ()\n    }) %s", combined.number,
              type, dimensions(e, "dimensions", places(e, order_of(value->reduced), order)));
  const char *region = text_string(&w->body);
  w->body = outer;
  return hlo_operation(w, "reduce", like, 2, operands, region);
}

static Held write_product(Emitter *e, const TensorValue *value) {
  TensorRoles roles = tensor_roles(e->statement, value);
  Hlo operands[2];
  const char *batch[2], *depth[2];
  for (unsigned side = 0; side < 2; side++) {
    Order order = order_of(e->statement->values.items[value->args[side]].axes | roles.depth);
    operands[side] = arrange(e, write_value(e, value->args[side]), order);
    batch[side] = places(e, order_of(roles.batch), order);
    depth[side] = places(e, order_of(roles.depth), order);
  }
  Order order = then(then(order_of(roles.batch), roles.rows), roles.columns);
  const char *attributes =
      arena_format(e->writer.arena,
                   "{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [%s], "
                   "rhs_batching_dimensions = [%s], lhs_contracting_dimensions = [%s], "
                   "rhs_contracting_dimensions = [%s]>, %s}",
                   batch[0], batch[1], depth[0], depth[1], precision);
  return (Held){hlo_operation(&e->writer, "dot_general",
                              shaped(e, e->statement, order, value->type), 2, operands, attributes),
                order};
}

// The image under the windows, without their overlap or padding: [batch, channels, positions].
static Hlo add_image(Emitter *e, const TensorValue *value, TensorAxes batch, TensorAxes channels) {
  const TensorValue *load = &e->statement->values.items[value->args[0]];
  TensorStatement *frame = ARENA_NEW(e->writer.arena, TensorStatement);
  TensorView *view = ARENA_NEW(e->writer.arena, TensorView);
  *view = (TensorView){load->view->buffer, {load->view->address.base}};
  Order order = then(order_of(batch), channels);
  for (uint32_t i = 0; i < order.count; i++) {
    view->address.steps[frame->axis_count] = load->view->address.steps[order.axes[i]];
    frame->extents[frame->axis_count++] = e->statement->extents[order.axes[i]];
  }
  VEC_EACH (window, value->windows) {
    view->address.base += window->padding * window->step;
    view->address.steps[frame->axis_count] = window->step;
    frame->extents[frame->axis_count++] = window->size;
  }
  return add_input(e, (StableHloInput){frame, view, low_bits(frame->axis_count), load->type});
}

static Held write_convolution(Emitter *e, const TensorValue *value) {
  const TensorStatement *statement = e->statement;
  Arena *arena = e->writer.arena;
  TensorRoles roles = tensor_roles(statement, value);
  TensorAxes batch = roles.rows, channels = roles.depth;
  VEC_EACH (window, value->windows)
    batch &= ~(1u << window->output), channels &= ~(1u << window->tap);
  Order taps = then(order_of(roles.columns), channels),
        outputs = then(order_of(batch), roles.columns);
  long long b = tensor_size(statement, batch), c = tensor_size(statement, channels);
  long long f = tensor_size(statement, roles.columns);
  Text shapes[3] = {{arena}, {arena}, {arena}};
  Text numbers = {arena}, strides = {arena}, dilations = {arena}, padding = {arena};
  text_format(&shapes[0], "%lldx%lldx", b, c);
  text_format(&shapes[1], "%lldx%lldx", f, c);
  text_format(&shapes[2], "%lldx%lldx", b, f);
  VEC_EACH (window, value->windows) {
    long long sizes[] = {window->size, statement->extents[window->tap],
                         statement->extents[window->output]};
    for (unsigned i = 0; i < 3; i++) text_format(&shapes[i], "%lldx", sizes[i]);
    taps = then(taps, 1u << window->tap), outputs = then(outputs, 1u << window->output);
    add_number(&numbers, window - value->windows.items);
    add_number(&strides, window->stride);
    add_number(&dilations, window->dilation);
    long long reach = (sizes[2] - 1) * window->stride + (sizes[1] - 1) * window->dilation + 1;
    text_format(&padding, "%s[%lld, %lld]", padding.length ? ", " : "", (long long)window->padding,
                reach - sizes[0] - window->padding);
  }
  Hlo operands[2] = {add_image(e, value, batch, channels)};
  operands[1] = arrange(e, write_value(e, value->args[1]), taps);
  for (unsigned i = 0; i < 2; i++)
    operands[i] =
        hlo_convert(&e->writer, reshape(e, operands[i], text_string(&shapes[i])), value->type);
  const char *spatial = text_string(&numbers);
  const char *attributes =
      arena_format(arena,
                   "{dimension_numbers = #stablehlo.conv<[b, f, %s]x[o, i, %s]->[b, f, %s]>, "
                   "window_strides = array<i64: %s>, rhs_dilation = array<i64: %s>, "
                   "padding = dense<[%s]> : tensor<%ux2xi64>, feature_group_count = 1 : i64, "
                   "batch_group_count = 1 : i64, %s}",
                   spatial, spatial, spatial, text_string(&strides), text_string(&dilations),
                   text_string(&padding), value->windows.count, precision);
  Hlo result =
      hlo_operation(&e->writer, "convolution",
                    (Hlo){0, value->type, false, text_string(&shapes[2])}, 2, operands, attributes);
  return (Held){reshape(e, result, shaped(e, statement, outputs, value->type).shape), outputs};
}

static Held write_value(Emitter *e, TensorRef ref) {
  static const char *const functions[] = {[TENSOR_EXP] = "exponential",
                                          [TENSOR_LOG] = "log",
                                          [TENSOR_TANH] = "tanh",
                                          [TENSOR_SIN] = "sine",
                                          [TENSOR_COS] = "cosine"};
  const TensorValue *value = &e->statement->values.items[ref];
  if (e->held[ref].hlo.type) return e->held[ref];
  if (value->kind >= TENSOR_CONTRACT) {
    // One with a filter for each channel is written as a product of its windows.
    bool convolves = value->kind == TENSOR_CONVOLVE && !tensor_roles(e->statement, value).batch;
    return e->held[ref] = (convolves ? write_convolution : write_product)(e, value);
  }
  Order order = order_of(value->axes);
  Hlo hlo = shaped(e, e->statement, order, value->type), operands[3] = {0};
  for (unsigned i = 0; value->kind != TENSOR_REDUCE && i < 3 && value->args[i]; i++)
    operands[i] = arrange(e, write_value(e, value->args[i]), order);
  switch (value->kind) {
  case TENSOR_LOAD:
    hlo = add_input(e, (StableHloInput){e->statement, value->view, value->axes, value->type});
    break;
  case TENSOR_CONSTANT: hlo = write_constant(e, value, hlo); break;
  case TENSOR_MAP: hlo = hlo_map(&e->writer, value->operation, value->type, operands); break;
  case TENSOR_REDUCE: hlo = write_reduce(e, value, hlo); break;
  default: hlo = hlo_operation(&e->writer, functions[value->function], hlo, 1, operands, "");
  }
  return e->held[ref] = (Held){hlo, order};
}

StableHlo stablehlo_write(Text *out, const TensorProgram *program) {
  Arena *arena = out->arena;
  Emitter e = {{arena, {arena}}, program, .parameters = {arena}};
  Text names = {arena}, types = {arena}, targets = {arena};
  VEC_EACH (statement, program->statements) {
    e.statement = *statement;
    e.held = ARENA_ARRAY(arena, Held, e.statement->values.count);
    Hlo result = arrange(&e, write_value(&e, e.statement->values.count - 1),
                         order_of(VEC_LAST(e.statement->values).axes));
    text_format(&names, "%s%%%u", names.length ? ", " : "", result.number);
    text_format(&types, "%s%s", types.length ? ", " : "", hlo_type(&e.writer, result));
    text_format(&targets, "    // %%%u goes to ", result.number);
    tensor_print_view(&targets, program, &e.statement->target);
    text_char(&targets, '\n');
  }
  text_format(out, "// %s\nmodule @kernel {\n  func.func @main(\n%s  ) -> (%s) {\n",
              program->kernel, text_string(&e.parameters), text_string(&types));
  text_format(out, "%s%s    \"func.return\"(%s) : (%s) -> ()\n  }\n}\n",
              text_string(&e.writer.body), text_string(&targets), text_string(&names), types.data);
  return e.writer.result;
}
