// Sequences that hardware runs wrongly without a pause between their instructions. The rules follow
// LLVM's hazard recognizer. All but gfx1201's are checked at load, along every path.
#include <stdlib.h>

#include "rt/sim/amdgcn/pipeline.h"

typedef struct Span {
  AmdReg first;
  unsigned count;
} Span;

// A constant's number is no place, though a literal's lies just before v0.
static bool is_place(Span span) {
  return (amd_is_scalar_register(span.first) || amd_is_vector_register(span.first)) &&
         span.first != AMD_NULL;
}

static bool overlap(Span a, Span b) {
  return is_place(a) && is_place(b) && a.first < b.first + b.count && b.first < a.first + a.count;
}

static uint32_t flags_of(const Step *step) { return amd_ops[step->inst.op].flags; }
static AmdFormat format_of(const Step *step) { return amd_ops[step->inst.op].format; }
static bool is_valu(const Step *step) {
  return format_of(step) == AMD_VALU || format_of(step) == AMD_VOP3P;
}
static bool is_memory(const Step *step) {
  return format_of(step) == AMD_DS || format_of(step) == AMD_VMEM;
}
static Span result(const Step *step) { return (Span){step->inst.dst[0], step->result_dwords}; }
static Span source(const Step *step, unsigned i) {
  return (Span){step->inst.src[i], step->sources[i].dwords};
}

static bool swaps(const Step *step) {
  return step->inst.op == AMD_V_SWAP_B32 || step->inst.op == AMD_V_PERMLANE16_SWAP_B32 ||
         step->inst.op == AMD_V_PERMLANE32_SWAP_B32;
}

static bool keeps_result(const Step *step) {
  return flags_of(step) & AMD_READS_DST || step->inst.form == AMD_DPP ||
         (step->inst.form == AMD_SDWA && step->inst.sdwa.unused == AMD_UNUSED_PRESERVE);
}

static bool writes(const Step *step, Span span) {
  return overlap(result(step), span) || overlap((Span){step->inst.dst[1], 2}, span) ||
         (flags_of(step) & AMD_WRITES_EXEC && overlap((Span){AMD_EXEC, 2}, span)) ||
         (swaps(step) && overlap(source(step, 0), span));
}

// Whether `later` reads a scalar, or else a vector, register that `earlier` writes.
static bool feeds(const Step *earlier, const Step *later, bool scalar) {
  for (unsigned i = 0; i < 4; i++)
    if (later->sources[i].is_vector != scalar && writes(earlier, source(later, i))) return true;
  if (scalar) return flags_of(later) & AMD_READS_VCC && writes(earlier, (Span){AMD_VCC, 2});
  return keeps_result(later) && writes(earlier, result(later));
}

// ---- CDNA: how many wait states must lie between two instructions

static unsigned after_matrix(AmdChip chip, const Step *earlier, const Step *later) {
  AmdOp op = earlier->inst.op;
  unsigned passes = amdsim_matrix_passes(chip, op);
  bool doubles = op == AMD_V_MFMA_F64_16X16X4_F64, singles = op == AMD_V_MFMA_F32_16X16X4_F32 ||
                                                             op == AMD_V_MFMA_F32_32X32X2_F32 ||
                                                             op == AMD_V_MFMA_F32_4X4X1_16B_F32;
  bool xdl = !doubles && !singles, slower = chip == AMD_GFX950 && xdl && passes > 2;
  unsigned complete = passes + (singles && chip != AMD_GFX90A ? 2 : 3) + slower;
  if (flags_of(later) & AMD_MATRIX) {
    if (writes(earlier, source(later, 0)) || writes(earlier, source(later, 1))) return complete;
    if (!writes(earlier, source(later, 2))) return 0;
    bool chained = later->inst.src[2] == earlier->inst.dst[0] &&
                   later->result_dwords == earlier->result_dwords;
    if (chained) return chip != AMD_GFX90A && passes == 2 ? 2 : 0;
    return passes + (doubles || (xdl && chip != AMD_GFX90A));
  }
  if (!is_valu(later) && !is_memory(later)) return 0;
  if (feeds(earlier, later, false)) return doubles && is_memory(later) ? 18 : complete;
  if (writes(earlier, result(later))) return doubles ? 11 : complete;
  bool reads_late = xdl || (singles && chip == AMD_GFX90A);
  return reads_late && writes(later, source(earlier, 2)) ? passes - 1 : 0;
}

