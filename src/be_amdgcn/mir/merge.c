// Merges accesses that differ only in their offsets: bytes and halves into words, neighbours into
// one wider access, and any two of shared memory into one with two addresses. Loads move up to the
// first, and stores down to the last.
#include <stdlib.h>

#include "be_amdgcn/mir/mir.h"

enum { MAX_OPEN = 16, MAX_MEMBERS = 64, MAX_DISTANCE = 200 };

// Accesses that nothing keeps apart.
typedef struct Family {
  MirInst *members[MAX_MEMBERS];
  unsigned count;
} Family;

typedef struct Merger {
  MirFunction *fn;
  Family open[MAX_OPEN];
  unsigned open_count;
} Merger;

static bool stores(const MirInst *inst) { return mir_has(inst, AMD_STORES); }
static unsigned data_operand(const MirInst *inst) { return stores(inst) ? MIR_S1 : MIR_D0; }
static unsigned words_moved(const MirInst *inst) { return mir_size(inst, data_operand(inst)); }

// The same kind of access of so many words, or 0.
static AmdOp resized(AmdChip chip, const MirInst *inst, unsigned words) {
  AmdFormat format = mir_op_info(inst)->format;
  if (format == AMD_SMEM) {
    AmdOp op = words == 8 ? AMD_S_LOAD_B256 : words <= 4 ? AMD_S_LOAD_B32 + words - 1 : 0;
    return op && amd_has_op(chip, op) ? op : 0;
  }
  if (words > 4 || (format == AMD_DS && words == 3)) return 0;
  if (format == AMD_DS) return (stores(inst) ? AMD_DS_STORE_B32 : AMD_DS_LOAD_B32) + words - 1;
  return (stores(inst) ? AMD_STORE_B32 : AMD_LOAD_B32) + words - 1;
}

// The size of an access to a byte or a half, or 0.
static unsigned part_bytes(const MirInst *inst) {
  unsigned op = inst->hw.op;
  if (op == AMD_STORE_B8 || op == AMD_DS_STORE_B8) return 1;
  if (op == AMD_STORE_B16 || op == AMD_DS_STORE_B16) return 2;
  op -= mir_op_info(inst)->format == AMD_DS ? AMD_DS_LOAD_U8 : AMD_LOAD_U8;
  return op < 4 ? 1 + op / 2 : 0;
}

static int32_t bytes_moved(const MirInst *inst) {
  return (int32_t)(part_bytes(inst) ? part_bytes(inst) : 4 * words_moved(inst));
}

static bool can_merge(const Merger *m, const MirInst *inst) {
  return mir_has(inst, AMD_LOADS | AMD_STORES) && !(inst->flags & MIR_ORDERED) &&
         inst->hw.form != AMD_FLAT && words_moved(inst) &&
         (part_bytes(inst) || inst->hw.op == resized(m->fn->chip, inst, words_moved(inst)));
}

static bool same_operand(const MirInst *a, const MirInst *b, unsigned operand) {
  return mir_size(a, operand) == mir_size(b, operand) &&
         !memcmp(mir_words(a, operand), mir_words(b, operand),
                 mir_size(a, operand) * sizeof(MirWord));
}

static bool related(const MirInst *a, const MirInst *b) {
  return mir_op_info(a)->format == mir_op_info(b)->format && a->hw.form == b->hw.form &&
         stores(a) == stores(b) && a->hw.cache == b->hw.cache && a->spaces == b->spaces &&
         same_operand(a, b, MIR_S0) && same_operand(a, b, MIR_S2) &&
         (stores(a) || same_operand(a, b, MIR_S1));
}

static int by_offset(const void *left, const void *right) {
  const MirInst *a = *(MirInst *const *)left, *b = *(MirInst *const *)right;
  return a->hw.imm != b->hw.imm ? (a->hw.imm < b->hw.imm ? -1 : 1) : a->index < b->index ? -1 : 1;
}

static AmdAccess *chain_accesses(MirInst **run, unsigned count) {
  AmdAccess *first = NULL, **end = &first;
  for (unsigned i = 0; i < count; i++) {
    if (!run[i]->accesses) return NULL;
    for (*end = run[i]->accesses; *end;) end = &(*end)->next;
  }
  return first;
}

// One of the run takes over the data of all, and is returned.
static MirInst *join(MirFunction *fn, MirInst **run, unsigned count, AmdOp op) {
  MirWord data[8];
  MirInst *kept = run[0];
  unsigned words = 0, operand = data_operand(kept);
  for (unsigned i = 0; i < count; i++) {
    memcpy(data + words, mir_words(run[i], operand), words_moved(run[i]) * sizeof *data);
    words += words_moved(run[i]);
    if ((run[i]->index > kept->index) == stores(kept)) kept = run[i];
  }
  MirOperand operands[MIR_OPERAND_COUNT];
  mir_get_operands(kept, operands);
  operands[operand] = (MirOperand){data, words};
  if (amd_ops[op].flags & AMD_TWO_OFFSETS && stores(kept))
    operands[MIR_S1].count = words / 2,
    operands[MIR_S2] = (MirOperand){data + words / 2, words / 2};
  kept->hw.op = op;
  kept->hw.imm = run[0]->hw.imm;
  kept->alignment = run[0]->alignment;
  kept->accesses = chain_accesses(run, count);
  mir_set_operands(fn, kept, operands);
  for (unsigned i = 0; i < count; i++)
    if (run[i] != kept) mir_remove(fn, run[i]);
  return kept;
}

