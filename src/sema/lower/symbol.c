// The module's functions and variables. Each is made when first referred to.
#include "sema/lower/lowering.h"
#include "sema/mangle/mangle.h"

static void remember(Unit *unit, uint64_t key, const void *symbol) {
  map_put_pointer(unit->sema->arena, &unit->symbols, key, symbol);
}

// ---- Functions ----

static IrParam parameter_of(Sema *sema, const Type *type, bool is_kernel) {
  IrType value = lower_type(sema, type);
  if (is_kernel && (lower_in_memory(type) || ir_is_vector(value)))
    return (IrParam){IR_PARAM_PTR, .size = (uint32_t)MIN_OF(layout_size(sema, type), UINT32_MAX),
                     .align = layout_alignment(sema, type)};
  return (IrParam){is_kernel && value == IR_I1 ? IR_I8 : value};
}

IrFunction *lower_new_function(Unit *unit, Atom name, const Decl *like) {
  const Type *type = like->type;
  bool returns_object = lower_in_memory(type->target);
  IrFunction *fn = ir_function_new(unit->module, name,
                                   returns_object ? IR_VOID : lower_type(unit->sema, type->target),
                                   decl_loc(like));
  fn->is_kernel = like->function.spaces & SPACE_KERNEL;
  if (returns_object) ir_add_param(fn, (IrParam){IR_PTR});
  if (like->function.has_this) ir_add_param(fn, (IrParam){IR_PTR});
  for (uint32_t i = 0; i < type->count; i++)
    ir_add_param(fn, parameter_of(unit->sema, type->items[i], fn->is_kernel));
  if (type->signature.is_variadic) ir_add_param(fn, (IrParam){IR_PTR});
  return fn;
}

static IrLinkage linkage_of(Sema *sema, const Decl *decl, Symbol symbol) {
  if (symbol.is_private || decl_is_internal(sema, decl)) return IR_INTERNAL;
  return decl_is_mergeable(decl) ? IR_MERGEABLE : IR_EXPORTED;
}

// A class with virtual bases has a constructor and destructor for each place that it has in another
// class, where the offsets and tables of those bases are constants.
static Subobject normal_form(const Decl *function, Subobject self) {
  if (function->function.role != ROLE_CONSTRUCTOR && function->function.role != ROLE_DESTRUCTOR)
    return (Subobject){0};
  return self.class && self.class->record.virtual_bases.count ? self
                                                              : subobject_whole(function->parent);
}

IrFunction *lower_function(Unit *unit, Decl *function, Subobject self, Atom name, Loc loc) {
  self = normal_form(function, self);
  bool is_variant = self.class != self.complete;
  uint64_t key =
      is_variant ? lower_key(function, (uintptr_t)self.complete, self.offset) : (uintptr_t)function;
  IrFunction *fn = map_get_pointer(&unit->symbols, key);
  if (fn) return fn;
  Sema *sema = unit->sema;
  if (!(function->function.spaces & (SPACE_DEVICE | SPACE_KERNEL))) {
    sema_report(sema, loc, "the host function %F cannot be used in device code", function);
    sema_note(sema, decl_loc(function), "declared here, without __device__");
    sema_fail(sema);
  }

  Symbol symbol = mangle_symbol(sema, function, &unit->scratch);
  if (function->is_built_in && !strcmp(symbol.text, "printf")) symbol.text = "vprintf";
  if (!name && function->has_c_linkage)
    fn = ir_find_function(unit->module, atom_of(sema->compilation, symbol.text));
  if (!fn) {
    fn = lower_new_function(unit, name ? name : ir_fresh_name(unit->module, symbol.text), function);
    IrLinkage linkage = is_variant ? IR_INTERNAL : linkage_of(unit->sema, function, symbol);
    fn->linkage = linkage == IR_EXPORTED && !unit->options->relocatable ? IR_INTERNAL : linkage;
    VEC_PUSH(sema->arena, unit->pending, (PendingBody){fn, function, self, loc});
  }
  remember(unit, key, fn);
  return fn;
}

// ---- Variables ----

