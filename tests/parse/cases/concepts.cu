// flags: -std=c++20
// Concepts, requires-clauses, their ordering, and the other declarations of C++20.
#include <type_traits>
#define FN __device__ constexpr

template <class T> concept Integer = std::is_integral_v<T>;
template <class T> concept Signed = Integer<T> && T(-1) < T(0);
template <class A, class B> concept Same = std::is_same_v<A, B>;
template <class T>
concept Sized = requires(const T &t, int i) {
  typename T::value_type;
  { t.size() } noexcept -> Same<int>;
  t[i];
  requires sizeof(T) > 1;
};
struct Row {
  using value_type = int;
  int items[2];
  FN int size() const noexcept { return 2; }
  FN int operator[](int i) const { return items[i]; }
};

template <class T> FN int kind(T) { return 0; }
template <Integer T> FN int kind(T) { return 1; }
template <class T> requires Signed<T> FN int kind(T) { return 2; }
FN int kind(Sized auto) { return 3; }
template <class T> FN int either(T) requires Integer<T> || Sized<T> { return 1; }
template <class T> FN int either(T) requires Integer<T> { return 2; }
template <Same<char>... T> FN int chars(T...) { return sizeof...(T); }
template <class T> concept Shielded = std::is_class_v<T> && T::value;

template <class T> struct Holder {
  FN int get() const requires Integer<T> { return 1; }
  FN int get() const { return 0; }
  FN explicit(Integer<T>) Holder(T) {}
};
template <class T> struct Trait { static constexpr int value = 0; };
template <Integer T> struct Trait<T> { static constexpr int value = 1; };
template <Signed T> struct Trait<T> { static constexpr int value = 2; };
template <class A, class B> struct Two { A a; B b; };
enum class Colour { red, green };
template <class T> FN T::value_type front(const T &t) { return t[0]; }

template <class T> struct Maybe {
  Maybe(const Maybe &) requires Integer<T> = default;
  __device__ Maybe(const Maybe &) {}
  __device__ ~Maybe() requires(!Integer<T>) {}
  ~Maybe() = default;
  static FN int rank() requires Integer<T> { return 1; }
  static FN int rank() requires Signed<T> { return 2; }
};

template <auto V> constexpr int by_value = 0;
template <Signed auto V> constexpr int by_value<V> = 1;
template <class T> struct Split {
  static FN int which() requires Integer<T>;
  static FN int which() requires(!Integer<T>);
};
template <class U> FN int Split<U>::which() requires Integer<U> { return 1; }
template <class U> FN int Split<U>::which() requires(!Integer<U>) { return 2; }

__device__ void check() {
  static_assert(by_value<1> == 1 && by_value<1u> == 0 && Split<int>::which() == 1 && Split<float>::which() == 2);
  static_assert(std::is_trivially_copyable_v<Maybe<int>> && !std::is_trivially_destructible_v<Maybe<float>>);
  static_assert(Maybe<unsigned>::rank() == 1 && Maybe<int>::rank() == 2);
  static_assert(kind(1.0) == 0 && kind(1u) == 1 && kind(1) == 2 && kind(Row{}) == 3);
  static_assert(either(1) == 2 && either(Row{}) == 1 && chars('a', 'b') == 2 && !Shielded<int>);
  static_assert(Holder(1).get() == 1 && Holder(1.0).get() == 0);
  static_assert(!std::is_convertible_v<int, Holder<int>> && std::is_convertible_v<float, Holder<float>>);
  static_assert(Trait<float>::value == 0 && Trait<unsigned>::value == 1 && Trait<int>::value == 2);
  static_assert(Same<decltype(Two{1, 'a'}), Two<int, char>> && front(Row{{4, 5}}) == 4);
  Integer auto n = []<class T>(T v) requires Integer<T> { return sizeof v; }(1);
  static_assert(Same<decltype(n), size_t>);
  using enum Colour;
  static_assert(green == Colour(1));
}
