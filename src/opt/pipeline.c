// The table of passes, the order in which they run, and the switches common to all of them.
#include <time.h>

#include "ir/text.h"
#include "opt/rules.h"

const OptPassInfo opt_passes[OPT_PASS_COUNT] = {
#define PASS(id, name, function, summary) {name, summary},
#include "opt/passes.def"
#undef PASS
};

static bool (*const pass_functions[OPT_PASS_COUNT])(Opt *) = {
#define PASS(id, name, function, summary) function,
#include "opt/passes.def"
#undef PASS
};

static const OptTuning ptx_tuning = {.permute_cost = 1, .has_wide_multiply_add = true};
static const OptTuning amd_tuning = {
    .alignments.enough = {[IR_GLOBAL_PTR] = 4, [IR_CONST_PTR] = 4, [IR_PARAM_PTR] = 4},
    .permute_cost = 2};

typedef struct Pipeline {
  Opt opt;
  Arena arena, scratch;
  OptCallee *callees;
  VEC(IrFunction *) order; // those with bodies, callees first
  uint32_t runs;
  uint32_t compact_count; // the function's values when it was last compacted
  // A pass need not run again until another has changed the function.
  uint32_t version, version_after[OPT_PASS_COUNT];
} Pipeline;

OptPassId opt_find_pass(const char *name, size_t length) {
  OptPassId id = 0;
  while (id < OPT_PASS_COUNT &&
         (strlen(opt_passes[id].name) != length || memcmp(opt_passes[id].name, name, length) != 0))
    id++;
  return id;
}

static uint64_t nanoseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static bool run_always(Pipeline *p, OptPassId pass) {
  const OptOptions *options = p->opt.options;
  if (options->disabled[pass]) return false;
  OptEvent event = {pass, p->opt.fn, ++p->runs};
  if (options->stop_at && event.number >= options->stop_at) return false;

  uint64_t start = options->observe ? nanoseconds_now() : 0;
  event.changed = pass_functions[pass](&p->opt);
  p->version += event.changed;
  p->version_after[pass] = p->version;
  if (options->observe) {
    event.nanoseconds = nanoseconds_now() - start;
    options->observe(options->user, &event);
  }
  if (event.changed && options->verify)
    ir_verify_function(p->opt.fn, arena_format(&p->scratch, "after %s", opt_passes[pass].name));
  arena_clear(&p->scratch);
  return event.changed;
}

static bool run(Pipeline *p, OptPassId pass) {
  return p->version_after[pass] != p->version && run_always(p, pass);
}

// ---- The order of the passes ----

enum { MAX_ROUNDS = 12, CACHED_VALUES = 16384 };

static void clean_up(Pipeline *p) {
  run(p, OPT_SIMPLIFY);
  run(p, OPT_DEAD);
  run(p, OPT_GRAPH);
  IrFunction *fn = p->opt.fn;
  if (fn->value_count < CACHED_VALUES + p->compact_count + p->compact_count / 4) return;
  run_always(p, OPT_COMPACT);
  p->compact_count = fn->value_count;
}

// Constant offsets, once folded, free more objects to be split.
static void split_locals(Pipeline *p) {
  for (unsigned round = 0; round < MAX_ROUNDS && opt_has_locals(p->opt.fn); round++) {
    if (run(p, OPT_UNMERGE)) run(p, OPT_DEAD);
    if (!run(p, OPT_SPLIT)) break;
    clean_up(p);
  }
}

static void straighten(Pipeline *p) {
  if (run(p, OPT_BOOLEANS)) clean_up(p);
  if (run(p, OPT_THREAD)) clean_up(p);
  if (run(p, OPT_FLATTEN)) clean_up(p);
}

// Makes a function small before it is inlined.
static void prepare(Pipeline *p) {
  run(p, OPT_INLINE);
  run(p, OPT_GRAPH);
  run(p, OPT_SPLIT);
  if (!p->opt.options->optimize) {
    run(p, OPT_DEAD);
    return;
  }
  clean_up(p);
  split_locals(p);
}

// Unrolling frees arrays, which reveals pointers and virtual tables, which allows more inlining.
static void flatten_abstractions(Pipeline *p) {
  for (unsigned round = 0, version = 0; round < MAX_ROUNDS && version != p->version; round++) {
    run(p, OPT_SPACES);
    clean_up(p);
    straighten(p);
    if (run(p, OPT_ROTATE)) clean_up(p);
    version = p->version;
    for (unsigned level = 0; level < MAX_ROUNDS && run_always(p, OPT_UNROLL); level++) clean_up(p);
    split_locals(p);
    if (run(p, OPT_MEMORY)) clean_up(p);
    if (run(p, OPT_INLINE)) prepare(p);
  }
}

// For the functions that are left after inlining.
static void optimize(Pipeline *p) {
  flatten_abstractions(p);
  run(p, OPT_EXPAND);
  run(p, OPT_READONLY);
  run(p, OPT_MEMORY);
  run(p, OPT_PROMOTE);
  run(p, OPT_HOIST);
  if (run(p, OPT_IDLE)) clean_up(p);
  if (run(p, OPT_UNSWITCH)) {
    clean_up(p);
    run(p, OPT_HOIST);
  }
  run(p, OPT_DIVIDE);
  run(p, OPT_STRIDE);
  clean_up(p);
  if (run(p, OPT_PARTIAL)) {
    clean_up(p);
    run(p, OPT_MEMORY);
  }
  run(p, OPT_REBASE);
  run(p, OPT_WIDEN);
  run(p, OPT_HOIST);
  run(p, OPT_CONTRACT);
  run(p, OPT_SHARE);
  clean_up(p);
  if (run(p, OPT_BYTES)) run(p, OPT_DEAD);
  run(p, OPT_SINK);
  run(p, OPT_RELIEVE);
  run(p, OPT_GRAPH);
}