static bool writes_part_of_register(const AmdInst *inst) {
  if (inst->form == AMD_SDWA) return inst->sdwa.dst != AMD_DWORD;
  return inst->op == AMD_V_FMA_MIXHI_F16 ||
         (amd_ops[inst->op].format == AMD_VALU && inst->op_sel & 8);
}

static unsigned after_valu(AmdChip chip, const Step *earlier, const Step *later) {
  AmdOp op = later->inst.op;
  bool newer = chip != AMD_GFX90A, valu = is_valu(later), dpp = later->inst.form == AMD_DPP;
  bool selects_lane = op == AMD_V_READLANE_B32 || op == AMD_V_WRITELANE_B32;
  bool crosses = valu && flags_of(later) & AMD_CROSS_LANE, matrix = flags_of(later) & AMD_MATRIX;
  bool exec = writes(earlier, (Span){AMD_EXEC, 2});
  bool scalar = feeds(earlier, later, true), vector = feeds(earlier, later, false);
  bool dot = flags_of(earlier) & AMD_DOT, same = earlier->inst.op == op;
  const struct {
    bool applies;
    unsigned states;
  } rules[] = {
      {scalar && format_of(later) == AMD_VMEM, 5},
      {exec && dpp, 5},
      {selects_lane && writes(earlier, source(later, 1)), 4},
      {flags_of(later) & AMD_READS_VCC && valu && writes(earlier, (Span){AMD_VCC, 2}), 4},
      {exec && (matrix || (newer && crosses)), 4},
      {dot && same && (writes(earlier, source(later, 0)) || writes(earlier, source(later, 1))), 3},
      {dot && !same && !matrix && (vector || writes(earlier, result(later))), 3},
      {vector && (dpp || (matrix && !dot) || (crosses && swaps(later))), 2},
      {newer && scalar && valu, 2},
      {newer && crosses && op != AMD_V_WRITELANE_B32 && writes(earlier, source(later, 0)), 1},
      {newer && vector && valu && flags_of(earlier) & AMD_TRANS && !(flags_of(later) & AMD_TRANS),
       1},
      {newer && vector && valu && writes_part_of_register(&earlier->inst), 1},
  };
  for (unsigned i = 0; i < COUNT_OF(rules); i++)
    if (rules[i].applies) return rules[i].states;
  return 0;
}

static unsigned cdna_wait_states(AmdChip chip, const Step *earlier, const Step *later) {
  if (flags_of(earlier) & AMD_MATRIX) return after_matrix(chip, earlier, later);
  if (is_valu(earlier)) return after_valu(chip, earlier, later);
  bool wide_store = format_of(earlier) == AMD_VMEM && earlier->sources[1].dwords > 2 &&
                    (earlier->inst.form != AMD_BUFFER || earlier->sources[2].is_constant);
  if (wide_store && is_valu(later) && writes(later, source(earlier, 1)))
    return chip == AMD_GFX90A ? 1 : 2;
  bool same_register = !((earlier->inst.imm ^ later->inst.imm) & 63);
  bool uses_register = later->inst.op == AMD_S_GETREG_B32 || later->inst.op == AMD_S_SETREG_B32;
  return earlier->inst.op == AMD_S_SETREG_B32 && uses_register && same_register ? 2 : 0;
}

// ---- The walk back from each instruction

enum { LONGEST_CDNA_RULE = 20, TRANS_DISTANCE = 8 };
#define NO_STEP UINT32_MAX

