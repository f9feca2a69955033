// Runs tensor programs on the host processor: the reference for their meaning, and the part of a
// systolic system that is not the array.
#include <math.h>

#include "ir/eval.h"
#include "opt/raise/tensor.h"

typedef struct Executor {
  Arena *arena;
  const TensorStatement *statement;
  const TensorAccelerator *accelerator;
  char **data; // of each value
} Executor;

static uint64_t element_at(const char *data, int64_t index, unsigned size) {
  uint64_t bits = 0;
  if (size == 4)
    memcpy(&bits, data + index * 4, 4);
  else
    memcpy(&bits, data + index * size, size);
  return bits;
}

// Copies elements between two strided layouts. Where `from` has bounds, what is outside is skipped.
static void copy_strided(const TensorStatement *statement, TensorAxes axes, unsigned size, char *to,
                         const TensorAffine *to_layout, const char *from, const TensorView *view,
                         int64_t *positions) {
  if (!axes) {
    for (uint32_t i = 0; i < view->bound_count; i++)
      if ((uint64_t)(positions[i] + view->bounds[i].position.base) >=
          (uint64_t)view->bounds[i].size)
        return;
    memcpy(to, from, size);
    return;
  }
  uint32_t axis = __builtin_ctz(axes);
  int64_t extent = statement->extents[axis];
  int64_t to_step = to_layout->steps[axis], from_step = view->address.steps[axis];
  axes &= axes - 1;
  if (!axes && !view->bound_count && to_step == size && from_step == size) {
    memcpy(to, from, extent * size);
    return;
  }
  for (int64_t i = 0; i < extent; i++) {
    int64_t inner[TENSOR_MAX_BOUNDS];
    for (uint32_t b = 0; b < view->bound_count; b++)
      inner[b] = positions[b] + i * view->bounds[b].position.steps[axis];
    copy_strided(statement, axes, size, to + i * to_step, to_layout, from + i * from_step, view,
                 inner);
  }
}

void *tensor_gather(Arena *arena, const TensorStatement *statement, const TensorView *view,
                    TensorAxes axes, IrType type, const void *base) {
  unsigned size = ir_bytes(type);
  char *data = arena_zeroed(arena, tensor_size(statement, axes) * size);
  TensorAffine dense = tensor_dense(statement, axes, size);
  copy_strided(statement, axes, size, data, &dense, (const char *)base + view->address.base, view,
               (int64_t[TENSOR_MAX_BOUNDS]){0});
  return data;
}

static void transfer(const TensorStatement *statement, TensorAxes axes, IrType type, char *to,
                     TensorAffine to_layout, const char *from, TensorAffine from_layout) {
  copy_strided(statement, axes, ir_bytes(type), to + to_layout.base, &to_layout, from,
               &(TensorView){.address = from_layout}, NULL);
}

TensorAffine tensor_grouped(const TensorStatement *statement, const TensorAxes groups[3],
                            IrType type) {
  TensorAffine layout = {0};
  int64_t step = ir_bytes(type);
  for (int i = 2; i >= 0; i--) {
    TensorAffine part = tensor_dense(statement, groups[i], step);
    TENSOR_EACH_AXIS (axis, groups[i]) layout.steps[axis] = part.steps[axis];
    step *= tensor_size(statement, groups[i]);
  }
  return layout;
}

// A value broadcast to the groups' axes, and laid out by them.
static const char *arrange(Executor *executor, TensorRef ref, const TensorAxes groups[3]) {
  const TensorStatement *statement = executor->statement;
  const TensorValue *value = &statement->values.items[ref];
  TensorAxes axes = groups[0] | groups[1] | groups[2];
  TensorAffine wanted = tensor_grouped(statement, groups, value->type);
  TensorAffine held = tensor_dense(statement, value->axes, ir_bytes(value->type));
  if (memcmp(&wanted, &held, sizeof held) == 0) return executor->data[ref];
  char *data = arena_take(executor->arena, tensor_size(statement, axes) * ir_bytes(value->type));
  transfer(statement, axes, value->type, data, wanted, executor->data[ref], held);
  return data;
}

// ---- Elements ----

// What the scalar IR leaves to a target is computed as exactly as the host can.
static double approximate(IrOp op, double x, double y) {
  switch (op) {
  case IR_FDIV: return x / y;
  case IR_SQRT: return sqrt(x);
  case IR_RCP: return 1 / x;
  case IR_RSQRT: return 1 / sqrt(x);
  case IR_EXP2: return exp2(x);
  case IR_LOG2: return log2(x);
  case IR_SIN: return sin(x);
  case IR_COS: return cos(x);
  default: return tanh(x);
  }
}

