// The statements of a PTX function or of inline asm.
#include "ptx/parser.h"

void ptx_skip_statement(PtxParser *parser) {
  while (!ptx_accept(parser, ';')) {
    if (parser->token.kind == PTX_TOKEN_END) ptx_expected(parser, "';'");
    ptx_advance(parser);
  }
}

// Reads the suffixes that follow `word`. Each distinct mnemonic is decoded once.
static PtxInstruction parse_mnemonic(PtxParser *parser, Atom word) {
  Text *spelling = &parser->spelling;
  spelling->length = 0;
  text_put(spelling, atom_text(parser->compilation, word));
  for (; parser->token.kind == PTX_TOKEN_DOTTED; ptx_advance(parser))
    text_append(spelling, parser->token.text - 1, parser->token.length + 1);
  Atom mnemonic = atom_intern(parser->compilation, spelling->data, spelling->length);
  PtxInstruction *decoded = map_get_pointer(&parser->mnemonics, mnemonic);
  if (!decoded) {
    decoded = ARENA_NEW(&parser->scratch, PtxInstruction);
    decoded->mnemonic = mnemonic;
    ptx_decode_mnemonic(text_string(spelling), decoded);
    map_put_pointer(&parser->scratch, &parser->mnemonics, mnemonic, decoded);
  }
  return *decoded;
}

static void check_lists(PtxParser *parser, const PtxInstruction *instruction) {
  const PtxOperand *operands = instruction->operands;
  if (instruction->opcode == PTX_CALL &&
      (operands[0].kind != PTX_OPERAND_LIST || operands[2].kind != PTX_OPERAND_LIST))
    diag_fatal(parser->compilation, instruction->loc, "a PTX call's lists must be in parentheses");
  if (instruction->opcode == PTX_BRX_IDX && operands[1].kind != PTX_OPERAND_LIST)
    diag_fatal(parser->compilation, instruction->loc, "brx.idx needs a .branchtargets list");
}

// instruction: ['@' ['!'] predicate] mnemonic [operands] ';', with its first word already read
static void parse_instruction(PtxParser *parser, Atom word, PtxOperand guard, const char *start,
                              Loc loc) {
  PtxInstruction instruction = parse_mnemonic(parser, word);
  PtxOperand operands = ptx_parse_operands(
      parser, instruction.opcode == PTX_CALL ? PTX_OPERAND_FUNCTION : PTX_OPERAND_LIST, ';');
  instruction.guard = guard;
  instruction.operands = operands.elements;
  instruction.operand_count = operands.count;
  instruction.loc = loc;
  instruction.text = start;
  instruction.length = (uint32_t)(parser->next - start);
  instruction.source_file = parser->source_file;
  instruction.source_line = parser->source_line;
  instruction.source_column = parser->source_column;
  instruction.caller_file = parser->caller >> 32;
  instruction.caller_line = (uint32_t)parser->caller;
  instruction.no_unroll = parser->no_unroll;
  parser->no_unroll = false;
  ptx_expect(parser, ';');
  ptx_check_instruction(parser->compilation, &instruction);
  check_lists(parser, &instruction);
  VEC_PUSH(parser->arena, parser->function->instructions, instruction);
}

// After "name:": a label, or a named list.
static void parse_labelled(PtxParser *parser, Atom name, Loc loc) {
  if (ptx_accept_dotted(parser, "callprototype") || ptx_accept_dotted(parser, "calltargets")) {
    ptx_bind(parser, name, PTX_BINDING_PROTOTYPE, loc);
    ptx_skip_statement(parser);
  } else if (ptx_accept_dotted(parser, "branchtargets")) {
    PtxOperand targets = ptx_parse_operands(parser, PTX_OPERAND_LIST, ';');
    for (uint32_t i = 0; i < targets.count; i++)
      if (targets.elements[i].kind != PTX_OPERAND_NAME)
        PTX_FAIL(parser, ".branchtargets must list labels");
    ptx_bind(parser, name, PTX_BINDING_OPERAND, loc)->operand = targets;
    ptx_expect(parser, ';');
  } else {
    ptx_bind(parser, name, PTX_BINDING_LABEL, loc)->operand =
        (PtxOperand){PTX_OPERAND_LABEL, .index = parser->function->instructions.count};
  }
}