typedef struct Node {
  uint32_t first_branch, next_branch; // lists of the branches to a step
  uint32_t walk, distances; // the last to come by, and a bit for each distance at which it did
} Node;

typedef struct Checker {
  const SimModule *module;
  AmdChip chip;
  Node *nodes;
  const Step *later;
  SimFault *fault;
  struct {
    uint32_t step, distance;
  } * stack;
  uint32_t depth, walk;
} Checker;

static bool report(Checker *c, const Step *earlier, const char *relation, unsigned states) {
  char first[256], second[256];
  amdsim_describe(c->module, earlier, first, sizeof first);
  amdsim_describe(c->module, c->later, second, sizeof second);
  if (states)
    sim_fault_set(c->fault, SIM_INVALID_IMAGE, "hazard: %s needs %u wait states after %s", second,
                  states, first);
  else if (earlier == c->later)
    sim_fault_set(c->fault, SIM_INVALID_IMAGE, "hazard: %s %s", second, relation);
  else
    sim_fault_set(c->fault, SIM_INVALID_IMAGE, "hazard: %s %s %s", second, relation, first);
  return false;
}

static void visit(Checker *c, uint32_t index, unsigned distance) {
  Node *node = &c->nodes[index];
  if (node->walk != c->walk) node->walk = c->walk, node->distances = 0;
  if (node->distances >> distance & 1) return;
  node->distances |= 1u << distance;
  c->stack[c->depth].step = index, c->stack[c->depth++].distance = distance;
}

static void visit_predecessors(Checker *c, uint32_t index, unsigned distance) {
  AmdOp op = index ? c->module->steps[index - 1].inst.op : AMD_S_ENDPGM;
  if (op != AMD_S_ENDPGM && op != AMD_S_BRANCH && op != AMD_S_SETPC_B64 && op != AMD_S_SWAPPC_B64)
    visit(c, index - 1, distance);
  for (uint32_t branch = c->nodes[index].first_branch; branch != NO_STEP;
       branch = c->nodes[branch].next_branch)
    visit(c, branch, distance);
}

// Judges one earlier instruction, and returns the distance beyond it or one of these.
typedef int Crossing(Checker *c, const Step *earlier, unsigned distance);
enum { OUT_OF_REACH = -1, REPORTED = -2 };

static int cross_cdna(Checker *c, const Step *earlier, unsigned distance) {
  bool may_reach = distance < 5 || flags_of(earlier) & AMD_MATRIX;
  unsigned needed = may_reach ? cdna_wait_states(c->chip, earlier, c->later) : 0;
  if (distance < needed) return report(c, earlier, NULL, needed), REPORTED;
  distance += earlier->inst.op == AMD_S_NOP ? (earlier->inst.imm & 15) + 1 : 1;
  return distance < LONGEST_CDNA_RULE ? (int)distance : OUT_OF_REACH;
}

// RDNA: v_cmpx before a permlane, or a WMMA before one that multiplies its result.
static int cross_to_last_valu(Checker *c, const Step *earlier, unsigned distance) {
  const Step *later = c->later;
  bool matrix = flags_of(later) & AMD_MATRIX;
  if (!is_valu(earlier) || (earlier->inst.op == AMD_V_NOP && !matrix)) return (int)distance;
  bool feeds_product = writes(earlier, source(later, 0)) || writes(earlier, source(later, 1));
  if (matrix ? flags_of(earlier) & AMD_MATRIX && feeds_product
             : flags_of(earlier) & AMD_WRITES_EXEC)
    return report(c, earlier, "needs a vector instruction after", 0), REPORTED;
  return OUT_OF_REACH;
}

