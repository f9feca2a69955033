// Reading IR text. A first pass declares every symbol and a second reads the definitions, so the
// text may use any name before it defines it.
#include "ir/build.h"
#include "ir/scanner.h"
#include "ir/spelling.h"
#include "ir/text.h"

// Larger zero-filled variables are fine: only initialisers are held in memory.
typedef struct PhiOperand {
  IrRef phi, value;
  IrBlockId pred;
} PhiOperand;

typedef struct Reader {
  IrScanner scanner;
  IrModule *module;
  IrFunction *fn;
  Map values, labels; // by name; a label's is its block plus one
  VEC(IrRef) used_early;
  VEC(PhiOperand) phi_operands;
} Reader;

static _Noreturn void reject(Reader *reader, Loc loc, const char *what, Atom name) {
  Compilation *compilation = reader->module->compilation;
  diag_fatal(compilation, loc, "'%s' %s", atom_text(compilation, name), what);
}

static uint32_t read_count(Reader *reader) {
  return (uint32_t)ir_scan_number(&reader->scanner, UINT32_MAX);
}

static IrRelocation read_symbol(Reader *reader) {
  Loc loc = ir_scan_loc(&reader->scanner);
  ir_scan_expect(&reader->scanner, "@");
  Atom name = ir_scan_name(&reader->scanner);
  IrRelocation symbol = {.variable = ir_find_variable(reader->module, name),
                         .function = ir_find_function(reader->module, name)};
  if (!symbol.variable && !symbol.function) reject(reader, loc, "is not declared", name);
  return symbol;
}

// ---- Bodies ----

static void define_value(Reader *reader, Atom name, IrRef value, Loc loc) {
  uint64_t *slot = map_slot(&reader->scanner.arena, &reader->values, name);
  if (*slot && ir_inst(reader->fn, (IrRef)*slot)->op != IR_NOP)
    reject(reader, loc, "is defined twice", name);
  if (*slot) ir_replace(reader->fn, (IrRef)*slot, value);
  *slot = value;
}

static IrRef read_value(Reader *reader) {
  IrScanner *scanner = &reader->scanner;
  IrFunction *fn = reader->fn;
  Loc loc = ir_scan_loc(scanner);
  IrType type;
  if (ir_scan_take_type(scanner, &type))
    return ir_scan_take(scanner, "undef") ? ir_undef(fn, type)
                                          : ir_const(fn, type, ir_scan_constant(scanner, type));
  if (ir_scan_peek(scanner) == '@') {
    IrRelocation symbol = read_symbol(reader);
    return symbol.variable ? ir_variable_address(fn, symbol.variable)
                           : ir_function_address(fn, symbol.function);
  }
  if (!ir_scan_take(scanner, "%")) ir_scan_fail(scanner, "a value");
  Atom name = ir_scan_name(scanner);
  uint64_t *slot = map_slot(&scanner->arena, &reader->values, name);
  if (!*slot) {
    IrRef placeholder = ir_new(fn, (IrOperation){IR_NOP}, IR_VOID, 0, NULL);
    ir_inst(fn, placeholder)->loc = loc;
    ir_inst(fn, placeholder)->imm = name;
    *slot = placeholder;
    VEC_PUSH(&scanner->arena, reader->used_early, placeholder);
  }
  return (IrRef)*slot;
}

static IrBlockId read_label(Reader *reader) {
  Loc loc = ir_scan_loc(&reader->scanner);
  Atom name = ir_scan_name(&reader->scanner);
  uint64_t block = map_get(&reader->labels, name);
  if (!block) reject(reader, loc, "is not a label", name);
  return (IrBlockId)block - 1;
}

static bool at_label(IrScanner *scanner) {
  IrWord word = ir_scan_peek_word(scanner);
  return word.length && word.text[word.length] == ':';
}

static bool at_operand(IrScanner *scanner) {
  IrScanner ahead = *scanner;
  return ir_scan_peek(scanner) && *scanner->at != '\n' && !ir_scan_take(&ahead, "at");
}

