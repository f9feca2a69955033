// Turns the host compiler's preprocessed text into plain C++: a kernel becomes a stub, a launch a
// call, and a device function's body a trap. Every other token keeps its line and column.
#include "host/host.h"
#include "host/lambda.h"
#include "host/references.h"
#include "host/text.h"
#include "rt/cudart/unit.h"

#define KIND(at) reader_kind(reader, at)

// ---- Launches ----

static bool is_control_keyword(TokenKind kind) {
  return kind == TOKEN_IF || kind == TOKEN_FOR || kind == TOKEN_WHILE || kind == TOKEN_SWITCH ||
         kind == TOKEN_CONSTEXPR;
}

// Whether this token can be the last of a postfix expression.
static bool ends_operand(const Reader *reader, At at) {
  if (KIND(at) == TOKEN_RPAREN) return !is_control_keyword(KIND(reader->partners[at] - 1));
  return KIND(at) == TOKEN_IDENTIFIER || KIND(at) == TOKEN_THIS || KIND(at) == TOKEN_RBRACKET ||
         KIND(at) == TOKEN_GREATER;
}

// The start of the postfix expression that ends before `end`, or NOWHERE.
static At callee_start(const Reader *reader, At end) {
  for (At at = end - 1; ends_operand(reader, at);) {
    if (KIND(at) == TOKEN_GREATER) {
      at = reader_opening_angle(reader, at);
      if (at-- == NOWHERE) break;
    }
    if (KIND(at) == TOKEN_RPAREN || KIND(at) == TOKEN_RBRACKET) {
      at = reader->partners[at];
      if (!ends_operand(reader, at - 1)) return at;
      at--;
      continue;
    }
    at -= KIND(at - 1) == TOKEN_TEMPLATE;
    TokenKind joint = KIND(at - 1);
    if (joint != TOKEN_SCOPE && joint != TOKEN_DOT && joint != TOKEN_ARROW) return at;
    if (joint == TOKEN_SCOPE && (!ends_operand(reader, at - 2) || KIND(at - 2) == TOKEN_RPAREN))
      return at - 1;
    at -= 2;
  }
  return NOWHERE;
}

static bool opens_launch(const Reader *reader, At at) {
  return KIND(at) == TOKEN_SHL && KIND(at + 1) == TOKEN_LESS && KIND(at - 1) != TOKEN_OPERATOR;
}

// The `(` of the arguments. Template arguments in the configuration may end in `>>>(` too.
static At launch_arguments(const Reader *reader, At open) {
  At found = NOWHERE;
  for (At at = open + 2;; at = reader_next(reader, at)) {
    TokenKind kind = KIND(at);
    if (kind == TOKEN_END || kind == TOKEN_SEMICOLON || kind == TOKEN_RPAREN ||
        kind == TOKEN_RBRACE || kind == TOKEN_RBRACKET || opens_launch(reader, at))
      return found;
    if (kind == TOKEN_LPAREN && KIND(at - 1) == TOKEN_GREATER && KIND(at - 2) == TOKEN_GREATER &&
        KIND(at - 3) == TOKEN_GREATER)
      found = at;
  }
}

static void rewrite_launch(Reader *reader, At open) {
  At callee = callee_start(reader, open), arguments = launch_arguments(reader, open);
  if (callee == NOWHERE || arguments == NOWHERE)
    diag_fatal(reader->compilation, reader->tokens[open].loc,
               "expected a launch of the form 'kernel<<<configuration>>>(arguments)'");
  reader_write(reader, reader_replace(reader, callee, open + 2), "(::__cudaPushCallConfiguration(");
  Edit *call = reader_replace(reader, arguments - 3, arguments);
  reader_write(reader, call, ") ? (void)0 :");
  reader_copy(reader, call, callee, open);
  At close = reader->partners[arguments];
  reader_write(reader, reader_replace(reader, close, close), ")");
}

// ---- Declarations ----

