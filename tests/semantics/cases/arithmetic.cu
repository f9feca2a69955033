// Literals, promotions and the built-in operators.
namespace integer_literal_types {
TEST { see(TYPE(1), TYPE(2147483648), TYPE(0x80000000), TYPE(1u), TYPE(1l), TYPE(4294967296u), TYPE(0xffffffffffffffff), TYPE(1ll), TYPE(1LLU), TYPE(017777777777), TYPE(0x8000000000000000ll)); }
}
namespace number_spellings {
TEST { see(0b1011, 0'17, 1'000'000, 0x1.8p1, 1e-3f, .5, 5., 0x.8p0f, 1E+2, 0.1f, 1e-320, 16777217.0f, 1.00000005960464477539062500001f); }
}
namespace character_literals {
TEST { see('a', '\377', '\x41', '\0', '\'', 'ab', L'é', u'\u20ac', U'\U0001F600', u8'z', TYPE('a'), TYPE('ab'), TYPE(L'a'), TYPE(u'a'), TYPE(U'a')); }
}
namespace string_literals {
TEST {
  see(sizeof "a" "bc", sizeof u"\U0001F600", sizeof L"a" "b", sizeof R"x(a\n)")x", TYPE("ab"), sizeof "é");
  see("\1012"[one], u"a\U0001F600"[2 * one], U"é"[one - 1], u8"\u20ac"[one], "a\0b"[2]);
}
}
namespace user_defined_literals {
constexpr HD int operator""_k(unsigned long long n) { return int(n) * 1000; }
constexpr HD int operator""_c(char c) { return c + 1; }
constexpr HD size_t operator""_n(const char *, size_t n) { return n; }
constexpr HD int operator""_raw(const char *text) { return text[1]; }
template <char... C> constexpr HD int operator""_sum() { return (C + ...); }
TEST { see(3_k, 'a'_c, "abc"_n, 0x12_raw, 1.5_sum); }
}
namespace promotions {
TEST { char c = 1; unsigned short s = 1; bool b = true; char32_t w = 1; wchar_t l = 1; see(TYPE(+c), TYPE(s * s), TYPE(-b), TYPE(+w), TYPE(+l), TYPE(~s), TYPE(c << 1L), TYPE(!s), TYPE(+1.f)); }
}
namespace usual_conversions {
TEST { see(TYPE(1u + 1), TYPE(1u + 1l), TYPE(1ul + 1ll), TYPE(1.f + 1ull), TYPE(1.f + 1.), TYPE(1l + 1ll), -one < 1u, -one < 1l, -one / 2u, -1l * one < 1u); }
}
namespace division_and_shifts {
TEST { int n = -7 * one; see(n / 2, n % 2, 7 % (-2 * one), n >> 1, unsigned(n) >> 1, one << 31, 1ll << (40 * one), n / 2ll, (unsigned char)(200 * one) << 24, 256 >> (long long)one); }
}
namespace narrow_wraparound {
TEST { signed char c = 127 * one; c++; unsigned char u = one; u -= 2; short s = one; s <<= 15; unsigned short t = 65535; t *= 3 * one; see(c, u, s, t); }
}
namespace compound_mixed_types {
TEST { int i = 7 * one; i *= 1.5; float f = one; f += 1e-9; unsigned u = 10; u /= -2 * one; char c = 100; c /= 300 - one; long l = 5; l %= 3u * one; bool b = false; b += 2 * one; b |= 0; see(i, f, u, c, l, b); }
}
namespace increments {
TEST { int i = one; int a = i++; int b = ++i; ++++i; (i += 2) *= 3; float f = .5f; f--; double d = one; see(a, b, i, f, ++d, TYPE(i++), TYPE(++i), TYPE(i = 1)); }
}
namespace float_conversions {
TEST { see(int(-2.9f * one), unsigned(3e9 * one), (long long)(-1e15 * one), float(16777217 * one), double(~0ull - one), float(~0u - one), bool(.1f * one), (unsigned char)(200.f * one), float(0.1 * one)); }
}
namespace nan_comparisons {
TEST { float zero = one - 1, n = zero / zero; see(n == n, n != n, n < 1, !(n >= 1), bool(n), !n, -zero == zero, 1 / -zero < 0); }
}
namespace short_circuit {
HD bool note(Log &see, int n, bool result) { return see(n), result; }
TEST { see(note(see, 1, !one) && note(see, 2, true)); see(note(see, 3, one) || note(see, 4, true)); see(one ? note(see, 5, true) : note(see, 6, false)); }
}
namespace assignment_order {
HD int note(Log &see, int n) { return see(n), n; }
TEST { int a[4] = {}; a[note(see, 1)] = note(see, 2); a[note(see, 3)] += note(see, 4); see(note(see, 5) << note(see, 1)); see(a[1], a[3]); }
}
namespace comma {
TEST { int a = 1, b = 2; (a++, b) = 7; int c = (a++, a + b); char text[5]; see(a, b, c, TYPE(a, b), TYPE(a, 1), sizeof(0, text)); }
}
namespace conditional_types {
TEST { int i = 0; const int c = 1; short s = 0; int *p = nullptr; const void *v = p; see(TYPE(one ? i : i), TYPE(one ? i : c), TYPE(one ? i : s), TYPE(one ? s : s), TYPE(one ? 1 : 1.f), TYPE(one ? p : 0), TYPE(one ? p : v), TYPE(one ? nullptr : p), TYPE(one ? "a" : "bc"), TYPE(one ? "a" : "b"), TYPE(one ? std::move(i) : std::move(i)), TYPE(one ? i : std::move(i)), TYPE(one ? 'a' : 'b')); }
}
namespace conditional_lvalue {
TEST { int a = 1, b = 2; (one ? a : b) = 5; (!one ? a : b) += 5; int &r = one ? b : a; r++; one ? void(a++) : void(); see(a, b); }
}
namespace conditional_without_middle {
TEST { int n = one; int a = n++ ?: 9; int b = (one - 1) ?: 9; see(a, b, n); }
}
namespace pointer_arithmetic {
TEST { long a[6] = {0, 1, 2, 3, 4, 5}, *p = a + 4 * one; see(p - a, a - p, p[-one], *(one + p), 2[a], p > a, *(p - 2u), p[(signed char)-2], TYPE(p - a)); p -= one; see(*p--); see(*--p); }
}
namespace multidimensional {
TEST { int m[2][3] = {{1, 2, 3}, {4, 5, 6}}; int (*row)[3] = m; row += one; see((*row)[2], row - m, sizeof m[0], TYPE(m + 0), TYPE(&m), TYPE(*m), **(m + one), (char *)(&m + 1) - (char *)m); }
}
namespace null_pointers {
TEST { int *p = one ? nullptr : &one, *q = 0, *r = NULL; decltype(nullptr) n = nullptr; int *s = n; see(p == q, !r, s == nullptr, n == 0, bool(p), nullptr == nullptr, sizeof n, &one != nullptr); }
}
namespace bit_fields {
struct S { int a : 3; unsigned b : 5; unsigned long long c : 40; bool d : 1; unsigned e : 32; int : 0; signed char f : 2; };
TEST { S s = {}; s.a = 5 * one; s.b = 31; s.b++; s.c = -one; s.d = 2; s.f = 3; see(+s.a, +s.b, +s.c, +s.d, +s.f, s.b - 1 < 0, s.e - 1 < 0, TYPE(+s.b), TYPE(+s.e), TYPE(s.b), sizeof s); see(int(s.a = 12)); see(int(s.b -= 1)); const int &copy = s.a; s.a = 0; see(copy); }
}
namespace wide_integers {
TEST { unsigned __int128 x = (unsigned __int128)(0x123456789abcdefull * one) << 40; x = x * 12345 + 7; __int128 y = -5 * one; see((long long)(x >> 64), (long long)x, (long long)(y >> 100), y < 0, (long long)(x / 1000003), (long long)(x % 1000003), sizeof x); }
}
namespace sizes_and_alignments {
struct alignas(32) Wide { char c; };
TEST { int n = 0; alignas(16) char buffer[3]; see(sizeof(n++), n, sizeof(int &), alignof(Wide), sizeof(Wide[3]), alignof(double[2]), __alignof__(buffer), TYPE(sizeof n), sizeof(long double), sizeof(void (*)())); }
}
namespace scoped_enumerations {
enum class Small : unsigned char { a = 1, b = 200 };
enum class Plain { x = -1, y };
TEST { Small s = Small(one * 200); Small t{7}; see(s == Small::b, s > Small::a, int(t), sizeof s, Plain::x < Plain::y, static_cast<float>(s), code<std::underlying_type_t<Plain>>); }
}
namespace unscoped_enumerations {
enum A { a0, a1 = 5, a2 };
enum B { b0 = 0x80000000 };
enum C { c0 = -1, c1 = 0x80000000 };
enum D : short { d0 = 3, d1 = d0 * 2 };
TEST { A a = A(one * 6); see(a == a2, a + 1, TYPE(+a), TYPE(+b0), TYPE(+c0), TYPE(+d0), sizeof(C), d1, a1 | d0, a * 1.5, TYPE(one ? a0 : a1), TYPE(one ? a0 : 1u)); }
}
namespace casts_between_scalars {
TEST { int i = 0x3f800000 * one; const int *c = &i; *const_cast<int *>(c) += 0; uintptr_t bits = reinterpret_cast<uintptr_t>(&i); see(*reinterpret_cast<int *>(bits), reinterpret_cast<unsigned char &>(i), ((unsigned char *)c)[3], *static_cast<int *>((void *)c), short(70000 * one), int(), TYPE((const int)1), TYPE((int &&)i), TYPE(static_cast<const int &>(i))); }
}
namespace decltype_rules {
struct S { int m; int &r; const long c; static const int s = 1; mutable int u; };
HD int &&f(); HD const int g();
TEST { int i = 0; const S s{1, i, 2, 3}; int &r = i; see(TYPE(i), TYPE((i)), TYPE(r), TYPE(s.m), TYPE((s.m)), TYPE(s.r), TYPE((s.u)), TYPE(s.s), TYPE(f()), TYPE(g()), TYPE((std::move(s).m)), TYPE(S::c), TYPE(*&i), TYPE(f), TYPE((f)), TYPE(&f)); }
}
namespace auto_rules {
TEST { const int c = 1; int a[2] = {}; auto x = c; auto &y = c; auto &&z = 1; auto &&w = x; auto p = a; auto &q = a; const auto *r = &x; decltype(auto) d = (x); decltype(auto) e = c; auto b{1u}; auto l = {1, 2}; see(TYPE(x), TYPE(y), TYPE(z), TYPE(w), TYPE(p), TYPE(q), TYPE(r), TYPE(d), TYPE(e), TYPE(b), l.size()); }
}
namespace volatile_objects {
TEST { volatile int v = one; v = v + 2; int copy = v; v; volatile int *p = &v; *p = 9; see(copy, +v, TYPE(+v), TYPE(*p)); }
}
namespace bit_builtins {
TEST { unsigned x = 0x00f0a000u * one; see(__builtin_popcount(x), __builtin_clz(x), __builtin_ctz(x), __builtin_ffs(x), __builtin_bswap32(x), __builtin_clzll(x), __builtin_expect(x, 0), __builtin_parity(x)); int sum; see(__builtin_add_overflow(2147483647, one, &sum)); }
}
namespace offsets {
struct In { char c; double d[3]; };
struct S { char a; In in[2]; union { short u; long v; }; };
TEST { see(offsetof(S, in), offsetof(S, in[1].d[2]), offsetof(S, v), __builtin_offsetof(In, d)); }
}
namespace statement_expressions {
TEST { int x = ({ int t = one * 3; t * t; }); ({ x++; }); see(x, ({ Noisy n(see, 1); n.id + 1; })); }
}
namespace alternative_tokens {
TEST { int a<:2:> = <%6, 3%>; a[0] and_eq 3; see(a[0] bitor 8, not one or one, compl one, one xor 3, one not_eq 1); }
}
namespace function_names {
struct Named { int first; HD Named() : first(__func__[0]) {} };
TEST { see(sizeof __func__, __func__[one], Named().first); }
}
