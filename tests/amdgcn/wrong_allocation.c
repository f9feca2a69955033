// Gives the allocation checker small functions with right and with wrong registers.
#include <stdio.h>

#include "be_amdgcn/allocate/allocate.h"

typedef struct Case {
  const char *name;
  bool loops;
  MirBank bank;
  AmdReg second; // the register of a short-lived value; a long-lived one is in v0
} Case;

static void add_edge(MirFunction *fn, uint32_t from, uint32_t to, bool linear, bool logical) {
  if (linear) VEC_PUSH(fn->arena, mir_block(fn, to)->preds, from);
  if (logical) VEC_PUSH(fn->arena, mir_block(fn, to)->logical_preds, from);
}

static void add_move(MirFunction *fn, uint32_t block, MirWord to, MirWord from) {
  mir_insert(fn, block, NULL,
             mir_new_unary(fn, AMD_V_MOV_B32, (MirOperand){&to, 1}, (MirOperand){&from, 1}));
}

// Block 0 makes the long-lived value, and block 1 the other. The first is read before that in block
// 1, which loops, or else in block 2, which the threads that ran block 1 do not run.
static void check(Compilation *compilation, void *user) {
  const Case *c = user;
  AmdModule module = {compilation, &compilation->arena, ir_module_new(compilation), AMD_GFX942};
  AmdRoutine routine = {ir_function_new(module.ir, atom_of(compilation, "f"), IR_VOID, 0)};
  MirFunction fn;
  mir_init(&fn, module.arena, &module, &routine);
  for (unsigned i = 0; i < 3; i++) VEC_PUSH(fn.arena, fn.blocks, {0});
  add_edge(&fn, 0, 1, true, true);
  add_edge(&fn, 1, 2, true, c->loops);
  add_edge(&fn, c->loops, c->loops ? 1 : 2, c->loops, true);
  MirWord first = mir_word(&fn, c->bank), second = mir_word(&fn, c->bank),
          copy = mir_word(&fn, c->bank);
  add_move(&fn, 0, first, mir_constant(&fn, 1));
  add_move(&fn, c->loops ? 1 : 2, copy, first);
  add_move(&fn, 1, second, mir_constant(&fn, 2));
  Allocation allocation = {ARENA_ARRAY(fn.arena, uint32_t, fn.words.count),
                           ARENA_ARRAY(fn.arena, MirWord, fn.words.count)};
  for (MirWord word = 0; word < fn.words.count; word++) allocation.values[word] = word;
  allocation.places[first] = AMD_V0;
  allocation.places[second] = c->second;
  allocation.places[copy] = AMD_V0 + 9;
  allocate_check(&fn, &allocation);
}

int main(void) {
  Case cases[] = {{"apart", true, MIR_VECTOR, AMD_V0 + 1},
                  {"clobbered in the loop", true, MIR_VECTOR, AMD_V0},
                  {"shared by two arms", false, MIR_VECTOR, AMD_V0},
                  {"a whole-wave value shared by two arms", false, MIR_WHOLE, AMD_V0}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Compilation compilation;
    compilation_init(&compilation, NULL);
    printf("%s: %s\n", cases[i].name,
           compilation_run(&compilation, check, &cases[i]) ? "accepted" : "refused");
    compilation_free(&compilation);
  }
  return 0;
}
