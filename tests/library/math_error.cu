// Measures the error of every math function against MPFR, and prints a Markdown table.
//
//     math_error [SAMPLES [FUNCTION]]
//
// An error is the distance from the correctly rounded result, in units in the last place, as in the
// CUDA programming guide. The run fails if one is over the guide's bound.
#include <algorithm>
#include <limits>
#include <string>
#include <vector>
#include "../programs/check.h"
#include "math_reference.cuh"

// Name, arguments, reference, the guide's bounds for float and double, range of ordinary arguments.
#define FUNCTIONS(X) \
  X(exp, (x), exp, 2, 1, -110, 100) \
  X(exp2, (x), exp2, 2, 1, -160, 130) \
  X(exp10, (x), exp10, 2, 1, -50, 40) \
  X(expm1, (x), expm1, 1, 1, -3, 3) \
  X(log, (x), log, 1, 1, 0, 4) \
  X(log2, (x), log2, 1, 1, 0, 4) \
  X(log10, (x), log10, 2, 1, 0, 4) \
  X(log1p, (x), log1p, 1, 1, -1, 2) \
  X(pow, (x, y), pow, 4, 2, 0, 30) \
  X(sqrt, (x), sqrt, 0, 0, 0, 9) \
  X(rsqrt, (x), inverse_root, 2, 1, 0, 9) \
  X(cbrt, (x), cbrt, 1, 1, -9, 9) \
  X(rcbrt, (x), inverse_cube_root, 1, 1, -9, 9) \
  X(hypot, (x, y), hypot, 3, 2, -20, 20) \
  X(rhypot, (x, y), inverse_length2, 2, 1, -20, 20) \
  X(norm3d, (x, y, y), length3, 3, 2, -20, 20) \
  X(rnorm3d, (x, y, y), inverse_length3, 2, 1, -20, 20) \
  X(norm4d, (y, x, y, y), length4, 3, 2, -20, 20) \
  X(rnorm4d, (y, x, y, y), inverse_length4, 2, 1, -20, 20) \
  X(sin, (x), sin, 2, 2, -20, 20) \
  X(cos, (x), cos, 2, 2, -2e5, 2e5) \
  X(tan, (x), tan, 4, 2, -20, 20) \
  X(sinpi, (x), sinpi, 1, 2, -4, 4) \
  X(cospi, (x), cospi, 1, 2, -4, 4) \
  X(asin, (x), asin, 2, 2, -1, 1) \
  X(acos, (x), acos, 2, 2, -1, 1) \
  X(atan, (x), atan, 2, 2, -4, 4) \
  X(atan2, (x, y), atan2, 3, 2, -20, 20) \
  X(sinh, (x), sinh, 3, 2, -5, 5) \
  X(cosh, (x), cosh, 2, 1, -5, 5) \
  X(tanh, (x), tanh, 2, 1, -3, 3) \
  X(asinh, (x), asinh, 3, 3, -4, 4) \
  X(acosh, (x), acosh, 4, 3, 1, 4) \
  X(atanh, (x), atanh, 3, 2, -1, 1) \
  X(erf, (x), erf, 2, 2, -4, 4) \
  X(erfc, (x), erfc, 4, 5, -3, 28) \
  X(erfcx, (x), scaled_erfc, 4, 4, -10, 20) \
  X(normcdf, (x), normal_cdf, 5, 5, -15, 5) \
  X(erfinv, (x), inverse_erf, 2, 5, -1, 1) \
  X(erfcinv, (x), inverse_erfc, 4, 6, 0, 2) \
  X(normcdfinv, (x), inverse_normal_cdf, 5, 8, 0, 1) \
  X(tgamma, (x), gamma, 5, 10, -40, 40) \
  X(lgamma, (x), log_gamma, 6, 4, -3, 12) \
  X(j0, (x), j0, 9, 7, -30, 30) \
  X(j1, (x), j1, 9, 7, -30, 30) \
  X(y0, (x), y0, 9, 7, 0, 30) \
  X(y1, (x), y1, 9, 7, 0, 30) \
  X(jn, (7, x), j7, 9, 7, -30, 30) \
  X(yn, (7, x), y7, 9, 7, 0, 30) \
  X(cyl_bessel_i0, (x), modified_bessel<0>, 6, 6, -40, 40) \
  X(cyl_bessel_i1, (x), modified_bessel<1>, 6, 6, -40, 40) \
  X(fmod, (x, y), fmod, 0, 0, -999, 999) \
  X(remainder, (x, y), remainder, 0, 0, -999, 999) \
  X(fdim, (x, y), dim, 0, 0, -20, 20) \
  X(round, (x), rint_round, 0, 0, -9, 9) \
  X(logb, (x), exponent, 0, 0, -9, 9) \
  X(ldexp, (x, int(fmin(fmax(y * 64, T(-4000)), T(4000)))), times_two_to_64y, 0, 0, -9, 9)

#define AS_KERNEL(name, arguments, ...) \
  template <class T> __global__ void run_##name(const T *xs, const T *ys, T *out, int n) { \
    int i = blockIdx.x * blockDim.x + threadIdx.x; \
    if (i >= n) return; \
    T x = xs[i], y = ys[i]; \
    out[i] = name arguments; \
  }
