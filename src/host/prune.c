// Every .cu file includes some thousand functions of the runtime and the device library, which
// would cost the host compiler a tenth of its time on a small program. Those never mentioned are
// left out.
#include "base/bits.h"
#include "host/text.h"

#define KIND(at) reader_kind(reader, at)

typedef struct Function {
  Span span;
  uint32_t next; // of the same name, counting from 1
  bool is_needed;
} Function;

typedef struct Pruner {
  Reader *reader;
  VEC(Function) functions;
  uint32_t *unneeded; // by name, the first of a list of functions, counting from 1
  VEC(Span) unread;   // needed, and not yet searched for names
} Pruner;

// Whether only a mention of its name can reach it. The rewriting mentions some by itself.
static bool is_plain_function(const Reader *reader, const Declaration *declaration) {
  At name = declaration->name;
  if (name == NOWHERE || declaration->parameters != name + 1 || KIND(name - 1) == TOKEN_SCOPE ||
      KIND(name + 2) == TOKEN_STAR || reader_specifiers(reader, declaration->specifiers).is_typedef)
    return false;
  const char *text = reader_text(reader, name);
  return strncmp(text, "__heddle", 8) != 0 && strncmp(text, "__cuda", 6) != 0;
}

// Those of the global namespace alone: elsewhere the language looks up `begin` and `get` unasked.
static void find_functions(Pruner *pruner, const HostText *text) {
  Reader *reader = pruner->reader;
  At at = 0;
  VEC_EACH (span, text->toolkit)
    while (at < span->end) {
      if (at < span->first || KIND(at) == TOKEN_RBRACE) {
        at = reader_next(reader, at);
      } else if (KIND(at) == TOKEN_EXTERN && KIND(at + 2) == TOKEN_LBRACE) {
        at += 3;
      } else if (KIND(at + (KIND(at) == TOKEN_INLINE)) == TOKEN_NAMESPACE) {
        while (at < span->end && KIND(at) != TOKEN_LBRACE && KIND(at) != TOKEN_SEMICOLON) at++;
        at = reader_next(reader, at);
      } else {
        Declaration declaration = reader_declaration(reader, at);
        at = MAX_OF(declaration.all.end, at + 1);
        if (at > span->end || !is_plain_function(reader, &declaration)) continue;
        uint32_t *first = &pruner->unneeded[reader->tokens[declaration.name].atom];
        VEC_PUSH(reader->arena, pruner->functions, {declaration.all, *first});
        *first = pruner->functions.count;
      }
    }
}

static void need_mentioned(Pruner *pruner, Span span) {
  for (At at = span.first; at < span.end; at++)
    for (uint32_t *first = &pruner->unneeded[pruner->reader->tokens[at].atom]; *first;) {
      Function *function = &pruner->functions.items[*first - 1];
      *first = function->next;
      function->is_needed = true;
      VEC_PUSH(pruner->reader->arena, pruner->unread, function->span);
    }
}

Tokens host_prune_toolkit(Reader *reader, const HostText *text) {
  Pruner pruner = {reader, .unneeded = ARENA_ARRAY(reader->arena, uint32_t,
                                                   reader->compilation->atoms.entries.count)};
  find_functions(&pruner, text);
  At from = 0;
  VEC_EACH (function, pruner.functions) {
    need_mentioned(&pruner, (Span){from, function->span.first});
    from = function->span.end;
  }
  need_mentioned(&pruner, (Span){from, reader->count});
  while (pruner.unread.count) need_mentioned(&pruner, VEC_POP(pruner.unread));
  VEC_EACH (function, pruner.functions)
    if (!function->is_needed) reader_replace(reader, function->span.first, function->span.end);
  return reader_apply(reader);
}
