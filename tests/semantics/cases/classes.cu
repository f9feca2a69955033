// Members, inheritance, virtual functions, layout and traits.
namespace members_declared_later {
struct S { HD int f() { return g() + v + sizeof(Later) + int(k); } HD int g() { return 1; } int v = h(); HD static int h() { return 20; } struct Later { char c[3]; }; enum { k = 100 }; };
TEST { see(S().f()); }
}
namespace out_of_line_members {
struct S { struct In; using T = long; HD S(); HD T f(T) const; HD operator int() const; static const int n; int v; }; struct S::In { T t; }; const int S::n = 4; HD S::S() : v(2) {} HD S::T S::f(T x) const { return In{x}.t * v + n; } HD S::operator int() const { return v; }
TEST { see(S().f(5), int(S())); }
}
namespace mutable_members {
struct S { mutable int hits = 0; HD int get() const { return ++hits; } };
TEST { const S s{}; s.get(); see(s.get()); }
}
namespace access_and_friends {
class S { int secret = 3; friend struct Pal; HD friend int spy(const S &); template <class T> friend struct Any; struct In { HD static int get(S s) { return s.secret; } }; public: HD int via() { return In::get(*this); } }; struct Pal { HD static int get(S s) { return s.secret; } }; HD int spy(const S &s) { return s.secret; } template <class T> struct Any { HD static int get(S s) { return s.secret; } };
template <class T> HD auto sees(T t, int) -> decltype(t.secret) { return 1; } template <class T> HD int sees(T, long) { return 0; }
TEST { see(Pal::get(S()), spy(S()), Any<int>::get(S()), S().via(), sees(S(), 0)); }
}
namespace protected_members {
class B { protected: int v = 2; HD B() {} HD int f() { return 3; } }; struct D : B { HD D() : B() {} using B::f; HD int g(D &o) { return o.v + B::v + this->f(); } }; struct P : private B { HD int h() { B &b = *this; return v; } };
TEST { D d; see(d.g(d), d.f(), P().h(), std::is_convertible_v<P *, B *>, std::is_default_constructible_v<B>); }
}
namespace multiple_inheritance {
struct A { int a = 1; }; struct B { long b = 2; HD long get() { return b; } }; struct D : A, B { int d = 3; };
TEST { D d; B *b = &d; D *back = static_cast<D *>(b), *none = one ? nullptr : &d; B *still = none; see((char *)b - (char *)&d, back == &d, b == &d, !still, d.get(), static_cast<D &>(*b).d, !static_cast<D *>(still), (char *)(B *)&d - (char *)reinterpret_cast<B *>(&d)); }
}
namespace repeated_bases {
struct A { int v; static const int s = 5; }; struct L : A {}; struct R : A {}; struct D : L, R { HD int sum() { return L::v + R::v + s; } };
TEST { D d; d.L::v = 1; d.R::v = 20; see(d.sum(), static_cast<A &>(static_cast<R &>(d)).v, sizeof d); }
}
namespace virtual_calls {
struct B { HD virtual int f() const { return 1; } HD int g() const { return f() * 10; } }; struct D : B { HD int f() const override { return 2 + B::f(); } }; struct E final : D { HD int f() const override { return 7; } };
TEST { B b; D d; E e; const B *all[] = {&b, &d, &e}; for (auto p : all) see(p->f(), p->g(), p->B::f()); B sliced = e; see(sliced.f(), static_cast<D &>(e).f()); }
}
namespace abstract_classes {
struct Shape { HD virtual int area() const = 0; HD virtual int operator()(int n = 1) const { return n; } }; struct Square : Shape { int side; HD Square(int s) : side(s) {} HD int area() const override { return side * side; } HD int operator()(int n = 2) const override { return n * 100; } };
TEST { Square q(3 * one); const Shape &s = q; see(s.area(), s(), q(), std::is_abstract_v<Shape>, std::is_abstract_v<Square>); }
}
namespace virtual_destructors {
struct B { Noisy n; HD B(Log &see) : n(see, 1) {} HD virtual ~B() {} }; struct Pad { long p; HD virtual void f() {} }; struct D : Pad, B { Noisy m; HD D(Log &see) : B(see), m(see, 2) {} };
TEST { B *b = new D(see); delete b; alignas(D) char room[sizeof(D)]; b = new (room) D(see); b->~B(); }
}
namespace calls_during_construction {
struct B { Log &see; HD B(Log &l) : see(l) { who(); } HD virtual void who() { see(1); } HD ~B() { who(); } }; struct D : B { HD D(Log &l) : B(l) { who(); } HD void who() override { see(2); } HD ~D() { who(); } };
TEST { D d(see); }
}
namespace second_base_overrides {
struct A { int a = 1; HD virtual int f() { return a; } }; struct B { int b = 2; HD virtual int g() { return b; } HD virtual B *self() { return this; } }; struct D : A, B { int d = 3; HD int g() override { return d; } HD D *self() override { return this; } };
TEST { D d; B *b = &d; int (B::*m)() = &B::g; see(b->g(), b->self()->b, d.self()->d, (b->*m)(), (d.*m)()); }
}
namespace diamonds {
struct V { int v = 1; HD virtual int f() { return v; } }; struct L : virtual V { int l = 2; HD int f() override { return l; } }; struct R : virtual V { int r = 3; HD int g() { return v + f(); } }; struct D : L, R { int d = 4; };
TEST { D d; d.v = 10; R &r = d; V *v = &r; D copy = d; copy.l = 5; see(r.g(), v->f(), sizeof(D), (char *)v - (char *)&d, copy.g()); }
}
namespace static_polymorphism {
template <class D> struct Base { HD int run() { return static_cast<D *>(this)->step() + 1; } }; struct Pad { int p = 0; }; struct Impl : Pad, Base<Impl> { int v = 6; HD int step() { return v; } };
TEST { see(Impl().run()); }
}
namespace empty_bases {
struct E {}; struct F {}; struct A : E { int v; }; struct B : E { E e; int v; }; struct C : E, F {}; struct G : A, F { char c; };
TEST { see(sizeof(E), sizeof(A), sizeof(B), sizeof(C), sizeof(G)); A a{{}, one}; static_cast<E &>(a) = E(); see(a.v); }
}
namespace tail_padding {
struct Pod { int i; char c; }; struct Not { int i; char c; HD Not() : i(1), c(2) {} }; struct A : Pod { char d; }; struct B : Not { char d = 3; };
TEST { B b; static_cast<Not &>(b) = Not(); see(sizeof(A), sizeof(B), b.d); }
}
namespace packing {
#pragma pack(push, 2)
struct A { char c; long l; };
#pragma pack(pop)
struct __attribute__((packed)) B { char c; int i; short s; }; struct C { char c; alignas(16) int i; }; struct D { char c; int i __attribute__((aligned(8))); };
TEST { B b[2] = {{1, 2, 3}, {4, 5, 6}}; b[one].i += 7; A a{1, 2}; a.l <<= 33 * one; see(sizeof(A), alignof(A), sizeof(B), sizeof(C), offsetof(D, i), +b[1].i, +a.l); }
}
namespace bit_field_layout {
struct A { char a : 3; int b : 30; short c : 9; long : 0; char d; }; struct B { unsigned a : 4, : 4, b : 8; };
TEST { B b{3, 255}; unsigned raw = 0; memcpy(&raw, &b, 2); see(sizeof(A), alignof(A), raw & 0xff0f); }
}
namespace local_classes {
TEST { constexpr int n = 3; struct Local { int a[n]; HD int last() const { return a[n - 1] + n; } }; enum Mode { off, on }; typedef struct { int q; } Plain; see(Local{{1, 2, 3}}.last(), on, Plain{4}.q); }
}
namespace injected_names {
template <class T> struct B { T v; HD B twice() const { return B{T(v * 2)}; } }; struct D : B<int> { HD int f() { B other{3}; return other.twice().v + B::v; } };
TEST { see(D{{1}}.f()); }
}
namespace hidden_class_names {
struct stat { int v; }; HD int stat(int n) { return n + 1; }
TEST { struct stat s = {stat(1)}; int Noisy = 3; struct Noisy n(see, Noisy); see(s.v); }
}
namespace static_members_through_objects {
struct S { HD static int f() { return 1; } static constexpr int n = 2; enum { e = 3 }; }; HD S make(Log &see) { return see(9), S(); }
TEST { see(make(see).f()); see(+make(see).n); see(+make(see).e); }
}
namespace anonymous_members {
struct S { int tag; union { struct { float x, y; }; float v[2]; }; HD S() : tag(1), x(2), y(3) {} HD float sum() const { return x + v[1]; } };
TEST { S s, t = s; t.y = 5; see(s.sum(), t.sum(), sizeof s); }
}
namespace trivial_traits {
struct Plain { int v; }; struct Made { HD Made() {} }; struct Virtual { HD virtual void f() {} }; struct Defaulted { int v = 1; };
template <class T> HD void look(Log &see) { see(std::is_trivial_v<T>, std::is_trivially_copyable_v<T>, std::is_standard_layout_v<T>, std::is_empty_v<T>, std::is_polymorphic_v<T>, std::is_aggregate_v<T>, std::is_trivially_destructible_v<T>, std::is_trivially_default_constructible_v<T>); }
TEST { look<Plain>(see); look<Made>(see); look<Virtual>(see); look<Defaulted>(see); look<Noisy>(see); look<int[2]>(see); look<float>(see); }
}
namespace implicitly_deleted {
struct Ref { int &r; }; struct Const { const int c; }; struct MoveOnly { MoveOnly(MoveOnly &&) = default; }; struct Has { MoveOnly m; }; union U { Noisy n; };
template <class T> HD void look(Log &see) { see(std::is_default_constructible_v<T>, std::is_copy_constructible_v<T>, std::is_move_constructible_v<T>, std::is_copy_assignable_v<T>, std::is_move_assignable_v<T>, std::is_destructible_v<T>); }
TEST { look<Ref>(see); look<Const>(see); look<MoveOnly>(see); look<Has>(see); look<U>(see); look<const int>(see); look<int &>(see); }
}
namespace relation_traits {
struct B {}; struct D : B {}; struct P : private B {}; struct From { HD From(int) noexcept; HD explicit From(char *); };
TEST { see(std::is_base_of_v<B, D>, std::is_base_of_v<B, P>, std::is_base_of_v<D, B>, std::is_base_of_v<int, int>, std::is_convertible_v<D &, B &>, std::is_convertible_v<B *, D *>, std::is_convertible_v<char *, From>, std::is_constructible_v<From, char *>, std::is_nothrow_constructible_v<From, int>, std::is_nothrow_constructible_v<From, char *>, std::is_assignable_v<int, int>, std::is_assignable_v<int &, float>, std::is_convertible_v<int **, const int **>, std::is_constructible_v<D &, B &>); }
}
namespace large_values {
struct Big { int a[40]; }; HD Big make(int n) { Big b; for (int i = 0; i < 40; i++) b.a[i] = i * n; return b; } __attribute__((noinline)) HD int use(Big b, int i) { b.a[0] = 5; return b.a[i] + b.a[0]; }
TEST { Big b = make(one); see(use(b, 39 * one), b.a[0], make(2).a[7 * one]); }
}
namespace chained_methods {
struct S { int v = 0; HD S &add(int n) { return v = v * 10 + n, *this; } HD S copy() const { return *this; } };
TEST { int n = one; see(S().add(n++).add(n++).copy().add(n++).v); }
}
namespace private_classes_defined_outside {
class Outer { struct In; public: HD static int get(); }; struct Outer::In { HD int f(); }; HD int Outer::In::f() { return 3; } HD int Outer::get() { return In().f(); }
TEST { see(Outer::get()); }
}
namespace habits_of_c {
struct value { int value; }; typedef int Row[3];
TEST { struct value *v = new struct value; v->value = one; int *row = new Row; row[2] = 4; see(v->value, row[2]); delete v; delete[] row; }
}
namespace inherited_default_constructor {
struct B { int v; HD B() : v(5) {} }; struct D : B { using B::B; HD D(void *) {} };
TEST { D d; see(d.v); }
}
namespace sized_array_deletion {
struct S { long v; HD static void *operator new[](size_t n) { size_t *p = (size_t *)malloc(n + 16); return *p = n, p + 2; } HD static void operator delete[](void *at, size_t n) { ((size_t *)at)[-1] = n; } };
TEST { S *s = new S[3 * one]; size_t *header = (size_t *)s - 3; delete[] s; see(header[0], header[1]); free(header); }
}
namespace named_conversion_functions {
struct S { HD operator int() { return 1; } template <class T> HD operator T() { return 2; } HD int both() { return operator int() * 10 + operator float(); } HD static int f() { return 3; } HD static int f(int); }; HD S made(Log &see) { return see(9), S(); }
TEST { int (S::*m)() = &S::operator int; int (*p)() = &made(see).f; see(S().both(), (S().*m)(), p()); }
}
namespace inherited_constructor_shares_its_argument {
struct Counted { int moves = 0; Counted() = default; HD constexpr Counted(Counted &&o) : moves(o.moves + 1) {} }; struct Taker { int moves; HD constexpr Taker(Counted c) : moves(c.moves) {} }; struct Heir : Taker { using Taker::Taker; };
TEST { constexpr Heir fixed{Counted()}; Counted c; c.moves = one; see(fixed.moves, Heir(Counted()).moves, Heir(static_cast<Counted &&>(c)).moves); }
}
