// The kernels behind cuBLAS, which the library compiles for the device when it first needs each,
// and the one argument that they all take.
#pragma once

// Element (i, j) of batch b is at data[b * batch_step + i * row_step + j * column_step].
typedef struct __heddle_operand {
  const void *data; // if `is_list`, of a pointer to each batch
  long long row_step, column_step, batch_step;
  int is_list, is_conjugate;
} __heddle_operand;

typedef struct __heddle_scalar {
  const void *on_device; // or null
  double value, imaginary;
} __heddle_scalar;

typedef struct __heddle_partial {
  double value, imaginary;
  long long index;
} __heddle_partial;

typedef struct __heddle_blas {
  __heddle_operand a, b, c;
  __heddle_scalar alpha, beta;
  int m, n, k, batches;
  __heddle_partial *partials;   // for a reduction: one for each block
  __heddle_scalar gamma, delta; // for a rotation: the second row of its matrix
} __heddle_blas;

enum { __HEDDLE_BLAS_THREADS = 256, __HEDDLE_BLAS_TILE = 64 };

#ifdef __CUDA_ARCH__
namespace __heddle_blas_kernels {

template <class R> struct Complex {
  R re, im;
  Complex() = default;
  __device__ Complex(R re, R im = 0) : re(re), im(im) {}
  template <class S> __device__ explicit Complex(Complex<S> z) : re(z.re), im(z.im) {}
  __device__ Complex operator+(Complex z) const { return {re + z.re, im + z.im}; }
  __device__ Complex operator*(Complex z) const { return {re * z.re - im * z.im, re * z.im + im * z.re}; }
  __device__ void operator+=(Complex z) { *this = *this + z; }
  __device__ bool operator==(Complex z) const { return re == z.re && im == z.im; }
};

template <class T> constexpr bool is_complex = false;
template <class R> constexpr bool is_complex<Complex<R>> = true;

template <class T> __device__ T make(double re, double im) {
  if constexpr (is_complex<T>) return T(re, im);
  else return T(re);
}

template <class T> __device__ T from_lane_above(T x, int distance) {
  if constexpr (is_complex<T>) return {from_lane_above(x.re, distance), from_lane_above(x.im, distance)};
  else return __shfl_down_sync(~0u, x, distance);
}

// A factor of one leaves even an infinity in one part as it is.
template <class T> __device__ T scale(T factor, T x) { return factor == 1 ? x : factor * x; }

template <class T> __device__ T &at(const __heddle_operand &x, int batch, long long i, long long j) {
  T *base = x.is_list ? ((T *const *)x.data)[batch] : (T *)x.data + batch * x.batch_step;
  return base[i * x.row_step + j * x.column_step];
}

template <class In, class Sum = In>
__device__ Sum load(const __heddle_operand &x, int batch, long long i, long long j) {
  Sum value = Sum(at<In>(x, batch, i, j));
  if constexpr (is_complex<In>) value.im = x.is_conjugate ? -value.im : value.im;
  return value;
}

template <class Sum, class Scalar> __device__ Sum read(const __heddle_scalar &scalar) {
  return scalar.on_device ? Sum(*(const Scalar *)scalar.on_device) : make<Sum>(scalar.value, scalar.imaginary);
}

// When beta is zero, C need not hold numbers.
template <class Out, class Scalar, class Sum>
__device__ void finish(const __heddle_blas &call, int batch, int i, int j, Sum sum) {
  Out &out = at<Out>(call.c, batch, i, j);
  Sum alpha = read<Sum, Scalar>(call.alpha), beta = read<Sum, Scalar>(call.beta);
  Sum product = alpha == 0 ? 0 : alpha * sum;
  out = Out(beta == 0 ? product : product + beta * Sum(out));
}

// C = alpha A B + beta C. A block makes a square tile, and each thread 4 x 4 of it.
template <class In, class Out, class Scalar, class Sum> __global__ void gemm(__heddle_blas call) {
  constexpr int tile = __HEDDLE_BLAS_TILE, depth = 16, span = tile / 4;
  __shared__ Sum left[depth][tile + 1], right[depth][tile + 1];
  int row_tiles = (call.m - 1) / tile + 1, x = threadIdx.x % span, y = threadIdx.x / span;
  int row = blockIdx.x % row_tiles * tile, column = blockIdx.x / row_tiles * tile;
  for (int batch = blockIdx.y; batch < call.batches; batch += gridDim.y) {
    Sum sums[4][4] = {};
    for (int start = 0; start < call.k; start += depth) {
      // Neighbouring threads read along whichever axis is contiguous.
      for (int e = threadIdx.x; e < depth * tile; e += __HEDDLE_BLAS_THREADS) {
        bool down = call.a.row_step == 1, across = call.b.column_step == 1;
        int i = down ? e % tile : e / depth, p = down ? e / tile : e % depth;
        int j = across ? e % tile : e / depth, q = across ? e / tile : e % depth;
        left[p][i] = row + i < call.m && start + p < call.k
                         ? load<In, Sum>(call.a, batch, row + i, start + p) : 0;
        right[q][j] = column + j < call.n && start + q < call.k
                          ? load<In, Sum>(call.b, batch, start + q, column + j) : 0;
      }
      __syncthreads();
      for (int p = 0; p < depth; p++)
#pragma unroll
        for (int e = 0; e < 16; e++)
          sums[e / 4][e % 4] += left[p][x + e / 4 * span] * right[p][y + e % 4 * span];
      __syncthreads();
    }
#pragma unroll
    for (int e = 0; e < 16; e++) {
      int i = row + x + e / 4 * span, j = column + y + e % 4 * span;
      if (i < call.m && j < call.n) finish<Out, Scalar>(call, batch, i, j, sums[e / 4][e % 4]);
    }
  }
}

// The same for one column, with a warp for each row.
template <class T> __global__ void gemv(__heddle_blas call) {
  int i = blockIdx.x * (__HEDDLE_BLAS_THREADS / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
  if (i >= call.m) return;
  for (int batch = blockIdx.y; batch < call.batches; batch += gridDim.y) {
    T sum = 0;
    for (int p = lane; p < call.k; p += 32)
      sum += load<T>(call.a, batch, i, p) * at<T>(call.b, batch, p, 0);
    for (int step = 16; step; step /= 2) sum += from_lane_above(sum, step);
    if (lane == 0) finish<T, T>(call, batch, i, 0, sum);
  }
}

enum Combination {
  add,     // C = alpha A + beta B, where a term with a zero factor is not read
  swap,    // A and C change places
  rotate,  // (A, C) = (alpha A + beta C, gamma A + delta C)
  product, // C = A B, element by element
};

template <int Kind, class T, class Sum> __global__ void combine(__heddle_blas call) {
  Sum alpha = read<Sum, Sum>(call.alpha), beta = read<Sum, Sum>(call.beta);
  for (long long e = blockIdx.x * blockDim.x + threadIdx.x; e < (long long)call.m * call.n;
       e += gridDim.x * blockDim.x) {
    long long j = call.n == 1 ? 0 : e / call.m, i = e - j * call.m;
    T &out = at<T>(call.c, 0, i, j);
    if constexpr (Kind == add) {
      Sum sum = alpha == 0 ? 0 : scale(alpha, load<T, Sum>(call.a, 0, i, j));
      out = T(beta == 0 ? sum : sum + scale(beta, load<T, Sum>(call.b, 0, i, j)));
    } else if constexpr (Kind == product) {
      out = at<T>(call.a, 0, i, j) * at<T>(call.b, 0, i, j);
    } else {
      T &in = at<T>(call.a, 0, i, j), x = in, y = out;
      in = Kind == swap ? y : alpha * x + beta * y;
      out = Kind == swap ? x : read<T, T>(call.gamma) * x + read<T, T>(call.delta) * y;
    }
  }
}

enum Reduction { dot, nrm2, asum, amax, amin };

// An index of 0 marks no element; among equals the first wins.
template <int Kind> __device__ __heddle_partial join(__heddle_partial a, __heddle_partial b) {
  if (Kind == nrm2) return {hypot(a.value, b.value)};
  if (Kind < amax) return {a.value + b.value, a.imaginary + b.imaginary};
  bool better = a.value == b.value ? b.index < a.index : (b.value > a.value) == (Kind == amax);
  return b.index && (!a.index || better) ? b : a;
}

// BLAS takes the size of a complex number to be the sum of its parts' sizes, except in a norm.
template <int Kind, class In> __device__ __heddle_partial term(const __heddle_blas &call, long long i) {
  using Wide = Complex<double>;
  if constexpr (!is_complex<In>) {
    double x = load<In, double>(call.a, 0, i, 0);
    return {Kind == dot ? x * load<In, double>(call.b, 0, i, 0) : fabs(x), 0, i + 1};
  } else if constexpr (Kind == dot) {
    Wide z = load<In, Wide>(call.a, 0, i, 0) * load<In, Wide>(call.b, 0, i, 0);
    return {z.re, z.im};
  } else {
    Wide z = load<In, Wide>(call.a, 0, i, 0);
    return {Kind == nrm2 ? hypot(z.re, z.im) : fabs(z.re) + fabs(z.im), 0, i + 1};
  }
}

// Runs twice: over A's m elements into k partial results, and then in one block over those.
template <int Kind, class In, class Out, bool Last> __global__ void reduce(__heddle_blas call) {
  __shared__ __heddle_partial shared[__HEDDLE_BLAS_THREADS];
  __heddle_partial own = {};
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < (Last ? call.k : call.m);
       i += gridDim.x * blockDim.x)
    own = join<Kind>(own, Last ? call.partials[i] : term<Kind, In>(call, i));
  for (int half = __HEDDLE_BLAS_THREADS / 2; half; half /= 2) {
    if (threadIdx.x < 2 * half) shared[threadIdx.x] = own;
    __syncthreads();
    if (threadIdx.x < half) own = join<Kind>(own, shared[threadIdx.x + half]);
    __syncthreads();
  }
  if (threadIdx.x) return;
  if (Last)
    *(Out *)call.c.data = make<Out>(Kind < amax ? own.value : own.index, own.imaginary);
  else
    call.partials[blockIdx.x] = own;
}

} // namespace __heddle_blas_kernels
#endif
