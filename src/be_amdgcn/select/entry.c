// What a function starts with and hands on: arguments, special registers, symbols, calls and
// returns.
#include "be_amdgcn/legal/legal.h"
#include "be_amdgcn/select/select.h"

// The fields of s_getreg_b32, and the message that returns the time.
#define HARDWARE_REGISTER(id, offset, bits) ((id) | (offset) << 6 | ((bits)-1) << 11)
enum { HW_ID = 4, HW_ID1 = 23, XCC_ID = 20, SHADER_CYCLES = 29, MESSAGE_REAL_TIME = 0x83 };
enum { CDNA_PROCESSOR_BITS = 8, RDNA_PROCESSOR_BITS = 11, NANOSECONDS_PER_TICK = 10 };

enum { MAX_ARGUMENT_BYTES = 32764 };

static AmdKernel *kernel_of(const Selector *s) { return &s->fn->routine->kernel; }

// Values that are made once go in the first block, which all lanes run.
typedef struct Position {
  uint32_t block;
  MirInst *before;
  uint8_t mode;
} Position;

static Position go_to_start(Selector *s) {
  Position old = {s->block, s->before, s->mode};
  s->block = 0;
  s->before = mir_block(s->fn, 0)->logical_end;
  s->mode = 0;
  return old;
}

static void go_back(Selector *s, Position old) {
  s->block = old.block, s->before = old.before, s->mode = old.mode;
}

// ---- A kernel's arguments

static void lay_out_arguments(Selector *s) {
  AmdKernel *kernel = kernel_of(s);
  const IrFunction *ir = s->ir;
  AmdParameter *parameters = ARENA_ARRAY(s->fn->module->arena, AmdParameter, ir->params.count);
  s->inputs.offsets = ARENA_ARRAY(s->fn->arena, uint32_t, ir->params.count);
  uint64_t end = 0;
  kernel->parameter_alignment = 4;
  for (uint32_t i = 0; i < ir->params.count; i++) {
    const IrParam *param = &ir->params.items[i];
    uint32_t size = param->type == IR_PARAM_PTR ? param->size : ir_bytes(param->type);
    uint32_t alignment =
        param->type == IR_PARAM_PTR ? MAX_OF(param->align, 1) : MIN_OF(size & -size, 16);
    end = align_up(end, alignment);
    parameters[i] = (AmdParameter){s->inputs.offsets[i] = (uint32_t)end, size};
    end += size;
    kernel->parameter_alignment = MAX_OF(kernel->parameter_alignment, alignment);
  }
  if (end > MAX_ARGUMENT_BYTES)
    diag_fatal(s->fn->module->compilation, ir->loc,
               "kernel '%s' takes %llu bytes of arguments, and %s allows %u",
               atom_text(s->fn->module->compilation, ir->name), (unsigned long long)end,
               amd_chips[s->chip].name, MAX_ARGUMENT_BYTES);
  kernel->parameters = parameters;
  kernel->parameter_count = ir->params.count;
  uint32_t dimensions = (1 << (IR_GRID_SIZE_Z + 1)) - (1 << IR_BLOCK_SIZE_X);
  kernel->hidden_arguments = s->fn->routine->specials & (dimensions | 1 << IR_DYNAMIC_SHARED_SIZE);
  s->inputs.argument_words = (amd_argument_layout(kernel).size + 3) / 4;
  s->inputs.arguments = ARENA_ARRAY(s->fn->arena, MirWord, s->inputs.argument_words + 8);
}

static Value argument_word(Selector *s, uint32_t index) {
  MirWord *word = &s->inputs.arguments[index];
  if (!*word) *word = mir_word(s->fn, MIR_SCALAR);
  return select_word(*word);
}

Value select_argument_bytes(Selector *s, uint32_t offset, unsigned bytes) {
  Position old = go_to_start(s);
  Value value = select_binary_imm(s, IR_LSHR, argument_word(s, offset / 4), offset % 4 * 8);
  if (offset % 4 + bytes > 4)
    value = select_binary(
        s, IR_OR, value,
        select_binary_imm(s, IR_SHL, argument_word(s, offset / 4 + 1), 32 - offset % 4 * 8));
  go_back(s, old);
  return value;
}

