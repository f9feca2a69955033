// Aggregates, constructors, operators, unions, bit-fields and member pointers.
#include "../harness.h"

struct Point { int x, y; };
struct Mixed { char c; Point p[2]; double d; };
TEST(aggregate) { Mixed m = {'a', {{1, n}, {3}}}; return mix(m.c, m.p[0].y, m.p[1].y, m.d); }
TEST(brace_elision) { Mixed m = {1, 2, 3, n, 5, 6.5}; return mix(m.p[1].x, m.p[1].y, m.d * 2); }
TEST(designated) { Point p = {.y = n}; Mixed m = {.c = 2, .d = 4}; return mix(p.x, p.y, m.p[1].y, m.d); }
TEST(copies) { Mixed a = {1, {{n, 2}}}, b = a, c; c = b; a.p[0].x++; return mix(a.p[0].x, c.p[0].x); }
TEST(swap_through_braces) { Point p = {n, 5}; p = {p.y, p.x}; return mix(p.x, p.y); }
FN Point flipped(const Point &p) { Point r; r.x = p.y; r.y = p.x; return r; }
TEST(result_aliases_argument) { Point p = {n, 5}; p = flipped(p); return mix(p.x, p.y); }
FN int spoil(Point p) { return p.x += 3; }
TEST(by_value) { Point p = {n, 0}; int r = spoil(p); return mix(r, p.x); }
TEST(conditional_objects) { Point a = {1, 2}, b = {3, 4}; Point c = n & 1 ? a : b, d = n & 2 ? a : Point{n, n}; (n & 4 ? a : b).x = 0; return mix(c.x, d.y, a.x, b.x); }
TEST(compound_literal) { return flipped((Point){n, 2}).y; }
struct Defaults { int a = 3, b = a * 2; int c[2] = {b, a}; };
TEST(default_members) { Defaults d, e{n}, f{n, 1}; return mix(d.b, e.c[0], f.c[1], f.b); }
struct Outer { int k = 1; Defaults in{k + 1}; int z = in.b + k; };
TEST(nested_default_members) { Outer o{n}; return mix(o.in.b, o.z); }
struct WithBase : Point { int z; };
TEST(aggregate_base) { WithBase w{{1, n}, 3}; Point p = w; return mix(p.y, w.z); }
struct Holder { int &r; const int &c; };
TEST(reference_members) { int v = n; Holder h{v, 5 + n}; h.r++; Holder g = h; g.r++; return mix(v, g.c); }
struct Counter { int v; FN Counter(int a = 4) : v(a) {} FN Counter(int a, int b) : Counter(a * b) { v++; } FN explicit Counter(const char *s) : v(*s) {} };
TEST(constructors) { Counter a, b = n, c(n, 2), d{"x"}, e = {n, n}; return mix(a.v, b.v, c.v, d.v, e.v); }
TEST(constructed_arrays) { Counter a[5] = {n, {2, n}}, b[2][2]; return mix(a[n & 3].v, a[4].v, b[1][1].v); }
struct Partly { int a; Counter c; };
TEST(value_initialisation) { Partly p = Partly(); int i = int(); return mix(p.a, p.c.v, i + n); }
struct Heir : Counter { using Counter::Counter; int w = 9; };
TEST(inherited_constructors) { Heir h(n, 3); return mix(h.v, h.w); }
struct Copier { int v; FN Copier(int a = 0) : v(a) {} FN Copier(const Copier &o) : v(o.v + 1) {} FN Copier &operator=(const Copier &o) { v = o.v + 100; return *this; } };
struct Copiers { Copier a[2]; int plain[2]; };
TEST(implicit_copies) { Copiers a{{n, 2}, {3, n}}, b = a, c; c = b; return mix(b.a[0].v, c.a[1].v, c.plain[1]); }
struct Number {
  int v;
  FN Number operator+(Number o) const { return {v + o.v}; }
  FN Number operator-() const { return {-v}; }
  FN Number &operator*=(int k) { return v *= k, *this; }
  FN Number &operator++() { return ++v, *this; }
  FN Number operator++(int) { return {v++}; }
  FN int operator[](int i) const { return v + i; }
  FN int operator()(int a, int b) const { return v * a + b; }
  FN explicit operator bool() const { return v > 2; }
  FN friend bool operator<(Number a, Number b) { return a.v < b.v; }
};
FN Number operator,(Number a, int k) { return {a.v * 10 + k}; }
TEST(operators) { Number a{n}, b = -a + Number{3}; b *= 2; ++b; Number c = b++; return mix(b.v, c[1], a(2, 3), a < b, (a, 4).v); }
TEST(explicit_bool) { Number a{n}; return mix(a ? 1 : 2, !a, a && n < 9); }
struct Arrow { Point *p; FN Point *operator->() const { return p; } FN Point &operator*() const { return *p; } };
struct Arrows { Arrow a; FN Arrow operator->() const { return a; } };
TEST(arrows) { Point p{n, 1}; Arrows a{{&p}}; a->x += (*a.a).y; return p.x; }
struct Converts { int v; FN operator long() const { return v * 2; } FN operator Point() const { return {v, 1}; } };
TEST(conversions) { Converts c{n}; Point p = c; long l = c; return mix(p.x, l, c + 1, flipped(c).y); }
struct Qualified { FN int f() & { return 1; } FN int f() const & { return 2; } FN int f() && { return 3; } };
TEST(ref_qualifiers) { Qualified q; const Qualified c{}; return mix(q.f(), c.f(), Qualified().f(), static_cast<Qualified &&>(q).f()); }
struct Statics { static constexpr int k = 6; static const int j = 2; FN static int f(int x) { return x * k + j; } mutable int m; FN int g() const { return ++m; } };
TEST(static_members) { const Statics s{n}; Log l; int v = (l.put(1), s).f(2); return mix(Statics::f(n), v, s.k, s.g(), l.state); }
class Secret { int v; friend struct Spy; public: FN Secret(int a) : v(a) {} struct In { FN static int of(Secret s) { return s.v; } }; };
struct Spy { FN static int of(Secret s) { return -s.v; } };
TEST(friends) { return mix(Spy::of(n), Secret::In::of(n)); }
FN constexpr long long operator""_k(unsigned long long v) { return v * 1000; }
TEST(literal_operator) { return 3_k + n; }
TEST(local_class) { struct L { int v; FN int f() { return v * v; } }; return L{n}.f(); }
union Pun { float f; unsigned u; unsigned char b[4]; };
TEST(unions) { Pun p{float(n)}, q = p, z{}; return mix(q.u, p.b[3], z.u); }
struct Tagged { int tag; union { short s; struct { char a, b; }; }; FN Tagged(short v) : tag(1), s(v) {} };
TEST(anonymous_members) { Tagged t(n * 100); t.b++; return mix(t.s, t.a, sizeof t); }
TEST(anonymous_local) { union { int i; unsigned u; }; i = n; return u; }
struct Bits { int a : 3; unsigned b : 9; bool c : 1; long long d : 40; unsigned : 0; unsigned char e : 2; char after; };
TEST(bit_fields) { Bits v{n, unsigned(n * 40), n > 3, n * 40000000000ll, 1, 7}; return mix(v.a, v.b, v.c, v.d, v.e, v.after); }
TEST(bit_field_updates) { Bits v{}; int r = v.a = n; int s = v.b--; v.d -= n; v.c |= n & 2; return mix(r, s, ++v.a, v.b, v.c, v.d); }
TEST(bit_field_promotion) { Bits v{0, 3}; return mix(v.b - 4 < 0, sizeof(+v.e), n & 1 ? v.a : v.b); }
struct __attribute__((packed)) Straddles { char a : 5; unsigned long long b : 64; int c : 30; };
TEST(straddling_bit_fields) { Straddles s{3, n * 0x123456789abcdefull, -n}; s.b ^= 1ull << 63; return mix(s.a, s.b, s.c, sizeof s); }
#pragma pack(push, 1)
struct Packed { char c; int i; double d[2]; Point p; };
#pragma pack(pop)
TEST(packed_members) { Packed a[2] = {}; Packed &r = a[n & 1]; r.i = n; r.d[n & 1] = n; r.p = flipped({n, 1}); return mix(a[1].i, a[1].d[1], a[0].p.y); }
struct alignas(32) Aligned { char c; };
TEST(alignment) { Aligned a[2]; alignas(64) char c; return mix((unsigned long)&a[n & 1] % 32, (unsigned long)&c % 64, sizeof a); }
struct Padded { int i; char c; FN Padded() {} };
struct InPadding : Padded { char d; };
TEST(tail_padding) { InPadding a; a.d = n; Padded p; p.i = p.c = 1; static_cast<Padded &>(a) = p; return mix(a.d, a.c, sizeof a); }
struct Empty {};
struct Overlaps { [[no_unique_address]] Empty e; char c; };
TEST(empty_members) { Overlaps o{{}, char(n)}; o.e = Empty(); return mix(o.c, sizeof o); }
TEST(data_member_pointers) { int Point::*m = n & 1 ? &Point::x : &Point::y, Point::*z = nullptr; Point p{1, 2}; (&p)->*m += 5; return mix(p.*m, !z, bool(m), m == &Point::x); }
struct Both : Counter, Point { FN int f(int k) { return k + y; } };
TEST(member_pointer_conversions) { int Both::*m = n & 1 ? &Point::y : nullptr; Both b; b.y = n; return m ? b.*m + (static_cast<int Point::*>(m) == &Point::y) : -1; }
TEST(null_member_pointers) { struct S { int a; int Point::*m[2]; } s{}; return mix(s.m[n & 1] == nullptr, s.a); }
struct Methods { int v; FN int add(int k) const { return v + k; } FN int sub(int k) const { return v - k; } };
struct Later : Point, Methods {};
TEST(method_pointers) { int (Later::*f)(int) const = n & 1 ? &Methods::add : &Methods::sub; Later l{{}, {n}}; return mix((l.*f)(3), f == &Methods::add, f != nullptr); }
TEST(structured_bindings) { Point p{n, 2}; auto [a, b] = p; auto &[c, d] = p; c++; a--; int arr[] = {n, 4}; auto [e, f] = arr; arr[0] = 0; return mix(a, b, p.x, d, e, f); }
struct Range { int n; struct It { int i; FN int operator*() { return i * i; } FN void operator++() { i++; } FN bool operator!=(int e) { return i < e; } }; FN It begin() { return {0}; } FN int end() { return n; } };
TEST(range_with_sentinel) { int s = 0; for (int v : Range{n}) s += v; return s; }
namespace geo { struct V { int v; }; FN int size(V a) { return a.v; } inline namespace v2 { FN int version() { return 2; } } }
namespace { FN int hidden(int x) { return x + 1; } }
TEST(namespaces) { namespace g = geo; using g::V; return mix(size(V{n}), g::version(), hidden(n)); }
FN int which(int) { return 1; } FN int which(long) { return 2; } FN int which(double) { return 3; } FN int which(const void *) { return 4; } FN int which(bool) { return 5; }
TEST(overloads) { return mix(which('a'), which(1l), which(1.f), which(&n), which(n > 0), which(nullptr), which(short(n))); }
TEST(vector_types) { float4 v = make_float4(n, 2, 3, 4); int2 a[2] = {{1, n}}; dim3 d(n + 9); return mix(v.x + v.w, a[n & 1].y, d.x * d.z, sizeof(float3), alignof(float4)); }
