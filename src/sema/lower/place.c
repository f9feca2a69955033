// Glvalues. An address stays in its own space, with the alignment that is known of it, for as long
// as it stays within one expression.
#include "sema/lower/lowering.h"

static uint32_t natural_alignment(Lowerer *l, const Type *type) {
  const Type *element = type_without_extents(type);
  if (element->kind == TYPE_CLASS && element->decl->record.progress != PROGRESS_DONE) return 1;
  return layout_alignment(l->sema, element);
}

Place lower_object_at(Lowerer *l, IrRef address, const Type *type) {
  return (Place){address, natural_alignment(l, type), .is_volatile = type_is_volatile(type)};
}

Place lower_temporary(Lowerer *l, const Type *type) {
  uint32_t align = layout_alignment(l->sema, type);
  return (Place){ir_alloca(l->fn, MAX_OF(layout_size(l->sema, type), 1), align, l->b.loc), align};
}

static uint32_t alignment_after(uint32_t align, uint64_t offset) {
  return offset ? (uint32_t)MIN_OF(align, offset & -offset) : align;
}

Place lower_part(Lowerer *l, Place whole, int64_t offset) {
  return (Place){ir_offset(&l->b, whole.address, offset), alignment_after(whole.align, offset),
                 .is_volatile = whole.is_volatile};
}

Place lower_element(Lowerer *l, Place first, IrRef index, bool is_signed, int64_t stride) {
  IrType pointer = ir_type_of(l->fn, first.address), offset_type = ir_offset_type(pointer);
  IrRef offset = lower_resize(l, index, offset_type, is_signed);
  uint64_t bits;
  if (lower_constant_bits(l, offset, &bits))
    return lower_part(l, first,
                      (int64_t)((uint64_t)sign_extend(bits, ir_bits(offset_type)) * stride));
  IrOperation scale = {IR_MUL, .flags = IR_NSW};
  if (stride != 1)
    offset = LOWER_OP(l, scale, offset_type, offset, ir_const(l->fn, offset_type, stride));
  return (Place){ir_binary(&l->b, IR_PTRADD, first.address, offset),
                 alignment_after(first.align, stride), .is_volatile = first.is_volatile};
}

Place lower_field(Lowerer *l, Place object, const Decl *field) {
  uint64_t bit = layout_field_bit_offset(l->sema, field);
  Place place = lower_part(l, object, (int64_t)(bit / 8));
  place.overlaps = field->attributes->no_unique_address;
  if (field->field.is_bit_field) {
    if (field->field.bit_width > 64)
      sema_error(l->sema, l->b.loc,
                 "a bit-field wider than 64 bits is not supported in device code");
    place.bit_offset = bit % 8;
    place.bit_width = (uint8_t)field->field.bit_width;
  }
  return place;
}

// The same address, seen as another type, whose alignment the program thereby promises.
static Place retyped(Lowerer *l, Place place, const Type *from, const Type *to) {
  if (type_without_extents(from)->unqualified != type_without_extents(to)->unqualified)
    place.align = MAX_OF(place.align, natural_alignment(l, to));
  return place;
}

Place lower_pointee(Lowerer *l, const Expr *pointer) {
  sema_check_stack(l->sema, pointer->loc);
  const Expr *left = pointer->left;
  const Type *target = pointer->type->target;
  if (pointer->kind == EXPR_ADDRESS) return lower_place(l, left);
  if (pointer->kind == EXPR_POINTER_OFFSET) {
    Place first = lower_pointee(l, left);
    int64_t stride = (int64_t)layout_size(l->sema, target);
    IrRef index = lower_value(l, pointer->right);
    l->b.loc = pointer->loc;
    return lower_element(l, first, index, type_is_signed(pointer->right->type),
                         pointer->op == TOKEN_MINUS ? -stride : stride);
  }
  if (pointer->kind == EXPR_CAST && left->type->kind == TYPE_POINTER &&
      (pointer->cast == CAST_NOTHING || pointer->cast == CAST_REINTERPRET))
    return retyped(l, lower_pointee(l, left), left->type->target, target);
  return lower_object_at(l, lower_value(l, pointer), target);
}

static Place referent(Lowerer *l, Place place, const Type *declared) {
  if (!type_is_reference(declared)) return place;
  return lower_object_at(l, lower_load(l, place, declared), declared->target);
}

static Place static_place(Lowerer *l, IrVariable *variable) {
  return (Place){ir_variable_address(l->fn, variable), variable->align};
}

static Place variable_place(Lowerer *l, const Expr *expr) {
  Decl *variable = expr->decl;
  if (lower_is_own(l, variable))
    return referent(l, l->locals[variable->local_index].place, variable->type);
  if (!variable->attributes->operation)
    return referent(l, static_place(l, lower_variable(l->unit, variable, 0, expr->loc)),
                    variable->type);
  Place copy = lower_temporary(l, variable->type);
  VEC_EACH (field, variable->type->decl->record.fields)
    lower_store(l, lower_field(l, copy, *field), (*field)->type,
                lower_special(l, variable, (*field)->field.index));
  return copy;
}

