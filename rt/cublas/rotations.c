// Givens rotations, plain and modified. Their few scalars are worked on by the host, so with
// pointers to the device these calls wait for the stream.
#include <math.h>
#include <string.h>

#include "rt/cublas/blas.h"

// The scalars of one call. A failed copy spoils it.
typedef struct Scalars {
  cublasHandle_t handle;
  cublasStatus_t status;
} Scalars;

static void move(Scalars *scalars, void *to, const void *from, size_t size) {
  if (!to || !from)
    scalars->status = CUBLAS_STATUS_INVALID_VALUE;
  else if (scalars->handle->pointer_mode == CUBLAS_POINTER_MODE_HOST)
    memcpy(to, from, size);
  else if (!blas_copy_now(scalars->handle, to, from, size))
    scalars->status = CUBLAS_STATUS_EXECUTION_FAILED;
}

typedef union Number {
  float floats[2];
  double doubles[2];
} Number;

static Scalar get(Scalars *scalars, const void *at, cudaDataType type) {
  Number number = {.doubles = {0}};
  move(scalars, &number, at, blas_type(type).size);
  return blas_host_scalar(&number, type);
}

static void put(Scalars *scalars, void *at, cudaDataType type, double real, double imaginary) {
  Number number = {.doubles = {real, imaginary}};
  if (blas_type(type).real == CUDA_R_32F) number = (Number){{(float)real, (float)imaginary}};
  if (!scalars->status) move(scalars, at, &number, blas_type(type).size);
}

// The matrix is in the order of its columns.
static cublasStatus_t apply(const Scalars *scalars, cudaDataType type, int n, void *x, int x_step,
                            void *y, int y_step, const Scalar h[4]) {
  if (scalars->status) return scalars->status;
  return blas_combine(scalars->handle, "rotate", type,
                      (Call){.a = blas_vector(x, n, x_step, type),
                             .c = blas_vector(y, n, y_step, type),
                             h[0],
                             h[2],
                             n,
                             1,
                             .gamma = h[1],
                             .delta = h[3]});
}

// ---- Plain ----

#define ROT(name, T, type, R, Sine, sine_type)                                                     \
  cublasStatus_t cublas##name(cublasHandle_t handle, int n, T *x, int x_step, T *y, int y_step,    \
                              const R *cosine, const Sine *sine) {                                 \
    FORWARD(name, _v2, n, x, x_step, y, y_step, cosine, sine)                                      \
    Scalars scalars = {handle};                                                                    \
    Scalar c = get(&scalars, cosine, blas_type(type).real), s = get(&scalars, sine, sine_type);    \
    return apply(&scalars, type, n, x, x_step, y, y_step,                                          \
                 (Scalar[]){c, {NULL, -s.value, s.imaginary}, s, c});                              \
  }

ROT(Srot, float, CUDA_R_32F, float, float, CUDA_R_32F)
ROT(Drot, double, CUDA_R_64F, double, double, CUDA_R_64F)
ROT(Crot, cuComplex, CUDA_C_32F, float, cuComplex, CUDA_C_32F)
ROT(Zrot, cuDoubleComplex, CUDA_C_64F, double, cuDoubleComplex, CUDA_C_64F)
ROT(Csrot, cuComplex, CUDA_C_32F, float, float, CUDA_R_32F)
ROT(Zdrot, cuDoubleComplex, CUDA_C_64F, double, double, CUDA_R_64F)

// The length takes the sign of the larger number, and `b` becomes one from which both c and s
// follow.
static void make_real(Scalars *scalars, cudaDataType type, void *a, void *b, void *c, void *s) {
  double x = get(scalars, a, type).value, y = get(scalars, b, type).value;
  bool x_is_larger = fabs(x) > fabs(y);
  double length = copysign(hypot(x, y), x_is_larger ? x : y);
  double cosine = length != 0 ? x / length : 1, sine = length != 0 ? y / length : 0;
  put(scalars, a, type, length, 0);
  put(scalars, b, type, x_is_larger || length == 0 ? sine : cosine != 0 ? 1 / cosine : 1, 0);
  put(scalars, c, type, cosine, 0);
  put(scalars, s, type, sine, 0);
}

// The length takes the phase of `a`.
static void make_complex(Scalars *scalars, cudaDataType type, void *a, void *b, void *c, void *s) {
  Scalar x = get(scalars, a, type), y = get(scalars, b, type);
  double size = hypot(x.value, x.imaginary), length = hypot(size, hypot(y.value, y.imaginary));
  put(scalars, c, blas_type(type).real, size != 0 ? size / length : 0, 0);
  if (size == 0) {
    put(scalars, a, type, y.value, y.imaginary);
    put(scalars, s, type, 1, 0);
    return;
  }
  double re = x.value / size, im = x.imaginary / size;
  put(scalars, a, type, re * length, im * length);
  put(scalars, s, type, (re * y.value + im * y.imaginary) / length,
      (im * y.value - re * y.imaginary) / length);
}