// `"text" "rr:r0l"`: the outputs' constraints, and the inputs', each with the output it is tied to.
static const IrAsm *read_assembly(Reader *reader) {
  IrScanner *scanner = &reader->scanner;
  Arena *arena = reader->module->arena;
  IrAsm *assembly = ARENA_NEW(arena, IrAsm);
  assembly->text = ir_scan_string(scanner).data;
  Text letters = {.arena = arena}, ties = {.arena = arena};
  ir_scan_expect(scanner, "\"");
  for (; *scanner->at && strchr("hrlfdn", *scanner->at); assembly->output_count++)
    text_char(&letters, *scanner->at++);
  ir_scan_expect(scanner, ":");
  while (*scanner->at && strchr("hrlfdn", *scanner->at)) {
    text_char(&letters, *scanner->at++);
    bool tied = assembly->output_count && *scanner->at >= '0' && *scanner->at <= '9';
    text_char(
        &ties,
        (char)(tied ? 1 + ir_scan_number(scanner, MIN_OF(assembly->output_count - 1, 254)) : 0));
  }
  ir_scan_expect(scanner, "\"");
  assembly->constraints = text_string(&letters);
  assembly->tied_output = (const uint8_t *)text_string(&ties);
  return assembly;
}

static IrRef read_phi(Reader *reader, IrBuilder *b, IrType type) {
  IrRef phi =
      ir_build(b, (IrOperation){IR_PHI}, type, ir_block(b->fn, b->block)->preds.count, NULL);
  do {
    IrBlockId pred = read_label(reader);
    ir_scan_expect(&reader->scanner, ":");
    VEC_PUSH(&reader->scanner.arena, reader->phi_operands, {phi, read_value(reader), pred});
  } while (ir_scan_take(&reader->scanner, ","));
  return phi;
}

static IrRef read_jump(Reader *reader, IrBuilder *b, IrOp op) {
  IrRef condition = op == IR_BRANCH ? read_value(reader) : 0;
  if (condition) ir_scan_expect(&reader->scanner, ",");
  IrBlockId first = read_label(reader);
  if (condition) ir_scan_expect(&reader->scanner, ",");
  ir_branch(b, condition, first, condition ? read_label(reader) : first);
  return ir_block(b->fn, b->block)->last;
}

static IrRef read_operands(Reader *reader, IrBuilder *b, IrOperation operation, IrType type) {
  IrScanner *scanner = &reader->scanner;
  const IrAsm *assembly = operation.op == IR_ASM ? read_assembly(reader) : NULL;
  bool has_imm = ir_op_has(operation.op, IR_TRAIT_HAS_IMM);
  VEC(IrRef) args = {0};
  for (bool more = operation.op != IR_ALLOCA && at_operand(scanner); more;) {
    VEC_PUSH(&scanner->arena, args, read_value(reader));
    more = ir_scan_take(scanner, ",") && !has_imm;
  }
  IrRef ref = ir_build(b, operation, type, args.count, args.items);
  if (has_imm) ir_inst(b->fn, ref)->imm = ir_scan_number(scanner, UINT32_MAX);
  if (assembly) ir_inst(b->fn, ref)->assembly = assembly;
  return ref;
}

// instruction: ['%' name '='] operation [type] operands ['at' position]
static void read_instruction(Reader *reader, IrBlockId block) {
  IrScanner *scanner = &reader->scanner;
  IrBuilder b = {reader->fn, block, 0, ir_scan_loc(scanner)};
  if (ir_is_terminated(b.fn, block)) ir_scan_fail(scanner, "a label after the terminator");
  Atom name = ir_scan_take(scanner, "%") ? ir_scan_name(scanner) : 0;
  if (name) ir_scan_expect(scanner, "=");
  IrWord word = ir_scan_peek_word(scanner);
  IrOperation operation;
  if (!ir_parse_operation(word.text, word.length, &operation))
    ir_scan_fail(scanner, "an operation with the attributes that it takes");
  scanner->at += word.length;
  IrType type = name ? ir_scan_type(scanner) : IR_VOID;
  IrRef ref;
  if (operation.op == IR_PHI)
    ref = read_phi(reader, &b, type);
  else if (!name && (operation.op == IR_JUMP || operation.op == IR_BRANCH))
    ref = read_jump(reader, &b, operation.op);
  else
    ref = read_operands(reader, &b, operation, type);
  if (name) define_value(reader, name, ref, b.loc);
  ir_scan_position(scanner, &ir_inst(b.fn, ref)->loc);
}

