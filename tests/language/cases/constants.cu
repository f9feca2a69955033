// What is computed while compiling. KNOWN forces that, so the host compiler's evaluator is the peer.
#include <type_traits>

#include "../harness.h"

#define KNOWN(...) (std::integral_constant<long long, (long long)(__VA_ARGS__)>::value)
#define CE FN constexpr

TEST(arithmetic) { return mix(KNOWN(-7 / 2), KNOWN(-7 % 2), KNOWN(1u - 2), KNOWN(-8 >> 1), KNOWN(char(300)), KNOWN(~0ul / 3), KNOWN(1 << 31)); }
TEST(floats) { return mix(KNOWN(0.1f + 0.2f == 0.3f), KNOWN(0.1 + 0.2 == 0.3), KNOWN(1e18 / 3), KNOWN(float(16777217)), KNOWN(-2.9)); }
TEST(wide) { return mix(KNOWN(((__int128)1 << 100) / 12345678901234567 >> 3), KNOWN((unsigned __int128)-1 % 1000003)); }
TEST(unevaluated_arm) { return mix(KNOWN(true ? 1 : 1 / 0), KNOWN(false && 1 / 0)); }
CE long factorial(int k) { return k ? k * factorial(k - 1) : 1; }
TEST(recursion) { return mix(KNOWN(factorial(20)), factorial(n & 7)); }
CE int primes_below(int k) { bool out[500] = {}; int c = 0; for (int i = 2; i < k; i++) { if (out[i]) continue; c++; for (int j = i; j < k; j += i) out[j] = true; } return c; }
TEST(loops) { return KNOWN(primes_below(500)); }
CE int control(int k) { int s = 0; do { switch (k % 4) { case 0: s += 1; case 1: s *= 3; break; case 2: continue; default: if (s > 500) return s; } s++; } while (k--); return -s; }
TEST(statements) { return mix(KNOWN(control(5)), KNOWN(control(40)), control(n + 8)); }
CE int length(const char *s) { const char *p = s; while (*p) ++p; return p - s; }
TEST(strings) { return mix(KNOWN(length("hello")), KNOWN("abc"[1]), KNOWN(u"xy"[1])); }
CE void exchange(int &a, int &b) { int t = a; a = b; b = t; }
CE int sorted_digits() { int a[] = {3, 1, 4, 1, 5, 9, 2}, r = 0; for (int *p = a; p < a + 7; p++) for (int *q = a; q != p; q++) if (*p < *q) exchange(*p, *q); for (int v : a) r = r * 10 + v; return r; }
TEST(pointers) { return KNOWN(sorted_digits()); }
struct Ratio { int p, q = 1; CE Ratio operator+(Ratio o) const { return {p * o.q + o.p * q, q * o.q}; } CE Ratio &operator*=(int k) { return p *= k, *this; } };
TEST(objects) { constexpr Ratio r = (Ratio{1, 2} + Ratio{3}) *= 5; return mix(KNOWN(r.p), r.q + n); }
struct Squares { short v[32]; CE Squares() : v() { for (int i = 0; i < 32; i++) v[i] = i * i; } CE int at(int i) const { return v[i]; } };
TEST(local_table) { constexpr Squares s; return mix(s.at(n + 8), KNOWN(s.v[9])); }
TEST(static_table) { static constexpr Squares s; static const char *const names[] = {"a", "bc"}; return mix(s.v[n + 8], names[n & 1][1]); }
struct Up { int a; CE Up(int v) : a(v) {} }; struct Side { char b = 2; }; struct Down : Side, Up { CE Down() : Down(4) {} CE Down(int v) : Up(v + 1) {} };
CE int round_trip() { Down d; Up *u = &d; return static_cast<Down *>(u)->b * 10 + u->a; }
TEST(bases) { return KNOWN(round_trip()); }
union Either { int i; float f; CE Either(float v) : f(v) {} };
TEST(unions) { constexpr Either e(2.5f); return mix(KNOWN(e.f * 2), e.f * n * 2); }
struct Bits { int a : 4; unsigned b : 12; };
CE int bits() { Bits v{7, 4095}; v.a -= 9; v.b += 3; return v.a * 100 + v.b; }
TEST(bit_fields) { constexpr Bits v[] = {{-3, 9}, {2, 77}}; return mix(KNOWN(bits()), v[n & 1].a, v[n & 1].b); }
CE int by_members() { Ratio r{3, 4}; int Ratio::*m = &Ratio::q; auto f = &Ratio::operator*=; (r.*f)(r.*m); return r.p; }
TEST(member_pointers) { return KNOWN(by_members()); }
CE int apply(int (*f)(int), int v) { return f(f(v)); }
TEST(function_pointers) { constexpr int (*table[])(int) = {control, primes_below}; return mix(KNOWN(apply(primes_below, 100)), table[n & 1](9)); }
CE int with_lambdas(int k) { int s = 0; auto add = [&s, k](auto v) { s += v * k; }; add(1); add(2l); return s; }
TEST(lambdas) { return KNOWN(with_lambdas(7)); }
constexpr int kGlobal[] = {4, 5, 6};
constexpr const int *kInside = kGlobal + 1;
constexpr const int &kBound = 42;
TEST(addresses) { return mix(KNOWN(kInside[1]), KNOWN(kInside - kGlobal), KNOWN(kBound), KNOWN(kInside != nullptr)); }
struct Self { int v; const int *p; CE Self(int x) : v(x), p(&v) {} };
TEST(self_reference) { static constexpr Self s(8); return *s.p + n; }
const int kPlain = 3 * 4;
const double kReal = 0.25;
TEST(const_variables) { int a[kPlain]; return mix(sizeof a, kReal * n * 4); }
enum Computed { kFirst = factorial(3), kSecond, kThird = kSecond * 2 };
TEST(enumerators) { switch (n) { case kFirst: return 1; case kSecond: return 2; case kThird: return 3; } return 0; }
TEST(bit_cast) { return mix(KNOWN(__builtin_bit_cast(int, 1.5f)), KNOWN(__builtin_bit_cast(Ratio, 0x500000004l).q)); }
CE int when() { return __builtin_is_constant_evaluated() ? 1 : 2; }
TEST(is_constant_evaluated) { int later = when() + n; constexpr int now = when(); return mix(later, now); }
TEST(folded_builtins) { return mix(KNOWN(__builtin_clz(40)), KNOWN(__builtin_popcountll(-2)), KNOWN(__builtin_ctzl(96))); }
CE int checked(int v) { return v > 100 ? throw v : v; }
TEST(throw_not_taken) { return mix(KNOWN(checked(5)), KNOWN(checked(6))); }
struct Shape { FN virtual int sides() const { return 0; } };
struct Square : Shape { int k = 4; FN int sides() const override { return k; } };
TEST(constant_with_vptr) { static constexpr Square q; static constexpr Shape s; return (n & 1 ? q : s).sides(); }
CE int bindings() { Ratio r{2, 3}; auto &[p, q] = r; p += q; return r.p; }
TEST(bindings) { return KNOWN(bindings()); }
TEST(queries) { return mix(sizeof(Down[3]), alignof(Either), offsetof(Ratio, q), noexcept(n + 1), sizeof(n++), n); }
