// Statements, scopes and declarators.
namespace switch_shapes {
HD int f(long n) { int r = 0; switch (n) { default: r += 1; case 1: r += 10; break; case -5: case 1l << 40: r = 7; break; case 3 ... 6: return 99; } return r; }
TEST { see(f(one), f(0), f(-5), f((1l << 40) * one), f(4)); switch (one) see(0); switch (char(one)) case 1: see(1); }
}
namespace interleaved_switch {
TEST { int n = 7 * one, rounds = (n + 3) / 4, total = 0; switch (n % 4) { case 0: do { total++; case 3: total++; case 2: total++; case 1: total++; } while (--rounds); } see(total); }
}
namespace gotos {
TEST { int n = 0; if (one) goto inside; while (n < 5) { n += 2; inside: n++; } for (int i = 0; i < 3; i++) for (int j = 0; j < 3; j++) if (i * j == 2) goto done; else n += 10; done: see(n); }
}
namespace loops {
TEST { int n = 0; do { if (++n < 3) continue; n += 10; } while (n < 5); for (int i = 0, j = 9; int gap = j - i; i++, j -= 2) n += gap; while (one) if (n++ > 40) break; for (;;) break; see(n); }
}
namespace dangling_else {
TEST { if (one) if (!one) see(1); else see(2); if (!one) ; else if (one > 1) see(3); else see(4); }
}
namespace range_for {
namespace range { struct Count { int n; }; struct End { int n; }; struct It { int i; HD int operator*() const { return i; } HD void operator++() { i++; } HD bool operator!=(End e) const { return i < e.n; } }; HD It begin(Count) { return {0}; } HD End end(Count c) { return {c.n}; } } struct P { int a, b; };
TEST { int m[2][2] = {{1, 2}, {3, 4}}; for (auto &row : m) for (int &v : row) v *= 2; for (int i : range::Count{2 * one}) see(m[i][i]); P ps[] = {{1, 2}, {3, 4}}; for (auto [a, b] : ps) see(a * b); for (char c : "a") see(c); }
}
namespace shadowing {
constexpr int x = 1;
TEST { int a = x; int x = 2; { int b = x; int x = sizeof(x); see(b, x); } for (int x = 7; x < 8; x++) see(x); { enum { x = 9 }; see(+x); } see(a, x, +shadowing::x); }
}
namespace types_or_values {
struct T { int v; }; typedef int U;
TEST { int b = 3; { T *b = nullptr; see(!b); } { int T = 2; T *b; see(T * b); } { U U = 4; see(U, (U)-1, sizeof(U)); } see((U)-1, (U)(one), U(2.5), (b)-1, (b)&one); }
}
namespace namespaces {
namespace a { constexpr int v = 1; inline namespace current { HD int f() { return 2; } } namespace b::c { constexpr int w = v + 2; } } namespace a { HD int g() { return f() + b::c::w; } } namespace shorter = a::b::c; namespace { constexpr int hidden = 6; } namespace other { using namespace a; using a::b::c::w; }
TEST { using namespace other; see(a::f(), a::current::f(), g(), +shorter::w, +hidden, +other::v, +w); }
}
namespace later_declarations_are_unseen {
HD int f(double) { return 1; } HD int early() { return f(1); } HD int f(int) { return 2; } HD int forward(int = 5); HD int middle() { return forward(); } HD int forward(int n) { return n; }
TEST { see(early(), f(1), middle()); }
}
namespace declarators {
HD int add(int a, int b) { return a + b; } HD int sub(int a, int b) { return a - b; } HD int (*choose(int n))(int, int) { return n ? add : sub; } typedef int Op(int, int), Row[3]; HD Row &first(Row *rows) { return *rows; } HD int decays(int a[10], Op f) { return sizeof(a) + f(1, 2); }
TEST { int (*table[2])(int, int) = {add, &sub}; Op *p = choose(0), &r = add; Row rows[1] = {{1, 2, 3}}; int const *const c = rows[0], v = 2; long unsigned int long w = 0; see(table[one](5, 3), p(1, 1), r(2, 2), first(rows)[v], *c, TYPE(w), decays(rows[0], add)); }
}
namespace mutual_recursion {
HD bool odd(unsigned); HD bool even(unsigned n) { return !n || odd(n - 1); } HD bool odd(unsigned n) { return n && even(n - 1); } HD int ackermann(int m, int n) { return !m ? n + 1 : ackermann(m - 1, n ? ackermann(m, n - 1) : 1); }
TEST { see(even(7 * one), ackermann(2, one)); }
}
namespace attributes {
[[nodiscard]] HD inline int f([[maybe_unused]] int a) { return 1; } __attribute__((noinline, unused)) static HD int g() { return 2; } struct [[deprecated("x")]] alignas(8) S { [[maybe_unused]] char c; }; __forceinline__ HD int h(int *__restrict__ p) { return *p; } enum [[maybe_unused]] E { e [[deprecated]] = 3 };
TEST { [[maybe_unused]] int a __attribute__((aligned(16))) = f(0); __typeof__(a) b = g(); see(a, b, h(&one), sizeof(S), +e); }
}
namespace void_results {
HD void note(Log &see) { see(1); } HD void pass(Log &see) { return note(see); } template <class T> HD T make() { return T(); }
TEST { pass(see); make<void>(); return (void)see(2); }
}
namespace unrolled_loops {
TEST {
  int s = 0;
  constexpr int n = 2;
#pragma unroll
  for (int i = 0; i < 4; i++) s += i;
#pragma unroll n * 2
  for (int i = 0; i < 7 * one; i++) s += i;
  if (one)
#pragma unroll 1
    while (s < 40) s += 7;
  see(s);
}
}
namespace linkage_blocks {
extern "C" { HD inline int plain_c_function(int n) { return n + 1; } } extern "C++" HD int other() { return 4; }
TEST { HD int other(); see(plain_c_function(one), other()); }
}
namespace gnu_vectors {
typedef int V __attribute__((vector_size(16)));
TEST { V a = {1, 2, 3, 4}, b = a * 2 + one; b[1] = 9; b += a; V less = a < 3; see(int(b[0]), int(b[one]), int((-b)[3]), int(less[1]), int(less[2]), sizeof a); }
}
