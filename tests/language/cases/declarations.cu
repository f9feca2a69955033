// Declarators, scopes, and text that reads two ways.
#include "../harness.h"

struct Box { int v; FN Box(int x = 1) : v(x) {} };
TEST(declares_not_casts) { Box(b); int(k) = n; Box(c)(k); return mix(b.v, c.v); }
TEST(casts_not_declares) { int v = n; Box(v).v; return Box(v + 1).v + int(v) * (int)-v; }
TEST(multiplies_or_declares) { typedef int T; T *p = &n; { int T = 2; T * n; return T * *p; } }
template <int N> FN int fixed(int k) { return N + k; }
TEST(less_or_template) { int a = n, b = 2; return mix(a < b > (0), fixed<(3 > 2)>(a), fixed<1 << 2>(b), fixed<(8 >> 1)>(a)); }
template <class T> struct Wrap { T v; };
TEST(closing_angles) { Wrap<Wrap<int>> w{{n}}; return w.v.v >> 1; }
FN int (*row_of(int (&m)[2][3], int i))[3] { return &m[i]; }
FN auto trailing(int k) -> int (*)(int) { return k ? fixed<1> : fixed<2>; }
TEST(nested_declarators) { int m[2][3] = {{1, 2, 3}, {4, 5, n}}, (*(*f)(int (&)[2][3], int))[3] = row_of; return mix((*f(m, 1))[2], trailing(n & 1)(n)); }
TEST(several_declarators) { int a = n, *p = &a, &r = *p, v[2] = {r, *p + 1}, *const *q = &p; return mix(v[1], **q); }
TEST(specifier_order) { long const unsigned long a = n; char signed b = n; int typedef I; I short_ = 1; return mix(a >> 60, b, short_); }
TEST(shadowing) { int v = 1; { int w = v, v = w + n; for (int v = 0; v < 2; v++) w += v; n = v * w; } return mix(v, n); }
constexpr int value = 7;
TEST(global_qualifier) { int value = n; return ::value * value; }
struct stat_like { int v; };
FN int stat_like(int k) { return k + 1; }
TEST(elaborated_type) { struct stat_like s = {n}; return stat_like(s.v); }
typedef struct Link { struct Link *next; int v; } Link, *LinkPointer;
TEST(linked_list) { Link a{nullptr, n}, b{&a, 2}; int s = 0; for (LinkPointer p = &b; p; p = p->next) s = s * 50 + p->v; return s; }
struct Late { FN int f() { return g() + Inner{2}.v + kLater; } FN int g() { return v; } struct Inner { int v; }; static const int kLater = 4; int v; };
TEST(complete_class_context) { return Late{n}.f(); }
struct Outer { struct Inner; enum class Kind : int; FN static int f(Inner); };
struct Outer::Inner { int v; };
enum class Outer::Kind : int { one = 1 };
FN int Outer::f(Inner i) { return i.v + int(Kind::one); }
TEST(out_of_line_members) { return Outer::f({n}); }
FN int odd(int);
FN int even(int k) { return k ? odd(k - 1) : 1; }
FN int odd(int k) { return k ? even(k - 1) : 0; }
TEST(forward_declaration) { return even(n & 7); }
FN int extended(int a, int b = 2);
FN int extended(int a = 1, int b) { return a * 10 + b; }
TEST(added_defaults) { return mix(extended(), extended(n)); }
namespace one::two { FN int f(int) { return 1; } }
namespace one { FN int f(long) { return 2; } using two::f; }
TEST(using_declarations) { using namespace one; return mix(f(1), f(1l)); }
struct Hides { FN int f(int) { return 1; } };
struct Hider : Hides { FN int f(long) { return 2; } };
struct Shower : Hides { using Hides::f; FN int f(long) { return 2; } };
TEST(member_hiding) { return mix(Hider().f(1), Shower().f(1)); }
extern "C" { FN int with_c_linkage(int k) { return -k; } }
TEST(linkage) { return with_c_linkage(n); }
[[nodiscard]] FN inline __attribute__((always_inline, unused)) int marked([[maybe_unused]] int k) noexcept { switch (k) { case 0: k++; [[fallthrough]]; default: return k; } }
TEST(attributes) { return marked(n) + __builtin_expect(n > 3, 0); }
TEST(type_of) { __typeof__(n + 1l) v = n; decltype(v) *p = &v; auto &&r = *p; return mix(sizeof v, r); }
TEST(local_types) { enum { kSize = 3 }; using Row = short[kSize]; union { Row r; long l; } u = {{1, short(n), 3}}; static_assert(sizeof u == 8); return u.r[1]; }
TEST(function_name) { return mix(sizeof __func__, __func__[n & 7]); }
TEST(alternative_tokens) { int a<:2:> = <%n, 2%>; return (a[0] bitand 1) and not(a[1] xor 2); }
TEST(dangling_else) { if (n > 0) if (n & 1) return 1; else return 2; return 3; }
TEST(sizeof_forms) { int a[3]; return mix(sizeof a / sizeof *a, sizeof(int) * n, sizeof(a)[0], sizeof(Box *[2]), sizeof(Box(1))); }
TEST(unrolled) { int s = 0; _Pragma("unroll") for (int i = 0; i < 5; i++) s += i * n; _Pragma("unroll 3") for (int i = 0; i < n; i++) s ^= i; return s; }
