// When objects are made, copied, moved and destroyed.
namespace reverse_order {
TEST { Noisy a(see, 1); { Noisy b(see, 2), c(see, 3); } Noisy d[2] = {{see, 4}, {see, 5}}; }
}
namespace full_expressions {
HD int id(const Noisy &n) { return n.id; }
TEST { see(id(Noisy(see, 1))); Noisy(see, 2), see(0); int v = Noisy(see, 3).id; see(v); if (Noisy(see, 4).id) see(9); }
}
namespace conditional_temporaries {
TEST { see(one ? Noisy(see, 1).id : Noisy(see, 2).id); see(!one && Noisy(see, 3).id); see(one && Noisy(see, 4).id); for (int i = 0; i < 2; i++) see(i && Noisy(see, 5).id); }
}
namespace extension {
struct Holder { const Noisy &r; };
TEST { const Noisy &a = Noisy(see, 1); Noisy &&b = Noisy(see, 2); const int &c = Noisy(see, 3).id; Holder h{Noisy(see, 4)}; const Noisy &d = static_cast<const Noisy &>(Noisy(see, 5)); see(0); }
}
namespace no_extension_through_calls {
HD const Noisy &pass(const Noisy &n) { return n; }
TEST { const Noisy &a = pass(Noisy(see, 1)); see(0); }
}
namespace extension_of_a_base {
struct D : Noisy { Noisy more; HD D(Log &see) : Noisy(see, 1), more(see, 2) {} };
TEST { { const Noisy &base = D(see); see(0); } const Noisy &either = one ? Noisy(see, 3) : Noisy(see, 4); see(0); }
}
namespace guaranteed_elision {
HD Noisy make(Log &see) { return Noisy(see, 1); } HD Noisy again(Log &see) { return make(see); } struct Fixed { int v; HD Fixed(int n) : v(n) {} Fixed(Fixed &&) = delete; }; HD Fixed fixed() { return 3; }
TEST { Noisy a = again(see), b = Noisy(Noisy(see, 2)), c{make(see)}; Fixed f = fixed(); see(f.v); }
}
namespace returned_parameters_move {
HD Noisy pass(Noisy n) { return n; } HD Noisy copy(Noisy &n) { return n; }
TEST { Noisy a = pass(Noisy(see, 1)); Noisy b = copy(a); }
}
namespace named_return_value {
HD Noisy make(Log &see) { Noisy n(see, 1); n.id++; return n; }
TEST { Noisy a = make(see); see(a.id); }
}
namespace returned_local_moves {
HD Noisy pick(Log &see, int which) { Noisy a(see, 1), b(see, 2); if (which) return a; return (b); } struct Wrap { Noisy n; HD Wrap(Noisy &&from) : n(std::move(from)) {} }; HD Wrap wrap(Log &see) { Noisy n(see, 3); return n; }
TEST { pick(see, one); pick(see, 0); wrap(see); }
}
namespace by_value_parameters {
HD void take(Noisy n) { (*n.log)(0); }
TEST { Noisy a(see, 1); take(a); take(std::move(a)); take({see, 2}); }
}
namespace members_and_bases {
struct A { Noisy n; HD A(Log &see) : n(see, 1) {} }; struct B { Noisy n; HD B(Log &see) : n(see, 2) {} }; struct D : A, B { Noisy x, y; HD D(Log &see) : y(see, 4), x(see, 3), B(see), A(see) { see(0); } HD ~D() { (*x.log)(9); } };
TEST { D d(see); }
}
namespace implicit_copies {
struct S { Noisy a; int plain; Noisy b[2]; };
TEST { S s{{see, 1}, 5, {{see, 2}, {see, 3}}}; S c = s; S m = std::move(s); c = m; m = std::move(c); see(m.plain); }
}
namespace destructor_suppresses_move {
struct S { Noisy n; HD ~S() {} }; struct Constant { const Noisy n; };
TEST { S a{{see, 1}}; S b = std::move(a); Constant c{{see, 2}}; Constant d = std::move(c); }
}
namespace leaving_loops {
TEST { for (Noisy i(see, 1); i.id < 4; i.id++) { Noisy body(see, 7); if (i.id == 1) continue; if (i.id == 2 * one) break; } see(0); }
}
namespace early_returns {
HD int f(Log &see, int n) { Noisy a(see, 1); if (n) { Noisy b(see, 2); return b.id; } Noisy c(see, 3); return Noisy(see, 4).id; }
TEST { see(f(see, one)); see(f(see, 0)); }
}
namespace jumps {
TEST { int n = 0; again: { Noisy a(see, n); if (++n < 2 * one) goto again; { Noisy b(see, 5); goto out; } } out: see(n); }
}
namespace condition_variables {
struct Flag : Noisy { using Noisy::Noisy; HD explicit operator bool() const { return id < 3; } };
TEST { int n = one; while (Flag f{see, n}) n++; if (Flag f{see, 7}) see(1); else see(f.id); if (Noisy a(see, 8); a.id) see(2); switch (Noisy b(see, 9); b.id) { case 9: see(3); } }
}
namespace switches {
TEST { for (int i = 0; i < 3; i++) switch (i * one) { case 0: { Noisy a(see, 1); break; } case 1: { Noisy b(see, 2); continue; } default: Noisy c(see, 3); } }
}
namespace range_temporaries {
struct R { Noisy n; int a[2]; HD const int *begin() const { return a; } HD const int *end() const { return a + 2; } };
TEST { for (int v : R{{see, 1}, {5, 6}}) see(v); see(0); }
}
namespace default_argument_temporaries {
struct T { int v; HD T() : v(3) {} HD ~T() { v = 0; } }; HD int f(const T &t = T()) { return t.v; }
TEST { see(f(), f()); }
}
namespace slicing {
struct D : Noisy { int extra; HD D(Log &see) : Noisy(see, 1), extra(2) {} };
TEST { D d(see); Noisy n = d; n = d; Noisy m = D(see); }
}
namespace discarded_results {
HD Noisy make(Log &see, int n) { return {see, n}; }
TEST { make(see, 1); (void)make(see, 2); one ? make(see, 3) : make(see, 4); see(sizeof make(see, 5)); }
}
namespace conditional_copies {
TEST { Noisy a(see, 1); Noisy b = one ? a : Noisy(see, 2); Noisy c = !one ? a : Noisy(see, 3); }
}
namespace virtual_base_order {
struct V { Noisy n; HD V(Log &see, int id) : n(see, id) {} }; struct L : virtual V { Noisy n; HD L(Log &see) : V(see, 8), n(see, 2) {} }; struct R : virtual V { Noisy n; HD R(Log &see) : V(see, 9), n(see, 3) {} }; struct D : L, R { HD D(Log &see) : V(see, 1), L(see), R(see) {} };
TEST { { D d(see); } L l(see); }
}
namespace union_members {
union U { Noisy n; int i; HD U() : i(0) {} HD ~U() {} };
TEST { U u; new (&u.n) Noisy(see, 1); u.n.~Noisy(); see(0); }
}
namespace conversion_temporaries {
struct From { Log *log; HD operator Noisy() const { return {*log, 1}; } }; HD void take(const Noisy &) {}
TEST { From f{&see}; take(f); Noisy a = f; const Noisy &r = f; see(0); }
}
namespace address_is_stable {
struct Self { Self *self; HD Self() : self(this) {} HD Self(const Self &) : self(this) {} }; HD Self make() { return Self(); } HD bool check(Self s) { return s.self == &s; }
TEST { Self s = make(); see(s.self == &s, check(make()), check(s)); }
}