FUNCTIONS(AS_KERNEL)

template <class T> using Kernel = void (*)(const T *, const T *, T *, int);

struct Function {
  std::string name;
  Kernel<float> single;
  Kernel<double> twice;
  Reference reference;
  int bounds[2];
  double low, high;
};

// Where the guide gives no bound in units: near lgamma's zeros, and for larger Bessel arguments.
// The second kind must be within an absolute error instead.
template <class T> static bool unbounded(const std::string &name, T x) {
  return name == "lgamma" && x > (sizeof(T) == 4 ? -10.001 : -23.0001) && x < -2.2637;
}
static bool bounded_absolutely(const std::string &name, double x) {
  return name.size() == 2 && (fabs(x) >= 8 || (name[1] == 'n' && fabs(x) >= 5));
}

template <class T> static T rounded(mpfr_srcptr exact) {
  return sizeof(T) == 4 ? T(mpfr_get_flt(exact, MPFR_RNDN)) : T(mpfr_get_d(exact, MPFR_RNDN));
}

template <class T> static double distance(T got, T want) {
  if (got != got || want != want) return got != got && want != want ? 0 : INFINITY;
  if (std::signbit(got) != std::signbit(want)) return INFINITY;
  unsigned long long a = 0, b = 0;
  memcpy(&a, &got, sizeof got), memcpy(&b, &want, sizeof want);
  return double(a > b ? a - b : b - a);
}

// Special values in every pair, then ordinary arguments, then any exponent, then the range's ends.
template <class T> static void choose_arguments(const Function &f, Buffer<T> &xs, Buffer<T> &ys) {
  using Limits = std::numeric_limits<T>;
  const T sizes[] = {0, 1, 2, 0.5, 3, Limits::denorm_min(), Limits::min() / 3, Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  Rng rng(1);
  for (int i = 0; i < xs.size; i++) {
    double sign = rng.real(-1, 1), end = i & 8 ? f.low : f.high;
    xs[i] = T(rng.real(f.low, f.high)), ys[i] = T(rng.real(-20, 20));
    if (i < 400) xs[i] = (i % 2 ? -1 : 1) * sizes[i % 20 / 2], ys[i] = (i / 20 % 2 ? -1 : 1) * sizes[i / 40];
    else if (i % 8 == 0) xs[i] = T(end + ldexp(sign, -rng.range(0, Limits::digits)));
    else if (i % 8 == 1) xs[i] = T(ldexp(sign, rng.range(Limits::min_exponent - Limits::digits, Limits::max_exponent)));
    else if (i % 8 == 2) xs[i] = T(ldexp(sign, rng.range(-12, 12)));
    else if (i % 8 == 3 && f.name == "pow") xs[i] = T(1 + sign / 2), ys[i] *= Limits::max_exponent / 12;
  }
  xs.upload(), ys.upload();
}

template <class T> static double measure(const Function &f, Kernel<T> kernel, int samples, bool *failed) {
  Buffer<T> xs(400 + samples), ys(xs.size), out(xs.size);
  choose_arguments(f, xs, ys);
  kernel<<<(xs.size + 127) / 128, 128>>>(xs.dev, ys.dev, out.dev, xs.size);
  out.download();
  double worst = 0;
  for (int i = 0; i < xs.size; i++) {
    if (unbounded(f.name, xs[i])) continue;
    T want = rounded<T>(f.reference(xs[i], ys[i]).value);
    double error = distance(out[i], want);
    if (bounded_absolutely(f.name, xs[i]) && fabs(out[i] - want) <= (sizeof(T) == 4 ? 2.2e-6 : 5e-12)) continue;
    if (error > worst && error > f.bounds[sizeof(T) == 8]) {
      printf("FAIL %s(%a, %a) is %a, not %a\n", f.name.c_str(), xs[i], ys[i], out[i], want);
      *failed = true;
    }
    worst = std::max(worst, error);
  }
  return worst;
}

int main(int argc, char **argv) {
#define AS_ROW(name, arguments, reference, single, twice, ...) \
  {#name, run_##name<float>, run_##name<double>, Reference(exact::reference), {single, twice}, __VA_ARGS__},
  const Function functions[] = {FUNCTIONS(AS_ROW)};
  int samples = argc > 1 ? atoi(argv[1]) : 1000;
  bool failed = false;
  mpfr_set_emin(mpfr_get_emin_min()), mpfr_set_emax(mpfr_get_emax_max());
  printf("| Function | float | bound | double | bound |\n| --- | --- | --- | --- | --- |\n");
  for (const Function &f : functions) {
    if (argc > 2 && f.name != argv[2]) continue;
    double single = measure(f, f.single, samples, &failed), twice = measure(f, f.twice, samples, &failed);
    printf("| %s | %g | %d | %g | %d |\n", f.name.c_str(), single, f.bounds[0], twice, f.bounds[1]);
  }
  return failed ? 1 : pass();
}
