// Selecting loads, stores, atomics, fences and changes of address space.
#include "be_ptx/select.h"

static const char *const scopes[] = {".gpu", ".cta", ".sys"};
static const char *const caches[] = {"", ".ca", ".cg", ".cs", ".lu", ".cv", ".wb", ".wt"};

static bool is_private(IrType pointer) {
  return pointer == IR_LOCAL_PTR || pointer == IR_CONST_PTR || pointer == IR_PARAM_PTR;
}

// A sequentially consistent access is a fence and then an ordinary ordered one.
static const char *ordering(PtxSelector *s, const char *strongest) {
  static const char *const orders[] = {".relaxed", ".relaxed", ".acquire", ".release"};
  const IrInst *inst = s->inst;
  if (inst->order == IR_SEQ_CST) ptx_emit(s, "fence.sc$s", scopes[inst->scope]);
  return arena_format(s->code->arena, "%s%s",
                      inst->order >= IR_ACQ_REL ? strongest : orders[inst->order],
                      scopes[inst->scope]);
}

// All of an ld or st up to its type.
static const char *access_mnemonic(PtxSelector *s, IrType type) {
  const IrInst *inst = s->inst;
  IrType pointer = ptx_arg_type(s, 0);
  bool loads = inst->op == IR_LOAD, is_global = pointer == IR_GLOBAL_PTR;
  Text text = {.arena = s->code->arena};
  text_put(&text, loads ? "ld" : "st");
  bool is_plain = is_private(pointer) || !(inst->order || inst->flags & IR_VOLATILE);
  if (!is_plain)
    text_put(&text, inst->order ? ordering(s, loads ? ".acquire" : ".release") : ".volatile");
  text_put(&text, ptx_space_suffix(pointer));
  if (is_plain && (is_global || pointer == IR_PTR)) text_put(&text, caches[inst->cache]);
  if (is_plain && is_global && inst->flags & IR_INVARIANT && inst->cache <= IR_CACHE_CS)
    text_put(&text, ".nc");
  if (ptx_part_count(type) > 1) text_put(&text, ptx_part_count(type) == 2 ? ".v2" : ".v4");
  return text_string(&text);
}

static const char *memory_suffix(IrType type) {
  IrType scalar = ir_scalar(type);
  if (scalar == IR_I8) return "u8";
  return scalar == IR_F16 || scalar == IR_BF16 ? ptx_int_suffix('b', type) : ptx_type_suffix(type);
}

// The load's only use, if that is an extension close by, which the load can then do itself.
static IrRef sole_extension(const PtxSelector *s) {
  if (s->use_counts[s->ref] != 1) return 0;
  IrRef ref = s->inst->next;
  for (unsigned distance = 0; ref && distance < 32; distance++, ref = ir_inst(s->fn, ref)->next) {
    const IrInst *user = ir_inst(s->fn, ref);
    if ((user->op == IR_ZEXT || user->op == IR_SEXT) && ir_arg(s->fn, user, 0) == s->ref)
      return ref;
  }
  return 0;
}

static void select_load(PtxSelector *s) {
  IrType type = s->inst->type;
  const char *mnemonic = access_mnemonic(s, type);
  // A 64-bit extension is better left to the multiply that usually follows it.
  IrRef extension = type == IR_I8 || type == IR_I16 ? sole_extension(s) : 0;
  if (!extension)
    ptx_emit(s, "$s.$s $D, $a", mnemonic, memory_suffix(type), ptx_arg(s, 0));
  else
    ptx_emit(s, "$s.$s$i $d, $a", mnemonic, ir_inst(s->fn, extension)->op == IR_SEXT ? "s" : "u",
             (int64_t)ir_bits(type), ptx_reg(s, extension), ptx_arg(s, 0));
}

static void select_store(PtxSelector *s) {
  IrRef value = ptx_arg(s, 1);
  const IrInst *stored = ir_inst(s->fn, value);
  if (ptx_arg_type(s, 0) == IR_CONST_PTR || ptx_arg_type(s, 0) == IR_PARAM_PTR) {
    diag_error(s->fn->module->compilation, s->inst->loc, "this writes to constant memory");
    return;
  }
  if (stored->op == IR_TRUNC && ptx_parts(s, ir_arg(s->fn, stored, 0))->reg)
    value = stored->args[0];
  ptx_emit(s, "$s.$s $a, $v", access_mnemonic(s, stored->type), memory_suffix(stored->type),
           ptx_arg(s, 0), value);
}