// Loads as many as eight words at once, if more than half of them are wanted.
static void load_arguments(Selector *s) {
  static const uint16_t loads[] = {AMD_S_LOAD_B32, AMD_S_LOAD_B64, AMD_S_LOAD_B128,
                                   AMD_S_LOAD_B256};
  MirWord *words = s->inputs.arguments;
  for (uint32_t first = 0; first < s->inputs.argument_words; first++) {
    if (!words[first]) continue;
    unsigned size = 3;
    for (; size; size--) {
      unsigned wanted = 0;
      for (unsigned i = 0; i < 1u << size; i++) wanted += words[first + i] != 0;
      if (2 * wanted > 1u << size && first + (1u << size) <= s->inputs.argument_words) break;
    }
    for (unsigned i = 0; i < 1u << size; i++) argument_word(s, first + i);
    select_emit(s, loads[size],
                (MirOperand[MIR_OPERAND_COUNT]){
                    {words + first, 1u << size}, [MIR_S0] = {s->inputs.kernarg, 2}});
    s->last->hw.imm = (int32_t)(4 * first);
    first += (1u << size) - 1;
  }
}

MirWord *select_parameter(Selector *s, const IrInst *parameter) {
  uint32_t offset = s->inputs.offsets[parameter->imm],
           count = select_word_count(s, parameter->type);
  MirWord *words = arena_take(s->fn->arena, count * sizeof *words);
  if (parameter->type == IR_PARAM_PTR) {
    Position old = go_to_start(s);
    Value start = {{s->inputs.kernarg[0], s->inputs.kernarg[1]}};
    Value address = select_add_64(s, start, select_constant_64(s, offset));
    go_back(s, old);
    return memcpy(words, address.word, sizeof address.word);
  }
  for (uint32_t i = 0; i < count; i++)
    words[i] =
        select_argument_bytes(s, offset + 4 * i, MIN_OF(ir_bytes(parameter->type), 4)).word[0];
  return words;
}

// ---- Special registers

static Value context(Selector *s, AmdReg reg) {
  Value value = select_fresh(s, reg >= AMD_V0 ? MIR_VECTOR : MIR_SCALAR, 1);
  select_copy_to(s, value, select_registers(reg, 1));
  return value;
}

static Value kernel_special(Selector *s, uint8_t which) {
  AmdArgumentLayout layout = amd_argument_layout(kernel_of(s));
  unsigned axis = which % 3;
  if (which == IR_DYNAMIC_SHARED_SIZE)
    return argument_word(s, (layout.hidden + AMD_HIDDEN_DYNAMIC_LDS) / 4);
  if (which >= IR_GRID_SIZE_X)
    return argument_word(s, (layout.hidden + AMD_HIDDEN_BLOCK_COUNT) / 4 + axis);
  if (which >= IR_BLOCK_SIZE_X) {
    if (kernel_of(s)->one_warp_per_wave) return argument_word(s, layout.block_dim / 4 + axis);
    uint32_t offset = layout.hidden + AMD_HIDDEN_GROUP_SIZE + 2 * axis;
    return select_field(s, argument_word(s, offset / 4), offset % 4 * 8, 16, false);
  }
  kernel_of(s)->inputs |= (AMD_INPUT_GROUP_X << (axis + 1)) - AMD_INPUT_GROUP_X;
  if (s->chip != AMD_GFX1201)
    return select_word(s->inputs.group[axis] = mir_word(s->fn, MIR_SCALAR));
  Value id = select_registers(amd_entry_registers(s->chip, kernel_of(s)->inputs).group[axis], 1);
  return axis ? select_field(s, id, 16 * (axis - 1), 16, false) : id;
}

static Value function_special(Selector *s, uint8_t which) {
  unsigned axis = which % 3;
  if (which == IR_DYNAMIC_SHARED_SIZE) return context(s, AMD_CONTEXT_DYNAMIC_SIZE);
  if (which >= IR_GRID_SIZE_X) return context(s, AMD_CONTEXT_GRID_SIZE + axis);
  if (which < IR_BLOCK_SIZE_X) return context(s, AMD_CONTEXT_BLOCK + axis);
  return select_field(s, context(s, AMD_CONTEXT_BLOCK_SIZE), 11 * axis, axis == 2 ? 10 : 11, false);
}

