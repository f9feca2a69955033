// Printing a function's body: its registers, lines, edge copies and branches.
#include "be_ptx/code.h"

static const char *const prefixes[] = {"%p", "%rs", "%r", "%rd"};
static const char *const width_names[] = {"pred", "b16", "b32", "b64"};

typedef struct Printer {
  PtxCode *code;
  Text out;
  uint32_t counts[PTX_WIDTH_COUNT];
  SourcePosition position;
  IrBlockId *destination; // of each block: itself, or where it leads if it does nothing
} Printer;

static void print_reg(Printer *printer, PtxReg reg) {
  PtxRegInfo *info = &printer->code->info.items[ptx_leader(printer->code, reg)];
  if (!info->number) info->number = ++printer->counts[info->width];
  text_put(&printer->out, prefixes[info->width]);
  text_unsigned(&printer->out, info->number);
}

static void print_position(Printer *printer, Loc loc) {
  PtxWriter *writer = printer->code->writer;
  if (!loc || !writer->options->line_info) return;
  Compilation *compilation = writer->module->compilation;
  SourcePosition position = source_position(compilation, loc);
  if (position.line == printer->position.line && position.path == printer->position.path) return;
  printer->position = position;
  uint64_t *number =
      map_slot(writer->module->arena, &writer->file_numbers, atom_of(compilation, position.path));
  if (!*number) {
    *number = writer->file_numbers.count;
    text_format(&writer->files, ".file %u \"", (unsigned)*number);
    // PTX strings have no escapes.
    for (const char *c = position.path; *c; c++)
      text_char(&writer->files, (char)(*c < ' ' || *c > '~' || *c == '"' ? '?' : *c));
    text_put(&writer->files, "\"\n");
  }
  text_format(&printer->out, "\t.loc %u %u %u\n", (unsigned)*number, position.line,
              position.column);
}

static bool is_printed(PtxCode *code, const PtxLine *line) {
  const PtxReg *regs = code->regs.items + line->regs;
  return !line->dead && line->length &&
         !(line->is_copy && ptx_leader(code, regs[0]) == ptx_leader(code, regs[1]));
}

static void print_line(Printer *printer, const PtxLine *line) {
  PtxCode *code = printer->code;
  const PtxReg *regs = code->regs.items + line->regs;
  const char *text = code->text.data + line->text, *end = text + line->length;
  bool is_brace = line->length == 1;
  for (uint32_t i = 0; i < line->def_count; i++)
    code->info.items[ptx_leader(code, regs[i])].constant_in = 0;
  print_position(printer, line->loc);
  text_char(&printer->out, '\t');
  for (const char *hole; (hole = memchr(text, PTX_HOLE, (size_t)(end - text))); text = hole + 1) {
    text_append(&printer->out, text, (size_t)(hole - text));
    print_reg(printer, *regs++);
  }
  text_append(&printer->out, text, (size_t)(end - text));
  text_put(&printer->out, line->is_verbatim || is_brace ? "\n" : ";\n");
}

typedef struct Guard {
  PtxReg reg; // 0 for none
  bool negated;
} Guard;

static void print_guard(Printer *printer, Guard guard) {
  text_char(&printer->out, '\t');
  if (!guard.reg) return;
  text_put(&printer->out, guard.negated ? "@!" : "@");
  print_reg(printer, guard.reg);
  text_char(&printer->out, ' ');
}

static void print_move(Printer *printer, Guard guard, PtxCopy copy) {
  print_guard(printer, guard);
  text_put(&printer->out, "mov.");
  text_put(&printer->out, width_names[printer->code->info.items[copy.to].width]);
  text_char(&printer->out, ' ');
  print_reg(printer, copy.to);
  text_put(&printer->out, ", ");
  if (copy.from.reg)
    print_reg(printer, copy.from.reg);
  else
    text_signed(&printer->out, (int64_t)copy.from.bits);
  text_put(&printer->out, ";\n");
}

static PtxReg saved_copy(Printer *printer, PtxReg reg) {
  PtxCode *code = printer->code;
  PtxReg saved = code->info.count;
  VEC_PUSH(code->arena, code->info, {code->info.items[reg].width, saved});
  print_move(printer, (Guard){0}, (PtxCopy){saved, {reg}});
  return saved;
}

static bool reads(const PtxCopies *copies, PtxReg reg) {
  VEC_EACH (copy, *copies)
    if (copy->from.reg == reg) return true;
  return false;
}

// The copies happen at once, so each waits until no other reads its target.
static void print_copies(Printer *printer, Guard guard, PtxCopies *copies) {
  while (copies->count) {
    uint32_t ready = 0;
    while (ready < copies->count && reads(copies, copies->items[ready].to)) ready++;
    if (ready == copies->count) {
      PtxReg in_cycle = copies->items[ready = 0].to, saved = saved_copy(printer, in_cycle);
      VEC_EACH (copy, *copies)
        if (copy->from.reg == in_cycle) copy->from.reg = saved;
    }
    print_move(printer, guard, copies->items[ready]);
    PtxCopy last = VEC_POP(*copies);
    copies->items[ready] = last;
  }
}

static void drop_coalesced(PtxCode *code, PtxCopies *copies) {
  uint32_t kept = 0;
  VEC_EACH (copy, *copies) {
    PtxCopy merged = {ptx_leader(code, copy->to),
                      {ptx_leader(code, copy->from.reg), copy->from.bits}};
    if (merged.to != merged.from.reg) copies->items[kept++] = merged;
  }
  copies->count = kept;
}

