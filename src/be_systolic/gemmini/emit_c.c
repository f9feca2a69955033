// Writes a tensor program as a C function for Gemmini's RISC-V host. Reductions, products and
// results are held in a workspace; loads and maps are computed inside the loops that use them.
#include <ctype.h>
#include <inttypes.h>

#include "be_systolic/gemmini/gemmini.h"
#include "be_systolic/gemmini/scalar.h"

static const char *const prelude[] = {
#include "src/be_systolic/gemmini/prelude.inc"
};

// Elements in memory: `base` is a C expression for an address, and `layout` is in bytes.
typedef struct Place {
  const char *base;
  TensorAffine layout;
} Place;

typedef struct Emitter {
  Arena *arena;
  const TensorProgram *program;
  const GemminiConfig *config;
  const TensorStatement *statement;
  Place *places; // of the statement's values that are held
  Text body;
  unsigned depth;
  int64_t workspace;
  const char *refusal;
} Emitter;

PRINTF_LIKE(2) static void line(Emitter *emitter, const char *format, ...) {
  text_format(&emitter->body, "%*s", 2 * emitter->depth, "");
  va_list args;
  va_start(args, format);
  text_vformat(&emitter->body, format, args);
  va_end(args);
  text_char(&emitter->body, '\n');
}

static void open_loops(Emitter *emitter, TensorAxes axes) {
  TENSOR_EACH_AXIS (axis, axes)
    line(emitter, "for (int64_t x%u = 0; x%u < %" PRId64 "; x%u++)", axis, axis,
         emitter->statement->extents[axis], axis);
  line(emitter, "{");
  emitter->depth++;
}

static void close_loops(Emitter *emitter) {
  emitter->depth--;
  line(emitter, "}");
}

// The affine function, with the axes outside `axes` at zero.
static const char *affine(Emitter *emitter, const TensorAffine *function, TensorAxes axes) {
  Text text = {.arena = emitter->arena};
  text_signed(&text, function->base);
  TENSOR_EACH_AXIS (axis, tensor_affine_axes(function) & axes)
    text_format(&text, " + x%u * %" PRId64, axis, function->steps[axis]);
  return text_string(&text);
}

static const char *address(Emitter *emitter, const Place *place, TensorAxes axes) {
  return arena_format(emitter->arena, "%s + (%s)", place->base,
                      affine(emitter, &place->layout, axes));
}

static const char *element(Emitter *emitter, const Place *place, IrType type) {
  return arena_format(emitter->arena, "AT(%s, %s)", gemmini_c_type(type),
                      address(emitter, place, ~0u));
}

// Room in the workspace, laid out by the groups.
static Place reserve(Emitter *emitter, const TensorAxes groups[3], IrType type) {
  Place place = {arena_format(emitter->arena, "work + %" PRId64, emitter->workspace),
                 tensor_grouped(emitter->statement, groups, type)};
  int64_t count = tensor_size(emitter->statement, groups[0] | groups[1] | groups[2]);
  emitter->workspace += (int64_t)align_up(count * ir_bytes(type), GEMMINI_LINE_BYTES);
  return place;
}

static Place place_of_view(Emitter *emitter, const TensorView *view) {
  return (Place){arena_format(emitter->arena, "buffer%u", view->buffer), view->address};
}

static const char *variable(Emitter *emitter, TensorRef ref) {
  return arena_format(emitter->arena, "v%u", ref);
}

static const char *operation(Emitter *emitter, const TensorValue *value,
                             const char *const args[3]) {
  IrType operand = emitter->statement->values.items[value->args[0]].type;
  const char *expression = gemmini_c_operation(emitter->arena, value, operand, args);
  if (expression) return expression;
  emitter->refusal =
      arena_format(emitter->arena, "'%s'%s in the host's C", ir_ops[value->operation.op].name,
                   value->operation.rounding ? " with directed rounding" : "");
  return "";
}

