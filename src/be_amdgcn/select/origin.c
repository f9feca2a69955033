// What the simulator's checker must know of an access, and machine code would not show.
#include "be_amdgcn/select/select.h"

// The variable that a pointer is plainly derived from, or null.
static const IrVariable *variable_under(const IrFunction *fn, IrRef pointer) {
  const IrInst *inst = ir_inst(fn, pointer);
  while (inst->op == IR_PTRADD || inst->op == IR_SPACECAST) inst = ir_arg_inst(fn, inst, 0);
  return inst->op == IR_VARIABLE && inst->variable->linkage != IR_IMPORTED ? inst->variable : NULL;
}

// A vector that is not aligned as a whole has been joined from narrower accesses.
static void split_joined(Selector *s, const IrInst *inst, AmdAccess *access) {
  IrType type = inst->op == IR_STORE ? ir_arg_inst(s->ir, inst, 1)->type : inst->type;
  unsigned bytes = access->bytes;
  access->bytes = MIN_OF(bytes, MAX_OF(MAX_OF(access->alignment, 4U), ir_bytes(ir_scalar(type))));
  for (unsigned done = access->bytes; done < bytes; done += access->bytes, access = access->next)
    access->next = arena_copy(s->fn->module->arena, access, sizeof *access);
}

static void note_variable(Selector *s, const IrVariable *variable, AmdAccess *access) {
  const AmdModule *module = s->fn->module;
  bool in_lds = variable->pointer == IR_SHARED_PTR;
  access->traits |= in_lds ? AMD_SITE_IN_LDS : 0;
  access->variable = in_lds ? amd_shared_address(module, s->ir, variable)
                            : module->variable_symbol[variable->index];
  access->variable_size = variable->size;
}

void select_note_access(Selector *s, unsigned bytes) {
  const AmdModule *module = s->fn->module;
  if (!module->options->line_info) return;
  const IrInst *inst = ir_inst(s->ir, s->current);
  IrRef pointer = ir_arg(s->ir, inst, 0);
  bool is_atomic = inst->op == IR_ATOMIC || inst->op == IR_CAS;
  AmdAccess *access = s->last->accesses = ARENA_NEW(module->arena, AmdAccess);
  *access = (AmdAccess){.loc = inst->loc,
                        .bytes = bytes,
                        .alignment = is_atomic ? bytes : MIN_OF(bytes, 1U << inst->align_log2)};
  if (is_atomic || inst->order || inst->flags & IR_VOLATILE || inst->cache == IR_CACHE_CV)
    access->traits |= AMD_SITE_STRONG;

  // Legalisation rounds the address of a narrow atomic down to its word.
  const IrVariable *variable = variable_under(s->ir, pointer);
  if ((pointer >= s->fn->routine->first_legalized && ir_inst(s->ir, pointer)->op == IR_BITCAST) ||
      (variable && (variable == module->vote_counter || variable == module->barrier_counters)))
    access->traits |= AMD_SITE_UNWATCHED;
  if (variable) note_variable(s, variable, access);
  split_joined(s, inst, access);
}