// ---- The order of the functions ----

typedef struct Visit {
  IrFunction *fn;
  bool leaving;
} Visit;

// Depth first over the references to functions, with a stack of its own since chains may be long.
static void order_functions(Pipeline *p, IrModule *module) {
  enum { UNSEEN, OPEN, DONE };
  uint8_t *state = ARENA_ARRAY(&p->arena, uint8_t, module->functions.count);
  VEC(Visit) stack = {0};
  for (uint32_t i = module->functions.count; i-- > 0;)
    VEC_PUSH(&p->arena, stack, (Visit){module->functions.items[i]});
  while (stack.count) {
    Visit visit = VEC_POP(stack);
    IrFunction *fn = visit.fn;
    if (visit.leaving) {
      state[fn->index] = DONE;
      VEC_PUSH(&p->arena, p->order, fn);
    }
    if (state[fn->index] != UNSEEN || fn->linkage == IR_IMPORTED) continue;
    state[fn->index] = OPEN;
    VEC_PUSH(&p->arena, stack, (Visit){fn, .leaving = true});
    if (fn->blocks.count > 1) ir_order_blocks(fn);
    IR_EACH_BLOCK (block, fn)
      IR_EACH_INST (ref, fn, block) {
        const IrInst *inst = ir_inst(fn, ref);
        for (uint32_t i = 0; i < inst->arg_count; i++) {
          const IrInst *arg = ir_arg_inst(fn, inst, i);
          if (arg->op != IR_FUNCTION) continue;
          uint32_t index = arg->function->index;
          p->callees[index].references++;
          p->callees[index].recursive |= state[index] == OPEN;
          VEC_PUSH(&p->arena, stack, (Visit){arg->function});
        }
      }
  }
}

static void start(Pipeline *p, IrModule *module, const Target *target, const OptOptions *options) {
  Arena empty = compilation_scratch(module->compilation);
  *p = (Pipeline){.arena = empty, .scratch = empty};
  p->callees = ARENA_ARRAY(&p->arena, OptCallee, module->functions.count);
  bool is_amd = target && target->backend->family == TARGET_AMDGCN;
  p->opt = (Opt){.scratch = &p->scratch,
                 .tuning = is_amd ? &amd_tuning : &ptx_tuning,
                 .options = options,
                 .callees = p->callees,
                 .rules = opt_index_rules(&p->arena),
                 .function_arena = empty,
                 .graph_arena = empty};
  order_functions(p, module);
}

static void enter(Pipeline *p, IrFunction *fn) {
  arena_clear(&p->opt.graph_arena);
  p->opt.dominators = (IrDominators){0};
  p->opt.loops = (IrLoops){0};
  arena_clear(&p->opt.function_arena);
  p->opt.settled.count = 0;
  p->opt.fn = fn;
  p->compact_count = 0;
  p->version++;
}

static void allow_inlining(Pipeline *p, const IrFunction *fn) {
  uint32_t size = 0;
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) size++;
  p->callees[fn->index].size = size;
  p->callees[fn->index].is_simplified = p->opt.settled.count != 0;
}

static void finish(Pipeline *p) {
  arena_clear(&p->opt.graph_arena);
  arena_clear(&p->opt.function_arena);
  arena_clear(&p->arena);
}

// Drops the unused symbols. That renumbers the functions, so what is known of them moves too.
static void drop_unused(Pipeline *p, IrModule *module) {
  OptCallee *before = ARENA_ARRAY(&p->arena, OptCallee, p->order.count);
  for (uint32_t i = 0; i < p->order.count; i++) before[i] = p->callees[p->order.items[i]->index];
  memset(p->callees, 0, module->functions.count * sizeof *p->callees);
  ir_remove_unused_symbols(module);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < p->order.count; i++) {
    IrFunction *fn = p->order.items[i];
    if (fn->index >= module->functions.count || module->functions.items[fn->index] != fn) continue;
    p->callees[fn->index] = before[i];
    p->order.items[kept++] = fn;
  }
  p->order.count = kept;
}

void opt_run_pipeline(IrModule *module, const Target *target, const OptOptions *options) {
  Pipeline p;
  start(&p, module, target, options);
  VEC_EACH (fn, p.order) {
    enter(&p, *fn);
    prepare(&p);
    allow_inlining(&p, *fn);
  }
  drop_unused(&p, module);
  if (options->optimize) {
    // Callers go first, so that a call which turns direct late still inlines a small body.
    for (uint32_t i = p.order.count; i-- > 0;) {
      enter(&p, p.order.items[i]);
      optimize(&p);
      allow_inlining(&p, p.order.items[i]);
    }
    ir_remove_unused_symbols(module);
  }
  finish(&p);
}

void opt_run_passes(IrModule *module, const Target *target, const OptOptions *options,
                    const OptPassId *passes, size_t count) {
  Pipeline p;
  start(&p, module, target, options);
  VEC_EACH (fn, p.order) {
    enter(&p, *fn);
    for (size_t i = 0; i < count; i++) run_always(&p, passes[i]);
    allow_inlining(&p, *fn);
  }
  finish(&p);
}
