// The call graph, what each function does through its callees, and the layout of shared memory.
#include "be_amdgcn/module.h"
#include "be_amdgcn/object/runtime.h"

static unsigned does_of(const IrInst *inst) {
  switch (inst->op) {
  case IR_BARRIER:
  case IR_BARRIER_VOTE: return AMD_DOES_BARRIER;
  case IR_BARRIER_NAMED: return AMD_DOES_NAMED_BARRIER | AMD_DOES_WARP;
  case IR_EXIT: return AMD_DOES_EXIT;
  default:
    if (inst->op >= IR_MMA && inst->op <= IR_TILE_MMA) return AMD_DOES_MATRIX | AMD_DOES_WARP;
    return amd_has_members(inst) ? AMD_DOES_WARP : 0;
  }
}

static void require_defined(const AmdModule *module, IrLinkage linkage, Atom name, Loc loc) {
  if (linkage == IR_IMPORTED && !amd_is_service(module->compilation, name))
    diag_fatal(module->compilation, loc, "'%s' is used in device code but never defined",
               atom_text(module->compilation, name));
}

static void take_address(AmdModule *module, IrFunction *fn, Loc loc) {
  AmdRoutine *routine = amd_routine(module, fn);
  require_defined(module, fn->linkage, fn->name, loc);
  if (fn->is_kernel)
    diag_fatal(module->compilation, loc,
               "device code cannot take the address of kernel '%s' on AMD targets",
               atom_text(module->compilation, fn->name));
  if (!routine->address_taken)
    VEC_PUSH(module->arena, amd_routine(module, NULL)->callees, fn->index);
  routine->address_taken = true;
}

// `seen` is indexed by variable, and holds the last routine that used it.
static void note_variable(AmdModule *module, AmdRoutine *routine, IrVariable *variable, Loc loc,
                          const AmdRoutine **seen) {
  if (variable->pointer != IR_SHARED_PTR) {
    require_defined(module, variable->linkage, variable->name, loc);
  } else if (seen[variable->index] != routine) {
    seen[variable->index] = routine;
    VEC_PUSH(module->arena, routine->shared, variable);
    if (variable->linkage == IR_IMPORTED) routine->does |= AMD_DOES_DYNAMIC_SHARED;
  }
}

static void survey_instruction(AmdModule *module, AmdRoutine *routine, const IrInst *inst,
                               const AmdRoutine **seen) {
  routine->does |= does_of(inst);
  if (inst->op == IR_SPACECAST && ir_arg_inst(routine->fn, inst, 0)->type == IR_LOCAL_PTR)
    module->generic_may_be_private = true;
  if (inst->op == IR_SPECIAL) routine->specials |= 1u << inst->mode;
  if (inst->op == IR_CALL) {
    const IrFunction *callee = ir_callee(routine->fn, inst);
    if (callee) require_defined(module, callee->linkage, callee->name, inst->loc);
    if (callee && callee->is_kernel)
      diag_fatal(module->compilation, inst->loc, "a kernel cannot be called from device code");
    VEC_PUSH(module->arena, routine->callees,
             (uint32_t)(amd_routine(module, callee) - module->routines));
  }
  for (uint32_t i = inst->op == IR_CALL; i < inst->arg_count; i++) {
    const IrInst *arg = ir_arg_inst(routine->fn, inst, i);
    if (amd_may_poll(arg)) routine->does |= AMD_DOES_POLL;
    if (arg->op == IR_FUNCTION) take_address(module, arg->function, inst->loc);
    if (arg->op == IR_VARIABLE) note_variable(module, routine, arg->variable, inst->loc, seen);
  }
}

static void survey_initialiser(AmdModule *module, const IrVariable *variable) {
  VEC_EACH (relocation, variable->relocations) {
    const IrVariable *target = relocation->variable;
    if (!target) {
      take_address(module, relocation->function, variable->loc);
      continue;
    }
    if (target->pointer == IR_SHARED_PTR)
      diag_fatal(module->compilation, variable->loc,
                 "the address of a shared variable cannot be part of an initialiser");
    require_defined(module, target->linkage, target->name, variable->loc);
  }
}

static void order_callees_first(AmdModule *module) {
  uint32_t count = module->routine_count, done = 0, depth = 0;
  uint32_t *stack = ARENA_ARRAY(module->arena, uint32_t, count);
  uint32_t *next = ARENA_ARRAY(module->arena, uint32_t, count); // 1 + the callee to visit next
  module->callees_first = ARENA_ARRAY(module->arena, uint32_t, count);
  for (uint32_t root = 0; root < count; root++) {
    if (!next[root]) next[stack[depth++] = root] = 1;
    while (depth) {
      uint32_t top = stack[depth - 1];
      if (next[top] > module->routines[top].callees.count) {
        module->callees_first[done++] = stack[--depth];
        continue;
      }
      uint32_t callee = module->routines[top].callees.items[next[top]++ - 1];
      if (!next[callee]) next[stack[depth++] = callee] = 1;
    }
  }
}

