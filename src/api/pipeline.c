// The pipeline: sources to one IR module, the optimiser, and the target's backend.
#include "api/job.h"
#include "heddle_backend.h"
#include "ir/text.h"
#include "ptx/lower/lower.h"

static IrModule *read_source(HeddleResult *result, const HeddleFile *source) {
  Compilation *compilation = &result->compilation;
  if (source->language == HEDDLE_CUDA) return api_compile_cuda(result, source);
  if (result->job.output >= HEDDLE_OUTPUT_AST || result->job.expression_count)
    api_refuse(result, "that needs a CUDA source, which '%s' is not", source->path);
  switch (source->language) {
  case HEDDLE_PTX:
    return ptx_read_module(compilation,
                           source_as_text(compilation, api_load_source(result, source)));
  case HEDDLE_IR:
    return ir_read(compilation, source_as_text(compilation, api_load_source(result, source)));
  case HEDDLE_OBJECT: {
    IrModule *module = ir_module_new(compilation);
    api_link_objects(result, source, module);
    return module;
  }
  default: api_refuse(result, "'%s' is in no language that can be compiled", source->path);
  }
}

// ---- Watching the optimiser ----

static void observe(void *user, const OptEvent *event) {
  HeddleResult *result = user;
  result->pass_times[event->pass].nanoseconds += event->nanoseconds;
  result->pass_times[event->pass].runs++;
  if (result->report && event->changed)
    report_stage(result->report, event->fn,
                 arena_format(&result->compilation.arena, "after %s (%u)",
                              opt_passes[event->pass].name, event->number));
  if (!result->settings.prints_after[event->pass]) return;
  text_format(&result->log, "// %u: %s after %s%s\n", event->number,
              atom_text(&result->compilation, event->fn->name), opt_passes[event->pass].name,
              event->changed ? "" : ": unchanged");
  if (event->changed) ir_print_function(&result->log, event->fn, false);
}

static void optimise(HeddleResult *result, IrModule *module) {
  const Settings *settings = &result->settings;
  OptOptions options = settings->optimiser;
  VEC_EACH (fn, module->functions)
    if (result->report && (*fn)->blocks.count) report_stage(result->report, *fn, "before any pass");
  if (result->report || settings->times_passes ||
      memchr(settings->prints_after, true, OPT_PASS_COUNT))
    options.observe = observe, options.user = result;
  opt_run_pipeline(module, result->target, &options);
  if (!settings->times_passes) return;
  text_format(&result->log, "%-24s %6s %10s\n", "pass", "runs", "ms");
  for (size_t pass = 0; pass < OPT_PASS_COUNT; pass++)
    if (result->pass_times[pass].runs)
      text_format(&result->log, "%-24s %6u %10.3f\n", opt_passes[pass].name,
                  result->pass_times[pass].runs,
                  (double)result->pass_times[pass].nanoseconds / 1e6);
}

// ---- Describing the result ----

static HeddleKernel describe_kernel(Compilation *compilation, const IrFunction *fn) {
  HeddleParameter *parameters = ARENA_ARRAY(&compilation->arena, HeddleParameter, fn->params.count);
  size_t offset = 0;
  for (uint32_t i = 0; i < fn->params.count; i++) {
    const IrParam *param = &fn->params.items[i];
    size_t size = param->size ? param->size : ir_bytes(param->type);
    size_t alignment = param->size ? param->align : size;
    parameters[i] = (HeddleParameter){align_up(offset, alignment), size, alignment};
    offset = parameters[i].offset + size;
  }
  return (HeddleKernel){atom_text(compilation, fn->name), parameters, fn->params.count,
                        fn->max_threads};
}

static void describe_module(HeddleResult *result, const IrModule *module) {
  Compilation *compilation = &result->compilation;
  VEC_EACH (fn, module->functions)
    if ((*fn)->is_kernel && (*fn)->linkage != IR_IMPORTED)
      VEC_PUSH(&compilation->arena, result->image.kernels, describe_kernel(compilation, *fn));
  VEC_EACH (variable, module->variables)
    if ((*variable)->linkage == IR_EXPORTED)
      VEC_PUSH(&compilation->arena, result->image.variables,
               {atom_text(compilation, (*variable)->name), (*variable)->size});
}

static void describe_resources(HeddleResult *result, const BackendOutput *output) {
  Map resources = {0};
  VEC_EACH (used, output->kernels)
    map_put_pointer(&result->compilation.arena, &resources, used->name, used);
  VEC_EACH (kernel, result->image.kernels) {
    const KernelResources *used =
        map_get_pointer(&resources, atom_of(&result->compilation, kernel->name));
    if (!used) continue;
    kernel->registers = used->registers;
    kernel->scalar_registers = used->scalar_registers;
    kernel->spilled_bytes = used->spilled_bytes;
    kernel->shared_bytes = used->shared_bytes;
    kernel->local_bytes = used->local_bytes;
  }
}

