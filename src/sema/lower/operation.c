// Functions and variables that a heddle_op attribute makes into one IR operation.
#include "ir/text.h"
#include "sema/lower/lowering.h"

enum { MAX_OPERANDS = 8 };

typedef struct Intrinsic {
  IrOperation operation;
  IrType space; // "spacecast shared": the space of the integer that it takes or gives
} Intrinsic;

static Intrinsic parse(Lowerer *l, const Decl *decl) {
  static const struct {
    const char *suffix;
    IrType space;
  } spaces[] = {{" global", IR_GLOBAL_PTR},
                {" shared", IR_SHARED_PTR},
                {" const", IR_CONST_PTR},
                {" local", IR_LOCAL_PTR}};
  Intrinsic *known = map_get_pointer(&l->unit->operations, decl->id);
  if (known) return *known;
  const char *spelling = decl->attributes->operation;
  size_t length = strcspn(spelling, " ");
  known = ARENA_NEW(l->sema->arena, Intrinsic);
  for (size_t i = 0; i < COUNT_OF(spaces); i++)
    if (!strcmp(spelling + length, spaces[i].suffix)) known->space = spaces[i].space;
  if (!ir_parse_operation(spelling, length, &known->operation) ||
      (spelling[length] && !known->space))
    sema_error(l->sema, decl_loc(decl), "'%s' is no operation of the IR", spelling);
  map_put_pointer(l->sema->arena, &l->unit->operations, decl->id, known);
  return *known;
}

IrRef lower_special(Lowerer *l, const Decl *variable, uint32_t member) {
  return ir_special(&l->b, (uint8_t)(parse(l, variable).operation.mode + member));
}

static IrRef cast_space(Lowerer *l, IrType space, IrRef value, IrType result) {
  IrType integer = ir_offset_type(space);
  if (result == IR_PTR)
    return lower_generic(l, ir_bitcast(&l->b, lower_resize(l, value, integer, false), space));
  return lower_resize(l, ir_bitcast(&l->b, ir_spacecast(&l->b, value, space), integer), result,
                      false);
}

// `align` is that of the memory that the operation reaches, if it does.
static IrRef emit(Lowerer *l, const Decl *function, uint32_t count, IrRef *operands,
                  uint32_t align) {
  Intrinsic intrinsic = parse(l, function);
  IrOperation operation = intrinsic.operation;
  IrType result = lower_type(l->sema, function->type->target), type = result;
  if (intrinsic.space) return cast_space(l, intrinsic.space, operands[0], result);
  if (ir_op_has(operation.op, IR_TRAIT_ENDS_BLOCK)) {
    lower_stop(l, operation.op);
    return 0;
  }
  bool fills = operation.op == IR_MEMCPY || operation.op == IR_MEMSET;
  if ((fills || operation.op == IR_LOAD || operation.op == IR_STORE) && !operation.align_log2)
    operation.align_log2 = (uint8_t)floor_log2(MIN_OF(align, 16));
  if (fills) type = IR_VOID;
  if (operation.op == IR_LOAD && type == IR_I1) type = IR_I8;
  if (operation.op == IR_MEMSET ||
      (operation.op == IR_STORE && ir_type_of(l->fn, operands[1]) == IR_I1))
    operands[1] = lower_resize(l, operands[1], IR_I8, false);
  // Intrinsics, whose names start with an underscore, round as they say whatever the flags.
  if (operation.op == IR_SQRT && type == IR_F32 && l->unit->options->approximate_sqrt &&
      atom_text(l->sema->compilation, function->name)[0] != '_')
    operation.flags |= IR_APPROX;
  operation = lower_float_mode(l, operation,
                               count && type != IR_F32 ? ir_type_of(l->fn, operands[0]) : type);

  IrRef value = lower_op(l, operation, type, count, operands);
  const char *fault =
      ir_inst(l->fn, value)->op == IR_CONST ? NULL : ir_type_fault(l->fn, ir_inst(l->fn, value));
  if (fault)
    sema_error(l->sema, l->b.loc, "%F does not fit the operation '%s': %s", function,
               function->attributes->operation, fault);
  if (fills) return result ? lower_generic(l, operands[0]) : 0;
  return type != result ? lower_resize(l, value, result, false) : type ? value : 0;
}

