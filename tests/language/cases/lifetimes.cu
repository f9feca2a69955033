// When objects are made and destroyed, with inheritance, virtual functions and the heap.
#include <new>

#include "../harness.h"

struct T {
  Log &log;
  int id;
  FN T(Log &l, int i) : log(l), id(i) { log.put(id); }
  FN T(const T &o) : log(o.log), id(o.id + 10) { log.put(id); }
  FN T(T &&o) : log(o.log), id(o.id + 20) { log.put(id); }
  FN ~T() { log.put(-id); }
  FN int get() const { return log.put(id + 100); }
};
#define LOGGED(...) { Log l; [&] { __VA_ARGS__; }(); return l.state; }

TEST(scopes) LOGGED(T a(l, 1); { T b(l, 2); } T c(l, 3))
TEST(early_return) LOGGED(T a(l, 1); if (n & 1) return; T b(l, 2); if (n & 2) { T c(l, 3); return; } l.put(4))
TEST(loop_exits) LOGGED(for (T a(l, 1); a.id < 5; a.id++) { T b(l, 7); if (a.id == n) break; if (a.id & n) continue; T c(l, 8); })
TEST(switch_exits) LOGGED(switch (T a(l, 1); n & 3) { case 0: { T b(l, 2); break; } case 1: return; default: l.put(5); })
TEST(goto_out) LOGGED({ T a(l, 1); { T b(l, 2); if (n & 1) goto out; } l.put(3); } out: l.put(4))
TEST(goto_back) LOGGED(int i = n & 3; T a(l, 1); again: T b(l, 2); if (i--) goto again)
struct Truthy : T { using T::T; FN explicit operator bool() const { return id > 0; } };
TEST(condition_variables) LOGGED(int i = n & 3; while (Truthy t{l, i--}) { if (n & 4) continue; l.put(9); } if (Truthy u{l, n}) l.put(1); else l.put(2))
TEST(temporaries) LOGGED(T(l, 1).get(), T(l, 2).get(); l.put(3))
TEST(conditional_temporaries) LOGGED(n & 1 ? T(l, 1).get() : n & 2 ? T(l, 2).get() : 0; l.put(3))
TEST(logical_temporaries) LOGGED(if (n > 0 && T(l, n).get() > 105 || T(l, 50).get() < 0) l.put(1))
TEST(temporaries_in_loop_test) LOGGED(for (int i = 0; i < 4 && (i & n || T(l, i + 1).get()); i++) l.put(9))
TEST(extended_temporary) LOGGED(const T &a = T(l, T(l, 1).get()); T &&b = T(l, 2); l.put(3))
TEST(extended_by_member) LOGGED(const int &id = T(l, 1).id; l.put(id + n))
TEST(extended_conditionally) LOGGED(T a(l, 1); const T &r = n & 1 ? static_cast<const T &>(T(l, 2)) : a; l.put(7))
TEST(extended_in_aggregate) LOGGED(struct H { const T &a, &b; } h{T(l, 1), T(l, 2)}; l.put(h.b.id))
FN T made(Log &l, int id) { return T(l, id); }
FN T named(Log &l, int id) { T t(l, id); if (id > 5) return t; t.get(); return t; }
FN T either(Log &l, bool first) { T a(l, 1), b(l, 2); if (first) return a; return b; }
FN T passed(T t) { return t; }
TEST(elision) LOGGED(T a = T(made(l, 1)); T b = n & 1 ? made(l, 2) : made(l, 3))
TEST(named_result) LOGGED(T a = named(l, n))
TEST(moved_result) LOGGED(T a = either(l, n & 1))
TEST(parameters) LOGGED(T a(l, 1); passed(a).get(); passed(made(l, 2)); l.put(3))
TEST(discarded_result) LOGGED(made(l, 1); (void)made(l, 2); l.put(3))
TEST(return_before_destruction) { Log l; int v = [&] { T a(l, 1); return a.get() + T(l, 2).get(); }(); return mix(v, l.state); }
TEST(arrays) LOGGED(T a[2][2] = {{{l, 1}, {l, 2}}, {{l, 3}, {l, n}}})
struct Parts : T { T a, b[2]; FN Parts(Log &l, int n) : T(l, 1), a(l, 2), b{{l, 3}, {l, n}} {} FN ~Parts() { if (b[1].id & 1) return; log.put(9); } };
TEST(members) LOGGED(Parts p(l, n))
TEST(implicit_copy_order) LOGGED(Parts p(l, n), q = p)
FN int defaulted(Log &l, const T &t) { return t.get(); }
TEST(reference_arguments) LOGGED(defaulted(l, {l, n}); l.put(1))
TEST(captured_copies) LOGGED(T a(l, 1); auto f = [a] { a.get(); }; auto g = f; g())
TEST(explicit_destruction) LOGGED(alignas(T) char room[sizeof(T)]; T *t = new (room) T(l, n); t->get(); t->~T(); using I = int; n.~I())
TEST(heap) LOGGED(T *t = n & 1 ? new T(l, 1) : nullptr; l.put(2); delete t)
TEST(heap_scalars) { int *a = new int(n), *b = new int[n + 9](), *c = new int[3]{1, n}; long long r = mix(*a, b[n + 8], c[1], c[2]); delete a; delete[] b; delete[] c; return r; }
struct Cell { Log *log = nullptr; int id = 3; FN ~Cell() { log->put(id); } };
TEST(heap_arrays) LOGGED(int k = n & 3; Cell *c = new Cell[k]; for (int i = 0; i < k; i++) c[i].log = &l, c[i].id += i; delete[] c)
struct Pooled { Log *log; FN static void *operator new(size_t size, Log &l) { return l.put(size), malloc(size); } FN static void operator delete(void *p) { free(p); } FN virtual ~Pooled() { log->put(5); } };
TEST(own_allocator) LOGGED(Pooled *p = new (l) Pooled; p->log = &l; delete p)

