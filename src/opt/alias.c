// Alias analysis.
#include "opt/alias.h"

#include "opt/repack.h"

IrRef opt_object_of(const OptAliases *aliases, IrRef pointer) {
  const IrInst *inst = ir_inst(aliases->addresses.fn, pointer);
  if (inst->op == IR_VARIABLE || inst->op == IR_PARAM || inst->op == IR_ALLOCA) return pointer;
  if (inst->op == IR_CONST || inst->op == IR_FUNCTION || pointer >= aliases->value_count)
    return OPT_UNKNOWN_OBJECT;
  return aliases->object[pointer];
}

static bool passes_pointer_on(const IrInst *inst) {
  return inst->op == IR_PTRADD || inst->op == IR_SPACECAST || inst->op == IR_PHI ||
         inst->op == IR_SELECT;
}

// 0 while no operand is known.
static IrRef derive_object(const OptAliases *aliases, const IrInst *inst) {
  const IrFunction *fn = aliases->addresses.fn;
  if (!passes_pointer_on(inst)) return OPT_UNKNOWN_OBJECT;
  IrRef object = 0;
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    if (!ir_is_pointer(ir_type_of(fn, inst->args[i]))) continue;
    IrRef other = opt_object_of(aliases, inst->args[i]);
    if (other) object = object && object != other ? OPT_UNKNOWN_OBJECT : other;
  }
  return object;
}

static bool has_second_address(const IrInst *inst) {
  return inst->op == IR_MEMCPY || inst->op == IR_ASYNC_COPY;
}

static void note_escapes(OptAliases *aliases, IrRef ref) {
  const IrFunction *fn = aliases->addresses.fn;
  const IrInst *inst = ir_inst(fn, ref);
  if (passes_pointer_on(inst) ? aliases->object[ref] != OPT_UNKNOWN_OBJECT : inst->op == IR_ICMP)
    return;
  for (uint32_t i = opt_is_access(inst) + has_second_address(inst); i < inst->arg_count; i++) {
    if (!ir_is_pointer(ir_type_of(fn, inst->args[i]))) continue;
    IrRef object = opt_object_of(aliases, inst->args[i]);
    if (object != OPT_UNKNOWN_OBJECT) aliases->escapes[object] = true;
  }
}

OptAliases opt_aliases(Opt *opt) {
  IrFunction *fn = opt->fn;
  OptAliases aliases = {opt_addresses(opt), OPT_PER_VALUE(opt, IrRef), OPT_PER_VALUE(opt, bool),
                        fn->value_count};
  VEC(IrRef) users = {0};
  bool again = false;
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      bool uses_pointer = false;
      for (uint32_t i = 0; i < inst->arg_count; i++)
        uses_pointer |= ir_is_pointer(ir_arg_inst(fn, inst, i)->type);
      if (uses_pointer) VEC_PUSH(opt->scratch, users, ref);
      if (!ir_is_pointer(inst->type)) continue;
      aliases.object[ref] = derive_object(&aliases, inst);
      again |= inst->op == IR_PHI;
    }
  while (again) {
    again = false;
    VEC_EACH (ref, users) {
      if (!ir_is_pointer(ir_type_of(fn, *ref))) continue;
      IrRef object = derive_object(&aliases, ir_inst(fn, *ref));
      again |= object != aliases.object[*ref];
      aliases.object[*ref] = object;
    }
  }
  VEC_EACH (ref, users) note_escapes(&aliases, *ref);
  return aliases;
}

static uint32_t accessed_size(const IrFunction *fn, const IrInst *access) {
  if (access->op == IR_STORE) return ir_bytes(ir_arg_inst(fn, access, 1)->type);
  if (access->op == IR_LOAD || access->op == IR_ATOMIC || access->op == IR_CAS)
    return ir_bytes(access->type);
  if (access->op == IR_MEMCPY || access->op == IR_MEMSET) {
    const IrInst *size = ir_arg_inst(fn, access, 2);
    if (size->op == IR_CONST && size->imm < OPT_UNKNOWN_SIZE) return (uint32_t)size->imm;
  }
  return OPT_UNKNOWN_SIZE;
}

static bool is_constant_space(IrType space) {
  return space == IR_CONST_PTR || space == IR_PARAM_PTR;
}

static OptLocation location_at(OptAliases *aliases, const IrInst *access, uint32_t arg) {
  const IrFunction *fn = aliases->addresses.fn;
  IrRef pointer = ir_arg(fn, access, arg), object = opt_object_of(aliases, pointer);
  IrType space = ir_type_of(fn, pointer);
  if (!object) object = OPT_UNKNOWN_OBJECT;
  if (space == IR_PTR && object != OPT_UNKNOWN_OBJECT) space = ir_type_of(fn, object);
  return (OptLocation){opt_address(&aliases->addresses, pointer), object, accessed_size(fn, access),
                       space, access->flags & IR_INVARIANT || is_constant_space(space)};
}

