// The pipeline from IR to a code object, and what each kernel needs of the machine.
#include "be_amdgcn/backend.h"

#include "be_amdgcn/finish/finish.h"
#include "be_amdgcn/legal/legal.h"
#include "be_amdgcn/matrix/matrix.h"
#include "be_amdgcn/object/runtime.h"
#include "be_amdgcn/object/writer.h"
#include "be_amdgcn/select/select.h"

enum { MAX_THREADS = 1024, MAX_VGPRS = 256, LEAST_VGPRS = 24, MAX_STORED_MIB = 160 };

// ---- Before any function is compiled

// Functions start in whichever mode more of the module's f32 operations want.
static bool mostly_flushes(const IrModule *ir) {
  int64_t balance = 0;
  VEC_EACH (fn, ir->functions)
    for (IrRef ref = 1; ref < (*fn)->value_count; ref++) {
      const IrInst *inst = ir_inst(*fn, ref);
      if (inst->type == IR_F32 && inst->op >= IR_FADD && inst->op <= IR_FMA)
        balance += inst->flags & IR_FTZ ? 1 : -1;
    }
  return balance > 0;
}

static void legalize_module(AmdModule *module) {
  amd_survey(module);
  IrRef *counts = ARENA_ARRAY(module->arena, IrRef, module->routine_count);
  VEC_EACH (fn, module->ir->functions) {
    counts[(*fn)->index] = (*fn)->value_count;
    if (amd_routine(module, *fn)->does & AMD_DOES_MATRIX) amd_lower_matrices(module->chip, *fn);
    if ((*fn)->blocks.count) amd_legalize(module, *fn);
  }
  const AmdRoutine *before = module->routines;
  amd_survey(module);
  VEC_EACH (fn, module->ir->functions) {
    amd_routine(module, *fn)->first_legalized = counts[(*fn)->index];
    amd_routine(module, *fn)->needs_own_wave = before[(*fn)->index].does & AMD_DOES_NAMED_BARRIER;
  }
}

// The most registers with which the kernel can be launched as its bounds promise.
static uint32_t vgpr_limit(const AmdModule *module, const IrFunction *kernel, uint32_t threads) {
  uint32_t limit = MAX_VGPRS,
           asked = kernel->max_registers ? kernel->max_registers : module->options->max_registers;
  while (amd_threads_per_block(module->chip, limit, 0) < MIN_OF(threads, MAX_THREADS)) limit -= 4;
  if (asked) limit = MIN_OF(limit, MAX_OF(asked, LEAST_VGPRS));
  return limit - (module->chip == AMD_GFX90A); // it may need one more: see finish/hazards.c
}

static uint32_t lanes_per_block(const AmdRoutine *routine) {
  uint32_t threads = routine->fn->max_threads ? routine->fn->max_threads : MAX_THREADS;
  return routine->kernel.one_warp_per_wave ? 2 * (uint32_t)align_up(threads, 32) : threads;
}

static void limit_registers(AmdModule *module) {
  for (uint32_t i = 0; i < module->routine_count; i++) module->routines[i].vgpr_limit = MAX_VGPRS;
  const uint32_t *list = module->reached;
  VEC_EACH (fn, module->ir->functions) {
    if (!(*fn)->is_kernel) continue;
    // Its warps may yet turn out to need a wave each.
    uint32_t threads =
        (*fn)->max_threads ? (*fn)->max_threads << amd_is_cdna(module->chip) : MAX_THREADS;
    uint32_t limit = vgpr_limit(module, *fn, threads);
    for (uint32_t i = amd_reach(module, amd_routine(module, *fn)); i--;)
      module->routines[list[i]].vgpr_limit = MIN_OF(module->routines[list[i]].vgpr_limit, limit);
  }
}

static AmdVariable describe_variable(const AmdModule *module, const IrVariable *variable) {
  AmdDataReference *references =
      ARENA_ARRAY(module->arena, AmdDataReference, variable->relocations.count);
  for (uint32_t i = 0; i < variable->relocations.count; i++) {
    const IrRelocation *r = &variable->relocations.items[i];
    uint32_t index = r->variable ? module->variable_symbol[r->variable->index]
                                 : amd_routine(module, r->function)->symbol;
    references[i] = (AmdDataReference){r->offset, {!r->variable, index, r->addend}};
  }
  // Scalar loads read whole words.
  return (AmdVariable){atom_text(module->compilation, variable->name),
                       variable->size,
                       MAX_OF(variable->align, 4),
                       variable->linkage == IR_EXPORTED,
                       variable->read_only && variable->linkage != IR_EXPORTED,
                       variable->data,
                       references,
                       variable->relocations.count};
}

static bool is_in_object(const IrVariable *variable) {
  return variable->pointer != IR_SHARED_PTR && variable->linkage != IR_IMPORTED;
}