static Place cast_place(Lowerer *l, const Expr *expr) {
  Place operand = lower_place(l, expr->left);
  switch (expr->cast) {
  case CAST_TO_BASE: return lower_to_base(l, operand, expr->left->type->decl, expr->base);
  case CAST_TO_DERIVED:
    operand =
        lower_part(l, operand, -(int64_t)layout_base_offset(l->sema, expr->type->decl, expr->base));
    return lower_object_at(l, operand.address, expr->type);
  default: return retyped(l, operand, expr->left->type, expr->type);
  }
}

static Place assign(Lowerer *l, const Expr *expr) {
  const Type *type = expr->left->type;
  if (lower_in_memory(type)) {
    Place from = expr->right->kind == EXPR_LOAD ? lower_place(l, expr->right->left)
                                                : lower_materialize(l, expr->right);
    Place to = lower_place(l, expr->left);
    l->b.loc = expr->loc;
    lower_copy(l, to, from, layout_data_size(l->sema, type));
    return to;
  }
  IrRef value = lower_value(l, expr->right);
  Place to = lower_place(l, expr->left);
  l->b.loc = expr->loc;
  lower_store(l, to, type, value);
  return to;
}

Place lower_update(Lowerer *l, const Expr *update, IrRef *old_value) {
  IrRef operand = update->third ? lower_value(l, update->third) : 0;
  Place place = lower_place(l, update->left);
  Surroundings outer = l->around;
  l->b.loc = update->loc;
  l->around.old_value = *old_value = lower_load(l, place, update->left->type);
  l->around.operand = operand;
  lower_store(l, place, update->left->type, lower_value(l, update->right));
  l->around = outer;
  return place;
}

static Place temporary(Lowerer *l, const Expr *expr) {
  Place place = lower_temporary(l, expr->type);
  lower_initialize(l, place, expr->type, expr->left);
  lower_push_cleanup(l, place, expr->type, expr->decl);
  return place;
}

static Place indexed(Lowerer *l, const Expr *expr, int64_t stride) {
  Place first = expr->left->category == CATEGORY_PRVALUE ? lower_materialize(l, expr->left)
                                                         : lower_place(l, expr->left);
  return lower_element(l, first, lower_value(l, expr->right), true, stride);
}

static Place unqualified_place(Lowerer *l, const Expr *expr) {
  switch (expr->kind) {
  case EXPR_STRING: return static_place(l, lower_string(l->unit, expr));
  case EXPR_VARIABLE: return variable_place(l, expr);
  case EXPR_FUNCTION:
    if (expr->decl->function.spaces & SPACE_KERNEL)
      sema_error(l->sema, expr->loc,
                 "taking the address of the kernel %D in device code is not supported", expr->decl);
    return (Place){ir_function_address(
                       l->fn, lower_function(l->unit, expr->decl, (Subobject){0}, 0, expr->loc)),
                   1};
  case EXPR_FIELD:
    return referent(l, lower_field(l, lower_place(l, expr->left), expr->decl), expr->decl->type);
  case EXPR_DEREFERENCE: return lower_pointee(l, expr->left);
  case EXPR_MEMBER_ACCESS: return lower_object_at(l, indexed(l, expr, 1).address, expr->type);
  case EXPR_LANE: return indexed(l, expr, (int64_t)layout_size(l->sema, expr->type));
  case EXPR_TEMPORARY: return temporary(l, expr);
  case EXPR_CAST: return cast_place(l, expr);
  case EXPR_CONDITIONAL:
    return lower_object_at(l, lower_conditional(l, expr, WANT_VALUE, NULL), expr->type);
  case EXPR_COMMA:
  case EXPR_LET: return lower_place(l, lower_prefix(l, expr));
  case EXPR_BOUND:
    return lower_object_at(l, (IrRef)map_get(&l->bound, (uintptr_t)expr->left), expr->type);
  case EXPR_BUILTIN: return lower_object_at(l, lower_builtin(l, expr, IR_PTR), expr->type);
  case EXPR_ELEMENT: return l->around.element;
  case EXPR_ASSIGN: return assign(l, expr);
  case EXPR_UPDATE: return lower_update(l, expr, &(IrRef){0});
  case EXPR_CALL: return lower_object_at(l, lower_call(l, expr, NULL), expr->type);
  case EXPR_DEFAULT_MEMBER: {
    IrRef self = l->around.self;
    l->around.self = l->around.aggregate;
    Place place = lower_place(l, expr->left);
    l->around.self = self;
    return place;
  }
  default:
    sema_error(l->sema, expr->loc, "internal compiler error: expression %d has no address",
               expr->kind);
  }
}

Place lower_place(Lowerer *l, const Expr *glvalue) {
  sema_check_stack(l->sema, glvalue->loc);
  l->b.loc = glvalue->loc;
  Place place = unqualified_place(l, glvalue);
  place.is_volatile = type_is_volatile(glvalue->type);
  return place;
}

IrRef lower_address(Lowerer *l, const Expr *glvalue) {
  Place place = lower_place(l, glvalue);
  if (place.bit_width)
    sema_error(l->sema, glvalue->loc, "a bit-field is not supported as this operand");
  return lower_generic(l, place.address);
}
