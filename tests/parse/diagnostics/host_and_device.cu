#include <string>
#include <type_traits>
#include <vector>

int twice(int x) { return 2 * x; } // note: declare it '__device__'
struct Named {
  std::string name; // error: no member named 'string' in 'std'
};

// The host has this trait, so taking its absence for a substitution failure could pick the wrong one.
template <class T, class = void> struct Code { static constexpr int value = 0; };
template <class T>
struct Code<T, std::enable_if_t<!std::is_error_code_enum<T>::value>> { // error: 'is_error_code_enum'
  static constexpr int value = 1;
};

__global__ void run(int *out) {
  out[0] = twice(1);     // error: the host function 'twice' cannot be called from the kernel 'run'
  std::vector<int> many; // error: no member named 'vector' in 'std'
  Named named;
  out[1] = Code<int>::value;
}
