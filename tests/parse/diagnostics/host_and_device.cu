#include <deque>
#include <regex>
#include <type_traits>

int twice(int x) { return 2 * x; } // note: declare it '__device__'
struct Named {
  std::regex name; // error: no member named 'regex' in 'std'
};

// The host has this trait, so taking its absence for a substitution failure could pick the wrong one.
template <class T, class = void> struct Code { static constexpr int value = 0; };
template <class T>
struct Code<T, std::enable_if_t<!std::is_error_code_enum<T>::value>> { // error: 'is_error_code_enum'
  static constexpr int value = 1;
};

// So could a name that the host compiler has built in.
template <class T> using IsWide = std::is_same<T, __float80>; // error: '__float80'
template <class T, std::enable_if_t<!IsWide<T>::value, int> = 0> __device__ int pick(T) { return 1; }
__device__ int pick(float) { return 2; }

__global__ void run(int *out) {
  out[2] = pick(0);
  out[0] = twice(1);     // error: the host function 'twice' cannot be called from the kernel 'run'
  std::deque<int> many; // error: no member named 'deque' in 'std'
  Named named;
  out[1] = Code<int>::value;
}
