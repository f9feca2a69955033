// Each TEST is one function of an int `n`. It runs under the host compiler and on the device for
// every n from -8 to 23, and the program prints a line for it: "ok", or the first difference.
#pragma once

#define FN __host__ __device__

enum { kInputCount = 32, kFirstInput = -8 };

struct Test {
  const char *name;
  long long (*on_host)(int);
  void (*kernel)(long long *);
  Test *next;
};

static Test *tests;
static int add_test(Test *test) { return test->next = tests, tests = test, 0; }

#define TEST(name)                                                                                 \
  FN long long test_##name(int n);                                                                 \
  __global__ void kernel_##name(long long *out) {                                                  \
    out[threadIdx.x] = test_##name(int(threadIdx.x) + kFirstInput);                                \
  }                                                                                                \
  static Test entry_##name = {#name, test_##name, kernel_##name};                                  \
  static int added_##name = add_test(&entry_##name);                                               \
  FN long long test_##name(int n)

// One number from several, which depends on their order.
FN constexpr long long mix() { return 17; }
template <class T, class... Rest> FN constexpr long long mix(T first, Rest... rest) {
  return (unsigned long long)mix(rest...) * 1000003 + (unsigned long long)(long long)first;
}

// The same for events.
struct Log {
  unsigned long long state = 1;
  FN int put(int event) { return state = state * 1000003 + event, event; }
};

int main() {
  long long *out, got[kInputCount];
  cudaMalloc(&out, sizeof got);
  for (Test *test = tests; test; test = test->next) {
    test->kernel<<<1, kInputCount>>>(out);
    cudaError_t error = cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
    if (error) return printf("%s %s\n", test->name, cudaGetErrorString(error)), 1;
    int i = 0;
    while (i < kInputCount && got[i] == test->on_host(i + kFirstInput)) i++;
    int n = i + kFirstInput;
    if (i == kInputCount)
      printf("%s ok\n", test->name);
    else
      printf("%s at n = %d gives %lld, not %lld\n", test->name, n, got[i], test->on_host(n));
  }
}
