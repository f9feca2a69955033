// Kernel templates that only host code instantiates, with each form of template argument.
#include <array>
#include <tuple>
#include <type_traits>

#include "../../programs/check.h"

namespace { struct Hidden { char c[3]; }; template <class T> __global__ void secret(int *out) { *out = sizeof(T); } }
namespace a { inline namespace v2 { template <class T, int N = 2> struct Box { T v[N]; struct In { T v; }; }; } template <class... T> __global__ void sizes(int *out) { *out = (sizeof(T) + ... + 0); } }
enum class Mode : signed char { down = -2 };
typedef struct { int i[5]; } Named;
struct Pair { int a, b; };
__host__ __device__ int pick(int v) { return v + 1; }
__host__ __device__ int pick(float v) { return v + 2; }

template <class T> static __global__ void size(int *out) { *out = sizeof(T); }
template <auto V> __global__ void value(int *out) { *out = (int)V; }
template <template <class, int> class C> __global__ void shape(int *out) { *out = sizeof(C<short, 3>); }
template <int (*F)(float), int Pair::*M> __global__ void address(int *out) { *out = F(Pair{10, 20}.*M); }
template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0> __global__ void chosen(int *out, T) { *out = 1; }
template <class T, std::enable_if_t<!std::is_integral<T>::value, int> = 0> __global__ void chosen(int *out, T) { *out = 2; }
template <class T> __global__ void overloaded(int *out, T) { *out = 3; }
template <class T> __global__ void overloaded(int *out, T *) { *out = 4; }
template <class T> __global__ void written(int *out, T v, decltype(v + 1)) { *out = 5; }
template <class T> __global__ void written(int *out, T v, decltype(&v)) { *out = 6; }
template <class T> __device__ T stored = T(7);
template <class T> __global__ void read(int *out) { *out = stored<T>; }

#define GIVES(want, ...) __VA_ARGS__; out.download(); CHECK_EQ(__LINE__, out[0], int(want))

int main() {
  Buffer<int> out(1);
  int *o = out.dev;
  GIVES(3, secret<Hidden><<<1, 1>>>(o));
  GIVES(0, a::sizes<><<<1, 1>>>(o));
  GIVES(35, a::sizes<a::Box<Hidden>, a::Box<Hidden>::In, a::Box<Hidden>, Named><<<1, 1>>>(o));
  GIVES(24, size<const int[2][3]><<<1, 1>>>(o));
  GIVES(8, size<const Pair *(*)(Pair &, const Pair *, ...)><<<1, 1>>>(o));
  GIVES(16, size<int (Pair::*)(Pair) const><<<1, 1>>>(o));
  GIVES(32, size<std::tuple<char, std::array<long, 2>, std::pair<int, int>>><<<1, 1>>>(o));
  GIVES(16, size<float4><<<1, 1>>>(o));
  GIVES(-2, value<Mode::down><<<1, 1>>>(o));
  GIVES(-5, value<-5l><<<1, 1>>>(o));
  GIVES(1, value<true><<<1, 1>>>(o));
  GIVES(6, shape<a::Box><<<1, 1>>>(o));
  GIVES(22, address<pick, &Pair::b><<<1, 1>>>(o));
  GIVES(1, chosen<<<1, 1>>>(o, 1));
  GIVES(2, chosen<<<1, 1>>>(o, 1.0));
  GIVES(3, overloaded<<<1, 1>>>(o, 1));
  GIVES(4, overloaded<<<1, 1>>>(o, o));
  GIVES(5, written<<<1, 1>>>(o, 1, 1));
  GIVES(6, written<<<1, 1>>>(o, 1, o));
  GIVES(7, read<short><<<1, 1>>>(o));
  long nine = 9;
  CUDA_OK(cudaMemcpyToSymbol(stored<long>, &nine, sizeof nine));
  GIVES(9, read<long><<<1, 1>>>(o));
  return pass();
}
