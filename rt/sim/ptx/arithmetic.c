// Decodes the instructions that compute a value from others in the same lane. Each has its meaning
// in a lane function, and the common ones also have a row kernel, which is much quicker.
#include <stdio.h>

#include "rt/sim/float.h"
#include "rt/sim/ptx/decode.h"

// The types of the result and the sources, a letter each: T and S are the instruction's first and
// second; W is T, but twice as wide with .wide; u is 32 bits; p is a predicate.
typedef struct Form {
  const char *types;
  LaneFunction *on_integers, *on_floats;
} Form;

#define EITHER sim_ptx_integer, sim_ptx_float
#define ON_FLOATS NULL, sim_ptx_float
#define ON_ANY(function) function, function

static const Form forms[PTX_OPCODE_COUNT] = {
    [PTX_ABS] = {"TT", EITHER},
    [PTX_ADD] = {"TTT", EITHER},
    [PTX_ADDC] = {"TTT", sim_ptx_integer},
    [PTX_COPYSIGN] = {"TTT", ON_FLOATS},
    [PTX_COS] = {"TT", ON_FLOATS},
    [PTX_DIV] = {"TTT", EITHER},
    [PTX_DP2A] = {"uuuu", sim_ptx_dot_product},
    [PTX_DP4A] = {"uuuu", sim_ptx_dot_product},
    [PTX_EX2] = {"TT", ON_FLOATS},
    [PTX_FMA] = {"TTTT", ON_FLOATS},
    [PTX_LG2] = {"TT", ON_FLOATS},
    [PTX_MAD] = {"WTTW", EITHER},
    [PTX_MAD24] = {"uuuu", sim_ptx_integer},
    [PTX_MADC] = {"TTTT", sim_ptx_integer},
    [PTX_MAX] = {"TTTT", EITHER},
    [PTX_MIN] = {"TTTT", EITHER},
    [PTX_MUL] = {"WTT", EITHER},
    [PTX_MUL24] = {"uuu", sim_ptx_integer},
    [PTX_NEG] = {"TT", EITHER},
    [PTX_RCP] = {"TT", ON_FLOATS},
    [PTX_REM] = {"TTT", sim_ptx_integer},
    [PTX_RSQRT] = {"TT", ON_FLOATS},
    [PTX_SAD] = {"TTTT", sim_ptx_integer},
    [PTX_SIN] = {"TT", ON_FLOATS},
    [PTX_SQRT] = {"TT", ON_FLOATS},
    [PTX_SUB] = {"TTT", EITHER},
    [PTX_SUBC] = {"TTT", sim_ptx_integer},
    [PTX_TANH] = {"TT", ON_FLOATS},

    [PTX_AND] = {"TTT", sim_ptx_bits},
    [PTX_BFE] = {"TTuu", sim_ptx_bits},
    [PTX_BFI] = {"TTTuu", sim_ptx_bits},
    [PTX_BFIND] = {"uT", sim_ptx_bits},
    [PTX_BMSK] = {"uuu", sim_ptx_bits},
    [PTX_BREV] = {"TT", sim_ptx_bits},
    [PTX_CLZ] = {"uT", sim_ptx_bits},
    [PTX_CNOT] = {"TT", sim_ptx_bits},
    [PTX_FNS] = {"uuuu", sim_ptx_bits},
    [PTX_LOP3] = {"uuuuu", sim_ptx_bits},
    [PTX_NOT] = {"TT", sim_ptx_bits},
    [PTX_OR] = {"TTT", sim_ptx_bits},
    [PTX_POPC] = {"uT", sim_ptx_bits},
    [PTX_PRMT] = {"uuuu", sim_ptx_bits},
    [PTX_SHF] = {"uuuu", sim_ptx_bits},
    [PTX_SHL] = {"TTu", sim_ptx_bits},
    [PTX_SHR] = {"TTu", sim_ptx_bits},
    [PTX_SZEXT] = {"uuu", sim_ptx_bits},
    [PTX_XOR] = {"TTT", sim_ptx_bits},

    [PTX_CVT] = {"TSS", ON_ANY(sim_ptx_convert)},
    [PTX_CVT_PACK] = {"uuuu", sim_ptx_convert_pack},
    [PTX_SELP] = {"TTTp", ON_ANY(sim_ptx_select)},
    [PTX_SET] = {"TSSp", ON_ANY(sim_ptx_compare)},
    [PTX_SETP] = {"pTTp", ON_ANY(sim_ptx_compare)},
    [PTX_SLCT] = {"TTTS", ON_ANY(sim_ptx_select)},
    [PTX_TESTP] = {"pT", NULL, sim_ptx_test_float},

#define VIDEO(name) [PTX_##name] = {"uuuu", sim_ptx_video}
#define PACKED_VIDEO(name)                                                                         \
  [PTX_##name##2] = {"uuuu", sim_ptx_video_packed}, [PTX_##name##4] = {"uuuu", sim_ptx_video_packed}
    VIDEO(VABSDIFF),
    VIDEO(VADD),
    VIDEO(VMAX),
    VIDEO(VMIN),
    VIDEO(VSET),
    VIDEO(VSHL),
    VIDEO(VSHR),
    VIDEO(VSUB),
    PACKED_VIDEO(VABSDIFF),
    PACKED_VIDEO(VADD),
    PACKED_VIDEO(VAVRG),
    PACKED_VIDEO(VMAX),
    PACKED_VIDEO(VMIN),
    PACKED_VIDEO(VSET),
    PACKED_VIDEO(VSUB),
};

void sim_ptx_each_lane(Warp *warp, const Op *op) {
  Frame *frame = warp->frame;
  uint64_t sources[4] = {0};
  EACH_LANE (lane, warp->lanes) {
    for (unsigned i = 0; i < op->count; i++) sources[i] = lane_read(frame, op->rows[1 + i], lane);
    lane_write(frame, op->rows[0], lane, op->lane_function(op, sources));
  }
}

PtxType sim_ptx_operand_type(const PtxInstruction *instruction, unsigned index) {
  const char *letters = forms[instruction->opcode].types;
  char letter = letters[MIN_OF(index, strlen(letters) - 1)];
  PtxType type = instruction->types[0];
  if (letter == 'W' && ptx_has(instruction, PTX_MOD_WIDE))
    return type_bits(type) == 16 ? PTX_B32 : PTX_B64;
  if (letter == 'S') return instruction->types[1];
  return letter == 'u' ? PTX_B32 : letter == 'p' ? PTX_PRED : type;
}

SimRounding sim_ptx_rounding(const PtxInstruction *instruction) {
  switch (ptx_modifier(instruction, PTX_CLASS_ROUNDING)) {
  case PTX_MOD_RZ:
  case PTX_MOD_RZI: return SIM_ROUND_ZERO;
  case PTX_MOD_RM:
  case PTX_MOD_RMI: return SIM_ROUND_DOWN;
  case PTX_MOD_RP:
  case PTX_MOD_RPI: return SIM_ROUND_UP;
  case PTX_MOD_RNA: return SIM_ROUND_AWAY;
  default: return SIM_ROUND_NEAREST;
  }
}

Op sim_ptx_describe_arithmetic(const PtxInstruction *instruction, unsigned source_count) {
  const Form *form = &forms[instruction->opcode];
  Op op = {OP_ACTION, .type = instruction->types[0], .action = sim_ptx_each_lane};
  op.source_type = instruction->types[1] ? instruction->types[1] : op.type;
  op.mode = ptx_modifier(instruction, PTX_CLASS_PART | PTX_CLASS_COMPARE | PTX_CLASS_TEST |
                                          PTX_CLASS_PERMUTE | PTX_CLASS_SHIFT);
  op.rounding = sim_ptx_rounding(instruction);
  op.flush = ptx_has(instruction, PTX_MOD_FTZ);
  op.saturate = ptx_has(instruction, PTX_MOD_SAT);
  op.count = source_count;
  op.source = instruction;
  op.lane_function = is_float(op.type) ? form->on_floats : form->on_integers;
  return op;
}

// setp.CMP.OP is a plain comparison and then an operation on predicates.
static bool decode_combined_comparison(Decoder *decoder, const Row *rows) {
  Compilation *compilation = &decoder->module->compilation;
  static const char *const operations[] = {"and.pred", "or.pred", "xor.pred"};
  const char *mnemonic = atom_text(compilation, decoder->instruction->mnemonic);
  for (unsigned i = 0; i < COUNT_OF(operations); i++) {
    char word[8], plain[64];
    int length =
        snprintf(word, sizeof word, ".%.*s", (int)strlen(operations[i]) - 4, operations[i]);
    const char *at = strstr(mnemonic, word);
    if (!at) continue;
    snprintf(plain, sizeof plain, "%.*s%s", (int)(at - mnemonic), mnemonic, at + length - 1);
    const char *comparison = atom_text(compilation, atom_of(compilation, plain));
    if (!sim_ptx_row_operation(decoder->module, comparison).kernel) return false;
    Row verdict = sim_ptx_temporary(decoder, false);
    sim_ptx_emit_rows(decoder, comparison, verdict, rows[1], rows[2]);
    sim_ptx_emit_rows(decoder, operations[i], rows[0], verdict, rows[3]);
    return true;
  }
  return false;
}

bool sim_ptx_decode_arithmetic(Decoder *decoder) {
  const PtxInstruction *instruction = decoder->instruction;
  const PtxOperand *operands = decoder->operands;
  PtxOpcode opcode = instruction->opcode;
  if (!forms[opcode].types) return false;
  Op op = sim_ptx_describe_arithmetic(instruction, instruction->operand_count - 1);
  if (!op.lane_function || type_bits(op.type) > 64 || type_bits(op.source_type) > 64) return false;

  Row rows[5];
  for (unsigned i = 1; i <= op.count; i++)
    rows[i] = sim_ptx_source(decoder, &operands[i], sim_ptx_operand_type(instruction, i));
  if (opcode == PTX_ADDC || opcode == PTX_SUBC || opcode == PTX_MADC)
    rows[++op.count] = decoder->carry;
  if (op.lane_function == sim_ptx_video || op.lane_function == sim_ptx_video_packed)
    op.immediate = sim_ptx_decode_selectors(decoder);

  // A second result is worked out first, as the first may overwrite a source.
  bool is_pair = operands[0].kind == PTX_OPERAND_PAIR;
  Row second = 0;
  if (is_pair || ptx_has(instruction, PTX_MOD_CC)) {
    Op other = op;
    other.second = true;
    rows[0] = second = sim_ptx_temporary(decoder, false);
    sim_ptx_emit(decoder, other, rows, 1 + op.count);
  }

  rows[0] = sim_ptx_result(decoder, element_of(operands, 0), sim_ptx_operand_type(instruction, 0));
  const char *mnemonic = atom_text(&decoder->module->compilation, instruction->mnemonic);
  bool has_third_extreme = (opcode == PTX_MIN || opcode == PTX_MAX) && op.count == 3;
  Op quick = sim_ptx_row_operation(decoder->module, mnemonic);
  if (quick.kernel && !has_third_extreme)
    EMIT(decoder, quick, rows[0], rows[1], rows[MIN_OF(op.count, 2)], rows[MIN_OF(op.count, 3)]);
  else if (opcode != PTX_SETP || op.count != 3 || !decode_combined_comparison(decoder, rows))
    sim_ptx_emit(decoder, op, rows, 1 + op.count);

  if (second)
    sim_ptx_emit_move(decoder,
                      is_pair ? sim_ptx_result(decoder, &operands[0].elements[1], PTX_PRED)
                              : decoder->carry,
                      second);
  return true;
}
