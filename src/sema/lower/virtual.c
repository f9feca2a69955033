// Virtual tables, the thunks in them, and calls and conversions through them.
#include "sema/expr/expr.h"
#include "sema/lower/lowering.h"
#include "sema/mangle/mangle.h"

typedef enum KeyKind { KEY_VTABLE = 1, KEY_THUNK, KEY_DISPATCHER, KEY_DELETER } KeyKind;

static IrRef read_slot(Lowerer *l, IrRef object, uint32_t slot, IrType type) {
  IrRef table = ir_spacecast(&l->b, ir_load(&l->b, IR_PTR, object, 8), IR_GLOBAL_PTR);
  IrOperation load = {IR_LOAD, .align_log2 = 3, .flags = IR_INVARIANT};
  return IR_BUILD_OP(&l->b, load, type, ir_offset(&l->b, table, 8 * (int64_t)slot));
}

IrRef lower_virtual_function(Lowerer *l, IrRef object, const Decl *function, bool is_deleting) {
  return read_slot(l, object, layout_function_slot(l->sema, function) + is_deleting, IR_PTR);
}

Place lower_to_base(Lowerer *l, Place derived, Decl *class, const Base *base) {
  if (!base->is_virtual)
    return lower_part(l, derived, (int64_t)layout_base_offset(l->sema, class, base));
  IrRef offset =
      read_slot(l, derived.address, layout_base_slot(l->sema, class, base->type->decl), IR_I64);
  return (Place){lower_element(l, derived, offset, true, 1).address,
                 layout_class(l->sema, base->type->decl)->base_alignment};
}

// ---- Thunks ----

// Starts a function like `method`. False if there is one under this key already.
static bool begin_thunk(Lowerer *l, Unit *unit, uint64_t key, const Decl *method,
                        const char *suffix) {
  l->fn = map_get_pointer(&unit->symbols, key);
  if (l->fn) return false;
  const char *name = arena_format(&unit->scratch, "%s$%s",
                                  mangle_symbol(unit->sema, method, &unit->scratch).text, suffix);
  IrFunction *fn = lower_new_function(unit, ir_fresh_name(unit->module, name), method);
  fn->linkage = IR_INTERNAL;
  map_put_pointer(unit->sema->arena, &unit->symbols, key, fn);
  lower_begin(l, unit, fn);
  return true;
}

static uint32_t self_index(const Decl *method) { return lower_in_memory(method->type->target); }

// Calls `callee` with the thunk's own arguments, but for `this`.
static IrRef forward(Lowerer *l, const Decl *method, IrRef callee, IrRef self) {
  uint32_t count = l->fn->params.count;
  IrRef *args = ARENA_ARRAY(&l->unit->scratch, IrRef, count);
  for (uint32_t i = 0; i < count; i++)
    args[i] = i == self_index(method) ? self : l->fn->params.items[i].value;
  IrRef value = ir_call(&l->b, l->fn->result, callee, count, args);
  return l->fn->result ? value : 0;
}

static IrFunction *end_thunk(Lowerer *l, IrRef result) {
  lower_return(l, result);
  lower_end(l);
  return l->fn;
}

IrFunction *lower_method_target(Unit *unit, Decl *method, Loc loc) {
  if (!method->function.is_virtual) return lower_function(unit, method, (Subobject){0}, 0, loc);
  Lowerer l;
  if (!begin_thunk(&l, unit, lower_key(method, KEY_DISPATCHER, 0), method, "virtual")) return l.fn;
  IrRef self = l.fn->params.items[self_index(method)].value;
  return end_thunk(&l, forward(&l, method, lower_virtual_function(&l, self, method, false), self));
}

static IrRef covariant_result(Lowerer *l, IrRef pointer, const Type *from, const Type *to) {
  BasePath path = {0};
  class_derivation(l->sema, from, to, &path);
  uint32_t result = lower_new_variable(l);
  lower_set(l, result, pointer);
  IrBlockId done = lower_begin_if(l, lower_test(l, IR_NE, pointer, lower_zero(l, IR_PTR)));
  Place place = lower_object_at(l, pointer, from);
  VEC_EACH (base, path) {
    place = lower_to_base(l, place, from->decl, *base);
    from = (*base)->type;
  }
  lower_set(l, result, place.address);
  lower_fall_into(l, done);
  return lower_get(l, result, IR_PTR);
}