// gfx1100. The distance counts vector instructions, plus TRANS_DISTANCE for a transcendental one.
static int cross_to_trans(Checker *c, const Step *earlier, unsigned distance) {
  bool waits =
      earlier->inst.op == AMD_S_WAITCNT_DEPCTR && !(earlier->inst.imm & AMD_DEPCTR_VA_VDST);
  if (waits || is_memory(earlier) || format_of(earlier) == AMD_CACHE) return OUT_OF_REACH;
  if (!is_valu(earlier) || earlier->inst.form == AMD_DUAL_SECOND) return (int)distance;
  if (flags_of(earlier) & AMD_TRANS && feeds(earlier, c->later, false))
    return report(c, earlier, "needs a wait for va_vdst after", 0), REPORTED;
  distance += 1 + (flags_of(earlier) & AMD_TRANS ? TRANS_DISTANCE : 0);
  return distance % TRANS_DISTANCE > 5 || distance / TRANS_DISTANCE > 1 ? OUT_OF_REACH
                                                                        : (int)distance;
}

static bool walk_back(Checker *c, Crossing *cross) {
  c->walk++;
  visit_predecessors(
      c, (uint32_t)(c->later - c->module->steps) - (c->later->inst.form == AMD_DUAL_SECOND), 0);
  while (c->depth) {
    uint32_t at = c->stack[--c->depth].step;
    int distance = cross(c, &c->module->steps[at], c->stack[c->depth].distance);
    if (distance == REPORTED) return false;
    if (distance != OUT_OF_REACH) visit_predecessors(c, at, distance);
  }
  return true;
}

static bool check_paths(Checker *c) {
  const Step *step = c->later;
  if (amd_is_cdna(c->chip))
    return !(is_valu(step) || is_memory(step) || format_of(step) == AMD_SOPK) ||
           walk_back(c, cross_cdna);
  bool permutes =
      step->inst.op >= AMD_V_PERMLANE16_B32 && step->inst.op <= AMD_V_PERMLANEX16_VAR_B32;
  if ((permutes || flags_of(step) & AMD_MATRIX) && !walk_back(c, cross_to_last_valu)) return false;
  return c->chip != AMD_GFX1100 || !is_valu(step) || walk_back(c, cross_to_trans);
}

// With XNACK, a page fault replays a whole run of scalar or vector memory instructions.
static bool check_clause(Checker *c) {
  const Step *last = c->later, *first = last;
  if (format_of(last) != AMD_SMEM && format_of(last) != AMD_VMEM) return true;
  while (first > c->module->steps && last - first < 4 && format_of(first - 1) == format_of(last) &&
         c->nodes[first - c->module->steps].first_branch == NO_STEP)
    first--;
  bool loaded = false;
  for (const Step *step = first; step < last; step++) loaded |= step->result_dwords;
  for (const Step *step = first; step <= last && loaded; step++)
    for (unsigned i = 0; i < 4; i++)
      if (writes(last, source(step, i)) || (step == first && writes(step, source(step, i))))
        return report(c, step == last ? first : step, "could not be replayed in one clause with",
                      0);
  return true;
}

// Faults of single instructions.
static bool check_alone(Checker *c) {
  const Step *step = c->later;
  AmdOp op = step->inst.op;
  bool multiplies_64 = op == AMD_V_MAD_U64_U32 || op == AMD_V_MAD_I64_I32;
  bool guarded = (c->chip == AMD_GFX1100 && multiplies_64) ||
                 (flags_of(step) & AMD_MATRIX && !amd_is_cdna(c->chip));
  for (unsigned i = 0; i < 2 && guarded; i++)
    if (overlap(result(step), source(step, i)))
      return report(c, step, "overwrites a source too early", 0);
  bool shifts_64 = op >= AMD_V_LSHLREV_B64 && op <= AMD_V_ASHRREV_I64;
  const Source *amount = &step->sources[0];
  if (c->chip == AMD_GFX90A && shifts_64 && amount->is_vector && amount->index % 8 == 7 &&
      amount->index + 1u == c->module->rows && amount->index != 255)
    return report(c, step, "has its shift amount in the last register of the wave", 0);
  return true;
}

