// Selecting special registers, barriers, warp operations and matrix operations.
#include "be_ptx/select.h"
#include "ir/matrix.h"

static void select_special(PtxSelector *s) {
  static const char *const names[] = {
      "tid.x",  "tid.y",  "tid.z",  "ctaid.x",  "ctaid.y",          "ctaid.z",
      "ntid.x", "ntid.y", "ntid.z", "nctaid.x", "nctaid.y",         "nctaid.z",
      "laneid", "warpid", "smid",   "nsmid",    "dynamic_smem_size"};
  ptx_emit(s, "mov.u32 $D, %$s", names[s->inst->mode]);
}

// The instruction takes 32 less the width in bits 8 to 12, and the last lane to read in bits 0
// to 4.
static void select_shuffle(PtxSelector *s) {
  static const char *const modes[] = {"idx", "up", "down", "bfly"};
  PtxValue width = *ptx_parts(s, ptx_arg(s, 3));
  int64_t base = 32 << 8 | (s->inst->mode == IR_SHUFFLE_UP ? 0 : 31);
  PtxValue packed = {0, (uint32_t)((uint64_t)base - (width.bits << 8))};
  if (width.reg)
    ptx_emit(s, "mad.lo.s32 $d, $p, -256, $i", packed.reg = ptx_new_reg(s, PTX_WIDTH_32), width,
             base);
  ptx_emit(s, "shfl.sync.$s.b32 $D, $V, $v, $p, $v", modes[s->inst->mode], ptx_arg(s, 1),
           ptx_arg(s, 2), packed, ptx_arg(s, 0));
}

static const char *shape_name(PtxSelector *s) {
  IrShape shape = ir_shapes[s->inst->mode];
  return arena_format(s->code->arena, "m%un%uk%u", shape.m, shape.n, shape.k);
}

static const char *element_name(PtxSelector *s) {
  static const char *const names[] = {"", "f16", "bf16", "tf32", "f32", "f64", "s8", "u8", "s32"};
  uint8_t element = s->inst->element;
  if (element == IR_ELEMENT_BF16 || element == IR_ELEMENT_TF32 || element == IR_ELEMENT_F64)
    ptx_require(s, 80, 70);
  return names[element];
}

// Accumulators in i32 registers are pairs of halves if the factors are halves.
static const char *accumulator_name(const PtxSelector *s, IrType type) {
  if (ir_scalar(type) != IR_I32) return ptx_type_suffix(ir_scalar(type));
  return s->inst->element == IR_ELEMENT_F16 ? "f16" : "s32";
}

// Matrix instructions want braces even around one register.
static const char *brace(IrType type, const char *which) {
  return ptx_part_count(type) == 1 ? which : "";
}

static void select_multiply(PtxSelector *s) {
  const IrInst *inst = s->inst;
  const char *element = element_name(s), *shape = shape_name(s), *mnemonic;
  const char *result = accumulator_name(s, inst->type),
             *addend = accumulator_name(s, ptx_arg_type(s, 2));
  Arena *arena = s->code->arena;
  if (inst->op == IR_MMA) {
    bool is_turing =
        inst->mode == IR_M16N8K8 || inst->mode == IR_M8N8K16 || inst->mode == IR_M8N8K4;
    ptx_require(s, is_turing ? 75 : 80, is_turing ? 65 : 70);
    mnemonic = arena_format(arena, "mma.sync.aligned.%s.row.col.%s.%s.%s.%s", shape, result,
                            element, element, addend);
  } else {
    const char *factors =
        inst->element == IR_ELEMENT_F16 ? "" : arena_format(arena, ".%s.%s", element, element);
    mnemonic = arena_format(
        arena, "wmma.mma.sync.aligned.%s.%s.%s.%s%s.%s", inst->flags & IR_COLUMNS ? "col" : "row",
        inst->flags & IR_COLUMNS_B ? "col" : "row", shape, result, factors, addend);
  }
  IrType a = ptx_arg_type(s, 0), b = ptx_arg_type(s, 1);
  ptx_emit(s, "$s $D, $s$V$s, $s$V$s, $V", mnemonic, brace(a, "{"), ptx_arg(s, 0), brace(a, "}"),
           brace(b, "{"), ptx_arg(s, 1), brace(b, "}"), ptx_arg(s, 2));
}