// The opening brace goes too, so that pragmas just inside it count as removed.
static Edit *replace_body(Reader *reader, const Declaration *function) {
  Edit *edit = reader_replace(reader, function->body, reader->partners[function->body]);
  reader_write(reader, edit, "{");
  return edit;
}

// The stub's own mangled name is the kernel's, and shows in that of its local static.
static void rewrite_kernel(Reader *reader, const Declaration *kernel) {
  Parameters parameters = reader_parameters(reader, kernel->parameters);
  Text sizes = {.arena = reader->arena}, addresses = {.arena = reader->arena};
  Edit *body = replace_body(reader, kernel);
  VEC_EACH (parameter, parameters) {
    const char *name = reader_text(reader, parameter->name);
    const char *expansion = parameter->is_pack ? "..." : "";
    if (!parameter->named) {
      name = arena_format(reader->arena, "__heddle_%u", (unsigned)(parameter - parameters.items));
      reader_write(reader, reader_replace(reader, parameter->name, parameter->name), "%s", name);
    }
    if (parameter->is_reference && parameter->is_pack)
      diag_error(reader->compilation, reader->tokens[parameter->name].loc,
                 "a pack of reference parameters to a kernel is not supported");
    if (parameter->is_reference) {
      reader_write(reader, body, "const volatile void *__heddle_to_%s = __builtin_addressof(%s);",
                   name, name);
      name = arena_format(reader->arena, "__heddle_to_%s", name);
    }
    text_format(&sizes, "sizeof(__decltype(%s))%s, ", name, expansion);
    text_format(&addresses, "(void *)__builtin_addressof(%s)%s, ", name, expansion);
  }
  At name = kernel->name == NOWHERE ? kernel->parameters : kernel->name;
  uint32_t line = source_position(reader->compilation, reader->tokens[name].loc).line;
  reader_write(reader, body,
               "static unsigned " HOST_SIGNATURE "[] __attribute__((used)) = {%u, %s%u};"
               "void *__heddle_arguments[] = {%s __null};"
               "::__heddle_launch(" HOST_SIGNATURE ", __heddle_arguments);",
               line + !line, text_string(&sizes), UNIT_SIGNATURE_END, text_string(&addresses));
}

static void rewrite_device_function(Reader *reader, const Declaration *function) {
  bool empty = KIND(function->body + 1) == TOKEN_RBRACE;
  Edit *body = replace_body(reader, function);
  Parameters parameters = reader_parameters(reader, function->parameters);
  VEC_EACH (parameter, parameters)
    if (parameter->named)
      reader_write(reader, body, parameter->is_pack ? "(void)sizeof...(%s);" : "(void)%s;",
                   reader_text(reader, parameter->name));
  // The host constructs and destroys the shadows of device variables, with empty functions.
  if (!empty) reader_write(reader, body, "::__heddle_device_only(__func__);");
}

// The variable is renamed, and its name given to a reference to the device's copy.
static void rewrite_managed(Reader *reader, const Declaration *variable) {
  if (variable->is_template)
    diag_error(reader->compilation, reader->tokens[variable->specifiers].loc,
               "a __managed__ variable template is not supported");
  Edit *references = reader_replace(reader, variable->all.end, variable->all.end);
  for (At at = reader_specifiers(reader, variable->specifiers).end; at < variable->all.end;) {
    Declarator declarator = reader_declarator(reader, at);
    if (!declarator.named) break;
    const char *name = reader_text(reader, declarator.name);
    reader_write(reader, reader_replace(reader, declarator.name, declarator.name + 1),
                 HOST_MANAGED "%s", name);
    at = reader_item_end(reader, declarator.end) + 1;
    bool defines = !variable->is_extern || at != declarator.end + 1;
    reader_write(reader, references,
                 "%s __typeof__(" HOST_MANAGED "%s) &%s __attribute__((unused))",
                 variable->is_static ? "static"
                 : defines           ? ""
                                     : "extern",
                 name, name);
    if (defines)
      reader_write(reader, references,
                   "= *(__typeof__(&" HOST_MANAGED "%s))::__heddle_managed_address(&" HOST_MANAGED
                   "%s)",
                   name, name);
    reader_write(reader, references, ";");
  }
}

