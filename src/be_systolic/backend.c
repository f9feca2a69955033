// Writes a systolic image or, for a launch described in advance, what that launch is raised to.
#include "be_systolic/backend.h"

#include "be_ptx/backend.h"
#include "be_systolic/gemmini/gemmini.h"
#include "be_systolic/stablehlo.h"
#include "ir/text.h"
#include "opt/pass.h"
#include "opt/raise/launch.h"

static void emit_raised(IrModule *module, const Target *target, const RaiseOptions *options,
                        Text *out) {
  Compilation *compilation = module->compilation;
  if (!options->launch)
    diag_fatal(compilation, 0,
               "shapes must be known to raise a kernel: give a launch, as in "
               "--launch='gemm<<<4x4, 16x16>>>(a, b, c, 64)'");
  raise_prepare(module);
  IrFunction *kernel;
  RaiseResult result = raise_described(module, options->launch, options->keeps_order, &kernel);
  const char *name = atom_text(compilation, kernel->name), *lack = NULL;
  if (!result.program)
    diag_fatal(compilation, result.loc, "kernel '%s' is not raised: %s", name, result.reason);
  if (options->explains) {
    Text summary = {.arena = module->arena};
    tensor_print_summary(&summary, result.program, "");
    diag_note(compilation, kernel->loc, "kernel '%s' is raised to %s", name,
              summary.length ? text_string(&summary) : "nothing");
  }
  if (options->prints_tensor)
    tensor_print(out, result.program);
  else if (target->variant == SYSTOLIC_TPU)
    lack = stablehlo_write(out, result.program).lack;
  else if (options->lists_commands)
    gemmini_print_commands(out, result.program);
  else
    lack = gemmini_emit_c(out, result.program);
  if (lack) diag_fatal(compilation, kernel->loc, "%s has no form for %s", target->name, lack);
}

static void emit(IrModule *module, const Target *target, const BackendOptions *options,
                 BackendOutput *output) {
  const RaiseOptions *raising = &options->raising;
  if (options->assembly && (raising->launch || raising->prints_tensor)) {
    emit_raised(module, target, raising, &output->image);
    return;
  }
  Text ir = {.arena = module->arena};
  ir_print_module(&ir, module, true);
  text_format(&output->image, SYSTOLIC_IMAGE_TITLE " %d %d %d %d %u\n", SYSTOLIC_IMAGE_VERSION,
              !raising->keeps_order, raising->explains, raising->is_required, ir.length);
  text_append(&output->image, ir.data, ir.length);

  static const Target threads = {"sm_80", &ptx_backend, 800, 70};
  opt_run_pipeline(module, &threads, &(OptOptions){options->optimize, options->verify});
  compilation_stop_on_errors(module->compilation);
  BackendOutput ptx = {.image.arena = output->image.arena};
  ptx_backend.emit(module, &threads, options, &ptx);
  text_append(&output->image, ptx.image.data, ptx.image.length);
  output->kernels = ptx.kernels;
}

const Backend tpu_backend = {TARGET_SYSTOLIC, "__HEDDLE_TARGET_TPU__", false, emit};
const Backend gemmini_backend = {TARGET_SYSTOLIC, "__HEDDLE_TARGET_GEMMINI__", false, emit};
