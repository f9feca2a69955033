// Checks the simulators' software rounding against the processor's, in every direction.
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#include "base/map.h"
#include "rt/sim/float.h"

static unsigned wrong;

static void expect(const char *what, SimRounding rounding, double operand, double got,
                   double wanted) {
  if (sim_f64_bits(got) == sim_f64_bits(wanted) || (isnan(got) && isnan(wanted))) return;
  if (wrong++ < 20)
    printf("%s of %a, rounding %d: %a, not %a\n", what, operand, rounding, got, wanted);
}

static void check_single(SimRounding rounding, uint64_t first, uint64_t second) {
  static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  volatile float a = sim_f32(first), b = sim_f32(first >> 32), c = sim_f32(second);
  if (second >> 62 == 0) c = -a * b; // cancellation
  if (second >> 62 == 1) b = -sim_f32(first + (second & 3));
  volatile uint64_t integer = first >> second % 64;
  volatile double wanted[7];
  fesetround(modes[rounding]);
  wanted[SIM_ADD] = a + b;
  wanted[SIM_MUL] = a * b;
  wanted[SIM_FMA] = fmaf(a, b, c);
  wanted[SIM_DIV] = a / b;
  wanted[SIM_SQRT] = sqrtf(a);
  wanted[5] = (float)(int64_t)(integer >> 1);
  wanted[6] = (double)(int64_t)(integer >> 1);
  fesetround(FE_TONEAREST);
  for (SimArithmetic operation = SIM_ADD; operation <= SIM_SQRT; operation++)
    expect("arithmetic", rounding, a, sim_rounded_f32(operation, rounding, a, b, c),
           wanted[operation]);
  double odd = sim_integer_to_odd(false, integer >> 1);
  expect("conversion", rounding, odd, sim_f32(sim_float_encode(SIM_F32, odd, rounding, false)),
         wanted[5]);
  expect("conversion", rounding, odd, sim_integer_to_f64(false, integer >> 1, rounding), wanted[6]);
}

// Between each two neighbours, every direction must choose the right one.
static void check_narrow(SimFormat format, uint32_t largest) {
  for (uint32_t bits = 0; bits < largest; bits++) {
    double low = sim_float_decode(format, bits),
           tie = (low + sim_float_decode(format, bits + 1)) / 2;
    const struct {
      SimRounding rounding;
      double value;
      uint32_t step;
    } cases[] = {
        {SIM_ROUND_UP, low, 0},
        {SIM_ROUND_UP, nextafter(low, INFINITY), 1},
        {SIM_ROUND_DOWN, tie, 0},
        {SIM_ROUND_AWAY, tie, 1},
        {SIM_ROUND_NEAREST, tie, bits & 1},
        {SIM_ROUND_NEAREST, nextafter(tie, 0), 0},
        {SIM_ROUND_NEAREST, nextafter(tie, INFINITY), 1},
    };
    for (unsigned i = 0; i < COUNT_OF(cases); i++)
      expect("narrowing", cases[i].rounding, cases[i].value,
             sim_float_encode(format, cases[i].value, cases[i].rounding, false),
             bits + cases[i].step);
    if (format == SIM_F16) expect("widening", 0, bits, sim_half_to_f32(bits), low);
  }
  expect("saturating", 0, INFINITY, sim_float_encode(format, INFINITY, 0, true), largest);
}

int main(void) {
  for (uint64_t i = 1; i < 400000; i++)
    check_single(i % 4, hash_bytes(&i, sizeof i), hash_mix(hash_bytes(&i, sizeof i), i));
  check_narrow(SIM_F16, 0x7bff);
  check_narrow(SIM_BF16, 0x7f7f);
  check_narrow(SIM_E4M3, 0x7e);
  check_narrow(SIM_E5M2, 0x7b);
  expect("the largest half", 0, 0, sim_float_decode(SIM_F16, 0x7bff), 65504);
  expect("the largest e4m3", 0, 0, sim_float_decode(SIM_E4M3, 0x7e), 448);
  expect("the largest e5m2", 0, 0, sim_float_decode(SIM_E5M2, 0x7b), 57344);
  return wrong != 0;
}
