// What an extended lambda can take from the function around it.
#include <vector>

#include "../../programs/check.h"

__managed__ int result;
__device__ int shadowed = 1000;
constexpr int kGlobal = 3;

template <class F, class... A> __global__ void call(F f, A... a) { result = f(a...); }
template <class F, class... A> int run(F f, A... a) {
  call<<<1, 1>>>(f, a...);
  CUDA_OK(cudaDeviceSynchronize());
  return result;
}

template <class Vector, int K = 2> int host_only_type(const Vector &vector) {
  using Element = typename Vector::value_type;
  auto front = vector.front();
  return run([=] __device__() { return int(sizeof(Element)) * K + front; });
}

template <int... N> int pack() {
  return run([] __device__ { return (N + ...); });
}

struct Base {
  int inherited = 7;
};

template <class T> class Holder : public Base {
  using Wide = long long;
  static constexpr int kStep = 10;
  T own = 5, other = 6;
  __host__ __device__ T doubled() const { return 2 * own; }

public:
  int inside(int other) const {
    return run([*this, other] __device__() { return int(Wide(doubled()) + other + this->other); });
  }
  template <class U> int outside(U extra);
};

template <class T> template <class U> int Holder<T>::outside(U extra) {
  return run([=, *this] __device__() { return own * kStep + inherited + int(extra); });
}

namespace space {
int qualified(int n);
}
int space::qualified(int n) {
  return run([n] __device__() mutable noexcept -> int { return ++n; });
}

int overloaded(int n) {
  return run([=] __device__ { return n + 1; });
}
int overloaded(char n) {
  return run([=] __device__ { return n - 1; });
}

__global__ void inner(int n) {
  result = [&] __device__() { return n; }();
}

int main(int count, char **) {
  CHECK_EQ(0, host_only_type(std::vector<short>{30}), 34);
  CHECK_EQ(0, (pack<1, 2, 3>()), 6);
  CHECK_EQ(0, Holder<int>().inside(100), 116);
  CHECK_EQ(0, Holder<short>().outside(2.5), 59);
  CHECK_EQ(0, space::qualified(4), 5);
  CHECK(overloaded(5) == 6 && overloaded('b') == 'a');
  inner<<<1, 1>>>(8);
  CUDA_OK(cudaDeviceSynchronize());
  CHECK_EQ(0, result, 8);

  { int shadowed = 1; CHECK_EQ(0, run([=] __device__ { return shadowed; }), 1); }
  for (int shadowed = 0; shadowed < 0; shadowed++) continue;
  int product = count * 4, &reference = product, grid[2][2] = {{1, 2}, {3, 4}};
  CHECK_EQ(0, run([=] __device__ { return shadowed + reference + grid[1][0]; }), 1007);

  const int width = 2 * kGlobal, late = count + 1;
  constexpr float half = 0.5f;
  enum { kLocal = 20 };
  typedef unsigned char Byte;
  CHECK_EQ(0, run([=] __device__(Byte b) {
             int cells[width] = {late, kLocal};
             return int(sizeof cells * half) + cells[0] + cells[1] + b;
           }, 257), 35);

  Buffer<int> values(1); // cannot be copied, and the lambda has one of the same name
  auto [low, high] = std::make_pair(1, 9);
  int span = high - low;
  CHECK_EQ(0, run([=, size = values.size] __device__(auto a, auto... rest) {
             int values = size, products[] = {span * product, a};
             return [span, values] { return span + values; }() + products[0] + (rest + ...);
           }, 1, 20, 300), 361);

  if (int found = count + 2; found > 0) {
    auto both = [=] __host__ __device__(int n) { return n * found; };
    CHECK(both(2) == 6 && run(both, 5) == 15);
  }
  auto wrapper = [&](int n) { return run([=] __device__ { return n + span; }); };
  CHECK_EQ(0, wrapper(2), 10);
  return pass();
}
