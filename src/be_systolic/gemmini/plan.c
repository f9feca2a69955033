// Decides which products the array takes, and how each is tiled.
#include "be_systolic/gemmini/gemmini.h"

static void issue(const GemminiPort *port, uint32_t funct, uint64_t rs1, uint64_t rs2) {
  port->issue(port->user, (GemminiCommand){funct, rs1, rs2});
}

#define GEMMINI_ISSUE issue
#include "be_systolic/gemmini/schedule.inc"

// Both have a scratchpad of 256 KB and an accumulator of 64 KB.
const GemminiConfig gemmini_int8 = {16, 1, 16384, 1024}, gemmini_fp32 = {4, 4, 16384, 4096};

TensorProduct gemmini_product_of(const TensorStatement *statement, const TensorValue *contraction) {
  TensorRoles roles = tensor_roles(statement, contraction);
  return (TensorProduct){statement->values.items[contraction->args[0]].type, contraction->type,
                         tensor_size(statement, roles.rows), tensor_size(statement, roles.columns),
                         tensor_size(statement, roles.depth)};
}

const GemminiConfig *gemmini_config_for(const TensorProduct *product) {
  // A dot product would use one cell of the array, and a row's stride has 32 bits.
  if (product->m * product->n == 1 || MAX_OF(product->n, product->k) > INT32_MAX / 4) return NULL;
  if (product->operand == IR_I8 && product->result == IR_I32) return &gemmini_int8;
  return product->result == IR_F32 ? &gemmini_fp32 : NULL;
}

const GemminiConfig *gemmini_choose_config(const TensorProgram *program) {
  double int8_work = 0, fp32_work = 0;
  VEC_EACH (statement, program->statements)
    for (TensorRef ref = 1; ref < (*statement)->values.count; ref++) {
      const TensorValue *value = &(*statement)->values.items[ref];
      if (value->kind < TENSOR_CONTRACT) continue;
      TensorProduct product = gemmini_product_of(*statement, value);
      const GemminiConfig *config = gemmini_config_for(&product);
      if (config)
        *(config == &gemmini_int8 ? &int8_work : &fp32_work) +=
            (double)tensor_size(*statement, value->axes) * (double)product.k;
    }
  return int8_work > fp32_work ? &gemmini_int8 : fp32_work ? &gemmini_fp32 : NULL;
}

// Memory requests to move a matrix whose rows are cut every `cut` elements.
static double requests(int64_t rows, int64_t columns, int64_t cut, int64_t element_bytes) {
  int64_t in_row = columns / cut * pieces(cut * element_bytes, GEMMINI_LINE_BYTES) +
                   pieces(columns % cut * element_bytes, GEMMINI_LINE_BYTES);
  return (double)rows * (double)in_row;
}

// The slower of the array and memory, and the first load and last store, which nothing hides.
static double estimate_cycles(const GemminiPlan *plan) {
  int64_t dim = plan->config.dim, size = plan->config.element_bytes;
  int64_t m = least(plan->tile_m, plan->m), n = least(plan->tile_n, plan->n);
  int64_t k = least(plan->tile_k, plan->k);
  int64_t down = pieces(plan->m, m), across = pieces(plan->n, n);
  int64_t a_passes = k == plan->k ? 1 : across, b_passes = k == plan->k && across == 1 ? 1 : down;
  double moved = requests(plan->m, plan->k, k, size) * (double)a_passes +
                 requests(plan->k, plan->n, n, size) * (double)b_passes +
                 requests(plan->m, plan->n, dim, GEMMINI_RESULT_BYTES);
  double exposed =
      requests(m, k, k, size) + requests(k, n, n, size) + requests(m, n, dim, GEMMINI_RESULT_BYTES);
  double each = (double)GEMMINI_MEMORY_LATENCY / GEMMINI_REQUESTS;
  double array = (double)plan->m * (double)(pieces(plan->n, dim) * pieces(plan->k, dim));
  double hidden = (moved - exposed) * each;
  // Neither hides the other perfectly, and the shorter a step is the less its loads are hidden.
  double steps = (double)(down * across) * (double)pieces(plan->k, k);
  return MAX_OF(array, hidden) + MIN_OF(array, hidden) / 8 + exposed * each +
         steps * GEMMINI_MEMORY_LATENCY;
}

// The side to try after `side`: small multiples of the array's, then powers of two, then the whole.
static int64_t next_side(int64_t side, int64_t whole, int64_t dim) {
  if (side >= whole) return 0;
  return least(side < 8 * dim ? side + dim : 2 * side, pieces(whole, dim) * dim);
}

GemminiPlan gemmini_plan(const GemminiConfig *config, int64_t m, int64_t n, int64_t k) {
  int64_t dim = config->dim, operand_room = config->scratchpad_rows / 4 * dim;
  int64_t result_room = config->accumulator_rows / 2 * dim;
  GemminiPlan best = {*config, m, n, k, dim, dim, dim}, plan = best;
  double fewest = estimate_cycles(&best);
  for (plan.tile_m = dim; plan.tile_m; plan.tile_m = next_side(plan.tile_m, m, dim))
    for (plan.tile_n = dim; plan.tile_n && plan.tile_m * plan.tile_n <= result_room;
         plan.tile_n = next_side(plan.tile_n, n, dim))
      for (plan.tile_k = dim;
           plan.tile_k && MAX_OF(plan.tile_m, plan.tile_n) * plan.tile_k <= operand_room;
           plan.tile_k = next_side(plan.tile_k, k, dim)) {
        double cycles = estimate_cycles(&plan);
        if (cycles >= fewest) continue;
        fewest = cycles;
        best = plan;
      }
  return best;
}

void gemmini_issue_product(const GemminiPort *port, const GemminiPlan *plan, uint64_t a, uint64_t b,
                           uint64_t c) {
  issue_product(port, plan, a, b, c);
}
