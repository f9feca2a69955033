// cuBLAS against plain loops, on small integers, whose sums are exact.
#include <cublas_v2.h>

#include <complex>
#include <vector>

#include "../../programs/check.h"

#define BLAS_OK(call) CHECK_EQ(0, call, CUBLAS_STATUS_SUCCESS)

static cublasHandle_t handle;
static Rng rng(3);

template <class T> static T *filled(int count) {
  T *data;
  CUDA_OK(cudaMallocManaged(&data, count * sizeof(T)));
  for (int i = 0; i < count; i++) data[i] = T(float(rng.range(-4, 4)));
  return data;
}

// `call` must compute C = 2 op(A) op(B) - 3 C for two batches, all with one leading dimension.
constexpr int m = 70, n = 5, k = 19, ld = 72, stride = ld * ld;
template <class In, class Out, class Call> static void product(int batches, Call call) {
  for (int ops = 0; ops < 4; ops++) {
    In *a = filled<In>(2 * stride), *b = filled<In>(2 * stride);
    Out *c = filled<Out>(2 * stride);
    std::vector<float> want(c, c + 2 * stride);
    for (int e = 0; e < batches * m * n; e++) {
      int i = e % m, j = e / m % n, base = e / m / n * stride;
      float &sum = want[base + i + j * ld] *= -3;
      for (int p = 0; p < k; p++)
        sum += 2 * float(a[base + (ops & 1 ? p + i * ld : i + p * ld)]) *
               float(b[base + (ops & 2 ? j + p * ld : p + j * ld)]);
    }
    BLAS_OK(call(cublasOperation_t(ops & 1), cublasOperation_t(ops >> 1), a, b, c));
    CUDA_OK(cudaDeviceSynchronize());
    for (int i = 0; i < 2 * stride; i++) CHECK_EQ(i, float(c[i]), want[i]);
  }
}

static void products() {
  const float two = 2, less = -3;
  const double wide_two = 2, wide_less = -3;
  const __half narrow_two = two, narrow_less = less;
  const int whole_two = 2, whole_less = -3;
  product<float, float>(1, [&](auto s, auto t, auto a, auto b, auto c) {
    return cublasSgemm(handle, s, t, m, n, k, &two, a, ld, b, ld, &less, c, ld);
  });
  product<double, double>(2, [&](auto s, auto t, auto a, auto b, auto c) {
    return cublasDgemmStridedBatched(handle, s, t, m, n, k, &wide_two, a, ld, stride, b, ld, stride,
                                     &wide_less, c, ld, stride, 2);
  });
  product<__half, __half>(2, [&](auto s, auto t, auto a, auto b, auto c) {
    __half **lists;
    CUDA_OK(cudaMallocManaged(&lists, 6 * sizeof *lists));
    for (int i = 0; i < 6; i++) lists[i] = (i < 2 ? a : i < 4 ? b : c) + i % 2 * stride;
    return cublasHgemmBatched(handle, s, t, m, n, k, &narrow_two, lists, ld, lists + 2, ld,
                              &narrow_less, lists + 4, ld, 2);
  });
  product<__nv_bfloat16, float>(1, [&](auto s, auto t, auto a, auto b, auto c) {
    return cublasGemmEx(handle, s, t, m, n, k, &two, a, CUDA_R_16BF, ld, b, CUDA_R_16BF, ld, &less, c,
                        CUDA_R_32F, ld, CUDA_R_32F, CUBLAS_GEMM_DEFAULT);
  });
  product<signed char, int>(1, [&](auto s, auto t, auto a, auto b, auto c) {
    return cublasGemmEx(handle, s, t, m, n, k, &whole_two, a, CUDA_R_8I, ld, b, CUDA_R_8I, ld,
                        &whole_less, c, CUDA_R_32I, ld, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
  });
  CHECK_EQ(0, cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &two, 0, m - 1, 0, k, &less, 0, m),
           CUBLAS_STATUS_INVALID_VALUE);
}

