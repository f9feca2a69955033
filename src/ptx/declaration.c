// Declarations of PTX registers, variables and parameters, and variables' initial values.
#include "base/bits.h"
#include "ptx/parser.h"

enum { MAX_DIMENSIONS = 8 };
#define MAX_VARIABLE_BYTES (UINT64_C(1) << 40)
#define MAX_INITIALISED_BYTES (UINT64_C(1) << 28)

typedef struct Specifiers {
  bool is_register, managed;
  PtxSpace space;
  PtxLinkage linkage;
  PtxType type;
  uint32_t alignment, vector;
} Specifiers;

// What an initialiser fills: strides[d] bytes for each item within d+1 braces.
typedef struct Shape {
  uint64_t strides[MAX_DIMENSIONS + 2];
  uint32_t rank;
  uint64_t limit, extent;
} Shape;

static uint32_t parse_alignment(PtxParser *parser) {
  uint32_t alignment = ptx_parse_count(parser);
  if (!is_power_of_two(alignment) || alignment > 1 << 16)
    PTX_FAIL(parser, "a PTX alignment must be a power of two, up to 65536");
  return alignment;
}

// specifiers: ('.reg' | space) {'.align' N | '.v4' | type | '.attribute(.managed)'} ['.ptr' ...]
static bool parse_specifiers(PtxParser *parser, Specifiers *specifiers) {
  const PtxToken *token = &parser->token;
  if (token->kind != PTX_TOKEN_DOTTED) return false;
  specifiers->is_register = ptx_spells(token->text, token->length, "reg");
  specifiers->space = ptx_space_named(token->text, token->length);
  specifiers->vector = 1;
  if (!specifiers->is_register && !specifiers->space) return false;
  ptx_advance(parser);
  while (token->kind == PTX_TOKEN_DOTTED) {
    if (ptx_accept_dotted(parser, "align")) {
      specifiers->alignment = parse_alignment(parser);
    } else if (ptx_accept_dotted(parser, "attribute")) {
      ptx_expect(parser, '(');
      if (!ptx_accept_dotted(parser, "managed")) ptx_expected(parser, "'.managed'");
      ptx_expect(parser, ')');
      specifiers->managed = true;
    } else if (ptx_accept_dotted(parser, "ptr")) { // a hint about what a parameter points to
      if (ptx_space_named(token->text, token->length)) ptx_accept(parser, PTX_TOKEN_DOTTED);
      if (ptx_accept_dotted(parser, "align")) parse_alignment(parser);
    } else if (ptx_vector_named(token->text, token->length)) {
      specifiers->vector = ptx_vector_named(token->text, token->length);
      ptx_advance(parser);
    } else {
      if (specifiers->type) ptx_expected(parser, "a name");
      specifiers->type = ptx_type_named(token->text, token->length);
      if (!specifiers->type) break;
      ptx_advance(parser);
    }
  }
  if (!specifiers->type) ptx_expected(parser, "a type");
  if (ptx_types[specifiers->type].bits < 8 &&
      !(specifiers->is_register && specifiers->type == PTX_PRED))
    PTX_FAIL(parser, "nothing here can have PTX type .%s", ptx_types[specifiers->type].spelling);
  return true;
}

// address: 'generic' '(' name ')' ['+' offset] | name ['+' offset]
static void parse_relocation(PtxParser *parser, PtxVariable *variable, PtxRelocation relocation) {
  relocation.generic = ptx_spells(parser->token.text, parser->token.length, "generic");
  if (relocation.generic) {
    ptx_advance(parser);
    ptx_expect(parser, '(');
  }
  Loc loc = ptx_here(parser);
  relocation.target = ptx_parse_scalar(parser);
  if (relocation.target.kind != PTX_OPERAND_VARIABLE &&
      relocation.target.kind != PTX_OPERAND_FUNCTION)
    diag_fatal(parser->compilation, loc, "expected a declared variable or function in PTX");
  if (relocation.generic) ptx_expect(parser, ')');
  if (parser->token.kind == '+' || parser->token.kind == '-')
    relocation.target.value += ptx_parse_integer(parser);
  VEC_PUSH(parser->arena, variable->relocations, relocation);
}

