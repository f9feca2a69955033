// Executes a block symbolically. Each thread runs until it must wait for others. Where data decides
// a branch, both sides run and what they give is joined by selects.
#include <math.h>

#include "opt/raise/machine.h"

enum { MAX_REGISTERS = 8 << 20, MAX_COPY = 1 << 16, MAX_PATHS = 32 };

// Work that has taken this many steps must show that the rest of it fits in those left.
enum { PATIENCE = 100 << 20 };

static void require_steps(Raiser *r, double needed) {
  if (needed > (double)r->steps_left) REFUSE(r, "it runs too long to be executed symbolically");
}

int64_t raise_constant(Raiser *r, Term term, const char *what) {
  if (term_kind(term) == TERM_UNDEFINED) REFUSE(r, "%s is uninitialised", what);
  if (term_kind(term) != TERM_NUMBER) REFUSE(r, "%s depends on data", what);
  if (term.id) number_demand(r, term);
  return term.offset;
}

static Term special(Machine *m, const Thread *thread, unsigned which) {
  const RaiseLaunch *launch = m->raiser->launch;
  const uint32_t *block = launch->block;
  uint32_t index[] = {thread->number % block[0], thread->number / block[0] % block[1],
                      thread->number / block[0] / block[1]};
  if (which <= IR_THREAD_Z) return (Term){.offset = index[which]};
  if (which <= IR_BLOCK_Z) return m->block_index[which - IR_BLOCK_X];
  if (which <= IR_BLOCK_SIZE_Z) return (Term){.offset = block[which - IR_BLOCK_SIZE_X]};
  if (which <= IR_GRID_SIZE_Z) return (Term){.offset = launch->grid[which - IR_GRID_SIZE_X]};
  if (which == IR_LANE) return (Term){.offset = thread->number % WARP_SIZE};
  if (which == IR_DYNAMIC_SHARED_SIZE) return (Term){.offset = launch->dynamic_shared_bytes};
  REFUSE(m->raiser, "it asks where on the processor it runs");
}

static Term displaced(Term address, int64_t bytes) {
  address.offset += bytes;
  return address;
}

// memcpy, memset and asynchronous copies, which complete at once.
static void copy_memory(Machine *m, const Thread *thread, const Step *step, const Term *args) {
  Raiser *r = m->raiser;
  int64_t given = raise_constant(r, args[2], "the size of a copy");
  int64_t alignment = INT64_C(1) << step->inst->align_log2;
  int64_t size = step->op == IR_ASYNC_COPY ? alignment : given;
  if ((uint64_t)size > MAX_COPY) REFUSE(r, "it copies over %d bytes at once", MAX_COPY);
  int64_t unit = given | alignment | 4;
  unit &= -unit;
  IrType type = ir_int_type(8 * unit);
  Term fill = {0};
  if (step->op == IR_MEMSET)
    symbolic_repack(r, (Term[]){args[1], args[1], args[1], args[1]}, IR_I8, unit, &fill, type);
  r->steps_left -= size;
  for (int64_t at = 0; at < size; at += unit) {
    bool reads = step->op != IR_MEMSET && at < given;
    raise_store(m, thread, displaced(args[0], at), type,
                reads ? raise_load(m, thread, displaced(args[1], at), type) : fill);
  }
}

static Term call(Raiser *r, const Step *step, const Term *args) {
  const IrFunction *callee = ir_callee(r->kernel, step->inst);
  if (!callee) REFUSE(r, "it calls through a pointer");
  TensorFunction function = raise_library_function(callee);
  if (function == TENSOR_FUNCTION_COUNT)
    REFUSE(r, "it calls '%s'", atom_text(r->kernel->module->compilation, callee->name));
  return symbolic_apply(r, (IrOperation){NODE_FUNCTION, function}, step->type, 1, args + 1,
                        &step->type);
}

