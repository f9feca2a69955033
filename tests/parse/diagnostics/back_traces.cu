template <class T> __device__ T sum(T a, T b) {
  return a.plus(b); // error: 'int' has no member 'plus'
}
template <class T> struct Doubler {
  __device__ T apply(T v) { return sum(v, v); } // note: in the instantiation of 'sum<int>'
};
template <int N> struct Tile {
  static_assert(N % 2 == 0, "the width must be even"); // error: the width must be even
};
template <int N> struct Grid { Tile<N + 1> tile; }; // note: in the instantiation of 'Tile<3>'

template <class T> struct Base { int count; };
template <class T> struct Derived : Base<T> { // note: depends on a template parameter
  __device__ int get() { return count; }      // error: use of undeclared identifier 'count'
};

__global__ void run(int *out) {
  out[0] = Doubler<int>().apply(1); // note: in the instantiation of 'Doubler<int>::apply'
  Grid<2> grid;                     // note: in the instantiation of 'Grid<2>'
  out[1] = Derived<int>().get() + Derived<char>().get();
}
