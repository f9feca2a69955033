// The operation table, and the spelling of attributes.
#include "ir/op.h"

#include "ir/type.h"

enum {
  FLOATING = IR_TRAIT_FLOATING,
  PURE = IR_TRAIT_PURE,
  COMMUTES = IR_TRAIT_COMMUTES,
  READS = IR_TRAIT_READS,
  WRITES = IR_TRAIT_WRITES,
  ORDERS = IR_TRAIT_ORDERS,
  EFFECT = IR_TRAIT_EFFECT,
  CONVERGENT = IR_TRAIT_CONVERGENT,
  ENDS_BLOCK = IR_TRAIT_ENDS_BLOCK,
  HAS_IMM = IR_TRAIT_HAS_IMM,
};

// Families of attributes. An operation has at most one of those that set `mode`, and must spell it.
enum {
  A_INT_TEST = 1 << 0,
  A_FLOAT_TEST = 1 << 1,
  A_SIGNS = 1 << 2,
  A_SPACE = 1 << 3,
  A_ATOMIC = 1 << 4,
  A_SPECIAL = 1 << 5,
  A_CLOCK = 1 << 6,
  A_VOTE = 1 << 7,
  A_SHUFFLE = 1 << 8,
  A_SHAPE = 1 << 9,
  A_ANY_MODE = (1 << 10) - 1,
  A_ROUNDING = 1 << 10,
  A_ORDER = 1 << 11,
  A_SCOPE = 1 << 12,
  A_CACHE = 1 << 13,
  A_ELEMENT = 1 << 14,
  A_ALIGN = 1 << 15,
  A_WRAP = 1 << 16,
  A_CLAMP = 1 << 17,
  A_FTZ = 1 << 18,
  A_CONTRACT = 1 << 19,
  A_APPROX = 1 << 20,
  A_VOLATILE = 1 << 21,
  A_INVARIANT = 1 << 22,
  A_CLOBBER = 1 << 23,
  A_ARRIVE = 1 << 24,
  A_COLUMNS = 1 << 25,
  A_ACCESS = A_ALIGN | A_VOLATILE | A_ORDER | A_SCOPE | A_CACHE,
};

const IrOpInfo ir_ops[IR_OP_COUNT] = {
#define OP(name, spelling, signature, traits, attributes) {spelling, signature, traits, attributes},
#include "ir/ops.def"
#undef OP
};

// `names` holds a word for each value of the field, in order; "-" stands for one with no spelling.
typedef struct FieldFamily {
  uint32_t family;
  uint8_t field;
  const char *names;
} FieldFamily;

#define FIELD(name) offsetof(IrOperation, name)

static const FieldFamily field_families[] = {
    {A_INT_TEST, FIELD(mode), "- eq sgt sge slt sle ne - - - ugt uge ult ule"},
    {A_FLOAT_TEST, FIELD(mode), "- eq gt ge lt le one ord uno ueq ugt uge ult ule ne"},
    {A_SIGNS, FIELD(mode), "uu su us ss"},
    {A_SPACE, FIELD(mode), "- - - - - - - - - - - global const - shared local"},
    {A_ATOMIC, FIELD(mode), "add smin smax umin umax and or xor exch inc dec"},
    {A_SPECIAL, FIELD(mode),
     "thread_x thread_y thread_z block_x block_y block_z block_size_x block_size_y block_size_z "
     "grid_size_x grid_size_y grid_size_z lane warp_slot processor processor_count "
     "dynamic_shared_size"},
    {A_CLOCK, FIELD(mode), "cycles nanoseconds"},
    {A_VOTE, FIELD(mode), "all any ballot count"},
    {A_SHUFFLE, FIELD(mode), "index up down xor"},
    {A_SHAPE, FIELD(mode),
     "m16n16k16 m32n8k16 m8n32k16 m16n16k8 m8n8k4 m8n8k16 m16n8k4 m16n8k8 m16n8k16 m16n8k32"},
    {A_ELEMENT, FIELD(element), "- f16 bf16 tf32 f32 f64 s8 u8 s32"},
    {A_ROUNDING, FIELD(rounding), "- rz rd ru"},
    {A_ORDER, FIELD(order), "- relaxed acquire release acq_rel seq_cst"},
    {A_SCOPE, FIELD(scope), "- block system"},
    {A_CACHE, FIELD(cache), "- ca cg cs lu cv wb wt"},
    {A_ALIGN, FIELD(align_log2),
     "- align2 align4 align8 align16 align32 align64 align128 align256 align512 align1024 "
     "align2048 align4096 align8192 align16384 align32768 align65536"},
};
_Static_assert(IR_GLOBAL_PTR == 11 && IR_LOCAL_PTR == 15, "A_SPACE's names follow the types");

