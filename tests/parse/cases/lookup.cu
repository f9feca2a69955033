// Lookup sees what precedes the name, although declarations are parsed in any order.
#include <type_traits>
using std::is_same_v;

__device__ constexpr int pick(long) { return 1; }
template <class T> __device__ constexpr int early(T v) { return pick(v); }
__device__ constexpr int before() { return pick(0); }
__device__ constexpr int pick(int) { return 2; }

struct year { int v; };
struct Date {
  year stored;
  __device__ constexpr Date(const year &y) : stored(y) {}
  __device__ constexpr int later(int n = limit) const { return n + year().v; }
  __device__ constexpr ::year year() const { return stored; }
  static constexpr int limit = 4;
};

__device__ constexpr int name() { return 1; }
template <class T> struct Base { __device__ static constexpr int name() { return 2; } using type = char; };
using type = int;
template <class T> struct Derived : Base<T> {
  type member;
  __device__ constexpr int plain() const { return name(); }
  __device__ constexpr int through_this() const { return this->name(); }
};
template <class T> struct Fixed : Base<int> { __device__ constexpr int plain() const { return name(); } };

namespace outer {
constexpr int value = 1;
namespace far { constexpr int value = 2, only = 3; }
namespace inner {
using namespace far;
constexpr int seen = only;
} // namespace inner
inline namespace v1 { template <class> struct Trait { static constexpr int value = 0; }; }
struct Local {};
} // namespace outer
struct Local {};
template <> struct outer::Trait<Local> { static constexpr int value = 1; };
namespace outer { template <> struct Trait<int> { static constexpr int value = far::value; }; }

typedef struct State State;
struct State { State *next; };
struct Late { friend __device__ constexpr int operator-(Late); };
__device__ int negated(Late late, State *state) { return -late + !state->next; }
__device__ constexpr int operator-(Late) { return 1; }

struct Order { static const Order value; int rank; };
constexpr Order Order::value{3};
template <class> constexpr int value = Order::value.rank;

struct stat { int size; };
__device__ int stat(struct stat *);

template <class T> struct Number {
  T v;
  friend __device__ constexpr Number operator+(Number a, Number b) { return {T(a.v + b.v)}; }
  template <class U> friend __device__ constexpr U convert(Number n, U) { return U(n.v); }
};

struct Top { static constexpr int which = 1; };
struct Left : virtual Top { static constexpr int which = 2; };
struct Right : virtual Top {};
struct Bottom : Left, Right {};

template <class T> using Twice = T[2];
template <class T> using Twice = T[2];

class Secret {
  static constexpr int key = 7;
  friend struct Keeper;
protected:
  static constexpr int shared = 8;
};
struct Keeper { static constexpr int key = Secret::key; };
struct Heir : Secret { using Secret::shared; };
template <class T, class = void> constexpr bool has_key = false;
template <class T> constexpr bool has_key<T, std::void_t<decltype(T::key)>> = true;

struct Tag {};
__device__ constexpr int choose(Tag, long) { return 1; }
template <class T> __device__ constexpr int calls() {
  Tag plain;
  T dependent;
  return 100 * choose(Tag{}, 0) + 10 * choose(plain, 0) + choose(dependent, 0);
}
__device__ constexpr int choose(Tag, int) { return 2; }

using size = long;
struct Sized {
  using size = char;
  __device__ static ::size widen(size);
};
__device__ size Sized::widen(size v) { return v; }

__device__ void check() {
  static_assert(calls<Tag>() == 112);
  static_assert(early(0) == 1 && before() == 1 && pick(0) == 2);
  static_assert(Date(year{1}).later() == 5);
  static_assert(Derived<int>().plain() == 1 && Derived<int>().through_this() == 2 && Fixed<int>().plain() == 2);
  static_assert(sizeof(Derived<int>::member) == 4 && sizeof(Derived<int>::type) == 1);
  static_assert(outer::inner::seen == 3 && outer::inner::value == 2);
  static_assert(outer::Trait<Local>::value == 1 && outer::Trait<outer::Local>::value == 0 && outer::Trait<int>::value == 2);
  static_assert(sizeof(struct stat) == 4 && is_same_v<decltype(stat(nullptr)), int>);
  static_assert((Number<char>{1} + Number<char>{2}).v == 3 && convert(Number<int>{4}, 0.5) == 4);
  static_assert(Bottom::which == 2 && sizeof(Twice<int>) == 8);
  static_assert(has_key<Keeper> && !has_key<Secret> && Keeper::key == 7 && Heir::shared == 8);
  static_assert(::value<int> == 3);
  constexpr int value = 5;
  {
    constexpr int copy = value;
    char value[value];
    static_assert(copy == 5 && sizeof value == 5);
  }
}

// Under nvcc, an operator sees overloads that follow the template even if no operand is dependent.
namespace late_operators {
struct S {};
__host__ __device__ constexpr int operator+(S, long) { return 1; }
template <class T> __host__ __device__ constexpr int both(T t) {
  S s{};
  T same = t;
  const int early = s + 0;
  return 10 * early + (same + 0);
}
__host__ __device__ constexpr int operator+(S, int) { return 2; }
__device__ void check() { static_assert(both(S{}) == 22); }
} // namespace late_operators
