// The registers of IR values, and the formatting of one line.
#include "be_ptx/select.h"

static bool is_packed(IrType type) {
  return type == ir_vector(IR_F16, 2) || type == ir_vector(IR_BF16, 2);
}
unsigned ptx_part_count(IrType type) { return is_packed(type) ? 1 : ir_lanes(type); }
IrType ptx_part_type(IrType type) { return is_packed(type) ? type : ir_scalar(type); }

PtxWidth ptx_width(IrType type) {
  unsigned bits = ir_bits(ptx_part_type(type));
  return bits == 1    ? PTX_WIDTH_1
         : bits <= 16 ? PTX_WIDTH_16
         : bits == 32 ? PTX_WIDTH_32
                      : PTX_WIDTH_64;
}

const char *ptx_int_suffix(char kind, IrType type) {
  static const char *const suffixes[][PTX_WIDTH_COUNT] = {
      {"pred", "b16", "b32", "b64"}, {"pred", "s16", "s32", "s64"}, {"pred", "u16", "u32", "u64"}};
  return suffixes[kind == 'b' ? 0 : kind == 's' ? 1 : 2][ptx_width(type)];
}

const char *ptx_type_suffix(IrType type) {
  switch (ir_scalar(type)) {
  case IR_F16: return is_packed(type) ? "f16x2" : "f16";
  case IR_BF16: return is_packed(type) ? "bf16x2" : "bf16";
  case IR_F32: return "f32";
  case IR_F64: return "f64";
  default: return ptx_int_suffix('u', type);
  }
}

const char *ptx_space_suffix(IrType pointer) {
  static const char *const suffixes[] = {"", ".global", ".const", ".param", ".shared", ".local"};
  return suffixes[pointer - IR_PTR];
}

void ptx_require(PtxSelector *s, uint32_t architecture, uint32_t version) {
  PtxWriter *writer = s->code->writer;
  writer->version = MAX_OF(writer->version, version);
  if (writer->target->cuda_arch >= architecture * 10) return;
  Text name = {.arena = s->code->arena};
  ir_print_operation(&name, s->inst->operation);
  diag_error(s->fn->module->compilation, s->inst->loc,
             "the operation '%s' needs sm_%u or later, and the target is %s", text_string(&name),
             architecture, writer->target->name);
}

PtxReg ptx_new_reg(PtxSelector *s, PtxWidth width) {
  PtxCode *code = s->code;
  VEC_PUSH(code->arena, code->info, {width, code->info.count});
  return code->info.count - 1;
}

PtxReg ptx_copy(PtxSelector *s, PtxValue value, PtxWidth width) {
  static const char *const moves[] = {"mov.pred $d, $p", "mov.b16 $d, $p", "mov.b32 $d, $p",
                                      "mov.b64 $d, $p"};
  PtxReg reg = ptx_new_reg(s, width);
  PtxLine *line = ptx_emit(s, moves[width], reg, value);
  line->is_copy = value.reg != 0;
  line->has_effect = false;
  return reg;
}

void ptx_alias(PtxSelector *s, const PtxValue *parts) { s->parts[s->ref] = (PtxValue *)parts; }

static const char *symbol_of(const PtxSelector *s, IrRef ref) {
  const IrInst *value = ir_inst(s->fn, ref);
  switch (value->op) {
  case IR_VARIABLE: return ptx_symbol(s->fn->module, value->variable->name);
  case IR_FUNCTION: return ptx_symbol(s->fn->module, value->function->name);
  case IR_ALLOCA: return arena_format(s->code->arena, "__local_%u", ref);
  case IR_PARAM:
    if (value->type != IR_PARAM_PTR || !s->fn->is_kernel) return NULL;
    return arena_format(s->code->arena, "%s_param_%u", ptx_symbol(s->fn->module, s->fn->name),
                        (unsigned)value->imm);
  default: return NULL;
  }
}

// A selector for the prologue, where each value is set up once for all its uses.
static PtxSelector at_start(const PtxSelector *s) {
  static const IrInst no_instruction;
  PtxSelector start = *s;
  start.block = &s->code->prologue;
  start.inst = &no_instruction;
  return start;
}

const PtxValue *ptx_parts(PtxSelector *s, IrRef ref) {
  if (s->parts[ref]) return s->parts[ref];
  const IrInst *value = ir_inst(s->fn, ref);
  unsigned count = ptx_part_count(value->type), bits = ir_bits(ptx_part_type(value->type));
  PtxValue *parts = s->parts[ref] = ARENA_ARRAY(s->code->arena, PtxValue, count);
  for (unsigned i = 0; i < count && value->op != IR_UNDEF; i++) {
    if (value->op == IR_CONST)
      parts[i].bits = value->imm >> i * bits & low_bits(bits);
    else
      parts[i].reg = ptx_new_reg(s, ptx_width(value->type));
  }
  const char *symbol = symbol_of(s, ref);
  PtxSelector start = at_start(s);
  if (symbol)
    ptx_emit(&start, "mov.$s $d, $s", ptx_int_suffix('u', value->type), parts->reg, symbol);
  return parts;
}

