// A function's body: its parameters, and what constructors and destructors do around it.
#include "sema/lower/lowering.h"

Place lower_local_storage(Lowerer *l, const Decl *variable) {
  const Type *type = variable->type;
  bool needs_memory = lower_in_memory(type) || l->locals[variable->local_index].is_addressed;
  if (type_is_reference(type) || !needs_memory) return (Place){.variable = lower_new_variable(l)};
  uint32_t align = lower_storage_alignment(l->sema, variable);
  return (Place){ir_alloca(l->fn, MAX_OF(layout_size(l->sema, type), 1), align, decl_loc(variable)),
                 align};
}

void lower_fix_value(Lowerer *l, const Decl *variable) {
  Local *local = &l->locals[variable->local_index];
  if (local->place.variable && (type_is_reference(variable->type) || !local->is_written))
    local->place.fixed = lower_load(l, local->place, variable->type);
}

static void bind_parameter(Lowerer *l, const Decl *parameter, IrParam given) {
  const Type *type = parameter->type;
  Local *local = &l->locals[parameter->local_index];
  bool is_read_in_place =
      parameter->attributes->is_grid_constant || (!local->is_written && !local->is_addressed);
  if (given.type == IR_PARAM_PTR ? is_read_in_place : lower_in_memory(type)) {
    local->place = lower_object_at(l, given.value, type);
    return;
  }
  local->place = lower_local_storage(l, parameter);
  if (given.type != IR_PARAM_PTR)
    lower_store(l, local->place, type,
                lower_type(l->sema, type) == IR_I1 && given.type == IR_I8
                    ? lower_test(l, IR_NE, given.value, lower_zero(l, IR_I8))
                    : given.value);
  else if (lower_in_memory(type))
    lower_copy(l, local->place, lower_object_at(l, given.value, type), given.size);
  else
    lower_store(l, local->place, type, lower_load(l, lower_object_at(l, given.value, type), type));
  lower_fix_value(l, parameter);
}

static void bind_parameters(Lowerer *l) {
  const Function *info = &l->function->function;
  IrParam *given = l->fn->params.items;
  const Type *result = l->function->type->target;
  if (lower_in_memory(result)) l->result = lower_object_at(l, given++->value, result);
  if (info->has_this) l->around.self = given++->value;
  VEC_EACH (parameter, info->parameters) {
    given->no_alias = (*parameter)->variable.is_restrict && given->type == IR_PTR;
    bind_parameter(l, *parameter, *given++);
  }
}

static bool is_complete(Subobject self) { return self.class == self.complete; }

static Place own_object(Lowerer *l, Subobject self) {
  return (Place){l->around.self, layout_class(l->sema, self.class)->base_alignment, .base = self};
}

static void construct_parts(Lowerer *l, Subobject self) {
  Place object = own_object(l, self);
  bool has_vptrs = false;
  VEC_EACH (init, l->function->function.initializers) {
    if (init->base && init->base->is_virtual && !is_complete(self)) continue;
    // A base's arguments may convert `this` to a virtual base, which reads the table.
    bool may_convert =
        init->base && self.class->record.virtual_bases.count && init->value->arguments.count;
    if (may_convert || (init->field && !has_vptrs)) lower_set_vptrs(l, object, self);
    has_vptrs = !init->base; // a constructor that is delegated to sets them
    Place to = init->base ? lower_base_part(l, object, self.class, init->base) : object;
    if (init->field) to = lower_field(l, lower_place(l, init->holder), init->field);
    const Cleanup *outer = l->cleanups;
    lower_initialize(l, to, init->field ? init->field->type : init->value->type, init->value);
    lower_end_scope(l, outer);
  }
  if (!has_vptrs) lower_set_vptrs(l, object, self);
}

static void destroy_bases(Lowerer *l, Subobject self, const Base *bases, uint32_t count,
                          bool are_virtual) {
  while (count--)
    if (bases[count].is_virtual == are_virtual && type_needs_destruction(bases[count].type))
      lower_destroy(l, lower_base_part(l, own_object(l, self), self.class, &bases[count]),
                    bases[count].type);
}

static void destroy_parts(Lowerer *l, Subobject self) {
  const Record *record = &self.class->record;
  for (uint32_t i = record->key == TOKEN_UNION ? 0 : record->fields.count; i--;) {
    const Decl *field = record->fields.items[i];
    bool is_anonymous = field->type->kind == TYPE_CLASS && field->type->decl->record.is_anonymous;
    if (!is_anonymous && type_needs_destruction(field->type))
      lower_destroy(l, lower_field(l, own_object(l, self), field), field->type);
  }
  destroy_bases(l, self, record->bases.items, record->bases.count, false);
  if (is_complete(self))
    destroy_bases(l, self, record->virtual_bases.items, record->virtual_bases.count, true);
}

void lower_body(Unit *unit, const PendingBody *body) {
  const Function *info = &body->function->function;
  Lowerer l;
  lower_begin(&l, unit, body->fn);
  l.function = body->function;
  l.locals = ARENA_ARRAY(&unit->scratch, Local, info->local_count);
  lower_find_usage(&l);
  bind_parameters(&l);

  if (info->role == ROLE_CONSTRUCTOR) construct_parts(&l, body->self);
  if (info->role == ROLE_DESTRUCTOR) {
    lower_set_vptrs(&l, own_object(&l, body->self), body->self);
    l.on_return.block = ir_block_new(l.fn);
  }
  lower_stmt(&l, info->body);
  if (info->role == ROLE_DESTRUCTOR) {
    lower_fall_into(&l, l.on_return.block);
    destroy_parts(&l, body->self);
  }
  lower_return(&l, 0);
  lower_resolve_gotos(&l);
  lower_end(&l);
}