static Value hardware_field(Selector *s, int32_t field) {
  return select_effect(s, AMD_S_GETREG_B32, field, SELECT_NONE);
}

// Processors are numbered by their place on the chip, with gaps.
static Value place_on_chip(Selector *s, uint8_t which) {
  bool cdna = amd_is_cdna(s->chip), dies = cdna && s->chip != AMD_GFX90A;
  if (which == IR_PROCESSOR_COUNT)
    return select_constant(s, 1u << (cdna ? CDNA_PROCESSOR_BITS + 4 * dies : RDNA_PROCESSOR_BITS));
  if (which == IR_WARP_SLOT && !cdna) return hardware_field(s, HARDWARE_REGISTER(HW_ID1, 0, 10));
  if (which == IR_WARP_SLOT) return hardware_field(s, HARDWARE_REGISTER(HW_ID, 0, 6));
  if (!cdna) return hardware_field(s, HARDWARE_REGISTER(HW_ID1, 10, RDNA_PROCESSOR_BITS));
  Value unit = hardware_field(s, HARDWARE_REGISTER(HW_ID, 8, CDNA_PROCESSOR_BITS));
  if (!dies) return unit;
  Value die = hardware_field(s, HARDWARE_REGISTER(XCC_ID, 0, 4));
  return select_binary(s, IR_OR, unit, select_binary_imm(s, IR_SHL, die, CDNA_PROCESSOR_BITS));
}

static Value make_special(Selector *s, uint8_t which) {
  if (which <= IR_THREAD_Z)
    return select_field(s, select_word(s->inputs.thread_ids), 10 * which, 10, false);
  if (which == IR_LANE)
    return select_binary_imm(s, IR_AND, select_lanes_below(s, select_mask_constant(s, UINT64_MAX)),
                             31);
  if (which > IR_LANE && which < IR_DYNAMIC_SHARED_SIZE) return place_on_chip(s, which);
  Value value = s->ir->is_kernel ? kernel_special(s, which) : function_special(s, which);
  return select_with_width(s, value,
                           which >= IR_BLOCK_SIZE_X && which <= IR_BLOCK_SIZE_Z ? 11 : 31);
}

Value select_special(Selector *s, uint8_t which) {
  if (!s->inputs.specials[which]) {
    Position old = go_to_start(s);
    s->inputs.specials[which] = make_special(s, which).word[0];
    go_back(s, old);
  }
  return select_word(s->inputs.specials[which]);
}

static Value use_exited_lanes(Selector *s, uint8_t mode) {
  Value registers = select_registers(AMD_CONTEXT_EXITED, s->fn->mask_words);
  if (mode == AMD_CLOCK_TAKE_ROLL) {
    Value absent = select_op1(s, mir_mask_op(s->fn, AMD_S_NOT_B32), select_exec(s));
    select_copy_to(s, registers, absent);
    return absent;
  }
  Value exited = select_fresh(s, MIR_SCALAR, s->fn->mask_words);
  select_copy_to(s, exited, registers);
  if (mode == AMD_CLOCK_EXITED) return exited;
  select_op2(s, mir_mask_op(s->fn, AMD_S_NOR_B32), select_exec(s), exited);
  return select_mask_from_scc(s, true);
}

Value select_clock(Selector *s, const IrInst *inst) {
  if (inst->mode == AMD_CLOCK_ARRIVE) {
    select_effect(s, AMD_S_NOP, 0, SELECT_NONE);
    s->last->traits = AMD_SITE_ARRIVES;
    return select_mask_constant(s, 0);
  }
  if (inst->mode >= AMD_CLOCK_EXITED) return use_exited_lanes(s, inst->mode);
  bool cycles = inst->mode == IR_CLOCK_CYCLES;
  if (cycles && amd_is_cdna(s->chip)) return select_effect(s, AMD_S_MEMTIME, 0, SELECT_NONE);
  // RDNA's cycle counter soon wraps, so its cycles are the nanoseconds of a 1 GHz clock.
  Value ticks = amd_is_cdna(s->chip)
                    ? select_effect(s, AMD_S_MEMREALTIME, 0, SELECT_NONE)
                    : select_effect(s, AMD_S_SENDMSG_RTN_B64, MESSAGE_REAL_TIME, SELECT_NONE);
  Value factor = select_constant(s, NANOSECONDS_PER_TICK),
        low = select_binary(s, IR_MUL, select_low(ticks), factor);
  Value high = select_binary(s, IR_UMULHI, select_low(ticks), factor);
  return select_pair(
      low, select_binary(s, IR_ADD, high, select_binary(s, IR_MUL, select_high(ticks), factor)));
}

