// Chooses how to cover a grid: by one symbolic block; failing that by every block in turn, which
// gives one statement however ragged the edges are; and for large grids by several boxes.
#include "opt/pass.h"
#include "opt/raise/raiser.h"

enum {
  SYMBOLIC_STEPS = 600 << 20,
  ENUMERATED_STEPS = 60 << 20,
  MAX_ATTEMPTS = 96,
};

void raise_stop(Raiser *r, Stop stop, const char *format, ...) {
  Text reason = {.arena = r->output};
  va_list args;
  va_start(args, format);
  text_vformat(&reason, format, args);
  va_end(args);
  r->result.reason = text_string(&reason);
  r->result.loc = r->loc ? r->loc : r->kernel->loc;
  r->stop = stop;
  longjmp(r->escape, 1);
}

// ---- Preparing a module ----

static const char library_prefix[] = "heddle.tensor.";

// Which function of Heddle's math library this is, in single or double precision.
static TensorFunction math_function(const IrFunction *fn) {
  Compilation *compilation = fn->module->compilation;
  if (fn->params.count != 1 || fn->params.items[0].type != fn->result || fn->result < IR_F32 ||
      fn->result > IR_F64)
    return TENSOR_FUNCTION_COUNT;
  const char *path = source_position(compilation, fn->loc).path;
  const char *name = atom_text(compilation, fn->name), *suffix = fn->result == IR_F32 ? "f" : "";
  TensorFunction function = path && strstr(path, "heddle/math") ? 0 : TENSOR_FUNCTION_COUNT;
  for (; function < TENSOR_FUNCTION_COUNT; function++) {
    char *plain = arena_format(fn->module->arena, "%s%s", tensor_function_names[function], suffix);
    char *mangled =
        arena_format(fn->module->arena, "_Z%zu%s%c", strlen(plain), plain, *suffix ? 'f' : 'd');
    if (strcmp(name, plain) == 0 || strcmp(name, mangled) == 0) break;
  }
  return function;
}

TensorFunction raise_library_function(const IrFunction *callee) {
  const char *name = atom_text(callee->module->compilation, callee->name);
  size_t length = strlen(library_prefix);
  return strncmp(name, library_prefix, length) == 0 ? (TensorFunction)(name[length] - 'a')
                                                    : TENSOR_FUNCTION_COUNT;
}

// Calls of the library's elementary functions go to declarations, so that they stay whole.
static void keep_functions_whole(IrModule *module) {
  uint32_t count = module->functions.count;
  IrFunction **stand_ins = ARENA_ARRAY(module->arena, IrFunction *, count);
  for (uint32_t i = 0; i < count; i++) {
    IrFunction *fn = module->functions.items[i];
    TensorFunction function = math_function(fn);
    if (function == TENSOR_FUNCTION_COUNT) continue;
    Atom name = ir_fresh_name(
        module, arena_format(module->arena, "%s%c", library_prefix, (char)('a' + function)));
    stand_ins[i] = ir_function_new(module, name, fn->result, fn->loc);
    ir_add_param(stand_ins[i], (IrParam){fn->result});
  }
  for (uint32_t i = 0; i < count; i++) {
    IrFunction *fn = module->functions.items[i];
    if (!fn->is_kernel) fn->inlining = IR_INLINE_ALWAYS;
    IR_EACH_BLOCK (block, fn)
      IR_EACH_INST (ref, fn, block) {
        IrInst *inst = ir_inst(fn, ref);
        const IrFunction *callee = inst->op == IR_CALL ? ir_callee(fn, inst) : NULL;
        if (callee && stand_ins[callee->index])
          inst->args[0] = ir_function_address(fn, stand_ins[callee->index]);
      }
  }
}

void raise_prepare(IrModule *module) {
  keep_functions_whole(module);
  // Aliasing is judged at each launch, whatever __restrict__ has promised.
  VEC_EACH (fn, module->functions)
    VEC_EACH (param, (*fn)->params) param->no_alias = false;
  OptOptions options = {
      .optimize = true,
      .disabled = {[OPT_PARTIAL] = true, [OPT_DIVIDE] = true, [OPT_WIDEN] = true}};
  opt_run_pipeline(module, NULL, &options);
}

uint32_t raise_parameter_offset(const IrFunction *kernel, uint32_t index) {
  uint32_t offset = 0;
  for (uint32_t i = 0; i < kernel->params.count; i++) {
    const IrParam *param = &kernel->params.items[i];
    uint32_t size = param->size ? param->size : ir_bytes(param->type);
    offset = align_up(offset, param->size ? param->align : size);
    if (i == index) break;
    offset += size;
  }
  return offset;
}

// ---- Covering the grid ----

typedef enum Cover { COVER_ONE_BOX, COVER_EVERY_BLOCK, COVER_BOXES } Cover;

typedef struct Plan {
  Cover cover;
  VEC(Box) boxes; // yet to be executed
  Footprints footprints;
} Plan;