static void select_tile_transfer(PtxSelector *s) {
  static const char *const names[] = {"load.a", "load.b", "load.c", "store.d"};
  const IrInst *inst = s->inst;
  const char *mnemonic =
      arena_format(s->code->arena, "wmma.%s.sync.aligned.%s.%s%s.%s",
                   names[inst->op - IR_TILE_LOAD_A], inst->flags & IR_COLUMNS ? "col" : "row",
                   shape_name(s), ptx_space_suffix(ptx_arg_type(s, 0)), element_name(s));
  if (inst->op == IR_TILE_STORE)
    ptx_emit(s, "$s $a, $V, $v", mnemonic, ptx_arg(s, 0), ptx_arg(s, 2), ptx_arg(s, 1));
  else
    ptx_emit(s, "$s $s$D$s, $a, $v", mnemonic, brace(inst->type, "{"), brace(inst->type, "}"),
             ptx_arg(s, 0), ptx_arg(s, 1));
}

static void select_row_transfer(PtxSelector *s) {
  bool loads = s->inst->op == IR_MATRIX_LOAD;
  IrType type = loads ? s->inst->type : ptx_arg_type(s, 1);
  ptx_require(s, loads ? 75 : 90, loads ? 65 : 78);
  const char *mnemonic =
      arena_format(s->code->arena, "%smatrix.sync.aligned.m8n8.x%u%s%s.b16", loads ? "ld" : "st",
                   ptx_part_count(type), s->inst->flags & IR_COLUMNS ? ".trans" : "",
                   ptx_space_suffix(ptx_arg_type(s, 0)));
  if (loads)
    ptx_emit(s, "$s $s$D$s, $a", mnemonic, brace(type, "{"), brace(type, "}"), ptx_arg(s, 0));
  else
    ptx_emit(s, "$s $a, $s$V$s", mnemonic, ptx_arg(s, 0), brace(type, "{"), ptx_arg(s, 1),
             brace(type, "}"));
}

void ptx_select_thread(PtxSelector *s) {
  static const char *const votes[] = {"all.pred", "any.pred", "ballot.b32"};
  static const char *const tallies[] = {"and.pred", "or.pred", [IR_VOTE_COUNT] = "popc.u32"};
  static const char *const reductions[] = {"add.s32", "min.s32", "max.s32", "min.u32",
                                           "max.u32", "and.b32", "or.b32",  "xor.b32"};
  const IrInst *inst = s->inst;
  switch (inst->op) {
  case IR_SPECIAL: select_special(s); break;
  case IR_CLOCK:
    ptx_emit(s,
             inst->mode == IR_CLOCK_CYCLES ? "mov.u64 $D, %clock64" : "mov.u64 $D, %globaltimer");
    break;
  case IR_SLEEP: ptx_emit(s, "nanosleep.u32 $v", ptx_arg(s, 0)); break;
  case IR_BARRIER: ptx_emit(s, "bar.sync 0"); break;
  case IR_BARRIER_VOTE:
    ptx_emit(s, "bar.red.$s $D, 0, $v", tallies[inst->mode], ptx_arg(s, 0));
    break;
  case IR_BARRIER_NAMED:
    ptx_emit(s, "barrier.$s $v, $v", inst->flags & IR_ARRIVE ? "arrive" : "sync", ptx_arg(s, 0),
             ptx_arg(s, 1));
    break;
  case IR_WARP_SYNC: ptx_emit(s, "bar.warp.sync $v", ptx_arg(s, 0)); break;
  case IR_ACTIVE_MASK: ptx_emit(s, "activemask.b32 $D"); break;
  case IR_SHUFFLE: select_shuffle(s); break;
  case IR_VOTE:
    ptx_emit(s, "vote.sync.$s $D, $v, $v", votes[inst->mode], ptx_arg(s, 1), ptx_arg(s, 0));
    break;
  case IR_MATCH:
    ptx_emit(s, "match.any.sync.$s $D, $V, $v", ptx_int_suffix('b', ptx_arg_type(s, 1)),
             ptx_arg(s, 1), ptx_arg(s, 0));
    break;
  case IR_REDUCE:
    ptx_require(s, 80, 70);
    ptx_emit(s, "redux.sync.$s $D, $V, $v", reductions[inst->mode], ptx_arg(s, 1), ptx_arg(s, 0));
    break;
  case IR_MMA:
  case IR_TILE_MMA: select_multiply(s); break;
  case IR_MATRIX_LOAD:
  case IR_MATRIX_STORE: select_row_transfer(s); break;
  default: select_tile_transfer(s);
  }
}