// The type in which to move a class in aligned pieces: its first scalar's, if that divides them.
static IrType piece_type(Sema *sema, const Type *type, uint32_t size) {
  while (lower_in_memory(type) && (type->kind == TYPE_ARRAY || type->decl->record.fields.count))
    type = type->kind == TYPE_ARRAY ? type->target : type->decl->record.fields.items[0]->type;
  IrType lane = lower_in_memory(type) ? IR_I8 : ir_scalar(lower_type(sema, type));
  if (ir_bytes(lane) < 4 || ir_bytes(lane) > size || lane == IR_PTR)
    lane = ir_int_type(8 * MIN_OF(size, 4));
  return ir_vector(lane, size / ir_bytes(lane));
}

// A load or store with attributes, of a whole class.
static void move_object(Lowerer *l, IrOperation operation, Place to, Place from, const Type *type) {
  uint32_t size = MIN_OF(layout_alignment(l->sema, type), 16);
  IrType piece = piece_type(l->sema, type, size);
  operation.align_log2 = (uint8_t)floor_log2(size);
  IrOperation load = {IR_LOAD, .align_log2 = operation.align_log2},
              store = {IR_STORE, .align_log2 = operation.align_log2};
  *(operation.op == IR_LOAD ? &load : &store) = operation;
  for (int64_t offset = 0; offset < (int64_t)layout_size(l->sema, type); offset += size) {
    IrRef value = IR_BUILD_OP(&l->b, load, piece, ir_offset(&l->b, from.address, offset));
    IR_BUILD_OP(&l->b, store, IR_VOID, ir_offset(&l->b, to.address, offset), value);
  }
}

// Programs pass memcpy pointers that a cast has misaligned, so only what was cast is believed.
static const Expr *without_pointer_casts(const Expr *pointer) {
  while (pointer->kind == EXPR_CAST && pointer->left->type->kind == TYPE_POINTER &&
         (pointer->cast == CAST_NOTHING || pointer->cast == CAST_REINTERPRET))
    pointer = pointer->left;
  return pointer;
}

static void require_scalars(Lowerer *l, const Decl *function) {
  const Type *type = function->type;
  bool fits = type->count <= MAX_OPERANDS && !lower_in_memory(type->target) &&
              !type->signature.is_variadic && !function->function.has_this;
  for (uint32_t i = 0; i < type->count; i++) fits &= !lower_in_memory(type->items[i]);
  if (!fits)
    sema_error(l->sema, l->b.loc, "%F does not fit the operation '%s'", function,
               function->attributes->operation);
}

static IrRef variadic_arguments(Lowerer *l, Loc loc) {
  if (!l->function->type->signature.is_variadic)
    sema_error(l->sema, loc, "va_start needs a function with variadic arguments");
  return VEC_LAST(l->fn->params).value;
}

IrRef lower_operation(Lowerer *l, const Expr *call, const Place *result) {
  if (!strcmp(call->decl->attributes->operation, "variadic_arguments"))
    return variadic_arguments(l, call->loc);
  IrOperation operation = parse(l, call->decl).operation;
  Expr *const *arguments = call->arguments.items;
  uint32_t count = call->arguments.count, align = 16;
  if (operation.op == IR_LOAD && result && count == 1) {
    move_object(l, operation, *result, lower_pointee(l, arguments[0]), call->type);
    return 0;
  }
  if (operation.op == IR_STORE && count == 2 && lower_in_memory(arguments[1]->type)) {
    Place to = lower_pointee(l, arguments[0]);
    move_object(l, operation, to, lower_materialize(l, arguments[1]), arguments[1]->type);
    return 0;
  }
  require_scalars(l, call->decl);
  bool fills = operation.op == IR_MEMCPY || operation.op == IR_MEMSET;
  bool reaches_memory = ir_op_has(operation.op, IR_TRAIT_READS | IR_TRAIT_WRITES);
  IrRef operands[MAX_OPERANDS] = {0};
  for (uint32_t i = 0; i < count; i++) {
    if (reaches_memory && arguments[i]->type->kind == TYPE_POINTER &&
        (!i || operation.op == IR_MEMCPY)) {
      Place place = lower_pointee(l, fills ? without_pointer_casts(arguments[i]) : arguments[i]);
      operands[i] = place.address;
      align = MIN_OF(align, place.align);
    } else {
      operands[i] = lower_value(l, arguments[i]);
    }
  }
  l->b.loc = call->loc;
  return emit(l, call->decl, count, operands, align);
}

void lower_operation_body(Unit *unit, IrFunction *fn, Decl *function) {
  Lowerer l;
  lower_begin(&l, unit, fn);
  require_scalars(&l, function);
  IrRef operands[MAX_OPERANDS] = {0};
  for (uint32_t i = 0; i < fn->params.count; i++) operands[i] = fn->params.items[i].value;
  lower_return(&l, emit(&l, function, fn->params.count, operands, 1));
  lower_end(&l);
}