void amd_survey(AmdModule *module) {
  const IrModule *ir = module->ir;
  module->routine_count = ir->functions.count + 1;
  module->routines = ARENA_ARRAY(module->arena, AmdRoutine, module->routine_count);
  module->reached = ARENA_ARRAY(module->arena, uint32_t, module->routine_count);
  module->marks = ARENA_ARRAY(module->arena, uint32_t, module->routine_count);
  const AmdRoutine **seen = ARENA_ARRAY(module->arena, const AmdRoutine *, ir->variables.count);
  VEC_EACH (variable, ir->variables) survey_initialiser(module, *variable);
  VEC_EACH (fn, ir->functions) {
    AmdRoutine *routine = amd_routine(module, *fn);
    routine->fn = *fn;
    IR_EACH_BLOCK (block, *fn)
      IR_EACH_INST (ref, *fn, block) survey_instruction(module, routine, ir_inst(*fn, ref), seen);
  }
  order_callees_first(module);
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t i = 0; i < module->routine_count; i++) {
      AmdRoutine *routine = &module->routines[module->callees_first[i]];
      VEC_EACH (index, routine->callees) {
        const AmdRoutine *callee = &module->routines[*index];
        changed |= callee->does & ~routine->does || callee->specials & ~routine->callee_specials;
        routine->does |= callee->does;
        routine->callee_specials |= callee->specials;
        routine->specials |= callee->specials;
      }
    }
  }
}

uint32_t amd_reach(AmdModule *module, const AmdRoutine *kernel) {
  uint32_t count = 1, mark = ++module->mark, *marks = module->marks, *list = module->reached;
  list[0] = kernel->fn->index;
  for (uint32_t i = 0; i < count; i++)
    VEC_EACH (callee, module->routines[list[i]].callees)
      if (marks[*callee] != mark) marks[list[count++] = *callee] = mark;
  return count;
}

// ---- Shared memory

// A variable that a device function names has one address in all kernels; any other has one in
// each.
static uint64_t address_key(const IrFunction *kernel, const IrVariable *variable) {
  return (uint64_t)(kernel ? kernel->index + 1 : 0) << 32 | variable->index;
}

uint32_t amd_shared_address(const AmdModule *module, const IrFunction *user,
                            const IrVariable *variable) {
  uint64_t common = map_get(&module->shared_addresses, address_key(NULL, variable));
  return (uint32_t)(common ? common
                           : map_get(&module->shared_addresses, address_key(user, variable))) -
         1;
}

typedef struct SharedUsers {
  VEC(uint32_t) kernels; // that reach it through a device function, or name it
  bool common;
} SharedUsers;

static void place(AmdModule *module, IrVariable *variable, const uint32_t *kernels, uint32_t count,
                  bool common, uint64_t *tops) {
  uint64_t address = 0;
  for (uint32_t i = 0; i < count; i++) address = MAX_OF(address, tops[kernels[i]]);
  // Arrays get the alignment of the widest access, which costs little and lets accesses merge.
  variable->align = MAX_OF(variable->align, variable->size >= 16 ? 16u : 1u);
  address = align_up(address, variable->align);
  for (uint32_t i = 0; i < count; i++)
    tops[kernels[i]] = address + MIN_OF(variable->size, UINT32_MAX);
  const IrFunction *owner = common ? NULL : module->routines[kernels[0]].fn;
  map_put(module->arena, &module->shared_addresses, address_key(owner, variable), address + 1);
}

void amd_lay_out_shared(AmdModule *module) {
  Arena *arena = module->arena;
  uint32_t count = module->routine_count, variable_count = module->ir->variables.count;
  uint32_t *dynamic_align = ARENA_ARRAY(arena, uint32_t, count);
  uint64_t *tops = ARENA_ARRAY(arena, uint64_t, count);
  SharedUsers *users = ARENA_ARRAY(arena, SharedUsers, variable_count);
  VEC_EACH (fn, module->ir->functions) {
    if (!(*fn)->is_kernel) continue;
    uint32_t kernel = (*fn)->index, reached = amd_reach(module, &module->routines[kernel]);
    for (uint32_t i = 0; i < reached; i++)
      VEC_EACH (variable, module->routines[module->reached[i]].shared) {
        if ((*variable)->linkage == IR_IMPORTED) {
          dynamic_align[kernel] = MAX_OF(dynamic_align[kernel], MAX_OF((*variable)->align, 16));
          continue;
        }
        users[(*variable)->index].common |= i > 0;
        SharedUsers *user = &users[(*variable)->index];
        if (!user->kernels.count || VEC_LAST(user->kernels) != kernel)
          VEC_PUSH(arena, user->kernels, kernel);
      }
  }
  for (unsigned pass = 0; pass < 2; pass++)
    VEC_EACH (variable, module->ir->variables) {
      const SharedUsers *user = &users[(*variable)->index];
      if (user->common && pass == 0)
        place(module, *variable, user->kernels.items, user->kernels.count, true, tops);
      if (!user->common && pass == 1)
        VEC_EACH (kernel, user->kernels) place(module, *variable, kernel, 1, false, tops);
    }
  const AmdChipInfo *chip = &amd_chips[module->chip];
  VEC_EACH (fn, module->ir->functions) {
    uint64_t bytes = align_up(tops[(*fn)->index], MAX_OF(dynamic_align[(*fn)->index], 1));
    if (bytes > chip->lds_bytes)
      diag_error(module->compilation, (*fn)->loc,
                 "kernel '%s' uses %llu bytes of shared memory, and %s allows %u",
                 atom_text(module->compilation, (*fn)->name), (unsigned long long)bytes, chip->name,
                 chip->lds_bytes);
    amd_routine(module, *fn)->lds_bytes = (uint32_t)bytes;
  }
  compilation_stop_on_errors(module->compilation);
}
