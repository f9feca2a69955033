// The shapes that kernels, launches and device variables take in host code.
#include <utility>

#include "../../programs/check.h"

__device__ int sum;
namespace {
__device__ int hidden = 3;
__global__ void anonymous(int amount) { sum += amount * hidden; }
} // namespace
static __constant__ int scale = 2, unused[4];
__managed__ int first = 1, second[2] = {2, 3};
template <class T> __device__ T only_the_host_names_this = T(9);

struct Empty {
  __device__ Empty() {}
  int value;
};
__device__ Empty constructed;

struct Shape {
  int side = threadIdx.x;
  __device__ Shape(int s) : side{s} { __syncwarp(); }
  __device__ int operator()(int n) const noexcept { return __popc(n) * side; }
  __host__ __device__ __noinline__ static int twice(int n) { return 2 * n; }
};

static __global__ void internal(int amount = 1) {
#pragma GCC unroll 2
  for (int i = 0; i < scale; i++) sum += amount;
}
extern "C" __global__ void plain(void) { sum += first + second[1]; }
namespace outer::inner {
extern "C" __global__ void nested(int, const int (*)[2], int (*)(int), int amount) { sum += amount; }
void __global__ __launch_bounds__(32) overloaded(char c) { sum += c; }
void __global__ overloaded(double d) { sum += int(d); }
} // namespace outer::inner
__global__ void by_reference(int &target, std::pair<int, char> p = {1, 2}) { target = p.second; }
template <int N, bool Small = (N < 4)> __global__ void constant() { sum += Small ? N : -N; }
template <class T> __global__ void same_name(T a) { sum += Shape(a)(7); }
template <class T> __global__ void same_name(T a, T b) { sum += a - b; }
template <class... T> __global__ void pack(T... values) { sum += (0 + ... + values); }
template <class T> int threads() { return 1; }

static int take() {
  int value = 0, zero = 0;
  CUDA_OK(cudaMemcpyFromSymbol(&value, sum, sizeof value));
  CUDA_OK(cudaMemcpyToSymbol(sum, &zero, sizeof zero));
  return value;
}

static int early = (internal<<<1, 1>>>(21), take());

namespace outer {
template <class T> struct Cell { T value; };
namespace inner {
struct Hides {
  using Cell = Cell<int>;
};
} // namespace inner
} // namespace outer

// nvcc needs no `typename` for the type of a member that is defined outside its class.
template <class T> struct Outside {
  using Result = T;
  static __host__ __device__ const Result *find();
  static Result kept;
};
template <class T> __host__ __device__ const Outside<T>::Result *Outside<T>::find() { return 0; }
template <class T> Outside<T>::Result Outside<T>::kept = 4;
template struct Outside<int>;

struct Holder {
  void (*kernel)(int);
};

int main() {
  CHECK_EQ(0, early, 42);
  int five = 5;
  CUDA_OK(cudaMemcpyToSymbol(hidden, &five, sizeof five));
  anonymous<<<1, 1>>>(2);
  CHECK_EQ(0, take(), 10);

  Holder holder{internal}, *pointer = &holder;
  void (*table[])(int) = {anonymous, internal};
  if (five) (*holder.kernel)<<<1, 1>>>(1);
  if (!five) {
  } else ::internal << <1, 1 >> >();
  pointer->kernel<<<dim3(1, 1), threads<std::pair<int, std::pair<int, int>>>()>>>(1);
#pragma GCC unroll 2
  for (int i = 0; i < 2; i++)
#pragma GCC diagnostic ignored "-Wshadow"
    table[i]<<<1, 4 >> 2>>>(10);
  CHECK_EQ(0, take(), 76);

  internal<<<1, 1>>>((anonymous<<<1, 1>>>(1), take()));
  CHECK_EQ(0, take(), 10);

  first = 10;
  plain<<<1, 1>>>();
  outer::inner::nested<<<1, 1>>>(0, nullptr, nullptr, 100);
  outer::inner::overloaded<<<1, 1>>>('\1');
  outer::inner::overloaded<<<1, 1>>>(1000.5);
  CHECK_EQ(0, take(), 1114);
  by_reference<<<1, 1>>>(second[0], {0, 77});
  CUDA_OK(cudaDeviceSynchronize());
  CHECK_EQ(0, second[0], 77);
  CUDA_OK(cudaMemcpyFromSymbol(&five, first, sizeof five));
  CHECK_EQ(0, five, 10);

  constant<3><<<1, 1>>>();
  constant<(9 > 2) + 9><<<1, 1>>>();
  same_name<<<1, 1>>>(100);
  same_name<<<1, 1>>>(3000, 1000);
  pack<<<1, 1>>>();
  pack<<<1, 1>>>(10000, 'a', short(3));
  CHECK_EQ(0, take(), 3 - 10 + 300 + 2000 + 10100);

  short nine = 0;
  CUDA_OK(cudaMemcpyFromSymbol(&nine, only_the_host_names_this<short>, sizeof nine));
  CHECK(nine == 9 && Shape::twice(4) == 8);
  return pass();
}
