// The verifier: the shape of the graph, the types, and that definitions dominate their uses.
#include "ir/analysis.h"
#include "ir/text.h"

typedef struct Verifier {
  const IrFunction *fn;
  const char *context;
  Arena arena;
  IrBlockId *rank;         // of each block in reverse postorder; IR_NO_BLOCK if unreachable
  uint32_t *position;      // of each instruction in its block, from 1
  IrDominators dominators; // by rank
} Verifier;

static void require(const Verifier *verifier, const IrInst *inst, bool holds, const char *fault) {
  if (holds) return;
  const IrFunction *fn = verifier->fn;
  Compilation *compilation = fn->module->compilation;
  Text where = {.arena = &compilation->arena};
  if (inst) {
    text_char(&where, '\'');
    ir_print_operation(&where, inst->operation);
    text_format(&where, "' in block %u of ", inst->block);
  }
  diag_fatal(compilation, inst && inst->loc ? inst->loc : fn->loc, "%s: %s: %s'%s'",
             verifier->context, fault, text_string(&where), atom_text(compilation, fn->name));
}

static void check_edges(const Verifier *verifier, IrBlockId id) {
  const IrFunction *fn = verifier->fn;
  const IrBlock *block = ir_block(fn, id);
  for (unsigned i = 0; i < block->succ_count; i++) {
    require(verifier, NULL, block->succs[i] && block->succs[i] < fn->blocks.count,
            "an edge leads to the entry, or to no block");
    uint32_t mentions = 0;
    VEC_EACH (pred, ir_block(fn, block->succs[i])->preds) mentions += *pred == id;
    require(verifier, NULL, mentions == 1, "an edge is not listed once among the predecessors");
  }
  VEC_EACH (pred, block->preds) {
    require(verifier, NULL, *pred < fn->blocks.count, "a predecessor is no block");
    const IrBlock *from = ir_block(fn, *pred);
    require(verifier, NULL,
            (from->succ_count > 0 && from->succs[0] == id) ||
                (from->succ_count > 1 && from->succs[1] == id),
            "a predecessor has no edge to its block");
  }
}

// The function must not change, so the order and the dominators are those of a copy of its graph.
static void analyse_graph(Verifier *verifier) {
  const IrFunction *fn = verifier->fn;
  Arena *arena = &verifier->arena;
  IrBlock *blocks = ARENA_ARRAY(arena, IrBlock, fn->blocks.count);
  IrFunction copy = *fn;
  copy.blocks.items = ARENA_ARRAY(arena, IrBlock *, fn->blocks.count);
  verifier->rank = ARENA_ARRAY(arena, IrBlockId, fn->blocks.count);
  IR_EACH_BLOCK (id, fn) {
    check_edges(verifier, id);
    IrBlock *block = copy.blocks.items[id] = &blocks[id];
    *block = *ir_block(fn, id);
    block->first = block->last = 0;
    block->preds.items =
        arena_copy(arena, block->preds.items, block->preds.count * sizeof(IrBlockId));
    verifier->rank[id] = IR_NO_BLOCK;
  }
  ir_order_blocks(&copy);
  IR_EACH_BLOCK (rank, &copy) verifier->rank[ir_block(&copy, rank) - blocks] = rank;
  verifier->dominators = ir_dominators(arena, &copy);
}

static void check_layout(Verifier *verifier, IrBlockId id) {
  const IrFunction *fn = verifier->fn;
  const IrBlock *block = ir_block(fn, id);
  require(verifier, NULL, ir_is_terminated(fn, id), "a block has no terminator");
  IrRef previous = 0;
  IR_EACH_INST (ref, fn, id) {
    const IrInst *inst = ir_inst(fn, ref);
    require(verifier, inst, inst->block == id && inst->prev == previous, "broken links");
    require(verifier, inst, !ir_op_has(inst->op, IR_TRAIT_FLOATING), "a floating value is placed");
    require(verifier, inst, ir_op_has(inst->op, IR_TRAIT_ENDS_BLOCK) == (ref == block->last),
            "a terminator is not last");
    require(verifier, inst, inst->op != IR_ALLOCA || !id, "not in the entry block");
    if (inst->op == IR_PHI) {
      require(verifier, inst, id && (!previous || ir_inst(fn, previous)->op == IR_PHI),
              "out of place");
      require(verifier, inst, inst->arg_count == block->preds.count,
              "not one operand for each predecessor");
    }
    verifier->position[ref] = verifier->position[previous] + 1;
    previous = ref;
  }
  const IrInst *last = ir_terminator(fn, id);
  require(verifier, last, block->succ_count == (last->op == IR_BRANCH ? 2 : last->op == IR_JUMP),
          "wrong number of successors");
}