// Any step that neither waits nor ends a block.
static void perform(Machine *m, Thread *thread, const Step *step) {
  Raiser *r = m->raiser;
  const IrInst *inst = step->inst;
  Term *registers = thread->registers, *result = &registers[step->result], args[4];
  for (unsigned i = 0; i < COUNT_OF(args); i++) args[i] = registers[step->args[i]];
  r->loc = inst->loc;
  r->steps_left -= 4;
  switch (step->op) {
  case IR_ALIAS: *result = args[0]; break;
  case IR_SPECIAL: *result = special(m, thread, inst->mode); break;
  case IR_CALL: *result = call(r, step, args); break;
  case IR_LOAD:
  case IR_STORE:
    if (!step->displacement) raise_require_alignment(r, args[0], 1u << inst->align_log2);
    args[0].offset += step->displacement;
    if (step->op == IR_LOAD)
      *result = raise_load(m, thread, args[0], step->type);
    else
      raise_store(m, thread, args[0], step->type, args[1]);
    break;
  case IR_MEMCPY:
  case IR_MEMSET:
  case IR_ASYNC_COPY: copy_memory(m, thread, step, args); break;
  case IR_ATOMIC:
    if (inst->mode != IR_ATOMIC_ADD || ir_is_vector(step->type))
      REFUSE(r, "it has an atomic operation other than a scalar addition");
    raise_atomic_add(m, thread, args[0], step->type, args[1]);
    *result = (Term){TERM_UNDEFINED};
    break;
  case IR_ASYNC_COMMIT:
  case IR_ASYNC_WAIT:
  case IR_FENCE: break;
  case IR_BITCAST:
    symbolic_repack(r, &registers[step->args[0]], ir_scalar(step->arg_types[0]),
                    ir_lanes(step->arg_types[0]), result, ir_scalar(step->type));
    break;
  default:
    if (!ir_op_has(step->op, IR_TRAIT_PURE) || step->op == IR_PROJECT)
      REFUSE(r, "'%s'%s has no tensor form", ir_ops[step->op].name,
             m->condition.id ? " under a condition on data" : "");
    *result =
        symbolic_apply(r, inst->operation, step->type, step->arg_count, args, step->arg_types);
  }
}

// ---- Control ----

static const Step *first_step(const Machine *m, IrBlockId block) {
  return &m->code.steps.items[m->code.starts[block]];
}

static const Step *follow(Machine *m, Term *registers, const Edge *edge) {
  const Move *moves = edge->moves.items;
  uint32_t count = edge->moves.count;
  if (edge->swaps) {
    for (uint32_t i = 0; i < count; i++) m->copies[i] = registers[moves[i].from];
    for (uint32_t i = 0; i < count; i++) registers[moves[i].to] = m->copies[i];
  } else {
    for (uint32_t i = 0; i < count; i++) registers[moves[i].to] = registers[moves[i].from];
  }
  return first_step(m, edge->to);
}

// The blocks that a thread may go to next, and when.
typedef struct Paths {
  struct {
    IrBlockId block;
    Term condition;
  } items[MAX_PATHS];
  unsigned count;
} Paths;

static void add_path(Machine *m, Thread *thread, Paths *paths, const Step *step, unsigned side,
                     Term condition) {
  Raiser *r = m->raiser;
  const Edge *edge = &m->code.edges[step->inst->block][side];
  if (edge->to <= step->inst->block) REFUSE(r, "a loop depends on data");
  unsigned at = 0;
  while (at < paths->count && paths->items[at].block != edge->to) at++;
  if (at == MAX_PATHS) REFUSE(r, "data chooses among over %d paths", MAX_PATHS);
  Term *registers = thread->registers;
  if (at == paths->count) {
    follow(m, registers, edge);
    paths->items[paths->count++].block = edge->to;
  } else {
    VEC_EACH (move, edge->moves)
      registers[move->to] =
          symbolic_select(r, move->type, condition, registers[move->from], registers[move->to]);
    condition = symbolic_binary(r, IR_OR, IR_I1, condition, paths->items[at].condition);
  }
  paths->items[at].condition = condition;
}

static void add_paths(Machine *m, Thread *thread, Paths *paths, const Step *step) {
  Raiser *r = m->raiser;
  Term test = step->op == IR_BRANCH ? thread->registers[step->args[0]] : (Term){.offset = 1};
  r->loc = step->inst->loc;
  if (term_kind(test) == TERM_UNDEFINED)
    REFUSE(r, "a branch depends on an uninitialised value, or on an atomic operation's result");
  for (unsigned side = 0; side < 2; side++) {
    if (side) test = symbolic_binary(r, IR_XOR, IR_I1, test, (Term){.offset = 1});
    if (term_is_zero(test)) continue;
    add_path(m, thread, paths, step, side,
             !test.id           ? m->condition
             : !m->condition.id ? test
                                : symbolic_binary(r, IR_AND, IR_I1, m->condition, test));
  }
}