static void add_box(Raiser *r, Plan *plan, Box box) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < box.symbol_count; i++)
    if (box.symbols[i].extent > 1) box.symbols[kept++] = box.symbols[i];
  box.symbol_count = kept;
  VEC_PUSH(&r->lasting, plan->boxes, box);
}

static Stop attempt(Raiser *r, Plan *plan) {
  arena_clear(&r->arena);
  arena_clear(&r->rolling);
  r->box = VEC_POP(plan->boxes);
  r->forms = r->leaves = r->chains = r->nodes = (Pool){0};
  r->writes_by_address = (Map){0};
  memset(&r->writes, 0, sizeof r->writes);
  VEC_EACH (object, r->objects) {
    size_t lasting = offsetof(Object, is_written);
    memset((char *)*object + lasting, 0, sizeof(Object) - lasting);
  }
  r->loc = 0;
  r->is_whole_grid = plan->cover != COVER_BOXES;
  if (setjmp(r->escape)) return r->stop;
  number_address(r, NULL); // form 0, that of constants
  raise_execute(r, plan->cover == COVER_EVERY_BLOCK);
  r->ran_every_block |= plan->cover == COVER_EVERY_BLOCK;
  raise_note_footprints(r, &plan->footprints);
  if (!plan->boxes.count) raise_check_footprints(r, &plan->footprints);
  raise_roll(r);
  return STOP_NONE;
}

static Stop cover_grid(Raiser *r, Cover cover) {
  Plan plan = {cover};
  Box grid = {.symbol_count = cover == COVER_EVERY_BLOCK ? 0 : 3};
  for (uint32_t d = 0; d < 3; d++) grid.symbols[d] = (Symbol){d, 1, r->launch->grid[d]};
  add_box(r, &plan, grid);
  r->program->statements.count = 0;
  r->program->needs_finite = false;
  r->steps_left = cover == COVER_EVERY_BLOCK ? ENUMERATED_STEPS : SYMBOLIC_STEPS;
  for (unsigned attempts = 0; plan.boxes.count; attempts++) {
    Stop stop = attempts < MAX_ATTEMPTS ? attempt(r, &plan) : STOP_IRREGULAR;
    if (!stop) continue;
    if (stop <= STOP_IRREGULAR || (stop == STOP_CUT && cover == COVER_ONE_BOX)) return stop;
    Box box = r->box, rest = box;
    Symbol *symbol = &box.symbols[r->symbol];
    if (stop == STOP_CUT) {
      rest.origin[symbol->dimension] += r->where * symbol->place;
      rest.symbols[r->symbol].extent -= r->where;
      add_box(r, &plan, rest);
    } else if (stop == STOP_DIGITS) {
      box.symbols[box.symbol_count++] =
          (Symbol){symbol->dimension, symbol->place * r->where, symbol->extent / r->where};
    }
    if (stop != STOP_AGAIN) symbol->extent = r->where;
    add_box(r, &plan, box);
  }
  return STOP_NONE;
}

RaiseResult raise_kernel(Arena *arena, IrFunction *kernel, const RaiseLaunch *launch) {
  Raiser *r = ARENA_NEW(arena, Raiser);
  *r = (Raiser){arena, {arena->heap}, {arena->heap}, {arena->heap}, kernel, launch};
  r->result.depends_on = ARENA_ARRAY(arena, uint8_t, launch->argument_bytes);
  r->program = ARENA_NEW(arena, TensorProgram);
  r->program->kernel = atom_text(kernel->module->compilation, kernel->name);
  Stop first = cover_grid(r, COVER_ONE_BOX), stop = first;
  if (first > STOP_REFUSED && r->box.symbol_count) {
    RaiseResult symbolic = r->result;
    stop = cover_grid(r, COVER_EVERY_BLOCK);
    if (stop && !r->ran_every_block && first == STOP_CUT) stop = cover_grid(r, COVER_BOXES);
    if (stop && !r->ran_every_block && first != STOP_CUT) r->result = symbolic;
  }
  if (!stop) raise_join_statements(r->program);
  if (!stop) r->result = (RaiseResult){r->program, kernel->loc, NULL, r->result.depends_on};
  arena_clear(&r->arena);
  arena_clear(&r->rolling);
  arena_clear(&r->lasting);
  return r->result;
}

void raise_explain(Text *out, const IrFunction *kernel, const RaiseResult *result) {
  Compilation *compilation = kernel->module->compilation;
  SourcePosition at = source_position(compilation, result->loc);
  if (at.path) text_format(out, "%s:%u:%u: ", at.path, at.line, at.column);
  text_format(out, "kernel '%s' ", atom_text(compilation, kernel->name));
  if (!result->program) {
    text_format(out, "is not raised: %s", result->reason);
  } else if (!result->program->statements.count) {
    text_put(out, "writes nothing");
  } else {
    text_put(out, "is raised to ");
    tensor_print_summary(out, result->program, "");
  }
}
