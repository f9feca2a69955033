// Each marked line gets an error that holds the quoted words.
constexpr int forever() { for (;;) {} }
__global__ void spins() { constexpr int v = forever(); } // error: limit of 33554432 steps
constexpr int deep(int n) { return deep(n + 1); }
__global__ void nests() { constexpr int v = deep(0); } // error: deeper than the limit of 512
constexpr int large() { char a[1 << 30] = {}; return a[0]; }
__global__ void grows() { constexpr int v = large(); } // error: exceed the limit
__global__ void overflows() { constexpr int v = 2147483647 + 1; } // error: does not fit in 'int'
__global__ void divides() { constexpr int v = 1 / 0; } // error: divides by zero
constexpr int at(int i) { int a[2] = {}; return a[i]; }
__global__ void strays() { constexpr int v = at(2); } // error: past the end
__global__ void points(int n) { constexpr int *p = &n; } // error: points to the local variable 'n'
__global__ void depends(int n) { constexpr int v = n; } // error: the parameter 'n'
