// Sizes and offsets, by the Itanium C++ ABI. Types must be complete.
#pragma once
#include "sema/sema.h"

#define LAYOUT_MAX_SIZE (UINT64_C(1) << 39)

uint64_t layout_size(Sema *sema, const Type *type); // of a reference, a pointer's
uint32_t layout_alignment(Sema *sema, const Type *type);
uint64_t layout_field_bit_offset(Sema *sema, const Decl *field);

// The leading bytes that copying an object may write: what follows may belong to a neighbour.
uint64_t layout_data_size(Sema *sema, const Type *type);

typedef enum SlotKind { SLOT_FUNCTION, SLOT_DELETING_DESTRUCTOR, SLOT_BASE_OFFSET } SlotKind;

typedef struct VtableSlot {
  SlotKind kind;
  Decl *decl; // the function that introduced the slot, or the virtual base
} VtableSlot;

struct ClassLayout {
  uint64_t size, data_size, base_size; // `base_size` leaves out virtual bases
  uint32_t alignment, base_alignment;
  uint64_t *field_bits, *base_offsets, *virtual_base_offsets; // parallel to the Record's lists
  bool has_vptr;
  bool primary_is_virtual;
  Decl *primary;          // the base that shares its vptr
  uint64_t largest_empty; // the size of its largest empty subobject, or 0
  VEC(VtableSlot) slots;  // see layout_slots
};

const ClassLayout *layout_class(Sema *sema, Decl *class);

// Of an item of the class's `bases` that is not virtual.
uint64_t layout_base_offset(Sema *sema, Decl *class, const Base *base);

// An object of `class`, `offset` bytes into a complete object.
typedef struct Subobject {
  Decl *complete, *class;
  uint64_t offset;
} Subobject;

typedef VEC(Subobject) Subobjects;

static inline Subobject subobject_whole(Decl *class) { return (Subobject){class, class, 0}; }
Subobject layout_virtual_base(Sema *sema, Decl *complete, Decl *base);
Subobject layout_base(Sema *sema, Subobject derived, const Base *base);

// ---- Virtual tables ----
// An object with a vptr never crosses between host and device, so the tables' form is our own: 8
// bytes a slot, the primary base's first. A virtual destructor's deleting slot follows its other.

const ClassLayout *layout_slots(Sema *sema, Decl *class); // the layout, with `slots` filled in
uint32_t layout_function_slot(Sema *sema, const Decl *function);
uint32_t layout_base_slot(Sema *sema, Decl *class, const Decl *virtual_base);

// For each vptr in the object, the most derived subobject that uses it.
Subobjects layout_vptr_holders(Sema *sema, Subobject object);

typedef struct Overrider {
  Decl *function;
  Subobject receiver;
} Overrider;

// What a function's slot in the holder's table calls while `object` is the most derived.
Overrider layout_final_overrider(Sema *sema, Subobject object, Subobject holder,
                                 const Decl *function);