static void choose_target(HeddleResult *result) {
  const HeddleBackend *outside = result->job.backend;
  if (outside && strcmp(outside->version, HEDDLE_VERSION) != 0)
    api_refuse(result, "the backend was built for Heddle %s, and this is %s", outside->version,
               HEDDLE_VERSION);
  const char *name = outside ? outside->target.name : result->job.target;
  if (!name) api_refuse(result, "the job names no target");
  result->target = outside ? &outside->target : api_find_target(name);
  if (!result->target) api_refuse(result, "unknown target '%s'", name);
  result->image.target = arena_string(&result->compilation.arena, name, strlen(name));
  result->image.architecture = result->target->name;
}

// --fmad=false also holds for half-precision operators and for PTX, as nvcc hands it on to ptxas.
static void forbid_contraction(IrModule *module) {
  VEC_EACH (fn, module->functions)
    IR_EACH_BLOCK (block, *fn)
      IR_EACH_INST (ref, *fn, block) ir_inst(*fn, ref)->flags &= ~IR_CONTRACT;
}

static void run_stages(HeddleResult *result) {
  Compilation *compilation = &result->compilation;
  const HeddleJob *job = &result->job;
  if (job->source_count == 1 && job->sources->language == HEDDLE_IMAGE) {
    api_read_image(result, api_load_source(result, job->sources));
    return;
  }

  result->settings.lower.relocatable |= job->source_count > 1;
  IrModule *module = NULL;
  for (size_t i = 0; i < job->source_count; i++) {
    IrModule *part = read_source(result, &job->sources[i]);
    if (module) ir_link(module, part);
    if (!module) module = part;
    compilation_stop_on_errors(compilation);
  }
  if (!module) return;
  if (result->settings.optimiser.verify) ir_verify_module(module, "before the optimiser");

  // Relocatable IR is optimised once, after the link.
  bool for_linking = job->output == HEDDLE_OUTPUT_IR && result->settings.backend.relocatable;
  if (!for_linking) ptx_lower_inline_asm(module, result->target);
  if (!result->settings.contract) forbid_contraction(module);
  if (!for_linking) {
    compilation_stop_on_errors(compilation);
    // A systolic backend optimises twice: for raising, and for threads.
    if (job->output == HEDDLE_OUTPUT_IR || result->target->backend->family != TARGET_SYSTOLIC)
      optimise(result, module);
    compilation_stop_on_errors(compilation);
  }
  describe_module(result, module);
  if (job->output == HEDDLE_OUTPUT_IR) {
    ir_print_module(&result->output, module, for_linking || result->settings.backend.line_info);
    return;
  }

  BackendOptions options = result->settings.backend;
  options.assembly = job->output == HEDDLE_OUTPUT_ASSEMBLY;
  BackendOutput output = {.image = result->output};
  result->target->backend->emit(module, result->target, &options, &output);
  result->output = result->report ? (Text){&compilation->arena} : output.image;
  if (result->report) report_write(result->report, result->target->name, &output, &result->output);
  describe_resources(result, &output);
}

void api_compile(HeddleResult *result) {
  choose_target(result);
  if (!result->job.source_count) api_refuse(result, "the job has no source");
  if (result->job.output == HEDDLE_OUTPUT_REPORT) {
    result->report = ARENA_NEW(&result->compilation.arena, Report);
    result->report->compilation = &result->compilation;
    result->job.output = HEDDLE_OUTPUT_ASSEMBLY;
    result->settings.backend.line_info = true;
  }
  RaiseOptions *raising = &result->settings.backend.raising;
  if (result->job.output == HEDDLE_OUTPUT_TENSOR) {
    if (result->target->backend->family != TARGET_SYSTOLIC)
      api_refuse(result, "only the systolic targets, tpu and gemmini, have tensor programs");
    result->job.output = HEDDLE_OUTPUT_ASSEMBLY;
    raising->prints_tensor = true;
  }
  // The cache's key covers none of these.
  if (raising->prints_tensor || result->report || result->job.backend)
    result->settings.cache_folder = NULL;
  if (result->job.output > HEDDLE_OUTPUT_PREPROCESSED) api_refuse(result, "unknown kind of output");
  if (result->settings.cache_folder && api_cache_load(result)) return;
  run_stages(result);
  if (result->settings.cache_folder) api_cache_store(result);
}
