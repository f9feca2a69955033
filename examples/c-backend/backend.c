// A backend from Heddle's IR to portable C, which runs a kernel's threads one after another.
// Every value is an array of uint64_t, one a lane, holding the lane's bits.
#include <heddle_backend.h>

#include "ir/footprint.h"

static const char prelude[] =
    "#include <math.h>\n#include <stdint.h>\n#include <stdlib.h>\n#include <string.h>\n"
    "typedef uint64_t u64;\n"
    "static u64 special[12]; /* thread, block, block size, grid size */\n"
    "static inline int64_t sx(u64 x, int bits) { return (int64_t)(x << (64 - bits)) >> (64 - "
    "bits); }\n"
    "static inline float f32(u64 x) { uint32_t w = x; float f; memcpy(&f, &w, 4); return f; }\n"
    "static inline double f64(u64 x) { double d; memcpy(&d, &x, 8); return d; }\n"
    "static inline u64 of_f32(float f) { uint32_t w; memcpy(&w, &f, 4); return w; }\n"
    "static inline u64 of_f64(double d) { u64 x; memcpy(&x, &d, 8); return x; }\n"
    "#define ORDER(a, b) ((a) == (b) ? 1 : (a) > (b) ? 2 : (a) < (b) ? 4 : 8)\n";

// What each operation computes. $0 is an operand as a float or as unsigned, and #0 as signed.
// clang-format off
static const char *const formulas[IR_OP_COUNT] = {
  [IR_ADD] = "$0 + $1",  [IR_SUB] = "$0 - $1",  [IR_MUL] = "$0 * $1",
  [IR_AND] = "$0 & $1",  [IR_OR] = "$0 | $1",   [IR_XOR] = "$0 ^ $1",
  [IR_UDIV] = "$1 ? $0 / $1 : 0",               [IR_UREM] = "$1 ? $0 % $1 : 0",
  [IR_SDIV] = "#1 == -1 || !#1 ? -$0 : (u64)(#0 / #1)",
  [IR_SREM] = "#1 == -1 || !#1 ? 0 : #0 % #1",
  [IR_SHL] = "$1 < 64 ? $0 << $1 : 0",          [IR_LSHR] = "$1 < 64 ? $0 >> $1 : 0",
  [IR_ASHR] = "#0 >> ($1 < 63 ? $1 : 63)",      [IR_ABS] = "#0 < 0 ? -$0 : $0",
  [IR_SMIN] = "#0 < #1 ? $0 : $1",              [IR_SMAX] = "#0 > #1 ? $0 : $1",
  [IR_UMIN] = "$0 < $1 ? $0 : $1",              [IR_UMAX] = "$0 > $1 ? $0 : $1",
  [IR_FADD] = "$0 + $1", [IR_FSUB] = "$0 - $1", [IR_FMUL] = "$0 * $1", [IR_FDIV] = "$0 / $1",
  [IR_FNEG] = "-$0",     [IR_FABS] = "fabs($0)", [IR_SQRT] = "sqrt($0)",
  [IR_FMA] = "sizeof $0 == 4 ? fmaf($0, $1, $2) : fma($0, $1, $2)",
  [IR_TRUNC] = "$0",     [IR_ZEXT] = "$0",      [IR_SEXT] = "#0",
  [IR_FCVT] = "$0",      [IR_STOF] = "#0",      [IR_UTOF] = "$0",
  [IR_PTRADD] = "$0 + #1", [IR_SPACECAST] = "$0",
};
// clang-format on

typedef struct Writer {
  Text *out;
  const IrFunction *fn;
} Writer;

static void refuse(const Writer *w, const IrInst *inst) {
  diag_error(w->fn->module->compilation, inst->loc, "the C backend cannot do this '%s'",
             ir_ops[inst->op].name);
}

static unsigned lane_bits(IrType type) { return ir_bits(ir_scalar(type)); }

// One lane's bits, as a C expression.
static const char *bits(const Writer *w, IrRef ref, unsigned lane) {
  const IrInst *value = ir_inst(w->fn, ref);
  Arena *arena = w->fn->module->arena;
  if (value->op == IR_VARIABLE || value->op == IR_FUNCTION)
    diag_fatal(w->fn->module->compilation, w->fn->loc,
               "the C backend has no device variables or calls");
  if (value->op == IR_UNDEF) return "0";
  if (value->op != IR_CONST) return arena_format(arena, "v%u[%u]", ref, lane);
  unsigned width = lane_bits(value->type);
  return arena_format(arena, "%lluull",
                      (unsigned long long)(value->imm >> lane * width & low_bits(width)));
}

