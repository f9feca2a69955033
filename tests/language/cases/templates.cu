// Templates and lambdas.
#include <type_traits>
#include <utility>

#include "../harness.h"

template <class T> FN T larger(T a, T b) { return a < b ? b : a; }
TEST(deduction) { return mix(larger(n, 3), larger<double>(n, 2.5) * 2, larger('a', char(n + 90))); }
template <class T> FN int kind(T) { return 1; } template <class T> FN int kind(T *) { return 2; } template <class T> FN int kind(const T *) { return 3; } FN int kind(long) { return 4; }
template <> FN int kind<char>(char) { return 5; }
TEST(partial_ordering) { const int c = n; return mix(kind(n), kind(&n), kind(&c), kind(1l), kind('c'), kind<long>(1)); }
template <class T, int N> FN int count(T (&)[N]) { return N; }
TEST(array_bounds) { int a[7]; return mix(count(a), count("abc")); }
template <class T> FN int category(T &&) { return std::is_lvalue_reference<T>::value + 2 * std::is_const<std::remove_reference_t<T>>::value; }
TEST(forwarding) { const int c = 1; return mix(category(n), category(c), category(n + 1), category(std::move(c))); }
template <class T, int N = 2> struct Vec { T v[N]; FN T sum() const { T s{}; for (T x : v) s += x; return s; } template <class U> FN Vec<U, N> as() const; };
template <class T, int N> template <class U> FN Vec<U, N> Vec<T, N>::as() const { Vec<U, N> r; for (int i = 0; i < N; i++) r.v[i] = U(v[i]); return r; }
TEST(class_template) { return Vec<int>{n, 1}.sum(); }
TEST(member_template) { return Vec<float, 3>{n * .5f, 1.5f, 2.5f}.as<int>().sum(); }
template <class T> struct Trait { enum { v = 0 }; }; template <class T> struct Trait<T *> { enum { v = 1 + Trait<T>::v }; }; template <class T, int N> struct Trait<Vec<T, N>> { enum { v = 10 * N }; };
template <class R, class... A> struct Trait<R(A...)> { enum { v = 100 * sizeof...(A) }; }; template <> struct Trait<void> { enum { v = -1 }; };
TEST(specialisations) { return mix(Trait<int **>::v, Trait<Vec<int, 3> *>::v, Trait<int (*)(char, char)>::v, Trait<void>::v); }
template <int N> struct Fib { static constexpr long v = Fib<N - 1>::v + Fib<N - 2>::v; }; template <> struct Fib<1> { static constexpr long v = 1; }; template <> struct Fib<0> { static constexpr long v = 0; };
TEST(recursive_classes) { return Fib<50>::v + n; }
template <class T> constexpr T half = T(1) / 2; template <class T> constexpr int rank = 0; template <class T> constexpr int rank<T[]> = 1;
TEST(variable_templates) { return mix(half<double> * n * 2, half<int>, rank<int[]>); }
template <class T> using Trio = Vec<T, 3>;
template <class T> FN T last(Trio<T> t) { return t.v[2]; }
TEST(alias_templates) { return last(Trio<short>{1, 2, short(n)}); }
template <template <class, int> class C, class T> FN int total(T x) { return C<T, 2>{x, x}.sum(); }
TEST(template_template) { return total<Vec>(n); }
template <auto V> FN long long valued() { return V * sizeof(V); }
TEST(auto_parameter) { return mix(valued<'a'>(), valued<-3l>(), valued<true>()); }
FN int thrice(int x) { return 3 * x; }
struct Pair { int a, b; FN int sum() { return a + b; } };
template <int (*F)(int), int Pair::*M, int (Pair::*G)()> FN int through(Pair p) { return F(p.*M) + (p.*G)(); }
TEST(address_parameters) { return through<thrice, &Pair::b, &Pair::sum>({1, n}); }
template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0> FN int only(T) { return 1; } template <class T> FN std::enable_if_t<!std::is_integral<T>::value, int> only(T) { return 2; }
TEST(enable_if) { return mix(only(n), only(1.0)); }
template <class T> FN auto summed(T t, int) -> decltype(t.sum()) { return t.sum(); } template <class T> FN int summed(T, long) { return -1; }
TEST(expression_sfinae) { return mix(summed(Pair{n, 1}, 0), summed(n, 0)); }
template <class T, class = void> struct HasType : std::false_type {}; template <class T> struct HasType<T, std::void_t<typename T::type>> : std::true_type {};
TEST(detection) { return mix(HasType<int>::value, HasType<std::true_type>()); }
template <class... T> FN long long folds(T... v) { return mix((v + ... + 0), (100 - ... - v), (v - ... - 1), (... && v), sizeof...(v)); }
TEST(folds) { return mix(folds(), folds(n), folds(n, 2l, 'c')); }
template <class... T> FN long long ordered(Log &l, T... v) { (l.put(v), ...); int a[] = {l.put(v * 2)...}; return a[0]; }
TEST(pack_order) { Log l; ordered(l, 1, n, 3); return l.state; }
template <class... T> FN long long nested_packs(T... v) { return mix(mix(v, v...)...); }
TEST(nested_packs) { return nested_packs(n, 2, 3); }
template <size_t... I> FN long long squares(int n, std::index_sequence<I...>) { return mix((n + I * I)...); }
TEST(index_sequences) { return squares(n, std::make_index_sequence<7>()); }
template <int K> struct Part { int v = K; };
template <int... K> struct Whole : Part<K>... { FN Whole(int n) : Part<K>{n * K}... {} FN int sum() { return (Part<K>::v + ...); } };
TEST(base_packs) { return Whole<1, 2, 5>(n).sum(); }
template <class T> FN auto branch(T v) { if constexpr (std::is_pointer_v<T>) return *v; else if constexpr (sizeof(T) == 1) return 1.5; else return v.a; }
TEST(if_constexpr) { return mix(branch(&n), branch('c') * 2, branch(Pair{n})); }
template <class T> FN decltype(auto) same(T &v) { return (v); }
TEST(decltype_auto) { int v = n; same(v)++; decltype(v) w = v; decltype((v)) r = v; r++; return mix(v, w); }
template <class T> struct Box { T v; FN Box(T x) : v(x) {} }; Box(char) -> Box<long>;
TEST(class_deduction) { Box a(n); Box b{'c'}; Box c = a; return mix(sizeof a, sizeof b, c.v); }
template <class D> struct Crtp { FN int run() { return static_cast<D *>(this)->step() + 1; } };
struct Impl : Crtp<Impl> { int v; FN int step() { return v * 2; } };
TEST(crtp) { Impl i; i.v = n; return i.run(); }
FN int outer_name() { return 1; }
template <class T> struct Shadow { FN int outer_name() { return 2; } };
template <class T> struct Looks : Shadow<T> { FN int f() { return outer_name() * 10 + this->outer_name(); } };
TEST(dependent_base) { return Looks<int>().f(); }
FN int bound(long) { return 1; }
template <class T> FN int early(T t) { return bound(0) * 10 + late(t); }
FN int bound(int) { return 2; }
FN int late(Pair p) { return p.a; }
TEST(two_phase) { return early(Pair{n}); }
template <class T> struct Befriends { T v; FN friend T operator*(Befriends a, Befriends b) { return a.v * b.v; } template <class U> FN operator Box<U>() const { return U(v); } };
TEST(hidden_friends) { Befriends<int> b{n}; Box<char> c = b; return mix(b * b, c.v); }
template <class L, class R> struct Sum { L l; R r; FN int operator[](int i) const { return l[i] + r[i]; } };
struct Leaf { const int *p; FN int operator[](int i) const { return p[i]; } };
template <class L> FN Sum<L, Leaf> operator+(L l, Leaf r) { return {l, r}; }
TEST(expression_templates) { int a[] = {1, n}; Leaf x{a}; return (x + x + x)[n & 1]; }
template <class T> struct Nest { template <class U> struct In { using type = U; FN static int f() { return sizeof(T) * 10 + sizeof(U); } }; };
template <class T> FN int dependent_names() { typename Nest<T>::template In<short>::type v = Nest<T>::template In<char>::f(); return v; }
TEST(dependent_names) { return dependent_names<long>(); }
template <class T, class U = T *, int N = sizeof(U)> FN int defaults(T) { return N; }
TEST(default_template_arguments) { return mix(defaults(n), defaults<int, char>(n)); }
TEST(template_address) { long (*f)(long, long) = larger; auto g = &larger<int>; return mix(f(n, 1), g(n, 2)); }

