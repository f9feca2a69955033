// Recognises a function's declarations by their shape: a type, then a name.
#include "host/scope.h"

#define KIND(at) reader_kind(reader, at)
#define ATOM(at) (reader->tokens[at].atom)

enum { MAX_BASE_DEPTH = 16 };

static bool is_closer(TokenKind kind) {
  return kind == TOKEN_RPAREN || kind == TOKEN_RBRACKET || kind == TOKEN_RBRACE;
}

static bool is_class_key(TokenKind kind) {
  return kind == TOKEN_STRUCT || kind == TOKEN_CLASS || kind == TOKEN_UNION;
}

// ---- Classes and places ----

At scope_find_class(const Reader *reader, Atom name, At before) {
  for (At at = before; at--;) {
    if (!is_class_key(KIND(at)) || ATOM(reader_past_attributes(reader, at + 1)) != name) continue;
    At end = reader_specifiers(reader, at).end - 1;
    if (KIND(end) == TOKEN_RBRACE && KIND(at - 1) != TOKEN_LESS && KIND(at - 1) != TOKEN_COMMA)
      return reader->partners[end];
  }
  return NOWHERE;
}

static void add_members(const Reader *reader, At body, Map *members, unsigned depth) {
  // A base may be reached in many ways. Its key is beyond those of the atoms.
  if ((*map_slot(reader->arena, members, UINT64_C(1) << 32 | body))++) return;
  for (At at = body + 1; at < reader->partners[body];) {
    while (KIND(at + 1) == TOKEN_COLON) at += 2; // an access specifier
    Declaration member = reader_declaration(reader, at);
    Specifiers specifiers = reader_specifiers(reader, member.specifiers);
    bool is_other = member.is_static || specifiers.is_typedef || KIND(at) == TOKEN_USING ||
                    KIND(member.specifiers) == TOKEN_FRIEND;
    if (KIND(member.specifiers) == TOKEN_VIRTUAL)
      specifiers = reader_specifiers(reader, member.specifiers + 1);
    for (at = specifiers.end; !is_other && at < member.all.end;) {
      Declarator declarator = reader_declarator(reader, at);
      if (declarator.named) map_put(reader->arena, members, ATOM(declarator.name), 1);
      if (member.body != NOWHERE) break;
      at = reader_item_end(reader, declarator.end) + 1;
    }
    at = member.all.end > member.all.first ? member.all.end : member.all.first + 1;
  }
  At head = reader_declaration(reader, reader_declaration_start(reader, body)).specifiers;
  while (head < body && KIND(head) != TOKEN_COLON) head = reader_next(reader, head);
  for (At at = head; at < body && depth < MAX_BASE_DEPTH; at++) {
    if (KIND(at) != TOKEN_IDENTIFIER) continue;
    At end = reader_past_name(reader, at), last = end - 1;
    if (KIND(last) == TOKEN_GREATER) last = reader_opening_angle(reader, last) - 1;
    At base = ATOM(at) == ATOM_STD || KIND(last) != TOKEN_IDENTIFIER
                  ? NOWHERE
                  : scope_find_class(reader, ATOM(last), head - 2);
    if (base != NOWHERE) add_members(reader, base, members, depth + 1);
    at = end;
  }
}

void scope_add_members(const Reader *reader, At class_body, Map *members) {
  add_members(reader, class_body, members, 0);
}

// Reads `a::b<T>::` before the function's name, and finds the class that it names, if any.
static void find_qualifier(const Reader *reader, Place *place) {
  const Declaration *function = &place->function;
  At end = function->name;
  if (end == NOWHERE)
    for (end = function->parameters; end > function->all.first && KIND(end) != TOKEN_OPERATOR;)
      end--;
  end -= KIND(end - 1) == TOKEN_TILDE;
  At first = end, class_name = NOWHERE, heads = function->all.first;
  while (KIND(first - 1) == TOKEN_SCOPE) {
    bool has_arguments = KIND(first - 2) == TOKEN_GREATER;
    At name = has_arguments ? reader_opening_angle(reader, first - 2) - 1 : first - 2;
    if (KIND(name) != TOKEN_IDENTIFIER) break;
    if (has_arguments && heads < function->specifiers && KIND(heads) == TOKEN_TEMPLATE &&
        reader_past_angles(reader, heads + 1) != NOWHERE)
      heads = reader_past_angles(reader, heads + 1);
    first = name;
    if (class_name == NOWHERE) class_name = name;
  }
  place->qualifier = (Span){first, end};
  place->class_heads = (Span){function->all.first, heads};
  if (class_name != NOWHERE)
    place->class_body = scope_find_class(reader, ATOM(class_name), function->all.first);
}