static const char *operand(const Writer *w, const IrInst *inst, unsigned index, unsigned lane) {
  return bits(w, ir_arg(w->fn, inst, index), lane);
}

static void put_formula(const Writer *w, const IrInst *inst, const char *formula) {
  for (const char *c = formula; *c; c++) {
    if (*c != '$' && *c != '#') {
      text_char(w->out, *c);
      continue;
    }
    unsigned index = (unsigned)(c[1] - '0');
    IrType type = ir_arg_inst(w->fn, inst, index)->type;
    const char *text = operand(w, inst, index, 0);
    if (*c++ == '#')
      text_format(w->out, "sx(%s, %u)", text, ir_bits(type));
    else if (ir_is_float(type))
      text_format(w->out, "f%u(%s)", ir_bits(type), text);
    else
      text_put(w->out, text);
  }
}

static void put_computation(const Writer *w, IrRef ref) {
  const IrInst *inst = ir_inst(w->fn, ref);
  const char *formula = formulas[inst->op];
  bool is_signed = inst->op == IR_ICMP && inst->mode < IR_IF_UNSIGNED;
  // A comparison's mode is the set of outcomes that make it true.
  if (inst->op == IR_ICMP || inst->op == IR_FCMP)
    formula = arena_format(w->fn->module->arena, "(ORDER(%s) & %u) != 0",
                           is_signed ? "#0, #1" : "$0, $1", inst->mode);
  IrType from = formula ? ir_scalar(ir_arg_inst(w->fn, inst, 0)->type) : IR_VOID;
  bool has_halves =
      from == IR_F16 || from == IR_BF16 || inst->type == IR_F16 || inst->type == IR_BF16;
  if (!formula || has_halves || inst->rounding || inst->flags & IR_FTZ) {
    refuse(w, inst);
    return;
  }
  text_format(w->out, "  v%u[0] = ", ref);
  if (ir_is_float(inst->type))
    text_format(w->out, "of_f%u(", ir_bits(inst->type));
  else
    text_format(w->out, "%lluull & (",
                (unsigned long long)low_bits(ir_is_int(inst->type) ? ir_bits(inst->type) : 64));
  put_formula(w, inst, formula);
  text_put(w->out, ");\n");
}

// The operations that move bits, which may be those of a vector. Returns false for the others.
static bool put_lane(const Writer *w, IrRef ref, unsigned lane) {
  const IrInst *inst = ir_inst(w->fn, ref);
  const char *result = inst->type ? bits(w, ref, lane) : NULL;
  unsigned size =
      lane_bits(inst->op == IR_STORE ? ir_arg_inst(w->fn, inst, 1)->type : inst->type) / 8;
  switch (inst->op) {
  case IR_LOAD:
    text_format(w->out, "  %s = 0, memcpy(&%s, (char *)%s + %u, %u);\n", result, result,
                operand(w, inst, 0, 0), lane * size, size);
    return true;
  case IR_STORE:
    text_format(w->out, "  memcpy((char *)%s + %u, &(u64){%s}, %u);\n", operand(w, inst, 0, 0),
                lane * size, operand(w, inst, 1, lane), size);
    return true;
  case IR_SELECT:
    text_format(w->out, "  %s = %s ? %s : %s;\n", result, operand(w, inst, 0, 0),
                operand(w, inst, 1, lane), operand(w, inst, 2, lane));
    return true;
  case IR_PHI: text_format(w->out, "  %s = next%u[%u];\n", result, ref, lane); return true;
  case IR_BUILD:
    text_format(w->out, "  %s = %s;\n", result, operand(w, inst, lane, 0));
    return true;
  case IR_EXTRACT:
    text_format(w->out, "  %s = %s;\n", result, operand(w, inst, 0, (unsigned)inst->imm));
    return true;
  case IR_BITCAST: {
    IrType from =
        ir_arg_inst(w->fn, inst, 0)->type; // local pointers have 64 bits here, and 32 in the IR
    if (ir_lanes(from) != ir_lanes(inst->type) || from == IR_LOCAL_PTR) return false;
    text_format(w->out, "  %s = %s;\n", result, operand(w, inst, 0, lane));
    return true;
  }
  default: return false;
  }
}

// Phis take their values at once, so each edge leaves them in `next` variables.
static void put_edge(const Writer *w, IrBlockId from, IrBlockId to) {
  unsigned index = ir_pred_index(w->fn, to, from);
  IR_EACH_PHI (phi, w->fn, to)
    for (unsigned lane = 0; lane < ir_lanes(ir_type_of(w->fn, phi)); lane++)
      text_format(w->out, "  next%u[%u] = %s;\n", phi, lane,
                  operand(w, ir_inst(w->fn, phi), index, lane));
  text_format(w->out, "  goto b%u;\n", to);
}