static uint64_t apply(const TensorValue *value, IrType operand, const uint64_t *args) {
  static double (*const functions[])(double) = {
#define X(id, name) name,
      TENSOR_FUNCTIONS(X)
#undef X
  };
  uint64_t result = 0;
  if (value->kind != TENSOR_FUNCTION &&
      ir_evaluate(value->operation, value->type, operand, args, 0, &result))
    return result;
  if (!ir_is_float(value->type)) return UINT64_MAX; // division by zero
  double x = ir_float_value(operand, args[0]);
  x = value->kind == TENSOR_FUNCTION
          ? functions[value->function](x)
          : approximate(value->operation.op, x, ir_float_value(operand, args[1]));
  return ir_float_bits(value->type, x, IR_ROUND_NEAREST);
}

static void map(Executor *executor, const TensorValue *value, char *result) {
  const TensorValue *values = executor->statement->values.items;
  const char *operands[3] = {0};
  for (unsigned a = 0; a < 3 && value->args[a]; a++)
    operands[a] = arrange(executor, value->args[a], (TensorAxes[3]){value->axes});
  unsigned size = ir_bytes(value->type);
  for (int64_t i = 0, count = tensor_size(executor->statement, value->axes); i < count; i++) {
    uint64_t args[3] = {0};
    for (unsigned a = 0; a < 3 && operands[a]; a++)
      args[a] = element_at(operands[a], i, ir_bytes(values[value->args[a]].type));
    uint64_t bits = apply(value, values[value->args[0]].type, args);
    memcpy(result + i * size, &bits, size);
  }
}

// Pairwise, so that a long sum is no less accurate than a kernel's tree.
static uint64_t combine(const TensorValue *value, const char *data, int64_t first, int64_t count) {
  if (count == 1) return element_at(data, first, ir_bytes(value->type));
  uint64_t halves[] = {combine(value, data, first, count / 2),
                       combine(value, data, first + count / 2, count - count / 2)};
  return apply(value, value->type, halves);
}

static void reduce(Executor *executor, const TensorValue *value, char *result) {
  const char *data =
      arrange(executor, value->args[0], (TensorAxes[3]){value->axes, value->reduced});
  int64_t length = tensor_size(executor->statement, value->reduced);
  for (int64_t i = 0, count = tensor_size(executor->statement, value->axes); i < count; i++) {
    uint64_t bits = combine(value, data, i * length, length);
    memcpy(result + i * ir_bytes(value->type), &bits, ir_bytes(value->type));
  }
}

// ---- Products ----

// Floats as doubles, and integers as 64 bits.
typedef union Wide {
  double real;
  uint64_t whole;
} Wide;

static Wide *widen(Arena *arena, const void *data, IrType type, int64_t count) {
  Wide *wide = arena_take(arena, count * sizeof *wide);
  for (int64_t i = 0; i < count; i++) {
    uint64_t bits = element_at(data, i, ir_bytes(type));
    wide[i] = type == IR_F32      ? (Wide){((const float *)data)[i]}
              : ir_is_float(type) ? (Wide){ir_float_value(type, bits)}
                                  : (Wide){.whole = sign_extend(bits, ir_bits(type))};
  }
  return wide;
}

static void multiply_on_host(Heap *heap, const TensorProduct *product) {
  Arena scratch = {.heap = heap};
  int64_t n = product->n, depth = product->k;
  const Wide *a = widen(&scratch, product->a, product->operand, product->m * depth);
  const Wide *b = widen(&scratch, product->b, product->operand, depth * n);
  Wide *row = arena_take(&scratch, n * sizeof *row);
  bool is_float = ir_is_float(product->result);
  unsigned size = ir_bytes(product->result);
  for (int64_t i = 0; i < product->m; i++) {
    memset(row, 0, n * sizeof *row);
    for (int64_t k = 0; k < depth; k++) {
      Wide factor = a[i * depth + k];
      if (is_float)
        for (int64_t j = 0; j < n; j++) row[j].real += factor.real * b[k * n + j].real;
      else
        for (int64_t j = 0; j < n; j++) row[j].whole += factor.whole * b[k * n + j].whole;
    }
    for (int64_t j = 0; j < n; j++) {
      uint64_t bits =
          is_float ? ir_float_bits(product->result, row[j].real, IR_ROUND_NEAREST) : row[j].whole;
      memcpy((char *)product->c + (i * n + j) * size, &bits, size);
    }
  }
  arena_clear(&scratch);
}

