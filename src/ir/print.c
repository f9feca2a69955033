// Printing IR text. Values are numbered afresh, so equal functions print alike.
#include <math.h>
#include <stdio.h>

#include "ir/eval.h"
#include "ir/spelling.h"
#include "ir/text.h"

typedef struct Printer {
  Text *out;
  Compilation *compilation;
  bool locations;
  const IrFunction *fn;
  uint32_t *numbers; // by value, from 1
} Printer;

void ir_print_type(Text *out, IrType type) {
  text_put(out, ir_scalar_names[ir_scalar(type)]);
  if (ir_is_vector(type)) text_format(out, "x%u", ir_lanes(type));
}

static void print_symbol(const Printer *printer, Atom name) {
  const char *text = atom_text(printer->compilation, name);
  bool plain = *text;
  for (const char *c = text; *c; c++) plain &= ir_is_word_character(*c);
  text_char(printer->out, '@');
  if (plain)
    text_put(printer->out, text);
  else
    text_quoted(printer->out, text, strlen(text));
}

static void print_location(const Printer *printer, Loc loc) {
  if (!printer->locations || !loc) return;
  SourcePosition position = source_position(printer->compilation, loc);
  text_put(printer->out, " at ");
  text_quoted(printer->out, position.path, strlen(position.path));
  text_format(printer->out, ":%u:%u", position.line, position.column);
}

// Floats that are short decimals exactly print as such, and all others as their bits.
static void print_constant(Text *out, const IrInst *constant) {
  if (ir_is_float(constant->type)) {
    double value = ir_float_value(constant->type, constant->imm), scaled = fabs(value) * 64;
    if (scaled < 0x1p36 && scaled == floor(scaled)) {
      uint64_t units = (uint64_t)scaled;
      text_format(out, "%s%llu.%06u", signbit(value) ? "-" : "", (unsigned long long)(units / 64),
                  (unsigned)(units % 64 * 15625));
      while (out->data[out->length - 1] == '0' && out->data[out->length - 2] != '.') out->length--;
      return;
    }
  }
  if (constant->type == IR_I1)
    text_unsigned(out, constant->imm);
  else if (ir_is_int(constant->type) || !constant->imm)
    text_signed(out, ir_signed_value(constant));
  else
    text_format(out, "0x%llx", (unsigned long long)constant->imm);
}

static void print_value(const Printer *printer, IrRef ref) {
  Text *out = printer->out;
  ref = ir_resolve(printer->fn, ref);
  const IrInst *value = ir_inst(printer->fn, ref);
  if (value->op == IR_VARIABLE)
    print_symbol(printer, value->variable->name);
  else if (value->op == IR_FUNCTION)
    print_symbol(printer, value->function->name);
  else if (value->op == IR_CONST || value->op == IR_UNDEF) {
    ir_print_type(out, value->type);
    text_char(out, ' ');
    if (value->op == IR_CONST)
      print_constant(out, value);
    else
      text_put(out, "undef");
  } else if (printer->numbers[ref])
    text_format(out, "%%%u", printer->numbers[ref] - 1);
  else
    text_put(out, "%?");
}

// In the order of the blocks, which unlike that of the edges survives a round trip.
static void print_phi_operands(const Printer *printer, const IrInst *phi) {
  const IrBlock *block = ir_block(printer->fn, phi->block);
  uint32_t count = MIN_OF(phi->arg_count, block->preds.count);
  for (IrBlockId printed = 0, least = 0; printed < count; printed++) {
    uint32_t next = count;
    for (uint32_t i = 0; i < count; i++)
      if (block->preds.items[i] >= least &&
          (next == count || block->preds.items[i] < block->preds.items[next]))
        next = i;
    if (next == count) break;
    text_format(printer->out, "%s b%u: ", printed ? "," : "", block->preds.items[next]);
    print_value(printer, phi->args[next]);
    least = block->preds.items[next] + 1;
  }
}

static void print_assembly(Text *out, const IrInst *inst) {
  const IrAsm *assembly = inst->assembly;
  text_char(out, ' ');
  text_quoted(out, assembly->text, strlen(assembly->text));
  text_format(out, " \"%.*s:", (int)assembly->output_count, assembly->constraints);
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    text_char(out, assembly->constraints[assembly->output_count + i]);
    if (assembly->tied_output && assembly->tied_output[i])
      text_unsigned(out, assembly->tied_output[i] - 1u);
  }
  text_char(out, '"');
}