static const struct {
  uint32_t family;
  uint16_t flag;
  const char *name;
} flag_names[] = {
    {A_WRAP, IR_NSW, "nsw"},
    {A_WRAP, IR_NUW, "nuw"},
    {A_CLAMP, IR_CLAMP, "clamp"},
    {A_APPROX, IR_APPROX, "approx"},
    {A_APPROX, IR_FAST, "fast"},
    {A_FTZ, IR_FTZ, "ftz"},
    {A_CONTRACT, IR_CONTRACT, "contract"},
    {A_VOLATILE, IR_VOLATILE, "volatile"},
    {A_INVARIANT, IR_INVARIANT, "invariant"},
    {A_CLOBBER, IR_CLOBBER, "clobber"},
    {A_ARRIVE, IR_ARRIVE, "arrive"},
    {A_COLUMNS, IR_COLUMNS, "col"},
    {A_COLUMNS, IR_COLUMNS_B, "col_b"},
};

typedef struct Word {
  const char *text;
  size_t length;
} Word;

static bool word_is(Word word, const char *text, size_t length) {
  return word.length == length && !memcmp(word.text, text, length);
}

// Empty if the value has no spelling.
static Word name_of_value(const char *names, unsigned value) {
  for (; value && names; value--) {
    names = strchr(names, ' ');
    if (names) names++;
  }
  return names && *names != '-' ? (Word){names, strcspn(names, " ")} : (Word){0};
}

static int value_of_name(const char *names, Word word) {
  for (int value = 0;; value++) {
    size_t length = strcspn(names, " ");
    if (*names != '-' && word_is(word, names, length)) return value;
    if (!names[length]) return -1;
    names += length + 1;
  }
}

// Returns the attribute's family, or 0.
static uint32_t apply_attribute(IrOperation *operation, Word word) {
  uint32_t allowed = ir_ops[operation->op].attributes;
  for (size_t i = 0; i < COUNT_OF(field_families); i++) {
    const FieldFamily *family = &field_families[i];
    int value = allowed & family->family ? value_of_name(family->names, word) : -1;
    if (value < 0) continue;
    ((uint8_t *)operation)[family->field] = (uint8_t)value;
    return family->family;
  }
  for (size_t i = 0; i < COUNT_OF(flag_names); i++) {
    const char *name = flag_names[i].name;
    if (!(allowed & flag_names[i].family) || !word_is(word, name, strlen(name))) continue;
    operation->flags |= flag_names[i].flag;
    return flag_names[i].family;
  }
  return 0;
}

static Word word_before_dot(const char *text, const char *end) {
  const char *dot = memchr(text, '.', (size_t)(end - text));
  return (Word){text, (size_t)((dot ? dot : end) - text)};
}

bool ir_parse_operation(const char *spelling, size_t length, IrOperation *operation) {
  const char *end = spelling + length;
  Word word = word_before_dot(spelling, end);
  unsigned op = IR_PHI;
  while (op < IR_OP_COUNT && !word_is(word, ir_ops[op].name, strlen(ir_ops[op].name))) op++;
  if (op == IR_OP_COUNT) return false;
  *operation = (IrOperation){(uint8_t)op};
  uint32_t spelled = 0;
  while (word.text + word.length < end) {
    word = word_before_dot(word.text + word.length + 1, end);
    uint32_t family = apply_attribute(operation, word);
    if (!family) return false;
    spelled |= family;
  }
  return !(ir_ops[op].attributes & A_ANY_MODE & ~spelled);
}

void ir_print_operation(Text *out, IrOperation operation) {
  text_put(out, ir_ops[operation.op].name);
  for (size_t i = 0; i < COUNT_OF(field_families); i++) {
    const FieldFamily *family = &field_families[i];
    if (!(ir_ops[operation.op].attributes & family->family)) continue;
    Word name = name_of_value(family->names, ((uint8_t *)&operation)[family->field]);
    if (!name.length) continue;
    text_char(out, '.');
    text_append(out, name.text, name.length);
  }
  for (size_t i = 0; i < COUNT_OF(flag_names); i++)
    if (operation.flags & flag_names[i].flag) text_format(out, ".%s", flag_names[i].name);
}

bool ir_operation_is_valid(IrOperation operation) {
  uint32_t allowed = ir_ops[operation.op].attributes;
  IrOperation accounted = {operation.op};
  for (size_t i = 0; allowed && i < COUNT_OF(field_families); i++) {
    const FieldFamily *family = &field_families[i];
    if (!(allowed & family->family)) continue;
    uint8_t value = ((uint8_t *)&operation)[family->field];
    bool needs_name = value || family->family & A_ANY_MODE;
    if (needs_name && !name_of_value(family->names, value).length) return false;
    ((uint8_t *)&accounted)[family->field] = value;
  }
  for (size_t i = 0; operation.flags && i < COUNT_OF(flag_names); i++)
    if (allowed & flag_names[i].family) accounted.flags |= operation.flags & flag_names[i].flag;
  return ir_same_operation(operation, accounted);
}
