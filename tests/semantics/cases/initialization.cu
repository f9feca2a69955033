// Every form of initialisation.
namespace scalars {
TEST { int a{}, b{one}, c = {3}, d(4), e = int(), f = {}; float *p{}; double g{1}; char h{65}; see(a, b, c, d, e, f, !p, g, h); }
}
namespace arrays {
TEST { int a[5] = {1, one}, b[] = {1, 2, 3,}, c[3]{}, m[2][3] = {1, 2, 3, 4}, n[][2] = {{1}, {2, 3}, 4}; see(a[1], a[4], sizeof b, c[2], m[1][0], m[1][2], sizeof n, n[0][1], n[2][0]); }
}
namespace character_arrays {
struct S { char name[4]; int n; };
TEST { char a[] = "hi", b[6] = "hi", c[] = {"abc"}; unsigned char u[] = "\xff"; char16_t w[] = u"ab"; S s[] = {"ab", 1, {"c", 2}}; char rows[2][3] = {"a", "bc"}; a[0]++; see(sizeof a, a[0], b[5], sizeof c, u[0], w[1], s[1].name[0], s[0].n, rows[1][1], rows[0][2]); }
}
namespace brace_elision {
struct In { int a, b; }; struct Out { In x; int y[2]; In z; };
TEST { In i{7, 8}; Out a = {1, 2, 3, 4, 5}, b = {i, {1}, i}, c = {{1}, 2, 3, i}; see(a.y[1], a.z.a, a.z.b, b.x.b, b.y[1], b.z.a, c.x.b, c.y[1], c.z.b); }
}
namespace elision_and_conversion {
struct In { int a, b; }; struct Maker { HD operator In() const { return {5, 6}; } }; struct Number { HD operator int() const { return 9; } }; struct Out { In x; int y; };
TEST { Out a = {Maker(), 1}, b = {Number(), 1}; see(a.x.b, a.y, b.x.a, b.x.b, b.y); }
}
namespace default_members {
struct S { int a = 1, b = a + 1, c{b * 2}; int d[2] = {c, c + 1}; }; struct T { S s; int e = s.c; };
TEST { S a, b{10}, c{1, 5}; T t{{3}}; see(a.d[1], b.c, c.d[0], t.e, T().e); }
}
namespace default_member_uses_this {
struct S { int v; S *self = this; int &r = v; };
TEST { S s{one}; s.r++; S many[2] = {{1}, {2}}; see(s.self == &s, s.v, many[1].self - many, many[1].r); }
}
namespace aggregates_with_bases {
struct A { int a; }; struct E {}; struct B : A, E { int b; };
TEST { B x{{1}, {}, 2}, y{}, z{3}; see(x.a, x.b, y.b, z.a, z.b); }
}
namespace designators {
struct In { int p, q; }; struct S { int a, b = 7; In in; float f; }; union U { int i; float f; }; struct Anonymous { int a; union { int b; char c; }; int d; };
TEST { S s = {.a = 1, .in = {.q = 3}}, t{.f = 2.5f}; U u = {.f = 1}; Anonymous n = {.a = 1, .b = 2, .d = 3}; see(s.b, s.in.p, s.in.q, t.a, t.f, u.f, n.b, n.d); }
}
namespace unions {
union U { char c; int i; }; union V { int a; float b = 2; }; union W { struct { short lo, hi; }; int all; };
TEST { U u = {'a'}, z{}; V v; W w; w.all = 0x20001 * one; U copy = u; see(copy.c, z.c, v.b, w.lo, w.hi, sizeof(U)); union { int x; unsigned y; }; x = -one; see(y); }
}
namespace value_initialization {
struct Implicit { int a; Implicit() = default; }; struct Mixed { int zero; struct In { int v; HD In() : v(3) {} } in; private: int hidden; };
TEST { alignas(8) char dirty[32]; memset(dirty, 0xff, 32); see((new (dirty) Implicit())->a); memset(dirty, 0xff, 32); Mixed *m = new (dirty) Mixed(); see(m->zero, m->in.v, Mixed{}.zero); }
}
namespace arrays_of_classes {
struct C { int v; HD C(int n = 9) : v(n) {} };
TEST { C a[3], b[4] = {1, C(2), {3}}, c[2][2] = {{5}}; see(a[2].v, b[1].v, b[3].v, c[0][0].v, c[0][1].v, c[1][1].v); }
}
namespace list_constructors {
struct V { int how; HD V() : how(0) {} HD V(int, int) : how(1) {} HD V(std::initializer_list<int> l) : how(10 + int(l.size())) {} HD V(const char *) : how(2) {} };
TEST { see(V{}.how, V(1, 2).how, V{1, 2}.how, V({1, 2, 3}).how, V{"a"}.how, V{{}}.how, V({}).how, V{{1, 2}}.how); }
}
namespace initializer_lists {
HD int sum(std::initializer_list<int> l) { int s = 0; for (int v : l) s += v; return s; }
HD int nested(std::initializer_list<std::initializer_list<int>> l) { int s = 0; for (auto &row : l) s = s * 10 + sum(row); return s; }
TEST { std::initializer_list<int> kept = {one, 2, 3}; see(sum({}), sum({one, 5}), nested({{1, 2}, {}, {4}}), kept.begin()[2]); for (int v : {7, 8 * one}) see(v); }
}
namespace list_keeps_elements_alive {
TEST { { std::initializer_list<Noisy> l = {Noisy(see, 1), {see, 2}}; see(l.size()); } see(0); }
}
namespace braces_run_in_order {
struct P { int a, b, c; HD P(int x, int y, int z) : a(x), b(y), c(z) {} };
TEST { int n = one; P p{n++, n++, n++}; int a[] = {n++, n++}; see(p.a, p.b, p.c, a[0], a[1]); }
}
namespace returned_lists {
struct P { int a; float b; }; struct C { int v; HD C(int a, int b) : v(a * b) {} }; HD P p() { return {1, 2}; } HD C c() { return {3, 4}; } HD int i() { return {}; } HD int *n() { return {}; }
TEST { see(p().b, c().v, i(), !n()); }
}
namespace references_to_temporaries {
TEST { const int &a = 1.9 * one; const long &b = one; int &&c = one + 1; c++; const int (&d)[2] = {4, 5}; const int &e{one}; one = 5; see(a, b, c, d[1], e); }
}
namespace narrowing_is_detected {
template <class To, class From> HD auto fits(From v, int) -> decltype(To{v}, 1) { return 1; } template <class To, class From> HD int fits(From, long) { return 0; }
TEST { see(fits<long>(1, 0), fits<int>(1l, 0), fits<float>(1, 0), fits<double>(1.f, 0), fits<float>(1., 0), fits<unsigned>(1, 0), fits<int>(1.f, 0), fits<int>((unsigned short)1, 0), fits<int>(true, 0)); }
}
namespace copies_of_aggregates {
struct S { int a[3]; char c; }; HD S changed(S s) { s.a[1] = 9; return s; }
TEST { S a{{1, 2, 3}, 4}, b = a, c{a}, d(changed(a)); a.a[0] = 7; b = b; c = {{a.a[2], c.a[0], c.a[1]}, 0}; see(b.a[0], c.a[0], c.a[1], c.a[2], d.a[1], a.a[1]); }
}
namespace assignment_from_itself {
struct P { int x, y; }; HD P flipped(const P &p) { return {p.y, p.x}; } struct Q { int x, y; HD Q(int a, int b) : x(a), y(b) {} HD Q(const Q &o, int) : x(o.y), y(o.x) {} };
TEST { P p{one, 2}; p = {p.y, p.x}; see(p.x, p.y); p = flipped(p); see(p.x, p.y); Q q(one, 2); q = Q(q, 0); see(q.x, q.y); }
}
namespace member_initializers {
struct S { int a; const int b; int &r; int arr[3]; float z[2]; HD S(int &x) : r(x), b(a + 1), a(x), arr{b, a}, z() {} };
TEST { S s(one); s.r = 4; see(s.a, s.b, one, s.arr[0], s.arr[2], s.z[1]); }
}
namespace delegating {
struct S { int v; HD S(Log &see, int n) : v(n) { see(1); } HD S(Log &see) : S(see, 5) { see(2); v++; } };
TEST { see(S(see).v); }
}
namespace inherited_constructors {
struct B { int v; HD B(int a, int b = 2) : v(a * b) {} template <class T> HD B(T *) : v(sizeof(T)) {} HD B(char) : v(-1) {} }; struct D : B { using B::B; int w = 4; HD D(char) : B(100) {} };
TEST { D a(3), b(3, 3), c(&one), d('x'), e = 5, f(a); see(a.v, a.w, b.v, c.v, d.v, e.v, f.v); }
}
namespace vexing_parses {
struct S { int v; HD S(int n = 3) : v(n) {} };
TEST { S(a); S b((S())); S c(S(one).v); int(d) = 4; S(7).v; int(*p)(int) = nullptr; see(a.v, b.v, c.v, d, !p, sizeof(S(1)), sizeof(int(one))); }
}
namespace compound_literals {
struct P { int x, y; }; HD int sum(P p) { return p.x + p.y; }
TEST { P p = (P){one, 2}; using Row = int[3]; see(sum((P){3, 4}), p.y, Row{1, 2, 3}[one]); }
}
namespace vector_types {
TEST { float4 a = {1, 2}, b = make_float4(1, 2, 3, 4), c{}; int2 i{one, 2}; dim3 d(2), e = {3, 4}; uint3 u = e; c = b; see(a.y, a.w, c.z, i.y, d.y, u.y, sizeof(float3), alignof(float4)); }
}
namespace new_and_delete {
struct P { int a, b; };
TEST { int *a = new int(one), *b = new int[3 * one](), *c = new int[4]{1, 2}; P *p = new P{3, 4}; auto *d = new auto(2.5); int (*m)[2] = new int[one + 1][2]{{1, 2}, {3, 4}}; see(*a, b[2], c[1], c[3], p->b, *d, m[1][0]); delete a; delete[] b; delete[] c; delete p; delete d; delete[] m; delete (int *)nullptr; }
}
namespace new_arrays_of_classes {
TEST { Noisy *n = new Noisy[2]{{see, 1}, {see, 2}}; delete[] n; Noisy *single = new Noisy(see, 3); delete single; single = nullptr; delete single; }
}
namespace class_allocators {
struct S { Log *log; HD S(Log &l) : log(&l) {} HD static void *operator new(size_t n, Log &see, void *at) { return see(n), at; } HD static void operator delete(void *) {} HD ~S() { (*log)(7); } };
TEST { alignas(8) char room[16]; S *s = new (see, room) S(see); delete s; s = ::new (room) S(see); s->~S(); }
}
namespace explicit_destruction {
template <class T> HD void end(T *p) { p->~T(); } using Alias = Noisy;
TEST { alignas(Noisy) char room[sizeof(Noisy)]; end(new (room) Noisy(see, 1)); (new (room) Noisy(see, 2))->~Alias(); (new (room) Noisy(see, 3))->Noisy::~Noisy(); end(&one); }
}
namespace structured_bindings {
struct S { int a; const float b; unsigned c : 3; }; HD S make() { return {1, 2, 3}; }
TEST { int arr[2] = {one, 2}; auto [x, y] = arr; auto &[p, q] = arr; p = 9; auto [a, b, c] = make(); const auto &[d, e, f] = make(); c = 9; see(x, y, arr[0], a, b, +c, d, TYPE(x), TYPE(p), TYPE(b), TYPE(d), TYPE((a))); }
}
namespace tuple_bindings {
TEST { int n = one; std::tuple<int &, float> t(n, 2.f); auto [r, f] = t; r = 5; auto &[a, b] = t; b = 3; auto [k, v] = std::pair<char, long>(1, 2); auto [u, w] = std::array<int, 2>{6, 7}; see(n, f, std::get<1>(t), k, v, u, w, TYPE(r), TYPE(b)); }
}
namespace static_constants {
struct S { static constexpr int table[3] = {1, 2, 3}; static const int n = 4; static constexpr float f = .5f; }; constexpr int outer = 6; const int plain = 7;
TEST { static const int local[] = {8, 9}; see(+S::n, +S::f, S().n + 0, one ? outer : plain, local[one], +S::table[1]); }
}
namespace braces_in_member_initializers {
struct V { int how; HD V(int, int) : how(1) {} HD V(std::initializer_list<long>) : how(2) {} HD V() : how(3) {} }; struct Abstract { HD virtual int f() = 0; }; struct S : Abstract { V a, b, c; Noisy n; HD S(Log &see) : Abstract{}, a{1, 2}, b(1, 2), c{}, n{see, 1} {} HD S(Log &see, int) : S{see} {} HD int f() override { return 4; } };
TEST { S s(see, 0); see(s.a.how, s.b.how, s.c.how, s.f()); }
}
