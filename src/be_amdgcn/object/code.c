// Turns one function's instructions into words, and makes its branches reach their targets.
#include "base/map.h"
#include "be_amdgcn/object/writer.h"

// A branch reaches 128 KB. One that goes further than half of that hops from one island of s_branch
// instructions to the next, which needs no register and leaves room for the islands themselves.
enum { BRANCH_REACH = 128 << 10, FAR = 64 << 10, ISLAND_SPACING = 32 << 10 };

typedef struct Island {
  uint32_t before; // the instruction that it precedes
  uint32_t start;  // its first hop's index in the new function
  VEC(uint32_t) targets;
} Island;

typedef struct Chain {
  Arena *arena;
  const AmdCode *code;
  VEC(Island) islands;
  Map hops;        // island and target to the hop's place in the island, from 1
  uint32_t *moved; // each instruction's index in the new function
} Chain;

static bool is_branch(const AmdInst *inst) { return amd_ops[inst->op].flags & AMD_BRANCHES; }

static int64_t branch_distance(const AmdCode *code, uint32_t index) {
  return (int64_t)code->offsets[code->function.insts[index].imm] - code->offsets[index + 1];
}

static bool is_far(const AmdCode *code, uint32_t index) {
  return is_branch(&code->function.insts[index]) &&
         (uint64_t)(branch_distance(code, index) + FAR) > 2 * FAR;
}

// The island that comes next on the way to `target` from just after the first `passed` islands, or
// null if the target comes first.
static Island *next_island(Chain *chain, uint32_t passed, uint32_t target, bool forward) {
  if (passed == (forward ? chain->islands.count : 0)) return NULL;
  Island *island = &chain->islands.items[passed - !forward];
  return forward == (island->before <= target) ? island : NULL;
}

static Island *island_after(Chain *chain, Island *island, uint32_t target) {
  bool forward = island->before <= target;
  return next_island(chain, (uint32_t)(island - chain->islands.items) + forward, target, forward);
}

static uint64_t *hop_slot(Chain *chain, const Island *island, uint32_t target) {
  return map_slot(chain->arena, &chain->hops, (uint64_t)island->before << 32 | target);
}

static int32_t destination(Chain *chain, const Island *island, uint32_t target) {
  return (int32_t)(island ? island->start + *hop_slot(chain, island, target) - 1
                          : chain->moved[target]);
}

static Island *first_island(Chain *chain, uint32_t index) {
  if (!is_far(chain->code, index)) return NULL;
  uint32_t passed = 0, target = chain->code->function.insts[index].imm;
  while (passed < chain->islands.count && chain->islands.items[passed].before <= index) passed++;
  return next_island(chain, passed, target, target > index);
}

static void plan_islands(Chain *chain) {
  const AmdFunction *function = &chain->code->function;
  for (uint32_t i = 0, last = 0; i < function->inst_count; i++) {
    // Islands must not split a dual-issue pair or a clause of memory instructions.
    AmdFormat format = amd_ops[function->insts[i].op].format;
    if (chain->code->offsets[i] - last < ISLAND_SPACING || format == AMD_SMEM || format >= AMD_DS ||
        function->insts[i].form == AMD_DUAL_SECOND)
      continue;
    VEC_PUSH(chain->arena, chain->islands, (Island){.before = i});
    last = chain->code->offsets[i];
  }
  for (uint32_t i = 0; i < function->inst_count; i++) {
    uint32_t target = function->insts[i].imm;
    for (Island *island = first_island(chain, i); island && !*hop_slot(chain, island, target);
         island = island_after(chain, island, target)) {
      VEC_PUSH(chain->arena, island->targets, target);
      *hop_slot(chain, island, target) = island->targets.count;
    }
  }
}

