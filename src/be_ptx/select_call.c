// Selecting parameters, calls, returns and inline PTX.
#include "be_ptx/select.h"

// What an instruction that we cannot read may need: the first version with all of Hopper's and
// Blackwell's instructions.
enum { INLINE_PTX_VERSION = 87 };

// Each part of a value passed to or from a device function takes at least 32 bits.
static int64_t slot_bits(IrType type) { return ptx_width(type) == PTX_WIDTH_64 ? 64 : 32; }

void ptx_declare_param(Text *out, IrType type, const char *name) {
  unsigned count = ptx_part_count(type), bits = (unsigned)slot_bits(type);
  if (count == 1)
    text_format(out, ".param .b%u %s", bits, name);
  else
    text_format(out, ".param .align 8 .b8 %s[%u]", name, count * bits / 8);
}

static const char *part_suffix(IrType type) {
  return type == IR_I1 ? "b32" : ptx_int_suffix('b', type);
}

static void load_param(PtxSelector *s, IrRef ref, const char *name) {
  IrType type = ir_type_of(s->fn, ref);
  for (int64_t i = 0; i < ptx_part_count(type); i++) {
    PtxReg reg = ptx_parts(s, ref)[i].reg,
           loaded = type == IR_I1 ? ptx_new_reg(s, PTX_WIDTH_32) : reg;
    ptx_emit(s, "ld.param.$s $d, [$s+$i]", part_suffix(type), loaded, name, i * slot_bits(type) / 8)
        ->has_effect = false;
    if (type == IR_I1) ptx_emit(s, "setp.ne.b32 $d, $r, 0", reg, loaded)->has_effect = false;
  }
}

static void store_param(PtxSelector *s, IrRef ref, const char *name) {
  IrType type = ir_type_of(s->fn, ref);
  for (int64_t i = 0; i < ptx_part_count(type); i++) {
    PtxValue part = ptx_parts(s, ref)[i];
    if (type == IR_I1 && part.reg)
      ptx_emit(s, "selp.b32 $d, 1, 0, $v", part.reg = ptx_new_reg(s, PTX_WIDTH_32), ref);
    ptx_emit(s, "st.param.$s [$s+$i], $p", part_suffix(type), name, i * slot_bits(type) / 8, part);
  }
}

void ptx_select_params(PtxSelector *s) {
  const IrFunction *fn = s->fn;
  const char *prefix = ptx_symbol(fn->module, fn->name);
  for (uint32_t i = 0; i < fn->params.count; i++) {
    const IrParam *param = &fn->params.items[i];
    if (!s->use_counts[param->value] || (fn->is_kernel && param->type == IR_PARAM_PTR)) continue;
    const char *name = arena_format(s->code->arena, "%s_param_%u", prefix, i);
    if (!fn->is_kernel) {
      load_param(s, param->value, name);
      continue;
    }
    int64_t bytes = ir_bytes(ptx_part_type(param->type));
    for (int64_t part = 0; part < ptx_part_count(param->type); part++)
      ptx_emit(s, "ld.param.b$i $d, [$s+$i]", 8 * bytes, ptx_parts(s, param->value)[part].reg, name,
               part * bytes);
  }
}

void ptx_select_return(PtxSelector *s) {
  if (s->inst->arg_count) store_param(s, ptx_arg(s, 0), "func_retval0");
  ptx_emit(s, "ret");
}

static void declare(PtxSelector *s, IrType type, const char *name) {
  Text text = {.arena = s->code->arena};
  ptx_declare_param(&text, type, name);
  ptx_emit(s, "$s", text_string(&text));
}

static const char *declare_prototype(PtxSelector *s) {
  const IrInst *inst = s->inst;
  const char *name = arena_format(s->code->arena, "prototype_%u", s->call_count++);
  Text text = {.arena = s->code->arena};
  text_put(&text, "(");
  if (inst->type) ptx_declare_param(&text, inst->type, "_");
  text_put(&text, ") _ (");
  for (uint32_t i = 1; i < inst->arg_count; i++) {
    if (i > 1) text_put(&text, ", ");
    ptx_declare_param(&text, ptx_arg_type(s, i), "_");
  }
  ptx_emit(s, "$s: .callprototype $s)", name,
           text_string(&text) + (inst->type ? 0 : strlen("() ")));
  return name;
}