// What fills the slot that `introducer` made, when the overrider's object is `step` bytes on.
static IrFunction *slot_function(Unit *unit, const Decl *introducer, Decl *overrider, int64_t step,
                                 Loc loc) {
  IrFunction *target = lower_function(unit, overrider, (Subobject){0}, 0, loc);
  const Type *given = overrider->type->target, *wanted = introducer->type->target;
  bool is_covariant = given != wanted && given->target->decl != wanted->target->decl;
  if (!step && !is_covariant) return target;
  Lowerer l;
  if (!begin_thunk(&l, unit, lower_key(overrider, KEY_THUNK | (uint64_t)wanted->id << 8, step),
                   overrider, "thunk"))
    return l.fn;
  IrRef self = ir_offset(&l.b, l.fn->params.items[self_index(overrider)].value, step);
  IrRef result = forward(&l, overrider, ir_function_address(l.fn, target), self);
  return end_thunk(&l, is_covariant ? covariant_result(&l, result, given->target, wanted->target)
                                    : result);
}

// Null if the device has none.
static Decl *operator_delete_of(Sema *sema, Decl *class, Loc loc) {
  Found found = sema_lookup_in(sema, class, ATOM_OPERATOR_DELETE, loc);
  if (!found.count) found = sema_lookup_in(sema, sema->global, ATOM_OPERATOR_DELETE, loc);
  Decl *usual = expr_usual_deallocator(sema, found, class->type);
  return usual && !usual->function.is_deleted && usual->function.spaces & SPACE_DEVICE ? usual
                                                                                       : NULL;
}

static IrFunction *deleter(Unit *unit, Decl *destructor, int64_t step, Loc loc) {
  Decl *class = destructor->parent, *operator_delete = operator_delete_of(unit->sema, class, loc);
  if (!operator_delete) return NULL;
  Lowerer l;
  if (!begin_thunk(&l, unit, lower_key(destructor, KEY_DELETER, step), destructor, "delete"))
    return l.fn;
  Place object =
      lower_object_at(&l, ir_offset(&l.b, l.fn->params.items[0].value, step), class->type);
  lower_destroy(&l, object, class->type);
  lower_deallocate(&l, operator_delete, object.address,
                   ir_const(l.fn, IR_I64, layout_size(l.sema, class->type)), object.align);
  return end_thunk(&l, 0);
}

// ---- Tables ----

// Null if the device cannot call it.
static IrFunction *slot_target(Unit *unit, Subobject object, Subobject holder, VtableSlot slot,
                               Loc loc) {
  Overrider overrider = layout_final_overrider(unit->sema, object, holder, slot.decl);
  Decl *function = overrider.function;
  if (function->function.is_pure || function->function.is_deleted ||
      !(function->function.spaces & SPACE_DEVICE))
    return NULL;
  int64_t step = (int64_t)(overrider.receiver.offset - holder.offset);
  return slot.kind == SLOT_FUNCTION ? slot_function(unit, slot.decl, function, step, loc)
                                    : deleter(unit, function, step, loc);
}

IrVariable *lower_vtable(Unit *unit, Subobject object, Subobject holder, Loc loc) {
  Sema *sema = unit->sema;
  uint64_t key = lower_key(object.complete,
                           hash_mix(KEY_VTABLE | (uint64_t)object.class->id << 8, object.offset),
                           holder.offset);
  IrVariable *table = map_get_pointer(&unit->symbols, key);
  if (table) return table;
  const ClassLayout *layout = layout_slots(sema, holder.class);
  const char *name = arena_format(&unit->scratch, "vtable$%s",
                                  mangle_type(sema, object.class->type, &unit->scratch));
  table = lower_read_only(unit, name, 8 * (uint64_t)layout->slots.count, 8, loc);
  map_put_pointer(sema->arena, &unit->symbols, key, table);

  uint64_t *words = ARENA_ARRAY(unit->module->arena, uint64_t, layout->slots.count);
  table->data = (const uint8_t *)words;
  for (uint32_t i = 0; i < layout->slots.count; i++) {
    VtableSlot slot = layout->slots.items[i];
    if (slot.kind == SLOT_BASE_OFFSET) {
      words[i] = layout_virtual_base(sema, object.complete, slot.decl).offset - holder.offset;
      continue;
    }
    IrFunction *target = slot_target(unit, object, holder, slot, loc);
    if (target)
      VEC_PUSH(unit->module->arena, table->relocations,
               (IrRelocation){8 * (uint64_t)i, .function = target});
  }
  return table;
}

void lower_set_vptrs(Lowerer *l, Place place, Subobject object) {
  if (!layout_class(l->sema, object.class)->has_vptr) return;
  Subobjects holders = layout_vptr_holders(l->sema, object);
  VEC_EACH (holder, holders) {
    IrRef table = lower_generic(
        l, ir_variable_address(l->fn, lower_vtable(l->unit, object, *holder, l->b.loc)));
    Place vptr = lower_part(l, place, (int64_t)(holder->offset - object.offset));
    ir_store(&l->b, vptr.address, table, MIN_OF(vptr.align, 8));
  }
}
