// Lambdas and their captures.
namespace by_copy_and_reference {
TEST { int a = one, b = 2; auto f = [a, &b] { return a + b++; }; a = 100; b = 10; see(f()); see(b, sizeof f); }
}
namespace defaults {
TEST { int a = one, b = 2, unused[9]; auto c = [=] { return a + b; }; auto r = [&] { a += b; }; auto m = [=, &a] { a += b; }; auto n = [&, b] { a += b; }; b = 50; r(); m(); n(); see(c(), a, sizeof c); }
}
namespace mutable_state {
TEST { int n = one; auto f = [n]() mutable { return n++; }; f(); auto g = f; f(); see(f()); see(g(), n); }
}
namespace init_captures {
TEST { int x = one; auto f = [y = x + 1, &r = x, x = 7.5, z{3}, w(4l)] { r += y; return x + z + w; }; see(f()); see(x); }
}
namespace captured_objects {
TEST { Noisy n(see, 1); { auto c = [n] { return n.id; }; auto m = [k = std::move(n)] { return k.id; }; auto again = c; see(c(), m(), again()); } see(0); }
}
namespace captured_arrays {
TEST { int a[3] = {1, 2, 3}; auto c = [a](int i) { return a[i] + int(sizeof a); }; auto r = [&a](int i) { return a[i]; }; a[1] = 9; see(c(one), r(one)); Noisy n[2] = {{see, 1}, {see, 2}}; [n] {}(); }
}
namespace captured_references {
HD auto keep(int &r) { return [&r] { return ++r; }; } HD auto copy(int &r) { return [r] { return r; }; }
TEST { int n = one; auto k = keep(n); auto c = copy(n); k(); see(n, c()); }
}
namespace this_captures {
struct S { int v; HD int get() const { return v; } HD auto a() { return [this] { return ++v; }; } HD auto b() { return [=] { return get() + this->v; }; } HD auto c() { return [*this] { return get(); }; } HD auto d() { return [*this]() mutable { return ++v; }; } HD auto e() { return [] { return s(); }; } HD static int s() { return 8; } };
TEST { S s{one}; auto a = s.a(); auto b = s.b(); auto c = s.c(); auto d = s.d(); see(a()); see(b(), c()); see(d()); see(s.v, s.e()()); }
}
namespace nested {
TEST { int a = one; auto f = [=](int b) mutable { return [&](int c) { return [=] { return a * 100 + b * 10 + c; }(); }(++a); }; see(f(5)); see(a); }
}
namespace nested_this {
struct S { int v; HD int f() { return [&] { return [=] { return [this] { return v++; }(); }(); }(); } HD int g() { return [*this]() mutable { return [&] { return v += 10; }(); }(); } };
TEST { S s{one}; see(s.f()); see(s.g()); see(s.v); }
}
namespace constants_need_no_capture {
TEST { const int n = 3; constexpr float f = 1.5f; auto l = [] { int a[n] = {}; return sizeof a + n * f; }; auto d = [=] { return n + 1; }; see(l(), d(), sizeof d, [](int c) { return c ? n : n + 1; }(one)); }
}
namespace constants_whose_address_matters {
TEST { const int n = 3; see([&] { return &n; }() == &n, [=] { return &n; }() != &n, [&] { return std::max(n, one); }(), [n] { return *&n; }()); }
}
namespace constant_objects {
struct Shape { int rows, columns; }; template <int N> HD int get() { return N; }
TEST { constexpr Shape shape{2, 3}; constexpr int table[] = {4, 5}; see([&] { return get<shape.rows>() + table[one] + shape.columns; }(), [=](auto i) { return get<table[0]>() + table[i]; }(one)); }
}
namespace result_types {
TEST { int n = 0; see(code<decltype(n)>, [] { return 1u; }() - 2, [](int x) -> float { return x; }(3) / 2); auto r = [&]() -> int & { return n; }; r() = 4; auto v = [] {}; auto d = [&]() -> decltype(auto) { return (n); }; auto a = [&]() -> auto && { return n; }; see(n, TYPE(v()), TYPE(d()), TYPE(a())); }
}
namespace constness_of_captures {
HD int f(int &) { return 1; } HD int f(const int &) { return 2; }
TEST { int n = 0; see([=] { return f(n); }(), [=]() mutable { return f(n); }(), [&] { return f(n); }(), [=] { return [&] { return f(n); }(); }(), [n] { return TYPE(n) * 100000 + TYPE((n)); }()); }
}
namespace generic {
TEST { int k = one; auto f = [k](auto a, auto &&b) { return a * b + k; }; auto s = [](auto... v) { return (0 + ... + v); }; see(f(2, 3), f(1.5, k), s(), s(1, 2l, 3.5), TYPE(f('a', 1.f))); }
}
namespace generic_default_captures {
struct S { int v; HD int m(int n) { return v + n; } HD int f(int x) { return [&](auto n) { return m(n) + v + x; }(2); } };
TEST { int a = one, b = 2; Noisy unused(see, 1); auto f = [=](auto b) { return a + b; }; auto g = [&](auto x) { return [&](auto y) { return a += x * y; }(3); }; see(f(10), S{5}.f(100)); g(2); see(a); }
}
namespace generic_shadowing {
TEST { Noisy n(see, 1); auto f = [=](auto x) { int n = x; return n + one; }; see(f(2)); }
}
namespace recursion {
TEST { auto fact = [](auto self, int n) -> int { return n < 2 ? 1 : n * self(self, n - 1); }; see(fact(fact, 5 * one)); }
}
namespace function_pointers {
HD int apply(int (*f)(int), int n) { return f(n); }
TEST { int (*p)(int) = [](int n) { return n + 1; }; auto q = +[](int n) { return n * 2; }; float (*g)(float) = [](auto x) { return x / 2; }; see(p(one), q(4), g(3), apply([](int n) { return -n; }, 3), (one ? p : q)(7)); }
}
namespace captured_packs {
template <class... T> HD int f(T... v) { auto c = [v...] { return (v + ...); }; auto r = [&] { ((v *= 2), ...); }; r(); return c() * 100 + [=] { return (v + ...); }(); } template <class... T> HD int each(T... v) { return ([&] { return v * v; }() + ...); }
TEST { see(f(one, 2, 3), each(one, 2, 3)); }
}
namespace overload_sets {
template <class... F> struct Overloaded : F... { using F::operator()...; }; template <class... F> HD Overloaded(F...) -> Overloaded<F...>;
TEST { Overloaded o{[](int) { return 1; }, [=](float) { return one + 1; }, [](auto *) { return 3; }}; see(o(1), o(1.f), o(&one)); }
}
namespace in_constant_expressions {
constexpr HD int twice(int n) { auto add = [n](int m) { return n + m; }; return add(n); }
TEST { constexpr auto square = [](int n) { return n * n; }; constexpr int a = square(4), b = twice(3); int arr[square(2)]; see(a, b, sizeof arr, square(one)); }
}
namespace compile_time_loops {
template <class F, int... I> HD void repeat(F f, std::integer_sequence<int, I...>) { (f(std::integral_constant<int, I>()), ...); }
TEST { int sum = 0; repeat([&](auto i) { constexpr int n = i; if constexpr (decltype(i)::value % 2) sum += n * 10; else sum += sizeof(char[i + 1]); }, std::make_integer_sequence<int, 4>()); see(sum); }
}
namespace default_parameters {
TEST { auto f = [](int a, int b = 4) noexcept { return a * b; }; see(f(2), f(2, 3), noexcept(f(1)), f.operator()(1)); }
}
namespace currying {
TEST { auto add = [](auto a) { return [=](auto b) { return [=](auto c) { return a + b + c; }; }; }; see(add(one)(2.5)(3l)); }
}
namespace distinct_types {
template <class T> HD auto make() { return [] { return sizeof(T); }; }
TEST { auto a = [] {}; auto b = [] {}; auto c = a; see(std::is_same_v<decltype(a), decltype(b)>, std::is_same_v<decltype(a), decltype(c)>, std::is_empty_v<decltype(a)>, std::is_copy_assignable_v<decltype(a)>, make<char>()(), make<long>()()); }
}
namespace in_member_initializers {
struct S { int a = 2; int b = [this] { return a * 3; }(); int c; HD S(int n) : c([&] { return n + b; }()) {} };
TEST { see(S(one).c); }
}
namespace captured_bindings {
TEST { auto [a, b] = std::pair<int, int>(one, 2); auto f = [a = a, &b = b] { return b += a; }; f(); see(b); }
}
namespace loop_variables {
TEST { int sum = 0; for (int i = 0; i < 3; i++) [&, i] { for (int j = 0; j <= i; j++) sum += j; if (i == one) return; sum *= 2; }(); see(sum); }
}