static void vectors() {
  const int count = 1000;
  float *x = filled<float>(2 * count), *y = filled<float>(count), *cell = filled<float>(1);
  x[2 * 700] = x[2 * 900] = -9;
  std::vector<float> before(y, y + count);
  float two = 2, zero = 0, dot = 0, sum = 0, squares = 0, got;
  for (int i = 0; i < count; i++)
    dot += x[2 * i] * y[count - 1 - i], sum += fabsf(y[i]), squares += y[i] * y[i];
  int index;
  BLAS_OK(cublasSdot(handle, count, x, 2, y, -1, &got));
  CHECK_EQ(0, got, dot);
  BLAS_OK(cublasSnrm2(handle, count, y, 1, &got));
  CHECK_NEAR(0, got, sqrt(squares), 1e-4);
  BLAS_OK(cublasIsamax(handle, count, x, 2, &index));
  CHECK_EQ(0, index, 701);
  BLAS_OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  BLAS_OK(cublasSasum(handle, count, y, 1, cell));
  BLAS_OK(cublasSaxpy(handle, count, cell, x, 2, y, 1));
  BLAS_OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
  BLAS_OK(cublasSscal(handle, count, &two, y, 1));
  BLAS_OK(cublasSswap(handle, count, y, 1, x + 1, 2));
  CUDA_OK(cudaDeviceSynchronize());
  for (int i = 0; i < count; i++) CHECK_EQ(i, x[2 * i + 1], 2 * (before[i] + sum * x[2 * i]));

  const float matrix[6] = {1, 2, 3, 4, 5, 6}, column[2] = {10, 1};
  float out[6];
  BLAS_OK(cublasSetMatrix(2, 3, sizeof(float), matrix, 2, x, 4));
  BLAS_OK(cublasSetVector(2, sizeof(float), column, 1, x + 100, 3));
  y[0] = NAN;
  BLAS_OK(cublasSgemv(handle, CUBLAS_OP_T, 2, 3, &two, x, 4, x + 100, 3, &zero, y, 1));
  BLAS_OK(cublasGetVector(3, sizeof(float), y, 1, out, 1));
  CHECK(out[0] == 24 && out[1] == 68 && out[2] == 112);
  BLAS_OK(cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, 3, 2, &two, x, 4, &zero, nullptr, 3, y, 3));
  BLAS_OK(cublasGetMatrix(3, 2, sizeof(float), y, 3, out, 3));
  CHECK(out[1] == 6 && out[3] == 4 && out[5] == 12);
}

using Z = std::complex<double>;
static cuDoubleComplex *raw(Z *z) { return (cuDoubleComplex *)z; }

static void complex_numbers() {
  Z *a = (Z *)filled<double>(24), *x = (Z *)filled<double>(24), *y = (Z *)filled<double>(24);
  Z alpha(0, 2), beta(1, -1), got, want[6];
  // A is 4 x 3, and conjugated; X is 4 x 2.
  for (int e = 0; e < 6; e++) {
    want[e] = beta * y[e];
    for (int p = 0; p < 4; p++) want[e] += alpha * conj(a[e % 3 * 4 + p]) * x[e / 3 * 4 + p];
  }
  BLAS_OK(cublasZcopy(handle, 6, raw(y), 1, raw(y + 6), 1));
  BLAS_OK(cublasZgemm_v2(handle, CUBLAS_OP_C, CUBLAS_OP_N, 3, 2, 4, raw(&alpha), raw(a), 4, raw(x), 4,
                         raw(&beta), raw(y), 3));
  BLAS_OK(cublasZgemvStridedBatched(handle, CUBLAS_OP_C, 4, 3, raw(&alpha), raw(a), 4, 0, raw(x), 1,
                                    4, raw(&beta), raw(y + 6), 1, 3, 2));
  CUDA_OK(cudaDeviceSynchronize());
  for (int e = 0; e < 12; e++) CHECK(y[e] == want[e % 6]);

  x[0] = {3, -4}, x[1] = {0, 6}, x[2] = {-2, 4};
  double size, half = 0.5;
  int index;
  BLAS_OK(cublasZdotc(handle, 2, raw(x), 1, raw(x + 1), 1, raw(&got)));
  CHECK(got == conj(x[0]) * x[1] + conj(x[1]) * x[2]);
  BLAS_OK(cublasZdotu(handle, 2, raw(x), 1, raw(x + 1), 1, raw(&got)));
  CHECK(got == x[0] * x[1] + x[1] * x[2]);
  BLAS_OK(cublasDznrm2(handle, 3, raw(x), 1, &size));
  CHECK_NEAR(0, size, 9, 1e-12);
  BLAS_OK(cublasDzasum(handle, 3, raw(x), 1, &size));
  BLAS_OK(cublasIzamax(handle, 3, raw(x), 1, &index));
  CHECK(size == 19 && index == 1);
  BLAS_OK(cublasZdscal(handle, 2, &half, raw(x), 2));
  BLAS_OK(cublasZdgmm(handle, CUBLAS_SIDE_RIGHT, 4, 3, raw(a), 4, raw(x), -1, raw(y), 4));
  CUDA_OK(cudaDeviceSynchronize());
  CHECK(x[0] == Z(1.5, -2) && x[1] == Z(0, 6) && x[2] == Z(-1, 2));
  for (int e = 0; e < 12; e++) CHECK(y[e] == a[e] * x[2 - e / 4]);

  Z first = x[0], second = x[2], sine;
  BLAS_OK(cublasZrotg(handle, raw(&first), raw(&second), &size, raw(&sine)));
  BLAS_OK(cublasZrot(handle, 1, raw(x), 1, raw(x + 2), 1, &size, raw(&sine)));
  CUDA_OK(cudaDeviceSynchronize());
  CHECK(abs(x[0] - first) < 1e-12 && abs(x[2]) < 1e-12 && fabs(norm(first) - 11.25) < 1e-12);
}

