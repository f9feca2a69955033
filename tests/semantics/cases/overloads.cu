// Overload resolution, conversions and operators of classes.
namespace ranks {
HD int f(int) { return 1; } HD int f(long) { return 2; } HD int f(double) { return 3; } HD int f(...) { return 4; }
enum E { e };
TEST { see(f('a'), f(true), f(1l), f(1.f), f(e), f(&one), f(short(1))); }
}
namespace fixed_enum_promotion {
enum E : char { e }; HD int f(char) { return 1; } HD int f(int) { return 2; } HD int g(int) { return 3; } HD int g(long) { return 4; }
TEST { see(f(e), g(e)); }
}
namespace reference_binding {
HD int f(int &) { return 1; } HD int f(const int &) { return 2; } HD int f(int &&) { return 3; } HD int f(const int &&) { return 4; }
TEST { const int c = 0; short s = 0; see(f(one), f(c), f(1), f(std::move(c)), f(s), f({1}), f({one}), f(one + 0)); }
}
namespace qualification {
HD int f(int *) { return 1; } HD int f(const int *) { return 2; } HD int f(const volatile int *) { return 3; }
HD int g(const int *const *) { return 4; } HD int g(void *) { return 5; } HD int h(const int *) { return 6; } HD int h(const volatile int *) { return 7; }
TEST { int a[1], *p = a; const int *c = p; volatile int *v = p; see(f(a), f(c), f(v), g(&p), h(p)); }
}
namespace nearest_base {
struct A {}; struct B : A {}; struct C : B {};
HD int f(A *) { return 1; } HD int f(B *) { return 2; } HD int f(void *) { return 3; } HD int f(bool) { return 4; }
HD int g(A &) { return 5; } HD int g(const B &) { return 6; } HD int h(A) { return 7; } HD int h(B) { return 8; }
TEST { C c; A a; see(f(&c), f(&a), f(&one), g(c), h(c)); }
}
namespace null_arguments {
HD int f(int) { return 1; } HD int f(char *) { return 2; } HD int g(decltype(nullptr)) { return 3; } HD int g(void *) { return 4; } HD int h(int *) { return 5; } HD int h(...) { return 6; }
TEST { see(f(0), f(nullptr), g(nullptr), h(0), h(1 - 1), h(one), h((0))); }
}
namespace string_to_bool {
struct Text { HD Text(const char *) {} }; HD int f(Text) { return 1; } HD int f(bool) { return 2; }
template <size_t N> HD int g(const char (&)[N]) { return N; } HD int g(const void *) { return 0; }
TEST { see(f("a"), f(Text("a")), g("abc")); }
}
namespace object_qualifiers {
struct S { HD int f() { return 1; } HD int f() const { return 2; } HD int g() & { return 3; } HD int g() && { return 4; } HD int g() const & { return 5; } HD static int h(int) { return 6; } HD int h(long) const { return 7; } HD int v() volatile { return 8; } };
TEST { S s; const S c{}; see(s.f(), c.f(), S().f(), s.g(), S().g(), c.g(), std::move(c).g(), c.h(1), s.h(1l), s.v()); }
}
namespace conversion_functions {
struct S { HD operator int() const { return 1; } HD operator double() const { return 2.5; } HD operator const char *() const { return "xy"; } };
TEST { S s; int i = s; double d = s; const char *p = s; see(i, d, p[1], s.operator int(), static_cast<int>(s), *s); }
}
namespace conversion_by_constness {
struct S { HD operator int() { return 1; } HD operator long() const { return 2; } };
TEST { S s; const S c{}; long a = s, b = c; see(a, b); }
}
namespace explicit_bool {
struct S { int v; HD explicit operator bool() const { return v; } };
TEST { S t{one}, f{0}; if (t) see(1); while (f) see(2); bool b(t); see(!t, t && f, f || t, t ? 3 : 4, b, std::is_convertible_v<S, bool>, std::is_constructible_v<bool, S>, std::is_constructible_v<int, S>); }
}
namespace conversion_templates {
struct Any { template <class T> HD operator T() const { return T(sizeof(T)); } HD operator char() const { return 77; } };
struct Pointer { template <class T> HD operator T *() const { return nullptr; } };
TEST { Any a; short s = a; double d = a; char c = a; const long &r = a; const int *p = Pointer(); see(s, d, c, r, !p, a.operator long()); }
}
namespace conversion_to_reference {
struct Ref { int *p; HD operator int &() const { return *p; } };
TEST { int x = one; Ref r{&x}; int &a = r; a += 1; const int &b = r; r += 5; ++r; r++; const long &c = r; x++; see(x, b, c); }
}
namespace converting_constructors {
struct S { int how; HD S(int) : how(1) {} HD explicit S(double) : how(2) {} HD S(char, int = 0) : how(3) {} };
HD int f(const S &s) { return s.how; }
TEST { S a = 1, b(1.), c = 'c', d{1.}, e = {'c', 1}; see(a.how, b.how, c.how, d.how, e.how, f(1), f({'a'}), static_cast<S>(1.).how, ((S)1.f).how); }
}
namespace constructor_or_conversion {
struct From; struct To { int how; HD To(int n) : how(n) {} HD To(const From &) : how(1) {} };
struct From { HD operator To() { return 2; } };
TEST { From f; const From c{}; To a = f, b = c; see(a.how, b.how); }
}
namespace explicit_conversion_to_class {
struct To { int v; }; struct From { HD explicit operator To() const { return {7}; } };
TEST { From f; To t(f); see(t.v, static_cast<To>(f).v, std::is_convertible_v<From, To>); }
}
namespace builtin_candidates {
struct F { HD operator float() const { return 1.5f; } }; struct C { HD operator char() const { return 2; } };
TEST { F f; C c; see(f + c, f * 2, 1. / f, -c, c << c, c % 2, f < c, TYPE(f + c), TYPE(+c), TYPE(f + 1.), ~c); float x = 1; x += f; x *= c; see(x, one ? f : 1.f); switch (c) { case 2: see(9); } }
}
namespace builtin_pointer_candidates {
struct P { int *p; HD operator int *() const { return p; } };
TEST { int a[3] = {4, 5, 6}; P p{a}, q{a + 2}; see(p[1], *(p + 2), q - p, p < q, p == a, p != nullptr, !p, *q, a[q - p]); }
}
namespace member_and_free_operators {
struct V { int v; HD V operator+(V o) const { return {v + o.v}; } HD V operator-() const { return {-v}; } HD V &operator*=(int n) { return v *= n, *this; } };
HD V operator+(int a, V b) { return {a * 100 + b.v}; } HD V operator+(V a, double) { return {a.v + 1000}; } HD bool operator<(V a, V b) { return a.v < b.v; }
TEST { V a{one}, b{2}; (a *= 3) *= 2; see((a + b).v, (1 + b).v, (a + 1).v, (-a).v, a < b, (a + V{1} + b).v, a.operator+(b).v, operator+(2, a).v); }
}
namespace increment_operators {
struct S { int v; HD S &operator++() { return v += 1, *this; } HD S operator++(int) { return {(v += 10) - 10}; } };
HD int operator--(S &) { return 1; } HD int operator--(S &, int n) { return 2 + n; }
TEST { S s{0}; ++++s; see(s++.v); see(s.v, --s, s--, operator--(s, 5)); }
}
namespace enum_operators {
enum Flags { a = 1, b = 2 }; HD Flags operator|(Flags x, Flags y) { return Flags(int(x) | int(y) | 8); } HD bool operator==(Flags, Flags) { return true; }
enum class Day { mon, tue }; HD Day &operator++(Day &d) { return d = Day(int(d) + 1); } HD Flags &operator|=(Flags &x, Flags y) { return x = x | y; }
TEST { Flags f = a; f |= b; Day d = Day::mon; ++d; see(a | b, a | 2, a == b, a != b, f, int(d), a & b); }
}
namespace arrow_chain {
struct T { int v; HD int twice() const { return 2 * v; } }; struct P { T *t; HD T *operator->() const { return t; } HD T &operator*() const { return *t; } }; struct Q { T *t; HD P operator->() const { return {t}; } };
TEST { T t{one}; Q q{&t}; q->v += 4; see(q->twice(), (*P{&t}).v); }
}
namespace unusual_operators {
struct S { int v; HD int operator&() const { return 1; } HD S operator,(int n) const { return {v + n}; } HD int operator->*(int n) const { return n * 2; } HD int operator&&(S) const { return 5; } HD int operator!() const { return 6; } HD int operator~() const { return 7; } };
TEST { S s{1}; see(&s, (s, 2, 3).v, s->*4, s && s, !s, ~s, std::addressof(s)->v, (1, s).v); }
}
namespace subscript_and_call {
struct Pair { int a, b; };
struct M { int d[4]; HD int &operator[](int i) { return d[i]; } HD int operator[](int i) const { return -d[i]; } HD int operator[](Pair p) { return d[p.a * 2 + p.b]; } HD int operator()() const { return 1; } HD int operator()(int a, int b = 3) const { return a * b; } };
TEST { M m{{1, 2, 3, 4}}; const M &c = m; m[1] = 9; see(m[1], c[1], m[{1, 1}], m(), m(2), c(2, 2)); }
}
namespace surrogate_calls {
HD int f(int) { return 1; } HD int g(float) { return 2; } using F = int (*)(int); using G = int (*)(float);
struct S { HD operator F() const { return f; } HD operator G() const { return g; } HD int operator()(char *) const { return 3; } };
TEST { S s; see(s(1), s(1.f), s(nullptr)); }
}
namespace assignment_operators {
struct S { int v; HD S &operator=(int n) { return v = n + 100, *this; } }; struct T { S s; Noisy n; };
TEST { S a{1}, b{2}; a = b; b = 5; see(a.v, b.v); a = {7}; see(a.v); b = {}; see(b.v); T t{a, {see, 1}}, u{a, {see, 2}}; t = u; t = std::move(u); }
}
namespace argument_dependent_lookup {
namespace inner { struct S {}; enum E { e }; template <class T> struct Box {}; HD int f(S) { return 1; } HD int f(E) { return 2; } HD int p(S *) { return 3; } template <class T> HD int any(T) { return 4; } }
struct D : inner::S {}; template <class T> struct Mine {}; HD int f(...) { return 0; }
TEST { inner::S s; see(f(s), f(inner::e), f(D()), p(&s), (f)(s), any(Mine<inner::S>()), any(inner::Box<int>()), f(1)); }
}
namespace hidden_friends {
template <class T> struct N { T v; HD N(T x) : v(x) {} HD friend N operator+(N a, N b) { return a.v + b.v; } HD friend int peek(const N &n) { return n.v; } };
TEST { N<int> n(one); see(peek(n + 2), peek(3 + n), peek(N<char>(4))); }
}
namespace swap_idiom {
namespace mine { struct S { int v; }; HD void swap(S &a, S &b) { a.v = 10, b.v = 20; } }
template <class T> HD void exchange(T &a, T &b) { using mine::swap; swap(a, b); }
TEST { mine::S a{1}, b{2}; exchange(a, b); see(a.v, b.v); }
}
namespace default_arguments {
constexpr int base = 7; HD int f(int a, int b = base * 2, int c = sizeof(long)) { return a * 10000 + b * 100 + c; }
struct P { int x = 1, y = 2; }; HD int g(P p = {}, const int &r = 5) { return p.y + r; } template <class T> HD T h(T v = T(3)) { return v; }
TEST { int base = 0; see(f(1), f(1, 2), g(), g({3, 4}), h<float>(), base); }
}
namespace template_or_not {
template <class T> HD int f(T) { return 1; } HD int f(int) { return 2; } template <class T> HD int f(T *) { return 3; } template <class T> HD int f(const T *) { return 4; }
TEST { const int c = 0; see(f(1), f(1l), f<>(1), f(&one), f(&c), f<int *>(&one)); }
}
namespace greedy_constructor {
struct S { int how = 0; S() = default; HD S(const S &) : how(1) {} template <class T> HD S(T &&) : how(2) {} };
TEST { S a; const S c; S b(a), d(c), e(std::move(a)), f = 1; see(b.how, d.how, e.how, f.how); }
}
namespace address_of_overloads {
HD int f(int) { return 1; } HD int f(float) { return 2; } template <class T> HD int f(T *) { return 3; } HD int call(int (*p)(float)) { return p(0); } template <class T> HD int only(T) { return sizeof(T); }
TEST { int (*a)(int) = f; int (&b)(float) = f; int (*c)(char *) = &f; auto d = only<short>; auto e = &only<long>; see(a(0), b(0), c(nullptr), call(f), call(&f), static_cast<int (*)(int)>(f)(0), d(0), e(0), (**a)(0)); a = only; see(a(0)); }
}
namespace using_declarations {
struct B { HD int f(int) { return 1; } HD int f(char) { return 2; } HD int g(int) { return 3; } }; struct D : B { using B::f; HD int f(char) { return 4; } HD int f(double) { return 5; } HD int g(double) { return 6; } };
TEST { D d; see(d.f(1), d.f('a'), d.f(1.), d.g(1), d.B::g(1), d.B::f('a')); }
}
namespace list_arguments {
struct P { int a, b; }; HD int f(std::initializer_list<long>) { return 1; } HD int f(P) { return 2; } HD int g(P) { return 3; } HD int g(int) { return 4; } HD int h(const int (&)[3]) { return 5; } HD int k(std::initializer_list<int>) { return 6; } HD int k(std::initializer_list<double>) { return 7; }
TEST { see(f({1, 2}), f(P{1, 2}), g({1, 2}), g({1}), g({}), h({1, 2}), k({1, 2}), k({1.f})); }
}
namespace deleted_overloads {
HD int f(int) { return 1; } HD int f(double) = delete;
template <class T> HD auto can(T v, int) -> decltype(f(v)) { return 1; } template <class T> HD int can(T, long) { return 0; }
TEST { see(can(1, 0), can(1., 0), can(1l, 0), can('a', 0)); }
}
namespace conditional_with_classes {
struct B { int v; }; struct D : B {}; struct W { int v; HD W(int n) : v(n + 1) {} };
TEST { B b{1}; D d{{2}}; const B c{3}; (one ? d : b).v = 8; see(d.v, TYPE(one ? b : d), TYPE(one ? b : c), TYPE(one ? B{} : c), (one ? 5 : W(1)).v, (one ? D{{4}} : B{5}).v); }
}
namespace noexcept_operator {
HD void yes() noexcept; HD void no(); struct T { HD T() noexcept; HD ~T() noexcept(false); }; template <class X> HD void maybe() noexcept(sizeof(X) > 2); struct Plain { int v; };
TEST { void (*p)() noexcept = nullptr; see(noexcept(yes()), noexcept(no()), noexcept(1 + one), noexcept(T()), noexcept(maybe<int>()), noexcept(maybe<char>()), noexcept(p()), noexcept(Plain()), std::is_same_v<decltype(&yes), void (*)()>); }
}
namespace member_pointers {
struct B { int a, b; HD int get(int n) const { return b + n; } HD int get(float) const { return 0; } }; struct Pad { long pad; }; struct D : Pad, B { int c; };
TEST { D d{{0}, {1, 2}, 3}, *p = &d; int B::*m = one ? &B::b : &B::a; int D::*n = m; int (B::*f)(int) const = &B::get; int (D::*g)(int) const = f; d.*m += 5; int B::*none = nullptr; see(p->*n, (d.*f)(1), (p->*g)(2), m == &B::b, !none, bool(&B::a), d.*static_cast<int B::*>(n), sizeof f, n != &D::c); }
}
namespace variadic_functions {
struct Big { long a[3]; }; HD char pick(...); HD long pick(int *);
TEST { see(sizeof pick(1, 2.f), sizeof pick(Big()), sizeof pick(&one), sizeof pick()); }
}
namespace conversion_to_an_lvalue {
struct S {}; struct Ref { S s; HD operator S &() { return s; } }; struct Constant { S s; HD operator const S &() { return s; } }; HD int f(const S &) { return 1; } HD int f(S &&) { return 2; }
TEST { Constant c; S copy(c); see(f(Ref()), f(c)); }
}
namespace lists_for_arrays {
HD int f(const int (&)[2]) { return 2; } HD int f(const int (&)[3]) { return 3; }
TEST { see(f({}), f({1, 2}), f({1, 2, 3})); }
}
namespace literals_for_mutable_pointers {
HD int f(char *text) { return text[0]; } HD int g(char *) { return 1; } HD int g(const char *) { return 2; }
TEST { see(f("a"), g("a")); }
}
namespace friends_defined_later {
struct V { int v; friend HD V operator+(V, V); HD int twice() const { return (*this + *this).v; } }; HD V operator+(V a, V b) { return {a.v + b.v}; } struct S { HD int same(int); }; HD int S::same(int) { return 1; } HD int same(int) { return 2; }
TEST { see(V{one}.twice(), S().same(0), same(0)); }
}