OptLocation opt_location(OptAliases *aliases, const IrInst *access) {
  return location_at(aliases, access, 0);
}

static bool is_restricted(const IrFunction *fn, const IrInst *object) {
  return object->op == IR_PARAM && fn->params.items[object->imm].no_alias;
}

static bool has_escaped(const OptAliases *aliases, IrRef object) {
  return object >= aliases->value_count || aliases->escapes[object];
}

static bool objects_differ(const OptAliases *aliases, IrRef a, IrRef b) {
  const IrFunction *fn = aliases->addresses.fn;
  if (a == b) return false;
  const IrInst *first = ir_inst(fn, MIN_OF(a, b));
  bool is_exclusive = first->op == IR_ALLOCA || is_restricted(fn, first);
  if (MAX_OF(a, b) == OPT_UNKNOWN_OBJECT)
    return is_exclusive && !has_escaped(aliases, MIN_OF(a, b));
  const IrInst *second = ir_inst(fn, MAX_OF(a, b));
  if (is_exclusive || second->op == IR_ALLOCA || is_restricted(fn, second)) return true;
  // Every name for dynamic shared memory is the same object.
  return first->op == IR_VARIABLE && second->op == IR_VARIABLE &&
         (first->variable->linkage != IR_IMPORTED || second->variable->linkage != IR_IMPORTED);
}

bool opt_may_overlap(const OptAliases *aliases, const OptLocation *a, const OptLocation *b) {
  if (a->space != b->space && a->space != IR_PTR && b->space != IR_PTR) return false;
  if (a->address.form != b->address.form) return !objects_differ(aliases, a->object, b->object);
  uint64_t ahead = (uint64_t)b->address.offset - (uint64_t)a->address.offset;
  return a->size == OPT_UNKNOWN_SIZE || b->size == OPT_UNKNOWN_SIZE || ahead < a->size ||
         -ahead < b->size;
}

static bool is_private(const OptAliases *aliases, const OptLocation *location) {
  return location->object != OPT_UNKNOWN_OBJECT &&
         ir_inst(aliases->addresses.fn, location->object)->op == IR_ALLOCA &&
         !has_escaped(aliases, location->object);
}

static bool touches(OptAliases *aliases, const IrInst *inst, uint32_t arg,
                    const OptLocation *location) {
  OptLocation other = location_at(aliases, inst, arg);
  return !other.is_constant && opt_may_overlap(aliases, &other, location);
}

bool opt_may_write(OptAliases *aliases, const IrInst *inst, const OptLocation *location) {
  if (location->is_constant) return false;
  if (opt_orders_memory(inst) && !is_private(aliases, location)) return true;
  return ir_op_has(inst->op, IR_TRAIT_WRITES) && touches(aliases, inst, 0, location);
}

bool opt_may_read(OptAliases *aliases, const IrInst *inst, const OptLocation *location) {
  if (opt_orders_memory(inst) && !is_private(aliases, location)) return true;
  return ir_op_has(inst->op, IR_TRAIT_READS) &&
         touches(aliases, inst, has_second_address(inst), location);
}

bool opt_is_constant_load(const IrFunction *fn, const IrInst *inst) {
  return inst->op == IR_LOAD && opt_is_plain(inst) &&
         (inst->flags & IR_INVARIANT || is_constant_space(ir_arg_inst(fn, inst, 0)->type));
}

bool opt_cannot_fault(const IrFunction *fn, const IrInst *load) {
  int64_t offset = 0;
  const IrInst *root = ir_inst(fn, opt_strip_offsets(fn, load->args[0], &offset));
  uint64_t size = 0, align = 1;
  if (root->op == IR_ALLOCA) {
    size = root->imm;
    align = opt_align_of(root);
  } else if (root->op == IR_VARIABLE && root->variable->linkage != IR_IMPORTED) {
    size = root->variable->size;
    align = root->variable->align;
  } else if (root->op == IR_PARAM && root->type == IR_PARAM_PTR) {
    size = fn->params.items[root->imm].size;
    align = fn->params.items[root->imm].align;
  }
  IrType space = ir_arg_inst(fn, load, 0)->type;
  return (space == IR_PTR || space == root->type) && offset >= 0 &&
         (uint64_t)offset + ir_bytes(load->type) <= size &&
         opt_align_at(align, offset) >= opt_align_of(load);
}
