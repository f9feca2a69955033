// Constant evaluation: each result is computed by the compiler.
namespace loops_and_recursion {
constexpr HD int gcd(int a, int b) { return b ? gcd(b, a % b) : a; } constexpr HD int collatz(long n) { int steps = 0; while (n != 1) { n = n % 2 ? 3 * n + 1 : n / 2; ++steps; } return steps; }
TEST { constexpr int a = gcd(84, 36), b = collatz(27); see(a, b, gcd(84 * one, 36)); }
}
namespace control_flow {
constexpr HD int f(int n) { int s = 0; for (int i = 0;; i++) { switch (i) { case 0: continue; case 1: s += 1; [[fallthrough]]; case 2: s += 10; break; default: s += 100; } if (i >= n) break; } do s *= 2; while (s < 500); return s; }
TEST { constexpr int a = f(1), b = f(4); see(a, b); }
}
namespace tables {
struct Table { int v[8]; constexpr HD Table() : v() { for (int i = 0; i < 8; i++) v[i] = i * i; } };
TEST { constexpr Table t; static constexpr Table s; constexpr int x = t.v[5]; see(x, t.v[3 * one], s.v[7 * one]); }
}
namespace pointers_and_references {
constexpr HD void exchange(int &a, int *b) { int t = a; a = *b; *b = t; } constexpr HD int f() { int a[4] = {1, 2, 3, 4}; for (int *l = a, *r = a + 3; l < r; ++l, --r) exchange(*l, r); return a[0] * 1000 + a[1] * 100 + int(&a[3] - a); }
TEST { constexpr int v = f(); see(v); }
}
namespace strings {
constexpr HD unsigned hash(const char *s) { unsigned h = 2166136261u; while (*s) h = (h ^ *s++) * 16777619u; return h; }
TEST { constexpr const char *text = "heddle"; constexpr char c = text[2]; switch (hash(one ? "b" : "a")) { case hash("a"): see(1); break; case hash("b"): see(2); } see(c, text[one]); }
}
namespace objects {
struct B { int b; constexpr HD B(int n) : b(n) {} }; struct D : B { float f = 1.5f; constexpr HD D(int n) : B(n * 2) {} constexpr HD D operator+(const D &o) const { return D(b + o.b); } constexpr HD D &grow() { return ++b, *this; } constexpr HD explicit operator int() const { return b; } };
TEST { constexpr D d = (D(1) + D(2)).grow(); constexpr B base = d; constexpr int n = int(d); see(base.b, d.f, n); }
}
namespace floats {
constexpr HD double root(double x) { double r = x; for (int i = 0; i < 20; i++) r = (r + x / r) / 2; return r; }
TEST { constexpr double r = root(2); constexpr float f = 0.1f + 0.2f, third = 1.f / 3; constexpr int t = int(-2.7); constexpr bool b = 0.1f == 0.1; see(r, f, third, t, b); }
}
namespace integer_edges {
TEST { constexpr unsigned a = 0u - 1; constexpr int b = -7 / 2, c = -7 % 2, d = -8 >> 1; constexpr char e = char(300); constexpr unsigned long long f = ~0ull / 3; constexpr bool g = -1 < 0u; constexpr long long h = (__int128(1) << 100) >> 90; see(a, b, c, d, e, f, g, h); }
}
namespace unions_and_bit_fields {
union U { int i; float f; constexpr HD U(float x) : f(x) {} }; struct S { int a : 3; unsigned b : 2; }; constexpr HD int f() { S s{3, 3}; s.b += 2; s.a = -2; return s.a * 10 + s.b; }
TEST { constexpr U u(2.f); constexpr float v = u.f; constexpr int w = f(); see(v, w); }
}
namespace function_and_member_pointers {
constexpr HD int twice(int n) { return 2 * n; } struct S { int a, b; constexpr HD int sum() const { return a + b; } };
TEST { constexpr auto f = twice; constexpr S s{1, 2}; constexpr auto m = &S::b; constexpr auto g = &S::sum; constexpr int x = f(4) + s.*m + (s.*g)(); see(x, f(one)); }
}
namespace const_integers_are_constant {
const int outer = 2 + 3; struct S { static const int n = outer * 2; }; enum { k = S::n + 1 };
TEST { const int a = k, b = a * 2; char buffer[b]; const int runtime = one; see(sizeof buffer, std::integral_constant<int, b>::value + 0, runtime); }
}
namespace class_conversions {
struct N { int v; constexpr HD operator int() const { return v; } }; template <int V> HD int get() { return V; } template <class T> HD int param(T t) { return get<t>() + get<T{} + 1>(); }
TEST { constexpr N n{3}; char a[n]; static_assert(n, ""); switch (3 * one) { case n: see(1); } see(get<n>(), sizeof a, param(std::integral_constant<int, 4>())); }
}
namespace evaluation_mode {
constexpr HD int f() { return __builtin_is_constant_evaluated() ? 1 : 2; }
TEST { constexpr int a = f(); const int c = f(); int b = f() * one; see(a, b, c); }
}
namespace constant_or_not {
constexpr HD int divide(int a, int b) { return a / b; } constexpr HD int at(int i) { int a[2] = {1, 2}; return a[i]; } template <int B, int = divide(4, B)> HD int d(int) { return 1; } template <int B> HD int d(long) { return 0; } template <int I, int = at(I)> HD int a(int) { return 1; } template <int I> HD int a(long) { return 0; } template <int N, int = N + 1> HD int o(int) { return 1; } template <int N> HD int o(long) { return 0; }
TEST { see(d<2>(0), d<0>(0), a<1>(0), a<2>(0), o<1>(0), o<2147483647>(0)); }
}
namespace library_values {
constexpr HD auto squares() { std::array<int, 4> a{}; for (size_t i = 0; i < a.size(); i++) a[i] = i * i; return a; }
TEST { constexpr auto s = squares(); constexpr auto t = std::make_tuple(1, 2.5, 'c'); constexpr int m = std::max({1, 5, 3}); constexpr double x = std::get<1>(t); see(s[3 * one], x, m, std::numeric_limits<short>::min(), std::numeric_limits<float>::epsilon()); }
}
namespace bit_casts {
struct Halves { short lo, hi; };
TEST { constexpr unsigned a = __builtin_bit_cast(unsigned, 1.5f); constexpr Halves h = __builtin_bit_cast(Halves, 0x20001); see(a, h.hi, __builtin_bit_cast(float, a + one), __builtin_bit_cast(int, Halves{short(one), 2})); }
}
