// The standard library's device versions, against the host's.
#include <algorithm>
#include <array>
#include <cfloat>
#include <climits>
#include <cmath>
#include <complex>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cuda/std/array>
#include <cuda/std/type_traits>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <ratio>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>
#include <tuple>
#include <utility>

#include "../harness.h"

using namespace std;
struct Plain { int a; };
struct Fancy { FN Fancy(int) {} FN Fancy(const Fancy &) {} FN virtual ~Fancy() {} };
struct Child : Plain { FN int f(int k) const { return a + k; } };
enum class Tiny : short {};

template <class T> FN long long categories() { return mix(is_void_v<T>, is_integral_v<T>, is_floating_point_v<T>, is_array_v<T>, is_pointer_v<T>, is_reference_v<T>, is_function_v<T>, is_enum_v<T>, is_class_v<T>, is_scalar_v<T>, is_object_v<T>, is_signed_v<T>, is_unsigned_v<T>, is_const_v<T>, is_member_pointer_v<T>); }
TEST(categories) { return mix(categories<void>(), categories<const bool>(), categories<double>(), categories<int[2]>(), categories<int *const>(), categories<Plain &>(), categories<int(int)>(), categories<Tiny>(), categories<int Plain::*>()); }
template <class T> FN long long abilities() { return mix(is_trivial_v<T>, is_trivially_copyable_v<T>, is_default_constructible_v<T>, is_copy_constructible_v<T>, is_move_assignable_v<T>, is_destructible_v<T>, is_trivially_destructible_v<T>, is_polymorphic_v<T>, is_empty_v<T>, is_standard_layout_v<T>, is_nothrow_move_constructible_v<T>); }
TEST(abilities) { return mix(abilities<int>(), abilities<Plain>(), abilities<Fancy>(), abilities<const Child>(), abilities<int &>()); }
TEST(relations) { return mix(is_convertible_v<Child *, Plain *>, is_convertible_v<Plain, Child>, is_convertible_v<int, Fancy>, is_base_of_v<Plain, Child>, is_constructible_v<Fancy, char>, is_assignable_v<int, int>); }
TEST(transformations) { return mix(is_same_v<decay_t<const int (&)[2]>, const int *>, is_same_v<make_unsigned_t<const long long>, const unsigned long long>, is_same_v<common_type_t<char, long, float>, float>, is_same_v<underlying_type_t<Tiny>, short>, extent_v<int[2][5], 1>, rank_v<int[2][5]>); }
TEST(invocation) { Child c{{n}}; return mix(invoke(&Child::f, c, 1), invoke(&Child::a, &c), invoke(negate<>(), n), is_invocable_v<plus<int>, int>, is_same_v<invoke_result_t<plus<>, int, long>, long>); }
template <class T> FN long long limits() { using L = numeric_limits<T>; return mix(L::min(), L::max(), L::digits, L::digits10, L::is_signed, L::is_modulo); }
TEST(integer_limits) { return mix(limits<bool>(), limits<char>(), limits<uint16_t>(), limits<int>(), limits<const long>(), limits<unsigned long long>()); }
TEST(float_limits) { using L = numeric_limits<double>; return mix(L::max() == DBL_MAX, L::lowest() == -DBL_MAX, __builtin_bit_cast(long, L::epsilon()), __builtin_bit_cast(long, L::denorm_min()), __builtin_bit_cast(int, FLT_MAX), __builtin_bit_cast(int, numeric_limits<float>::min()), L::max_exponent10); }
TEST(c_macros) { return mix(INT_MIN, UINT_MAX, LLONG_MAX, SIZE_MAX, INT16_MIN, UINT64_C(1) << 40, RAND_MAX, M_PI * 1e18, M_SQRT1_2 * 1e18, M_LOG10E * 1e18, sizeof(int_fast16_t)); }
TEST(pairs) { pair<int, long> a(n, 2), b = make_pair(3, 'c'); auto [x, y] = b; return mix(a < b, a == a, get<1>(a), x, y, pair(n, 1.5).second * 2); }
TEST(swap_exchange) { int a[] = {n, 1}, b[] = {2, 3}; swap(a, b); int old = exchange(a[0], 9); return mix(old, a[0], b[0]); }
TEST(tuples) { tuple<char, int, double> t('a', n, 2.5); get<int>(t)++; auto [a, b, c] = t; return mix(a, b, c * 2, tuple_size_v<decltype(t)>); }
TEST(tuple_layout) { tuple<char, long, less<int>, short> t; return mix(sizeof t, (char *)&get<0>(t) - (char *)&t, (char *)&get<1>(t) - (char *)&t); }
TEST(tie) { int a, b; tie(a, ignore, b) = make_tuple(n, 0, 2); return mix(a, b, tie(a, b) < make_tuple(3, 1), tuple(n, 1) == tuple(2l, 1)); }
TEST(tuple_apply) { return apply([](auto... v) { return mix(v...); }, tuple_cat(make_tuple(n, 'b'), make_pair(3, 4))); }
TEST(arrays) { array<int, 3> a{n, 2}, b = a; b.back() = 7; auto [x, y, z] = b; return mix(a < b, a != b, x + y + z, *a.rbegin(), a.size(), array{1, n}[1], sizeof(array<int, 0>)); }
TEST(initializer_lists) { int s = 0; for (int v : {1, n, 3}) s = s * 9 + v; initializer_list<long> l = {n, 2}; return mix(s, l.size(), *l.begin(), std::max({1, n, 5})); }
TEST(min_max) { return mix(std::min(n, 3), std::max(n, 3, greater<int>()), clamp(n, -2, 9), minmax({n, 4}).first); }
TEST(sorting) { int a[9]; for (int i = 0; i < 9; i++) a[i] = (n + 9) * (i + 3) * 37 % 23; sort(a, a + 9); return mix(a[0], a[4], a[8], is_sorted(a, a + 9), lower_bound(a, a + 9, 11) - a, binary_search(a, a + 9, 5)); }
TEST(searching) { int a[] = {4, n, 9, 4}; return mix(find(a, a + 4, 9) - a, count(a, a + 4, 4), *max_element(a, a + 4), any_of(a, a + 4, [](int v) { return v < 0; })); }
TEST(rearranging) { array<int, 5> a, b; iota(a.begin(), a.end(), n); reverse(a.begin(), a.end()); rotate(a.begin(), a.begin() + 2, a.end()); transform(a.begin(), a.end(), b.begin(), negate<int>()); return mix(b[0], b[4], accumulate(begin(a), end(a), 1l)); }
TEST(gcd_lcm) { return mix(gcd(n, 12), lcm(n, 6l)); }
TEST(reference_wrappers) { int v = n; auto r = ref(v); r.get()++; get<0>(make_tuple(r)) += 2; return v; }
TEST(complex_numbers) { complex<double> a(n, 2), b = a * conj(a + 1.0) - 3.0, c = b / complex<double>(0, 2); return mix(b.real(), b.imag(), norm(a), c.real() * 2, c.imag() * 2, a == b); }
TEST(cmath_overloads) { return mix(sizeof(std::sqrt(1.f)), sizeof(std::sqrt(1)), sizeof(std::fmax(1.f, 1)), std::abs(n * .5) * 2, std::isnan(n * INFINITY), std::signbit(n * 1.f), std::copysign(3, n)); }
TEST(bytes) { std::byte b{3}; return to_integer<int>(b << (n & 3) | std::byte{64}); }
TEST(cuda_std) { cuda::std::array<int, 2> a{n, 1}; return mix(cuda::std::get<0>(a), cuda::std::is_same_v<int, int>); }
FN long long weighed(int count, ...) { va_list list; va_start(list, count); long long sum = 0; while (count--) { sum += va_arg(list, int); sum *= va_arg(list, double); } va_end(list); return sum; }
TEST(variadic_function) { return weighed(2, char(n), 2.f, 7, -3.0); }
TEST(optionals) { optional<double> a, b = n; a = a.value_or(2.5); b.reset(); return mix(*a * 2, bool(b), a == 2.5, b != nullopt, optional<int>().emplace(n), sizeof a, sizeof(optional<char>)); }
TEST(string_views) { string_view s = "warp size"; return mix(s.size(), s[n & 3], s.substr(5) == "size", s != "warp", sizeof s, ratio_multiply<milli, ratio<6, -4>>::den); }
template <class... T> FN long long sizes() { return mix(sizeof(T)..., alignof(T)...); }
TEST(host_containers) { return mix(sizes<string, vector<int>, vector<bool>, map<int, string>, set<char>>(), sizes<unordered_map<int, int>, shared_ptr<int>, weak_ptr<int>, unique_ptr<int[]>, unique_ptr<int, void (*)(int *)>>()); }
TEST(moving_bytes) { char s[] = "abcdef"; __builtin_memmove(s + 1, s, 4); __builtin_memmove(s, s + 2, 3); return mix(s[0], s[2], s[4], __builtin_memcmp(s, "bcz", 3) < 0); }