static const char *load(Emitter *emitter, TensorRef ref) {
  const TensorValue *value = &emitter->statement->values.items[ref];
  Place place = place_of_view(emitter, value->view);
  if (value->data) place.base = arena_format(emitter->arena, "constant%u", ref);
  Text text = {.arena = emitter->arena};
  for (uint32_t i = 0; i < value->view->bound_count; i++)
    text_format(&text, "(uint64_t)(%s) >= %" PRId64 " ? 0 : ",
                affine(emitter, &value->view->bounds[i].position, ~0u),
                value->view->bounds[i].size);
  text_put(&text, element(emitter, &place, value->type));
  return text_string(&text);
}

// Declares the variables of two values, and of all that they need, at the loops' current indices.
static void compute(Emitter *emitter, TensorRef first, TensorRef second) {
  const TensorValue *values = emitter->statement->values.items;
  TensorRef last = MAX_OF(first, second);
  bool *needed = ARENA_ARRAY(emitter->arena, bool, last + 1);
  needed[first] = needed[second] = true;
  for (TensorRef ref = last; ref; ref--)
    for (unsigned a = 0; a < 3 && needed[ref] && !emitter->places[ref].base; a++)
      needed[values[ref].args[a]] = true;
  for (TensorRef ref = 1; ref <= last; ref++) {
    if (!needed[ref]) continue;
    const TensorValue *value = &values[ref];
    const char *args[3];
    for (unsigned a = 0; a < 3; a++) args[a] = variable(emitter, value->args[a]);
    line(emitter, "%s v%u = %s;", gemmini_c_type(value->type), ref,
         emitter->places[ref].base ? element(emitter, &emitter->places[ref], value->type)
         : value->view             ? load(emitter, ref)
                                   : operation(emitter, value, args));
  }
}

// A value in the workspace, as `type`, laid out by the groups.
static Place pack(Emitter *emitter, TensorRef ref, const TensorAxes groups[3], IrType type) {
  IrType held = emitter->statement->values.items[ref].type;
  Place place = reserve(emitter, groups, type);
  const char *name = variable(emitter, ref);
  open_loops(emitter, groups[0] | groups[1] | groups[2]);
  compute(emitter, ref, 0);
  line(emitter, "%s = %s;", element(emitter, &place, type),
       type == held ? name : gemmini_c_number(emitter->arena, held, name));
  close_loops(emitter);
  return place;
}

// An operand that is not already a dense matrix is packed. For a convolution, that is im2col.
static Place matrix(Emitter *emitter, TensorRef ref, const TensorAxes groups[3]) {
  const TensorValue *value = &emitter->statement->values.items[ref];
  IrType type = emitter->config->element_bytes == 1 ? IR_I8 : IR_F32;
  Place place = emitter->places[ref];
  if (value->kind == TENSOR_LOAD && !value->view->bound_count)
    place = place_of_view(emitter, value->view);
  TensorAffine wanted = tensor_grouped(emitter->statement, groups, type);
  bool is_dense = place.base && value->type == type;
  TENSOR_EACH_AXIS (axis, groups[1] | groups[2])
    is_dense &= place.layout.steps[axis] == wanted.steps[axis];
  return is_dense ? place : pack(emitter, ref, groups, type);
}

static Place multiply_on_array(Emitter *emitter, const TensorValue *value,
                               const TensorProduct *product) {
  const GemminiConfig *config = emitter->config;
  TensorRoles roles = tensor_roles(emitter->statement, value);
  Place a = matrix(emitter, value->args[0], (TensorAxes[]){roles.batch, roles.rows, roles.depth});
  Place b =
      matrix(emitter, value->args[1], (TensorAxes[]){roles.batch, roles.depth, roles.columns});
  Place c = reserve(emitter, (TensorAxes[]){roles.batch, roles.rows, roles.columns}, value->type);
  GemminiPlan plan = gemmini_plan(config, product->m, product->n, product->k);
  open_loops(emitter, roles.batch);
  line(emitter,
       "static const GemminiPlan plan = {{%u, %u, %u, %u}, %" PRId64 ", %" PRId64 ", %" PRId64
       ", %" PRId64 ", %" PRId64 ", %" PRId64 "};",
       config->dim, config->element_bytes, config->scratchpad_rows, config->accumulator_rows,
       plan.m, plan.n, plan.k, plan.tile_m, plan.tile_n, plan.tile_k);
  line(emitter, "GEMMINI_FENCE();");
  line(emitter, "issue_product(NULL, &plan, (uintptr_t)(%s), (uintptr_t)(%s), (uintptr_t)(%s));",
       address(emitter, &a, roles.batch), address(emitter, &b, roles.batch),
       address(emitter, &c, roles.batch));
  line(emitter, "GEMMINI_FENCE();");
  close_loops(emitter);
  return c;
}

