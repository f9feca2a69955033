// Measuring a kernel's memory, and checking a module's imports.
#include "ir/footprint.h"

IrFootprint ir_footprint(const IrFunction *kernel) {
  Arena arena = compilation_scratch(kernel->module->compilation);
  IrFootprint footprint = {0};
  Map seen = {0};
  VEC(const IrFunction *) work = {0};
  VEC_PUSH(&arena, work, kernel);
  while (work.count) {
    const IrFunction *fn = VEC_POP(work);
    IR_EACH_BLOCK (block, fn)
      IR_EACH_INST (ref, fn, block) {
        const IrInst *inst = ir_inst(fn, ref);
        if (inst->op == IR_ALLOCA)
          footprint.local_bytes =
              align_up(footprint.local_bytes, 1u << inst->align_log2) + inst->imm;
        for (uint32_t i = 0; i < inst->arg_count; i++) {
          const IrInst *arg = ir_arg_inst(fn, inst, i);
          if ((arg->op != IR_FUNCTION && arg->op != IR_VARIABLE) ||
              (*map_slot(&arena, &seen, arg->imm))++)
            continue;
          if (arg->op == IR_FUNCTION)
            VEC_PUSH(&arena, work, arg->function);
          else if (arg->type == IR_SHARED_PTR && arg->variable->linkage != IR_IMPORTED)
            footprint.shared_bytes =
                align_up(footprint.shared_bytes, arg->variable->align) + arg->variable->size;
        }
      }
  }
  arena_clear(&arena);
  return footprint;
}

const IrType *ir_service_signature(const char *name) {
  static const struct {
    const char *name;
    IrType types[7];
  } services[] = {{"vprintf", {IR_I32, IR_PTR, IR_PTR}},
                  {"malloc", {IR_PTR, IR_I64}},
                  {"free", {IR_VOID, IR_PTR}},
                  {"__assertfail", {IR_VOID, IR_PTR, IR_PTR, IR_I32, IR_PTR, IR_I64}}};
  for (size_t i = 0; i < COUNT_OF(services); i++)
    if (strcmp(services[i].name, name) == 0) return services[i].types;
  return NULL;
}

static void report_undefined(Compilation *compilation, Loc loc, const char *kind,
                             const char *name) {
  diag_error(compilation, loc,
             "the device %s '%s' is used, but not defined here or in a file linked under -rdc=true",
             kind, name);
}

void ir_require_definitions(const IrModule *module) {
  Compilation *compilation = module->compilation;
  VEC_EACH (fn, module->functions) {
    const char *name = atom_text(compilation, (*fn)->name);
    if ((*fn)->linkage == IR_IMPORTED && !ir_service_signature(name))
      report_undefined(compilation, (*fn)->loc, "function", name);
  }
  VEC_EACH (variable, module->variables)
    if ((*variable)->linkage == IR_IMPORTED && (*variable)->pointer != IR_SHARED_PTR)
      report_undefined(compilation, (*variable)->loc, "variable",
                       atom_text(compilation, (*variable)->name));
}
