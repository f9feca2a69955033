// The functions that CUDA adds to libm give the same results in host and device code.
#include "../check.h"

constexpr int kCount = 200, kResults = 11;

template <class T> __host__ __device__ void evaluate(T x, T *out) {
  const T results[] = {rsqrt(x),      rcbrt(-x),  sinpi(9 * x),    cospi(9 * x), erfcx(200 * x * x - 3),
                       erfinv(x - 1), erfcinv(x), normcdf(-5 * x), normcdfinv(x / 2)};
  for (T result : results) *out++ = result;
  sincospi(x, out, out + 1);
}

extern "C" __global__ void run(const double *in, double *wide, float *narrow) {
  evaluate(in[threadIdx.x], wide + kResults * threadIdx.x);
  evaluate(float(in[threadIdx.x]), narrow + kResults * threadIdx.x);
}

template <class T> void compare(int i, T x, const T *got, double tolerance) {
  T want[kResults];
  evaluate(x, want);
  for (int k = 0; k < kResults; k++) CHECK_NEAR(100 * i + k, got[k], want[k], tolerance * fabs(want[k]));
}

int main() {
  Buffer<double> in(kCount), wide(kCount * kResults);
  Buffer<float> narrow(wide.size);
  for (int i = 0; i < kCount; i++) in[i] = (i + 1) / 128.0; // every argument above is exact
  in.upload();
  run<<<1, kCount>>>(in.dev, wide.dev, narrow.dev);
  wide.download(), narrow.download();
  for (int i = 0; i < kCount; i++) {
    compare(i, in[i], &wide[i * kResults], 2e-15);
    compare(i, float(in[i]), &narrow[i * kResults], 1e-6);
  }
  return pass();
}
