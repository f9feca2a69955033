// Hoists each extended lambda out of its host function, into a class template over whatever it
// takes from there. Both passes do the same, so the host compiler works out the types, and the
// front end meets an ordinary class among a kernel's template arguments:
//
//   template <int K> void f(int *p) { run([=] __device__ (int i) { p[i] *= K; }); }
//
//   template <int K, class __heddle_0> struct L {
//     __heddle_0 p;
//     __device__ auto operator()(int i) const { p[i] *= K; }
//   };
//   template <int K> void f(int *p) { run(L<K, __typeof__(p)>{p}); }
#include "host/lambda.h"

#include "host/scope.h"

#define KIND(at) reader_kind(reader, at)
#define ATOM(at) (reader->tokens[at].atom)

// An array is captured inside a struct, which can be copied.
static const char helpers[] =
    "template <class T> struct __attribute__((may_alias)) __heddle_box { T value; };"
    "template <class T> T __heddle_decay(T);";

typedef struct Hoister {
  Reader *reader;
  bool for_host;
  Place place; // of the current function
  Locals locals;
  Map members;
  Map counts; // of the lambdas so far, by the stem of their name
} Hoister;

typedef struct Lambda {
  At open, parameters, body, end;
  const char *name;
  bool is_host, is_mutable, copies_self, uses_self, has_lambdas;
  VEC(At) initialised; // the names of its init-captures
} Lambda;

static Loc loc_at(const Hoister *hoister, At at) { return hoister->reader->tokens[at].loc; }

// ---- What a lambda uses ----

static bool is_unqualified(const Reader *reader, At at) {
  TokenKind before = KIND(at - 1);
  // `->` also begins a trailing return type.
  bool is_member = before == TOKEN_DOT || (before == TOKEN_ARROW && KIND(at + 1) != TOKEN_LBRACE);
  return KIND(at) == TOKEN_IDENTIFIER && !is_member && before != TOKEN_SCOPE &&
         before != TOKEN_TEMPLATE;
}

static bool names_member(const Hoister *hoister, At at) {
  const Reader *reader = hoister->reader;
  return is_unqualified(reader, at) && KIND(at + 1) != TOKEN_SCOPE &&
         map_get(&hoister->members, ATOM(at)) && !scope_lookup(&hoister->locals, ATOM(at), at);
}

// Not in the captures of an inner lambda, where `this` is rightly the hoisted closure.
static bool means_self(const Reader *reader, At at) {
  if (KIND(at) != TOKEN_THIS) return false;
  if (KIND(at + 1) != TOKEN_COMMA && KIND(at + 1) != TOKEN_RBRACKET) return true;
  while (KIND(at = reader_item_end(reader, at + 1)) == TOKEN_COMMA) continue;
  return KIND(at) != TOKEN_RBRACKET;
}

static void mark_names(Hoister *hoister, const Lambda *lambda, Span span) {
  const Reader *reader = hoister->reader;
  for (At at = span.first; at < span.end; at++) {
    Local *local = is_unqualified(reader, at) ? scope_lookup(&hoister->locals, ATOM(at), at) : NULL;
    if (!local || local->at > lambda->open) continue;
    if (local->kind == LOCAL_VARIABLE && KIND(at + 1) == TOKEN_SCOPE) continue;
    local->is_used = true;
    if (local->kind == LOCAL_VARIABLE && (local->is_pack || local->is_static))
      diag_fatal(
          reader->compilation, loc_at(hoister, at), "an extended lambda cannot use the %s '%s'",
          local->is_pack ? "parameter pack" : "host's static variable", reader_text(reader, at));
  }
}

static void find_uses(Hoister *hoister, Lambda *lambda) {
  const Reader *reader = hoister->reader;
  VEC_EACH (local, hoister->locals) {
    // The device pass has few of the namespaces within std.
    At nominated = local->specifiers.first + 2;
    local->is_used = !local->name && local->at < lambda->open && lambda->open < local->scope_end &&
                     (ATOM(nominated) != ATOM_STD || local->at == nominated);
  }
  Span all = {reader_next(reader, lambda->open), lambda->end};
  mark_names(hoister, lambda, all);
  // What is declared again in the closure needs what its own declaration names.
  for (uint32_t i = hoister->locals.count; i--;) {
    const Local *local = &hoister->locals.items[i];
    if (!local->is_used || local->kind == LOCAL_VARIABLE || local->kind == LOCAL_ALIAS) continue;
    mark_names(hoister, lambda, local->specifiers);
    mark_names(hoister, lambda, local->declarator);
  }
  for (At at = all.first, parameters, body; at < all.end; at++) {
    lambda->uses_self |= means_self(reader, at) || names_member(hoister, at);
    lambda->has_lambdas |= scope_read_lambda(reader, at, &parameters, &body);
    lambda->is_host |= at < lambda->body && KIND(at) == TOKEN_HOST;
    lambda->is_mutable |= at < lambda->body && KIND(at) == TOKEN_MUTABLE;
  }
}