Value select_symbol(Selector *s, const IrInst *symbol) {
  const AmdModule *module = s->fn->module;
  if (symbol->op == IR_VARIABLE && symbol->variable->pointer == IR_SHARED_PTR) {
    if (symbol->variable->linkage != IR_IMPORTED)
      return select_constant(s, amd_shared_address(module, s->ir, symbol->variable));
    return s->ir->is_kernel ? select_constant(s, s->fn->routine->lds_bytes)
                            : context(s, AMD_CONTEXT_DYNAMIC_START);
  }
  AmdAddress *address = ARENA_NEW(s->fn->arena, AmdAddress);
  address->is_function = symbol->op == IR_FUNCTION;
  address->index = address->is_function ? amd_routine(module, symbol->function)->symbol
                                        : module->variable_symbol[symbol->variable->index];
  Value value = select_fresh(s, MIR_SCALAR, 2);
  select_emit(s, MIR_ADDRESS, (MirOperand[MIR_OPERAND_COUNT]){select_operand(&value)})->address =
      address;
  s->last->flags = MIR_INVARIANT;
  return value;
}

// ---- Starting

// Small numbers divide exactly as floats, when moved away from the multiples of the divisor.
static Value divide_small(Selector *s, Value dividend, Value divisor, Value *remainder) {
  Value inverse = select_op1(s, AMD_V_RCP_F32, select_op1(s, AMD_V_CVT_F32_U32, divisor));
  Value real = select_op2(s, AMD_V_ADD_F32, select_constant(s, 0x3f000000),
                          select_op1(s, AMD_V_CVT_F32_U32, dividend));
  Value quotient = select_with_width(
      s, select_op1(s, AMD_V_CVT_U32_F32, select_op2(s, AMD_V_MUL_F32, real, inverse)), 10);
  *remainder = select_binary(s, IR_SUB, dividend, select_binary(s, IR_MUL, quotient, divisor));
  return quotient;
}

// The block was launched as a row of waves: find each thread's place, and turn the other lanes off.
static void start_one_warp_per_wave(Selector *s) {
  Value item = select_word(s->inputs.thread_ids), size[3], x, y;
  for (unsigned axis = 0; axis < 3; axis++) size[axis] = select_special(s, IR_BLOCK_SIZE_X + axis);
  Value flat = select_op3(s, AMD_V_BFI_B32, select_constant(s, 31), item,
                          select_binary_imm(s, IR_LSHR, item, 1));
  Value total = select_binary(s, IR_MUL, select_binary(s, IR_MUL, size[0], size[1]), size[2]);
  Value present = select_low(select_op2(s, AMD_V_CMP_LT_U32, flat, total));
  Value row = divide_small(s, flat, size[0], &x), ids = select_with_width(s, x, 10);
  if (s->fn->routine->specials & (1 << IR_THREAD_Y | 1 << IR_THREAD_Z)) {
    Value z = divide_small(s, row, size[1], &y);
    ids = select_binary(s, IR_OR, ids, select_binary_imm(s, IR_SHL, y, 10));
    ids = select_binary(s, IR_OR, ids, select_binary_imm(s, IR_SHL, z, 20));
  }
  s->inputs.thread_ids = ids.word[0];
  select_copy_to(s, select_exec(s), select_pair(present, select_constant(s, 0)));
}