static void select_atomic(PtxSelector *s) {
  static const struct {
    const char *name;
    char kind;
  } updates[] = {{"add", 'u'},  {"min", 's'}, {"max", 's'}, {"min", 'u'},
                 {"max", 'u'},  {"and", 'b'}, {"or", 'b'},  {"xor", 'b'},
                 {"exch", 'b'}, {"inc", 'u'}, {"dec", 'u'}};
  const IrInst *inst = s->inst;
  IrType type = inst->type, scalar = ir_scalar(type);
  if (is_private(ptx_arg_type(s, 0))) {
    diag_error(s->fn->module->compilation, inst->loc,
               "an atomic operation needs global or shared memory");
    return;
  }
  const char *order = inst->order || inst->scope ? ordering(s, ".acq_rel") : "";
  const char *space = ptx_space_suffix(ptx_arg_type(s, 0));
  if (inst->op == IR_CAS) {
    ptx_emit(s, "atom$s$s.cas.$s $D, $a, $V, $V", order, space, ptx_int_suffix('b', type),
             ptx_arg(s, 0), ptx_arg(s, 1), ptx_arg(s, 2));
    return;
  }
  bool adds_floats = inst->mode == IR_ATOMIC_ADD && ir_is_float(scalar);
  const char *name = adds_floats && ir_bits(scalar) == 16 ? "add.noftz" : updates[inst->mode].name;
  const char *suffix =
      adds_floats ? ptx_type_suffix(type) : ptx_int_suffix(updates[inst->mode].kind, type);
  if (adds_floats && scalar == IR_BF16) ptx_require(s, 90, 78);
  if (s->use_counts[s->ref] || inst->mode == IR_ATOMIC_EXCH || inst->order > IR_RELAXED)
    ptx_emit(s, "atom$s$s.$s.$s $D, $a, $v", order, space, name, suffix, ptx_arg(s, 0),
             ptx_arg(s, 1));
  else
    ptx_emit(s, "red$s$s.$s.$s $a, $v", order, space, name, suffix, ptx_arg(s, 0), ptx_arg(s, 1));
}

static void select_spacecast(PtxSelector *s) {
  IrType type = s->inst->type, specific = type == IR_PTR ? ptx_arg_type(s, 0) : type;
  const char *space = ptx_space_suffix(specific);
  if (specific == IR_PARAM_PTR) ptx_require(s, 0, 77);
  if (specific == IR_GLOBAL_PTR) {
    ptx_alias(s, ptx_parts(s, ptx_arg(s, 0)));
  } else if (ir_bits(specific) == 64) {
    ptx_emit(s, "cvta$s$s.u64 $D, $V", type == IR_PTR ? "" : ".to", space, ptx_arg(s, 0));
  } else if (type == IR_PTR) {
    PtxReg wide = ptx_new_reg(s, PTX_WIDTH_64);
    ptx_emit(s, "cvt.u64.u32 $d, $V", wide, ptx_arg(s, 0));
    ptx_emit(s, "cvta$s.u64 $D, $r", space, wide);
  } else {
    PtxReg wide = ptx_new_reg(s, PTX_WIDTH_64);
    ptx_emit(s, "cvta.to$s.u64 $d, $V", space, wide, ptx_arg(s, 0));
    ptx_emit(s, "cvt.u32.u64 $D, $r", wide);
  }
}

static void select_async(PtxSelector *s) {
  const IrInst *inst = s->inst;
  ptx_require(s, 80, 70);
  if (inst->op == IR_ASYNC_COMMIT) {
    ptx_emit(s, "cp.async.commit_group");
  } else if (inst->op == IR_ASYNC_WAIT) {
    // The instruction takes only a literal, and waiting for every group is always enough.
    PtxValue pending = *ptx_parts(s, ptx_arg(s, 0));
    ptx_emit(s, "cp.async.wait_group $i", (int64_t)(pending.reg ? 0 : pending.bits));
  } else {
    int64_t size = INT64_C(1) << inst->align_log2;
    ptx_emit(s, "cp.async$s.shared.global $a, $a, $i, $v",
             inst->cache == IR_CACHE_CG && size == 16 ? ".cg" : ".ca", ptx_arg(s, 0), ptx_arg(s, 1),
             size, ptx_arg(s, 2));
  }
}

void ptx_select_memory(PtxSelector *s) {
  const IrInst *inst = s->inst;
  switch (inst->op) {
  case IR_ALLOCA:
    text_format(&s->code->declarations, "\t.local .align %u .b8 __local_%u[%llu];\n",
                1u << inst->align_log2, s->ref, (unsigned long long)MAX_OF(inst->imm, 1));
    break;
  case IR_LOAD: select_load(s); break;
  case IR_STORE: select_store(s); break;
  case IR_ATOMIC:
  case IR_CAS: select_atomic(s); break;
  case IR_FENCE:
    if (inst->order == IR_RELAXED) break;
    ptx_emit(s, "fence$s$s", inst->order && inst->order != IR_SEQ_CST ? ".acq_rel" : ".sc",
             scopes[inst->scope]);
    break;
  case IR_SPACECAST: select_spacecast(s); break;
  case IR_IN_SPACE:
    ptx_emit(s, "isspacep$s $D, $V", ptx_space_suffix(inst->mode), ptx_arg(s, 0));
    break;
  default: select_async(s);
  }
}