// An operand of a sum: floats are summed as doubles, and integers in 64 bits.
static const char *addend(Emitter *emitter, TensorRef ref) {
  IrType type = emitter->statement->values.items[ref].type;
  const char *name = variable(emitter, ref);
  if (ir_is_float(type))
    return arena_format(emitter->arena, "(double)%s", gemmini_c_number(emitter->arena, type, name));
  return arena_format(emitter->arena, "(uint64_t)(int%u_t)%s", 8 * ir_bytes(type), name);
}

static Place reduce_on_host(Emitter *emitter, const TensorValue *value) {
  bool is_product = value->kind != TENSOR_REDUCE,
       is_sum = is_product || value->operation.op == IR_FADD;
  Place place = reserve(emitter, (TensorAxes[3]){value->axes}, value->type);
  open_loops(emitter, value->axes);
  if (is_sum)
    line(emitter, ir_is_float(value->type) ? "double total = -0.0;" : "uint64_t total = 0;");
  else
    line(emitter, "%s total = 0, begun = 0;", gemmini_c_type(value->type));
  open_loops(emitter, value->reduced);
  compute(emitter, value->args[0], value->args[1]);
  const char *next = variable(emitter, value->args[0]);
  if (is_product) {
    line(emitter, "total += %s * %s;", addend(emitter, value->args[0]),
         addend(emitter, value->args[1]));
  } else if (is_sum) {
    line(emitter, "total += %s;", addend(emitter, value->args[0]));
  } else {
    line(emitter, "total = begun ? (%s) : %s;",
         operation(emitter, value, (const char *[3]){"total", next}), next);
    line(emitter, "begun = 1;");
  }
  close_loops(emitter);
  line(emitter, "%s = %s;", element(emitter, &place, value->type),
       is_sum ? gemmini_c_rounded(emitter->arena, value->type, "total") : "total");
  close_loops(emitter);
  return place;
}

static void define_constant(Emitter *emitter, TensorRef ref) {
  const TensorValue *value = &emitter->statement->values.items[ref];
  Text bytes = {.arena = emitter->arena};
  int64_t end = tensor_span(emitter->statement, value->view, value->type).end;
  for (int64_t i = 0; i < end; i++)
    text_format(&bytes, "%s%u,", i % 24 == 23 ? "\n        " : "",
                ((const uint8_t *)value->data)[i]);
  line(emitter, "static _Alignas(8) const uint8_t constant%u[] = {%s};", ref, text_string(&bytes));
}

static void require_finite(Emitter *emitter, TensorRef ref) {
  const TensorValue *value = &emitter->statement->values.items[ref];
  if (!emitter->program->needs_finite || !ir_is_float(value->type)) return;
  open_loops(emitter, value->axes);
  compute(emitter, ref, 0);
  line(emitter, "if (!isfinite(%s)) return free(work), 2;",
       gemmini_c_number(emitter->arena, value->type, variable(emitter, ref)));
  close_loops(emitter);
}

// Returns where the statement's last value is.
static Place emit_statement(Emitter *emitter, const TensorStatement *statement) {
  TensorRef last = statement->values.count - 1;
  emitter->statement = statement;
  emitter->places = ARENA_ARRAY(emitter->arena, Place, last + 1);
  open_loops(emitter, 0);
  for (TensorRef ref = 1; ref <= last; ref++) {
    const TensorValue *value = &statement->values.items[ref];
    if (!gemmini_c_type(value->type)) {
      emitter->refusal = "a pointer in the host's C";
      return (Place){0};
    }
    if (value->kind == TENSOR_CONSTANT) define_constant(emitter, ref);
    if (value->kind == TENSOR_LOAD) require_finite(emitter, ref);
    if (value->kind < TENSOR_REDUCE) continue;
    TensorProduct product = {0};
    if (value->kind != TENSOR_REDUCE) product = gemmini_product_of(statement, value);
    emitter->places[ref] = emitter->config && gemmini_config_for(&product) == emitter->config
                               ? multiply_on_array(emitter, value, &product)
                               : reduce_on_host(emitter, value);
  }
  const TensorValue *result = &statement->values.items[last];
  if (!emitter->places[last].base)
    emitter->places[last] = pack(emitter, last, (TensorAxes[3]){result->axes}, result->type);
  require_finite(emitter, last);
  close_loops(emitter);
  return emitter->places[last];
}