// A rotation made from a vector leaves it no second part, and keeps its length.
static void rotations() {
  double *v = filled<double>(16);
  BLAS_OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  v[0] = v[4] = 3, v[1] = v[5] = -4;
  BLAS_OK(cublasDrotg(handle, v, v + 1, v + 2, v + 3));
  BLAS_OK(cublasDrot(handle, 1, v + 4, 1, v + 5, 1, v + 2, v + 3));
  CUDA_OK(cudaDeviceSynchronize());
  CHECK(v[0] == -5 && v[1] == 1 / -0.6 && fabs(v[4] + 5) + fabs(v[5]) < 1e-12);
  const double cases[][5] = {{2, 3, 5, 1, 0}, {2, 3, 1, 5, 1}, {1e9, 1e-9, 2, 3, -1}, {2, 3, 5, 0, -2}};
  for (auto [d1, d2, x, y, form] : cases) {
    v[0] = d1, v[1] = d2, v[2] = v[4] = x, v[3] = v[5] = y;
    BLAS_OK(cublasDrotmg(handle, v, v + 1, v + 2, v + 3, v + 8));
    BLAS_OK(cublasDrotm(handle, 1, v + 4, 1, v + 5, 1, v + 8));
    CUDA_OK(cudaDeviceSynchronize());
    CHECK(v[8] == form && fabs(v[4] / v[2] - 1) + fabs(v[5]) < 1e-12);
    CHECK_NEAR(0, v[0] * v[2] * v[2] / (d1 * x * x + d2 * y * y), 1, 1e-12);
  }
  BLAS_OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
}

static void halves() {
  __half *x = filled<__half>(2), given[] = {1, 2}, length;
  float half = 0.5f, two = 2;
  BLAS_OK(cublasSetVectorAsync(2, sizeof *x, given, 1, x, 1, 0));
  BLAS_OK(cublasScalEx(handle, 2, &two, CUDA_R_32F, x, CUDA_R_16F, 1, CUDA_R_32F));
  BLAS_OK(cublasAxpyEx(handle, 1, &half, CUDA_R_32F, x, CUDA_R_16F, 1, x, CUDA_R_16F, 1, CUDA_R_32F));
  BLAS_OK(cublasNrm2Ex(handle, 2, x, CUDA_R_16F, 1, &length, CUDA_R_16F, CUDA_R_32F));
  CHECK_EQ(0, float(length), 5);
}

int main() {
  BLAS_OK(cublasCreate(&handle));
  products();
  vectors();
  complex_numbers();
  rotations();
  halves();
  BLAS_OK(cublasDestroy(handle));
  return pass();
}
