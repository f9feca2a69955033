// Making declarations, and questions about their linkage.
#include "sema/internal.h"

Decl *decl_new(Sema *sema, DeclKind kind, Atom name, const Token *token) {
  // Bindings of template parameters outnumber all else, and need little of the union.
  size_t size = kind == DECL_ARGUMENT ? offsetof(Decl, term) + sizeof(Term *) : sizeof(Decl);
  Decl *decl = arena_zeroed(sema->arena, size);
  decl->kind = kind;
  decl->name = name;
  decl->id = ++sema->tables->decl_count;
  decl->token = token;
  decl->is_built_in = token->flags & TOKEN_BUILT_IN;
  decl->parent = sema->context.scope ? sema->context.scope->owner : NULL;
  decl->attributes = &sema->tables->no_attributes;
  return decl;
}

Decl *sema_new_local(Sema *sema, Atom name, const Token *token, const Type *type) {
  Decl *function = sema->context.function;
  if (!function)
    sema_error(sema, token->loc, "a local variable cannot be declared outside a function");
  Decl *local = decl_new(sema, DECL_VARIABLE, name, token);
  local->type = type;
  local->parent = function;
  local->local_index = function->function.local_count++;
  local->variable.is_defined = true;
  local->variable.progress = PROGRESS_DONE;
  return local;
}

uint32_t sema_next_ordinal(Sema *sema, const Decl *parent, uint32_t key) {
  return (uint32_t)(*map_slot(sema->arena, &sema->tables->ordinals, pair_key(parent->id, key)))++;
}

bool decl_is_instantiated(const Decl *decl) {
  for (; decl; decl = decl->parent)
    if (decl->template && !decl->is_explicit_specialization) return true;
  return false;
}

static bool term_is_internal(Sema *sema, const Term *term) {
  if (!term) return false;
  sema_check_stack(sema, 0);
  if (term->decl && decl_is_internal(sema, term->decl)) return true;
  for (uint32_t i = 0; i < term->count; i++)
    if (term_is_internal(sema, term->items[i])) return true;
  return term_is_internal(sema, term->target) || term_is_internal(sema, term->other);
}

bool decl_is_internal(Sema *sema, const Decl *decl) {
  for (; decl->parent; decl = decl->parent) {
    if (decl->kind == DECL_NAMESPACE && !decl->name) return true;
    if (term_is_internal(sema, decl->arguments)) return true;
    if (decl->has_c_linkage && !decl->is_static) return false;
    if (decl->parent->kind == DECL_FUNCTION && !decl->is_extern && !decl_is_mergeable(decl->parent))
      return true;
    if (decl->parent->kind != DECL_NAMESPACE) continue;
    if (decl->is_static) return true;
    if (decl->kind == DECL_VARIABLE && decl->type->qualifiers == QUALIFIER_CONST &&
        !decl->is_extern && !decl->is_inline && !decl->template)
      return true;
  }
  return false;
}

bool decl_is_mergeable(const Decl *decl) {
  if (decl->is_inline) return true;
  if (decl->parent && decl->parent->kind == DECL_FUNCTION) return decl_is_mergeable(decl->parent);
  return !decl->is_explicit_specialization && decl_is_instantiated(decl);
}
