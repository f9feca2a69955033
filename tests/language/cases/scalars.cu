// Arithmetic, conversions, pointers, enumerations and control flow.
#include "../harness.h"

TEST(promotion) { unsigned char a = n, b = 200; return mix(a + b, (unsigned char)(a + b), -a, ~a); }
TEST(mixed_signs) { unsigned u = 5; long l = n; return mix(n < u, l < u, n / u, l / u, n % u); }
TEST(division) { return mix(n / 3, n % 3, n / -4, n % -4, (n * 100000000000ll) / 7); }
TEST(shifts) { return mix(n >> 1, unsigned(n) >> 3, 1ll << (n + 8), short(n) >> 2ll, 1u << (n & 7)); }
TEST(narrow_updates) { char c = 120; short s = 32760; c += n; s += n; c++; s <<= 1; return mix(c, s); }
TEST(float_updates) { int i = n; i += 2.75; i *= 1.5f; float f = n; f /= 4; f--; return mix(i, f * 8); }
TEST(bool_arithmetic) { bool a = n & 1, b = n & 2; a += b; b &= n > 3; return mix(a + b, a < b, -a, a ^ b); }
TEST(float_to_bool) { float f = n * 0.001f; return mix(bool(f), !f, f ? 1 : 2); }
TEST(nan_comparisons) { float x = n & 1 ? NAN : n; return mix(x < 1, x >= 1, x == x, x != x, !(x > 1), bool(x)); }
TEST(float_rounding) { return mix((long long)float(16777217 + n), (long long)double(9007199254740993ll + n), int(n * -0.7)); }
TEST(unsigned_to_float) { return mix(float(unsigned(n)) / 65536, double((unsigned long long)n) / 0x1p40); }
TEST(negative_zero) { double z = -(n * 0.0); return __builtin_bit_cast(long long, z); }
TEST(increments) { int a = n, b = a++, c = ++a, d = a--; ++++a; return mix(a, b, c, d); }
TEST(chained_assignment) { int a; short b; long c; c = b = a = n * 9000; (a += 2) *= 3; return mix(a, b, c); }
TEST(comma) { int a = 0, b = (a += n, a * 2); (a, b) = b + 1; return mix(a, b); }
TEST(short_circuit) { Log l; (n > 0 && l.put(1)) || (n & 1 && l.put(0)) || l.put(3); return l.state; }
TEST(conditional_lvalue) { int a = 1, b = 2; (n & 1 ? a : b) += n; int &r = n & 2 ? a : b; r *= 3; return mix(a, b); }
TEST(conditional_types) { return mix((n & 1 ? -1 : 1u) / 2, (n & 2 ? 1 : 2.5) * 2, sizeof(n ? 'a' : 'b')); }
TEST(guarded_load) { int v = n, *p = n & 1 ? &v : nullptr; return (p ? *p : -1) + (p && *p > 3); }
TEST(omitted_middle) { Log l; int v = l.put(n & 3) ?: 9; return mix(v, l.state); }
TEST(literals) { return mix(0b101 + n, 017, 1'000, 0xffffffff + 1, 4294967295 + 1, '\377', L'a', u'b', 0x1p4); }
TEST(strings) { const char *s = "ab" "c\0d\n"; return mix(s[n & 3], sizeof "xy", u"éx"[n & 1], U"😀"[0], R"(a\n)"[1]); }
TEST(char_arrays) { char a[8] = "hi", b[] = "abc"; a[5] += n; return mix(a[n & 7], b[n & 3], sizeof b); }
TEST(pointer_difference) { struct T { char c[12]; } a[32]; return mix(&a[n + 8] - &a[5], &a[3] - (a + 8 + n)); }
TEST(pointer_order) { int a[32], *p = a + 8 + n; return mix(p < a + 9, p >= &a[20], p == a, p != nullptr); }
TEST(pointer_steps) { short a[4] = {1, 2, 3, 4}, *p = a; *p++ += n; *++p = 9; p -= 1u; return mix(a[0], *p, 2[a], p[-1]); }
TEST(pointer_bits) { long a[2] = {n, 7}; auto bits = (unsigned long)a + 8; return *(long *)bits + *(int *)(void *)a; }
TEST(matrix) { int m[3][4] = {{1, 2}, {3}, 4, 5}; int(*row)[4] = m + 1; row[1][n & 3] += 7; return mix(m[2][1], m[(n + 8) % 3][n & 3]); }
TEST(constant_table) { int t[6] = {5, 4, 3, 9}; const float f[] = {1.5f, 2.5f}; return mix(t[(n + 8) % 6], f[n & 1] * 2); }
TEST(table_in_loop) { int s = 0; for (int i = 0; i < 3; i++) { int t[2] = {1, 2}; t[n & 1] += i; s = s * 9 + t[0] + t[1]; } return s; }
TEST(volatile_local) { volatile int v = n; v = v + 1; v += 2; return v; }
TEST(references) { int a = n, &r = a; const long &t = a; int &&x = a + 1; r += 5; x *= 2; return mix(a, t, x); }
enum Plain { kA = -1, kB, kC = 1 << 20 };
enum class Small : unsigned char { x = 200, y };
enum Flag : bool { kOff, kOn };
TEST(enumerations) { Small s = Small(n); Flag f = Flag(n & 1); return mix(kA + n, int(s), s < Small::y, sizeof s, f, Plain(n) == kB); }
TEST(wide_arithmetic) { __int128 a = (__int128)n << 70 | 12345, b = a * 1000003 - ~a + -a; return mix(b >> 64, b); }
TEST(wide_division) { __int128 a = ((__int128)n << 90) + 77, d = n * 1000000007ll + 1; return mix(a / d, a / d >> 64, a % d); }
TEST(wide_unsigned) { unsigned __int128 a = -(unsigned __int128)n, d = ~0ull / 3; return mix(a / d, a % d, a > d, (a / (a | 1) >> 1) != 0); }
TEST(wide_shifts) { __int128 a = (__int128)-0x1234567 << 80 | 99; int k = (n + 8) * 4; return mix(a >> k, a >> k >> 64, (unsigned __int128)a >> k, a << k >> 64); }
TEST(wide_floats) { __int128 a = ((__int128)n << 80) + (1 << 27) + 1; return mix(double(a) / 0x1p40, float(a) / 0x1p60f, __int128(n * 0x1.8p70) >> 30); }
TEST(long_double) { long double x = n; x /= 4; return mix(x * 8, sizeof x); }
typedef int Ints __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(8)));
TEST(vector_operators) { Ints a = {n, 2, 3}, b = a * a + 1; b <<= 1; Ints c = -b < a; return mix(b[0], b[3], c[n & 3]); }
TEST(vector_lanes) { Floats f = {1, 2}; f[n & 1] += n; f = f * f; return mix(f[0], f[1]); }
TEST(bit_builtins) { unsigned u = n * 77u | 64; return mix(__builtin_clz(u), __builtin_ctz(u), __builtin_popcountll(n), __builtin_bswap32(u), __builtin_ffs(n)); }
TEST(overflow_builtins) { int r; unsigned char c; bool a = __builtin_mul_overflow(n, 200000000, &r), b = __builtin_add_overflow(n, 240, &c); return mix(a, b, r, c); }
TEST(memcpy_memset) { int a[4] = {n, 2, 3, 4}, b[4]; memset(b, n, sizeof b); memcpy((char *)b + 1, a, n & 7); return mix(b[0], b[1], b[3]); }
TEST(statement_expression) { int v = ({ int t = n * 2; if (t > 30) return -1; t + 1; }); return v; }
TEST(simple_math) { return mix(sqrtf(n * n), fabs(n * 0.5) * 2, floorf(n * 0.3f), ceil(n * 0.3), fmin(n, 2.0), abs(n), min(n, 3), max(1u, n)); }

