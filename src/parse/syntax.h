// Untyped syntax trees of names, expressions, types and declarators. Sema gives one a meaning in a
// scope, and may do so many times: that is how packs expand and how signatures are instantiated.
#pragma once
#include "lex/token.h"

// Each comment names the fields in use. A "list" is chained through `next`; "?" may be null.
typedef enum SyntaxKind {
  // Names. `token` is the identifier, and the position from which lookup looks back.
  SYNTAX_NAME,     // qualifier?, name, arguments (list, if SYNTAX_HAS_ARGUMENTS), named_type?
                   // (of `operator T`, a TYPE_ID; of `~T`, a NAME or DECLTYPE)
  SYNTAX_GLOBAL,   // the qualifier in `::x`
  SYNTAX_RESOLVED, // meaning: a Term, where sema makes up a type or a template argument

  // Expressions. `token` is the operator or keyword.
  SYNTAX_LITERAL,     // token up to end (several only for strings): also true, nullptr, __null
  SYNTAX_THIS,        //
  SYNTAX_PARENS,      // left
  SYNTAX_UNARY,       // op, left
  SYNTAX_POSTFIX,     // op, left
  SYNTAX_BINARY,      // op, left, right: also assignments, comma, .* and ->*
  SYNTAX_CONDITIONAL, // left ? right? : third
  SYNTAX_CALL,        // left, right (list)
  SYNTAX_LAUNCH,      // left <<<...>>> ( right (list) )
  SYNTAX_SUBSCRIPT,   // left, right
  SYNTAX_MEMBER,      // op (DOT or ARROW), left, right (NAME)
  SYNTAX_CAST,        // op (LPAREN or the keyword), left (TYPE_ID), right (BRACES in `(T){...}`)
  SYNTAX_CONSTRUCT,   // left (TYPE_ID), right (ARGUMENTS or BRACES): `T(...)` and `T{...}`
  SYNTAX_QUERY,       // op (SIZEOF, ALIGNOF, NOEXCEPT, TYPEID), left (TYPE_ID or expression)
  SYNTAX_SIZEOF_PACK, // left (NAME)
  SYNTAX_NEW,         // left (TYPE_ID), right? (ARGUMENTS or BRACES), third? (placement: ARGUMENTS)
  SYNTAX_DELETE,      // left; both may be SYNTAX_IS_GLOBAL, and this one SYNTAX_IS_ARRAY
  SYNTAX_THROW,       // left?
  SYNTAX_BRACES,      // left (list)
  SYNTAX_ARGUMENTS,   // left (list): a parenthesised initialiser
  SYNTAX_DESIGNATED,  // `.name = left`, or `[right] = left`
  SYNTAX_EXPANSION,   // `left ...` in any list
  SYNTAX_FOLD,        // op, left?, right?: `(left op ... op right)`
  SYNTAX_TRAIT,       // name, left (list of TYPE_ID or expressions): `__is_same(A, B)`
  SYNTAX_STATEMENTS,  // token up to end: the braces of `({ ... })`
  SYNTAX_REQUIRES,    // token up to end
  SYNTAX_LAMBDA,      // left (list of CAPTURE), right (TOKENS: all that follows the captures),
                      // op (the capture default: ASSIGN, AMP or 0)
  SYNTAX_CAPTURE,     // op (AMP, STAR or 0), left (NAME or THIS), right? (initialiser, which is
                      // SYNTAX_IS_COPY after `=`); SYNTAX_IS_PACK
  SYNTAX_TOKENS,      // token up to end: left for a nested parser

  // Types.
  SYNTAX_TYPE_ID,     // left (list of specifiers), right? (declarator)
  SYNTAX_KEYWORD,     // op: a specifier such as `unsigned`, `const` or `static`; left? (explicit)
  SYNTAX_DECLTYPE,    // op (DECLTYPE or TYPEOF), left? (null for `auto`)
  SYNTAX_TAG,         // op (CLASS, STRUCT, UNION, ENUM), left? (NAME), third (list of ATTRIBUTE),
                      // right? (TOKENS: what follows the name, up to the closing brace)
  SYNTAX_ATTRIBUTE,   // name, left? (TOKENS: the parenthesised arguments)
  SYNTAX_CONSTRAINED, // left (NAME of a concept), before `auto` or a template parameter's name

  // Declarators. `left` is the inner declarator, which ends in a DECLARED, a BINDINGS or null.
  SYNTAX_DECLARED,  // right? (NAME), third (list of ATTRIBUTE); SYNTAX_IS_PACK
  SYNTAX_BINDINGS,  // right (list of NAME)
  SYNTAX_POINTER,   // op (STAR, AMP, AMP_AMP), left, right? (NAME: the class), third (specifiers)
  SYNTAX_ARRAY,     // left, right? (bound)
  SYNTAX_FUNCTION,  // left, right (list of PARAMETER), third (list of KEYWORD, ATTRIBUTE, NOEXCEPT,
                    // TYPE_ID for `-> T`, CONSTRAINT); SYNTAX_IS_VARIADIC
  SYNTAX_PARAMETER, // as TYPE_ID, and third? (default: TOKENS)
  SYNTAX_NOEXCEPT,  // left? (TOKENS)
  SYNTAX_CONSTRAINT, // left (TOKENS): a requires-clause

  // Parts of declarations and statements.
  SYNTAX_TYPE_PARAMETER, // name, left? (CONSTRAINED), right? (TOKENS: a template template
                         // parameter's own list), third? (default: TOKENS); SYNTAX_IS_PACK
  SYNTAX_BASE,           // left (NAME or DECLTYPE), right (list of KEYWORD)
  SYNTAX_MEMBER_INIT,    // left (NAME or DECLTYPE), right (ARGUMENTS or BRACES)
  SYNTAX_ASM_OPERAND,    // name, left (LITERAL), right?
  SYNTAX_ASM_SECTION,    // left (list of ASM_OPERAND)
  SYNTAX_DECLARATION,    // as TYPE_ID: the specifiers and first declarator
  SYNTAX_ALIAS, // op (USING, NAMESPACE), left (NAME), right (TYPE_ID or NAME), third (attributes)
  SYNTAX_USING, // op (USING, NAMESPACE, ENUM), left (list of NAME)
  SYNTAX_STATIC_ASSERT, // left, right? (LITERAL)
  SYNTAX_ASM,           // left (LITERAL), right (list of ASM_SECTION), third (list of KEYWORD)

  // Statements. What needs lookup to parse is left as TOKENS, which is itself a statement: an
  // expression or a declaration, with its semicolon. A head is the TOKENS inside the parentheses.
  SYNTAX_BLOCK,  // left (list)
  SYNTAX_IF,     // op (IF or CONSTEXPR), left (head), right, third?
  SYNTAX_LOOP,   // op (FOR, WHILE, DO), left (head), right
  SYNTAX_SWITCH, // left (head), right
  SYNTAX_LABEL,  // op (CASE, DEFAULT, IDENTIFIER), left? (TOKENS)
  SYNTAX_JUMP,   // op (BREAK, CONTINUE, GOTO, RETURN), left (TOKENS, with the semicolon)
  SYNTAX_UNROLL, // left (head), right
  SYNTAX_KIND_COUNT
} SyntaxKind;

