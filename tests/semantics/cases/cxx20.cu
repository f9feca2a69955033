// What C++20 adds.
namespace concepts {
template <class T> concept Small = sizeof(T) <= 2; template <class T> concept Number = std::is_arithmetic_v<T>; template <Small T> HD int f(T) { return 1; } template <class T> requires(!Small<T>) HD int f(T) { return 2; } HD int g(Number auto) { return 3; } HD int g(auto *) { return 4; }
TEST { Number auto n = 1.5; see(f('a'), f(1), g(n), g(&one), Small<int>, Number<float>); }
}
namespace requirements {
template <class A, class B> concept Same = std::is_same_v<A, B>; template <class T> concept Container = requires(T t, int i) { typename T::value_type; t[i]; { t.size() } noexcept -> Same<size_t>; requires sizeof(T) > 1; }; template <class T> HD int id(T t) { if constexpr (requires { t.id; }) return t.id; else return -1; } struct S { int id; };
TEST { see(Container<std::array<int, 2>>, Container<int *>, id(S{4}), id(1)); }
}
namespace subsumption {
template <class T> concept A = sizeof(T) > 1; template <class T> concept B = A<T> && sizeof(T) > 4; template <class T> HD int f(T) { return 0; } template <A T> HD int f(T) { return 1; } template <B T> HD int f(T) { return 2; } template <class T> struct S { enum { v = 0 }; }; template <A T> struct S<T> { enum { v = 1 }; }; template <B T> struct S<T> { enum { v = 2 }; };
TEST { see(f('a'), f(1), f(1.), S<char>::v, S<int>::v, S<long>::v); }
}
namespace constrained_members {
template <int N> struct V { HD int z() const requires(N > 2) { return 1; } HD int z() const { return 0; } };
TEST { see(V<2>().z(), V<3>().z()); }
}
namespace rewritten_equality {
struct S { int v; HD bool operator==(int n) const { return v == n; } HD bool operator==(const S &o) const { return v == o.v; } };
TEST { S s{one}; see(s == 1, 1 == s, s != 1, 2 != s, s != s); }
}
namespace rewritten_ordering {
struct S { int v; HD int operator<=>(int n) const { return v - n; } };
TEST { S s{one}; see(s < 2, s >= 2, 0 < s, 1 > s, s <=> 5); }
}
namespace defaulted_equality {
struct B { int a[2]; bool operator==(const B &) const = default; }; struct S : B { float f; bool operator==(const S &) const = default; };
TEST { S a{{{1, 2}}, 3}, b = a; see(a == b); b.a[one]++; see(a == b, a != b); }
}
namespace template_lambdas {
template <class... T> HD auto later(T... v) { return [... w = v * 2] { return (w + ...); }; }
TEST { auto f = []<class T, int N>(T (&)[N]) { return sizeof(T) * N; }; short a[3]; see(f(a), [&]<size_t... I>(std::index_sequence<I...>) { return ((I * one) + ...); }(std::make_index_sequence<4>()), later(1, 2)()); auto plain = [] { return 5; }; decltype(plain) again; see(again()); }
}
namespace immediate_functions {
consteval int square(int n) { return n * n; } constexpr HD int scratch() { int a[2]; a[0] = 1; a[1] = 2; return a[0] + a[1]; }
TEST { constexpr int s = scratch(); see(square(7), s); }
}
namespace small_additions {
struct P { int a, b; }; enum class E { x = 3 }; struct Empty {}; struct Packed { [[no_unique_address]] Empty e; int v; }; template <class T> struct W { int how; HD explicit(sizeof(T) > 1) W(T) : how(1) {} }; struct Bits { int a : 3 = 2; };
TEST { P p(1, 2); using enum E; for (int k = 2; int v : {1, 2}) see(k * v); if (one) [[likely]] see(p.b, int(x), sizeof(Packed), std::is_convertible_v<char, W<char>>, std::is_convertible_v<int, W<int>>, sizeof(u8'a'), +Bits().a); }
}
