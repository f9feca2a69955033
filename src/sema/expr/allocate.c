// new and delete ([expr.new], [expr.delete]).
#include "base/bits.h"
#include "sema/expr/conversion.h"

enum { MALLOC_ALIGNMENT = 16 };

static Found allocation_functions(Sema *sema, const Syntax *syntax, const Type *type, Atom name) {
  Loc loc = syntax_loc(syntax);
  Found found = {0};
  type = type_without_extents(type);
  if (type_is_class(type) && !(syntax->flags & SYNTAX_IS_GLOBAL))
    found = sema_lookup_in(sema, type->decl, name, loc);
  if (!found.count) found = sema_lookup_in(sema, sema->global, name, loc);
  if (!found.count) sema_error(sema, loc, "%N is not declared", name);
  return found;
}

static Decl *choose_allocator(Sema *sema, Found found, ExprList arguments, Loc loc) {
  Resolution resolution = {sema, loc, NULL, arguments};
  overload_add(&resolution, found);
  Candidate *best = overload_best(&resolution);
  if (!best) overload_fail(&resolution, atom_text(sema->compilation, found.decls[0]->name));
  if (decl_is_member(best->found)) sema_check_access(sema, best->found, found.naming_class, loc);
  return best->function;
}

static bool is_alignment_type(const Type *type) {
  return type->kind == TYPE_ENUM && type->decl->is_built_in; // std::align_val_t
}

static bool is_over_aligned(Sema *sema, const Type *type) {
  return sema->standard >= 17 && type->kind != TYPE_VOID &&
         layout_alignment(sema, type) > MALLOC_ALIGNMENT;
}

// An over-aligned type's alignment follows the size, if any candidate will take it there.
static ExprList with_alignment(Sema *sema, Found found, ExprList request, const Type *type,
                               Loc loc) {
  for (uint32_t i = 0; is_over_aligned(sema, type) && i < found.count; i++) {
    const Type *function = decl_function(found.decls[i])->type;
    if (function->count < 2 || !is_alignment_type(function->items[1])) continue;
    ExprList aligned = {0};
    VEC_PUSH(sema->arena, aligned, request.items[0]);
    VEC_PUSH(sema->arena, aligned,
             expr_integer(sema, function->items[1], layout_alignment(sema, type), loc));
    for (uint32_t k = 1; k < request.count; k++) VEC_PUSH(sema->arena, aligned, request.items[k]);
    return expr_choose_function(sema, found, NULL, aligned, loc) ? aligned : request;
  }
  return request;
}

Decl *expr_usual_deallocator(Sema *sema, Found found, const Type *type) {
  Decl *best = NULL;
  int best_rank = 0;
  for (uint32_t i = 0; i < found.count; i++) {
    Decl *function = found.decls[i];
    if (function->kind != DECL_FUNCTION) continue;
    const Type *signature = function->type;
    bool is_sized = signature->count > 1 && signature->items[1] == type_size_t(sema);
    bool is_aligned = is_alignment_type(signature->items[signature->count - 1]);
    int rank = 1 + 2 * (is_aligned == is_over_aligned(sema, type)) + !is_sized;
    if (signature->count == 1u + is_sized + is_aligned && rank > best_rank)
      best = function, best_rank = rank;
  }
  return best;
}

// The Itanium ABI keeps an array's length before it, if `delete[]` will need that.
static uint64_t cookie_size(Sema *sema, const Syntax *syntax, const Type *element,
                            const Decl *allocator) {
  const Type *type = allocator->type;
  bool only_places = !decl_is_member(allocator) && type->count == 2 &&
                     type->items[1] == type_pointer(sema, type_basic(sema, TYPE_VOID));
  if (only_places) return 0;
  const Type *class = type_without_extents(element);
  Found own =
      type_is_class(class) && !(syntax->flags & SYNTAX_IS_GLOBAL)
          ? sema_lookup_in(sema, class->decl, ATOM_OPERATOR_DELETE_ARRAY, syntax_loc(syntax))
          : (Found){0};
  const Decl *deallocator = expr_usual_deallocator(sema, own, element);
  bool takes_size = deallocator && deallocator->type->count > 1 &&
                    deallocator->type->items[1] == type_size_t(sema);
  return !takes_size && !type_needs_destruction(element)
             ? 0
             : MAX_OF(8, layout_alignment(sema, element));
}

static Expr *size_operation(Sema *sema, TokenKind op, Expr *left, uint64_t right) {
  return expr_pair(sema, EXPR_BINARY, op, left->type, left,
                   expr_integer(sema, left->type, right, left->loc), left->loc);
}

