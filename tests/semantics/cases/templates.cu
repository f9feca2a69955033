// Deduction, specialisation, substitution failure and packs.
namespace deduced_forms {
template <class T> HD long long value(T) { return code<T>; } template <class T> HD long long lvalue(T &) { return code<T>; } template <class T> HD long long constant(const T &) { return code<T>; } template <class T> HD long long forward(T &&) { return code<T>; } template <class T> HD long long pointer(const T *) { return code<T>; }
TEST { const int c = 0; int a[2]; see(value(c), value(a), value("a"), lvalue(c), lvalue(a), constant(a), constant(1), forward(one), forward(c), forward(1), forward(a), pointer(a), pointer(&c)); }
}
namespace deduced_from_compound_types {
template <class T, size_t N, size_t M> HD int shape(T (&)[N][M]) { return N * 10 + M; } template <class R, class... A> HD int arity(R (*)(A...)) { return sizeof(R) * 10 + sizeof...(A); } template <class C, class M> HD int member(M C::*) { return sizeof(C) * 10 + sizeof(M); } HD short f(int, char) { return 0; } struct S { char c; int i; }; template <class T, int N> HD int list(const T (&)[N]) { return N; } template <class T> HD int items(std::initializer_list<T>) { return sizeof(T); }
TEST { char m[2][3]; see(shape(m), arity(f), member(&S::c), list({1, 2, 3}), items({1., 2.})); }
}
namespace deduced_from_bases {
template <class T, int N> struct B {}; struct D : B<short, 7> {}; template <class T, int N> HD int f(const B<T, N> &) { return sizeof(T) * N; } template <int N, class T> HD int g(B<T, N> *) { return N; }
TEST { D d; see(f(d), g(&d)); }
}
namespace non_deduced_contexts {
template <class T> struct Id { using type = T; }; template <class T> HD T f(T a, typename Id<T>::type b) { return a + b; } template <class R, class T = R> HD R g(T v = T(2)) { return R(v); }
TEST { see(f(1, 2.9), f(1.5, 2), g<float>(), g<int>(3.5), g<int, char>(300 - 200)); }
}
namespace partial_specialisation {
template <class T, class U = int> struct S { enum { v = 0 }; }; template <class T> struct S<T, T> { enum { v = 1 }; }; template <class T, class U> struct S<T *, U> { enum { v = 2 }; }; template <class T> struct S<T *, T *> { enum { v = 3 }; }; template <> struct S<char> { enum { v = 4 }; }; template <class T, size_t N> struct S<T[N]> { enum { v = N }; }; template <class R, class... A> struct S<R(A...)> { enum { v = 10 + sizeof...(A) }; };
TEST { see(S<float>::v, S<int>::v, S<int *>::v, S<int *, int *>::v, S<char>::v, S<int[7]>::v, S<void(int, int)>::v); }
}
namespace function_specialisation {
template <class T> HD int f(T) { return 1; } template <> HD int f(int *) { return 2; } template <class T> HD int f(T *) { return 3; } template <> HD int f<char>(char *) { return 4; } template <class T> struct S { HD int m() { return 5; } static const int n; }; template <> HD int S<int>::m() { return 6; } template <class T> const int S<T>::n = sizeof(T);
TEST { char c; see(f(1), f(&one), f(&c), f<int *>(&one), S<char>().m(), S<int>().m(), +S<long>::n); }
}
namespace partial_ordering {
template <class T, class U> HD int f(T, U) { return 1; } template <class T> HD int f(T, T) { return 2; } template <class... T> HD int g(T...) { return 3; } template <class T, class... R> HD int g(T, R...) { return 4; } template <class T> HD int g(T) { return 5; } template <class T> HD int h(T &) { return 6; } template <class T> HD int h(T &&) { return 7; } template <class T> HD int h(const T &) { return 8; } template <class T> struct B {}; template <class T> HD int k(T) { return 9; } template <class T> HD int k(B<T>) { return 10; }
TEST { const int c = 0; see(f(1, 1.), f(1, 1), g(), g(1), g(1, 2), h(one), h(1), h(c), k(B<int>())); }
}
namespace ordering_of_operators {
template <class T> struct V { template <class U> HD int operator*(U) const { return 1; } }; template <class T, class U> HD int operator*(const V<T> &, V<U>) { return 2; }
TEST { V<int> v; see(v * 1, v * v); }
}
namespace enable_if_forms {
template <class T> HD std::enable_if_t<std::is_integral_v<T>, int> f(T) { return 1; } template <class T> HD std::enable_if_t<!std::is_integral_v<T>, int> f(T) { return 2; } template <class T, std::enable_if_t<(sizeof(T) > 2), int> = 0> HD int g(T) { return 3; } template <class T, std::enable_if_t<sizeof(T) <= 2, int> = 0> HD int g(T) { return 4; } template <class T> HD int h(T, typename std::enable_if<std::is_pointer<T>::value>::type * = 0) { return 5; } HD int h(...) { return 6; }
TEST { see(f(1), f(1.), g(1), g('a'), h(&one), h(1)); }
}
namespace detection_idiom {
template <class, class = void> struct HasType : std::false_type {}; template <class T> struct HasType<T, std::void_t<typename T::type>> : std::true_type {}; template <class, class = void> constexpr bool adds = false; template <class T> constexpr bool adds<T, std::void_t<decltype(std::declval<T>() + std::declval<T>())>> = true; template <class T, size_t = sizeof(T)> HD int complete(T *) { return 1; } HD int complete(...) { return 0; } struct Open;
TEST { see(+HasType<int>::value, +HasType<std::true_type>::value, +adds<int>, +adds<int *>, +adds<Log>, complete(&one), complete((Open *)0)); }
}
namespace invalid_types_fail_quietly {
template <class T> HD int a(T (*)[1]) { return 1; } template <class T> HD int a(...) { return 0; } template <class T> HD int m(int T::*) { return 1; } template <class T> HD int m(...) { return 0; } template <int N> HD int n(char (*)[N]) { return 1; } template <int N> HD int n(...) { return 0; } template <class T> HD int p(T *) { return 1; } template <class T> HD int p(...) { return 0; }
TEST { see(a<int>(0), a<void>(0), a<int &>(0), m<Log>(0), m<int>(0), n<1>(0), n<-1>(0), n<0>(0), p<int &>(0)); }
}
namespace folds {
template <class... T> HD void all(Log &see, T... v) { see((v - ...), (... - v), (100 - ... - v), (v - ... - 100), (... && v), ((v > 1) || ...), (v, ...)); } template <class... T> HD int none(T... v) { (v, ...); return (v && ...) * 10 + (v || ...); }
TEST { all(see, one, 2, 4); all(see, 5); see(none()); }
}
namespace pack_expansions {
template <class... T> struct List { static constexpr int size = sizeof...(T); }; template <class... T> HD int sum(T... v) { int all[] = {0, int(v)...}, s = 0; for (int x : all) s += x; return s; } template <class... T> HD int nested(T... v) { return sum(sum(v...) * v...); } template <class... A> struct Zip { template <class... B> HD static int with(B... b) { return sum(sizeof(A) * b...); } }; template <class... T> struct All : T... { HD All(T... t) : T(t)... {} }; struct X { int x; }; struct Y { int y; };
TEST { All<X, Y> a({1}, {2}); see(sum(), nested(1, 2, 3), Zip<char, int>::with(3, 5), a.x + a.y, +List<>::size); }
}
namespace explicit_pack_arguments {
template <class... T> HD int f(T...) { return (0 + ... + sizeof(T)); } template <int... N, class... T> HD int g(T...) { return sizeof...(N) * 10 + sizeof...(T); }
TEST { see(f<long>(1, 'a'), f<>(), g<1, 2>(1), g(1, 2, 3)); }
}
namespace recursive_packs {
template <class... T> struct Tuple {}; template <class H, class... R> struct Tuple<H, R...> : Tuple<R...> { H head; HD Tuple(H h, R... r) : Tuple<R...>{r...}, head(h) {} }; template <int I, class H, class... R> HD auto &at(Tuple<H, R...> &t) { if constexpr (I == 0) return t.head; else return at<I - 1>(static_cast<Tuple<R...> &>(t)); }
TEST { Tuple<int, float, char> t(1, 2.5f, 'c'); at<0>(t) += one; see(at<0>(t), at<1>(t), at<2>(t)); }
}
namespace template_template_parameters {
template <class T, class U = int> struct Two { T t; U u; }; template <class T> struct One { T t; }; template <template <class...> class C> HD int size() { return sizeof(C<long>); } template <template <class> class C, class T> HD int rebound(C<T>) { return sizeof(C<char>); } template <class T> using Alias = One<T[3]>;
TEST { see(size<One>(), size<Two>(), size<Alias>(), rebound(One<int>())); }
}
namespace value_parameters {
enum class E { a, b }; struct S { int m; HD int f() { return 8; } }; HD int g() { return 7; } template <auto V> HD long long type() { return TYPE(V); } template <int (*F)()> HD int call() { return F(); } template <int S::*M, int (S::*F)()> HD int use(S s) { return s.*M + (s.*F)(); } template <class T, T V> HD T get() { return V; } template <auto... V> HD int sum() { return (int(V) + ...); }
TEST { see(type<1>(), type<'a'>(), type<2ul>(), type<E::b>(), type<nullptr>(), call<g>(), call<&g>(), use<&S::m, &S::f>({1}), get<bool, true>(), get<unsigned char, 200>(), sum<1, 'a', true>()); }
}
namespace angle_brackets {
template <int N> struct I { static const int v = N; }; template <class T> struct W { using type = T; }; template <bool B> constexpr int flag = B;
TEST { int a = 1, b = 2; see(+I<(8 >> 1)>::v, +W<W<I<3>>>::type::type::v, +flag<(2 > 1)>, +flag<1 < 2>, a < b > 0, +I<I<2>::v << 1>::v, flag<true> >= 1, +W<::std::true_type>::type::value); }
}
namespace dependent_names {
struct S { using type = short; template <int N> HD static int f() { return N; } template <class T> struct In { static const int v = sizeof(T); }; static const int value = 3; }; template <class T> HD int g(T t) { typename T::type x = 2; int y = 4; return T::value * y + t.template f<5>() + T::template In<long>::v + x; }
TEST { see(g(S())); }
}
namespace two_phase_lookup {
HD int f(long) { return 1; } HD int h() { return 10; } struct Base { HD int h() { return 20; } }; template <class T> struct D : T { HD int a() { return h(); } HD int b() { return this->h(); } }; template <class T> HD int call(T t) { return f(t); } HD int f(int) { return 2; } struct Late {}; HD int f(Late) { return 3; }
TEST { see(call(1), call(Late()), D<Base>().a(), D<Base>().b()); }
}
namespace members_are_lazy {
template <class T> struct S { HD int good() { return 1; } HD int bad() { return T::missing; } struct Never { typename T::nothing n; }; HD int with(int n = T::absent) { return n; } };
TEST { see(S<int>().good(), S<int>().with(2)); }
}
namespace member_templates {
template <class T> struct S { T v; template <class U> HD S(const S<U> &o); HD S(T x) : v(x) {} template <class U> HD U as() const; template <class U> struct In; template <class U> static constexpr int both = sizeof(T) + sizeof(U); }; template <class T> template <class U> HD S<T>::S(const S<U> &o) : v(T(o.v) + 1) {} template <class T> template <class U> HD U S<T>::as() const { return U(v); } template <class T> template <class U> struct S<T>::In { T t; U u; };
TEST { S<float> f(2.5f); S<int> i = f; see(i.v, f.as<int>(), sizeof(S<char>::In<short>), +S<int>::both<char>); }
}
namespace alias_templates {
template <class T> using Pointer = T *; template <class T, int N> struct A {}; template <class T> using Three = A<T, 3>; template <class T> HD int f(Pointer<T>) { return sizeof(T); } template <class T> HD int g(Three<T>) { return sizeof(T); } template <class... T> using Common = std::common_type_t<T...>;
TEST { see(f(&one), g(A<short, 3>()), code<Common<char, long, float>>, code<const Pointer<int>>); }
}
namespace variable_templates {
template <class T> constexpr T pi = T(3.14159265358979); template <int N> constexpr int fib = fib<N - 1> + fib<N - 2>; template <> constexpr int fib<0> = 0; template <> constexpr int fib<1> = 1;
TEST { see(+pi<float>, +pi<int>, +fib<20>); }
}
namespace class_argument_deduction {
template <class T, class U = char> struct P { T t; HD P(T x) : t(x) {} HD P(T x, U) : t(x) {} }; template <class T> struct G { T t; }; template <class T> HD G(T) -> G<T>; HD G(char) -> G<long>; template <class T> struct L { HD L(std::initializer_list<T>) {} };
TEST { P a(1.5), c = a; P b{1, 2l}; G g{1.f}; G h{'a'}; L l{1, 2}; std::pair p(1, 2.); std::array arr{1, 2, 3}; see(TYPE(a.t), TYPE(b.t), TYPE(c.t), TYPE(g.t), TYPE(h.t), TYPE(p.second), arr.size(), P(2u).t); }
}
namespace compile_time_branches {
template <class T> HD auto f(T v) { if constexpr (std::is_pointer_v<T>) return *v; else if constexpr (sizeof(T) == 1) return 1.5; else return v.id; }
TEST { see(f(&one), f('a')); see(f(Noisy(see, 4))); }
}
namespace trailing_results {
template <class A, class B> HD auto add(A a, B b) -> decltype(a + b) { return a + b; } struct S { int v; template <class T> HD auto get(T t) const -> decltype(this->v * t) { return v * t; } HD auto &ref() { return v; } HD decltype(auto) copy() { return v; } }; HD auto count(int n) { if (n == 0) return 0; return 1 + count(n - 1); }
TEST { S s{2}; s.ref()++; see(add(1, 2.5), s.get(.5f), TYPE(s.copy()), count(3 * one)); }
}
namespace perfect_forwarding {
HD int f(Noisy &) { return 1; } HD int f(const Noisy &) { return 2; } HD int f(Noisy &&) { return 3; } template <class... A> HD int pass(A &&...a) { return f(std::forward<A>(a)...); } template <class T, class... A> HD T make(A &&...a) { return T(std::forward<A>(a)...); }
TEST { Noisy n = make<Noisy>(see, 1); see(pass(n), pass(std::as_const(n)), pass(std::move(n)), make<int>()); make<Noisy>(std::move(n)); }
}
namespace friend_templates {
template <class T> class B; template <class T> HD int peek(B<T>); template <class T> class B { T v = 4; friend HD int peek<>(B); template <class U> friend class B; template <class U> friend HD int any(B<U>); public: template <class U> HD int other(B<U> o) { return o.v; } }; template <class T> HD int peek(B<T> b) { return b.v; } template <class U> HD int any(B<U> b) { return b.v + 1; }
TEST { see(peek(B<int>()), any(B<char>()), B<int>().other(B<long>())); }
}
namespace expression_templates {
template <class L, class R> struct Sum { const L &l; const R &r; HD float operator[](int i) const { return l[i] + r[i]; } }; struct Vec { float d[2]; HD float operator[](int i) const { return d[i]; } template <class E> HD Vec &operator=(const E &e) { for (int i = 0; i < 2; i++) d[i] = e[i]; return *this; } }; template <class L, class R> HD Sum<L, R> operator+(const L &l, const R &r) { return {l, r}; }
TEST { Vec a{{1, 2}}, b{{10, 20}}, c; c = a + b + a; see(c[0], c[one]); }
}
namespace tag_dispatch {
template <int N> struct Rank : Rank<N - 1> {}; template <> struct Rank<0> {}; template <class T> HD auto f(T t, Rank<2>) -> decltype(t.id) { return 2; } template <class T> HD auto f(T t, Rank<1>) -> decltype(*t, 0) { return 1; } template <class T> HD int f(T, Rank<0>) { return 0; } struct S { int id; };
TEST { see(f(S(), Rank<5>()), f(&one, Rank<5>()), f(1, Rank<5>())); }
}
namespace computed_signatures {
template <int N> struct V { int d[N]; }; template <int A, int B> HD V<A + B> join(V<A>, V<B>) { return {}; } template <int N> HD int half(V<N>, V<N * 2>) { return N; } template <int N, int M = N * N, class T = V<M>> HD int last() { return sizeof(T); }
TEST { see(sizeof join(V<1>(), V<2>()), half(V<2>(), V<4>()), last<3>()); }
}
namespace type_lists {
template <class...> struct L {}; template <class, class> struct Cat; template <class... A, class... B> struct Cat<L<A...>, L<B...>> { using type = L<A..., B...>; }; template <class> struct Rev { using type = L<>; }; template <class H, class... T> struct Rev<L<H, T...>> : Cat<typename Rev<L<T...>>::type, L<H>> {}; template <template <class> class F, class... T> using Map = L<typename F<T>::type...>;
TEST { see(std::is_same_v<Rev<L<int, char, long>>::type, L<long, char, int>>, std::is_same_v<Map<std::add_pointer, int, char>, L<int *, char *>>); }
}
namespace overloaded_function_arguments {
HD int f(int) { return 1; } HD int f(int, int) { return 2; } template <class T> HD T id(T v) { return v; } template <class A> HD int call(int (*p)(A)) { return p(A()); } template <class T> HD T with(T (*p)(T), T v) { return p(v); } template <class F> HD int any(F f) { return f(4); } template <class... T> HD int each() { return (any(id<T>) + ...); }
TEST { see(call(f), with(id, 2.5), any(id<int>), each<int, char>()); }
}
namespace null_for_an_undeduced_pointer {
struct S { using pointer = int; }; template <class T> HD int f(T, typename T::pointer *) { return 1; } template <class T> HD int f(T, ...) { return 0; }
TEST { see(f(S(), 0), f(S(), nullptr), f(1, 0)); }
}
namespace own_members_only {
template <class U, U> struct Exactly; template <class T> HD int own(Exactly<int (T::*)(), &T::f> *) { return 1; } template <class T> HD int own(...) { return 0; } struct B { HD int f(); }; struct D : B {};
TEST { see(own<B>(0), own<D>(0)); }
}
namespace less_usual_deductions {
template <class T> HD long long forward(T &&) { return code<T>; } template <class T> struct B {}; struct D : B<short> {}; template <template <class> class C, class T> HD int base(C<T>) { return sizeof(T); } template <auto> struct Result; template <class R, R (*F)()> struct Result<F> { enum { size = sizeof(R) }; }; HD long g() { return 0; } template <class T = int, T N = T()> HD int zero() { return N; }
TEST { long long (*p)(int &) = forward; see(p(one), base(D()), Result<&g>::size, zero()); }
}
namespace specialised_member_template {
template <class T> struct A { template <class U> HD int f(U) { return 1; } }; template <> template <class U> HD int A<double>::f(U) { return 2; }
TEST { see(A<int>().f(0), A<double>().f(0)); }
}
