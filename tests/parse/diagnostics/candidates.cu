#include <type_traits>
template <class T> __device__ int f(T a, T b);     // note: 'T' is deduced both as 'int' and as 'double'
template <class T> __device__ int f(T *a, double); // note: cannot match 'T *' with 'int'
template <class T> __device__ int f(T a);          // note: it takes at most 1 argument, not 2
template <class R> __device__ R f(int, double);    // note: the template argument 'R' cannot be deduced
template <class T>
__device__ std::enable_if_t<std::is_class_v<T>> f(T, double); // note: no member named 'type'

__global__ void run() {
  f(1, 2.0); // error: no matching call to 'f'
}
