// Each `NAME_abstract` kernel must give the results of `NAME_plain` in no more instructions.
#include <algorithm>
#include <array>
#include <tuple>

#include "../../programs/check.h"

#define KERNEL(name) extern "C" __global__ void name(const float *in, float *out, int n)

struct Vec {
  float x, y, z;
  __device__ Vec(float a, float b, float c) : x(a), y(b), z(c) {}
  __device__ explicit Vec(const float *p) : Vec(p[0], p[1], p[2]) {}
  __device__ Vec &operator+=(const Vec &o) { return x += o.x, y += o.y, z += o.z, *this; }
  __device__ friend Vec operator+(Vec a, const Vec &b) { return a += b; }
  __device__ Vec operator*(float k) const { return {x * k, y * k, z * k}; }
  __device__ float dot(const Vec &o) const { return x * o.x + y * o.y + z * o.z; }
};
KERNEL(vector_abstract) {
  Vec sum(in + 3 * threadIdx.x);
  for (int i = 0; i < n; i++) sum = sum + Vec(in + 3 * i) * 0.5f;
  out[threadIdx.x] = sum.dot(sum);
}
KERNEL(vector_plain) {
  const float *p = in + 3 * threadIdx.x;
  float x = p[0], y = p[1], z = p[2];
  for (int i = 0; i < n; i++) {
    const float *q = in + 3 * i;
    x += q[0] * 0.5f, y += q[1] * 0.5f, z += q[2] * 0.5f;
  }
  out[threadIdx.x] = x * x + y * y + z * z;
}

template <class D> struct Node { __device__ const D &self() const { return static_cast<const D &>(*this); } };
struct Leaf : Node<Leaf> {
  const float *data;
  __device__ Leaf(const float *p) : data(p) {}
  __device__ float operator[](int i) const { return data[i]; }
};
template <class L, class R, class Op> struct Binary : Node<Binary<L, R, Op>> {
  const L &left;
  const R &right;
  __device__ Binary(const L &l, const R &r) : left(l), right(r) {}
  __device__ float operator[](int i) const { return Op()(left[i], right[i]); }
};
template <class L, class R> __device__ auto operator+(const Node<L> &l, const Node<R> &r) { return Binary<L, R, std::plus<float>>(l.self(), r.self()); }
template <class L, class R> __device__ auto operator*(const Node<L> &l, const Node<R> &r) { return Binary<L, R, std::multiplies<float>>(l.self(), r.self()); }
template <class D> __device__ void assign(float *out, int n, const Node<D> &e) {
  for (int i = threadIdx.x; i < n; i += 32) out[i] = e.self()[i];
}
KERNEL(expression_abstract) {
  Leaf a(in), b(in + 64), c(in + 128);
  assign(out, n, (a + b) * c + a * a);
}
KERNEL(expression_plain) {
  const float *a = in, *b = in + 64, *c = in + 128;
  for (int i = threadIdx.x; i < n; i += 32) out[i] = (a[i] + b[i]) * c[i] + a[i] * a[i];
}

struct Strided {
  int first, last;
  struct Iterator {
    int i;
    __device__ int operator*() const { return i; }
    __device__ void operator++() { i += 32; }
    __device__ bool operator!=(Iterator end) const { return i < end.i; }
  };
  __device__ Iterator begin() const { return {first}; }
  __device__ Iterator end() const { return {last}; }
};
template <class F> __device__ void each(int n, F f) { for (int i : Strided{int(threadIdx.x), n}) f(i); }
KERNEL(lambda_abstract) {
  float total = 0, scale = in[0];
  auto weigh = [=](auto v) { return v * scale; };
  each(n, [&](int i) { total += weigh(in[i]); });
  out[threadIdx.x] = total;
}
KERNEL(lambda_plain) {
  float total = 0, scale = in[0];
  for (int i = threadIdx.x; i < n; i += 32) total += in[i] * scale;
  out[threadIdx.x] = total;
}

__device__ std::tuple<float, float> extremes(const std::array<float, 3> &v) {
  return {std::min(std::min(v[0], v[1]), v[2]), std::max(std::max(v[0], v[1]), v[2])};
}
KERNEL(library_abstract) {
  const float *p = in + threadIdx.x;
  auto [low, high] = extremes({p[0], p[1], p[2]});
  out[threadIdx.x] = high - low;
}
KERNEL(library_plain) {
  const float *p = in + threadIdx.x;
  float a = p[0], b = p[1], c = p[2], low = b < a ? b : a, high = a < b ? b : a;
  out[threadIdx.x] = (high < c ? c : high) - (c < low ? c : low);
}

int main() {
  const int n = 64;
  Rng rng(4);
  Buffer<float> in(3 * n);
  in.fill_range(rng, -9, 9);
  void (*twins[][2])(const float *, float *, int) = {{vector_abstract, vector_plain}, {expression_abstract, expression_plain}, {lambda_abstract, lambda_plain}, {library_abstract, library_plain}};
  for (auto &twin : twins) {
    Buffer<float> first(n), second(n);
    twin[0]<<<1, 32>>>(in.dev, first.dev, n);
    twin[1]<<<1, 32>>>(in.dev, second.dev, n);
    first.download(), second.download();
    for (int i = 0; i < n; i++) CHECK_EQ(i, first[i], second[i]);
  }
  return pass();
}