bool scope_find_place(const Reader *reader, At at, Place *place) {
  bool found = false;
  for (; at--; at = is_closer(KIND(at)) ? reader->partners[at] : at) {
    if (KIND(at) != TOKEN_LBRACE) continue;
    Declaration around = reader_declaration(reader, reader_declaration_start(reader, at));
    TokenKind first = KIND(around.specifiers + (KIND(around.specifiers) == TOKEN_TYPEDEF));
    if (around.body == at) {
      *place = (Place){around, .class_body = NOWHERE};
      found = true;
    } else if (found && !place->is_inside && is_class_key(first)) {
      place->class_body = at;
      place->is_inside = true;
    }
  }
  if (!found) return false;
  place->class_heads = (Span){place->function.all.first, place->function.all.first};
  if (!place->is_inside) find_qualifier(reader, place);
  return true;
}

// ---- Locals ----

Local *scope_lookup(const Locals *locals, Atom name, At use) {
  for (uint32_t i = locals->count; i--;) {
    Local *local = &locals->items[i];
    if (local->name == name && local->at <= use && use < local->scope_end) return local;
  }
  return NULL;
}

bool scope_read_lambda(const Reader *reader, At open, At *parameters, At *body) {
  TokenKind before = KIND(open - 1);
  if (KIND(open) != TOKEN_LBRACKET || before == TOKEN_IDENTIFIER || before == TOKEN_RBRACKET ||
      before == TOKEN_AUTO || before == TOKEN_LBRACKET || KIND(open + 1) == TOKEN_LBRACKET)
    return false;
  At at = reader_next(reader, open);
  while (KIND(at) == TOKEN_HOST || KIND(at) == TOKEN_DEVICE) at++;
  if (KIND(at) == TOKEN_LESS && (at = reader_past_angles(reader, at)) == NOWHERE) return false;
  at = reader_past_attributes(reader, at);
  *parameters = KIND(at) == TOKEN_LPAREN ? at : NOWHERE;
  if (*parameters == NOWHERE && KIND(at) != TOKEN_LBRACE && KIND(at) != TOKEN_MUTABLE) return false;
  while (KIND(at) != TOKEN_LBRACE) {
    if (KIND(at) == TOKEN_END || KIND(at) == TOKEN_SEMICOLON || is_closer(KIND(at))) return false;
    at = reader_next(reader, at);
  }
  *body = at;
  return true;
}

typedef struct Collector {
  const Reader *reader;
  Locals locals;
} Collector;

static Local *add(Collector *collector, LocalKind kind, At name, At scope_end) {
  VEC_PUSH(collector->reader->arena, collector->locals,
           {kind, collector->reader->tokens[name].atom, name, scope_end});
  return &VEC_LAST(collector->locals);
}

static void add_parameters(Collector *collector, At open, At scope_end) {
  Parameters parameters = reader_parameters(collector->reader, open);
  VEC_EACH (parameter, parameters) {
    if (!parameter->named) continue;
    Local *local = add(collector, LOCAL_VARIABLE, parameter->name, scope_end);
    local->is_pack = parameter->is_pack;
    local->is_array = reader_kind(collector->reader, parameter->end - 1) == TOKEN_RBRACKET;
  }
}

// The parameters of a template head, from its `<`. Returns the token after the head.
static At add_template_parameters(Collector *collector, At less, At scope_end) {
  const Reader *reader = collector->reader;
  At close = reader_past_angles(reader, less) - 1;
  for (At first = less + 1, at = first, end = NOWHERE; at <= close && close != NOWHERE - 1;) {
    if (KIND(at) == TOKEN_ASSIGN && end == NOWHERE) end = at;
    if (at != close && KIND(at) != TOKEN_COMMA) {
      At past = KIND(at) == TOKEN_LESS ? reader_past_angles(reader, at) : NOWHERE;
      at = past <= close ? past : reader_next(reader, at);
      continue;
    }
    if (end == NOWHERE) end = at;
    if (end - first > 1 && KIND(end - 1) == TOKEN_IDENTIFIER && KIND(end - 2) != TOKEN_SCOPE) {
      Local *local = add(collector, LOCAL_TEMPLATE_PARAMETER, end - 1, scope_end);
      local->specifiers = (Span){first, end};
      local->is_pack = KIND(end - 2) == TOKEN_ELLIPSIS;
    }
    first = ++at, end = NOWHERE;
  }
  return close + 1;
}