enum {
  SYNTAX_HAS_ARGUMENTS = 1 << 0,
  SYNTAX_IS_PACK = 1 << 1,
  SYNTAX_IS_VARIADIC = 1 << 2,
  SYNTAX_IS_GLOBAL = 1 << 3,
  SYNTAX_IS_ARRAY = 1 << 4,
  SYNTAX_IS_COPY = 1 << 5,      // an initialiser that follows `=`
  SYNTAX_IS_TYPE = 1 << 6,      // a NAME that the parser took for a type
  SYNTAX_IS_BEGUN = 1 << 7,     // a NAME that goes on with `::`
  SYNTAX_IS_SCOPED = 1 << 8,    // `enum class`
  SYNTAX_STANDS_ALONE = 1 << 9, // the TAG of `struct X;`
};

typedef struct Syntax Syntax;
struct Syntax {
  uint8_t kind; // SyntaxKind
  uint8_t op;   // TokenKind
  uint16_t flags;
  Atom name;
  const Token *token;
  union {
    Syntax *children[3];
    struct {
      Syntax *left, *right, *third;
    };
    struct {
      Syntax *qualifier, *arguments, *named_type;
    };
  };
  Syntax *next;
  union {
    const Token *end;    // one past the last
    const void *meaning; // sema's
  };
};

#define SYNTAX_EACH(item, list) for (const Syntax *item = (list); item; item = item->next)

static inline Loc syntax_loc(const Syntax *syntax) { return syntax->token->loc; }

static inline Syntax *syntax_new(Arena *arena, SyntaxKind kind, const Token *token) {
  Syntax *syntax = arena_take(arena, sizeof *syntax);
  *syntax = (Syntax){.kind = kind, .token = token};
  return syntax;
}

// The name of `operator op`, or 0. LPAREN and LBRACKET stand for () and [].
Atom syntax_operator_name(TokenKind op);