bool amdsim_check_hazards(const SimModule *module, SimFault *fault) {
  size_t count = module->step_count;
  Checker c = {module, module->image.chip, malloc((count + 1) * sizeof(Node)), .fault = fault};
  c.stack = malloc((count + 1) * LONGEST_CDNA_RULE * sizeof *c.stack);
  bool sound = c.nodes && c.stack;
  if (sound)
    memset(c.nodes, 0xff, count * sizeof(Node));
  else
    sim_fault_set(fault, SIM_OUT_OF_MEMORY, "out of memory while loading a code object");
  for (uint32_t i = 0; i < count && sound; i++) {
    if (!(flags_of(&module->steps[i]) & AMD_BRANCHES)) continue;
    Node *target = &c.nodes[module->steps[i].target - module->steps];
    c.nodes[i].next_branch = target->first_branch, target->first_branch = i;
  }
  for (c.later = module->steps; sound && c.later < module->steps + count; c.later++)
    sound = check_alone(&c) && (!amd_is_cdna(c.chip) || check_clause(&c)) && check_paths(&c);
  free(c.nodes), free(c.stack);
  return sound;
}

// ---- gfx1201: once a vector instruction has read a pair of SGPRs, a new value in either must be
// waited for with s_wait_alu. That has no bound in distance, so it is followed as the wave runs.

static SgprSet sgprs_of(AmdReg reg, unsigned count) {
  return reg < AMD_M0 ? (SgprSet)low_bits(count) << reg : 0;
}

static SgprSet sgprs_written(const Step *step) {
  return sgprs_of(step->inst.dst[0], step->result_dwords) | sgprs_of(step->inst.dst[1], 1);
}

static SgprSet sgprs_read(const Step *step) {
  SgprSet read = step->inst.form == AMD_DUAL_FIRST ? sgprs_read(step + 1) : 0;
  for (unsigned i = 0; i < 3; i++) read |= sgprs_of(step->inst.src[i], step->sources[i].dwords);
  if (flags_of(step) & AMD_READS_VCC) read |= sgprs_of(AMD_VCC, 1);
  return flags_of(step) & AMD_READS_DST ? read | sgprs_written(step) : read;
}

const char *amdsim_track_sgprs(SgprWrites *state, const Step *step) {
  const SgprSet vcc = sgprs_of(AMD_VCC, 2), even = (SgprSet)-1 / 3;
  SgprSet read = sgprs_read(step), written = sgprs_written(step);
  if (step->inst.op == AMD_S_WAITCNT_DEPCTR) {
    if (!(step->inst.imm & AMD_DEPCTR_SA_SDST)) state->by_scalar = 0;
    if (!(step->inst.imm & AMD_DEPCTR_VA_VCC)) state->by_vector &= ~vcc;
    if (!(step->inst.imm & AMD_DEPCTR_VA_SDST)) state->by_vector &= vcc;
    return NULL;
  }
  // A scalar load waits for all such writes. Flat, global and scratch accesses wait for their own.
  if (format_of(step) == AMD_VMEM || !(read | written)) return NULL;
  if (format_of(step) == AMD_SMEM) {
    state->by_scalar = state->by_vector = 0;
    return NULL;
  }
  bool valu = is_valu(step);
  // A scalar read waits for the vector unit's writes by itself.
  if (!valu && read & state->tracked & vcc) state->by_vector &= ~vcc;
  if (!valu && read & state->tracked & ~vcc) state->by_vector &= vcc;
  if (read & state->by_scalar) return "hazard: a scalar write of its SGPR needs s_wait_alu";
  if (read & state->by_vector) return "hazard: a vector write of its SGPR needs s_wait_alu";
  if (valu) state->tracked |= ((read | read >> 1) & even) * 3;
  if (written & vcc) state->by_scalar &= ~vcc, state->by_vector &= ~vcc;
  *(valu ? &state->by_vector : &state->by_scalar) |= written & state->tracked;
  return NULL;
}
