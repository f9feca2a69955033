// Keeps short local arrays in registers although their indices vary: an access chooses among the
// few places that it can mean, which is much quicker than scratch memory.
#include "be_amdgcn/legal/legal.h"
#include "ir/analysis.h"
#include "ir/ssa.h"

enum { MAX_WORDS = 16, MAX_CHOICES = 8 };

typedef struct Arrays {
  IrFunction *fn;
  Arena arena;
  IrUses uses;
  IrRef *owner; // by value: the alloca that a pointer is into, or that an access is to
  VEC(IrRef) reached;
  IrSsa ssa;
} Arrays;

// The words at which an access can start.
typedef struct Choices {
  unsigned first, step, count, words;
} Choices;

static IrType accessed_type(const IrFunction *fn, const IrInst *access) {
  return access->op == IR_STORE ? ir_arg_inst(fn, access, 1)->type : access->type;
}

// The count is 0 if the access is not of whole words within the array.
static Choices choices_of(const IrFunction *fn, const IrInst *access, uint64_t size) {
  unsigned bytes = ir_bytes(accessed_type(fn, access)), step = 1u << access->align_log2;
  if (bytes % 4 || step < 4 || bytes > size ||
      ir_traits(access) & (IR_TRAIT_EFFECT | IR_TRAIT_ORDERS))
    return (Choices){0};
  uint64_t offset = 0;
  const IrInst *pointer = ir_arg_inst(fn, access, 0);
  for (; pointer->op == IR_PTRADD && ir_arg_inst(fn, pointer, 1)->op == IR_CONST;
       pointer = ir_arg_inst(fn, pointer, 0))
    offset += (uint64_t)ir_signed_value(ir_arg_inst(fn, pointer, 1));
  if (pointer->op == IR_ALLOCA)
    return (Choices){(unsigned)offset / 4, 1, offset % 4 == 0 && offset <= size - bytes, bytes / 4};
  return (Choices){0, step / 4, (unsigned)(size - bytes) / step + 1, bytes / 4};
}

// Follows the array's address to all its uses, and returns whether they allow it.
static bool claim(Arrays *a, IrRef array) {
  const IrFunction *fn = a->fn;
  const IrInst *alloca = ir_inst(fn, array);
  a->reached.count = 0;
  VEC_PUSH(&a->arena, a->reached, a->owner[array] = array);
  for (uint32_t next = 0; next < a->reached.count; next++) {
    IrRef ref = a->reached.items[next];
    uint8_t op = ir_inst(fn, ref)->op;
    if (op == IR_LOAD || op == IR_ICMP) continue;
    for (uint32_t i = a->uses.first[ref]; i < a->uses.first[ref + 1]; i++) {
      IrRef user = a->uses.users[i];
      const IrInst *inst = ir_inst(fn, user);
      if (inst->op == IR_LOAD || (inst->op == IR_STORE && inst->args[1] != ref)) {
        unsigned count = choices_of(fn, inst, alloca->imm).count;
        if (!count || count > MAX_CHOICES || (count > 1 && inst->align_log2 > alloca->align_log2))
          return false;
      } else if (inst->op != IR_PTRADD && inst->op != IR_PHI && inst->op != IR_SELECT &&
                 inst->op != IR_ICMP) {
        return false;
      }
      if (a->owner[user] && a->owner[user] != array) return false;
      if (!a->owner[user]) VEC_PUSH(&a->arena, a->reached, user);
      a->owner[user] = array;
    }
  }
  // Pointers that could also be into something else keep it in memory, as does ordering them, since
  // the offset before the start would be the greatest.
  VEC_EACH (ref, a->reached) {
    const IrInst *inst = ir_inst(fn, *ref);
    if (inst->op != IR_PHI && inst->op != IR_SELECT && inst->op != IR_ICMP) continue;
    if (inst->op == IR_ICMP && inst->mode != IR_EQ && inst->mode != IR_NE) return false;
    for (uint32_t i = inst->op == IR_SELECT; i < inst->arg_count; i++)
      if (a->owner[inst->args[i]] != array && ir_arg_inst(fn, inst, i)->op != IR_UNDEF)
        return false;
  }
  return true;
}

static void replace_access(Arrays *a, IrRef ref) {
  IrFunction *fn = a->fn;
  const IrInst *access = ir_inst(fn, ref);
  IrBuilder b = ir_builder_before(fn, ref);
  Choices choices = choices_of(fn, access, ir_inst(fn, a->owner[ref])->imm);
  IrType type = ir_vector(IR_I32, choices.words);
  IrRef offset = ir_bitcast(&b, ir_arg(fn, access, 0), IR_I32), words[MAX_WORDS];
  IrRef stored = access->op == IR_STORE ? ir_bitcast(&b, ir_arg(fn, access, 1), type) : 0;
  for (unsigned choice = 0; choice < choices.count; choice++) {
    unsigned start = choices.first + choice * choices.step;
    IrRef here = ir_compare(&b, IR_EQ, offset, ir_const(fn, IR_I32, 4 * start));
    for (unsigned i = 0; i < choices.words; i++) {
      uint32_t variable = a->owner[ref] * MAX_WORDS + start + i;
      IrRef old = ir_ssa_read(&a->ssa, variable, IR_I32, b.block);
      if (!stored) {
        words[i] = choice ? ir_select(&b, here, old, words[i]) : old;
        continue;
      }
      IrRef word = choices.words > 1 ? ir_extract(&b, stored, i) : stored;
      ir_ssa_write(&a->ssa, variable, b.block,
                   choices.count > 1 ? ir_select(&b, here, word, old) : word);
    }
  }
  if (stored) {
    ir_remove(fn, ref);
    return;
  }
  IrRef loaded = choices.words > 1
                     ? ir_build(&b, (IrOperation){IR_BUILD}, type, choices.words, words)
                     : *words;
  ir_replace(fn, ref, ir_bitcast(&b, loaded, access->type));
}

void legal_keep_arrays_in_registers(IrFunction *fn) {
  Arrays a = {fn, compilation_scratch(fn->module->compilation)};
  a.ssa = (IrSsa){.fn = fn, .arena = &a.arena};
  uint32_t count = fn->value_count;
  BitSet kept = bitset_new(&a.arena, count);
  IR_EACH_INST (ref, fn, 0) {
    if (ir_inst(fn, ref)->op != IR_ALLOCA || ir_inst(fn, ref)->imm > 4 * MAX_WORDS) continue;
    if (!a.owner) a.owner = ARENA_ARRAY(&a.arena, IrRef, count), a.uses = ir_uses(&a.arena, fn);
    if (claim(&a, ref)) bitset_add(kept, ref);
  }
  for (IrBlockId id = 0; a.owner && id < fn->blocks.count; id++)
    IR_EACH_INST (ref, fn, id) {
      uint8_t op = ir_inst(fn, ref)->op;
      if ((op == IR_LOAD || op == IR_STORE) && bitset_has(kept, a.owner[ref]))
        replace_access(&a, ref);
    }
  ir_ssa_finish(&a.ssa);
  // What is left of its pointers is offsets.
  BITSET_EACH (array, kept) ir_replace(fn, array, ir_const(fn, IR_LOCAL_PTR, 0));
  arena_clear(&a.arena);
}
