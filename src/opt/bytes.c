// Turns a tree of shifts, masks and ors that only moves whole bytes into permutations: packing four
// bytes takes three of them in place of ten instructions, and reversing a word takes one.
#include "opt/context.h"
#include "opt/facts.h"

enum { MAX_DEPTH = 7, WORD_BYTES = 4 };

typedef struct Byte {
  IrRef source; // an i32; 0 for a byte that is zero
  unsigned index;
} Byte;

typedef struct Word {
  Byte bytes[WORD_BYTES];
  unsigned cost; // the instructions that serve only to make it
} Word;

typedef struct Tracer {
  IrFunction *fn;
  const uint32_t *use_counts;
  uint32_t value_count;
  OptFacts facts;
} Tracer;

static Word trace(Tracer *t, IrRef ref, unsigned depth);

static Word as_leaf(Tracer *t, IrRef ref) {
  Word word = {0};
  uint64_t zeros = opt_fact(&t->facts, ref).zeros;
  for (unsigned i = 0; i < WORD_BYTES; i++)
    if ((uint8_t)(zeros >> 8 * i) != 0xff) word.bytes[i] = (Byte){ref, i};
  return word;
}

static bool trace_or(Tracer *t, const IrInst *inst, unsigned depth, Word *word) {
  *word = trace(t, ir_arg(t->fn, inst, 0), depth + 1);
  Word other = trace(t, ir_arg(t->fn, inst, 1), depth + 1);
  for (unsigned i = 0; i < WORD_BYTES; i++) {
    if (word->bytes[i].source && other.bytes[i].source) return false;
    if (other.bytes[i].source) word->bytes[i] = other.bytes[i];
  }
  word->cost += other.cost;
  return true;
}

static bool keep_bytes(Word *word, uint64_t mask) {
  for (unsigned i = 0; i < WORD_BYTES; i++, mask >>= 8) {
    if (!(uint8_t)mask) word->bytes[i] = (Byte){0};
    if (word->bytes[i].source && (uint8_t)mask != 0xff) return false;
  }
  return true;
}

// Returns false if the instruction does more than move bytes.
static bool trace_operation(Tracer *t, const IrInst *inst, unsigned depth, Word *word) {
  if (inst->op == IR_OR) return trace_or(t, inst, depth, word);
  if (inst->op != IR_AND && inst->op != IR_SHL && inst->op != IR_LSHR) return false;
  const IrInst *constant = ir_arg_inst(t->fn, inst, 1);
  if (constant->op != IR_CONST) return false;
  Word from = *word = trace(t, ir_arg(t->fn, inst, 0), depth + 1);
  if (inst->op == IR_AND) return keep_bytes(word, constant->imm);
  if (constant->imm % 8 || constant->imm >= 32) return false;
  for (unsigned i = 0, by = (unsigned)constant->imm / 8; i < WORD_BYTES; i++) {
    unsigned place = inst->op == IR_SHL ? i - by : i + by;
    word->bytes[i] = place < WORD_BYTES ? from.bytes[place] : (Byte){0};
  }
  return true;
}

static Word trace(Tracer *t, IrRef ref, unsigned depth) {
  Word word;
  bool is_own = !depth || (ref < t->value_count && t->use_counts[ref] == 1);
  if (!is_own || depth == MAX_DEPTH || !trace_operation(t, ir_inst(t->fn, ref), depth, &word))
    return as_leaf(t, ref);
  word.cost++;
  return word;
}

// The distinct sources, with 0 among them if a zero byte has to come from a constant.
static unsigned list_sources(Tracer *t, Word *word, IrRef sources[WORD_BYTES]) {
  Byte zero = {0};
  for (unsigned i = 0; i < WORD_BYTES; i++)
    if (word->bytes[i].source && !as_leaf(t, word->bytes[i].source).bytes[3].source)
      zero = (Byte){word->bytes[i].source, 3};
  unsigned count = 0;
  for (Byte *byte = word->bytes; byte < word->bytes + WORD_BYTES; byte++) {
    if (!byte->source) *byte = zero;
    unsigned at = 0;
    while (at < count && sources[at] != byte->source) at++;
    if (at == count) sources[count++] = byte->source;
  }
  return count;
}

// Each permutation puts one more source's bytes in their places.
static IrRef permute(IrBuilder *b, Word word, const IrRef *sources, unsigned count) {
  IrRef zero = ir_const(b->fn, IR_I32, 0), result = sources[0] ? sources[0] : zero;
  for (unsigned next = count > 1; next < count; next++) {
    uint64_t selector = 0;
    for (unsigned i = 0; i < WORD_BYTES; i++) {
      Byte byte = word.bytes[i];
      selector |= (byte.source == sources[next] ? WORD_BYTES + byte.index
                   : next > 1                   ? i
                                                : byte.index)
                  << 4 * i;
    }
    result = IR_BUILD_OP(b, (IrOperation){IR_PRMT}, IR_I32, result,
                         sources[next] ? sources[next] : zero, ir_const(b->fn, IR_I32, selector));
  }
  return result;
}

static bool rewrite(Tracer *t, IrRef ref, unsigned permute_cost) {
  Word word = trace(t, ref, 0);
  if (word.cost < 3) return false;
  IrRef sources[WORD_BYTES];
  unsigned count = list_sources(t, &word, sources);
  if (word.cost <= permute_cost * MAX_OF(count - 1, 1)) return false;
  IrBuilder b = ir_builder_before(t->fn, ref);
  ir_replace(t->fn, ref, permute(&b, word, sources, count));
  return true;
}

// Going backwards meets a tree's root first. What is made of its parts afterwards is unused.
bool opt_bytes(Opt *opt) {
  IrFunction *fn = opt->fn;
  Tracer t = {fn, NULL, fn->value_count, {fn, opt->scratch}};
  bool changed = false;
  for (IrBlockId block = fn->blocks.count; block-- > 0;)
    for (IrRef ref = ir_block(fn, block)->last, prev; ref; ref = prev) {
      const IrInst *inst = ir_inst(fn, ref);
      prev = inst->prev;
      if (inst->op != IR_OR || inst->type != IR_I32) continue;
      if (!t.use_counts) t.use_counts = ir_use_counts(opt->scratch, fn);
      changed |= rewrite(&t, ref, opt->tuning->permute_cost);
    }
  return changed;
}