// Makes the blocks in the order of their labels, and leaves the scanner where it was.
static void declare_labels(Reader *reader) {
  IrScanner ahead = reader->scanner;
  for (; ir_scan_next_line(&ahead) && *ahead.at != '}';
       ahead.at += strcspn(ahead.at + 1, "\n") + 1) {
    if (!at_label(&ahead)) continue;
    Loc loc = ir_scan_loc(&ahead);
    Atom name = ir_scan_name(&ahead);
    if (map_get(&reader->labels, name)) reject(reader, loc, "is defined twice", name);
    map_put(&reader->scanner.arena, &reader->labels, name, ir_block_new(reader->fn) + 1);
  }
}

static void connect_operands(Reader *reader) {
  IrFunction *fn = reader->fn;
  VEC_EACH (ref, reader->used_early) {
    const IrInst *placeholder = ir_inst(fn, *ref);
    if (placeholder->op == IR_NOP)
      reject(reader, placeholder->loc, "is not defined", (Atom)placeholder->imm);
  }
  VEC_EACH (operand, reader->phi_operands) {
    IrInst *phi = ir_inst(fn, operand->phi);
    const IrBlock *block = ir_block(fn, phi->block);
    uint32_t i = 0;
    while (i < phi->arg_count && block->preds.items[i] != operand->pred) i++;
    if (i == phi->arg_count || phi->args[i])
      diag_fatal(fn->module->compilation, phi->loc,
                 "a phi must come first, and name each predecessor once");
    phi->args[i] = operand->value;
  }
}

static void read_body(Reader *reader) {
  IrScanner *scanner = &reader->scanner;
  ir_scan_end_line(scanner);
  declare_labels(reader);
  IrBlockId block = IR_NO_BLOCK;
  while (ir_scan_next_line(scanner) && *scanner->at != '}') {
    if (at_label(scanner)) {
      block = read_label(reader);
      ir_scan_expect(scanner, ":");
      if (ir_scan_take(scanner, "unroll"))
        ir_block(reader->fn, block)->unroll =
            at_operand(scanner) ? (uint16_t)ir_scan_number(scanner, IR_UNROLL_FULLY)
                                : IR_UNROLL_FULLY;
    } else if (block == IR_NO_BLOCK)
      ir_scan_fail(scanner, "a label");
    else
      read_instruction(reader, block);
    ir_scan_end_line(scanner);
  }
  ir_scan_expect(scanner, "}");
  connect_operands(reader);
}

// ---- Symbols ----

static void read_param(Reader *reader) {
  IrScanner *scanner = &reader->scanner;
  IrParam param = {.type = ir_scan_type(scanner)};
  param.no_alias = ir_scan_take(scanner, "noalias");
  if (ir_scan_take(scanner, "size")) param.size = read_count(reader);
  if (ir_scan_take(scanner, "align")) param.align = read_count(reader);
  IrRef value = ir_add_param(reader->fn, param);
  Loc loc = ir_scan_loc(scanner);
  if (ir_scan_take(scanner, "%")) define_value(reader, ir_scan_name(scanner), value, loc);
}

static void read_function(Reader *reader, IrFunction *fn) {
  IrScanner *scanner = &reader->scanner;
  reader->fn = fn;
  reader->values = reader->labels = (Map){0};
  reader->used_early.count = reader->phi_operands.count = 0;
  ir_scan_expect(scanner, "(");
  while (!ir_scan_take(scanner, ")")) {
    if (fn->params.count) ir_scan_expect(scanner, ",");
    read_param(reader);
  }
  ir_scan_take_type(scanner, &fn->result);
  if (ir_scan_take(scanner, "inline"))
    fn->inlining = IR_INLINE_ALWAYS;
  else if (ir_scan_take(scanner, "noinline"))
    fn->inlining = IR_INLINE_NEVER;
  if (ir_scan_take(scanner, "max_threads")) fn->max_threads = read_count(reader);
  if (ir_scan_take(scanner, "min_blocks")) fn->min_blocks = read_count(reader);
  if (ir_scan_take(scanner, "max_registers")) fn->max_registers = read_count(reader);
  ir_scan_position(scanner, &fn->loc);
  if (ir_scan_take(scanner, "{")) read_body(reader);
}