TEST(while_loop) { int s = 0; while (n > 0) s += n--; return s; }
TEST(do_loop) { int s = 0; do { if (n & 1) continue; s += n; } while (--n > 0); return s; }
TEST(nested_loops) { Log l; for (int i = 0; i < n; i++) for (int j = 0;; j++) { if (j == i % 3) continue; if (j > 3) break; l.put(i * j); } return l.state; }
TEST(loop_declares) { int s = 0; while (int d = n / 2) s += d, n = d; for (int i = 3; int k = i--;) s += k; return s; }
TEST(if_initialiser) { if (int h = n / 2; h > 3) return h; else if (int q = h & 1) return q + h; else return -h; }
TEST(switch_falls) { int s = 0; switch (n) { case 1: s++; case -2: s += 2; break; default: s = 9; case 5: s *= 3; } return s; }
TEST(switch_large) { switch (n * 3) { case -9: return 1; case 0: return 2; case 3: return 3; case 12: return 4; case 30: return 5; case -24: return 6; case 69: return 7; } return 0; }
TEST(switch_unsigned) { switch ((unsigned long)n) { case ~0ul: return 1; case 0: case 1: case 2: return 2; case -5ul: return 3; case 7 ... 12: return 4; } return 0; }
TEST(switch_in_loop) { Log l; for (int i = 0; i < 5; i++) { switch ((n + i) & 3) { case 0: continue; case 1: break; default: l.put(7); } l.put(i); } return l.state; }
TEST(duff) { int s = 0, k = (n + 11) / 3; switch ((n + 9) % 3) { case 0: do { s += 1; case 2: s *= 2; case 1: s += 3; } while (--k > 0); } return s; }
TEST(switch_skips_declaration) { switch (n & 1) { int t; case 0: t = 4; return t + n; default: t = 5; return t * n; } }
TEST(goto_loop) { int s = 0; again: s += n; if (++n < 5) goto again; if (s & 1) goto out; s = -s; out: return s; }
TEST(goto_into_loop) { int s = 0, i = 0; if (n & 1) goto inside; for (; i < 4; i++) { s += 10; inside: s += i + n; } return s; }
TEST(goto_into_dead_code) { if (n > 2) goto hidden; if (false) { hidden: return 5; } return 6; }
FN int triangle(int n) { return n <= 0 ? 0 : n + triangle(n - 1); }
TEST(recursion) { return triangle(n % 6); }
FN int twice(int x) { return 2 * x; }
FN int with_default(int a, int b = twice(4)) { return a - b; }
TEST(default_arguments) { return mix(with_default(n), with_default(n, 1)); }
TEST(function_pointers) { int (*f[])(int) = {twice, &triangle}; int (&r)(int) = twice; return mix(f[n & 1](3), (**f)(n), r(n), f[n & 1] == twice); }
FN int &pick(int &a, int &b) { return a > b ? a : b; }
TEST(reference_result) { int a = n, b = 4; pick(a, b) = 0; return mix(a, b); }
TEST(assignment_order) { Log l; int a[2] = {}; a[l.put(1)] = l.put(n); a[l.put(0)] += l.put(3); return mix(l.state, a[1]); }
TEST(range_for) { int a[] = {1, 2, n}, s = 0; for (int &v : a) v *= 2; for (auto v : a) s = s * 7 + v; return s; }
TEST(cast_conditional_lvalue) { int a = 1, b = 2; (void)(const int &)(n & 1 ? a : b); return (volatile int &)(n & 2 ? a : b); }
