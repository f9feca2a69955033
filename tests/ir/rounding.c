// Compares the evaluator's single-precision results with the processor's, in every rounding mode.
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#include "ir/eval.h"

static uint64_t random_bits(uint64_t *state) { return hash_mix(hash_mix(0, ++*state), 1); }

// Often near a boundary, or near the previous operand.
static uint64_t random_operand(uint64_t *state, uint64_t previous) {
  static const uint32_t edges[] = {0, 0x00800000, 0x3f800000, 0x4b000000, 0x7f800000};
  uint64_t bits = random_bits(state), noise = (bits >> 8) % 5 - 2, sign = bits & 0x80000000;
  if (bits % 4 == 0) return (uint32_t)(edges[(bits >> 16) % COUNT_OF(edges)] + noise) ^ sign;
  return bits % 4 == 1 ? (uint32_t)(previous + noise) ^ sign : bits >> 32;
}

static float as_float(uint64_t bits) {
  float value;
  memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
  return value;
}

static __attribute__((noinline)) float on_processor(IrOp op, const uint64_t *args) {
  float a = as_float(args[0]), b = as_float(args[1]);
  double wide;
  memcpy(&wide, args, sizeof wide);
  switch (op) {
  case IR_FADD: return a + b;
  case IR_FSUB: return a - b;
  case IR_FMUL: return a * b;
  case IR_FMA: return fmaf(a, b, as_float(args[2]));
  case IR_FDIV: return a / b;
  case IR_SQRT: return sqrtf(a);
  case IR_FROUND: return nearbyintf(a);
  case IR_STOF: return (float)(int64_t)args[0];
  case IR_UTOF: return (float)args[0];
  default: return (float)wide;
  }
}

int main(void) {
  static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  static const uint8_t ops[] = {IR_FADD, IR_FSUB,   IR_FMUL, IR_FMA,  IR_FDIV,
                                IR_SQRT, IR_FROUND, IR_STOF, IR_UTOF, IR_FCVT};
  uint64_t state = 0, differences = 0;
  for (unsigned trial = 0; trial < 1000000; trial++) {
    IrOperation operation = {ops[trial % COUNT_OF(ops)], .rounding = trial / COUNT_OF(ops) % 4};
    IrType operand = operation.op == IR_FCVT ? IR_F64 : operation.op >= IR_STOF ? IR_I64 : IR_F32;
    uint64_t args[3], bits = 0;
    for (unsigned i = 0; i < 3; i++) args[i] = random_operand(&state, i ? args[i - 1] : 0);
    if (operand == IR_I64) args[0] = random_bits(&state) >> args[1] % 64;
    if (operand == IR_F64)
      args[0] = ir_float_bits(IR_F64, as_float(args[0]), 0) ^ (args[1] & 7) << 26;
    fesetround(modes[operation.rounding]);
    float wanted = on_processor(operation.op, args);
    fesetround(FE_TONEAREST);
    bool evaluated = ir_evaluate(operation, IR_F32, operand, args, 0, &bits);
    float got = as_float(bits);
    if (evaluated &&
        (isnan(wanted) ? isnan(got) : got == wanted && !signbit(got) == !signbit(wanted)))
      continue;
    if (differences++ < 10)
      printf("%s, mode %d: %a, not %a\n", ir_ops[operation.op].name, operation.rounding, got,
             wanted);
  }
  printf("%llu differences\n", (unsigned long long)differences);
  return differences != 0;
}