static void check_operand(const Verifier *verifier, IrRef user, uint32_t index) {
  const IrFunction *fn = verifier->fn;
  const IrInst *inst = ir_inst(fn, user);
  require(verifier, inst, inst->args[index] < fn->value_count, "an operand is no value");
  IrRef ref = ir_arg(fn, inst, index);
  const IrInst *arg = ir_inst(fn, ref);
  require(verifier, inst, arg->op != IR_NOP, "an operand is missing or deleted");
  if (arg->op == IR_CONST)
    require(verifier, inst, ir_bits(arg->type) <= 64, "a constant is too wide");
  if (arg->op == IR_FUNCTION)
    require(verifier, inst, ir_find_function(fn->module, arg->function->name) == arg->function,
            "a function is not in the module");
  if (arg->op == IR_VARIABLE)
    require(verifier, inst, ir_find_variable(fn->module, arg->variable->name) == arg->variable,
            "a variable is not in the module");
  if (ir_op_has(arg->op, IR_TRAIT_FLOATING)) return;
  bool is_phi = inst->op == IR_PHI;
  IrBlockId used_in = is_phi ? ir_block(fn, inst->block)->preds.items[index] : inst->block;
  if (verifier->rank[used_in] == IR_NO_BLOCK) return;
  bool dominates =
      verifier->position[ref] &&
      ir_dominates(&verifier->dominators, verifier->rank[arg->block], verifier->rank[used_in]);
  if (!is_phi && arg->block == used_in)
    dominates = verifier->position[ref] < verifier->position[user];
  require(verifier, inst, dominates, "an operand's definition does not dominate its use");
}

void ir_verify_function(const IrFunction *fn, const char *context) {
  Verifier verifier = {fn, context, compilation_scratch(fn->module->compilation)};
  require(&verifier, NULL, !fn->blocks.count == (fn->linkage == IR_IMPORTED),
          "a function must have a body unless it is imported");
  require(&verifier, NULL, !fn->is_kernel || fn->result == IR_VOID, "a kernel returns a value");
  VEC_EACH (param, fn->params)
    require(&verifier, NULL,
            param->type != IR_VOID && param->type != IR_TUPLE &&
                !(fn->is_kernel && (param->type == IR_I1 || (param->type == IR_PARAM_PTR &&
                                                             !is_power_of_two(param->align)))),
            "wrong parameter type");
  if (!fn->blocks.count) return;
  analyse_graph(&verifier);
  verifier.position = ARENA_ARRAY(&verifier.arena, uint32_t, fn->value_count);
  IR_EACH_BLOCK (id, fn)
    if (verifier.rank[id] != IR_NO_BLOCK) check_layout(&verifier, id);
  IR_EACH_BLOCK (id, fn) {
    if (verifier.rank[id] == IR_NO_BLOCK) continue;
    IR_EACH_INST (ref, fn, id) {
      const IrInst *inst = ir_inst(fn, ref);
      for (uint32_t i = 0; i < inst->arg_count; i++) check_operand(&verifier, ref, i);
      const char *fault = ir_type_fault(fn, inst);
      require(&verifier, inst, !fault, fault);
    }
  }
  arena_clear(&verifier.arena);
}

static const char *variable_fault(const IrVariable *variable) {
  IrType space = variable->pointer;
  if (space != IR_GLOBAL_PTR && space != IR_CONST_PTR && space != IR_SHARED_PTR)
    return "wrong address space";
  if (!is_power_of_two(variable->align)) return "the alignment is not a power of two";
  if (space == IR_SHARED_PTR && (variable->data || variable->relocations.count))
    return "shared memory has an initialiser";
  uint64_t end = 0;
  VEC_EACH (relocation, variable->relocations) {
    if (relocation->offset < end || variable->size < 8 || relocation->offset > variable->size - 8 ||
        !relocation->variable == !relocation->function)
      return "a relocation is out of place";
    end = relocation->offset + 8;
  }
  return NULL;
}

void ir_verify_module(const IrModule *module, const char *context) {
  VEC_EACH (variable, module->variables) {
    const char *fault = variable_fault(*variable);
    if (fault)
      diag_fatal(module->compilation, (*variable)->loc, "%s: %s: '%s'", context, fault,
                 atom_text(module->compilation, (*variable)->name));
  }
  VEC_EACH (fn, module->functions) ir_verify_function(*fn, context);
}
