// Completing a class: its fields, its virtual functions, and the properties that follow from them.
#include "sema/class/class.h"

// ---- Fields ----

static void add_field(Sema *sema, Decl *class, Decl *field) {
  const Type *type = field->type;
  bool is_flexible = type->kind == TYPE_ARRAY && !type->other;
  if (!type_is_reference(type) &&
      !sema_complete_type(sema, is_flexible ? type->target : type, decl_loc(field)))
    sema_error(sema, decl_loc(field), "the member %N has the incomplete type %T", field->name,
               type);
  const Type *element = type_without_extents(type);
  if (element->kind == TYPE_CLASS && element->decl->record.is_abstract)
    sema_error(sema, decl_loc(field), "the member %N has the abstract type %T", field->name,
               element);
  field->field.index = class->record.fields.count;
  VEC_PUSH(sema->arena, class->record.fields, field);
}

bool class_may_be_field(const Skimmed *item) {
  uint32_t others = SKIM_HAS_PARAMETERS | SKIM_IS_STATIC | SKIM_IS_TYPEDEF | SKIM_IS_FRIEND;
  return item->kind == SKIM_DECLARATOR && !item->header_count && !(item->flags & others);
}

static void collect_fields(Sema *sema, Decl *class, const Outline *outline) {
  VEC_EACH (item, outline->items) {
    Decl *member = NULL;
    if (class_may_be_field(item))
      member = scope_demand(sema, class->scope, item);
    else if (item->flags & SKIM_IS_ANONYMOUS)
      member = class_anonymous_holder(sema, scope_declared_at(sema, class->scope, item->first));
    if (member && member->kind == DECL_FIELD) add_field(sema, class, member);
  }
}

// ---- Virtual functions ----

Decl *class_overrider(Sema *sema, Decl *class, const Decl *function) {
  (void)sema;
  VEC_EACH (own, class->record.virtuals) {
    if ((*own)->name != function->name || !function_types_collide((*own)->type, function->type))
      continue;
    if (function->name != ATOM_CONVERSION || (*own)->type->target == function->type->target)
      return *own;
  }
  return NULL;
}

static bool bases_have_virtual(const Decl *class, Atom name) {
  VEC_EACH (base, class->record.bases) {
    VEC_EACH (function, base->type->decl->record.virtuals)
      if ((*function)->name == name) return true;
    if (bases_have_virtual(base->type->decl, name)) return true;
  }
  return false;
}

static void find_overridden(Sema *sema, Decl *function, const Decl *class) {
  VEC_EACH (base, class->record.bases) {
    Decl *overridden = class_overrider(sema, base->type->decl, function);
    if (overridden)
      lookup_add_unique(sema, &function->function.overridden, overridden);
    else
      find_overridden(sema, function, base->type->decl);
  }
}

static bool is_covariant(Sema *sema, const Type *derived, const Type *base) {
  if (derived->kind != base->kind || (derived->kind != TYPE_POINTER && !type_is_reference(derived)))
    return false;
  if (derived->target->kind != TYPE_CLASS ||
      derived->target->qualifiers & ~base->target->qualifiers)
    return false;
  return derived->target->decl == base->target->decl ||
         class_derivation(sema, derived->target, base->target, NULL) == DERIVATION_UNIQUE;
}

static void check_override(Sema *sema, const Decl *function, const Decl *overridden) {
  const Type *result = function->type->target, *expected = overridden->type->target;
  const char *problem = NULL;
  if (overridden->function.is_final)
    problem = "%D overrides a final function";
  else if (result != expected && !is_covariant(sema, result, expected))
    problem = "%D has a different return type from the function that it overrides";
  if (!problem) return;
  sema_report(sema, decl_loc(function), problem, function);
  sema_note(sema, decl_loc(overridden), "the overridden function is declared here");
  sema_fail(sema);
}

static void add_if_virtual(Sema *sema, Decl *class, Decl *function) {
  Function *traits = &function->function;
  if (traits->has_this) find_overridden(sema, function, class);
  VEC_EACH (overridden, traits->overridden) check_override(sema, function, *overridden);
  traits->is_virtual |= traits->overridden.count != 0;
  if (traits->says_override && !traits->overridden.count)
    sema_error(sema, decl_loc(function), "%D is marked 'override', but overrides nothing",
               function);
  if (traits->is_virtual) VEC_PUSH(sema->arena, class->record.virtuals, function);
}

static void refuse_implicit_override(Sema *sema, const Decl *class, const Decl *part) {
  VEC_EACH (each, part->record.virtuals) {
    const Decl *function = *each;
    if (function->name == ATOM_OPERATOR_ASSIGN && function->type->count &&
        type_without_reference(function->type->items[0])->decl == class)
      sema_error(sema, decl_loc(class), "an implicit operator= that overrides %F is not supported",
                 function);
  }
  VEC_EACH (base, part->record.bases) refuse_implicit_override(sema, class, base->type->decl);
}