// element: address | mask '(' address ')' | constant
static void parse_element(PtxParser *parser, PtxVariable *variable, uint64_t offset) {
  uint8_t size = ptx_types[variable->type].bits / 8;
  if (size > 8) PTX_FAIL(parser, "a .b128 variable cannot have an initial value");
  if (offset + size > MAX_INITIALISED_BYTES)
    PTX_FAIL(parser, "a PTX initial value is over the limit of 256 MiB");
  VEC_RESERVE(parser->arena, variable->bytes, offset + size);
  memset(variable->bytes.items + variable->bytes.count, 0, offset + size - variable->bytes.count);
  variable->bytes.count = (uint32_t)(offset + size);
  if (parser->token.kind == PTX_TOKEN_NAME) {
    parse_relocation(parser, variable, (PtxRelocation){offset, size});
    return;
  }
  PtxOperand literal = ptx_parse_constant(parser);
  if (ptx_accept(parser, '(')) {
    uint8_t byte = literal.value ? floor_log2(literal.value) / 8 : 0;
    if (literal.value != UINT64_C(0xff) << byte * 8)
      PTX_FAIL(parser, "a mask must select one byte");
    parse_relocation(parser, variable, (PtxRelocation){offset, 1, byte});
    ptx_expect(parser, ')');
    return;
  }
  uint64_t bits;
  if (!ptx_literal_bits(&literal, variable->type, &bits))
    PTX_FAIL(parser, "this initial value does not suit type .%s",
             ptx_types[variable->type].spelling);
  memcpy(variable->bytes.items + offset, &bits, size);
}

static void parse_initialiser(PtxParser *parser, PtxVariable *variable, Shape *shape,
                              uint32_t depth, uint64_t offset) {
  if (depth == shape->rank) {
    parse_element(parser, variable, offset);
    return;
  }
  uint64_t end = depth ? offset + shape->strides[depth - 1] : shape->limit;
  ptx_expect(parser, '{');
  for (; parser->token.kind != '}'; offset += shape->strides[depth]) {
    if (offset >= end) PTX_FAIL(parser, "too many initial values in PTX");
    parse_initialiser(parser, variable, shape, depth + 1, offset);
    shape->extent = MAX_OF(shape->extent, offset + shape->strides[depth]);
    if (!ptx_accept(parser, ',')) break;
  }
  ptx_expect(parser, '}');
}

// dimensions: {'[' [N] ']'}. Sets the size, which stays zero if the first has no number.
static Shape parse_dimensions(PtxParser *parser, PtxVariable *variable, uint32_t vector) {
  uint64_t counts[MAX_DIMENSIONS + 1];
  Shape shape = {0};
  while (ptx_accept(parser, '[')) {
    if (shape.rank == MAX_DIMENSIONS)
      PTX_FAIL(parser, "a PTX array has more than %d dimensions", MAX_DIMENSIONS);
    counts[shape.rank] = parser->token.kind == ']' ? 0 : ptx_parse_integer(parser);
    if (shape.rank && !counts[shape.rank]) ptx_expected(parser, "the array's size");
    shape.rank++;
    ptx_expect(parser, ']');
    variable->is_array = true;
  }
  if (vector > 1) counts[shape.rank++] = vector;
  variable->size = ptx_types[variable->type].bits / 8;
  for (uint32_t d = shape.rank; d-- > 0;) {
    shape.strides[d] = variable->size;
    if (counts[d] > MAX_VARIABLE_BYTES / variable->size)
      PTX_FAIL(parser, "a PTX variable is over the limit of 1 TiB");
    variable->size *= counts[d];
  }
  shape.limit = variable->size ? variable->size : MAX_VARIABLE_BYTES;
  return shape;
}