static void emit_store(Emitter *emitter, const TensorStatement *statement, const Place *result) {
  IrType type = VEC_LAST(statement->values).type;
  Place target = place_of_view(emitter, &statement->target);
  emitter->statement = statement;
  open_loops(emitter, statement->axes);
  line(emitter, "%s = %s;", element(emitter, &target, type), element(emitter, result, type));
  close_loops(emitter);
}

static void put_identifier(Text *out, const char *name) {
  for (; *name; name++) text_char(out, isalnum((unsigned char)*name) || *name & 0x80 ? *name : '_');
}

static void declare_buffers(Text *out, const TensorProgram *program) {
  for (uint32_t i = 0; i < program->buffers.count; i++) {
    const TensorBuffer *buffer = &program->buffers.items[i];
    if (buffer->kind == TENSOR_VARIABLE) {
      text_format(out, "  extern char variable%u[] __asm__(\"", i);
      put_identifier(out, buffer->name);
      text_put(out, "\");\n");
    }
    text_format(out, "  char *buffer%u __attribute__((unused)) = ", i);
    if (buffer->kind == TENSOR_VARIABLE)
      text_format(out, "variable%u;\n", i);
    else if (buffer->kind == TENSOR_POINTER)
      text_format(out, "AT(char *, (char *)arguments + %u);\n", buffer->offset);
    else
      text_put(out, "(char *)arguments;\n");
  }
}

const char *gemmini_emit_c(Text *out, const TensorProgram *program) {
  Emitter emitter = {out->arena, program, gemmini_choose_config(program), .body = {out->arena},
                     .depth = 1};
  uint32_t count = program->statements.count;
  Place *results = ARENA_ARRAY(out->arena, Place, count);
  for (uint32_t i = 0; i < count && !emitter.refusal; i++)
    results[i] = emit_statement(&emitter, program->statements.items[i]);
  if (emitter.refusal) return emitter.refusal;
  for (uint32_t i = 0; i < count; i++)
    emit_store(&emitter, program->statements.items[i], &results[i]);

  text_put(out, "// Generated by Heddle, for a RISC-V host");
  if (emitter.config)
    text_format(out, " with Gemmini's %ux%u %s array", emitter.config->dim, emitter.config->dim,
                emitter.config->element_bytes == 1 ? "int8" : "FP32");
  text_put(out, ". Link it with -lm.\n\n");
  for (size_t i = 0; i < COUNT_OF(prelude); i++) text_format(out, "%s\n", prelude[i]);
  text_put(out,
           "\n// `arguments` is a struct of the kernel's parameters. Returns 0 or, having stored "
           "nothing, 1\n"
           "// if memory runs out and 2 if the program needs finite numbers and meets another.\n"
           "int launch_");
  put_identifier(out, program->kernel);
  text_put(out, "(const void *arguments) {\n");
  declare_buffers(out, program);
  text_format(out,
              "  char *work = aligned_alloc(GEMMINI_LINE_BYTES, %" PRId64
              ");\n  if (!work) return 1;\n",
              MAX_OF(emitter.workspace, GEMMINI_LINE_BYTES));
  // The accelerator cannot take a page fault, and may hold translations of pages since freed.
  if (emitter.config)
    text_format(out,
                "  memset(work, 0xff, %" PRId64 ");\n  GEMMINI_ISSUE(NULL, GEMMINI_FLUSH, 0, 0);\n",
                emitter.workspace);
  text_put(out, text_string(&emitter.body));
  text_put(out, "  free(work);\n  return 0;\n}\n");
  return NULL;
}