static void collect_virtuals(Sema *sema, Decl *class, const Outline *outline) {
  bool inherits = false;
  VEC_EACH (base, class->record.bases) inherits |= base->type->decl->record.is_polymorphic;
  VEC_EACH (item, outline->items) {
    if (item->kind != SKIM_DECLARATOR || item->flags & SKIM_IS_FRIEND || item->header_count)
      continue;
    if (!(item->flags & SKIM_IS_VIRTUAL) && !(inherits && bases_have_virtual(class, item->name)))
      continue;
    Decl *function = scope_demand(sema, class->scope, item);
    if (function && function->kind == DECL_FUNCTION) add_if_virtual(sema, class, function);
    // One that cannot be read is the host's, but still makes room for a pointer to the table.
    class->record.is_polymorphic |= (item->flags & SKIM_IS_VIRTUAL) != 0;
  }
  class->record.is_polymorphic |= inherits;
  if (inherits && !map_get(&outline->by_name, ATOM_OPERATOR_ASSIGN))
    refuse_implicit_override(sema, class, class);
  if (!inherits || !bases_have_virtual(class, ATOM_DESTRUCTOR) ||
      map_get(&outline->by_name, ATOM_DESTRUCTOR))
    return;
  add_if_virtual(sema, class, class_declare_implicit(sema, class, SPECIAL_DESTRUCTOR, 0));
}

static bool is_implemented(Sema *sema, Decl *class, const Decl *pure) {
  if (class == pure->parent) return false;
  const Decl *overrider = class_overrider(sema, class, pure);
  if (overrider)
    return class_derivation(sema, class->type, pure->parent->type, NULL) != DERIVATION_NONE;
  VEC_EACH (base, class->record.bases)
    if (is_implemented(sema, base->type->decl, pure)) return true;
  return false;
}

// The classes from a subobject down to the one being completed.
typedef struct Lineage Lineage;
struct Lineage {
  Decl *class;
  const Lineage *derived;
  bool is_shared; // it is in a virtual base, so an overrider may lie on another path
};

static bool is_overridden(Sema *sema, const Lineage *part, const Decl *pure) {
  const Lineage *each = part;
  while (each->derived)
    if (class_overrider(sema, (each = each->derived)->class, pure)) return true;
  return part->is_shared && is_implemented(sema, each->class, pure);
}

static bool leaves_pure(Sema *sema, const Lineage *part) {
  VEC_EACH (function, part->class->record.virtuals)
    if ((*function)->function.is_pure && !is_overridden(sema, part, *function)) return true;
  VEC_EACH (base, part->class->record.bases) {
    Lineage inner = {base->type->decl, part, part->is_shared || base->is_virtual};
    if (inner.class->record.is_abstract && leaves_pure(sema, &inner)) return true;
  }
  return false;
}

// ---- Properties ----

typedef struct Constructors {
  bool has_declared, has_provided, has_explicit;
} Constructors;

static Constructors note_specials(Sema *sema, Decl *class, const Outline *outline) {
  static const Atom names[] = {ATOM_CONSTRUCTOR, ATOM_OPERATOR_ASSIGN, ATOM_DESTRUCTOR};
  Constructors constructors = {0};
  VEC_EACH (base, class->record.bases)
    constructors.has_provided |= class_uses_base_name(class, base->type->decl);
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    for (Skimmed *item = map_get_pointer(&outline->by_name, names[i]); item;
         item = item->same_name) {
      if (item->flags & SKIM_IS_FRIEND) continue;
      bool is_plain = item->kind == SKIM_DECLARATOR && !item->header_count;
      Decl *function = is_plain ? scope_demand(sema, class->scope, item) : NULL;
      if (function && function->kind != DECL_FUNCTION) function = NULL;
      bool is_eligible = !function || class_special_is_eligible(sema, function);
      bool is_provided = function ? is_eligible && !function->function.is_defaulted &&
                                        !function->function.is_deleted
                                  : item->known_from->kind != TOKEN_ASSIGN;
      if (function && function->function.special) {
        class->record.declared_specials |= 1 << function->function.special;
        class->record.provided_specials |= is_provided << function->function.special;
      }
      if (names[i] != ATOM_CONSTRUCTOR) continue;
      class->record.has_declared_constructor |= item->kind != SKIM_USING;
      constructors.has_declared = true;
      constructors.has_provided |= is_provided;
      constructors.has_explicit |= function && function->function.is_explicit;
    }
  }
  return constructors;
}

