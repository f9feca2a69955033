// A unit: exports its roots, then lowers each function that they reach, once.
#include "sema/lower/lowering.h"
#include "sema/mangle/mangle.h"

// Every target supplies these.
static bool is_runtime_function(const char *name) {
  static const char *const names[] = {"vprintf", "malloc", "free", "__assertfail"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (!strcmp(name, names[i])) return true;
  return false;
}

static void apply_attributes(IrFunction *fn, const Attributes *attributes) {
  fn->inlining = attributes->never_inline    ? IR_INLINE_NEVER
                 : attributes->always_inline ? IR_INLINE_ALWAYS
                                             : IR_INLINE_DEFAULT;
  fn->max_threads = attributes->max_threads;
  fn->min_blocks = attributes->min_blocks;
  fn->max_registers = attributes->max_registers;
}

typedef struct Job {
  Unit *unit;
  PendingBody body;
  Decl *decl;
  const LowerRequest *request;
  Atom symbol;
} Job;

static void define(Sema *sema, void *user) {
  const Job *job = user;
  const PendingBody *body = &job->body;
  Decl *function = body->function;
  if (function->attributes->operation) {
    lower_operation_body(job->unit, body->fn, function);
  } else if (sema_define_function(sema, function, body->used_at)) {
    if (function->attributes->cluster_dims[0])
      sema_error(sema, decl_loc(function), "__cluster_dims__ is not supported");
    apply_attributes(body->fn, function->attributes);
    lower_body(job->unit, body);
  } else if (function->function.progress != PROGRESS_FAILED && !function->is_invalid) {
    body->fn->linkage = IR_IMPORTED;
    bool can_link = job->unit->options->relocatable && body->self.class == body->self.complete &&
                    !decl_is_internal(sema, function);
    if (can_link || body->fn->is_kernel ||
        is_runtime_function(atom_text(sema->compilation, body->fn->name)))
      return;
    sema_report(sema, body->used_at, "the device function %F is used but never defined", function);
    sema_note(sema, decl_loc(function),
              "declared here; to define it in another file, compile with -rdc=true");
    sema_fail(sema);
  }
}

static void export(Sema *sema, void *user) {
  Job *job = user;
  Atom name = 0;
  if (job->request) {
    const LowerRequest *request = job->request;
    name = atom_of(sema->compilation, request->name);
    if (ir_find_function(job->unit->module, name) || ir_find_variable(job->unit->module, name))
      return;
    job->decl = mangle_find(sema, request->name, request->line, request->optional);
    if (!job->decl) return;
  }
  Decl *decl = job->decl;
  sema->recent_loc = decl_loc(decl);
  if (decl->kind == DECL_FUNCTION) {
    IrFunction *fn = lower_function(job->unit, decl, (Subobject){0}, name, decl_loc(decl));
    fn->linkage = IR_EXPORTED;
    job->symbol = fn->name;
  } else if (decl->variable.storage != STORAGE_SHARED) {
    IrVariable *variable = lower_variable(job->unit, decl, name, decl_loc(decl));
    if (variable->linkage != IR_IMPORTED) variable->linkage = IR_EXPORTED;
    job->symbol = variable->name;
  }
}

static bool is_exported(const Unit *unit, const Decl *root) {
  if (root->is_invalid || root->attributes->operation) return false;
  if (root->kind != DECL_FUNCTION) return root->variable.is_defined || !unit->options->relocatable;
  if (root->function.spaces & SPACE_KERNEL) return true;
  return unit->options->relocatable && !decl_is_internal(unit->sema, root) &&
         (!root->is_inline || root->template);
}

// Depth first, so that a runaway instantiation meets its limit at once, but otherwise in order.
static void define_pending(Unit *unit) {
  for (uint32_t older = 0; unit->pending.count;) {
    PendingBody *bodies = unit->pending.items;
    for (uint32_t low = older, high = unit->pending.count; low + 1 < high; low++, high--) {
      PendingBody swapped = bodies[low];
      bodies[low] = bodies[high - 1];
      bodies[high - 1] = swapped;
    }
    Job job = {unit, VEC_POP(unit->pending)};
    older = unit->pending.count;
    sema_try(unit->sema, define, &job);
    arena_clear(&unit->scratch);
  }
}

IrModule *lower_unit(Sema *sema, DeclList roots, const LowerOptions *options) {
  Unit unit = {sema, ir_module_new(sema->compilation), options,
               compilation_scratch(sema->compilation)};
  for (uint32_t i = 0; i < options->request_count; i++)
    sema_try(sema, export, &(Job){&unit, .request = &options->requests[i]});
  VEC_EACH (root, roots)
    if (is_exported(&unit, *root)) sema_try(sema, export, &(Job){&unit, .decl = *root});
  for (uint32_t i = 0; i < options->entity_count; i++) {
    Job job = {&unit, .decl = options->entities[i]};
    sema_try(sema, export, &job);
    options->entity_symbols[i] = job.symbol;
  }
  define_pending(&unit);
  return unit.module;
}