#define ROTG(P, T, type, R, make)                                                                  \
  cublasStatus_t cublas##P##rotg(cublasHandle_t handle, T *a, T *b, R *c, T *s) {                  \
    FORWARD(P##rotg, _v2, a, b, c, s)                                                              \
    Scalars scalars = {handle};                                                                    \
    make(&scalars, type, a, b, c, s);                                                              \
    return scalars.status;                                                                         \
  }

ROTG(S, float, CUDA_R_32F, float, make_real)
ROTG(D, double, CUDA_R_64F, double, make_real)
ROTG(C, cuComplex, CUDA_C_32F, float, make_complex)
ROTG(Z, cuDoubleComplex, CUDA_C_64F, double, make_complex)

// ---- Modified: a form, and then those of the matrix's four entries that it does not imply ----

enum { IDENTITY = -2, FULL, UNIT_DIAGONAL, UNIT_ANTIDIAGONAL };

static bool is_implied(double form, int entry) {
  return form == IDENTITY || form == (entry == 0 || entry == 3 ? UNIT_DIAGONAL : UNIT_ANTIDIAGONAL);
}

// A vector whose two numbers are scaled by the roots of weights, and what has been done to it.
typedef struct Modified {
  double weights[2], x, h[4];
  int form;
} Modified;

static Modified eliminate(double d1, double d2, double x, double y) {
  double first = d1 * x * x, second = d2 * y * y;
  if (d1 >= 0 && d2 * y == 0) return (Modified){{d1, d2}, x, .form = IDENTITY};
  if (d1 < 0 || first + second <= 0) return (Modified){.form = FULL};
  if (first > fabs(second)) {
    double growth = 1 + second / first;
    return (Modified){
        {d1 / growth, d2 / growth}, x * growth, {1, -y / x, d2 * y / (d1 * x), 1}, UNIT_DIAGONAL};
  }
  double growth = 1 + first / second;
  return (Modified){
      {d2 / growth, d1 / growth}, y * growth, {d1 * x / (d2 * y), -1, 1, x / y}, UNIT_ANTIDIAGONAL};
}

// BLAS keeps each weight within 2^24 of one, by scaling its row.
static void rescale(Modified *m, int row) {
  for (double size; isfinite(size = fabs(m->weights[row])) && size != 0 &&
                    (size <= 0x1p-24 || size >= 0x1p24);) {
    double factor = size < 1 ? 0x1p-12 : 0x1p12;
    m->weights[row] /= factor * factor;
    m->h[row] *= factor, m->h[row + 2] *= factor;
    if (row == 0) m->x *= factor;
    m->form = FULL;
  }
}

#define MODIFIED(P, T, type)                                                                       \
  cublasStatus_t cublas##P##rotm(cublasHandle_t handle, int n, T *x, int x_step, T *y, int y_step, \
                                 const T *given) {                                                 \
    FORWARD(P##rotm, _v2, n, x, x_step, y, y_step, given)                                          \
    Scalars scalars = {handle};                                                                    \
    double form = get(&scalars, given, type).value;                                                \
    if (scalars.status || form == IDENTITY) return scalars.status;                                 \
    Scalar h[] = {{NULL, 1}, {NULL, -1}, {NULL, 1}, {NULL, 1}};                                    \
    for (int i = 0; i < 4; i++)                                                                    \
      if (!is_implied(form, i)) h[i] = get(&scalars, given + 1 + i, type);                         \
    return apply(&scalars, type, n, x, x_step, y, y_step, h);                                      \
  }                                                                                                \
  cublasStatus_t cublas##P##rotmg(cublasHandle_t handle, T *d1, T *d2, T *x, const T *y,           \
                                  T *made) {                                                       \
    FORWARD(P##rotmg, _v2, d1, d2, x, y, made)                                                     \
    Scalars scalars = {handle};                                                                    \
    Modified m = eliminate(get(&scalars, d1, type).value, get(&scalars, d2, type).value,           \
                           get(&scalars, x, type).value, get(&scalars, y, type).value);            \
    for (int row = 0; row < 2 && m.form != IDENTITY; row++) rescale(&m, row);                      \
    put(&scalars, made, type, m.form, 0);                                                          \
    put(&scalars, d1, type, m.weights[0], 0);                                                      \
    put(&scalars, d2, type, m.weights[1], 0);                                                      \
    put(&scalars, x, type, m.x, 0);                                                                \
    for (int i = 0; i < 4 && !scalars.status; i++)                                                 \
      if (!is_implied(m.form, i)) put(&scalars, made + 1 + i, type, m.h[i], 0);                    \
    return scalars.status;                                                                         \
  }

MODIFIED(S, float, CUDA_R_32F)
MODIFIED(D, double, CUDA_R_64F)
