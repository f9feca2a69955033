// The operands of PTX instructions.
#include <stdlib.h>

#include "ptx/parser.h"

#define SPECIAL_SPELLING(name, spelling) spelling,
static const char special_spellings[][20] = {PTX_SPECIALS(SPECIAL_SPELLING)};

// An undeclared name: a special register, an argument of inline asm, or perhaps a label.
static PtxOperand undeclared(PtxParser *parser, Atom name) {
  const char *text = atom_text(parser->compilation, name);
  if (text[0] != '%') return (PtxOperand){PTX_OPERAND_NAME, .index = name};
  if (parser->is_fragment && text[1] >= '0' && text[1] <= '9') {
    char *end;
    unsigned long number = strtoul(text + 1, &end, 10);
    if (*end || number >= parser->argument_count)
      PTX_FAIL(parser, "the asm statement has no operand '%s'", text);
    return (PtxOperand){PTX_OPERAND_ARGUMENT, .index = (uint32_t)number};
  }
  if (parser->token.kind == PTX_TOKEN_DOTTED && parser->token.length == 1) {
    text = arena_format(&parser->scratch, "%s.%c", text, *parser->token.text);
    name = atom_of(parser->compilation, text);
    ptx_advance(parser);
  }
  for (uint32_t i = 0; i < PTX_SPECIAL_COUNT; i++)
    if (strcmp(text, special_spellings[i]) == 0)
      return (PtxOperand){PTX_OPERAND_SPECIAL, .index = i};
  return (PtxOperand){PTX_OPERAND_NAME, .index = name};
}

// name.x of a vector register, or name.b0 in a video instruction.
static PtxOperand parse_selection(PtxParser *parser, PtxOperand operand) {
  const PtxToken *token = &parser->token;
  if (operand.kind == PTX_OPERAND_VECTOR) {
    static const char components[] = "xyzwrgba";
    const char *found = token->length == 1 ? strchr(components, *token->text) : NULL;
    if (!found || (found - components) % 4 >= operand.count)
      ptx_expected(parser, "a component of the vector");
    operand = operand.elements[(found - components) % 4];
  } else {
    if (!strchr("bh", *token->text)) ptx_expected(parser, "a byte or half-word selector");
    operand.selector = atom_intern(parser->compilation, token->text, token->length);
  }
  ptx_advance(parser);
  return operand;
}

static bool at_name(const PtxParser *parser) {
  return parser->token.kind == PTX_TOKEN_NAME &&
         !ptx_spells(parser->token.text, parser->token.length, "WARP_SZ");
}

static bool at_sign(const PtxParser *parser) {
  return parser->token.kind == '+' || parser->token.kind == '-';
}

// scalar: '_' | ['!'] name ['.' selector] | variable ['[' index ']'] ['+' offset] | constant
PtxOperand ptx_parse_scalar(PtxParser *parser) {
  bool negated = ptx_accept(parser, '!');
  if (!at_name(parser)) {
    PtxOperand constant = ptx_parse_constant(parser);
    if (negated) constant = (PtxOperand){PTX_OPERAND_INTEGER, .value = !constant.value};
    return constant;
  }
  bool is_sink = ptx_spells(parser->token.text, parser->token.length, "_");
  Atom name = ptx_expect_name(parser);
  if (is_sink) return (PtxOperand){PTX_OPERAND_SINK};
  PtxOperand operand;
  if (!ptx_look_up(parser, name, &operand)) operand = undeclared(parser, name);
  if (parser->token.kind == PTX_TOKEN_DOTTED) operand = parse_selection(parser, operand);
  if (operand.kind == PTX_OPERAND_VARIABLE) {
    if (ptx_accept(parser, '[')) {
      operand.value = ptx_parse_integer(parser) * (ptx_types[operand.variable->type].bits / 8);
      ptx_expect(parser, ']');
    }
    if (at_sign(parser)) operand.value += ptx_parse_integer(parser);
  }
  operand.negated = negated;
  return operand;
}

