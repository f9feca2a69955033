// Deduction, ordering, specialisation and members that are defined outside their class.
#include <initializer_list>
#include <type_traits>
#include <utility>
using std::is_same_v;
#define FN __device__ constexpr

template <class...> struct List {};
template <class T, int N = 2> struct Outer {
  struct Inner;
  enum class Mode : int;
  template <class U> struct Nested { static constexpr int value = 0; };
  template <class U> struct Nested<U *> { static constexpr int value = 1; };
  template <class U> struct Late;
  template <class U> FN U cast() const;
  FN int plain() const;
  FN Outer();
  FN operator long() const;
  static const int count;
};
template <class T> struct Outer<T *, 1> { FN int plain() const; };
template <class A, int B> struct Outer<A, B>::Inner { A items[B]; FN int size() const; };
template <class A, int B> FN int Outer<A, B>::Inner::size() const { return B; }
template <class A, int B> template <class C> struct Outer<A, B>::Late { static constexpr int value = sizeof(A) + sizeof(C); };
template <class A, int B> template <class C> struct Outer<A, B>::Nested<C &> { static constexpr int value = 2; };
template <class A, int B> template <class C> FN C Outer<A, B>::cast() const { return C(B); }
template <class A, int B> FN int Outer<A, B>::plain() const { return 1; }
template <class A> FN int Outer<A *, 1>::plain() const { return 2; }
template <> FN int Outer<char>::plain() const { return 3; }
template <> template <> FN bool Outer<char>::cast<bool>() const { return false; }
template <class A, int B> FN Outer<A, B>::Outer() {}
template <class A, int B> FN Outer<A, B>::operator long() const { return B; }
template <class A, int B> const int Outer<A, B>::count = B * 2;

template <class T> FN int order(T) { return 1; }
template <class T> FN int order(T *) { return 2; }
template <class T, class... U> FN int order(T *, U...) { return 3; }
template <class... T> FN int order(List<T...>) { return 4; }
template <class T, class... U> FN int order(List<T, U...>) { return 5; }
template <class T> FN int order(List<T, T>) { return 6; }
template <class T> FN int refs(T &) { return 1; }
template <class T> FN int refs(const T &) { return 2; }
template <class T> FN int refs(T &&) { return 3; }

template <class T, size_t N> FN size_t length(const T (&)[N]) { return N; }
template <class T> FN size_t listed(std::initializer_list<T> list) { return list.size() * sizeof(T); }
template <class R, class C, class... A> FN int arity(R (C::*)(A...) const) { return sizeof...(A); }
template <class R, class A> FN int takes(R (*)(A)) { return sizeof(A); }
FN int over(char) { return 0; }
FN int over(int, int) { return 0; }
template <class... Given, class... Rest> FN int split(Rest...) { return 10 * sizeof...(Given) + sizeof...(Rest); }
template <class... T> FN int extended(T...) { return (0 + ... + sizeof(T)); }
template <template <class...> class L, class... T> FN int members(L<T...>) { return sizeof...(T); }
template <class T, T V> FN T unwrap(std::integral_constant<T, V>) { return V; }
template <auto V> struct Auto { using type = decltype(V); };
template <int I, class T> struct Leaf {};
struct Leaves : Leaf<0, char>, Leaf<1, double> {};
template <int I, class T> FN size_t leaf(const Leaf<I, T> &) { return sizeof(T); }
template <class T> FN int later(T, int = sizeof(T));
template <class U> FN int later(U, int n) { return n; }

template <class... A> struct Zip {
  template <class... B> using with = List<std::pair<A, B>...>;
  template <class... B, std::enable_if_t<(is_same_v<A, B> && ...), int> = 0> static FN bool same(B...) { return true; }
  static FN bool same(...) { return false; }
};
template <class... A> struct Grid { template <class... B> using rows = List<List<A, B...>...>; };
template <class T> constexpr int rank = 0;
template <class T> constexpr int rank<T *> = 1 + rank<T>;
template <> constexpr int rank<char> = 10;
template <class T> struct Apply { template <template <class...> class F> using to = F<T>; };
template <class F> struct Rebind { using type = typename F::template to<List>; };
template <int N> struct Sum { static constexpr int value = N + Sum<N - 1>::value; };
template <> struct Sum<0> { static constexpr int value = 0; };

