// Joining two modules of one compilation.
#include "ir/ir.h"

typedef struct Linker {
  IrModule *into;
  Arena scratch;
  Map successor; // of each function and variable that gave way to another of its name
} Linker;

static const char *name_text(const Linker *linker, Atom name) {
  return atom_text(linker->into->compilation, name);
}

static void report_clash(const Linker *linker, Atom name, Loc first, Loc second, const char *how) {
  diag_error(linker->into->compilation, second, "'%s' %s", name_text(linker, name), how);
  diag_note(linker->into->compilation, first, "the other one is here");
}

static bool takes_over(IrLinkage newcomer, IrLinkage holder) {
  return newcomer != IR_IMPORTED &&
         (holder == IR_IMPORTED || (holder == IR_MERGEABLE && newcomer == IR_EXPORTED));
}

static bool same_signature(const IrFunction *a, const IrFunction *b) {
  if (a->result != b->result || a->params.count != b->params.count) return false;
  for (uint32_t i = 0; i < a->params.count; i++)
    if (a->params.items[i].type != b->params.items[i].type) return false;
  return a->is_kernel == b->is_kernel;
}

// Settles a name that both modules use by renaming an internal symbol. Returns the holder that
// remains to be merged with, if any.
#define MAKE_ROOM(linker, symbol, holder, by_name)                                                 \
  do {                                                                                             \
    if (!(holder) || ((symbol)->linkage != IR_INTERNAL && (holder)->linkage != IR_INTERNAL))       \
      break;                                                                                       \
    Atom fresh = ir_fresh_name((linker)->into, name_text(linker, (symbol)->name));                 \
    if ((symbol)->linkage == IR_INTERNAL)                                                          \
      (symbol)->name = fresh;                                                                      \
    else                                                                                           \
      map_put_pointer((linker)->into->arena, by_name, (holder)->name = fresh, holder);             \
    (holder) = NULL;                                                                               \
  } while (0)

// Gives the symbol a place of its own, or the holder's, or lets it give way to the holder.
#define SETTLE(linker, symbol, holder, list, by_name)                                              \
  do {                                                                                             \
    Arena *arena = (linker)->into->arena;                                                          \
    if ((holder) && !takes_over((symbol)->linkage, (holder)->linkage)) {                           \
      map_put_pointer(&(linker)->scratch, &(linker)->successor, (uintptr_t)(symbol), holder);      \
      break;                                                                                       \
    }                                                                                              \
    (symbol)->index = (holder) ? (holder)->index : (list).count;                                   \
    if (holder)                                                                                    \
      map_put_pointer(&(linker)->scratch, &(linker)->successor, (uintptr_t)(holder), symbol);      \
    else                                                                                           \
      VEC_PUSH(arena, list, NULL);                                                                 \
    (list).items[(symbol)->index] = (symbol);                                                      \
    map_put_pointer(arena, by_name, (symbol)->name, symbol);                                       \
  } while (0)

static void link_function(Linker *linker, IrFunction *fn) {
  IrModule *into = linker->into;
  IrFunction *holder = ir_find_function(into, fn->name);
  fn->module = into;
  MAKE_ROOM(linker, fn, holder, &into->functions_by_name);
  if (holder && !same_signature(fn, holder))
    report_clash(linker, fn->name, holder->loc, fn->loc, "is declared with two different types");
  else if (holder && fn->linkage == IR_EXPORTED && holder->linkage == IR_EXPORTED)
    report_clash(linker, fn->name, holder->loc, fn->loc, "is defined twice");
  SETTLE(linker, fn, holder, into->functions, &into->functions_by_name);
}

static void link_variable(Linker *linker, IrVariable *variable) {
  IrModule *into = linker->into;
  IrVariable *holder = ir_find_variable(into, variable->name);
  MAKE_ROOM(linker, variable, holder, &into->variables_by_name);
  if (holder && variable->pointer != holder->pointer)
    report_clash(linker, variable->name, holder->loc, variable->loc, "is in two memory spaces");
  else if (holder && variable->linkage == IR_EXPORTED && holder->linkage == IR_EXPORTED)
    report_clash(linker, variable->name, holder->loc, variable->loc, "is defined twice");
  if (holder) holder->align = variable->align = MAX_OF(holder->align, variable->align);
  SETTLE(linker, variable, holder, into->variables, &into->variables_by_name);
}

static void *surviving(const Linker *linker, void *symbol) {
  void *successor = map_get_pointer(&linker->successor, (uintptr_t)symbol);
  return successor ? successor : symbol;
}

static void retarget_body(const Linker *linker, IrFunction *fn) {
  for (IrRef ref = 1, count = fn->value_count; ref < count; ref++) {
    IrInst *inst = ir_inst(fn, ref);
    IrRef with = ref;
    if (inst->op == IR_FUNCTION) with = ir_function_address(fn, surviving(linker, inst->function));
    if (inst->op == IR_VARIABLE) with = ir_variable_address(fn, surviving(linker, inst->variable));
    if (with != ref) ir_replace(fn, ref, with);
  }
}

void ir_link(IrModule *into, IrModule *from) {
  Linker linker = {.into = into, .scratch = compilation_scratch(into->compilation)};
  VEC_EACH (fn, from->functions) link_function(&linker, *fn);
  VEC_EACH (variable, from->variables) link_variable(&linker, *variable);
  compilation_stop_on_errors(into->compilation);
  VEC_EACH (fn, into->functions) retarget_body(&linker, *fn);
  VEC_EACH (variable, into->variables)
    VEC_EACH (relocation, (*variable)->relocations) {
      relocation->function = surviving(&linker, relocation->function);
      relocation->variable = surviving(&linker, relocation->variable);
    }
  arena_clear(&linker.scratch);
}