static MirInst *widen(MirFunction *fn, MirInst **run, unsigned available, unsigned *taken) {
  AmdOp best = 0;
  unsigned words = words_moved(run[0]);
  *taken = 1;
  for (unsigned i = 1;
       i < available && run[i]->hw.imm == run[0]->hw.imm + 4 * (int32_t)words && words < 8; i++) {
    words += words_moved(run[i]);
    AmdOp op = resized(fn->chip, run[0], words);
    if (op && (amd_ops[op].format != AMD_DS || 4 * words <= 1u << run[0]->alignment))
      best = op, *taken = i + 1;
  }
  return best ? join(fn, run, *taken, best) : run[0];
}

static MirWord compute(MirFunction *fn, MirInst *before, AmdOp op, MirWord result, MirWord a,
                       MirWord b, MirWord c) {
  MirOperand operands[MIR_OPERAND_COUNT] = {{&result, 1}, {0}, {&a, 1}, {&b, 1}, {&c, 1}};
  mir_insert(fn, before->block, before, mir_new(fn, op, operands))->loc = before->loc;
  return result;
}

// The word that the stores make together, computed before `last`.
static MirWord assemble(MirFunction *fn, MirInst **run, unsigned count, MirInst *last) {
  MirWord word = *mir_words(run[0], MIR_S1);
  for (unsigned i = 1; i < count; i++) {
    unsigned shift = 8 * (unsigned)(run[i]->hw.imm - run[0]->hw.imm);
    MirWord part = *mir_words(run[i], MIR_S1);
    uint32_t below = (uint32_t)low_bits(shift);
    if (mir_is_constant(fn, word) && mir_is_constant(fn, part))
      word =
          mir_constant(fn, (mir_info(fn, word)->bits & below) | mir_info(fn, part)->bits << shift);
    else
      word = compute(fn, last, AMD_V_PERM_B32, mir_word(fn, MIR_VECTOR), part, word,
                     mir_constant(fn, (0x03020100 & below) | 0x07060504u << shift));
  }
  return word;
}

// Joins bytes and halves that fill a word, or returns null. Only global memory takes any alignment.
static MirInst *fill_word(MirFunction *fn, MirInst **run, unsigned available, unsigned *taken) {
  int32_t bytes = 0;
  unsigned count = 0;
  MirInst *last = run[0];
  for (; count < available && bytes < 4 && run[count]->hw.imm == run[0]->hw.imm + bytes; count++) {
    bytes += bytes_moved(run[count]);
    if (run[count]->index > last->index) last = run[count];
  }
  if (bytes != 4 || (run[0]->hw.form != AMD_GLOBAL && run[0]->alignment < 2)) return NULL;
  MirWord word = stores(last) ? assemble(fn, run, count, last) : mir_word(fn, MIR_VECTOR);
  for (unsigned i = 0; i < count; i++) {
    MirInst *part = run[i];
    MirWord result = part->words[0];
    MirOperand operands[MIR_OPERAND_COUNT];
    mir_get_operands(part, operands);
    operands[data_operand(part)] = (MirOperand){&word, !i};
    mir_set_operands(fn, part, operands);
    if (stores(part)) continue;
    bool is_signed =
        (part->hw.op - (mir_op_info(part)->format == AMD_DS ? AMD_DS_LOAD_U8 : AMD_LOAD_U8)) % 2;
    compute(fn, part->next, is_signed ? AMD_V_BFE_I32 : AMD_V_BFE_U32, result, word,
            mir_constant(fn, 8 * (uint32_t)(part->hw.imm - run[0]->hw.imm)),
            mir_constant(fn, 8 * part_bytes(part)));
  }
  return join(fn, run, *taken = count, resized(fn->chip, last, 1));
}

// The pair's offsets have eight bits each, so far ones need an address of their own, which later
// pairs share.
typedef struct Rebased {
  MirInst *add;
  int32_t offset;
} Rebased;