static void set_up_context(Selector *s) {
  const AmdRoutine *routine = s->fn->routine;
  Value sizes = SELECT_NONE;
  for (unsigned which = IR_BLOCK_X; which <= IR_DYNAMIC_SHARED_SIZE; which++) {
    if (!(routine->callee_specials >> which & 1) ||
        (which >= IR_LANE && which < IR_DYNAMIC_SHARED_SIZE))
      continue;
    Value value = select_special(s, which);
    if (which >= IR_BLOCK_SIZE_X && which <= IR_BLOCK_SIZE_Z) {
      value = select_binary_imm(s, IR_SHL, value, which % 3 * 11);
      sizes = sizes.word[0] ? select_binary(s, IR_OR, sizes, value) : value;
      continue;
    }
    AmdReg reg =
        which == IR_DYNAMIC_SHARED_SIZE
            ? AMD_CONTEXT_DYNAMIC_SIZE
            : which % 3 + (which < IR_GRID_SIZE_X ? AMD_CONTEXT_BLOCK : AMD_CONTEXT_GRID_SIZE);
    select_copy_to(s, select_registers(reg, 1), value);
  }
  if (sizes.word[0]) select_copy_to(s, select_registers(AMD_CONTEXT_BLOCK_SIZE, 1), sizes);
  if (routine->callee_specials & 7)
    select_copy_to(s, select_registers(AMD_THREAD_IDS, 1), select_word(s->inputs.thread_ids));
  if (routine->does & AMD_DOES_EXIT)
    select_copy_to(s, select_registers(AMD_CONTEXT_EXITED, s->fn->mask_words),
                   select_mask_constant(s, 0));
  if (routine->does & AMD_DOES_DYNAMIC_SHARED)
    select_copy_to(s, select_registers(AMD_CONTEXT_DYNAMIC_START, 1),
                   select_constant(s, routine->lds_bytes));
}

// ---- Passing values. An i1 travels as a word in each lane.

static unsigned passed_words(IrType type) { return (ir_bits(type) + 31) / 32; }

static MirOperand argument_registers(Selector *s, unsigned count) {
  MirWord *words = arena_take(s->fn->arena, count * sizeof *words);
  for (unsigned i = 0; i < count; i++) words[i] = mir_register(AMD_V0 + i);
  return (MirOperand){words, count};
}

static MirOperand send(Selector *s, const IrInst *inst, uint32_t first) {
  MirWord words[AMD_ARGUMENT_WORDS];
  unsigned count = 0;
  for (uint32_t i = first; i < inst->arg_count; i++) {
    IrRef arg = ir_arg(s->ir, inst, i);
    IrType type = ir_type_of(s->ir, arg);
    if (count + passed_words(type) > AMD_ARGUMENT_WORDS)
      diag_fatal(s->fn->module->compilation, inst->loc,
                 "a result of more than %u bytes is not supported", 4 * AMD_ARGUMENT_WORDS);
    if (type == IR_I1)
      words[count] = select_from_bool(s, arg, 1).word[0];
    else
      memcpy(words + count, select_words(s, arg), passed_words(type) * sizeof *words);
    count += passed_words(type);
  }
  MirOperand registers = argument_registers(s, count);
  if (count)
    select_emit(s, MIR_COPY, (MirOperand[MIR_OPERAND_COUNT]){registers, [MIR_S0] = {words, count}});
  return registers;
}

static void receive(Selector *s, IrRef ref, MirWord *words) {
  if (ir_type_of(s->ir, ref) == IR_I1)
    select_define(s, ref,
                  select_op2(s, AMD_V_CMP_NE_U32, select_constant(s, 0), select_word(words[0])));
  else
    s->words[ref] = words;
}

static MirWord *take_from_registers(Selector *s, unsigned count) {
  MirWord *words = select_fresh_words(s, MIR_VECTOR, count);
  if (count)
    select_emit(
        s, MIR_COPY,
        (MirOperand[MIR_OPERAND_COUNT]){{words, count}, [MIR_S0] = argument_registers(s, count)});
  return words;
}

void select_call(Selector *s, IrRef ref) {
  const IrInst *inst = ir_inst(s->ir, ref);
  Value callee = select_in_scalars(s, select_arg(s, inst, 0));
  if (!ir_callee(s->ir, inst)) { // its address may be a constant, in whole or in part
    const MirWord *words = select_fresh_words(s, MIR_SCALAR, 2);
    Value held = {{words[0], words[1]}};
    select_copy_to(s, held, callee);
    callee = held;
  }
  MirOperand arguments = send(s, inst, 1),
             results = argument_registers(s, passed_words(inst->type));
  MirInst *call = select_emit(
      s, MIR_CALL,
      (MirOperand[MIR_OPERAND_COUNT]){results, [MIR_S0] = select_operand(&callee), arguments});
  call->flags = MIR_ORDERED;
  call->spaces = MIR_ANY_SPACE;
  if (results.count) receive(s, ref, take_from_registers(s, results.count));
}

