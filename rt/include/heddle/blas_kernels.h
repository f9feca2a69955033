// The kernels behind cuBLAS, which the library compiles for the device when it first needs each,
// and the one argument that they all take.
#pragma once

// Element (i, j) of batch b is at data[b * batch_step + i * row_step + j * column_step].
typedef struct __heddle_operand {
  const void *data; // if `is_list`, of a pointer to each batch
  long long row_step, column_step, batch_step;
  int is_list;
} __heddle_operand;

typedef struct __heddle_scalar {
  const void *on_device; // or null
  double value;
} __heddle_scalar;

typedef struct __heddle_partial {
  double value;
  long long index;
} __heddle_partial;

typedef struct __heddle_blas {
  __heddle_operand a, b, c;
  __heddle_scalar alpha, beta;
  int m, n, k, batches;
  __heddle_partial *partials; // for a reduction: one for each block
} __heddle_blas;

enum { __HEDDLE_BLAS_THREADS = 256, __HEDDLE_BLAS_TILE = 64 };

#ifdef __CUDA_ARCH__
namespace __heddle_blas_kernels {

template <class T> __device__ T &at(const __heddle_operand &x, int batch, long long i, long long j) {
  T *base = x.is_list ? ((T *const *)x.data)[batch] : (T *)x.data + batch * x.batch_step;
  return base[i * x.row_step + j * x.column_step];
}

template <class Sum, class Scalar> __device__ Sum read(const __heddle_scalar &scalar) {
  return scalar.on_device ? Sum(*(const Scalar *)scalar.on_device) : Sum(scalar.value);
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
                         ? Sum(at<In>(call.a, batch, row + i, start + p)) : 0;
        right[q][j] = column + j < call.n && start + q < call.k
                          ? Sum(at<In>(call.b, batch, start + q, column + j)) : 0;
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
  T sum = 0;
  for (int p = lane; p < call.k; p += 32) sum += at<T>(call.a, 0, i, p) * at<T>(call.b, 0, p, 0);
  for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (lane == 0) finish<T, T>(call, 0, i, 0, sum);
}

// C = alpha A + beta B, where a term with a zero factor is not read; or A and C change places.
template <class T, bool Swaps> __global__ void combine(__heddle_blas call) {
  T alpha = read<T, T>(call.alpha), beta = read<T, T>(call.beta);
  for (long long e = blockIdx.x * blockDim.x + threadIdx.x; e < (long long)call.m * call.n;
       e += gridDim.x * blockDim.x) {
    long long j = call.n == 1 ? 0 : e / call.m, i = e - j * call.m;
    T sum = alpha == 0 ? 0 : alpha * at<T>(call.a, 0, i, j), &out = at<T>(call.c, 0, i, j);
    if (Swaps) at<T>(call.a, 0, i, j) = out;
    out = beta == 0 ? sum : sum + beta * at<T>(call.b, 0, i, j);
  }
}

enum Reduction { dot, nrm2, asum, amax, amin };

// An index of 0 marks no element; among equals the first wins.
template <int Kind> __device__ __heddle_partial join(__heddle_partial a, __heddle_partial b) {
  if (Kind == nrm2) return {hypot(a.value, b.value), 0};
  if (Kind < amax) return {a.value + b.value, 0};
  bool better = a.value == b.value ? b.index < a.index : (b.value > a.value) == (Kind == amax);
  return b.index && (!a.index || better) ? b : a;
}

// Runs twice: over A's m elements into k partial results, and then in one block over those.
template <int Kind, class In, class Out, bool Last> __global__ void reduce(__heddle_blas call) {
  __shared__ __heddle_partial shared[__HEDDLE_BLAS_THREADS];
  __heddle_partial own = {};
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < (Last ? call.k : call.m);
       i += gridDim.x * blockDim.x) {
    double x = Last ? 0 : double(at<In>(call.a, 0, i, 0));
    x = Kind == dot && !Last ? x * double(at<In>(call.b, 0, i, 0)) : fabs(x);
    own = join<Kind>(own, Last ? call.partials[i] : __heddle_partial{x, i + 1});
  }
  for (int half = __HEDDLE_BLAS_THREADS / 2; half; half /= 2) {
    if (threadIdx.x < 2 * half) shared[threadIdx.x] = own;
    __syncthreads();
    if (threadIdx.x < half) own = join<Kind>(own, shared[threadIdx.x + half]);
    __syncthreads();
  }
  if (threadIdx.x) return;
  if (Last)
    *(Out *)call.c.data = Out(Kind < amax ? own.value : double(own.index));
  else
    call.partials[blockIdx.x] = own;
}

} // namespace __heddle_blas_kernels
#endif