TEST(captures) { int a = n, b = 2; auto f = [a, &b] { return b += a; }; a = 0; f(); f(); return b; }
TEST(capture_defaults) { int a = n, b = 1; [&] { a++; }(); auto f = [=, &b] { b = a; }; a = 99; f(); return mix(b, sizeof f); }
TEST(mutable_lambda) { auto f = [n]() mutable { return ++n; }; f(); auto g = f; f(); return mix(f(), g(), n); }
TEST(init_captures) { int a = 1; auto f = [b = n * 2, &c = a] { return c += b; }; f(); return a; }
TEST(generic_lambda) { auto f = [n](auto x, auto... r) { return x * n + sizeof...(r); }; return mix(f(2l), f(1l, 1, 2)); }
TEST(nested_lambdas) { int a = 1; auto f = [&](int x) { return [=, &a](int y) { return a += x * y + n; }; }; f(2)(3); return f(1)(1); }
TEST(captured_array) { int a[3] = {1, n, 3}; auto f = [a](int i) { return a[i]; }; a[1] = 0; return f(n & 1); }
TEST(captured_reference) { int a = n, &r = a; auto f = [r] { return r; }; auto g = [&r] { return r; }; a++; return mix(f(), g()); }
TEST(uncaptured_constant) { constexpr int k = 5; const int j = 6; return [](int x) { int a[k] = {}; return x * k + j + a[1]; }(n); }
struct Captures { int v; FN auto by_pointer() { return [this] { return v; }; } FN auto by_copy() { return [*this] { return v; }; } };
TEST(captured_this) { Captures c{n}; auto f = c.by_pointer(); auto g = c.by_copy(); c.v++; return mix(f(), g()); }
TEST(lambda_to_pointer) { int (*f)(int) = [](int x) { return x + 1; }; int (*g)(int) = [](auto x) { return x * 2; }; return (n & 1 ? f : g)(n); }
TEST(recursive_lambda) { auto f = [](auto self, int k) -> int { return k < 2 ? 1 : k * self(self, k - 1); }; return f(f, n % 5); }
template <class... T> FN long long captured_pack(T... v) { return [v...] { return mix(v...); }() + [&] { return (v + ...); }(); }
TEST(captured_pack) { return captured_pack(n, 2, 'c'); }
template <class... F> struct Overloaded : F... { using F::operator()...; }; template <class... F> Overloaded(F...) -> Overloaded<F...>;
TEST(overloaded_lambdas) { Overloaded o{[n](int) { return n; }, [](double) { return -1; }}; return mix(o(1), o(1.0)); }
TEST(lambda_reference_result) { int a = 0; [&]() -> int & { return a; }() = n; return a; }
template <int N, class F> FN void repeat(F f) { if constexpr (N > 0) { repeat<N - 1>(f); f(std::integral_constant<int, N>()); } }
TEST(static_loop) { Log l; repeat<4>([&](auto i) { char a[i]; l.put(sizeof a * n + decltype(i)::value); }); return l.state; }
