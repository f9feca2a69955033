// What the device pass needs to know of host code, which the front end never reads.
#include "host/host.h"
#include "host/lambda.h"
#include "host/references.h"

static bool is_space(const Token *token) {
  return token->kind >= TOKEN_GLOBAL && token->kind <= TOKEN_MANAGED;
}

// Whether a kernel template or a device variable template is named outside its own declarations.
static bool mentions_templates(const Reader *reader) {
  Map templates = {0}, declared_at = {0};
  for (At at = 0; at < reader->count; at++) {
    if (!is_space(&reader->tokens[at]) || reader_kind(reader, at) == TOKEN_HOST) continue;
    At first = reader_declaration_start(reader, at);
    first += reader_kind(reader, first) == TOKEN_EXTERN;
    if (reader_kind(reader, first) != TOKEN_TEMPLATE) continue;
    Declaration declaration = reader_declaration(reader, first);
    if (declaration.name == NOWHERE) continue;
    if (declaration.is_template && (declaration.is_global || declaration.parameters == NOWHERE))
      map_put(reader->arena, &templates, reader->tokens[declaration.name].atom, 1);
    map_put(reader->arena, &declared_at, declaration.name, 1);
    if (declaration.all.end > at) at = declaration.all.end - 1;
  }
  for (At at = 0; templates.count && at < reader->count; at++) {
    if (map_get(&templates, reader->tokens[at].atom) && !map_get(&declared_at, at) &&
        !(reader->tokens[at].flags & TOKEN_BUILT_IN))
      return true;
    if (!is_space(&reader->tokens[at])) continue;
    // What device code names, the front end instantiates by itself.
    Declaration function = reader_declaration(reader, at);
    if (function.body != NOWHERE && (function.is_global || function.is_device) && !function.is_host)
      at = function.all.end - 1;
    else if (function.is_host)
      while (is_space(&reader->tokens[at + 1])) at++;
  }
  return false;
}

bool host_prepare_device_tokens(Compilation *compilation, Tokens *tokens) {
  Reader reader;
  if (reader_start(&reader, compilation, tokens) != NOWHERE) return false; // the parser's to report
  if (host_qualify_references(&reader, false, tokens)) reader_start(&reader, compilation, tokens);
  bool needs_host = mentions_templates(&reader);
  host_hoist_lambdas(&reader, false, tokens);
  return needs_host;
}