// Programs read arrays through wider types without asking for the alignment that those need.
uint32_t lower_storage_alignment(Sema *sema, const Decl *variable) {
  uint32_t align = MAX_OF(layout_alignment(sema, variable->type), variable->attributes->alignment);
  if (variable->type->kind != TYPE_ARRAY) return align;
  uint64_t size = layout_size(sema, variable->type);
  return MAX_OF(align, size ? 1u << floor_log2(MIN_OF(size, 16)) : 16);
}

IrVariable *lower_read_only(Unit *unit, const char *stem, uint64_t size, uint32_t align, Loc loc) {
  IrVariable *variable =
      ir_variable_new(unit->module, ir_fresh_name(unit->module, stem), IR_GLOBAL_PTR, loc);
  variable->linkage = IR_INTERNAL;
  variable->read_only = true;
  variable->size = size;
  variable->align = align;
  return variable;
}

static IrVariable *string_of(Unit *unit, const void *bytes, const Type *type, Loc loc) {
  uint64_t size = layout_size(unit->sema, type),
           key = lower_key(type->unqualified, hash_bytes(bytes, size), 0);
  IrVariable *variable = map_get_pointer(&unit->symbols, key);
  if (variable && !memcmp(variable->data, bytes, size)) return variable;
  const char *name = arena_format(&unit->scratch, "string$%u", unit->module->variables.count);
  variable = lower_read_only(unit, name, size, layout_alignment(unit->sema, type), loc);
  variable->data = arena_copy(unit->module->arena, bytes, size);
  remember(unit, key, variable);
  return variable;
}

IrVariable *lower_string(Unit *unit, const Expr *string) {
  return string_of(unit, string->string, string->type, string->loc);
}

static IrRelocation relocation_to(Unit *unit, const Constant *object, Loc loc) {
  switch (object->kind) {
  case CONSTANT_FUNCTION:
    return (IrRelocation){.function = lower_function(unit, object->decl, (Subobject){0}, 0, loc)};
  case CONSTANT_METHOD:
    return (IrRelocation){.function = lower_method_target(unit, object->decl, loc)};
  case CONSTANT_VTABLE:
    return (IrRelocation){.variable = lower_vtable(unit, object->object, object->holder, loc)};
  case CONSTANT_STRING:
    return (IrRelocation){.variable = string_of(unit, object->bytes, object->type, loc)};
  case CONSTANT_TEMPORARY: return (IrRelocation){.variable = lower_constant(unit, object, loc)};
  default: return (IrRelocation){.variable = lower_variable(unit, object->decl, 0, loc)};
  }
}

static void fill(Unit *unit, IrVariable *variable, const Constant *constant) {
  if (!constant->bytes) return;
  sema_check_stack(unit->sema, variable->loc);
  uint8_t *data = arena_copy(unit->module->arena, constant->bytes, constant->size), any = 0;
  for (uint64_t offset = 0; offset < constant->size; offset++) {
    any |= data[offset] | (constant->marks[offset] == MARK_POINTER);
    if (constant->marks[offset] != MARK_POINTER) continue;
    ConstantAddress address = constant_address_at(unit->sema, constant, offset);
    IrRelocation relocation = relocation_to(unit, address.object, variable->loc);
    relocation.offset = offset;
    relocation.addend = address.offset;
    VEC_PUSH(unit->module->arena, variable->relocations, relocation);
    memset(data + offset, 0, 8);
  }
  variable->data = any ? data : NULL;
}

static bool never_changes(const Type *type) {
  const Type *element = type_without_extents(type);
  return type_is_reference(type) ||
         (type->qualifiers == QUALIFIER_CONST &&
          !(element->kind == TYPE_CLASS && element->decl->record.has_mutable));
}

IrVariable *lower_constant(Unit *unit, const Constant *constant, Loc loc) {
  IrVariable *variable = map_get_pointer(&unit->symbols, (uintptr_t)constant);
  if (variable) return variable;
  bool is_temporary = constant->kind == CONSTANT_TEMPORARY;
  const char *name = arena_format(&unit->scratch, "constant$%u", unit->module->variables.count);
  uint32_t align = is_temporary ? layout_alignment(unit->sema, constant->type)
                                : lower_storage_alignment(unit->sema, constant->decl);
  variable = lower_read_only(unit, name, constant->size, align, loc);
  variable->read_only = !is_temporary || never_changes(constant->type);
  remember(unit, (uintptr_t)constant, variable);
  fill(unit, variable, constant);
  return variable;
}