template <class T, T N> using Count = std::integer_sequence<T, __integer_pack(N)...>;
template <int N> FN Count<int, N> count() { return {}; }

template <class T> struct Box {
  using value_type = T;
  FN Box(const value_type &, int) {}
  FN Box(T &&) {}
  template <class U> FN Box(T *, U) {}
  FN Box(std::initializer_list<T>) {}
};
struct Any { template <class T> FN operator T() const { return T(sizeof(T)); } };
struct Inherits : Box<int> { using Box::Box; };

struct Aliased : Box<int> {
  using Super = Box<int>;
  using Super::Box;
};

template <class T> struct Renamed { template <class U> static FN std::enable_if_t<sizeof(T) == sizeof(U), int> same(U); };
template <class A> template <class B> FN std::enable_if_t<sizeof(A) == sizeof(B), int> Renamed<A>::same(B) { return 1; }

__device__ void check(int i, const int c) {
  static_assert(Renamed<int>::same(1.f) == 1);
  static_assert(std::is_constructible_v<Aliased, int, int>);
  static_assert(Outer<int>::Inner{}.size() == 2 && Outer<int, 3>().cast<long>() == 3 && Outer<int>() == 2);
  static_assert(Outer<int>().plain() == 1 && Outer<int *, 1>().plain() == 2 && Outer<char>().plain() == 3);
  static_assert(!Outer<char>().cast<bool>() && Outer<int, 4>::count == 8 && Outer<int>::Late<char>::value == 5);
  static_assert(Outer<int>::Nested<int>::value + Outer<int>::Nested<int *>::value + Outer<int>::Nested<int &>::value == 3);
  static_assert(order(1) == 1 && order("") == 2 && order("", 1) == 3 && order(List<>()) == 4);
  static_assert(order(List<int, char>()) == 5 && order(List<int, int>()) == 6);
  static_assert(refs(i) == 1 && refs(c) == 2 && refs(1) == 3);
  static_assert(length("abc") == 4 && length({1, 2}) == 2 && listed({'a', 'b'}) == 2);
  static_assert(arity(&Outer<int>::plain) == 0 && takes(over) == 1);
  static_assert(split<int, char>(1) == 21 && extended<long>(1, 'a') == 9 && members(List<int, int>()) == 2);
  static_assert(unwrap(std::integral_constant<char, 3>()) == 3 && is_same_v<Auto<'a'>::type, char>);
  static_assert(leaf<1>(Leaves()) == 8 && later(1.0) == 8);
  static_assert(is_same_v<Zip<int, char>::with<long, bool>, List<std::pair<int, long>, std::pair<char, bool>>>);
  static_assert(Zip<int, char>::same(1, 'a') && !Zip<int, char>::same(1, 1) && !Zip<int, char>::same(1));
  static_assert(is_same_v<Grid<int, char>::rows<bool, long>, List<List<int, bool, long>, List<char, bool, long>>>);
  static_assert(rank<char **> == 12 && is_same_v<Rebind<Apply<int>>::type, List<int>> && Sum<100>::value == 5050);
  static_assert(is_same_v<decltype(Box(1.0)), Box<double>> && is_same_v<decltype(Box(&i, 'a')), Box<int>>);
  static_assert(is_same_v<decltype(Box{'a', 'b'}), Box<char>> && is_same_v<decltype(Box(Box(1))), Box<int>>);
  static_assert(is_same_v<decltype(count<2>()), std::integer_sequence<int, 0, 1>> && !Count<long, 0>::size());
  static_assert(short(Any()) == 2 && std::is_constructible_v<Inherits, int *, char>);
}
