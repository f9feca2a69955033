// `asm` statements: from GNU's operands and text to the IR's operation.
#include <ctype.h>
#include <stdlib.h>

#include "sema/lower/lowering.h"

enum { MAX_OUTPUTS = 254 };

static IrType register_type(char letter) {
  switch (letter) {
  case 'h': return IR_I16;
  case 'r': return IR_I32;
  case 'l': return IR_I64;
  case 'f': return IR_F32;
  case 'd': return IR_F64;
  default: return IR_VOID;
  }
}

static uint32_t named_operand(Lowerer *l, const Assembly *assembly, const char *name,
                              size_t length) {
  Atom atom = atom_intern(l->sema->compilation, name, length);
  for (uint32_t i = 0; atom && i < assembly->operands.count; i++)
    if (assembly->operands.items[i].name == atom) return i;
  sema_error(l->sema, l->b.loc, "the asm statement has no operand named %N", atom);
}

// A percent sign that starts no operand stands for itself, as in `%laneid`.
static const char *translate(Lowerer *l, const Assembly *assembly, const uint32_t *numbers) {
  Text out = {.arena = l->unit->module->arena};
  for (const char *p = assembly->text; *p; p++) {
    text_char(&out, *p);
    if (*p != '%') continue;
    char *end;
    unsigned long index;
    if (!assembly->is_basic && isdigit((unsigned char)p[1])) {
      index = strtoul(p + 1, &end, 10);
      p = end - 1;
    } else if (!assembly->is_basic && p[1] == '[' && (end = strchr(p, ']'))) {
      index = named_operand(l, assembly, p + 2, end - p - 2);
      p = end;
    } else {
      text_char(&out, '%');
      p += p[1] == '%';
      continue;
    }
    if (index >= assembly->operands.count)
      sema_error(l->sema, l->b.loc, "the asm statement has no operand %llu",
                 (unsigned long long)index);
    text_unsigned(&out, numbers[index]);
  }
  return text_string(&out);
}

static char letter_of(Lowerer *l, const AsmOperand *operand, bool is_output) {
  const char *letter = operand->constraint + strspn(operand->constraint, "=+&");
  Loc loc = operand->value->loc;
  if (is_output != (strpbrk(operand->constraint, "=+") != NULL))
    sema_error(l->sema, loc, "the constraint '%s' must %sstart with '=' or '+'",
               operand->constraint, is_output ? "" : "not ");
  const Type *type = operand->value->type;
  if (lower_in_memory(type))
    sema_error(l->sema, loc, "an asm operand must be a scalar, not %T", type);
  if (!is_output && (!strcmp(letter, "n") || !strcmp(letter, "i")) &&
      lower_type(l->sema, type) <= IR_I64)
    return 'n';
  IrType wanted = register_type(*letter);
  if (!wanted || letter[1])
    sema_error(l->sema, loc, "the asm constraint '%s' is not supported", operand->constraint);
  if (ir_bits(lower_type(l->sema, type)) != ir_bits(wanted))
    sema_error(l->sema, loc, "the constraint '%s' needs an operand of %u bytes, not %T",
               operand->constraint, ir_bytes(wanted), type);
  return *letter;
}

static IrRef input_value(Lowerer *l, const Expr *expr, char letter) {
  IrRef value = lower_value(l, expr);
  if (letter != 'n') return ir_bitcast(&l->b, value, register_type(letter));
  return lower_resize(l, value, MAX_OF(ir_type_of(l->fn, value), IR_I32),
                      type_is_signed(expr->type));
}

// The output that an input such as "0" shares a register with, or UINT32_MAX.
static uint32_t matched_output(Lowerer *l, const Assembly *assembly, const AsmOperand *input) {
  if (!isdigit((unsigned char)input->constraint[0])) return UINT32_MAX;
  unsigned long output = strtoul(input->constraint, NULL, 10);
  if (output >= assembly->output_count)
    sema_error(l->sema, input->value->loc, "the constraint '%s' names no output",
               input->constraint);
  return (uint32_t)output;
}

void lower_asm(Lowerer *l, const Stmt *stmt) {
  const Assembly *assembly = stmt->assembly;
  const AsmOperand *operands = assembly->operands.items;
  uint32_t total = assembly->operands.count, output_count = assembly->output_count, input_count = 0;
  if (output_count > MAX_OUTPUTS)
    sema_error(l->sema, stmt->loc, "an asm statement may have at most %d outputs", MAX_OUTPUTS);
  Arena *scratch = &l->unit->scratch, *lasting = l->unit->module->arena;
  char *letters = ARENA_ARRAY(lasting, char, total + output_count + 1);
  uint8_t *tied = ARENA_ARRAY(lasting, uint8_t, total);
  uint32_t *numbers = ARENA_ARRAY(scratch, uint32_t, total);
  Place *places = ARENA_ARRAY(scratch, Place, output_count);
  IrRef *inputs = ARENA_ARRAY(scratch, IrRef, total),
        *starts = ARENA_ARRAY(scratch, IrRef, output_count);
  const Cleanup *outer = l->cleanups;

  for (uint32_t i = 0; i < output_count; i++) {
    numbers[i] = i;
    letters[i] = letter_of(l, &operands[i], true);
    places[i] = lower_place(l, operands[i].value);
    if (strchr(operands[i].constraint, '+'))
      starts[i] = ir_bitcast(&l->b, lower_load(l, places[i], operands[i].value->type),
                             register_type(letters[i]));
  }
  for (uint32_t i = output_count; i < total; i++) {
    numbers[i] = matched_output(l, assembly, &operands[i]);
    if (numbers[i] != UINT32_MAX) {
      AsmOperand matched = {.constraint = (char[]){letters[numbers[i]], 0},
                            .value = operands[i].value};
      starts[numbers[i]] = input_value(l, matched.value, letter_of(l, &matched, false));
      continue;
    }
    numbers[i] = output_count + input_count;
    letters[numbers[i]] = letter_of(l, &operands[i], false);
    inputs[input_count++] = input_value(l, operands[i].value, letters[numbers[i]]);
  }
  for (uint32_t i = 0; i < output_count; i++) {
    if (!starts[i]) continue;
    letters[output_count + input_count] = letters[i];
    tied[input_count] = (uint8_t)(i + 1);
    inputs[input_count++] = starts[i];
  }

  l->b.loc = stmt->loc;
  IrOperation operation = {IR_ASM,
                           .flags = (assembly->is_volatile || !output_count ? IR_VOLATILE : 0) |
                                    (assembly->clobbers_memory ? IR_CLOBBER : 0)};
  IrRef results = ir_build(&l->b, operation, IR_TUPLE, input_count, inputs);
  IrAsm described = {translate(l, assembly, numbers), letters, output_count, tied};
  ir_inst(l->fn, results)->assembly = arena_copy(lasting, &described, sizeof described);
  for (uint32_t i = 0; i < output_count; i++) {
    IrRef value = ir_unary(&l->b, IR_PROJECT, register_type(letters[i]), results);
    ir_inst(l->fn, value)->imm = i;
    const Type *type = operands[i].value->type;
    lower_store(l, places[i], type, ir_bitcast(&l->b, value, lower_type(l->sema, type)));
  }
  lower_end_full_expression(l, outer);
}