static AmdFunction chain_far_branches(Arena *arena, const AmdCode *code) {
  AmdFunction function = code->function;
  Chain chain = {arena, code, .moved = ARENA_ARRAY(arena, uint32_t, function.inst_count + 1)};
  plan_islands(&chain);
  for (uint32_t i = 0, next = 0, passed = 0; i <= function.inst_count; i++) {
    Island *island = next_island(&chain, passed, i, true);
    if (island) island->start = next + 1, next += island->targets.count + 1, passed++;
    chain.moved[i] = next++;
  }

  AmdInst *insts = ARENA_ARRAY(arena, AmdInst, chain.moved[function.inst_count]);
  for (uint32_t i = 0; i < function.inst_count; i++) {
    AmdInst *inst = &insts[chain.moved[i]];
    *inst = function.insts[i];
    if (is_branch(inst)) inst->imm = destination(&chain, first_island(&chain, i), inst->imm);
  }
  VEC_EACH (island, chain.islands) {
    AmdInst hop = amd_inst(AMD_S_BRANCH, AMD_PLAIN);
    hop.imm = (int32_t)chain.moved[island->before];
    insts[island->start - 1] = hop;
    for (uint32_t i = 0; i < island->targets.count; i++) {
      uint32_t target = island->targets.items[i];
      hop.imm = destination(&chain, island_after(&chain, island, target), target);
      insts[island->start + i] = hop;
    }
  }
  AmdCodeReference *references = ARENA_ARRAY(arena, AmdCodeReference, function.reference_count);
  for (uint32_t i = 0; i < function.reference_count; i++) {
    references[i] = function.references[i];
    references[i].inst = chain.moved[references[i].inst];
    references[i].getpc = chain.moved[references[i].getpc];
  }
  if (function.origins) {
    AmdOrigin *origins = ARENA_ARRAY(arena, AmdOrigin, chain.moved[function.inst_count]);
    for (uint32_t i = 0; i < function.inst_count; i++)
      origins[chain.moved[i]] = function.origins[i];
    function.origins = origins;
  }
  function.insts = insts;
  function.inst_count = chain.moved[function.inst_count];
  function.references = references;
  return function;
}

static AmdCode encode(Compilation *compilation, Arena *arena, AmdChip chip, AmdFunction function) {
  size_t slots = (size_t)function.inst_count + 1;
  AmdCode code = {function, arena_take(arena, slots * sizeof(uint32_t)),
                  arena_take(arena, slots * AMD_MAX_INST_WORDS * sizeof(uint32_t))};
  uint32_t length = 0;
  for (uint32_t i = 0; i < function.inst_count; i++) {
    AmdInst plain;
    const AmdInst *inst = &function.insts[i];
    if (is_branch(inst)) {
      DIAG_REQUIRE(compilation, function.loc, (uint32_t)inst->imm <= function.inst_count);
      plain = amd_inst(inst->op, AMD_PLAIN), inst = &plain;
    }
    const char *fault = amd_check(chip, inst);
    if (fault) {
      Text text = {.arena = arena};
      amd_print(&text, chip, inst, NULL);
      diag_fatal(compilation, function.loc, "internal compiler error: %s: '%s' in %s for %s", fault,
                 text_string(&text), function.name, amd_chips[chip].name);
    }
    code.offsets[i] = length * 4;
    length += amd_encode(chip, inst, code.words + length);
  }
  code.offsets[function.inst_count] = length * 4;
  return code;
}

AmdCode amd_assemble(Compilation *compilation, Arena *arena, AmdChip chip,
                     const AmdFunction *function) {
  AmdCode code = encode(compilation, arena, chip, *function);
  if (amd_code_size(&code) > BRANCH_REACH)
    code = encode(compilation, arena, chip, chain_far_branches(arena, &code));
  for (uint32_t i = 0; i < code.function.inst_count; i++) {
    if (!is_branch(&code.function.insts[i])) continue;
    int64_t distance = branch_distance(&code, i);
    if (distance < -BRANCH_REACH || distance >= BRANCH_REACH)
      diag_fatal(compilation, function->loc, "'%s' is too large: a branch spans more than %d bytes",
                 function->name, BRANCH_REACH);
    code.words[code.offsets[i] / 4] |= (uint16_t)(distance / 4);
  }
  return code;
}

AmdPadding amd_text_padding(AmdChip chip) {
  uint32_t words[AMD_MAX_INST_WORDS];
  AmdInst filler = amd_inst(amd_is_cdna(chip) ? AMD_S_NOP : AMD_S_CODE_END, AMD_PLAIN);
  amd_encode(chip, &filler, words);
  return amd_is_cdna(chip) ? (AmdPadding){64, *words, 256} : (AmdPadding){128, *words, 96};
}