static void contract(Executor *executor, const TensorValue *value, char *result) {
  const TensorStatement *statement = executor->statement;
  TensorRoles roles = tensor_roles(statement, value);
  const char *a =
      arrange(executor, value->args[0], (TensorAxes[]){roles.batch, roles.rows, roles.depth});
  const char *b =
      arrange(executor, value->args[1], (TensorAxes[]){roles.batch, roles.depth, roles.columns});
  TensorProduct product = {
      statement->values.items[value->args[0]].type, value->type, tensor_size(statement, roles.rows),
      tensor_size(statement, roles.columns), tensor_size(statement, roles.depth)};
  unsigned in = ir_bytes(product.operand), out = ir_bytes(product.result);
  char *c = arena_take(executor->arena, tensor_size(statement, value->axes) * out);
  const TensorAccelerator *accelerator = executor->accelerator;
  for (int64_t i = 0, count = tensor_size(statement, roles.batch); i < count; i++) {
    product.a = a + i * product.m * product.k * in;
    product.b = b + i * product.k * product.n * in;
    product.c = c + i * product.m * product.n * out;
    if (!accelerator || !accelerator->multiply(accelerator->user, &product))
      multiply_on_host(executor->arena->heap, &product);
  }
  transfer(statement, value->axes, value->type, result, tensor_dense(statement, value->axes, out),
           c,
           tensor_grouped(statement, (TensorAxes[]){roles.batch, roles.rows, roles.columns},
                          value->type));
}

// ---- Statements ----

static char *evaluate(Executor *executor, const TensorValue *value, void *const *buffers) {
  const TensorStatement *statement = executor->statement;
  if (value->view)
    return tensor_gather(executor->arena, statement, value->view, value->axes, value->type,
                         value->data ? value->data : buffers[value->view->buffer]);
  char *result =
      arena_take(executor->arena, tensor_size(statement, value->axes) * ir_bytes(value->type));
  (value->kind >= TENSOR_CONTRACT ? contract
   : value->kind == TENSOR_REDUCE ? reduce
                                  : map)(executor, value, result);
  return result;
}

// Each value has an arena of its own, which is given back after the value's last use.
void *tensor_evaluate(Arena *arena, const TensorStatement *statement, void *const *buffers,
                      const TensorAccelerator *accelerator) {
  uint32_t count = statement->values.count;
  Executor executor = {arena, statement, accelerator, ARENA_ARRAY(arena, char *, count)};
  Arena *arenas = ARENA_ARRAY(arena, Arena, count);
  TensorRef *last_use = ARENA_ARRAY(arena, TensorRef, count);
  for (TensorRef ref = 1; ref < count; ref++)
    for (unsigned a = 0; a < 3; a++) last_use[statement->values.items[ref].args[a]] = ref;
  for (TensorRef ref = 1; ref < count; ref++) {
    const TensorValue *value = &statement->values.items[ref];
    arenas[ref].heap = arena->heap;
    executor.arena = last_use[ref] ? &arenas[ref] : arena;
    executor.data[ref] = evaluate(&executor, value, buffers);
    for (unsigned a = 0; a < 3 && value->args[a]; a++)
      if (last_use[value->args[a]] == ref) arena_clear(&arenas[value->args[a]]);
  }
  return executor.data[count - 1];
}

static bool is_finite(const TensorStatement *statement, const TensorValue *value,
                      const char *data) {
  if (!ir_is_float(value->type)) return true;
  uint64_t exponent = ir_float_bits(value->type, INFINITY, IR_ROUND_NEAREST);
  for (int64_t i = 0, count = tensor_size(statement, value->axes); i < count; i++)
    if ((element_at(data, i, ir_bytes(value->type)) & exponent) == exponent) return false;
  return true;
}

static bool stays_finite(Arena *arena, const TensorStatement *statement, const void *result,
                         void *const *buffers) {
  VEC_EACH (value, statement->values)
    if (value->kind == TENSOR_LOAD &&
        !is_finite(statement, value,
                   tensor_gather(arena, statement, value->view, value->axes, value->type,
                                 buffers[value->view->buffer])))
      return false;
  return is_finite(statement, &VEC_LAST(statement->values), result);
}

bool tensor_commit(Arena *arena, const TensorProgram *program, void *const *results,
                   void *const *buffers) {
  for (uint32_t i = 0; program->needs_finite && i < program->statements.count; i++)
    if (!stays_finite(arena, program->statements.items[i], results[i], buffers)) return false;
  for (uint32_t i = 0; i < program->statements.count; i++) {
    const TensorStatement *statement = program->statements.items[i];
    const TensorValue *value = &VEC_LAST(statement->values);
    transfer(statement, statement->axes, value->type, buffers[statement->target.buffer],
             statement->target.address, results[i],
             tensor_dense(statement, value->axes, ir_bytes(value->type)));
  }
  return true;
}
