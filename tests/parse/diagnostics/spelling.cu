struct Particle {
  float mass;
  __device__ float weight() const { return 9.8f * mas; } // error: did you mean 'mass'?
};
namespace physics { __device__ int steps; }

__global__ void run(Particle *all) {
  int index = threadidx.x; // error: did you mean 'threadIdx'?
  flaot total = 0;         // error: unknown type name 'flaot'; did you mean 'float'?
  total += all[index].mass;
  all[index].wieght(); // error: did you mean 'weight'?
  physics::step++;     // error: did you mean 'steps'?
  __syncthread();      // error: did you mean '__syncthreads'?
  later();             // error: use of undeclared identifier 'later'
}
__device__ void later() {} // note: it is declared here, after this use