struct A { int a = 1; FN virtual int f() const { return a; } FN virtual int g(int k) const { return f() + k; } FN virtual ~A() {} };
struct B : A { int b = 2; FN int f() const override { return b * 10; } };
struct C { long c = 3; FN virtual long h() const { return c; } FN virtual C *self() { return this; } FN virtual ~C() {} };
struct D final : B, C { int d = 4; FN long h() const override { return c + d + b; } FN int g(int k) const override { return A::g(k) * 2; } FN D *self() override { return this; } };
TEST(virtual_calls) { A a; B b; D d; const A *all[] = {&a, &b, &d}; return all[(n + 8) % 3]->g(n); }
TEST(second_base) { C c; D d; C &r = n & 1 ? c : d; return r.h(); }
TEST(qualified_call) { D d; A &r = d; return mix(r.A::f(), r.f(), d.C::h()); }
TEST(slicing) { D d; d.a = n; A a = d; a = d; A *p = &a; return p->f(); }
TEST(downcast) { D d; C *c = n & 1 ? &d : nullptr; D *back = static_cast<D *>(c); return mix(back == &d, back == nullptr, static_cast<D &>(*(C *)&d).d); }
TEST(covariant) { C c; D d; C *p = n & 1 ? &c : &d; return mix(p->self() == p, p->self()->h(), d.self()->d); }
TEST(virtual_method_pointer) { D d; C c; long (C::*f)() const = &C::h; long (D::*g)() const = f; return mix(((n & 1 ? c : d).*f)(), (d.*g)(), f == &C::h); }
struct Result { long v[3]; };
struct Maker { FN virtual Result make(Result r) = 0; };
struct RealMaker : A, Maker { FN Result make(Result r) override { return {{r.v[2], a}}; } };
TEST(thunk_with_objects) { RealMaker m; Maker &r = m; Result x = r.make({{1, 2, n}}); return mix(x.v[0], x.v[1]); }
struct Base { Log &l; FN Base(Log &g) : l(g) { say(); } FN virtual ~Base() { say(); } FN virtual void say() { l.put(1); } };
struct Derived : C, Base { FN Derived(Log &g) : Base(g) { say(); } FN ~Derived() { say(); } FN void say() override { l.put(2); } };
TEST(dispatch_during_construction) LOGGED(Derived d(l))
TEST(virtual_destructor) LOGGED(Base *b = n & 1 ? new Derived(l) : new Base(l); delete b)
TEST(explicit_virtual_destruction) LOGGED(alignas(Derived) char room[sizeof(Derived)]; Base *b = new (room) Derived(l); b->~Base())
struct Left : virtual Base { int x = 5; FN Left(Log &g) : Base(g) { say(); } FN ~Left() { say(); } FN void say() override { l.put(x); } };
struct Right : virtual Base { int y = 6; FN Right(Log &g) : Base(g) { say(); l.put(y); } FN ~Right() { say(); } };
struct Join : Left, Right { FN Join(Log &g) : Base(g), Left(g), Right(g) { static_cast<Right *>(this)->say(); } };
struct Beyond : C, Join { FN Beyond(Log &g) : Base(g), Join(g) { say(); } FN void say() override { l.put(c); } };
TEST(diamond) LOGGED(Join j(l))
TEST(below_diamond) LOGGED(Right *r = n & 1 ? (Right *)new Beyond(l) : new Right(l); r->say(); delete r)
struct Data { int v = 1; };
struct P : virtual Data { int p = 2; };
struct Q : virtual Data { int q = 3; };
struct R : P, Q { int r = 4; };
TEST(virtual_data) { R r; Q q; Q *p = n & 1 ? &r : n & 2 ? &q : nullptr; Data *d = p; if (d) d->v = n; return mix(r.v, q.v, !d, sizeof r); }
TEST(virtual_base_copies) { R a; a.v = n; a.q = 7; R b = a, c; c = b; Q q = a; return mix(b.v, c.v, c.q, q.v); }
struct Interface { FN virtual int id() { return 1; } };
struct UsesA : virtual Interface { int a = 2; FN virtual int more() { return id() + a; } };
struct UsesB : virtual Interface { int b = 3; FN int id() override { return b; } };
struct UsesBoth : UsesA, UsesB {};
TEST(shared_vptr) { UsesBoth u; UsesA a; UsesB *b = &u; Interface *i = n & 1 ? (Interface *)b : &a; return mix(i->id(), u.more(), b->id(), sizeof u); }
struct First : Interface { FN int id() override { return 7; } };
struct Second : Interface {};
struct Repeats : First, Second {};
TEST(repeated_base) { Repeats r; Interface *i = n & 1 ? (Interface *)(First *)&r : (Second *)&r; return i->id(); }
struct Watcher { Data *seen; FN Watcher(Data *d) : seen(d) {} };
struct Watched : virtual Data, Watcher { FN Watched() : Watcher(this) {} };
TEST(virtual_base_in_initialiser) { Watched w; w.v = n; return w.seen->v; }
struct alignas(256) Page : A { char c = 1; };
struct alignas(64) Asks { FN static void *operator new(size_t, std::align_val_t a) { return ::operator new(size_t(a), std::align_val_t(512)); } FN static void operator delete(void *p, std::align_val_t) { ::operator delete(p, std::align_val_t(512)); } };
TEST(over_aligned_heap) { A *p = new Page; Page *q = new (std::nothrow) Page[n & 3]; Asks *a = new Asks; long long r = mix((size_t)p % 256, (size_t)q % 256, (size_t)a % 512); delete p; delete[] q; delete a; return r; }