// Returns the body that was replaced, if any.
static Span rewrite_declaration(Reader *reader, const Declaration *declaration, Text *marks) {
  if (declaration->body == NOWHERE) {
    if (declaration->is_managed) rewrite_managed(reader, declaration);
    if (declaration->is_template && declaration->parameters == NOWHERE &&
        declaration->name != NOWHERE)
      text_format(marks, "__asm__(\".set " HOST_TEMPLATE "%s, 0\");\n",
                  reader_text(reader, declaration->name));
    return (Span){0};
  }
  if (declaration->is_global)
    rewrite_kernel(reader, declaration);
  else if (declaration->is_device && !declaration->is_host && !declaration->is_constexpr)
    rewrite_device_function(reader, declaration);
  else
    return (Span){0};
  return (Span){declaration->body, declaration->all.end};
}

// The namespaces around a token, as "a::b::"; null if `only_namespaces` and there is something
// else.
static const char *namespace_path(const Reader *reader, At at, bool only_namespaces) {
  const char *path = "";
  for (; at--; at = KIND(at) == TOKEN_RBRACE ? reader->partners[at] : at) {
    if (KIND(at) != TOKEN_LBRACE || KIND(at - 1) == TOKEN_STRING) continue;
    At name = reader_declaration_start(reader, at);
    name += KIND(name) == TOKEN_INLINE;
    if (KIND(name) != TOKEN_NAMESPACE) {
      if (only_namespaces) return NULL;
      continue;
    }
    name = reader_past_attributes(reader, name + 1);
    for (At part = reader_past_name(reader, name); part-- > name;)
      if (KIND(part) == TOKEN_IDENTIFIER)
        path = arena_format(reader->arena, "%s::%s", reader_text(reader, part), path);
  }
  return path;
}

// nvcc lets a class say `using Name = Name<T>`. g++ does only if the template's name is qualified.
static void qualify_hidden_template(Reader *reader, At keyword) {
  At used = keyword + (KIND(keyword) == TOKEN_USING ? 3 : 1);
  if (KIND(used) != TOKEN_IDENTIFIER || KIND(used + 1) != TOKEN_LESS) return;
  At alias = KIND(keyword) == TOKEN_USING ? keyword + 1 : reader_past_angles(reader, used + 1);
  Atom name = reader->tokens[used].atom;
  if (KIND(alias) != TOKEN_IDENTIFIER || reader->tokens[alias].atom != name) return;
  const char *around = namespace_path(reader, keyword, false);
  for (At at = keyword; at--;) {
    if (reader->tokens[at].atom != name || KIND(at - 2) != TOKEN_GREATER) continue;
    const char *path = namespace_path(reader, at, true);
    if (!path || strncmp(around, path, strlen(path)) != 0) continue;
    reader_write(reader, reader_replace(reader, used, used), "::%s", path);
    return;
  }
}

// nvcc lets `template <class T> A<T>::type A<T>::f()` go without `typename`. g++ does from C++20.
static void supply_typename(Reader *reader, At keyword) {
  At type = keyword + 1;
  if (KIND(type) != TOKEN_LESS || (type = reader_past_angles(reader, type)) == NOWHERE) return;
  At end = reader_specifiers(reader, type).end, last = NOWHERE;
  for (; (type = reader_past_attributes(reader, type)) < end; type++) {
    if (KIND(type) == TOKEN_TYPENAME) return;
    if ((last = reader_past_name(reader, type)) != type) break;
  }
  if (type >= end || KIND(last - 2) != TOKEN_SCOPE || KIND(type - 1) == TOKEN_STRUCT ||
      KIND(type - 1) == TOKEN_CLASS || KIND(type - 1) == TOKEN_UNION ||
      KIND(type - 1) == TOKEN_ENUM)
    return;
  Declarator member = reader_declarator(reader, end);
  if (member.named && KIND(member.name + 1) == TOKEN_LESS)
    reader_write(reader, reader_replace(reader, type, type), "typename");
}