static void print_jump(Printer *printer, Guard guard, IrBlockId to) {
  const IrFunction *fn = printer->code->fn;
  const IrInst *first = ir_inst(fn, ir_block(fn, to)->first);
  print_guard(printer, guard);
  if (!guard.reg && first->op == IR_RET && !first->arg_count)
    text_put(&printer->out, "ret;\n");
  else
    text_format(&printer->out, "bra $L%u_%u;\n", fn->index, to);
}

// The taken edge's copies stand before the branch, and are guarded if the other edge would notice.
static void print_branch(Printer *printer, IrBlockId id, unsigned taken) {
  PtxCode *code = printer->code;
  PtxBlock *block = &code->blocks[id];
  const IrBlockId *succs = ir_block(code->fn, id)->succs;
  Guard guard = {ptx_leader(code, block->condition), block->negated != taken};
  bool guarded = false;
  VEC_EACH (copy, block->copies[taken]) {
    if (copy->to == guard.reg) guard.reg = saved_copy(printer, guard.reg);
    guarded |=
        ptx_is_live_into(code, copy->to, succs[!taken]) || reads(&block->copies[!taken], copy->to);
  }
  if (!guarded && ir_block(code->fn, succs[!taken])->preds.count == 1 &&
      !block->copies[!taken].count)
    VEC_EACH (copy, block->copies[taken]) {
      code->info.items[copy->to].constant_in = copy->from.reg ? 0 : succs[!taken];
      code->info.items[copy->to].constant = copy->from.bits;
    }
  print_copies(printer, guarded ? guard : (Guard){0}, &block->copies[taken]);
  print_jump(printer, guard, printer->destination[succs[taken]]);
}

// Constants that a branch has set for the way not taken are often the ones that the block after it
// would set again, as when a guard skips a loop that starts its sums at zero.
static void drop_repeated_constants(Printer *printer, IrBlockId id, PtxCopies *copies) {
  const PtxCode *code = printer->code;
  uint32_t kept = 0;
  VEC_EACH (copy, *copies) {
    const PtxRegInfo *info = &code->info.items[copy->to];
    if (copy->from.reg || !id || info->constant_in != id || info->constant != copy->from.bits)
      copies->items[kept++] = *copy;
  }
  copies->count = kept;
}

static void print_block(Printer *printer, IrBlockId id) {
  PtxCode *code = printer->code;
  const IrBlock *block = ir_block(code->fn, id);
  if (id) text_format(&printer->out, "$L%u_%u:\n", code->fn->index, id);
  if (block->unroll == IR_UNROLL_NEVER) text_put(&printer->out, "\t.pragma \"nounroll\";\n");
  VEC_EACH (line, code->blocks[id].lines)
    if (is_printed(code, line)) print_line(printer, line);
  if (!block->succ_count) return;
  IrBlockId next = id + 1;
  while (next < code->fn->blocks.count && printer->destination[next] != next) next++;
  unsigned last = 0;
  if (block->succ_count == 2) {
    // Going round a loop is the likelier way, and should take one branch.
    last =
        printer->destination[block->succs[0]] != next && printer->destination[block->succs[1]] > id;
    last |= printer->destination[block->succs[1]] == next;
    print_branch(printer, id, !last);
  }
  if (block->succ_count == 1) drop_repeated_constants(printer, id, &code->blocks[id].copies[0]);
  print_copies(printer, (Guard){0}, &code->blocks[id].copies[last]);
  IrBlockId to = printer->destination[block->succs[last]];
  if (to != next) print_jump(printer, (Guard){0}, to);
}

static void find_destinations(Printer *printer) {
  PtxCode *code = printer->code;
  uint32_t count = code->fn->blocks.count;
  printer->destination = ARENA_ARRAY(code->arena, IrBlockId, count);
  BitSet empty = bitset_new(code->arena, count);
  IR_EACH_BLOCK (id, code->fn) {
    PtxBlock *block = &code->blocks[id];
    drop_coalesced(code, &block->copies[0]);
    drop_coalesced(code, &block->copies[1]);
    bool does_nothing = id && ir_block(code->fn, id)->succ_count == 1 && !block->copies[0].count;
    VEC_EACH (line, block->lines) does_nothing &= !is_printed(code, line);
    if (does_nothing) bitset_add(empty, id);
  }
  for (IrBlockId id = count; id--;) {
    IrBlockId succ = ir_block(code->fn, id)->succs[0];
    if (!bitset_has(empty, id) || (succ <= id && bitset_has(empty, succ)))
      printer->destination[id] = id;
    else
      printer->destination[id] = succ > id ? printer->destination[succ] : succ;
  }
}

void ptx_print_body(PtxCode *code, Text *out) {
  Printer printer = {code, {.arena = code->arena}};
  find_destinations(&printer);
  IR_EACH_BLOCK (id, code->fn)
    if (printer.destination[id] == id) print_block(&printer, id);
  text_put(out, "{\n");
  text_append(out, code->declarations.data, code->declarations.length);
  for (unsigned width = 0; width < PTX_WIDTH_COUNT; width++)
    if (printer.counts[width])
      text_format(out, "\t.reg .%s %s<%u>;\n", width_names[width], prefixes[width],
                  printer.counts[width] + 1);
  text_char(out, '\n');
  text_append(out, printer.out.data, printer.out.length);
  text_put(out, "}\n");
}