static PtxOperand parse_guard(PtxParser *parser) {
  PtxOperand guard = ptx_parse_scalar(parser);
  bool fits = guard.kind == PTX_OPERAND_REGISTER
                  ? parser->function->registers.items[guard.index].type == PTX_PRED
                  : parser->is_fragment &&
                        (guard.kind == PTX_OPERAND_NAME || guard.kind == PTX_OPERAND_ARGUMENT);
  if (!fits) PTX_FAIL(parser, "a PTX guard must be a predicate register");
  return guard;
}

static uint64_t position_key(uint64_t file, uint64_t line, uint32_t column) {
  return hash_mix(hash_mix(0, file << 32 | line), column) >> 1;
}

// 'function_name' label ['+' N] ',' 'inlined_at' file line column
static uint64_t parse_caller(PtxParser *parser) {
  ptx_expect_name(parser);
  if (!ptx_accept(parser, PTX_TOKEN_DOTTED)) ptx_expect_name(parser);
  if (ptx_accept(parser, '+')) ptx_parse_count(parser);
  ptx_expect(parser, ',');
  ptx_expect_name(parser);
  uint64_t file = ptx_parse_count(parser);
  uint64_t line = ptx_parse_count(parser);
  uint64_t outer = map_get(&parser->callers, position_key(file, line, ptx_parse_count(parser)));
  return outer ? outer : file << 32 | line;
}

// '.loc' file line column [',' caller]
static void parse_location(PtxParser *parser) {
  parser->source_file = ptx_parse_count(parser);
  parser->source_line = ptx_parse_count(parser);
  parser->source_column = ptx_parse_count(parser);
  parser->caller = ptx_accept(parser, ',') ? parse_caller(parser) : 0;
  map_put(&parser->scratch, &parser->callers,
          position_key(parser->source_file, parser->source_line, parser->source_column),
          parser->caller);
}

static void parse_directive(PtxParser *parser) {
  if (ptx_accept_dotted(parser, "loc")) {
    parse_location(parser);
  } else if (ptx_accept_dotted(parser, "pragma")) {
    parser->no_unroll |= ptx_spells(parser->token.text, parser->token.length, "\"nounroll\"");
    ptx_skip_statement(parser);
  } else if (!ptx_parse_declaration(parser, ptx_accept_dotted(parser, "extern") ? PTX_EXTERN
                                                                                : PTX_INTERNAL)) {
    ptx_expected(parser, "a declaration or an instruction");
  }
}

// Stops at the end of the text, or at a '}' that it did not open. Scopes may be left open.
void ptx_parse_statements(PtxParser *parser) {
  uint32_t depth = parser->scopes.count;
  while (parser->token.kind != PTX_TOKEN_END) {
    const char *start = parser->token.text;
    Loc loc = ptx_here(parser);
    if (parser->token.kind == PTX_TOKEN_DOTTED) {
      parse_directive(parser);
    } else if (parser->token.kind == '}') {
      if (parser->scopes.count == depth) return;
      ptx_close_scope(parser);
      ptx_advance(parser);
    } else if (ptx_accept(parser, '{')) {
      ptx_open_scope(parser);
    } else if (ptx_accept(parser, '@')) {
      PtxOperand guard = parse_guard(parser);
      parse_instruction(parser, ptx_expect_name(parser), guard, start, loc);
    } else if (!ptx_accept(parser, ';')) {
      if (parser->token.kind != PTX_TOKEN_NAME) ptx_expected(parser, "an instruction");
      Atom word = ptx_expect_name(parser);
      if (ptx_accept(parser, ':'))
        parse_labelled(parser, word, loc);
      else
        parse_instruction(parser, word, (PtxOperand){0}, start, loc);
    }
  }
}
