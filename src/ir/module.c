// Modules: their functions and variables by name, and dropping those that nothing reaches.
#include "ir/ir.h"

IrModule *ir_module_new(Compilation *compilation) {
  IrModule *module = ARENA_NEW(&compilation->arena, IrModule);
  module->compilation = compilation;
  module->arena = &compilation->arena;
  return module;
}

IrFunction *ir_function_new(IrModule *module, Atom name, IrType result, Loc loc) {
  IrFunction *fn = ARENA_NEW(module->arena, IrFunction);
  *fn = (IrFunction){.module = module,
                     .name = name,
                     .loc = loc,
                     .index = module->functions.count,
                     .linkage = IR_IMPORTED,
                     .result = result};
  VEC_PUSH(module->arena, module->functions, fn);
  map_put_pointer(module->arena, &module->functions_by_name, name, fn);
  ir_new(fn, (IrOperation){IR_NOP}, IR_VOID, 0, NULL); // reference 0
  return fn;
}

IrVariable *ir_variable_new(IrModule *module, Atom name, IrType pointer, Loc loc) {
  IrVariable *variable = ARENA_NEW(module->arena, IrVariable);
  *variable = (IrVariable){
      .name = name, .loc = loc, .index = module->variables.count, .pointer = pointer, .align = 1};
  VEC_PUSH(module->arena, module->variables, variable);
  map_put_pointer(module->arena, &module->variables_by_name, name, variable);
  return variable;
}

void ir_variable_set_data(IrModule *module, IrVariable *variable, const void *data, size_t count) {
  enum { MAX_DATA_BYTES = 256 << 20 };
  if (variable->size > MAX_DATA_BYTES - module->data_bytes)
    diag_fatal(module->compilation, variable->loc,
               "initialised variables take more than the limit of %d MiB", MAX_DATA_BYTES >> 20);
  module->data_bytes += variable->size;
  uint8_t *copy = arena_zeroed(module->arena, variable->size);
  if (count) memcpy(copy, data, count < variable->size ? count : variable->size);
  variable->data = copy;
}

IrFunction *ir_find_function(const IrModule *module, Atom name) {
  return map_get_pointer(&module->functions_by_name, name);
}

IrVariable *ir_find_variable(const IrModule *module, Atom name) {
  return map_get_pointer(&module->variables_by_name, name);
}

Atom ir_fresh_name(IrModule *module, const char *stem) {
  Atom name = atom_of(module->compilation, stem);
  // Starting from the count makes a run of calls with one stem linear.
  uint32_t number = module->functions.count + module->variables.count;
  while (ir_find_function(module, name) || ir_find_variable(module, name))
    name = atom_of(module->compilation, arena_format(module->arena, "%s_%u", stem, number++));
  return name;
}

typedef struct Reach {
  Arena arena;
  BitSet functions, variables;
  VEC(IrFunction *) new_functions;
  VEC(IrVariable *) new_variables;
} Reach;

static void reach_function(Reach *reach, IrFunction *fn) {
  if (!fn || bitset_has(reach->functions, fn->index)) return;
  bitset_add(reach->functions, fn->index);
  VEC_PUSH(&reach->arena, reach->new_functions, fn);
}

static void reach_variable(Reach *reach, IrVariable *variable) {
  if (!variable || bitset_has(reach->variables, variable->index)) return;
  bitset_add(reach->variables, variable->index);
  VEC_PUSH(&reach->arena, reach->new_variables, variable);
}

static void reach_from_body(Reach *reach, const IrFunction *fn) {
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      for (uint32_t i = 0; i < inst->arg_count; i++) {
        const IrInst *arg = ir_arg_inst(fn, inst, i);
        if (arg->op == IR_FUNCTION) reach_function(reach, arg->function);
        if (arg->op == IR_VARIABLE) reach_variable(reach, arg->variable);
      }
    }
}

#define KEEP_REACHED(list, reached, by_name)                                                       \
  do {                                                                                             \
    uint32_t kept = 0;                                                                             \
    VEC_EACH (symbol, list) {                                                                      \
      if (bitset_has(reached, (*symbol)->index)) {                                                 \
        (*symbol)->index = kept;                                                                   \
        (list).items[kept++] = *symbol;                                                            \
      } else                                                                                       \
        map_put(module->arena, &(by_name), (*symbol)->name, 0);                                    \
    }                                                                                              \
    (list).count = kept;                                                                           \
  } while (0)

void ir_remove_unused_symbols(IrModule *module) {
  Reach reach = {.arena = compilation_scratch(module->compilation)};
  reach.functions = bitset_new(&reach.arena, module->functions.count);
  reach.variables = bitset_new(&reach.arena, module->variables.count);
  VEC_EACH (fn, module->functions)
    if ((*fn)->linkage == IR_EXPORTED || ((*fn)->is_kernel && (*fn)->linkage != IR_IMPORTED))
      reach_function(&reach, *fn);
  VEC_EACH (variable, module->variables)
    if ((*variable)->linkage == IR_EXPORTED) reach_variable(&reach, *variable);
  while (reach.new_functions.count || reach.new_variables.count) {
    if (reach.new_functions.count) {
      reach_from_body(&reach, VEC_POP(reach.new_functions));
      continue;
    }
    const IrVariable *variable = VEC_POP(reach.new_variables);
    VEC_EACH (relocation, variable->relocations) {
      reach_function(&reach, relocation->function);
      reach_variable(&reach, relocation->variable);
    }
  }
  KEEP_REACHED(module->functions, reach.functions, module->functions_by_name);
  KEEP_REACHED(module->variables, reach.variables, module->variables_by_name);
  arena_clear(&reach.arena);
}
