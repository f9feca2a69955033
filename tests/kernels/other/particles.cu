// One step of particles in an array of structs, written with a small vector class.
struct Vec {
  float x, y, z;
  __device__ Vec operator+(Vec o) const { return {x + o.x, y + o.y, z + o.z}; }
  __device__ Vec operator*(float s) const { return {x * s, y * s, z * s}; }
};

struct Particle {
  Vec position, velocity;
  float drag;
  int bounces;
};

extern "C" __global__ void particles(Particle *all, int n, Vec gravity, float dt) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Particle p = all[i];
  p.velocity = (p.velocity + gravity * dt) * (1 - p.drag);
  p.position = p.position + p.velocity * dt;
  if (p.position.y < 0) p.position.y = -p.position.y, p.velocity.y *= -0.5f, p.bounces++;
  all[i] = p;
}

#ifndef KERNEL_ONLY
#include "../harness.h"

int main(int argc, char **argv) {
  const bool bench = wants_bench(argc, argv);
  const int n = bench ? 1 << 24 : 3001;
  std::vector<Particle> before(n);
  auto eighths = [] { return random_int(-32, 32) / 8.0f; }; // keep every result exact
  for (Particle &p : before)
    p = {{eighths(), eighths(), eighths()}, {eighths(), eighths(), eighths()}, 0.25f, 7};
  DeviceArray<Particle> all(before);
  auto launch = [&] { particles<<<ceil_div(n, 128), 128>>>(all.get(), n, {0, -8, 0}, 0.5f); };
  launch();
  wait_for_kernel();

  const auto after = all.download();
  for (size_t i : indices(n, bench)) {
    const double speed = (before[i].velocity.y - 4) * 0.75, y = before[i].position.y + speed / 2;
    expect_equal("x", i, after[i].position.x, before[i].position.x + before[i].velocity.x * 0.375);
    expect_equal("y", i, after[i].position.y, std::fabs(y));
    expect_equal("speed", i, after[i].velocity.y, y < 0 ? speed / -2 : speed);
    expect_equal("bounces", i, after[i].bounces, 7 + (y < 0));
  }
  return finish(bench, launch);
}
#endif