static AmdProgram name_symbols(AmdModule *module) {
  AmdProgram program = {module->chip};
  module->variable_symbol = ARENA_ARRAY(module->arena, uint32_t, module->ir->variables.count);
  VEC_EACH (fn, module->ir->functions)
    if ((*fn)->blocks.count) amd_routine(module, *fn)->symbol = program.function_count++;
  VEC_EACH (variable, module->ir->variables)
    if (is_in_object(*variable))
      module->variable_symbol[(*variable)->index] = program.variable_count++;
  AmdVariable *variables = ARENA_ARRAY(module->arena, AmdVariable, program.variable_count);
  uint64_t stored = 0;
  VEC_EACH (variable, module->ir->variables) {
    if (!is_in_object(*variable)) continue;
    AmdVariable *described = &variables[module->variable_symbol[(*variable)->index]];
    *described = describe_variable(module, *variable);
    if (amd_variable_section(described) != AMD_BSS)
      stored += described->size + described->alignment;
    if (stored > MAX_STORED_MIB << 20)
      diag_fatal(module->compilation, (*variable)->loc,
                 "initialised variables and their alignment pass the limit of %d MiB",
                 MAX_STORED_MIB);
  }
  program.variables = variables;
  return program;
}

// ---- One function

static AmdFunction flatten(const MirFunction *fn) {
  const AmdModule *module = fn->module;
  const IrFunction *ir = fn->routine->fn;
  uint32_t *starts = ARENA_ARRAY(fn->arena, uint32_t, fn->blocks.count), count = 0, addresses = 0,
           getpc = 0;
  MIR_EACH_BLOCK (id, fn) {
    starts[id] = count;
    MIR_EACH_INST (inst, fn, id) count++, addresses += inst->address != NULL;
  }
  AmdInst *insts = arena_take(module->arena, count * sizeof *insts);
  AmdCodeReference *references = ARENA_ARRAY(module->arena, AmdCodeReference, addresses);
  AmdOrigin *origins =
      module->options->line_info ? ARENA_ARRAY(module->arena, AmdOrigin, count) : NULL;
  count = addresses = 0;
  MIR_EACH_BLOCK (id, fn)
    MIR_EACH_INST (inst, fn, id) {
      if (mir_has(inst, AMD_BRANCHES)) inst->hw.imm = (int32_t)starts[inst->hw.imm];
      if (inst->hw.op == AMD_S_GETPC_B64) getpc = count;
      if (inst->address)
        references[addresses++] =
            (AmdCodeReference){count, getpc, inst->hw.op == AMD_S_ADDC_U32, *inst->address};
      if (origins) origins[count] = (AmdOrigin){inst->loc, inst->traits, inst->accesses};
      insts[count++] = inst->hw;
    }
  return (AmdFunction){atom_text(module->compilation, ir->name),
                       ir->loc,
                       ir->is_kernel ? &fn->routine->kernel : NULL,
                       insts,
                       references,
                       count,
                       addresses,
                       origins};
}

static void choose_wave_use(AmdModule *module, AmdRoutine *routine, const Flow *flow) {
  if (!amd_is_cdna(module->chip)) return;
  routine->needs_own_wave |= flow_needs_own_wave(flow);
  if (!routine->fn->is_kernel) return;
  for (uint32_t i = amd_reach(module, routine); i--;)
    routine->kernel.one_warp_per_wave |= module->routines[module->reached[i]].needs_own_wave;
}

// A kernel without launch bounds that would spill gives up its largest blocks instead, as on
// NVIDIA.
static void choose_register_limit(MirFunction *fn, unsigned pressure) {
  const AmdRoutine *routine = fn->routine;
  if (!routine->fn->is_kernel) return;
  fn->vgpr_limit = vgpr_limit(fn->module, routine->fn, lanes_per_block(routine));
  if (pressure > fn->vgpr_limit && !routine->fn->max_threads && fn->module->options->optimize)
    fn->vgpr_limit = vgpr_limit(fn->module, routine->fn, 1);
}

static AmdFunction compile_function(AmdModule *module, AmdRoutine *routine) {
  Arena arena = compilation_scratch(module->compilation);
  Flow flow = flow_analyze(&arena, module, routine->fn);
  if (module->options->verify) flow_check_barriers(&flow);
  choose_wave_use(module, routine, &flow);
  MirFunction fn;
  mir_init(&fn, &arena, module, routine);
  select_function(&fn, &flow);
  mir_number_values(&fn);
  if (module->options->optimize) mir_merge_accesses(&fn);
  mir_combine(&fn);
  if (module->options->optimize && amd_is_cdna(module->chip)) mir_pack_floats(&fn);
  mir_fit_operands(&fn);
  choose_register_limit(&fn, module->options->optimize ? mir_schedule(&fn) : 0);
  Allocation allocation = allocate_registers(&fn);
  if (module->options->verify) allocate_check(&fn, &allocation);
  finish_lower(&fn, &allocation);
  finish_layout(&fn);
  finish_modes(&fn);
  if (!amd_is_cdna(module->chip) && module->options->optimize) finish_pairs(&fn);
  finish_waits(&fn);
  finish_hazards(&fn);
  if (!amd_is_cdna(module->chip) && module->options->optimize) finish_delays(&fn);
  AmdFunction function = flatten(&fn);
  arena_clear(&arena);
  return function;
}