static void read_variable(Reader *reader, IrVariable *variable) {
  IrScanner *scanner = &reader->scanner;
  Arena *arena = reader->module->arena;
  ir_scan_expect(scanner, "size");
  variable->size = ir_scan_number(scanner, INT64_MAX);
  if (ir_scan_take(scanner, "align")) variable->align = read_count(reader);
  variable->read_only = ir_scan_take(scanner, "readonly");
  variable->managed = ir_scan_take(scanner, "managed");
  if (ir_scan_take(scanner, "data")) {
    Text data = ir_scan_string(scanner);
    if (data.length > variable->size)
      reject(reader, variable->loc, "has more data than its size", variable->name);
    ir_variable_set_data(reader->module, variable, data.data, data.length);
  }
  while (ir_scan_take(scanner, "[")) {
    uint64_t offset = ir_scan_number(scanner, INT64_MAX);
    ir_scan_expect(scanner, ":");
    IrRelocation relocation = read_symbol(reader);
    relocation.offset = offset;
    if (ir_scan_take(scanner, "+")) relocation.addend = (int64_t)ir_scan_constant(scanner, IR_I64);
    ir_scan_expect(scanner, "]");
    VEC_PUSH(arena, variable->relocations, relocation);
  }
  ir_scan_position(scanner, &variable->loc);
}

// symbol: linkage ('variable' | 'function' | 'kernel') '@' name ...
// Returns false if the line starts otherwise.
static bool read_symbol_line(Reader *reader, bool declaring) {
  IrScanner *scanner = &reader->scanner;
  IrModule *module = reader->module;
  Loc loc = ir_scan_loc(scanner);
  IrLinkage linkage = IR_INTERNAL;
  if (at_label(scanner)) return false;
  while (!ir_scan_take(scanner, ir_linkage_names[linkage]))
    if (++linkage == COUNT_OF(ir_linkage_names)) return false;
  bool is_variable = ir_scan_take(scanner, "variable");
  bool is_kernel = !is_variable && ir_scan_take(scanner, "kernel");
  if (!is_variable && !is_kernel) ir_scan_expect(scanner, "function");
  ir_scan_expect(scanner, "@");
  Atom name = ir_scan_name(scanner);
  IrType pointer = is_variable ? ir_scan_type(scanner) : IR_VOID;
  if (!declaring) {
    if (is_variable)
      read_variable(reader, ir_find_variable(module, name));
    else
      read_function(reader, ir_find_function(module, name));
  } else if (ir_find_variable(module, name) || ir_find_function(module, name)) {
    reject(reader, loc, "is defined twice", name);
  } else if (is_variable) {
    ir_variable_new(module, name, pointer, loc)->linkage = linkage;
  } else {
    IrFunction *fn = ir_function_new(module, name, IR_VOID, loc);
    fn->linkage = linkage;
    fn->is_kernel = is_kernel;
  }
  return true;
}

static void read_version(IrScanner *scanner) {
  ir_scan_take(scanner, "\xef\xbb\xbf");
  ir_scan_next_line(scanner);
  ir_scan_expect(scanner, "heddle_ir");
  Loc loc = ir_scan_loc(scanner);
  uint64_t version = ir_scan_number(scanner, UINT32_MAX);
  if (version != IR_FORMAT_VERSION)
    diag_fatal(scanner->compilation, loc, "this is IR format %u, and this Heddle reads format %d",
               (unsigned)version, IR_FORMAT_VERSION);
  ir_scan_end_line(scanner);
}

IrModule *ir_read(Compilation *compilation, const SourceFile *file) {
  Reader reader = {{compilation, file, file->text, compilation_scratch(compilation)},
                   ir_module_new(compilation)};
  IrScanner *scanner = &reader.scanner;
  read_version(scanner);
  const char *start = scanner->at;
  for (; ir_scan_next_line(scanner); scanner->at += strcspn(scanner->at, "\n")) {
    if (!*scanner->at) ir_scan_fail(scanner, "text, not a zero byte");
    read_symbol_line(&reader, true);
  }
  for (scanner->at = start; ir_scan_next_line(scanner); ir_scan_end_line(scanner))
    if (!read_symbol_line(&reader, false)) ir_scan_fail(scanner, "a variable, function or kernel");
  ir_verify_module(reader.module, "invalid IR");
  ir_scan_finish(scanner);
  return reader.module;
}
