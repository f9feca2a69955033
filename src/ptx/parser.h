// What the files of the PTX parser share.
#pragma once
#include "base/map.h"
#include "ptx/ptx.h"

// Any other token is a punctuator, and its kind is its character.
enum {
  PTX_TOKEN_END = 256,
  PTX_TOKEN_NAME,
  PTX_TOKEN_DOTTED, // .name; the text leaves out the dot
  PTX_TOKEN_NUMBER,
  PTX_TOKEN_STRING,
  PTX_TOKEN_SHIFT_LEFT,
  PTX_TOKEN_SHIFT_RIGHT,
  PTX_TOKEN_LESS_EQUAL,
  PTX_TOKEN_GREATER_EQUAL,
  PTX_TOKEN_EQUAL,
  PTX_TOKEN_NOT_EQUAL,
  PTX_TOKEN_AND,
  PTX_TOKEN_OR,
};

enum { PTX_MAX_NESTING = 256 };

typedef struct PtxToken {
  int kind;
  const char *text;
  uint32_t length;
} PtxToken;

typedef enum PtxBindingKind {
  PTX_BINDING_OPERAND,   // a register, variable, function or list of branch targets
  PTX_BINDING_RANGE,     // name<count>
  PTX_BINDING_LABEL,     // operand.index is its place
  PTX_BINDING_PROTOTYPE, // .callprototype or .calltargets
} PtxBindingKind;

typedef struct PtxBinding {
  PtxBindingKind kind;
  uint64_t key;
  uint32_t depth;
  struct PtxBinding *shadowed;
  PtxOperand operand;
  PtxType type;           // of a range
  uint32_t count, vector; // likewise
  Map members;            // likewise: from a number to its PtxOperand, once used
} PtxBinding;

// A name that may turn out to be a label further on.
typedef struct PtxForwardUse {
  PtxOperand *operand;
  Loc loc;
} PtxForwardUse;

typedef struct PtxScope {
  uint32_t first_binding, first_use;
} PtxScope;

typedef struct PtxParser {
  Compilation *compilation;
  Arena *arena;  // for the result
  Arena scratch; // for the rest
  const char *text, *end, *next;
  PtxToken token;
  Loc first;
  bool is_fragment;
  uint32_t argument_count, nesting;
  PtxModule *module;
  PtxFunction *function;
  Map names;     // from an atom to its innermost PtxBinding
  Map mnemonics; // from an atom to the PtxInstruction that it decodes to
  VEC(PtxBinding *) bindings;
  VEC(PtxForwardUse) uses;
  VEC(PtxScope) scopes;
  VEC(PtxOperand) operands; // a stack of unfinished lists
  Text spelling;
  uint32_t source_file, source_line, source_column;
  uint64_t caller; // a file number, then 32 bits of line
  Map callers;     // from each position that a .loc has given to its latest `caller`
  bool no_unroll;
} PtxParser;

// token.c
void ptx_advance(PtxParser *parser);
Loc ptx_here(const PtxParser *parser);
_Noreturn void ptx_expected(PtxParser *parser, const char *what);
bool ptx_accept(PtxParser *parser, int kind);
void ptx_expect(PtxParser *parser, char punctuator);
bool ptx_accept_dotted(PtxParser *parser, const char *word);
Atom ptx_expect_name(PtxParser *parser);
void ptx_nest(PtxParser *parser); // undone by decrementing `nesting`

static inline bool ptx_spells(const char *text, size_t length, const char *word) {
  return *text == *word && strncmp(text, word, length) == 0 && !word[length];
}

#define PTX_FAIL(parser, ...) diag_fatal((parser)->compilation, ptx_here(parser), __VA_ARGS__)

// mnemonic.c
PtxType ptx_type_named(const char *text, size_t length);
PtxSpace ptx_space_named(const char *text, size_t length);
uint32_t ptx_vector_named(const char *text, size_t length);
void ptx_decode_mnemonic(const char *mnemonic, PtxInstruction *instruction);
void ptx_check_instruction(Compilation *compilation, const PtxInstruction *instruction);

// scope.c
void ptx_open_scope(PtxParser *parser);
void ptx_close_scope(PtxParser *parser);
PtxBinding *ptx_bind(PtxParser *parser, Atom name, PtxBindingKind kind, Loc loc);
PtxBinding *ptx_binding(PtxParser *parser, Atom name);
PtxOperand ptx_new_register(PtxParser *parser, Atom name, PtxType type, uint32_t vector);
bool ptx_look_up(PtxParser *parser, Atom name, PtxOperand *operand);

// constant.c
PtxOperand ptx_parse_constant(PtxParser *parser);
uint64_t ptx_parse_integer(PtxParser *parser);
uint32_t ptx_parse_count(PtxParser *parser); // one number, with no operators

// operand.c
PtxOperand ptx_parse_scalar(PtxParser *parser);
PtxOperand ptx_parse_operands(PtxParser *parser, PtxOperandKind kind, char closer);

// declaration.c
bool ptx_parse_declaration(PtxParser *parser, PtxLinkage linkage);
PtxOperand ptx_parse_parameter(PtxParser *parser);

// body.c
void ptx_parse_statements(PtxParser *parser);
void ptx_skip_statement(PtxParser *parser);
