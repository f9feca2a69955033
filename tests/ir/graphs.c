// Compares dominators, post-dominators and loops with their definitions, on random graphs.
#include <stdio.h>

#include "ir/analysis.h"
#include "ir/build.h"

static IrFunction *random_function(IrModule *module, uint64_t seed) {
  IrFunction *fn = ir_function_new(module, ir_fresh_name(module, "f"), IR_VOID, 0);
  uint32_t count = 2 + seed % 14;
  for (uint32_t i = 0; i < count; i++) ir_block_new(fn);
  IR_EACH_BLOCK (id, fn) {
    uint64_t bits = hash_mix(hash_mix(seed, 1), id);
    IrBuilder b = {fn, id};
    IrBlockId first = 1 + (bits >> 8) % (count - 1), second = 1 + (bits >> 24) % (count - 1);
    if (bits % 8 == 0)
      ir_return(&b, 0);
    else
      ir_branch(&b, ir_undef(fn, IR_I1), first, bits % 8 < 3 ? first : second);
  }
  ir_order_blocks(fn);
  return fn;
}

// The blocks on paths from `from` that never enter `avoided`.
static uint32_t reachable(const IrFunction *fn, IrBlockId from, IrBlockId avoided, uint32_t seen) {
  if (from == avoided || seen >> from & 1) return seen;
  seen |= 1u << from;
  for (unsigned i = 0; i < ir_block(fn, from)->succ_count; i++)
    seen = reachable(fn, ir_block(fn, from)->succs[i], avoided, seen);
  return seen;
}

// The blocks that leave the function, or from which nothing does.
static uint32_t ends_of(const IrFunction *fn) {
  uint32_t exits = 0, ends = 0;
  IR_EACH_BLOCK (id, fn) exits |= (uint32_t)!ir_block(fn, id)->succ_count << id;
  IR_EACH_BLOCK (id, fn) ends |= (uint32_t) !(reachable(fn, id, IR_NO_BLOCK, 0) & exits) << id;
  return exits | ends;
}

static bool in_natural_loop(const IrFunction *fn, const IrDominators *dominators, IrBlockId header,
                            IrBlockId block) {
  VEC_EACH (pred, ir_block(fn, header)->preds)
    if (ir_dominates(dominators, header, *pred) &&
        (block == header || reachable(fn, block, header, 0) >> *pred & 1))
      return true;
  return false;
}

static void check_graphs(Compilation *compilation, void *user) {
  unsigned *differences = user;
  IrModule *module = ir_module_new(compilation);
  for (uint64_t seed = 0; seed < 5000; seed++) {
    const IrFunction *fn = random_function(module, seed);
    IrDominators before = ir_dominators(module->arena, fn),
                 after = ir_post_dominators(module->arena, fn);
    IrLoops loops = ir_loops(module->arena, fn, &before);
    uint32_t ends = ends_of(fn);
    IR_EACH_BLOCK (a, fn)
      IR_EACH_BLOCK (b, fn) {
        const IrLoop *loop = loops.of_block[a];
        bool in_loop = loop && loop->header == a && ir_loop_has(loop, b);
        bool post_dominates = a == b || !(reachable(fn, b, a, 0) & ends);
        *differences += ir_dominates(&before, a, b) == (reachable(fn, 0, a, 0) >> b & 1);
        *differences += ir_dominates(&after, a, b) != post_dominates;
        *differences += in_loop != in_natural_loop(fn, &before, a, b);
      }
  }
}

int main(void) {
  Compilation compilation;
  compilation_init(&compilation, NULL);
  unsigned differences = 0;
  bool finished = compilation_run(&compilation, check_graphs, &differences);
  compilation_free(&compilation);
  printf("%u differences\n", differences);
  return !finished || differences;
}