static void read_captures(Hoister *hoister, Lambda *lambda) {
  const Reader *reader = hoister->reader;
  bool has_variables = false;
  VEC_EACH (local, hoister->locals)
    has_variables |= local->is_used && local->kind == LOCAL_VARIABLE;
  for (At at = lambda->open + 1; at < reader->partners[lambda->open];
       at = reader_item_end(reader, at) + 1) {
    if (KIND(at) == TOKEN_AMP && (has_variables || KIND(at + 1) == TOKEN_IDENTIFIER))
      diag_fatal(reader->compilation, loc_at(hoister, at),
                 "an extended lambda cannot capture by reference");
    lambda->copies_self |= KIND(at) == TOKEN_STAR;
    if (KIND(at) == TOKEN_IDENTIFIER && KIND(at + 1) == TOKEN_ASSIGN)
      VEC_PUSH(reader->arena, lambda->initialised, at);
  }
}

// ---- The class, and the expression that takes the lambda's place ----

typedef struct Parts {
  Edit head, members, prologue; // of the class
  Edit arguments, values;       // of the expression
  unsigned capture_count;
} Parts;

static void append(Reader *reader, Edit *edit, const Edit *part) {
  VEC_EACH (token, part->tokens) VEC_PUSH(reader->arena, edit->tokens, *token);
}

static void separate(Reader *reader, Edit *list) {
  if (list->tokens.count) reader_write(reader, list, ",");
}

// Leaves the caller to write the type's argument and the value.
static void add_capture(Reader *reader, Parts *parts, const char *name, bool boxed) {
  separate(reader, &parts->head);
  separate(reader, &parts->arguments);
  separate(reader, &parts->values);
  unsigned n = parts->capture_count++;
  reader_write(reader, &parts->head, "class __heddle_%u", n);
  reader_write(reader, &parts->members,
               boxed ? "::__heddle_box<__heddle_%u> %s;" : "__heddle_%u %s;", n, name);
}

static void add_variable(Reader *reader, const Lambda *lambda, Parts *parts, const Local *local) {
  const char *name = atom_text(reader->compilation, local->name);
  add_capture(reader, parts, name, local->is_array);
  reader_write(reader, &parts->arguments, "__typeof__(%s)", name);
  if (local->is_array)
    reader_write(reader, &parts->values, "*(const ::__heddle_box<__typeof__(%s)> *)&%s", name,
                 name);
  else
    reader_write(reader, &parts->values, "%s", name);
  // An inner lambda must capture a variable, where it would take `this` for a member.
  if (local->is_array || lambda->has_lambdas)
    reader_write(reader, &parts->prologue, "auto &%s = this->%s%s;", name, name,
                 local->is_array ? ".value" : "");
}

static void add_template_parameter(Reader *reader, Parts *parts, const Local *local) {
  const char *name = atom_text(reader->compilation, local->name);
  separate(reader, &parts->head);
  separate(reader, &parts->arguments);
  if (local->kind == LOCAL_ALIAS)
    reader_write(reader, &parts->head, "class %s", name);
  else
    reader_copy(reader, &parts->head, local->specifiers.first, local->specifiers.end);
  reader_write(reader, &parts->arguments, "%s%s", name, local->is_pack ? "..." : "");
}

static void declare_again(Reader *reader, Edit *edit, const Local *local) {
  for (At at = local->specifiers.first; at < local->specifiers.end; at++)
    if (KIND(at) != TOKEN_STATIC || local->kind != LOCAL_CONSTANT)
      reader_copy(reader, edit, at, at + 1);
  reader_copy(reader, edit, local->declarator.first, local->declarator.end);
  reader_write(reader, edit, ";");
}