static PtxReg part_in_register(PtxSelector *s, IrRef ref, unsigned index) {
  PtxValue part = ptx_parts(s, ref)[index];
  if (part.reg) return part.reg;
  IrType type = ir_type_of(s->fn, ref);
  PtxSelector start = at_start(s);
  if (ptx_part_count(type) > 1) return ptx_copy(&start, part, ptx_width(type));
  if (!s->in_register[ref]) s->in_register[ref] = ptx_copy(&start, part, ptx_width(type));
  return s->in_register[ref];
}

PtxReg ptx_reg(PtxSelector *s, IrRef ref) { return part_in_register(s, ref, 0); }

// A line is gathered here first, since finding an operand may itself emit lines.
typedef struct Draft {
  Text text;
  PtxReg *regs;
  uint32_t capacity;
  uint32_t def_count, reg_count;
} Draft;

static void put_reg(Draft *draft, PtxReg reg) {
  if (draft->reg_count == draft->capacity)
    draft->regs = vec_grow(draft->text.arena, draft->regs, &draft->capacity, draft->reg_count + 1u,
                           sizeof reg);
  draft->regs[draft->reg_count++] = reg;
  text_char(&draft->text, PTX_HOLE);
}

static void put_literal(Text *text, uint64_t bits, IrType type) {
  if (type != IR_F32 && type != IR_F64) {
    text_signed(text,
                type == IR_I1 || type == IR_I8 ? (int64_t)bits : sign_extend(bits, ir_bits(type)));
    return;
  }
  text_put(text, type == IR_F32 ? "0f" : "0d");
  for (unsigned shift = ir_bits(type); shift; shift -= 4)
    text_char(text, "0123456789ABCDEF"[bits >> (shift - 4) & 15]);
}

static void put_value(PtxSelector *s, Draft *draft, IrRef ref, bool allows_literals) {
  IrType type = ir_type_of(s->fn, ref), scalar = ir_scalar(type);
  allows_literals &= scalar != IR_I1 && scalar != IR_F16 && scalar != IR_BF16;
  unsigned count = ptx_part_count(type);
  for (unsigned i = 0; i < count; i++) {
    if (count > 1) text_put(&draft->text, i ? ", " : "{");
    PtxValue part = ptx_parts(s, ref)[i];
    if (part.reg || !allows_literals)
      put_reg(draft, part_in_register(s, ref, i));
    else
      put_literal(&draft->text, part.bits, scalar);
  }
  if (count > 1) text_char(&draft->text, '}');
}

static void put_address(PtxSelector *s, Draft *draft, IrRef ref) {
  int64_t offset = 0;
  for (const IrInst *step; (step = ir_inst(s->fn, ref))->op == IR_PTRADD;) {
    const IrInst *added = ir_arg_inst(s->fn, step, 1);
    if (added->op != IR_CONST) break;
    int64_t sum = (int64_t)((uint64_t)offset + (uint64_t)ir_signed_value(added));
    if (sum != (int32_t)sum) break;
    offset = sum;
    ref = ir_arg(s->fn, step, 0);
  }
  const char *symbol = symbol_of(s, ref);
  text_char(&draft->text, '[');
  if (symbol)
    text_put(&draft->text, symbol);
  else
    put_reg(draft, ptx_reg(s, ref));
  if (offset) {
    text_char(&draft->text, '+');
    text_signed(&draft->text, offset);
  }
  text_char(&draft->text, ']');
}

static void put_field(PtxSelector *s, Draft *draft, char field, va_list *args) {
  switch (field) {
  case 'D': put_value(s, draft, s->ref, false); break;
  case 'd':
  case 'r': put_reg(draft, va_arg(*args, PtxReg)); break;
  case 'v':
  case 'V': put_value(s, draft, va_arg(*args, IrRef), field == 'v'); break;
  case 'a': put_address(s, draft, va_arg(*args, IrRef)); break;
  case 's': text_put(&draft->text, va_arg(*args, const char *)); break;
  case 'i': text_signed(&draft->text, va_arg(*args, int64_t)); break;
  default: {
    PtxValue value = va_arg(*args, PtxValue);
    if (value.reg)
      put_reg(draft, value.reg);
    else
      text_signed(&draft->text, (int64_t)value.bits);
  }
  }
  if (field == 'D' || field == 'd') draft->def_count = draft->reg_count;
}

PtxLine *ptx_emit(PtxSelector *s, const char *format, ...) {
  PtxCode *code = s->code;
  char text[128];
  PtxReg regs[16];
  Draft draft = {{code->arena, text, 0, sizeof text}, regs, COUNT_OF(regs)};
  va_list args;
  va_start(args, format);
  for (; *format; format++) {
    if (*format == '$')
      put_field(s, &draft, *++format, &args);
    else
      text_char(&draft.text, *format);
  }
  va_end(args);
  PtxLine line = {code->text.length,  draft.text.length,
                  code->regs.count,   draft.def_count,
                  draft.reg_count,    .has_effect = !draft.def_count || ir_has_effect(s->inst),
                  .loc = s->inst->loc};
  text_append(&code->text, draft.text.data, draft.text.length);
  for (unsigned i = 0; i < draft.reg_count; i++) VEC_PUSH(code->arena, code->regs, draft.regs[i]);
  VEC_PUSH(code->arena, s->block->lines, line);
  return &VEC_LAST(s->block->lines);
}