// Sets the first elements and the rest of `result`, and returns the length.
static Expr *initialize_elements(Sema *sema, Expr *result, const Type *element, const Syntax *bound,
                                 InitStyle style, ExprList arguments) {
  Loc loc = result->loc;
  Expr *length =
      bound ? expr_arithmetic_cast(sema, expr_promoted_integer(sema, expr_check(sema, bound)),
                                   type_size_t(sema))
            : NULL;
  if (arguments.count) {
    Expr *first = expr_initialize(sema, type_array_bounded_by(sema, element, NULL), INIT_DIRECT,
                                  arguments, loc);
    result->arguments = first->arguments;
    if (!length) length = expr_integer(sema, type_size_t(sema), first->type->length, loc);
  }
  if (!length) sema_error(sema, loc, "the length of the new array is missing");
  uint64_t known;
  bool is_known = constant_try_integer(sema, length, &known);
  if (is_known && known < result->arguments.count)
    sema_error(sema, loc, "too many initialisers for the new array");
  if (!is_known || known > result->arguments.count)
    result->right = expr_initialize(sema, element, style, (ExprList){0}, loc);
  sema_use_destructor(sema, element, loc);
  return length;
}

Expr *expr_check_new(Sema *sema, const Syntax *syntax) {
  Loc loc = syntax_loc(syntax);
  bool is_array;
  const Syntax *bound;
  const Type *type = sema_allocated_type(sema, syntax->left, &is_array, &bound);
  ExprList arguments = syntax->right ? expr_check_initializer(sema, syntax->right) : (ExprList){0};
  InitStyle style = syntax->right ? INIT_DIRECT : INIT_DEFAULT;
  if (type->has_placeholder) type = template_deduce_placeholder(sema, type, arguments, true, loc);
  if (!is_array && type->kind == TYPE_ARRAY) { // by way of a typedef
    Syntax *resolved = type->other ? syntax_new(sema->arena, SYNTAX_RESOLVED, syntax->token) : NULL;
    if (resolved) resolved->meaning = type->other;
    is_array = true;
    bound = resolved;
    type = type->target;
  }
  if (type_is_reference(type) || type->kind == TYPE_FUNCTION)
    sema_error(sema, loc, "cannot allocate an object of type %T", type);
  sema_require_complete(sema, type, loc);
  Expr *result = expr_new(sema, EXPR_NEW, type_pointer(sema, type), CATEGORY_PRVALUE, loc),
       *length = NULL;
  ExprList request = {0};
  VEC_PUSH(sema->arena, request,
           expr_integer(sema, type_size_t(sema), layout_size(sema, type), loc));
  ExprList placement = syntax->third ? expr_check_list(sema, syntax->third->left) : (ExprList){0};
  VEC_EACH (argument, placement) VEC_PUSH(sema->arena, request, *argument);
  Found found = allocation_functions(sema, syntax, type,
                                     is_array ? ATOM_OPERATOR_NEW_ARRAY : ATOM_OPERATOR_NEW);
  request = with_alignment(sema, found, request, type, loc);
  Decl *allocator = choose_allocator(sema, found, request, loc);
  if (is_array) {
    length = initialize_elements(sema, result, type, bound, style, arguments);
    result->is_array = true;
    result->third = expr_bound(sema, length);
    result->bits = cookie_size(sema, syntax, type, allocator);
    request.items[0] = size_operation(
        sema, TOKEN_PLUS, size_operation(sema, TOKEN_STAR, result->third, layout_size(sema, type)),
        result->bits);
  } else {
    result->right = expr_initialize(sema, type, style, arguments, loc);
  }
  if (result->right && result->right->kind == EXPR_UNINITIALIZED) result->right = NULL;
  result->left = expr_call_function(sema, allocator, NULL, request, loc);
  return length ? expr_let(sema, length, result) : result;
}

static bool is_object_pointer(const Type *type) {
  return type->kind == TYPE_POINTER && type->target->kind != TYPE_FUNCTION;
}

Expr *expr_check_delete(Sema *sema, const Syntax *syntax) {
  Loc loc = syntax_loc(syntax);
  Expr *pointer = expr_contextually_converted(sema, expr_check(sema, syntax->left),
                                              is_object_pointer, "a pointer to an object");
  const Type *type = pointer->type->target;
  Expr *result =
      expr_wrap(sema, EXPR_DELETE, type_basic(sema, TYPE_VOID), CATEGORY_PRVALUE, pointer);
  result->is_array = syntax->flags & SYNTAX_IS_ARRAY;
  if (type_is_class(type_without_extents(type))) {
    sema_require_complete(sema, type, loc);
    sema_use_destructor(sema, type, loc);
    result->is_virtual = !result->is_array && type_is_class(type) &&
                         class_destructor(sema, type->decl)->function.is_virtual;
  }
  Found found = allocation_functions(
      sema, syntax, type, result->is_array ? ATOM_OPERATOR_DELETE_ARRAY : ATOM_OPERATOR_DELETE);
  result->decl = expr_usual_deallocator(sema, found, type);
  if (!result->decl) sema_error(sema, loc, "no %N takes just the pointer", found.decls[0]->name);
  if (decl_is_member(result->decl)) sema_check_access(sema, result->decl, found.naming_class, loc);
  sema_use_function(sema, result->decl, loc);
  return result;
}
