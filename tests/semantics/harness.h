// A case is a namespace with a TEST in it. The host compiler and Heddle both compile the test, and
// every value that it passes to `see` must be the same on both.
#pragma once
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <limits>
#include <new>
#include <tuple>
#include <type_traits>
#include <utility>

#define HD __host__ __device__
// `one` is 1, but not to the optimiser.
#define TEST HD void test(Log &see, int one)
// A number that stands for the expression's decltype.
#define TYPE(...) code<decltype(__VA_ARGS__)>

struct Log {
  enum { LIMIT = 96 };
  int count;
  long long values[LIMIT];

  template <class T> HD void add(const T &value) {
    long long bits = 0;
    if constexpr (std::is_floating_point_v<T>) {
      double wide = value;
      memcpy(&bits, &wide, sizeof bits);
    } else {
      bits = (long long)value;
    }
    if (count < LIMIT) values[count] = bits;
    count++;
  }
  template <class... T> HD void operator()(const T &...each) { (add(each), ...); }
};

// Logs its construction (100 + id), copy (200), move (300), assignment (400, 500) and end (-id).
struct Noisy {
  Log *log;
  int id;
  HD Noisy(Log &to, int number) : log(&to), id(number) { to(100 + id); }
  HD Noisy(const Noisy &other) : log(other.log), id(other.id + 10) { (*log)(200 + id); }
  HD Noisy(Noisy &&other) : log(other.log), id(other.id + 20) { (*log)(300 + id); }
  HD Noisy &operator=(const Noisy &other) { return (*log)(400 + other.id), *this; }
  HD Noisy &operator=(Noisy &&other) { return (*log)(500 + other.id), *this; }
  HD ~Noisy() { (*log)(-id); }
};

template <class T, class... List> constexpr HD int position_of() {
  int index = 0, found = 0;
  ((index++, found = std::is_same_v<T, List> ? index : found), ...);
  return found;
}

template <class T>
constexpr long long
    code = position_of<T, void, bool, char, signed char, unsigned char, short, unsigned short, int,
                       unsigned, long, unsigned long, long long, unsigned long long, float, double,
                       long double, wchar_t, char16_t, char32_t, decltype(nullptr)>() +
           30 * std::is_class_v<T> + 31 * std::is_enum_v<T> + 32 * std::is_function_v<T> +
           33 * std::is_member_pointer_v<T>;
template <class T> constexpr long long code<const T> = code<T> * 100 + 1;
template <class T> constexpr long long code<volatile T> = code<T> * 100 + 2;
template <class T> constexpr long long code<const volatile T> = code<T> * 100 + 3;
template <class T> constexpr long long code<T *> = code<T> * 100 + 4;
template <class T> constexpr long long code<T &> = code<T> * 100 + 5;
template <class T> constexpr long long code<T &&> = code<T> * 100 + 6;
template <class T, size_t N> constexpr long long code<T[N]> = code<T> * 100 + 10 + N;
template <class T, size_t N> constexpr long long code<const T[N]> = code<const T> * 100 + 10 + N;

inline void print(const char *name, const char *side, const Log &log) {
  printf("%s %s %d", name, side, log.count);
  for (int i = 0; i < log.count && i < Log::LIMIT; i++) printf(" %lld", log.values[i]);
  printf("\n");
  fflush(stdout);
}

inline void compare(const char *name, void (*test)(Log &, int), void (*kernel)(Log *, int)) {
  Log log = {}, *on_device;
  cudaMalloc(&on_device, sizeof log);
  cudaMemcpy(on_device, &log, sizeof log, cudaMemcpyHostToDevice);
  test(log, 1);
  print(name, "host", log);
  kernel<<<1, 1>>>(on_device, 1);
  if (cudaMemcpy(&log, on_device, sizeof log, cudaMemcpyDeviceToHost) == cudaSuccess)
    print(name, "device", log);
  else
    cudaDeviceReset();
}
