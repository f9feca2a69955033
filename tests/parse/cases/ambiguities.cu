// Declarations against expressions, and template arguments against comparisons.
#include <type_traits>
using std::is_same_v;

struct T {
  int v;
  __device__ constexpr T(int x = 0) : v(x) {}
  __device__ constexpr T(int x, int y) : v(x + y) {}
  __device__ constexpr int get() const { return v; }
  __device__ constexpr const T *operator->() const { return this; }
  __device__ constexpr T operator()(int x) const { return v + x; }
};
template <int N> struct Int { static constexpr int value = N; };
template <class> struct Kind { static constexpr int value = 0; };
template <class R, class... A> struct Kind<R(A...)> { static constexpr int value = 1 + sizeof...(A); };

__device__ void statements(int a) {
  { T(b); static_assert(is_same_v<decltype(b), T>); }
  { T(*c)[2]; static_assert(is_same_v<decltype(c), T (*)[2]>); }
  { T(d) = 3, e(4); static_assert(is_same_v<decltype(d), decltype(e)>); }
  { T(f)(5); static_assert(is_same_v<decltype(f), T>); }
  { T(a).get(); T(a)->get(); T(a, 1); T{a}; T(a + 1); static_assert(is_same_v<decltype(a), int>); }
  { T g(int(a)); static_assert(is_same_v<decltype(g), T(int)>); }
  { T h((int(a))); static_assert(is_same_v<decltype(h), T>); }
  { T i(int(a), 2); static_assert(is_same_v<decltype(i), T>); }
  { T j(T()); static_assert(is_same_v<decltype(j), T(T (*)())>); }
  { T k(T{}); static_assert(is_same_v<decltype(k), T>); }
  { T T(1); static_assert(is_same_v<decltype(T), ::T>); }
  { int (T::*m)() const = &T::get, T::*n = &T::v; (void)m, (void)n; }
  { unsigned long const volatile long o = 0; static_assert(sizeof o == 8); }
  if (float(a) > 1) a = int(a) * 2;
  if (int(p) = a) a = p;
  for (int T = 0; T < 2; T++) a += T * T;
  T(after_the_loop);
  if (a) typedef int T;
  T * pointer;
  static_assert(is_same_v<decltype(pointer), ::T *>);
  switch (a) case 1 ? 2 : 3: a++;
}

__device__ void expressions() {
  static_assert((T(1)).v == 1 && ((T)2).v == 2 && (T{3}).v == 3 && (T()).v == 0);
  static_assert(sizeof(int(1)) == 4 && sizeof(T) * 2 == 8 && sizeof(char (*)[3]) == 8);
  static_assert((int)-1 + (char)+2 == 1 && (bool() || true));
  static_assert(Kind<int()>::value == 1 && Kind<T(int, T)>::value == 3 && Int<int(3)>::value == 3);
  static_assert(Int<(2 > 1)>::value == 1 && Int<1 < 2>::value == 1 && Int<3 >= 2>::value == 1);
  static_assert(Int<(8 >> 1)>::value == 4 && Int<Int<2>::value << 1>::value == 4);
  static_assert(Kind<Kind<Int<1>>>::value == 0 && Int<T{2}.get()>::value == 2);
  constexpr int x = 1, y = x < 2, z = Int<y>::value > 0;
  static_assert(z == 1);
  int shifted = 64;
  shifted >>= 1, shifted >= 2;
  delete new int(1), delete[] new T *[2], ::delete ::new (int *)();
}

// The skimmer must find these names without looking anything up.
template <int N, bool Small = N < 3, class U = Int<(N > 1)>> struct Header { static constexpr bool small = Small; };
template <int N> __device__ constexpr std::enable_if_t<N < 3, int> below() { return 1; }
template <int N> __device__ constexpr std::enable_if_t<N >= 3, int> below() { return 2; }
constexpr int first = Header<1, true>::small, second = first < 2, third = second > 0;
__device__ int (*(*table[2])(int))[3];
__device__ constexpr int (parenthesized)(int a = Header<1, false>::small, int b = 1 < 2) { return a + b; }
typedef struct { int a; } Plain, *PlainPointer, PlainArray[2];
struct Holder { struct Inner { int a; } inner, *pointer; enum Colour : char { red = 1, green } colour : 4; int : 0; };
extern "C" { typedef int (*Callback)(struct Opaque *); }
__device__ auto trailing(int) -> int (*)[2];
struct Members { template <int N> __device__ constexpr int at() const { return N; } int at_most; };

__device__ void skimmed(Members m, Opaque *, PlainPointer) {
  static_assert(Header<2>::small && !Header<3>::small && below<2>() == 1 && below<3>() == 2);
  static_assert(third == 1 && parenthesized() == 1 && sizeof table == 16 && sizeof(PlainArray) == 8);
  static_assert(Holder::green == 2 && sizeof(Holder::Inner) == 4);
  static_assert(is_same_v<decltype(trailing(0)), int (*)[2]>);
  static_assert(Members().at<2>() < 3 && is_same_v<decltype(m.at_most < 1), bool>);
}

// nvcc takes a pragma from a macro's expansion.
#define UNROLL #pragma unroll 2
__device__ void pragmas(int *p) {
  UNROLL
  for (int i = 0; i < 4; i++) p[i] = i;
}