// Whether a name from outside the function was first declared constexpr, or const with a number.
static bool is_outer_constant(const Reader *reader, Atom name) {
  At at = 0;
  while (ATOM(at) != name) at++;
  Specifiers specifiers = reader_specifiers(reader, reader_declaration_start(reader, at));
  return KIND(at + 1) == TOKEN_ASSIGN &&
         (specifiers.is_constexpr || (specifiers.is_const && KIND(at + 2) == TOKEN_NUMBER));
}

// Whether an initialiser holds only literals, operators and constants.
static bool is_plainly_constant(const Collector *collector, Span span) {
  const Reader *reader = collector->reader;
  for (At at = span.first; at < span.end; at++) {
    if (KIND(at) == TOKEN_SIZEOF) at = reader_next(reader, at + 1) - 1;
    if (KIND(at) == TOKEN_THIS || KIND(at) == TOKEN_STRING || KIND(at) == TOKEN_LBRACKET ||
        KIND(at) == TOKEN_NEW)
      return false;
    if (KIND(at) != TOKEN_IDENTIFIER) continue;
    const Local *local = scope_lookup(&collector->locals, ATOM(at), at);
    if (local ? local->kind == LOCAL_VARIABLE || KIND(at + 1) == TOKEN_SCOPE
              : !is_outer_constant(reader, ATOM(at)))
      return false;
  }
  return span.first < span.end;
}

// A class or enumeration that these specifiers define, and the enumerators.
static void add_type(Collector *collector, Span specifiers, At scope_end) {
  const Reader *reader = collector->reader;
  if (KIND(specifiers.end - 1) != TOKEN_RBRACE) return;
  At body = reader->partners[specifiers.end - 1], key = specifiers.first;
  while (key < body && !is_class_key(KIND(key)) && KIND(key) != TOKEN_ENUM) key++;
  bool is_scoped = KIND(key) != TOKEN_ENUM || is_class_key(KIND(key + 1));
  At name = reader_past_attributes(reader, key + 1 + is_class_key(KIND(key + 1)));
  Span definition = {key, specifiers.end};
  if (KIND(name) == TOKEN_IDENTIFIER)
    add(collector, LOCAL_TYPE, name, scope_end)->specifiers = definition;
  for (At at = body + 1; !is_scoped && at < specifiers.end - 1;
       at = reader_item_end(reader, at) + 1)
    add(collector, LOCAL_TYPE, at, scope_end)->specifiers = definition;
}

static void add_using(Collector *collector, At at, At scope_end) {
  const Reader *reader = collector->reader;
  At end = reader_item_end(reader, at);
  bool is_alias = KIND(at + 2) == TOKEN_ASSIGN;
  Local *local =
      add(collector, is_alias ? LOCAL_ALIAS : LOCAL_USING, is_alias ? at + 1 : end - 1, scope_end);
  local->specifiers = (Span){at, end};
  if (KIND(at + 1) == TOKEN_NAMESPACE) local->name = 0;
}

// `in_condition` is for the start of the brackets after `for`, `if` and the like.
static void add_declaration(Collector *collector, At first, At scope_end, bool in_condition) {
  const Reader *reader = collector->reader;
  Specifiers specifiers = reader_specifiers(reader, first);
  if (!specifiers.has_type) return;
  add_type(collector, (Span){first, specifiers.end}, scope_end);
  uint32_t before = collector->locals.count;
  for (At at = specifiers.end;;) {
    Declarator declarator = reader_declarator(reader, at);
    At end = reader_item_end(reader, declarator.end);
    TokenKind next = KIND(declarator.end);
    bool initialised = next == TOKEN_ASSIGN || next == TOKEN_LBRACE || next == TOKEN_LPAREN ||
                       (next == TOKEN_COLON && in_condition);
    if (!declarator.named && specifiers.is_auto && KIND(declarator.name) == TOKEN_LBRACKET) {
      for (At name = declarator.name + 1; KIND(name) == TOKEN_IDENTIFIER; name += 2)
        add(collector, LOCAL_VARIABLE, name, scope_end);
      return;
    }
    // `f(*p);` and `if (a & b)` declare nothing, and nor does `{a * b, c}`.
    bool is_call = KIND(declarator.name + 1) == TOKEN_RPAREN && KIND(at) == TOKEN_LPAREN &&
                   reader->partners[at] + 1 == declarator.end;
    bool ends = KIND(end) == TOKEN_COMMA || KIND(end) == TOKEN_SEMICOLON ||
                (in_condition && initialised && next != TOKEN_LPAREN);
    if (!declarator.named || is_call || !ends || (!initialised && end != declarator.end)) {
      collector->locals.count = before;
      return;
    }
    bool is_constant = specifiers.is_constexpr ||
                       (specifiers.is_const && declarator.is_plain && next != TOKEN_COLON &&
                        is_plainly_constant(collector, (Span){declarator.end, end})) ||
                       (specifiers.is_const && specifiers.is_static);
    Local *local = add(collector,
                       specifiers.is_typedef ? LOCAL_ALIAS
                       : is_constant         ? LOCAL_CONSTANT
                                             : LOCAL_VARIABLE,
                       declarator.name, scope_end);
    local->specifiers = (Span){first, specifiers.end};
    local->declarator = (Span){at, end};
    local->is_array = KIND(declarator.end - 1) == TOKEN_RBRACKET;
    local->is_static = specifiers.is_static || specifiers.is_extern;
    if (KIND(end) != TOKEN_COMMA) return;
    at = end + 1;
  }
}

