// The tables of opcodes, suffixes and types: decoding a mnemonic, and checking operands against it.
#include <stdlib.h>

#include "ptx/parser.h"

#define TYPE_INFO(name, spelling, bits, kind, elements)                                            \
  [PTX_##name] = {spelling, bits, PTX_KIND_##kind, elements},
const PtxTypeInfo ptx_types[PTX_TYPE_COUNT] = {{"", 0, PTX_KIND_BITS, 1}, PTX_TYPES(TYPE_INFO)};

// The classes as the tables spell them.
enum {
  ROUNDING = PTX_CLASS_ROUNDING,
  FLOAT = PTX_CLASS_FLOAT,
  CARRY = PTX_CLASS_CARRY,
  PART = PTX_CLASS_PART,
  COMPARE = PTX_CLASS_COMPARE,
  TEST = PTX_CLASS_TEST,
  OPERATION = PTX_CLASS_OPERATION,
  SHIFT = PTX_CLASS_SHIFT,
  PERMUTE = PTX_CLASS_PERMUTE,
  ORDER = PTX_CLASS_ORDER,
  SCOPE = PTX_CLASS_SCOPE,
  CACHE = PTX_CLASS_CACHE,
  UNIFORM = PTX_CLASS_UNIFORM,
  LANES = PTX_CLASS_LANES,
  BARRIER = PTX_CLASS_BARRIER,
  MATRIX = PTX_CLASS_MATRIX,
  GEOMETRY = PTX_CLASS_GEOMETRY,
  SPACE = PTX_CLASS_SPACE,
  VECTOR = PTX_CLASS_VECTOR,
};

// Text is held in place, so that the tables need no relocation when a program starts.
static const struct {
  char spelling[26];
  uint8_t least_types, most_types;
  char operands[8];
  uint32_t classes;
} opcodes[PTX_OPCODE_COUNT] = {
#define PTX_OPCODE(name, ...) [PTX_##name] = {__VA_ARGS__},
#include "ptx/opcodes.def"
};

static const struct {
  char spelling[20];
  uint32_t classes;
} modifiers[PTX_MODIFIER_COUNT] = {
#define PTX_MODIFIER(name, ...) [PTX_MOD_##name] = {__VA_ARGS__},
#include "ptx/modifiers.def"
};

// Other spellings, which may imply a modifier.
static const struct {
  char spelling[24];
  PtxOpcode opcode;
  PtxModifier implied;
} synonyms[] = {
    {"bar.arrive", PTX_BARRIER_ARRIVE, PTX_MOD_ALIGNED},
    {"bar.cta.arrive", PTX_BARRIER_ARRIVE, PTX_MOD_ALIGNED},
    {"bar.cta.red", PTX_BARRIER_RED, PTX_MOD_ALIGNED},
    {"bar.cta.sync", PTX_BARRIER_SYNC, PTX_MOD_ALIGNED},
    {"bar.red", PTX_BARRIER_RED, PTX_MOD_ALIGNED},
    {"bar.sync", PTX_BARRIER_SYNC, PTX_MOD_ALIGNED},
    {"barrier.cta.arrive", PTX_BARRIER_ARRIVE},
    {"barrier.cta.red", PTX_BARRIER_RED},
    {"barrier.cta.sync", PTX_BARRIER_SYNC},
    {"match.sync.all", PTX_MATCH_ALL},
    {"match.sync.any", PTX_MATCH_ANY},
    {"shfl.bfly.sync", PTX_SHFL, PTX_MOD_BFLY},
    {"shfl.down.sync", PTX_SHFL, PTX_MOD_DOWN},
    {"shfl.idx.sync", PTX_SHFL, PTX_MOD_IDX},
    {"shfl.up.sync", PTX_SHFL, PTX_MOD_UP},
    {"vote.all.sync", PTX_VOTE, PTX_MOD_ALL},
    {"vote.any.sync", PTX_VOTE, PTX_MOD_ANY},
    {"vote.ballot.sync", PTX_VOTE, PTX_MOD_BALLOT},
    {"vote.uni.sync", PTX_VOTE, PTX_MOD_UNI},
};

PtxModifier ptx_modifier(const PtxInstruction *instruction, PtxClass class_) {
  for (unsigned i = 0; i < PTX_MAX_MODIFIERS; i++)
    if (modifiers[instruction->modifiers[i]].classes & class_) return instruction->modifiers[i];
  return PTX_MOD_NONE;
}

PtxType ptx_type_named(const char *text, size_t length) {
  for (PtxType type = PTX_PRED; type < PTX_TYPE_COUNT; type++)
    if (ptx_spells(text, length, ptx_types[type].spelling)) return type;
  return PTX_NO_TYPE;
}

PtxSpace ptx_space_named(const char *text, size_t length) {
  static const struct {
    char spelling[16];
    PtxSpace space;
  } spaces[] = {{"global", PTX_GLOBAL},      {"shared", PTX_SHARED},    {"shared::cta", PTX_SHARED},
                {"local", PTX_LOCAL},        {"const", PTX_CONST},      {"param", PTX_PARAM},
                {"param::entry", PTX_PARAM}, {"param::func", PTX_PARAM}};
  for (unsigned i = 0; i < COUNT_OF(spaces); i++)
    if (ptx_spells(text, length, spaces[i].spelling)) return spaces[i].space;
  return PTX_GENERIC;
}

uint32_t ptx_vector_named(const char *text, size_t length) {
  return length == 2 && text[0] == 'v' && strchr("248", text[1]) ? text[1] - '0' : 0;
}

static bool read_shape(const char *text, size_t length, uint16_t shape[3]) {
  const char *end = text + length;
  for (unsigned i = 0; i < 3 && text < end; i++) {
    if (*text != "mnk"[i] || text[1] < '1' || text[1] > '9') return false;
    char *after;
    unsigned long extent = strtoul(text + 1, &after, 10);
    if (extent > 256) return false;
    shape[i] = (uint16_t)extent;
    text = after;
  }
  return text == end;
}

// Puts `value` in the first zero of a list.
static bool append(uint8_t *list, size_t size, unsigned value) {
  uint8_t *vacant = memchr(list, 0, size);
  if (vacant) *vacant = (uint8_t)value;
  return vacant != NULL;
}

static bool add_suffix(PtxInstruction *instruction, const char *text, size_t length) {
  uint32_t classes = opcodes[instruction->opcode].classes;
  PtxType type = ptx_type_named(text, length);
  if (type) return append(instruction->types, PTX_MAX_TYPES, type);
  PtxSpace space = ptx_space_named(text, length);
  if (space) return classes & SPACE && append(instruction->spaces, 2, space);
  if (ptx_vector_named(text, length)) {
    instruction->vector = (uint8_t)ptx_vector_named(text, length);
    return classes & VECTOR;
  }
  for (PtxModifier modifier = 1; modifier < PTX_MODIFIER_COUNT; modifier++)
    if (ptx_spells(text, length, modifiers[modifier].spelling))
      return classes & modifiers[modifier].classes &&
             append(instruction->modifiers, PTX_MAX_MODIFIERS, modifier);
  return classes & MATRIX && read_shape(text, length, instruction->shape);
}

// The length of `spelling` if the mnemonic starts with those whole words, or else zero.
static size_t prefix_length(const char *mnemonic, const char *spelling) {
  size_t length = 0;
  while (spelling[length] && spelling[length] == mnemonic[length]) length++;
  return !spelling[length] && (!mnemonic[length] || mnemonic[length] == '.') ? length : 0;
}

void ptx_decode_mnemonic(const char *mnemonic, PtxInstruction *instruction) {
  size_t longest = 0;
  for (PtxOpcode opcode = 1; opcode < PTX_OPCODE_COUNT; opcode++) {
    size_t length = prefix_length(mnemonic, opcodes[opcode].spelling);
    if (length <= longest) continue;
    longest = length;
    instruction->opcode = opcode;
  }
  for (unsigned i = 0; i < COUNT_OF(synonyms) && !longest; i++) {
    longest = prefix_length(mnemonic, synonyms[i].spelling);
    if (!longest) continue;
    instruction->opcode = synonyms[i].opcode;
    instruction->modifiers[0] = synonyms[i].implied;
  }
  instruction->vector = 1;
  for (const char *at = mnemonic + longest; instruction->opcode && *at;) {
    size_t length = strcspn(++at, ".");
    if (!add_suffix(instruction, at, length)) instruction->opcode = PTX_UNKNOWN;
    at += length;
  }
}

static bool is_destination(const PtxOperand *operand) {
  return !operand->negated &&
         (operand->kind == PTX_OPERAND_REGISTER || operand->kind == PTX_OPERAND_ARGUMENT ||
          operand->kind == PTX_OPERAND_SINK || operand->kind == PTX_OPERAND_NAME);
}

static bool is_source(const PtxOperand *operand) {
  return operand->kind != PTX_OPERAND_SINK && operand->kind < PTX_OPERAND_ADDRESS;
}

static bool is_one_or_group(const PtxOperand *operand, PtxOperandKind group,
                            bool (*fits)(const PtxOperand *)) {
  if (operand->kind != group) return fits(operand);
  for (uint32_t i = 0; i < operand->count; i++)
    if (!fits(&operand->elements[i])) return false;
  return operand->count > 0;
}

// What the operand should have been, or null if it fits its letter in opcodes.def.
static const char *misfit(const PtxOperand *operand, char letter) {
  switch (letter) {
  case 'd': return is_destination(operand) ? NULL : "a register";
  case 'D':
    return is_one_or_group(operand, PTX_OPERAND_VECTOR, is_destination) ? NULL : "registers";
  case 'p': return is_one_or_group(operand, PTX_OPERAND_PAIR, is_destination) ? NULL : "a register";
  case 's': return is_source(operand) ? NULL : "a register or a constant";
  case 'S': return is_one_or_group(operand, PTX_OPERAND_VECTOR, is_source) ? NULL : "values";
  case 'a': return operand->kind == PTX_OPERAND_ADDRESS ? NULL : "an address in brackets";
  case 'l': return operand->kind == PTX_OPERAND_NAME ? NULL : "a label"; // not yet resolved
  default: return NULL;
  }
}

void ptx_check_instruction(Compilation *compilation, const PtxInstruction *instruction) {
  if (instruction->opcode == PTX_UNKNOWN) return;
  const char *name = atom_text(compilation, instruction->mnemonic);
  Loc loc = instruction->loc;
  size_t type_count = strnlen((const char *)instruction->types, PTX_MAX_TYPES);
  if (type_count < opcodes[instruction->opcode].least_types)
    diag_fatal(compilation, loc, "PTX instruction '%s' lacks a type", name);
  if (type_count > opcodes[instruction->opcode].most_types)
    diag_fatal(compilation, loc, "PTX instruction '%s' has too many types", name);

  const char *letter = opcodes[instruction->opcode].operands;
  if (instruction->operand_count < strcspn(letter, "|"))
    diag_fatal(compilation, loc, "too few operands for PTX instruction '%s'", name);
  for (uint32_t i = 0; i < instruction->operand_count; i++, letter++) {
    letter += *letter == '|';
    if (!*letter) diag_fatal(compilation, loc, "too many operands for PTX instruction '%s'", name);
    const PtxOperand *operand = &instruction->operands[i];
    const char *wanted = misfit(operand, *letter);
    if (wanted) diag_fatal(compilation, loc, "operand %u of '%s' must be %s", i + 1, name, wanted);
    bool is_data = (*letter == 'D' || *letter == 'S') &&
                   opcodes[instruction->opcode].classes & VECTOR &&
                   (instruction->opcode != PTX_MOV || instruction->vector > 1);
    uint32_t count = operand->kind == PTX_OPERAND_VECTOR ? operand->count : 1;
    if (is_data && count != instruction->vector && i < 3)
      diag_fatal(compilation, loc, "operand %u of '%s' must have %u element%s", i + 1, name,
                 instruction->vector, instruction->vector == 1 ? "" : "s");
  }
}