void ptx_select_call(PtxSelector *s) {
  const IrInst *inst = s->inst;
  Text names = {.arena = s->code->arena};
  ptx_emit(s, "{");
  for (uint32_t i = 1; i < inst->arg_count; i++) {
    const char *name = arena_format(s->code->arena, "param%u", i - 1);
    declare(s, ptx_arg_type(s, i), name);
    store_param(s, ptx_arg(s, i), name);
    text_format(&names, "%s%s", i > 1 ? ", " : "", name);
  }
  if (inst->type) declare(s, inst->type, "retval0");
  const char *result = inst->type ? "(retval0), " : "";
  const IrFunction *callee = ir_callee(s->fn, inst);
  if (callee)
    ptx_emit(s, "call $s$s, ($s)", result, ptx_symbol(s->fn->module, callee->name),
             text_string(&names));
  else
    ptx_emit(s, "call $s$V, ($s), $s", result, ptx_arg(s, 0), text_string(&names),
             declare_prototype(s));
  if (inst->type) load_param(s, s->ref, "retval0");
  ptx_emit(s, "}");
}

static PtxWidth constraint_width(char letter) {
  return letter == 'h'                    ? PTX_WIDTH_16
         : letter == 'l' || letter == 'd' ? PTX_WIDTH_64
                                          : PTX_WIDTH_32;
}

// The text may write an output before it has read every input. So outputs are defined beforehand,
// by a copy or by a line with no text, and the statement only reads registers.
static PtxValue *bind_operands(PtxSelector *s) {
  const IrAsm *assembly = s->inst->assembly;
  uint32_t outputs = assembly->output_count;
  PtxValue *operands = ARENA_ARRAY(s->code->arena, PtxValue, outputs + s->inst->arg_count + 1);
  for (uint32_t i = 0; i < s->inst->arg_count; i++) {
    char letter = assembly->constraints[outputs + i];
    uint32_t tied = assembly->tied_output ? assembly->tied_output[i] : 0;
    PtxValue *operand = &operands[outputs + i];
    if (letter == 'n')
      *operand = ptx_whole(s, ptx_arg(s, i), true);
    else if (!tied)
      operand->reg = ptx_reg(s, ptx_arg(s, i));
    else
      operand->reg = operands[tied - 1].reg =
          ptx_copy(s, *ptx_parts(s, ptx_arg(s, i)), constraint_width(letter));
  }
  for (uint32_t i = 0; i < outputs; i++)
    if (!operands[i].reg)
      ptx_emit(s, "$d",
               operands[i].reg = ptx_new_reg(s, constraint_width(assembly->constraints[i])))
          ->length = 0;
  return operands;
}

void ptx_select_asm(PtxSelector *s) {
  PtxCode *code = s->code;
  const IrAsm *assembly = s->inst->assembly;
  PtxValue *operands = bind_operands(s);
  ptx_alias(s, operands);
  ptx_require(s, 0, INLINE_PTX_VERSION);
  PtxLine line = {code->text.length,  0, code->regs.count, .has_effect = true, .is_verbatim = true,
                  .loc = s->inst->loc};
  for (const char *c = assembly->text; *c; c++) {
    if (*c != '%' || c[1] < '0' || c[1] > '9') {
      c += *c == '%' && c[1] == '%';
      text_char(&code->text, (char)(*c == PTX_HOLE ? ' ' : *c));
      continue;
    }
    uint64_t index = 0, count = assembly->output_count + s->inst->arg_count;
    while (c[1] >= '0' && c[1] <= '9' && index < count) index = index * 10 + (uint64_t)(*++c - '0');
    if (index >= count)
      diag_fatal(s->fn->module->compilation, s->inst->loc, "the asm has no such operand");
    if (!operands[index].reg) {
      text_signed(&code->text, (int64_t)operands[index].bits);
      continue;
    }
    text_char(&code->text, PTX_HOLE);
    VEC_PUSH(code->arena, code->regs, operands[index].reg);
  }
  line.length = code->text.length - line.text;
  line.reg_count = code->regs.count - line.regs;
  VEC_PUSH(code->arena, s->block->lines, line);
}