static bool takes_condition(TokenKind kind) {
  return kind == TOKEN_FOR || kind == TOKEN_IF || kind == TOKEN_WHILE || kind == TOKEN_SWITCH ||
         kind == TOKEN_CONSTEXPR || kind == TOKEN_CATCH;
}

// The end of the statement that follows a condition, with any `else`.
static At controlled_end(const Reader *reader, At at) {
  for (bool starts = true;;) {
    TokenKind kind = KIND(at);
    if (kind == TOKEN_END || is_closer(kind)) return at;
    bool ends = kind == TOKEN_SEMICOLON || (kind == TOKEN_LBRACE && starts);
    starts = kind == TOKEN_ELSE || kind == TOKEN_DO ||
             (kind == TOKEN_LPAREN &&
              (takes_condition(KIND(at - 1)) || KIND(at - 1) == TOKEN_PRAGMA_UNROLL));
    at = reader_next(reader, at);
    if (ends && KIND(at) != TOKEN_ELSE) return at;
  }
}

static void add_lambda(Collector *collector, At open, At parameters, At body) {
  const Reader *reader = collector->reader;
  At close = reader->partners[open], scope_end = reader->partners[body];
  for (At at = open + 1; at < close; at = reader_item_end(reader, at) + 1) {
    at += KIND(at) == TOKEN_AMP;
    // An init-capture's name is not yet seen by its initialiser.
    if (KIND(at) == TOKEN_IDENTIFIER && KIND(at + 1) == TOKEN_ASSIGN)
      add(collector, LOCAL_VARIABLE, at, scope_end)->at = close;
  }
  if (parameters != NOWHERE) add_parameters(collector, parameters, scope_end);
}

Locals scope_locals(const Reader *reader, const Place *place) {
  const Declaration *function = &place->function;
  Collector collector = {reader};
  for (At at = place->class_heads.end; at < function->specifiers;)
    at = add_template_parameters(&collector, at + 1, function->all.end);
  add_parameters(&collector, function->parameters, function->all.end);
  VEC(At) open = {0}; // the brackets around `at`
  for (At at = function->body, parameters, body; at < function->all.end - 1; at++) {
    TokenKind kind = KIND(at);
    if (kind == TOKEN_LPAREN || kind == TOKEN_LBRACKET || kind == TOKEN_LBRACE)
      VEC_PUSH(reader->arena, open, at);
    else if (is_closer(kind))
      open.count--;
    At around = VEC_LAST(open), close = reader->partners[around];
    if (kind == TOKEN_LPAREN && KIND(at - 1) == TOKEN_CATCH)
      add_parameters(&collector, at, controlled_end(reader, close + 1));
    else if (kind == TOKEN_LPAREN && takes_condition(KIND(at - 1)))
      add_declaration(&collector, at + 1, controlled_end(reader, close + 1), true);
    else if (kind == TOKEN_USING)
      add_using(&collector, at, close);
    else if (scope_read_lambda(reader, at, &parameters, &body))
      add_lambda(&collector, at, parameters, body);
    else if (KIND(around) == TOKEN_LBRACE && (kind == TOKEN_LBRACE || kind == TOKEN_RBRACE ||
                                              kind == TOKEN_SEMICOLON || kind == TOKEN_COLON))
      add_declaration(&collector, at + 1, close, false);
  }
  return collector.locals;
}
