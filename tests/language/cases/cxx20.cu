// flags: -std=c++20
// Concepts, and the other parts of C++20 that device code uses.
#include <bit>
#include <concepts>
#include <type_traits>

#include <cmath>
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