// A module may declare a variable with .extern before it defines it.
static PtxVariable *find_or_add_variable(PtxParser *parser, Atom name, Loc loc) {
  PtxBinding *binding = parser->function ? NULL : ptx_binding(parser, name);
  if (binding && binding->operand.kind == PTX_OPERAND_VARIABLE &&
      binding->operand.variable->linkage == PTX_EXTERN && !binding->operand.variable->bytes.count)
    return binding->operand.variable;
  PtxVariable *variable = ARENA_NEW(parser->arena, PtxVariable);
  *variable =
      (PtxVariable){name, loc, parser->module->variables.count, .function = parser->function};
  VEC_PUSH(parser->arena, parser->module->variables, variable);
  ptx_bind(parser, name, PTX_BINDING_OPERAND, loc)->operand =
      (PtxOperand){PTX_OPERAND_VARIABLE, .variable = variable};
  return variable;
}

static PtxOperand parse_variable(PtxParser *parser, const Specifiers *specifiers) {
  Loc loc = ptx_here(parser);
  PtxVariable *variable = find_or_add_variable(parser, ptx_expect_name(parser), loc);
  variable->space = specifiers->space;
  variable->linkage = specifiers->linkage;
  variable->type = specifiers->type;
  variable->managed = specifiers->managed;
  variable->alignment = specifiers->alignment
                            ? specifiers->alignment
                            : ptx_types[variable->type].bits / 8 * specifiers->vector;
  Shape shape = parse_dimensions(parser, variable, specifiers->vector);
  if (parser->token.kind == '=') {
    if (variable->space != PTX_GLOBAL && variable->space != PTX_CONST)
      PTX_FAIL(parser, "only .global and .const variables can have initial values");
    ptx_advance(parser);
    parse_initialiser(parser, variable, &shape, 0, 0);
    if (!variable->size) variable->size = shape.extent;
  }
  return (PtxOperand){PTX_OPERAND_VARIABLE, .variable = variable};
}

static PtxOperand parse_register(PtxParser *parser, const Specifiers *specifiers) {
  Loc loc = ptx_here(parser);
  Atom name = ptx_expect_name(parser);
  bool is_range = ptx_accept(parser, '<');
  PtxBinding *binding =
      ptx_bind(parser, name, is_range ? PTX_BINDING_RANGE : PTX_BINDING_OPERAND, loc);
  if (is_range) {
    binding->count = ptx_parse_count(parser);
    binding->type = specifiers->type;
    binding->vector = specifiers->vector;
    ptx_expect(parser, '>');
  } else {
    binding->operand = ptx_new_register(parser, name, specifiers->type, specifiers->vector);
  }
  return binding->operand;
}

// declaration: specifiers declarator {',' declarator} ';'. Returns false if none starts here.
bool ptx_parse_declaration(PtxParser *parser, PtxLinkage linkage) {
  Specifiers specifiers = {.linkage = linkage};
  if (!parse_specifiers(parser, &specifiers)) return false;
  if (!parser->function &&
      (specifiers.is_register || specifiers.space == PTX_LOCAL || specifiers.space == PTX_PARAM))
    PTX_FAIL(parser, "this PTX declaration must be inside a function");
  do {
    if (specifiers.is_register) {
      parse_register(parser, &specifiers);
    } else {
      PtxVariable *variable = parse_variable(parser, &specifiers).variable;
      if (parser->function) VEC_PUSH(parser->arena, parser->function->variables, variable);
    }
  } while (ptx_accept(parser, ','));
  ptx_expect(parser, ';');
  return true;
}

PtxOperand ptx_parse_parameter(PtxParser *parser) {
  Specifiers specifiers = {0};
  if (!parse_specifiers(parser, &specifiers)) ptx_expected(parser, "a parameter");
  if (specifiers.space == PTX_PARAM) return parse_variable(parser, &specifiers);
  if (specifiers.is_register && !parser->function->is_kernel) {
    PtxOperand parameter = parse_register(parser, &specifiers);
    if (parameter.kind == PTX_OPERAND_REGISTER) return parameter;
  }
  PTX_FAIL(parser, "a PTX parameter must be in .param space, or a function's scalar register");
}