// Runs the blocks after a branch on data, in their order, until the paths meet. Returns where, or
// null if they all end.
static const Step *run_both_sides(Machine *m, Thread *thread, const Step *step) {
  Paths paths = {.count = 0};
  for (bool some_ended = false;;) {
    if (step->op == IR_JUMP || step->op == IR_BRANCH)
      add_paths(m, thread, &paths, step);
    else if (step->op == IR_RET || step->op == IR_EXIT)
      some_ended = true;
    else
      perform(m, thread, step);
    m->condition = (Term){.offset = 1};
    if (!paths.count) return NULL;
    unsigned first = 0;
    for (unsigned i = 1; i < paths.count; i++)
      if (paths.items[i].block < paths.items[first].block) first = i;
    step = first_step(m, paths.items[first].block);
    if (paths.count == 1 && !some_ended) return step;
    m->condition = paths.items[first].condition;
    paths.items[first] = paths.items[--paths.count];
    for (; !ir_op_has(step->op, IR_TRAIT_ENDS_BLOCK); step++) perform(m, thread, step);
  }
}

// Matrix kernels spend their time here: in runs of steps that each add one more product to a chain,
// as another thread has before. Returns the first step that does not.
static const Step *continue_chains(const Raiser *r, Term *registers, const Step *step) {
  Chain chain = {0};
  for (uint32_t id = TERM_CHAIN + 1; step->is_multiply_add; step++) {
    const Term *left = &registers[step->args[0]], *right = &registers[step->args[1]];
    Term sum = registers[step->args[2]];
    if (sum.id != id) {
      if (term_kind(sum) != TERM_CHAIN) break;
      chain = *term_chain(r, id = sum.id);
    }
    if (left->id != chain.left) left = right, right = &registers[step->args[0]];
    if (!chain.next || ((left->id ^ chain.left) | (right->id ^ chain.right) |
                        ((left->offset - sum.offset) ^ chain.next_left) |
                        ((right->offset - sum.second) ^ chain.next_right)))
      break;
    registers[step->result] = (Term){chain.next, sum.second, sum.offset};
  }
  return step;
}

// Adding a small constant to a pointer, or to another constant.
static inline bool add_constant(const Step *step, const Term *x, const Term *y, Term *result) {
  if (y->id || (x->id && (step->op != IR_PTRADD || term_kind(*x) != TERM_NUMBER))) return false;
  uint64_t sum = (uint64_t)x->offset + y->offset;
  if (sum != (uint64_t)(int32_t)sum || step->type < IR_I32) return false;
  *result = (Term){x->id, 0, (int64_t)sum};
  return true;
}

static void begin_turn(Raiser *r, const Thread *thread, Pace *pace) {
  uint64_t counter = thread->registers[pace->counter].offset;
  uint64_t bound = thread->registers[pace->bound].offset;
  uint64_t gap = MIN_OF(counter - bound, bound - counter);
  if (pace->entered_at - pace->turn_at > PATIENCE) {
    double turns = gap < pace->gap ? (double)gap / (double)(pace->gap - gap) : INFINITY;
    require_steps(r, turns * (double)(pace->turn_at - r->steps_left));
  }
  pace->gap = gap;
  pace->turn_at = r->steps_left;
}

static const Step *leave_block(Machine *m, Thread *thread, const Step *step) {
  Raiser *r = m->raiser;
  r->loc = step->inst->loc;
  r->steps_left -= step - first_step(m, step->inst->block) + 1;
  require_steps(r, 0);
  Term test = step->op == IR_BRANCH ? thread->registers[step->args[0]] : (Term){.offset = 1};
  if (test.id) return run_both_sides(m, thread, step);
  const Edge *edge = &m->code.edges[step->inst->block][!test.offset];
  Pace *pace = &m->code.paces[edge->to];
  if (edge->to > step->inst->block) {
    pace->thread = thread->number;
    pace->entered_at = pace->turn_at = r->steps_left;
  } else if (pace->thread == thread->number) {
    begin_turn(r, thread, pace);
  }
  return follow(m, thread->registers, edge);
}