static void print_instruction(const Printer *printer, IrRef ref) {
  Text *out = printer->out;
  const IrInst *inst = ir_inst(printer->fn, ref);
  text_put(out, "  ");
  if (inst->type != IR_VOID) text_format(out, "%%%u = ", printer->numbers[ref] - 1);
  ir_print_operation(out, inst->operation);
  if (inst->type != IR_VOID) {
    text_char(out, ' ');
    ir_print_type(out, inst->type);
  }
  if (inst->op == IR_ASM) print_assembly(out, inst);
  const char *separator = " ";
  if (inst->op == IR_PHI) print_phi_operands(printer, inst);
  for (uint32_t i = 0; inst->op != IR_PHI && i < inst->arg_count; i++, separator = ", ") {
    text_put(out, separator);
    print_value(printer, inst->args[i]);
  }
  if (ir_op_has(inst->op, IR_TRAIT_HAS_IMM))
    text_format(out, "%s%llu", separator, (unsigned long long)inst->imm);
  const IrBlock *block = ir_block(printer->fn, inst->block);
  for (unsigned i = 0; ref == block->last && i < block->succ_count; i++, separator = ", ")
    text_format(out, "%sb%u", separator, block->succs[i]);
  print_location(printer, inst->loc);
  text_char(out, '\n');
}

static void print_signature(const Printer *printer) {
  Text *out = printer->out;
  const IrFunction *fn = printer->fn;
  text_format(out, "%s %s ", ir_linkage_names[fn->linkage], fn->is_kernel ? "kernel" : "function");
  print_symbol(printer, fn->name);
  text_char(out, '(');
  for (uint32_t i = 0; i < fn->params.count; i++) {
    const IrParam *param = &fn->params.items[i];
    if (i) text_put(out, ", ");
    ir_print_type(out, param->type);
    if (param->no_alias) text_put(out, " noalias");
    if (param->size || param->align)
      text_format(out, " size %u align %u", param->size, param->align);
    text_format(out, " %%%u", i);
  }
  text_char(out, ')');
  if (fn->result != IR_VOID) {
    text_char(out, ' ');
    ir_print_type(out, fn->result);
  }
  if (fn->inlining) text_put(out, fn->inlining == IR_INLINE_ALWAYS ? " inline" : " noinline");
  if (fn->max_threads) text_format(out, " max_threads %u", fn->max_threads);
  if (fn->min_blocks) text_format(out, " min_blocks %u", fn->min_blocks);
  if (fn->max_registers) text_format(out, " max_registers %u", fn->max_registers);
  print_location(printer, fn->loc);
}

void ir_print_function(Text *out, const IrFunction *fn, bool locations) {
  Arena scratch = compilation_scratch(fn->module->compilation);
  Printer printer = {out, fn->module->compilation, locations, fn,
                     ARENA_ARRAY(&scratch, uint32_t, fn->value_count)};
  uint32_t count = 0;
  VEC_EACH (param, fn->params) printer.numbers[param->value] = ++count;
  IR_EACH_BLOCK (id, fn)
    IR_EACH_INST (ref, fn, id)
      if (ir_type_of(fn, ref) != IR_VOID) printer.numbers[ref] = ++count;
  print_signature(&printer);
  text_put(out, fn->blocks.count ? " {\n" : "\n");
  IR_EACH_BLOCK (id, fn) {
    unsigned unroll = ir_block(fn, id)->unroll;
    text_format(out, "b%u:", id);
    if (unroll == IR_UNROLL_FULLY)
      text_put(out, " unroll");
    else if (unroll)
      text_format(out, " unroll %u", unroll);
    text_char(out, '\n');
    IR_EACH_INST (ref, fn, id) print_instruction(&printer, ref);
  }
  if (fn->blocks.count) text_put(out, "}\n");
  arena_clear(&scratch);
}

static void print_variable(const Printer *printer, const IrVariable *variable) {
  Text *out = printer->out;
  text_format(out, "%s variable ", ir_linkage_names[variable->linkage]);
  print_symbol(printer, variable->name);
  text_format(out, " %s size %llu align %u%s%s", ir_scalar_names[variable->pointer],
              (unsigned long long)variable->size, variable->align,
              variable->read_only ? " readonly" : "", variable->managed ? " managed" : "");
  uint64_t used = variable->data ? variable->size : 0;
  while (used && !variable->data[used - 1]) used--;
  if (used) {
    text_put(out, " data ");
    text_quoted(out, (const char *)variable->data, used);
  }
  VEC_EACH (relocation, variable->relocations) {
    text_format(out, " [%llu: ", (unsigned long long)relocation->offset);
    print_symbol(printer,
                 relocation->variable ? relocation->variable->name : relocation->function->name);
    if (relocation->addend) text_format(out, " + %lld", (long long)relocation->addend);
    text_char(out, ']');
  }
  print_location(printer, variable->loc);
  text_char(out, '\n');
}

void ir_print_module(Text *out, const IrModule *module, bool locations) {
  Printer printer = {out, module->compilation, locations};
  text_format(out, "heddle_ir %d\n", IR_FORMAT_VERSION);
  if (module->variables.count) text_char(out, '\n');
  VEC_EACH (variable, module->variables) print_variable(&printer, *variable);
  VEC_EACH (fn, module->functions) {
    text_char(out, '\n');
    ir_print_function(out, *fn, locations);
  }
}