static bool pair_up(MirFunction *fn, MirInst **two, unsigned remaining, const MirInst *earliest,
                    Rebased *base) {
  unsigned words = words_moved(two[0]);
  int32_t unit = 4 * (int32_t)words, first = two[0]->hw.imm, second = two[1]->hw.imm;
  if (words > 2 || words_moved(two[1]) != words || first == second || (second - first) % unit)
    return false;
  int32_t scale = (second - first) % (64 * unit) || (second / unit < 256) ? unit : 64 * unit;
  if ((second - first) / scale > 255) return false;
  bool reaches = first % scale == 0 && second / scale < 256;
  if (!reaches &&
      (!base->add || (first - base->offset) % scale || (second - base->offset) / scale > 255)) {
    if (remaining < 4) return false;
    MirWord sum = mir_word(fn, MIR_VECTOR), offset = mir_constant(fn, (uint32_t)first);
    MirOperand operands[MIR_OPERAND_COUNT] = {
        {&sum, 1}, {0}, {&offset, 1}, mir_operand(two[0], MIR_S0)};
    *base = (Rebased){
        mir_insert(fn, earliest->block, earliest->next, mir_new(fn, AMD_V_ADD_NC_U32, operands)),
        first};
    base->add->flags = MIR_INVARIANT;
  }
  static const uint16_t ops[2][2][2] = {
      {{AMD_DS_LOAD_2ADDR_B32, AMD_DS_LOAD_2ADDR_STRIDE64_B32},
       {AMD_DS_LOAD_2ADDR_B64, AMD_DS_LOAD_2ADDR_STRIDE64_B64}},
      {{AMD_DS_STORE_2ADDR_B32, AMD_DS_STORE_2ADDR_STRIDE64_B32},
       {AMD_DS_STORE_2ADDR_B64, AMD_DS_STORE_2ADDR_STRIDE64_B64}}};
  MirInst *pair = join(fn, two, 2, ops[stores(two[0])][words - 1][scale != unit]);
  int32_t start = reaches ? 0 : base->offset;
  if (!reaches) *mir_words(pair, MIR_S0) = base->add->words[0];
  pair->hw.imm = (first - start) / scale;
  pair->hw.offset1 = (uint8_t)((second - start) / scale);
  return true;
}

static void close_family(Merger *m, unsigned index) {
  Family *family = &m->open[index];
  MirInst **members = family->members;
  if (family->count > 1) {
    // A marker keeps the first one's place, whatever becomes of it.
    MirInst *marker =
        mir_insert(m->fn, members[0]->block, members[0], mir_new(m->fn, AMD_S_NOP, NULL));
    qsort(members, family->count, sizeof *members, by_offset);
    unsigned whole = 0, count = 0;
    for (unsigned i = 0, taken = 1; i < family->count; i += taken, taken = 1) {
      MirInst *word = part_bytes(members[i])
                          ? fill_word(m->fn, members + i, family->count - i, &taken)
                          : members[i];
      if (word) members[whole++] = word;
    }
    for (unsigned i = 0, taken; i < whole; i += taken)
      members[count++] = widen(m->fn, members + i, whole - i, &taken);
    Rebased base = {0};
    for (unsigned i = 0; i + 1 < count && mir_op_info(members[i])->format == AMD_DS; i++)
      i += pair_up(m->fn, members + i, count - i, marker, &base);
    mir_remove(m->fn, marker);
  }
  if (index != --m->open_count) *family = m->open[m->open_count];
}

static bool overlaps_member(const Family *family, const MirInst *inst) {
  for (unsigned i = 0; i < family->count; i++) {
    const MirInst *member = family->members[i];
    if (member->hw.imm < inst->hw.imm + bytes_moved(inst) &&
        inst->hw.imm < member->hw.imm + bytes_moved(member))
      return true;
  }
  return false;
}

static void visit(Merger *m, MirInst *inst) {
  bool candidate = can_merge(m, inst), writes = stores(inst) || inst->flags & MIR_ORDERED;
  if (!candidate && !inst->spaces && !mir_writes_exec(inst)) return;
  for (unsigned i = m->open_count; i--;) {
    const Family *family = &m->open[i];
    const MirInst *first = family->members[0];
    bool closes =
        candidate && related(first, inst)
            ? family->count == MAX_MEMBERS || inst->index - first->index > MAX_DISTANCE ||
                  (writes && overlaps_member(family, inst))
            : mir_writes_exec(inst) || (first->spaces & inst->spaces && (writes || stores(first)));
    if (closes) close_family(m, i);
  }
  if (!candidate) return;
  unsigned i = 0;
  while (i < m->open_count && !related(m->open[i].members[0], inst)) i++;
  if (i == MAX_OPEN) close_family(m, inst->index % MAX_OPEN), i--;
  if (i == m->open_count) m->open[m->open_count++].count = 0;
  m->open[i].members[m->open[i].count++] = inst;
}

void mir_merge_accesses(MirFunction *fn) {
  Merger *m = arena_take(fn->arena, sizeof *m);
  m->fn = fn, m->open_count = 0;
  MIR_EACH_BLOCK (id, fn) {
    uint32_t index = 0;
    MIR_EACH_INST (inst, fn, id) {
      inst->index = index++;
      visit(m, inst);
    }
    while (m->open_count) close_family(m, m->open_count - 1);
  }
}
