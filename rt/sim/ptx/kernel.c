// Prepares a kernel: finds the functions that it reaches, and lays out its memory.
#include "rt/sim/ptx/decode.h"

enum {
  RED_ZONE = 128,        // between shared variables, when checking
  SIZE_CEILING = 1 << 30 // sizes stop growing here, far past what a launch accepts
};

typedef struct Survey {
  Kernel *kernel;
  Arena *arena;
  VEC(Function *) reached;
  BitSet seen_variables;
  bool calls_indirectly;
} Survey;

static void reach(Survey *survey, const PtxFunction *source) {
  Function **function = &survey->kernel->functions[source->index];
  if (*function || !source->defined || (source->is_kernel && source != survey->kernel->source))
    return;
  *function = ARENA_NEW(survey->arena, Function);
  (*function)->source = source;
  VEC_PUSH(survey->arena, survey->reached, *function);
}

static void survey_operand(Survey *survey, const PtxOperand *operand) {
  if (operand->kind == PTX_OPERAND_FUNCTION) reach(survey, operand->function);
  if (operand->kind >= PTX_OPERAND_ADDRESS)
    for (uint32_t i = 0; i < operand->count; i++) survey_operand(survey, &operand->elements[i]);
  if (operand->kind == PTX_OPERAND_VARIABLE)
    bitset_add(survey->seen_variables, operand->variable->index);
}

// A pointer may come from any kernel of the module, so an indirect call may reach any function
// whose address is taken.
static void reach_pointed_to(Survey *survey, const PtxModule *ptx) {
  VEC_EACH (variable, ptx->variables)
    VEC_EACH (relocation, (*variable)->relocations)
      if (relocation->target.kind == PTX_OPERAND_FUNCTION)
        reach(survey, relocation->target.function);
  VEC_EACH (function, ptx->functions)
    VEC_EACH (instruction, (*function)->instructions)
      for (uint32_t i = 0; instruction->opcode != PTX_CALL && i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == PTX_OPERAND_FUNCTION)
          reach(survey, instruction->operands[i].function);
}

static void survey_function(Survey *survey, const PtxFunction *function) {
  VEC_EACH (instruction, function->instructions) {
    for (uint32_t i = 0; i < instruction->operand_count; i++)
      survey_operand(survey, &instruction->operands[i]);
    if (instruction->opcode == PTX_CALL && instruction->operands[1].kind != PTX_OPERAND_FUNCTION &&
        !survey->calls_indirectly) {
      survey->calls_indirectly = true;
      reach_pointed_to(survey, survey->kernel->module->ptx);
    }
  }
}

static uint32_t allot(uint32_t *used, const PtxVariable *variable) {
  uint32_t offset = align_up(*used, variable->alignment);
  *used = MIN_OF(offset + variable->size, SIZE_CEILING);
  return offset;
}

static void lay_out_shared(Survey *survey) {
  Kernel *kernel = survey->kernel;
  PtxVariable **variables = kernel->module->ptx->variables.items;
  uint32_t gap = kernel->module->machine->checking ? RED_ZONE : 0, used = 0, alignment = 16;
  BITSET_EACH (i, survey->seen_variables) {
    if (variables[i]->space != PTX_SHARED) continue;
    if (variables[i]->linkage == PTX_EXTERN) {
      alignment = MAX_OF(alignment, variables[i]->alignment);
      continue;
    }
    allot(&kernel->public.shared_bytes, variables[i]);
    kernel->offsets[i] = allot(&used, variables[i]);
    used += gap;
    VEC_PUSH(survey->arena, kernel->shared_variables, variables[i]);
  }
  kernel->dynamic_shared_offset = align_up(used, alignment);
  BITSET_EACH (i, survey->seen_variables)
    if (variables[i]->space == PTX_SHARED && variables[i]->linkage == PTX_EXTERN)
      kernel->offsets[i] = kernel->dynamic_shared_offset;
}

static void place_local(Kernel *kernel, Function *function, const PtxVariable *variable) {
  kernel->offsets[variable->index] = allot(&function->local_bytes, variable);
  function->local_alignment = MAX_OF(function->local_alignment, variable->alignment);
}

// What calls pass in .param space lives in local memory too.
static void lay_out_frame(Kernel *kernel, Function *function) {
  const PtxFunction *source = function->source;
  function->local_alignment = 16;
  VEC_EACH (result, source->results)
    if (result->kind == PTX_OPERAND_VARIABLE) place_local(kernel, function, result->variable);
  VEC_EACH (parameter, source->parameters)
    if (parameter->kind == PTX_OPERAND_VARIABLE && !source->is_kernel)
      place_local(kernel, function, parameter->variable);
  VEC_EACH (variable, source->variables)
    if ((*variable)->space == PTX_PARAM) place_local(kernel, function, *variable);
  VEC_EACH (variable, source->variables)
    if ((*variable)->space == PTX_LOCAL) place_local(kernel, function, *variable);
}

static void describe(Kernel *kernel, Arena *arena) {
  const PtxFunction *source = kernel->source;
  SimKernel *public = &kernel->public;
  SimParameter *parameters = ARENA_ARRAY(arena, SimParameter, source->parameters.count);
  VEC_EACH (parameter, source->parameters) {
    uint32_t offset = allot(&public->parameter_bytes, parameter->variable);
    kernel->offsets[parameter->variable->index] = offset;
    parameters[public->parameter_count++] =
        (SimParameter){offset, public->parameter_bytes - offset};
  }
  VEC_EACH (variable, source->variables)
    if ((*variable)->space == PTX_LOCAL) allot(&public->local_bytes, *variable);
  const uint32_t *bound = source->max_threads[0] ? source->max_threads : source->required_threads;
  uint64_t max_threads = (uint64_t)bound[0] * bound[1] * bound[2];
  public->name = atom_text(&kernel->module->compilation, source->name);
  public->code = kernel;
  public->parameters = parameters;
  public->constant_bytes = kernel->module->constant_bytes;
  public->registers = 32; // PTX does not say; this many never limit occupancy
  public->max_threads = max_threads && max_threads < 1024 ? max_threads : 1024;
  memcpy(public->required_block, source->required_threads, sizeof public->required_block);
}

Kernel *sim_ptx_decode_kernel(SimModule *module, const PtxFunction *source) {
  Arena *arena = &module->compilation.arena;
  Kernel *kernel = ARENA_NEW(arena, Kernel);
  kernel->module = module;
  kernel->source = source;
  kernel->functions = ARENA_ARRAY(arena, Function *, module->ptx->functions.count);
  kernel->offsets = ARENA_ARRAY(arena, uint32_t, module->ptx->variables.count);
  describe(kernel, arena);

  Survey survey = {kernel, arena,
                   .seen_variables = bitset_new(arena, module->ptx->variables.count)};
  reach(&survey, source);
  for (uint32_t i = 0; i < survey.reached.count; i++)
    survey_function(&survey, survey.reached.items[i]->source);
  lay_out_shared(&survey);
  VEC_EACH (function, survey.reached) {
    lay_out_frame(kernel, *function);
    sim_ptx_decode_function(kernel, *function);
  }
  return kernel;
}