// ---- Resources

typedef struct Needs {
  uint32_t vgprs, sgprs;
  uint64_t stack_bytes;
  bool recursive, known;
} Needs;

static Needs *find_needs(const AmdModule *module) {
  Needs *all = ARENA_ARRAY(module->arena, Needs, module->routine_count);
  for (unsigned pass = 0, changed = 1; changed; pass++) {
    changed = 0;
    for (uint32_t i = 0; i < module->routine_count; i++) {
      const AmdRoutine *routine = &module->routines[module->callees_first[i]];
      Needs *own = &all[module->callees_first[i]],
            needs = {routine->vgprs, routine->sgprs, 0, own->recursive, true};
      VEC_EACH (index, routine->callees) {
        const Needs *callee = &all[*index];
        needs.vgprs = MAX_OF(needs.vgprs, callee->vgprs),
        needs.sgprs = MAX_OF(needs.sgprs, callee->sgprs);
        needs.stack_bytes = MAX_OF(needs.stack_bytes, callee->stack_bytes);
        needs.recursive |= callee->recursive || !callee->known;
      }
      needs.stack_bytes = pass ? own->stack_bytes : needs.stack_bytes + routine->frame_bytes;
      changed |= needs.vgprs != own->vgprs || needs.sgprs != own->sgprs ||
                 needs.recursive != own->recursive;
      *own = needs;
    }
  }
  return all;
}

static KernelResources settle_kernel(const AmdModule *module, AmdRoutine *routine, Needs needs) {
  const AmdChipInfo *chip = &amd_chips[module->chip];
  const IrFunction *fn = routine->fn;
  if (needs.stack_bytes > chip->scratch_bytes)
    diag_error(module->compilation, fn->loc,
               "kernel '%s' uses %llu bytes of local memory, and %s allows %u",
               atom_text(module->compilation, fn->name), (unsigned long long)needs.stack_bytes,
               chip->name, chip->scratch_bytes);
  AmdKernel *kernel = &routine->kernel;
  kernel->vgprs = needs.vgprs, kernel->sgprs = needs.sgprs;
  kernel->lds_bytes = routine->lds_bytes, kernel->scratch_bytes = (uint32_t)needs.stack_bytes;
  kernel->dynamic_stack = needs.recursive;
  kernel->flush_denormals = module->flush_denormals;
  kernel->max_threads = fn->max_threads;
  if (kernel->scratch_bytes || needs.recursive) kernel->inputs |= AMD_INPUT_SCRATCH;
  return (KernelResources){fn->name,
                           needs.vgprs,
                           needs.sgprs,
                           routine->spilled_bytes,
                           kernel->lds_bytes,
                           kernel->scratch_bytes,
                           amd_waves_per_simd(module->chip, needs.vgprs, 0)};
}

static void emit(IrModule *ir, const Target *target, const BackendOptions *options,
                 BackendOutput *output) {
  Compilation *compilation = ir->compilation;
  Arena arena = compilation_scratch(compilation);
  AmdModule module = {compilation, &arena, ir, amd_chip_named(target->name), options};
  ir_remove_unused_symbols(ir);
  flow_ensure_progress(&module);
  amd_link_runtime(ir);
  VEC_EACH (fn, ir->functions) ir_order_blocks(*fn);
  module.flush_denormals = mostly_flushes(ir);
  legalize_module(&module);
  amd_lay_out_shared(&module);
  limit_registers(&module);
  AmdProgram program = name_symbols(&module);
  AmdFunction *functions = ARENA_ARRAY(&arena, AmdFunction, program.function_count);
  // A kernel's form depends on the functions that it reaches.
  for (unsigned kernels = 0; kernels < 2; kernels++)
    VEC_EACH (fn, ir->functions)
      if ((*fn)->blocks.count && (*fn)->is_kernel == kernels)
        functions[amd_routine(&module, *fn)->symbol] =
            compile_function(&module, amd_routine(&module, *fn));
  const Needs *needs = find_needs(&module);
  VEC_EACH (fn, ir->functions)
    if ((*fn)->blocks.count && (*fn)->is_kernel)
      VEC_PUSH(output->image.arena, output->kernels,
               settle_kernel(&module, amd_routine(&module, *fn), needs[(*fn)->index]));
  compilation_stop_on_errors(compilation);
  program.functions = functions;
  (options->assembly ? amd_write_assembly : amd_write_object)(compilation, &program,
                                                              &output->image);
  arena_clear(&arena);
}

const Backend amd_backend = {TARGET_AMDGCN, "__HEDDLE_TARGET_AMDGCN__", false, emit};
