// An interpreter for one thread of IR. An address is an object's number and an offset into it, the
// same in every address space, so each access can be checked.
#include "ir/eval.h"

enum { OFFSET_BITS = 20, OBJECT_LIMIT = 1 << 12, STEP_LIMIT = 100000000, DEPTH_LIMIT = 200 };

typedef struct Value {
  uint64_t words[8];
} Value;

typedef struct Object {
  uint8_t *bytes;
  uint64_t size;
  IrFunction *function;
} Object;

typedef struct Machine {
  Compilation *compilation;
  Arena arena;
  Object objects[OBJECT_LIMIT]; // symbols from the front, and stack slots from the back
  uint32_t symbol_count, stack_top, depth;
  Map symbol_addresses;
  uint64_t steps;
} Machine;

static uint64_t new_object(Machine *machine, Arena *arena, uint64_t size, bool on_stack, Loc loc) {
  if (size >> OFFSET_BITS || machine->symbol_count + 1 >= machine->stack_top)
    diag_fatal(machine->compilation, loc,
               "the evaluator holds at most 4,095 objects, of under 1 MiB");
  uint32_t number = on_stack ? --machine->stack_top : ++machine->symbol_count;
  machine->objects[number] = (Object){arena_zeroed(arena, size), size};
  return (uint64_t)number << OFFSET_BITS;
}

static Object *object_at(Machine *machine, uint64_t address) {
  return &machine->objects[address >> OFFSET_BITS < OBJECT_LIMIT ? address >> OFFSET_BITS : 0];
}

static uint8_t *bytes_at(Machine *machine, const IrInst *inst, uint64_t address, uint64_t size) {
  const Object *object = object_at(machine, address);
  uint64_t offset = address & low_bits(OFFSET_BITS);
  if (!object->bytes || size > object->size || offset > object->size - size)
    diag_fatal(machine->compilation, inst->loc, "access outside any object");
  if (offset & low_bits(inst->align_log2))
    diag_fatal(machine->compilation, inst->loc, "access is less aligned than it states");
  return object->bytes + offset;
}

static uint64_t symbol_address(Machine *machine, IrVariable *variable, IrFunction *function) {
  uint64_t key = variable ? (uintptr_t)variable : (uintptr_t)function;
  uint64_t address = map_get(&machine->symbol_addresses, key);
  if (address) return address;
  address = new_object(machine, &machine->arena, variable ? variable->size : 0, false,
                       variable ? variable->loc : function->loc);
  map_put(&machine->arena, &machine->symbol_addresses, key, address);
  Object *object = object_at(machine, address);
  object->function = function;
  if (!variable) return address;
  if (variable->data) memcpy(object->bytes, variable->data, variable->size);
  VEC_EACH (relocation, variable->relocations) {
    uint64_t target = symbol_address(machine, relocation->variable, relocation->function) +
                      (uint64_t)relocation->addend;
    memcpy(object->bytes + relocation->offset, &target, sizeof target);
  }
  return address;
}

typedef struct Frame {
  Machine *machine;
  IrFunction *fn;
  Arena arena;
  Value *values, *incoming;
} Frame;

static Value operand(const Frame *frame, const IrInst *inst, uint32_t index) {
  IrRef ref = ir_arg(frame->fn, inst, index);
  const IrInst *arg = ir_inst(frame->fn, ref);
  switch (arg->op) {
  case IR_CONST: return (Value){{arg->imm}};
  case IR_VARIABLE: return (Value){{symbol_address(frame->machine, arg->variable, NULL)}};
  case IR_FUNCTION: return (Value){{symbol_address(frame->machine, NULL, arg->function)}};
  default: return frame->values[ref];
  }
}

static uint64_t word(const Frame *frame, const IrInst *inst, uint32_t index) {
  return operand(frame, inst, index).words[0];
}

static _Noreturn void cannot_run(const Frame *frame, const IrInst *inst) {
  diag_fatal(frame->machine->compilation, inst->loc, "the evaluator cannot run this '%s'",
             ir_ops[inst->op].name);
}

