// Kernels whose generated C is built and run. Each names its launch, and what multiplies.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define KERNEL extern "C" __global__ void

// int8: requantize<<<37, 45>>>(a, b, c, 45, 70)
KERNEL requantize(const signed char *a, const signed char *b, signed char *c, int n, int k) {
  int i = blockIdx.x, j = threadIdx.x, sum = 0;
  for (int l = 0; l < k; l++) sum += a[i * k + l] * b[l * n + j];
  c[i * n + j] = max(-128, min(127, sum >> 9));
}

// fp32: scaled<<<13x3, 10>>>(a, b, c, 1.0, 1.0, 21)
KERNEL scaled(const float *a, const float *b, float *c, float alpha, float beta, int k) {
  int i = blockIdx.y * 13 + blockIdx.x, j = threadIdx.x;
  float sum = 0;
  for (int l = 0; l < k; l++) sum += a[i * 24 + l] * b[(blockIdx.y * 10 + j) * k + l];
  c[i * 11 + j] = fmaxf(alpha * sum + beta * c[i * 11 + j], 0);
}

// fp32: convolve<<<6, 7x5>>>(image, filters, out)
KERNEL convolve(const float *image, const float *filters, float *out) {
  float sum = 0;
  for (int c = 0; c < 5; c++)
    for (int r = 0; r < 3; r++)
      for (int s = 0; s < 3; s++) {
        int y = 2 * threadIdx.y + r - 1, x = 2 * threadIdx.x + s - 1;
        if (y >= 0 && y < 9 && x >= 0 && x < 13)
          sum += image[(c * 9 + y) * 13 + x] * filters[((blockIdx.x * 5 + c) * 3 + r) * 3 + s];
      }
  out[(blockIdx.x * 5 + threadIdx.y) * 7 + threadIdx.x] = sum;
}

// fp32: halves<<<7, 9>>>(a, b, c, d)
KERNEL halves(const half *a, const half *b, half *c, __nv_bfloat16 *d) {
  int i = blockIdx.x, j = threadIdx.x;
  float sum = 0;
  for (int l = 0; l < 18; l++) sum += __half2float(a[i * 18 + l]) * __half2float(b[l * 9 + j]);
  c[i * 9 + j] = __float2half(sum / 65536);
  d[i * 9 + j] = __float2bfloat16(sum);
}

// host: doubles<<<5, 6>>>(a, b, c)
KERNEL doubles(const double *a, const double *b, double *c) {
  double sum = 0;
  for (int l = 0; l < 12; l++) sum += a[blockIdx.x * 12 + l] * b[l * 6 + threadIdx.x];
  c[blockIdx.x * 6 + threadIdx.x] = sum;
}

// host: softmax<<<1, 8>>>(x)
KERNEL softmax(float *x) {
  float *row = x + threadIdx.x * 20, most = row[0], sum = 0;
  for (int i = 1; i < 20; i++) most = fmaxf(most, row[i]);
  for (int i = 0; i < 20; i++) sum += expf(row[i] - most);
  for (int i = 0; i < 20; i++) row[i] = expf(row[i] - most) / sum;
}

// host: scalars<<<4, 64>>>(a, x, out, y)
KERNEL scalars(const int *a, const float *x, int *out, float *y) {
  int i = blockIdx.x * 64 + threadIdx.x, p = a[i], q = a[i + 256];
  unsigned u = p, v = q;
  float f = x[i], g = x[i + 256];
  int results[] = {p / (q >> 20 | 1), p % (q >> 20 | 1), int(u / (v >> 20 | 1)), p >> (q & 31),
                   int(u >> (v & 31)), __mulhi(p, q), int(__umulhi(u, v)), __popc(u) + __clz(p),
                   p < q ? abs(p) : short(q), int(min(u, v)), int(f * 2e9f), int(unsigned(f * 4e9f)),
                   __float2int_rd(g * 9), __float_as_int(f) ^ i, f >= g && u > v};
  unsigned hash = 0;
  for (int result : results) hash = hash * 31 ^ result;
  out[i] = hash;
  y[i] = fminf(f, g) + ceilf(g * 5) + sqrtf(fabsf(f)) + __saturatef(g) + p / 1e9f + copysignf(f, g);
}
