// Every symbol that this file defines has the name that g++ gives it.
#include <array>
#include <tuple>
#include <type_traits>
#include <utility>

struct S { struct Inner {}; enum Kind { kOne }; int field; };
union U {};
enum class E : short { a = -3 };
typedef struct {} Named;
typedef float Floats __attribute__((vector_size(16)));
namespace outer { struct A {}; inline namespace v1 { template <class T, int N = 2> struct B { struct C {}; using type = T; }; } }

__global__ void none() {}
__global__ void basics(bool, char, signed char, unsigned char, short, unsigned short, int, unsigned, long, unsigned long, long long, unsigned long long, float, double, wchar_t, char16_t, char32_t, __int128, decltype(nullptr)) {}
__global__ void pointers(const float *__restrict__, float *, const float *, float **, const volatile int *const *, void *) {}
__global__ void classes(S, S::Inner, S::Kind, U, E, Named, const S *, outer::A, outer::B<outer::A>::C, outer::B<S, -1>) {}
__global__ void library(std::array<int, 3>, std::pair<int, S>, std::tuple<char, S, S>, std::tuple<> *) {}
__global__ void many(char *, short *, int *, long *, float *, double *, S *, U *, E *, bool *, bool **, bool ***, bool ****, bool ****, bool ***) {}
extern "C" __global__ void plain(int) {}
__device__ void compounds(int (&)[3], const int (*)[2][4], int (*)[], S &&, int (*)(S, ...), void (*)() noexcept, Floats, Floats) {}
__device__ void members(int S::*, int (S::*)(int) const, void (S::*)() &&, int (S::*)(int) const, int (*)(int), S *) {}

namespace outer {
__global__ void nested(A, B<A>, B<A> *, B<int>) {}
__device__ int variable;
struct Methods {
  __device__ Methods(int);
  __device__ int get() const;
  __device__ void take(Methods &) volatile &&;
  __device__ static void shared(A);
  __device__ operator A *() const;
  __device__ int operator-();
  __device__ int operator-(int);
  __device__ int operator()(A, A);
  __device__ int operator[](long);
  __device__ void operator<<=(int);
};
__device__ Methods::Methods(int) {}
__device__ int Methods::get() const { return 0; }
__device__ void Methods::take(Methods &) volatile && {}
__device__ void Methods::shared(A) {}
__device__ Methods::operator A *() const { return nullptr; }
__device__ int Methods::operator-() { return 0; }
__device__ int Methods::operator-(int) { return 0; }
__device__ int Methods::operator()(A, A) { return 0; }
__device__ int Methods::operator[](long) { return 0; }
__device__ void Methods::operator<<=(int) {}
__device__ bool operator==(A, A) { return true; }
} // namespace outer
__device__ int global_variable;
__device__ int operator""_suffix(unsigned long long) { return 0; }

template <class T, class V> __global__ void typed(T *, const T *, V, outer::B<T>, typename outer::B<V>::type) {}
template __global__ void typed<float, S>(float *, const float *, S, outer::B<float>, S);
template <int N, bool F, E K, unsigned long L, char C> __global__ void valued(int (*)[N], outer::B<int, N>, outer::B<int, N * 2 + 1>) {}
template __global__ void valued<4, true, E::a, ~0ul, 'a'>(int (*)[4], outer::B<int, 4>, outer::B<int, 9>);
template <class... T> __global__ void packed(std::tuple<T...> *, T *...) {}
template __global__ void packed<int, S>(std::tuple<int, S> *, int *, S *);
template __global__ void packed<>(std::tuple<> *);
template <int... N> __global__ void counted(std::integer_sequence<int, N...>) {}
template __global__ void counted<1, 2>(std::integer_sequence<int, 1, 2>);
template <template <class, int> class C, class T> __global__ void templated(C<T, 1>, C<T, 1> *) {}
template __global__ void templated<outer::B, S>(outer::B<S, 1>, outer::B<S, 1> *);
template <void (*F)(outer::A), int *P, int S::*M, auto V> __global__ void addressed() {}
template __global__ void addressed<outer::Methods::shared, nullptr, &S::field, 5u>();
template <class T> __device__ auto deduced(T v) { return v; }
template __device__ auto deduced<int>(int);
template <class T> __device__ std::enable_if_t<sizeof(T) == 4, T> guarded(T v) { return v; }
template __device__ int guarded<int>(int);
template <class T> struct Box { template <class V> __device__ static T both(V, T, Box) { return T(); } };
template __device__ long Box<long>::both<S>(S, long, Box<long>);