static void put_instruction(const Writer *w, IrRef ref) {
  const IrInst *inst = ir_inst(w->fn, ref);
  const IrBlockId *succs = ir_block(w->fn, inst->block)->succs;
  switch (inst->op) {
  case IR_JUMP: put_edge(w, inst->block, succs[0]); return;
  case IR_BRANCH:
    text_format(w->out, "  if (%s) {\n", operand(w, inst, 0, 0));
    put_edge(w, inst->block, succs[0]);
    text_put(w->out, "  }\n");
    put_edge(w, inst->block, succs[1]);
    return;
  case IR_RET:
  case IR_EXIT: text_put(w->out, "  return;\n"); return;
  case IR_TRAP:
  case IR_UNREACHABLE: text_put(w->out, "  abort();\n"); return;
  case IR_ALLOCA:
    text_format(w->out, "  _Alignas(%u) char slot%u[%llu];\n  v%u[0] = (uintptr_t)slot%u;\n",
                1u << inst->align_log2, ref, (unsigned long long)inst->imm + 1, ref, ref);
    return;
  case IR_MEMCPY:
  case IR_MEMSET:
    text_format(w->out,
                inst->op == IR_MEMCPY ? "  memmove((void *)%s, (void *)%s, %s);\n"
                                      : "  memset((void *)%s, %s, %s);\n",
                operand(w, inst, 0, 0), operand(w, inst, 1, 0), operand(w, inst, 2, 0));
    return;
  case IR_SPECIAL:
    if (inst->mode > IR_GRID_SIZE_Z) break;
    text_format(w->out, "  v%u[0] = special[%u];\n", ref, inst->mode);
    return;
  default: break;
  }
  IrType moved = inst->op == IR_STORE ? ir_arg_inst(w->fn, inst, 1)->type : inst->type;
  if (!put_lane(w, ref, 0))
    put_computation(w, ref);
  else
    for (unsigned lane = 1; lane < ir_lanes(moved); lane++) put_lane(w, ref, lane);
}

static void put_thread(const Writer *w) {
  const IrFunction *fn = w->fn;
  text_format(w->out, "\nstatic void thread%u(void **arguments) {\n", fn->index);
  for (uint32_t i = 0; i < fn->params.count; i++) {
    IrParam param = fn->params.items[i];
    if (param.type == IR_PARAM_PTR)
      text_format(w->out, "  u64 v%u[1] = {(uintptr_t)arguments[%u]};\n", param.value, i);
    else
      text_format(w->out, "  u64 v%u[1] = {0};\n  memcpy(v%u, arguments[%u], %u);\n", param.value,
                  param.value, i, ir_bytes(param.type));
  }
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      if (inst->type) text_format(w->out, "  u64 v%u[%u];\n", ref, ir_lanes(inst->type));
      if (inst->op == IR_PHI) text_format(w->out, "  u64 next%u[%u];\n", ref, ir_lanes(inst->type));
    }
  IR_EACH_BLOCK (block, fn) {
    if (block) text_format(w->out, "b%u:;\n", block);
    IR_EACH_INST (ref, fn, block) put_instruction(w, ref);
  }
  text_put(w->out, "}\n");
}

static void put_launcher(const Writer *w) {
  text_format(
      w->out,
      "\nvoid launch_%s(const unsigned grid[3], const unsigned block[3], void **arguments) {\n"
      "  const u64 limits[6] = {block[0], block[1], block[2], grid[0], grid[1], grid[2]};\n"
      "  memcpy(special + 6, limits, sizeof limits);\n"
      "  for (int digit = 0; digit < 6;) {\n"
      "    thread%u(arguments);\n"
      "    for (digit = 0; digit < 6 && ++special[digit] == limits[digit];) special[digit++] = 0;\n"
      "  }\n"
      "}\n",
      atom_text(w->fn->module->compilation, w->fn->name), w->fn->index);
}

static void emit(IrModule *module, const Target *target, const BackendOptions *options,
                 BackendOutput *output) {
  (void)target, (void)options;
  text_put(&output->image, prelude);
  VEC_EACH (fn, module->functions) {
    if (!(*fn)->is_kernel) continue;
    ir_order_blocks(*fn);
    Writer writer = {&output->image, *fn};
    put_thread(&writer);
    put_launcher(&writer);
    VEC_PUSH(output->image.arena, output->kernels,
             {(*fn)->name, .local_bytes = (uint32_t)ir_footprint(*fn).local_bytes});
  }
}

static const Backend c_backend = {TARGET_OTHER, "__HEDDLE_TARGET_C__", .emit = emit};

HEDDLE_BACKEND("c", &c_backend, 800);