// Moves the operands from `first` up off the stack, to their lasting place.
static PtxOperand finish_group(PtxParser *parser, PtxOperandKind kind, uint32_t first) {
  PtxOperand group = {kind, .count = parser->operands.count - first};
  group.elements = ARENA_ARRAY(parser->arena, PtxOperand, group.count);
  for (uint32_t i = 0; i < group.count; i++) {
    group.elements[i] = parser->operands.items[first + i];
    if (group.elements[i].kind == PTX_OPERAND_NAME)
      VEC_PUSH(&parser->scratch, parser->uses, {&group.elements[i], ptx_here(parser)});
  }
  parser->operands.count = first;
  return group;
}

static PtxOperand parse_operand(PtxParser *parser, bool lists);

// address: '[' scalar ['+' offset] {',' operand} ']'
static PtxOperand parse_address(PtxParser *parser) {
  uint32_t first = parser->operands.count;
  PtxOperand base = ptx_parse_scalar(parser);
  if (base.kind == PTX_OPERAND_NONE || base.kind > PTX_OPERAND_NAME)
    PTX_FAIL(parser, "a PTX address must be a register, a variable or a number");
  uint64_t offset = base.value + (at_sign(parser) ? ptx_parse_integer(parser) : 0);
  base.value = 0;
  VEC_PUSH(&parser->scratch, parser->operands, base);
  while (ptx_accept(parser, ','))
    VEC_PUSH(&parser->scratch, parser->operands, parse_operand(parser, false));
  PtxOperand address = finish_group(parser, PTX_OPERAND_ADDRESS, first);
  address.value = offset;
  ptx_expect(parser, ']');
  return address;
}

// operand: address | '{' operands '}' | '(' operands ')' | scalar ['|' scalar]
// A parenthesis opens a list in a call, and a constant expression elsewhere.
static PtxOperand parse_operand(PtxParser *parser, bool lists) {
  ptx_nest(parser);
  PtxOperand operand;
  if (ptx_accept(parser, '[')) {
    operand = parse_address(parser);
  } else if (ptx_accept(parser, '{')) {
    operand = ptx_parse_operands(parser, PTX_OPERAND_VECTOR, '}');
    ptx_expect(parser, '}');
  } else if (lists && ptx_accept(parser, '(')) {
    operand = ptx_parse_operands(parser, PTX_OPERAND_LIST, ')');
    ptx_expect(parser, ')');
  } else {
    operand = ptx_parse_scalar(parser);
  }
  if (ptx_accept(parser, '|')) {
    uint32_t first = parser->operands.count;
    VEC_PUSH(&parser->scratch, parser->operands, operand);
    VEC_PUSH(&parser->scratch, parser->operands, ptx_parse_scalar(parser));
    operand = finish_group(parser, PTX_OPERAND_PAIR, first);
  }
  parser->nesting--;
  return operand;
}

// Operands up to `closer`, which is left unread. A kind of PTX_OPERAND_FUNCTION means a call's.
PtxOperand ptx_parse_operands(PtxParser *parser, PtxOperandKind kind, char closer) {
  uint32_t first = parser->operands.count;
  bool is_call = kind == PTX_OPERAND_FUNCTION;
  const PtxOperand empty = {PTX_OPERAND_LIST};
  if (is_call && parser->token.kind != '(') VEC_PUSH(&parser->scratch, parser->operands, empty);
  if (parser->token.kind != closer) {
    do VEC_PUSH(&parser->scratch, parser->operands, parse_operand(parser, is_call));
    while (ptx_accept(parser, ','));
  }
  if (is_call) {
    // A prototype adds nothing to what the arguments say.
    if (VEC_LAST(parser->operands).kind == PTX_OPERAND_NONE) parser->operands.count--;
    if (parser->operands.count - first == 2) VEC_PUSH(&parser->scratch, parser->operands, empty);
  }
  return finish_group(parser, kind, first);
}
