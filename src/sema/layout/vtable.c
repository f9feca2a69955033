// The slots of virtual tables, and the final overriders that fill them.
#include "sema/layout/layout.h"

#define NO_SLOT UINT32_MAX

// A covariant overrider needs a slot of its own, as callers of the old one expect another pointer.
static uint32_t find_function(Sema *sema, const ClassLayout *layout, const Decl *function) {
  for (uint32_t i = 0; i < layout->slots.count; i++) {
    const VtableSlot *slot = &layout->slots.items[i];
    if (slot->kind != SLOT_FUNCTION || slot->decl->name != function->name) continue;
    if (slot->decl == function || function->function.role == ROLE_DESTRUCTOR) return i;
    if (slot->decl->parent != function->parent &&
        slot->decl->type->target == function->type->target &&
        class_overrider(sema, function->parent, slot->decl) == function)
      return i;
  }
  return NO_SLOT;
}

static uint32_t find_base(const ClassLayout *layout, const Decl *base) {
  for (uint32_t i = 0; i < layout->slots.count; i++)
    if (layout->slots.items[i].decl == base) return i;
  return NO_SLOT;
}

const ClassLayout *layout_slots(Sema *sema, Decl *class) {
  if (layout_class(sema, class)->slots.count) return class->record.layout;
  ClassLayout *layout = class->record.layout;
  if (layout->primary) {
    const ClassLayout *primary = layout_slots(sema, layout->primary);
    VEC_EACH (slot, primary->slots) VEC_PUSH(sema->arena, layout->slots, *slot);
  }
  VEC_EACH (base, class->record.virtual_bases)
    if (find_base(layout, base->type->decl) == NO_SLOT)
      VEC_PUSH(sema->arena, layout->slots, (VtableSlot){SLOT_BASE_OFFSET, base->type->decl});
  VEC_EACH (function, class->record.virtuals) {
    if (find_function(sema, layout, *function) != NO_SLOT) continue;
    VEC_PUSH(sema->arena, layout->slots, (VtableSlot){SLOT_FUNCTION, *function});
    if ((*function)->function.role == ROLE_DESTRUCTOR)
      VEC_PUSH(sema->arena, layout->slots, (VtableSlot){SLOT_DELETING_DESTRUCTOR, *function});
  }
  return layout;
}

uint32_t layout_function_slot(Sema *sema, const Decl *function) {
  uint32_t slot = find_function(sema, layout_slots(sema, function->parent), function);
  DIAG_REQUIRE(sema->compilation, decl_loc(function), slot != NO_SLOT);
  return slot;
}

uint32_t layout_base_slot(Sema *sema, Decl *class, const Decl *virtual_base) {
  return find_base(layout_slots(sema, class), virtual_base);
}

static void add_holders(Sema *sema, Subobject object, Subobjects *holders) {
  const ClassLayout *layout = layout_slots(sema, object.class);
  if (!layout->has_vptr) return;
  Subobject *known = NULL;
  VEC_EACH (holder, *holders)
    if (holder->offset == object.offset) known = holder;
  if (!known)
    VEC_PUSH(sema->arena, *holders, object);
  else if (known->class->record.layout->slots.count < layout->slots.count)
    *known = object;
  VEC_EACH (base, object.class->record.bases)
    if (!base->is_virtual) add_holders(sema, layout_base(sema, object, base), holders);
}

Subobjects layout_vptr_holders(Sema *sema, Subobject object) {
  Subobjects holders = {0};
  add_holders(sema, object, &holders);
  VEC_EACH (base, object.class->record.virtual_bases)
    add_holders(sema, layout_base(sema, object, base), &holders);
  return holders;
}

// The best overrider on the paths from `object` down to `owner`; none if there is no such path.
static Overrider search(Sema *sema, Subobject object, Subobject owner, const Decl *function) {
  if (object.class == owner.class)
    return (Overrider){object.offset == owner.offset ? (Decl *)function : NULL, object};
  Overrider best = {0};
  VEC_EACH (base, object.class->record.bases) {
    Overrider found = search(sema, layout_base(sema, object, base), owner, function);
    if (found.function && (!best.function || class_derivation(sema, found.receiver.class->type,
                                                              best.receiver.class->type, NULL)))
      best = found;
  }
  if (!best.function) return best;
  Decl *own = function->function.role == ROLE_DESTRUCTOR
                  ? class_destructor(sema, object.class)
                  : class_overrider(sema, object.class, function);
  return own ? (Overrider){own, object} : best;
}

Overrider layout_final_overrider(Sema *sema, Subobject object, Subobject holder,
                                 const Decl *function) {
  Subobject owner = holder;
  while (owner.class != function->parent) {
    const ClassLayout *layout = layout_class(sema, owner.class);
    owner.class = layout->primary;
    if (layout->primary_is_virtual) owner = layout_virtual_base(sema, owner.complete, owner.class);
  }
  return search(sema, object, owner, function);
}
