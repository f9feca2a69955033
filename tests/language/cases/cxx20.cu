// flags: -std=c++20
// Concepts, and the other parts of C++20 that device code uses.
#include <bit>
#include <concepts>
#include <type_traits>

#include <cmath>
#include <compare>
#include <numbers>
#include <numeric>
#include <span>

#include "../harness.h"

template <class T> concept Integer = std::is_integral_v<T>;
template <class T> concept Wide = Integer<T> && sizeof(T) == 8;
template <class T> concept Sized = requires(T t) { typename T::type; { t.size() } -> Integer; requires sizeof(T) > 1; };
struct Bag { using type = int; int v; FN int size() const { return v; } };

TEST(concept_values) { return mix(Integer<int>, Wide<int>, Sized<Bag>, Sized<int>); }
template <class T> FN int rank(T) { return 0; } template <Integer T> FN int rank(T) { return 1; } template <Wide T> FN int rank(T) { return 2; }
TEST(subsumption) { return mix(rank(1.0), rank(n), rank(1l)); }
template <class T> requires Sized<T> FN int measure(T t) { return t.size(); } template <class T> FN int measure(T) requires(!Sized<T>) { return -1; }
TEST(requires_clauses) { return mix(measure(Bag{n}), measure(n)); }
template <class T> struct Kind { static constexpr int v = 0; FN int f() requires Integer<T> { return 1; } FN int f() { return 2; } }; template <Sized T> struct Kind<T> { static constexpr int v = 1; };
TEST(constrained_classes) { return mix(Kind<Bag>::v, Kind<int>::v, Kind<int>().f(), Kind<float>().f()); }
FN auto doubled(Integer auto v, auto w) { return v * 2 + w; }
TEST(abbreviated_templates) { Integer auto r = doubled(n, 1l); return r; }
template <class T> FN int probe(T t) { if constexpr (requires { t.size(); }) return t.size(); else return 0; }
TEST(requires_expression) { return mix(probe(Bag{n}), probe(n)); }
TEST(template_lambda) { return []<class T, int N>(T(&)[N]) { return N * sizeof(T); }("abc") + n; }
FN consteval int square(int v) { return v * v; }
TEST(immediate_function) { return square(7) + n; }
TEST(range_initialiser) { int s = 0; for (int a[] = {1, n}; int v : a) s += v; return s; }
struct Base { FN constexpr virtual int f() const { return 1; } }; struct Derived : Bag, Base { FN constexpr int f() const override { return v; } };
FN constexpr int dispatched() { Derived d; d.v = 5; const Base &b = d; return b.f(); }
TEST(constexpr_virtual) { constexpr int v = dispatched(); return v; }
TEST(standard_concepts) { return mix(std::same_as<int, long>, std::unsigned_integral<bool>, std::derived_from<Derived, Base>, std::totally_ordered<Bag>, std::copy_constructible<Bag>); }
TEST(bit_functions) { unsigned char c = n; unsigned long l = n; return mix(std::countl_zero(c), std::countr_zero(c), std::countr_one(l), std::rotr(c, n), std::rotl(l, 9), std::bit_ceil(n + 8u), std::bit_floor(l)); }
struct Checked { int v; const char *text; FN consteval Checked(const char *s) : v(__builtin_is_constant_evaluated()), text(s) {} };
FN consteval Bag when(int k) { return {k + std::is_constant_evaluated()}; }
TEST(immediate_objects) { const int k = 4; Checked c("ab"); Bag b = when(k); return mix(c.v, c.text[n & 1], b.v + n); }
TEST(spans) { int a[] = {n, 2, 3, 4}; std::span all(a); std::span<const int> rest = all.subspan(1); return mix(sizeof all, sizeof rest, all.extent, rest.size(), rest.last(2)[0], std::span(a, a + 2).back(), all[0]); }
TEST(between) { return mix(std::midpoint(n, -8), std::midpoint(1.0, 2.0 * n) * 2, std::lerp(2.f, 6.f, .25f * n), std::lerp(-2, 6, n), __builtin_bit_cast(long, std::numbers::inv_sqrtpi), std::numbers::pi_v<float> * 1e9); }
FN int sign_of(std::partial_ordering o) { return o < 0 ? -1 : o == 0 ? 0 : 0 < o ? 1 : 2; }
TEST(three_way) { int a[2], i = n; return mix(sign_of(i++ <=> 2l), sign_of(n <=> 0.5), sign_of(n * NAN <=> 1.f), sign_of(a <=> a + (n & 1)), (n <=> 3) == std::strong_ordering::less, sizeof(n <=> n)); }
struct Version { short major, parts[2]; auto operator<=>(const Version &) const = default; };
struct Weighed : Version { float weight; friend auto operator<=>(const Weighed &, const Weighed &) = default; };
static_assert(Version{1, {2, 3}} < Version{1, {3, 0}} && Version{4} == Version{4});
TEST(defaulted_three_way) { Weighed a{{1, {2, short(n)}}, 1}, b{{1, {2, 3}}, n - 2.f}; return mix(a < b, a >= b, a == b, a != Weighed(a), sign_of(b <=> a), std::is_same_v<decltype(a <=> b), std::partial_ordering>, std::is_same_v<decltype(Version() <=> Version()), std::strong_ordering>); }
template <float Scale, auto Shift = -0.0> FN double scaled(int n) { return n * Scale + 1 / (Shift - 0.125); }
template <double> struct Tag { static constexpr int value = 1; };
template <> struct Tag<0.5> { static constexpr int value = 2; };
TEST(real_template_arguments) { return mix(scaled<2.5f>(n) * 2, scaled<-1.f, 0.25>(n), Tag<1.0 / 2>::value, Tag<0.25>::value); }
template <class> struct Throws;
template <class R, class... A, bool B> struct Throws<R (*)(A...) noexcept(B)> { static constexpr bool value = !B; };
template <bool B> FN bool is_quiet(int (*)(int) noexcept(B)) { return B; }
FN int quiet(int n) noexcept { return n; }
TEST(deduced_noexcept) { return mix(Throws<int (*)(char)>::value, Throws<void (*)() noexcept>::value, is_quiet(quiet), is_quiet((int (*)(int))quiet)); }
