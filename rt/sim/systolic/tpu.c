// The TPU target: StableHLO through a PJRT plugin, or the tensor program on the host without one.
#include "be_systolic/stablehlo.h"
#include "rt/device/pjrt.h"
#include "rt/sim/systolic/target.h"

static PjrtArray describe(Arena *arena, const TensorStatement *statement, TensorAxes axes,
                          IrType type) {
  int64_t *dimensions = ARENA_ARRAY(arena, int64_t, TENSOR_MAX_AXES);
  PjrtArray array = {type, 0, dimensions, NULL, tensor_size(statement, axes) * ir_bytes(type)};
  TENSOR_EACH_AXIS (axis, axes) dimensions[array.rank++] = statement->extents[axis];
  return array;
}

static void compute(SystolicJob *job) {
  Arena *arena = job->arena;
  uint32_t count = job->program->statements.count;
  Text module = {.arena = arena};
  StableHlo hlo = {.lack = "plugin"};
  if (count && (job->uses_hardware || job->dump_stem)) hlo = stablehlo_write(&module, job->program);
  bool on_plugin = job->uses_hardware && !hlo.lack;

  PjrtArray *outputs = ARENA_ARRAY(arena, PjrtArray, count);
  job->results = ARENA_ARRAY(arena, void *, count);
  for (uint32_t i = 0; i < count; i++) {
    const TensorStatement *statement = job->program->statements.items[i];
    outputs[i] = describe(arena, statement, VEC_LAST(statement->values).axes,
                          VEC_LAST(statement->values).type);
    job->results[i] = outputs[i].data = on_plugin
                                            ? arena_take(arena, outputs[i].size)
                                            : tensor_evaluate(arena, statement, job->buffers, NULL);
  }
  if (hlo.lack) return;

  PjrtArray *inputs = ARENA_ARRAY(arena, PjrtArray, hlo.inputs.count);
  for (uint32_t i = 0; i < hlo.inputs.count; i++) {
    const StableHloInput *input = &hlo.inputs.items[i];
    inputs[i] = describe(arena, input->statement, input->axes, input->type);
    inputs[i].data = tensor_gather(arena, input->statement, input->view, input->axes, input->type,
                                   job->buffers[input->view->buffer]);
    systolic_dump(job, arena_format(arena, "input%u", i), inputs[i].data, inputs[i].size);
  }
  systolic_dump(job, "mlir", module.data, module.length);
  if (on_plugin && !*job->state)
    job->refusal = pjrt_compile(arena, text_string(&module), job->state);
  if (on_plugin && !job->refusal)
    job->refusal = pjrt_execute(arena, *job->state, inputs, hlo.inputs.count, outputs, count);
  for (uint32_t i = 0; i < count && !job->refusal; i++)
    systolic_dump(job, arena_format(arena, "output%u", i), outputs[i].data, outputs[i].size);
}

const SystolicTarget systolic_tpu = {compute, pjrt_destroy};