static uint64_t compute(const Frame *frame, const IrInst *inst, IrOperation operation,
                        IrType operand_type, const uint64_t *args) {
  uint64_t result = 0;
  bool divides = operation.op >= IR_SDIV && operation.op <= IR_UREM; // by zero, to any value
  if (!ir_evaluate(operation, inst->type, operand_type, args, inst->imm, &result) && !divides)
    cannot_run(frame, inst);
  return result;
}

static uint64_t update_atomically(const Frame *frame, const IrInst *inst) {
  static const uint8_t ops[] = {IR_ADD, IR_SMIN, IR_SMAX, IR_UMIN, IR_UMAX, IR_AND, IR_OR, IR_XOR};
  uint8_t *bytes = bytes_at(frame->machine, inst, word(frame, inst, 0), ir_bytes(inst->type));
  uint64_t old = 0, given = word(frame, inst, 1), updated = given;
  memcpy(&old, bytes, ir_bytes(inst->type));
  if (inst->op == IR_CAS)
    updated = old == given ? word(frame, inst, 2) : old;
  else if (inst->mode == IR_ATOMIC_INC)
    updated = old >= given ? 0 : old + 1;
  else if (inst->mode == IR_ATOMIC_DEC)
    updated = !old || old > given ? given : old - 1;
  else if (inst->mode != IR_ATOMIC_EXCH)
    updated = compute(frame, inst, (IrOperation){ir_is_int(inst->type) ? ops[inst->mode] : IR_FADD},
                      inst->type, (uint64_t[]){old, given});
  memcpy(bytes, &updated, ir_bytes(inst->type));
  return old;
}

static Value run_function(Machine *machine, IrFunction *fn, const Value *args);

static Value run_call(Frame *frame, const IrInst *inst) {
  IrFunction *callee = object_at(frame->machine, word(frame, inst, 0))->function;
  if (!callee || !callee->blocks.count || callee->params.count != inst->arg_count - 1)
    cannot_run(frame, inst);
  Arena scratch = compilation_scratch(frame->machine->compilation);
  Value *args = ARENA_ARRAY(&scratch, Value, inst->arg_count);
  for (uint32_t i = 1; i < inst->arg_count; i++) args[i - 1] = operand(frame, inst, i);
  Value result = run_function(frame->machine, callee, args);
  arena_clear(&scratch);
  return result;
}

static void access_memory(Frame *frame, const IrInst *inst, Value *result) {
  Machine *machine = frame->machine;
  uint64_t address = word(frame, inst, 0);
  if (inst->op == IR_LOAD) {
    memcpy(result, bytes_at(machine, inst, address, ir_bytes(inst->type)), ir_bytes(inst->type));
    return;
  }
  Value value = operand(frame, inst, 1);
  uint64_t size =
      inst->op == IR_STORE ? ir_bytes(ir_type_of(frame->fn, inst->args[1])) : word(frame, inst, 2);
  if (!size) return;
  uint8_t *to = bytes_at(machine, inst, address, size);
  if (inst->op == IR_STORE)
    memcpy(to, &value, size);
  else if (inst->op == IR_MEMSET)
    memset(to, (int)value.words[0], size);
  else
    memmove(to, bytes_at(machine, inst, value.words[0], size), size);
}