static Parts make_parts(Hoister *hoister, const Lambda *lambda) {
  Reader *reader = hoister->reader;
  Edit blank = {{lambda->open, lambda->open}};
  Parts parts = {blank, blank, blank, blank, blank};
  const Local *pack = NULL;
  At last_type = NOWHERE;
  VEC_EACH (local, hoister->locals) {
    if (!local->is_used) continue;
    if (local->is_pack && pack)
      diag_fatal(reader->compilation, loc_at(hoister, lambda->open),
                 "an extended lambda can use only one template parameter pack");
    if (local->is_pack)
      pack = local;
    else if (local->kind == LOCAL_VARIABLE)
      add_variable(reader, lambda, &parts, local);
    else if (local->kind == LOCAL_ALIAS || local->kind == LOCAL_TEMPLATE_PARAMETER)
      add_template_parameter(reader, &parts, local);
    else if (local->kind != LOCAL_TYPE)
      declare_again(reader, &parts.prologue, local);
    else if (local->specifiers.first != last_type)
      declare_again(reader, &parts.prologue, local), last_type = local->specifiers.first;
  }
  VEC_EACH (name, lambda->initialised) {
    At end = reader_item_end(reader, *name);
    add_capture(reader, &parts, reader_text(reader, *name), false);
    reader_write(reader, &parts.arguments, "decltype(::__heddle_decay(");
    reader_copy(reader, &parts.arguments, *name + 2, end);
    reader_write(reader, &parts.arguments, "))");
    reader_copy(reader, &parts.values, *name + 2, end);
  }
  if (lambda->uses_self) {
    add_capture(reader, &parts, "__heddle_self", false);
    reader_write(reader, &parts.arguments, "__typeof__(%sthis)", lambda->copies_self ? "*" : "");
    reader_write(reader, &parts.values, "%sthis", lambda->copies_self ? "*" : "");
  }
  // Always a template, so that its body is read only if it is used.
  if (!parts.head.tokens.count) {
    reader_write(reader, &parts.head, "int");
    reader_write(reader, &parts.arguments, "0");
  }
  if (pack) add_template_parameter(reader, &parts, pack);
  return parts;
}

static void copy_code(Hoister *hoister, const Lambda *lambda, Edit *edit, At first, At end) {
  Reader *reader = hoister->reader;
  for (At at = first; at < end; at++) {
    bool is_self = means_self(reader, at), is_member = names_member(hoister, at);
    if (is_self || is_member)
      reader_write(reader, edit, "(%s__heddle_self)%s", lambda->copies_self ? "&" : "",
                   is_member ? "->" : "");
    if (!is_self) reader_copy(reader, edit, at, at + 1);
  }
}

// Returns whether its return type is written.
static bool write_call_operator(Hoister *hoister, const Lambda *lambda, Edit *edit) {
  Reader *reader = hoister->reader;
  Edit head = {edit->replaced}, parameters = {edit->replaced};
  At at = reader_next(reader, lambda->open);
  while (KIND(at) == TOKEN_HOST || KIND(at) == TOKEN_DEVICE) at++;
  if (KIND(at) == TOKEN_LESS)
    reader_copy(reader, &head, at + 1, reader_past_angles(reader, at) - 1);
  At rest = lambda->parameters == NOWHERE ? at : reader_next(reader, lambda->parameters);
  for (at = lambda->parameters; at < rest; at++) {
    if (KIND(at) != TOKEN_AUTO) {
      reader_copy(reader, &parameters, at, at + 1);
      continue;
    }
    bool is_pack = reader_declarator(reader, at + 1).is_pack;
    unsigned n = at - lambda->parameters;
    separate(reader, &head);
    reader_write(reader, &head, "class %s __heddle_auto_%u", is_pack ? "..." : "", n);
    reader_write(reader, &parameters, "__heddle_auto_%u", n);
  }
  if (head.tokens.count) {
    reader_write(reader, edit, "template <");
    append(reader, edit, &head);
    reader_write(reader, edit, ">");
  }
  At arrow = rest;
  while (arrow < lambda->body && KIND(arrow) != TOKEN_ARROW) arrow = reader_next(reader, arrow);
  // The host never sees a device body, so it has nothing to deduce a type from. nvcc says `int`.
  bool is_unknown = hoister->for_host && !lambda->is_host && arrow == lambda->body;
  reader_write(reader, edit, "%s __device__ %s operator()%s", lambda->is_host ? "__host__" : "",
               is_unknown ? "int" : "auto", parameters.tokens.count ? "" : "()");
  append(reader, edit, &parameters);
  if (!lambda->is_mutable) reader_write(reader, edit, "const");
  for (at = rest; at < arrow; at = reader_next(reader, at))
    if (KIND(at) == TOKEN_NOEXCEPT && KIND(at + 1) != TOKEN_LPAREN)
      reader_copy(reader, edit, at, at + 1);
  reader_copy(reader, edit, arrow, lambda->body);
  return arrow != lambda->body;
}

static void write_head(Reader *reader, Edit *edit, const Parts *parts) {
  reader_write(reader, edit, "template <");
  append(reader, edit, &parts->head);
  reader_write(reader, edit, "> struct");
}