// A device copy of a constant that belongs to the host, or to the function around a lambda.
static IrVariable *borrow(Unit *unit, Decl *decl, Loc loc) {
  const Constant *value =
      never_changes(decl->type) ? constant_of_variable(unit->sema, decl, false) : NULL;
  if (value) return lower_constant(unit, value, loc);
  if (decl_is_automatic(decl))
    sema_error(unit->sema, loc, "%D belongs to an enclosing function, and is not captured", decl);
  sema_report(unit->sema, loc, "the host variable %D cannot be used in device code", decl);
  sema_note(unit->sema, decl_loc(decl), "declared here, without __device__ or __constant__");
  sema_fail(unit->sema);
}

// All `extern __shared__` arrays start at one address, whatever their names and types.
static IrVariable *dynamic_shared(Unit *unit, const Decl *decl) {
  IrVariable *variable = map_get_pointer(&unit->symbols, (uintptr_t)unit);
  if (!variable) {
    variable = ir_variable_new(unit->module, ir_fresh_name(unit->module, "dynamic$shared"),
                               IR_SHARED_PTR, decl_loc(decl));
    variable->linkage = IR_IMPORTED;
    remember(unit, (uintptr_t)unit, variable);
  }
  variable->align = MAX_OF(variable->align, lower_storage_alignment(unit->sema, decl));
  return variable;
}

IrVariable *lower_variable(Unit *unit, Decl *decl, Atom name, Loc loc) {
  IrVariable *variable = map_get_pointer(&unit->symbols, (uintptr_t)decl);
  if (variable) return variable;
  Sema *sema = unit->sema;
  Storage storage = decl->variable.storage;
  if (storage == STORAGE_HOST || storage == STORAGE_AUTOMATIC) return borrow(unit, decl, loc);
  // The initialiser may give an array its bound.
  bool has_initializer = storage != STORAGE_SHARED && sema_initializer(sema, decl, loc);
  bool is_unbounded = decl->type->kind == TYPE_ARRAY && !decl->type->other;
  if (storage == STORAGE_SHARED && is_unbounded) return dynamic_shared(unit, decl);
  bool is_imported = !decl->variable.is_defined && !has_initializer && unit->options->relocatable &&
                     storage != STORAGE_SHARED;
  if (!is_imported) sema_require_complete(sema, decl->type, loc);

  Symbol symbol = mangle_symbol(sema, decl, &unit->scratch);
  IrType space = storage == STORAGE_SHARED     ? IR_SHARED_PTR
                 : storage == STORAGE_CONSTANT ? IR_CONST_PTR
                                               : IR_GLOBAL_PTR;
  variable = ir_variable_new(unit->module, name ? name : ir_fresh_name(unit->module, symbol.text),
                             space, decl_loc(decl));
  remember(unit, (uintptr_t)decl, variable);
  variable->size = layout_size(sema, decl->type);
  variable->align =
      is_imported ? layout_alignment(sema, decl->type) : lower_storage_alignment(sema, decl);
  variable->managed = storage == STORAGE_MANAGED;
  if (is_imported) {
    variable->linkage = IR_IMPORTED;
  } else if (storage == STORAGE_SHARED) {
    variable->linkage = IR_INTERNAL;
  } else {
    bool is_local = decl->parent->kind == DECL_FUNCTION;
    variable->linkage = is_local && linkage_of(unit->sema, decl->parent, symbol) != IR_MERGEABLE
                            ? IR_INTERNAL
                            : linkage_of(unit->sema, is_local ? decl->parent : decl, symbol);
    variable->read_only = has_initializer && never_changes(decl->type);
    fill(unit, variable, constant_of_device_variable(sema, decl));
  }
  return variable;
}