static Value run_instruction(Frame *frame, const IrInst *inst) {
  Value result = {0};
  size_t lane_size = ir_bytes(ir_scalar(inst->type));
  if (ir_bytes(inst->type) > sizeof result) cannot_run(frame, inst);
  switch (inst->op) {
  case IR_ALLOCA:
    return (Value){{new_object(frame->machine, &frame->arena, inst->imm, true, inst->loc)}};
  case IR_LOAD:
  case IR_STORE:
  case IR_MEMCPY:
  case IR_MEMSET: access_memory(frame, inst, &result); return result;
  case IR_ATOMIC:
  case IR_CAS: return (Value){{update_atomically(frame, inst)}};
  case IR_CALL: return run_call(frame, inst);
  case IR_SELECT: return operand(frame, inst, word(frame, inst, 0) ? 1 : 2);
  case IR_BITCAST:
  case IR_SPACECAST: return operand(frame, inst, 0);
  case IR_BUILD:
    for (uint32_t i = 0; i < inst->arg_count; i++)
      memcpy((char *)&result + i * lane_size, (uint64_t[]){word(frame, inst, i)}, lane_size);
    return result;
  case IR_EXTRACT: {
    Value vector = operand(frame, inst, 0);
    memcpy(&result, (char *)&vector + inst->imm * lane_size, lane_size);
    return result;
  }
  case IR_SPECIAL: return (Value){{inst->mode >= IR_BLOCK_SIZE_X && inst->mode <= IR_GRID_SIZE_Z}};
  case IR_FENCE:
  case IR_BARRIER:
  case IR_WARP_SYNC: return result;
  default: break;
  }
  if (!ir_op_has(inst->op, IR_TRAIT_PURE)) cannot_run(frame, inst);
  uint64_t args[3] = {0};
  for (uint32_t i = 0; i < inst->arg_count; i++) args[i] = word(frame, inst, i);
  return (Value){
      {compute(frame, inst, inst->operation, ir_type_of(frame->fn, inst->args[0]), args)}};
}

static void enter_block(Frame *frame, IrBlockId from, IrBlockId to) {
  const IrFunction *fn = frame->fn;
  uint32_t index = ir_pred_index(fn, to, from);
  IR_EACH_PHI (ref, fn, to) frame->incoming[ref] = operand(frame, ir_inst(fn, ref), index);
  IR_EACH_PHI (ref, fn, to) frame->values[ref] = frame->incoming[ref];
}

static Value run_function(Machine *machine, IrFunction *fn, const Value *args) {
  if (++machine->depth > DEPTH_LIMIT)
    diag_fatal(machine->compilation, fn->loc, "calls nest more than %d deep", DEPTH_LIMIT);
  uint32_t stack_top = machine->stack_top;
  Frame frame = {machine, fn, compilation_scratch(machine->compilation)};
  frame.values = ARENA_ARRAY(&frame.arena, Value, fn->value_count);
  frame.incoming = arena_take(&frame.arena, fn->value_count * sizeof(Value));
  for (uint32_t i = 0; i < fn->params.count; i++) frame.values[fn->params.items[i].value] = args[i];
  IrRef ref = ir_block(fn, 0)->first;
  const IrInst *inst;
  while ((inst = ir_inst(fn, ref))->op != IR_RET) {
    if (++machine->steps > STEP_LIMIT)
      diag_fatal(machine->compilation, inst->loc, "no result after %d steps", STEP_LIMIT);
    if (inst->op == IR_JUMP || inst->op == IR_BRANCH) {
      IrBlockId to =
          ir_block(fn, inst->block)->succs[inst->op == IR_BRANCH && !word(&frame, inst, 0)];
      enter_block(&frame, inst->block, to);
      ref = ir_first_non_phi(fn, to);
    } else {
      frame.values[ref] = run_instruction(&frame, inst);
      ref = inst->next;
    }
  }
  Value result = inst->arg_count ? operand(&frame, inst, 0) : (Value){0};
  while (machine->stack_top < stack_top) machine->objects[machine->stack_top++] = (Object){0};
  machine->depth--;
  arena_clear(&frame.arena);
  return result;
}

uint64_t ir_execute(IrFunction *fn, const uint64_t *args) {
  Compilation *compilation = fn->module->compilation;
  Arena arena = compilation_scratch(compilation);
  Machine *machine = ARENA_NEW(&arena, Machine);
  machine->compilation = compilation;
  machine->arena = compilation_scratch(compilation);
  machine->stack_top = OBJECT_LIMIT;
  Value *values = ARENA_ARRAY(&arena, Value, fn->params.count);
  for (uint32_t i = 0; i < fn->params.count; i++)
    values[i].words[0] = args[i] & low_bits(ir_bits(fn->params.items[i].type));
  uint64_t result = run_function(machine, fn, values).words[0];
  arena_clear(&machine->arena);
  arena_clear(&arena);
  return result;
}
