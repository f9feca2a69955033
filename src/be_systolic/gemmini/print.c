// Lists command streams: a line for each command, with its funct, rs1 and rs2, and their meaning.
#include <inttypes.h>

#include "be_systolic/gemmini/gemmini.h"

// A product of more blocks is described, but its commands are not listed.
enum { MAX_LISTED_BLOCKS = 1 << 19 };

static void print_local(Text *out, uint64_t operand) {
  uint32_t address = (uint32_t)operand;
  if (address == GEMMINI_NOWHERE) {
    text_put(out, " -");
    return;
  }
  text_format(out, " %s%s[%u]:%ux%u", address & GEMMINI_ACCUMULATE ? "+" : "",
              address & GEMMINI_ACCUMULATOR ? "acc" : "spad", address % GEMMINI_FULL_WIDTH,
              (unsigned)(operand >> 48), (unsigned)(uint16_t)(operand >> 32));
}

static void print_command(void *user, GemminiCommand command) {
  static const char *const names[] = {[GEMMINI_CONFIG] = "config",
                                      [GEMMINI_MVIN] = "mvin",
                                      [GEMMINI_MVIN2] = "mvin2",
                                      [GEMMINI_MVOUT] = "mvout",
                                      [GEMMINI_COMPUTE_FLIP] = "compute.flip",
                                      [GEMMINI_COMPUTE_STAY] = "compute.stay",
                                      [GEMMINI_PRELOAD] = "preload"};
  Text *out = user;
  text_format(out, "%u %016" PRIx64 " %016" PRIx64 " # %s", command.funct, command.rs1, command.rs2,
              names[command.funct]);
  if (command.funct >= GEMMINI_COMPUTE_FLIP) print_local(out, command.rs1);
  if (command.funct != GEMMINI_CONFIG) print_local(out, command.rs2);
  text_char(out, '\n');
}

void gemmini_print_product(Text *out, const GemminiPlan *plan) {
  uint32_t dim = plan->config.dim;
  text_format(out,
              "# %" PRId64 "x%" PRId64 "x%" PRId64 " in tiles of %" PRId64 "x%" PRId64 "x%" PRId64
              " on the %ux%u %s array\n",
              plan->m, plan->n, plan->k, plan->tile_m, plan->tile_n, plan->tile_k, dim, dim,
              plan->config.element_bytes == 1 ? "int8" : "FP32");
  if ((double)align_up(plan->m, dim) * (double)align_up(plan->n, dim) *
          (double)align_up(plan->k, dim) >
      (double)MAX_LISTED_BLOCKS * dim * dim * dim)
    text_format(out, "# not listed: it has more than %d blocks\n", MAX_LISTED_BLOCKS);
  else
    gemmini_issue_product(&(GemminiPort){print_command, out}, plan, GEMMINI_MATRIX_ADDRESS(0),
                          GEMMINI_MATRIX_ADDRESS(1), GEMMINI_MATRIX_ADDRESS(2));
}

void gemmini_print_commands(Text *out, const TensorProgram *program) {
  const GemminiConfig *config = gemmini_choose_config(program);
  text_format(out, "# Gemmini commands, version 1, of %s\n", program->kernel);
  if (!config) {
    text_put(out, "# none: the host does all the work\n");
    return;
  }
  VEC_EACH (statement, program->statements)
    for (TensorRef ref = 1; ref < (*statement)->values.count; ref++) {
      const TensorValue *value = &(*statement)->values.items[ref];
      if (value->kind < TENSOR_CONTRACT) continue;
      TensorProduct product = gemmini_product_of(*statement, value);
      if (gemmini_config_for(&product) != config) continue;
      text_format(out, "# %%%u, a batch of %" PRId64 "\n", ref,
                  tensor_size(*statement, tensor_roles(*statement, value).batch));
      GemminiPlan plan = gemmini_plan(config, product.m, product.n, product.k);
      gemmini_print_product(out, &plan);
    }
}
