#include <curand_kernel.h>

#include "../probe.cuh"

// Normal numbers pass through functions that two libraries round differently.
__device__ int coarse(double x) { return int(x * 16); }

template <class State> __device__ void draw(Output &out, State &state) {
  for (int i = 0; i < 5; i++) out.put(curand(&state));
  out.put(curand_uniform(&state));
  out.put(curand_uniform_double(&state));
  for (int i = 0; i < 3; i++) out.put(coarse(curand_normal(&state)));
  for (int i = 0; i < 3; i++) out.put(coarse(curand_normal_double(&state)));
  for (int i = 0; i < 2; i++) out.put(coarse(curand_log_normal(&state, 0.5f, 0.25f)));
  skipahead(1000003, &state);
  skipahead_sequence(5, &state);
  out.put(curand(&state), sizeof state);
}

__device__ void probe(Output &out, unsigned thread, unsigned a, unsigned b, unsigned c) {
  const unsigned long long seed = (unsigned long long)a << 32 | b;
  curandState xorwow;
  curand_init(seed, thread, c % 1000, &xorwow);
  draw(out, xorwow);
  curandStatePhilox4_32_10_t philox;
  curand_init(seed, seed * c, ~0ull - c, &philox);
  draw(out, philox);
  out.put(curand4(&philox));
  out.put(curand_uniform4(&philox));
  out.put(curand_uniform2_double(&philox));
}