static void derive_from_bases(Record *record) {
  unsigned holders = record->fields.count != 0;
  VEC_EACH (base, record->bases) {
    const Record *other = &base->type->decl->record;
    record->is_empty &= other->is_empty;
    record->is_aggregate &= base->access == ACCESS_PUBLIC;
    record->is_standard_layout &= other->is_standard_layout && (other->is_empty || !holders++);
    if (record->fields.count && record->fields.items[0]->type->unqualified == base->type)
      record->is_standard_layout = false;
    record->has_mutable |= other->has_mutable;
    record->has_trivial_destructor &= other->has_trivial_destructor;
  }
}

static void derive_from_field(Record *record, const Decl *field) {
  const Type *element = type_without_extents(field->type);
  const Record *inner = element->kind == TYPE_CLASS ? &element->decl->record : NULL;
  bool is_padding = field->field.is_bit_field && !field->field.bit_width;
  record->is_empty &=
      is_padding || (inner && inner->is_empty && field->attributes->no_unique_address);
  record->is_aggregate &= field->access == ACCESS_PUBLIC;
  record->is_standard_layout &= field->access == record->fields.items[0]->access &&
                                !type_is_reference(element) &&
                                (!inner || inner->is_standard_layout);
  record->is_layout_pod &= field->access == ACCESS_PUBLIC && !type_is_reference(element) &&
                           !field->field.source.first && (!inner || inner->is_layout_pod);
  record->has_mutable |= field->field.is_mutable || (inner && inner->has_mutable);
  record->has_trivial_destructor &= !inner || inner->has_trivial_destructor;
}

void class_derive_properties(Sema *sema, Decl *class) {
  Record *record = &class->record;
  const Outline *outline = scope_outline(class->scope);
  Constructors constructors =
      outline ? note_specials(sema, class, outline) : (Constructors){true, true};
  bool is_dynamic = record->is_polymorphic || record->virtual_bases.count;
  bool bars_aggregate = constructors.has_provided || constructors.has_explicit ||
                        (sema->standard >= 20 && constructors.has_declared);
  record->is_empty = !is_dynamic && !class_is_union(class);
  record->is_standard_layout = !is_dynamic;
  record->is_aggregate =
      !is_dynamic && !bars_aggregate && (sema->standard >= 17 || !record->bases.count);
  record->is_layout_pod =
      !is_dynamic && !bars_aggregate && !record->bases.count &&
      !(record->provided_specials & (1 << SPECIAL_COPY_ASSIGNMENT | 1 << SPECIAL_DESTRUCTOR));
  record->has_trivial_destructor = !(record->provided_specials >> SPECIAL_DESTRUCTOR & 1);
  VEC_EACH (function, record->virtuals)
    record->has_trivial_destructor &= (*function)->name != ATOM_DESTRUCTOR;
  derive_from_bases(record);
  VEC_EACH (field, record->fields) derive_from_field(record, *field);
  // The class around an anonymous union is responsible for its members.
  if (record->is_anonymous && class_is_union(class)) record->has_trivial_destructor = true;
  record->is_abstract = record->is_polymorphic && leaves_pure(sema, &(Lineage){class});
}

static void complete_class(Sema *sema, void *user) {
  Decl *class = user;
  Record *record = &class->record;
  const Outline *outline = scope_outline(class->scope);
  record->fields.count = record->virtuals.count = 0;
  VEC_EACH (base, record->bases) sema_require_complete(sema, base->type, base->loc);
  collect_fields(sema, class, outline);
  collect_virtuals(sema, class, outline);
  class_derive_properties(sema, class);
}

bool sema_complete_type(Sema *sema, const Type *type, Loc loc) {
  for (; type->kind == TYPE_ARRAY; type = type->target)
    if (!type->other) return false;
  if (type->kind != TYPE_CLASS) return type->kind != TYPE_VOID;
  Decl *class = type->decl;
  Record *record = &class->record;
  if (record->progress == PROGRESS_DONE) return true;
  if (record->progress == PROGRESS_STARTED || !sema_open_class(sema, class, loc)) return false;
  Activity activity = {class->scope, LOUD, loc, class};
  sema_run_once(sema, &record->progress, activity, complete_class, class);
  VEC_EACH (item, scope_outline(class->scope)->items)
    if (item->kind == SKIM_STATIC_ASSERT) declare_check_skimmed_assert(sema, item, activity);
  return true;
}

void sema_require_complete(Sema *sema, const Type *type, Loc loc) {
  if (sema_complete_type(sema, type, loc)) return;
  sema_report(sema, loc, "the type %T is incomplete", type);
  const Type *element = type_without_extents(type);
  if (element->kind == TYPE_CLASS) sema_note(sema, decl_loc(element->decl), "it is declared here");
  sema_fail(sema);
}