static void rewrite_tokens(Reader *reader, Text *marks) {
  Atom noinline = atom_of(reader->compilation, "__noinline__");
  Span replaced = {0};
  At seen_until = 0; // the spaces before this belong to a declaration that has been rewritten
  for (At at = 0; at < reader->count; at++) {
    if (at == replaced.first && replaced.end) at = replaced.end;
    TokenKind kind = KIND(at);
    if (kind == TOKEN_ATTRIBUTE) {
      at = reader_next(reader, at + 1) - 1;
    } else if (kind == TOKEN_USING || kind == TOKEN_TYPEDEF) {
      qualify_hidden_template(reader, at);
    } else if (kind == TOKEN_TEMPLATE) {
      supply_typename(reader, at);
    } else if (kind == TOKEN_SHL && opens_launch(reader, at)) {
      rewrite_launch(reader, at);
    } else if (reader->tokens[at].atom == noinline && KIND(at - 1) != TOKEN_SCOPE) {
      reader_replace(reader, at, at + 1);
    } else if (kind >= TOKEN_GLOBAL && kind <= TOKEN_MANAGED) {
      Edit *removal = reader_replace(reader, at, at + 1);
      if (at < seen_until || reader_annotated_lambda(reader, at) != NOWHERE) continue;
      Declaration declaration = reader_declaration(reader, reader_declaration_start(reader, at));
      seen_until = declaration.body == NOWHERE ? declaration.all.end : declaration.body;
      // Only the device may use it, which the host compiler cannot see.
      if (declaration.is_static && at < declaration.name && KIND(at + 1) != TOKEN_LBRACKET)
        reader_write(reader, removal, "__attribute__((unused))");
      // As under nvcc, an instance exists even if only dead code names it.
      if (declaration.is_global && declaration.is_template && declaration.body != NOWHERE &&
          at < declaration.name && KIND(at + 1) != TOKEN_LBRACKET)
        reader_write(reader, removal, "__attribute__((used))");
      if (at < seen_until) replaced = rewrite_declaration(reader, &declaration, marks);
    }
  }
}

// src/host/embed.c defines the unit. Programs may launch kernels from their own constructors.
static const char registration[] =
    "\n# 1 \"<heddle>\" 3\n"
    "extern \"C\" const __heddle_unit " HOST_UNIT " __attribute__((visibility(\"hidden\")));\n"
    "__attribute__((constructor(101))) static void __heddle_start() {\n"
    "  __heddle_register(&" HOST_UNIT ");\n}\n"
    "__attribute__((destructor(101))) static void __heddle_stop() {\n"
    "  __heddle_unregister(&" HOST_UNIT ");\n}\n";

static void start_reader(Reader *reader, Compilation *compilation, const Tokens *tokens) {
  At unmatched = reader_start(reader, compilation, tokens);
  if (unmatched != NOWHERE)
    diag_fatal(compilation, tokens->items[unmatched].loc, "unmatched '%s'",
               reader_text(reader, unmatched));
}

void host_rewrite(Compilation *compilation, SourceFile *preprocessed, bool cxx20, Text *out) {
  HostText text = host_read_text(compilation, preprocessed, cxx20);
  Reader reader;
  start_reader(&reader, compilation, &text.tokens);
  Tokens tokens = host_prune_toolkit(&reader, &text);
  start_reader(&reader, compilation, &tokens);
  if (host_qualify_references(&reader, true, &tokens)) start_reader(&reader, compilation, &tokens);
  if (host_hoist_lambdas(&reader, true, &tokens)) start_reader(&reader, compilation, &tokens);
  Text marks = {.arena = &compilation->arena};
  rewrite_tokens(&reader, &marks);
  tokens = reader_apply(&reader);
  host_print_text(compilation, &text, &tokens, out);
  text_put(out, registration);
  text_put(out, text_string(&marks));
}