static void run_thread(Machine *m, Thread *thread) {
  Raiser *r = m->raiser;
  Term *registers = thread->registers;
  const Step *step = thread->step;
  while (step) {
    Term *x = &registers[step->args[0]], *result = &registers[step->result];
    if (step->is_multiply_add || step->op == IR_LOAD) {
      const Step *next = step->op == IR_LOAD ? raise_load_shared(m, thread, step)
                                             : continue_chains(r, registers, step);
      if (next == step) perform(m, thread, next++);
      step = next;
      continue;
    }
    if (step->op == IR_ALIAS) {
      *result = *x;
    } else if (step->op == IR_PTRADD || step->op == IR_ADD) {
      if (!add_constant(step, x, &registers[step->args[1]], result)) perform(m, thread, step);
    } else if (step->op == IR_JUMP || step->op == IR_BRANCH) {
      step = leave_block(m, thread, step);
      continue;
    } else if (step->op == IR_RET || step->op == IR_EXIT) {
      step = NULL;
      break;
    } else if (ir_op_has(step->op, IR_TRAIT_CONVERGENT) && step->op < IR_CALL) {
      thread->waits = true;
      break;
    } else {
      perform(m, thread, step);
    }
    step++;
  }
  thread->step = step;
}

// Every thread has ended or waits. Returns false if all have ended.
static bool release_barrier(Machine *m) {
  Raiser *r = m->raiser;
  const Step *warp_at = NULL;
  bool any = false;
  for (uint32_t i = 0; i < m->thread_count; i++) {
    Thread *thread = &m->threads[i];
    if (i % WARP_SIZE == 0) warp_at = NULL;
    if (!thread->step) continue;
    r->loc = thread->step->inst->loc;
    if (thread->step->op != IR_BARRIER || (warp_at && warp_at != thread->step))
      REFUSE(r, "the threads of a warp do not reach this %s together",
             ir_ops[thread->step->op].name);
    warp_at = thread->step++;
    thread->waits = false;
    any = true;
  }
  m->barrier_at = ++m->clock;
  return any;
}

static void run_to_barrier(Machine *m) {
  Raiser *r = m->raiser;
  int64_t began_at = r->steps_left;
  for (uint32_t first = 0; first < m->thread_count; first += WARP_SIZE) {
    uint32_t end = MIN_OF(m->thread_count, first + WARP_SIZE), done = first;
    do {
      for (uint32_t i = first; i < end; i++) {
        if (!m->threads[i].waits) run_thread(m, &m->threads[i]);
        done = MAX_OF(done, i + 1);
        // Threads cost much the same.
        if (began_at - r->steps_left > PATIENCE)
          require_steps(r, (double)(began_at - r->steps_left) / done * (m->thread_count - done));
      }
    } while (raise_release_warp(m, first / WARP_SIZE));
  }
}

static void run_block(Machine *m, uint32_t first_serial) {
  raise_reset_memory(m);
  for (uint32_t i = 0; i < m->thread_count; i++) {
    Term *registers = m->threads[i].registers;
    memcpy(registers, m->code.registers.items, m->code.registers.count * sizeof(Term));
    m->threads[i] = (Thread){registers, m->code.steps.items, i, first_serial + i};
  }
  m->raiser->steps_left -= m->thread_count * (m->code.registers.count / 4 + 16);
  do run_to_barrier(m);
  while (release_barrier(m));
}

void raise_execute(Raiser *r, bool every_block) {
  const uint32_t *block = r->launch->block, *grid = r->launch->grid;
  Machine m = {r,
               raise_decode(r),
               .thread_count = block[0] * block[1] * block[2],
               .condition.offset = 1,
               .clock = 1,
               .barrier_at = 1};
  size_t registers = m.code.registers.count;
  if (registers * m.thread_count > MAX_REGISTERS) REFUSE(r, "it is too large");
  m.copies = ARENA_ARRAY(&r->arena, Term, registers);
  m.threads = ARENA_ARRAY(&r->arena, Thread, m.thread_count);
  for (uint32_t i = 0; i < m.thread_count; i++)
    m.threads[i].registers = arena_take(&r->arena, registers * sizeof(Term));
  int64_t count = every_block ? (int64_t)grid[0] * grid[1] * grid[2] : 1;
  for (int64_t i = 0; i < count; i++) {
    int64_t index[] = {i % grid[0], i / grid[0] % grid[1], i / grid[0] / grid[1]};
    for (unsigned d = 0; d < 3; d++)
      m.block_index[d] = every_block ? (Term){.offset = index[d]} : number_block_index(r, d);
    int64_t before = r->steps_left;
    run_block(&m, (uint32_t)i * m.thread_count);
    // Blocks cost much the same, so a grid that is too large shows early.
    if (count - 1 - i > MAX_OF(r->steps_left, 0) / (before - r->steps_left))
      raise_stop(r, STOP_IRREGULAR, "its blocks differ, and are too many to execute one by one");
  }
}