void select_leave(Selector *s, const IrInst *terminator) {
  if (s->ir->is_kernel) return;
  if (terminator->op == IR_EXIT) {
    Value exited = select_registers(AMD_CONTEXT_EXITED, s->fn->mask_words);
    select_copy_to(s, exited, select_mask_or(s, exited, select_exec(s)));
  } else if (terminator->arg_count) {
    MirOperand results = send(s, terminator, 0);
    select_emit(s, MIR_KEEP, (MirOperand[MIR_OPERAND_COUNT]){[MIR_S0] = results})->flags =
        MIR_ORDERED;
  }
}

static void begin_function(Selector *s) {
  unsigned count = 0;
  VEC_EACH (param, s->ir->params) count += passed_words(param->type);
  MirWord *words = take_from_registers(s, count);
  s->inputs.return_address = select_fresh(s, MIR_SCALAR, 2);
  select_copy_to(s, s->inputs.return_address, select_registers(AMD_RETURN_ADDRESS, 2));
  s->inputs.thread_ids = context(s, AMD_THREAD_IDS).word[0];
  VEC_EACH (param, s->ir->params) {
    receive(s, param->value, words);
    words += passed_words(param->type);
  }
}

void select_begin(Selector *s) {
  go_to_start(s);
  if (!s->ir->is_kernel) {
    begin_function(s);
    return;
  }
  lay_out_arguments(s);
  AmdKernel *kernel = kernel_of(s);
  uint32_t specials = s->fn->routine->specials;
  if (!kernel->one_warp_per_wave && specials & (1 << IR_THREAD_Y | 1 << IR_THREAD_Z))
    kernel->inputs |= AMD_INPUT_ITEM_Y | (specials & 1 << IR_THREAD_Z ? AMD_INPUT_ITEM_Z : 0);
  memcpy(s->inputs.kernarg, select_fresh(s, MIR_SCALAR, 2).word, sizeof s->inputs.kernarg);
  Value ids = select_with_width(s, select_fresh(s, MIR_VECTOR, 1),
                                kernel->inputs & AMD_INPUT_ITEM_Z   ? 30
                                : kernel->inputs & AMD_INPUT_ITEM_Y ? 20
                                                                    : 10);
  s->inputs.thread_ids = s->inputs.item = ids.word[0];
  if (kernel->one_warp_per_wave) start_one_warp_per_wave(s);
  if (s->fn->has_context) set_up_context(s);
}

void select_load_inputs(Selector *s) {
  if (!s->ir->is_kernel) return;
  AmdKernel *kernel = kernel_of(s);
  // Whether scratch is needed is only known after allocation. Its registers on gfx90a follow the
  // user's and shift the rest, so there it is always asked for.
  kernel->inputs |=
      AMD_INPUT_KERNARG | AMD_INPUT_GROUP_X | (s->chip == AMD_GFX90A ? AMD_INPUT_SCRATCH : 0);

  AmdEntryRegisters entry = amd_entry_registers(s->chip, kernel->inputs);
  MirWord to[6] = {s->inputs.kernarg[0], s->inputs.kernarg[1], s->inputs.item};
  MirWord from[6] = {mir_register(entry.kernarg), mir_register(entry.kernarg + 1),
                     mir_register(AMD_V0)};
  uint32_t count = 3;
  for (unsigned axis = 0; axis < 3; axis++)
    if (s->inputs.group[axis])
      to[count] = s->inputs.group[axis], from[count++] = mir_register(entry.group[axis]);
  s->block = 0;
  s->before = mir_block(s->fn, 0)->first;
  select_emit(s, MIR_COPY, (MirOperand[MIR_OPERAND_COUNT]){{to, count}, [MIR_S0] = {from, count}});
  load_arguments(s);
}