// A member function's lambda becomes a nested class, which sees all that the function does.
static void write_class(Hoister *hoister, const Lambda *lambda, const Parts *parts) {
  Reader *reader = hoister->reader;
  const Place *place = &hoister->place;
  bool is_member = place->class_body != NOWHERE;
  bool is_qualified = place->qualifier.first != place->qualifier.end;
  Edit *edit = reader_replace(reader, place->function.all.first, place->function.all.first);
  if (is_member && is_qualified) {
    Edit *forward = reader_replace(reader, place->class_body + 1, place->class_body + 1);
    write_head(reader, forward, parts);
    reader_write(reader, forward, "%s;", lambda->name);
    reader_copy(reader, edit, place->class_heads.first, place->class_heads.end);
  } else if (is_qualified) {
    reader_write(reader, edit, "namespace");
    reader_copy(reader, edit, place->qualifier.first, place->qualifier.end - 1);
    reader_write(reader, edit, "{");
  }
  if (!is_member) reader_write(reader, edit, "extern \"C++\" { namespace {");
  write_head(reader, edit, parts);
  if (is_member) reader_copy(reader, edit, place->qualifier.first, place->qualifier.end);
  reader_write(reader, edit, "%s {", lambda->name);
  append(reader, edit, &parts->members);
  bool is_typed = write_call_operator(hoister, lambda, edit);
  reader_write(reader, edit, "{");
  append(reader, edit, &parts->prologue);
  copy_code(hoister, lambda, edit, lambda->body, lambda->end);
  reader_write(reader, edit, "} typedef char __heddle_kind[%d];",
               lambda->is_host ? 'h'
               : is_typed      ? 't'
                               : 'd'); // for heddle/lambda_traits.h
  reader_write(reader, edit, "}; %s", is_member ? "" : is_qualified ? "}}}" : "}}");
}

// The passes must agree on it, and they do not agree on lines or on the text of library macros.
static const char *name_lambda(Hoister *hoister) {
  const Reader *reader = hoister->reader;
  const Declaration *function = &hoister->place.function;
  uint64_t hash = 0;
  for (At at = function->parameters; at < reader->partners[function->parameters]; at++)
    if (KIND(at) == TOKEN_IDENTIFIER || KIND(at) == TOKEN_COMMA || KIND(at) == TOKEN_STAR)
      hash = hash_mix(hash, hash_bytes(reader_text(reader, at), strlen(reader_text(reader, at))));
  const char *stem = arena_format(
      reader->arena, "__heddle_lambda_%s_%04x",
      function->name == NOWHERE ? "operator" : reader_text(reader, function->name), (uint16_t)hash);
  uint64_t *count = map_slot(reader->arena, &hoister->counts, atom_of(reader->compilation, stem));
  return arena_format(reader->arena, "%s_%u", stem, (unsigned)++*count);
}

static void hoist(Hoister *hoister, Lambda *lambda) {
  Reader *reader = hoister->reader;
  lambda->name = name_lambda(hoister);
  find_uses(hoister, lambda);
  read_captures(hoister, lambda);
  Parts parts = make_parts(hoister, lambda);
  write_class(hoister, lambda, &parts);
  Edit *edit = reader_replace(reader, lambda->open, lambda->end);
  reader_write(reader, edit, "(");
  VEC_EACH (local, hoister->locals) // or the host compiler would find it unused
    if (local->is_used && local->kind == LOCAL_CONSTANT)
      reader_write(reader, edit, "(void)sizeof(%s),", atom_text(reader->compilation, local->name));
  reader_write(reader, edit, "%s<", lambda->name);
  append(reader, edit, &parts.arguments);
  reader_write(reader, edit, ">{");
  append(reader, edit, &parts.values);
  reader_write(reader, edit, "})");
}

// Returns false for a lambda in device code, which needs nothing done.
static bool enter_function(Hoister *hoister, At lambda) {
  const Reader *reader = hoister->reader;
  Place *place = &hoister->place;
  if (lambda >= place->function.all.end) {
    if (!scope_find_place(reader, lambda, place))
      diag_fatal(reader->compilation, loc_at(hoister, lambda),
                 "an extended lambda must be inside a function's body");
    hoister->locals = scope_locals(reader, place);
    hoister->members = (Map){0};
    if (place->class_body != NOWHERE)
      scope_add_members(reader, place->class_body, &hoister->members);
  }
  return place->function.is_host || !(place->function.is_global || place->function.is_device);
}

bool host_hoist_lambdas(Reader *reader, bool for_host, Tokens *tokens) {
  Hoister hoister = {reader, for_host};
  for (At at = 0; at < reader->count; at++) {
    if (reader->tokens[at].kind != TOKEN_DEVICE) continue;
    Lambda lambda = {reader_annotated_lambda(reader, at)};
    if (lambda.open == NOWHERE ||
        !scope_read_lambda(reader, lambda.open, &lambda.parameters, &lambda.body) ||
        !enter_function(&hoister, lambda.open))
      continue;
    if (!reader->edits.count) reader_write(reader, reader_replace(reader, 0, 0), helpers);
    at = lambda.end = reader_next(reader, lambda.body);
    hoist(&hoister, &lambda);
  }
  if (!reader->edits.count) return false;
  *tokens = reader_apply(reader);
  return true;
}
