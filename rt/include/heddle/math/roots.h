// Cube roots and Euclidean norms.
#pragma once
#include <heddle/math/exact.h>

namespace __heddle_math {

// |x| = reduced * 8^exponent, and `inverse_root` is near reduced^(-1/3).
template <class T> struct Cube {
  T reduced, inverse_root;
  int exponent;
};

template <class T> __HEDDLE_MATH T refine_inverse_root(T x, T root) {
  Pair<T> cube = exact_product(root, root) * root;
  return fma(fma(-x, cube.low, fma(-x, cube.high, T(1))), root * T(1.0 / 3), root);
}

template <class T> __HEDDLE_MATH Cube<T> cube_of(T x) {
  int exponent = true_exponent(x) * 21846 >> 16; // a third
  T reduced = scale(abs(x), -3 * exponent);
  T root = normal_exp2(normal_log2(float(reduced)) * (-1.0f / 3));
  return {reduced, sizeof(T) == 8 ? refine_inverse_root(reduced, root) : root, exponent};
}

template <class T> __HEDDLE_MATH T cbrt(T x) {
  Cube<T> c = cube_of(x);
  T slope = c.inverse_root * c.inverse_root, root = c.reduced * slope;
  root = fma(fma(-mul(root, root), root, c.reduced), slope * T(1.0 / 3), root);
  root = copysign(times_two_to(root, c.exponent), x);
  return x == 0 || !is_finite(x) ? x : root;
}

template <class T> __HEDDLE_MATH T rcbrt(T x) {
  if (x == 0 || !is_finite(x)) return divide(T(1), x);
  Cube<T> c = cube_of(x);
  return copysign(times_two_to(refine_inverse_root(c.reduced, c.inverse_root), -c.exponent), x);
}

// The terms are scaled by a power of two, so that their squares neither overflow nor vanish.
template <class T> __HEDDLE_MATH T norm(int count, const T *terms, bool inverted) {
  T largest = 0, squares = 0;
  for (int i = 0; i < count; i++) largest = max(largest, abs(terms[i]));
#ifdef __HEDDLE_TARGET_AMDGCN__
  int exponent = exponent_past(largest);
#else
  int exponent = exponent_of(largest) * 3 / 4;
#endif
  for (int i = 0; i < count; i++) {
    T term = times_two_to(terms[i], -exponent);
    squares = i ? fma(term, term, squares) : mul(term, term);
  }
  T root = near_sqrt(squares), length = times_two_to(root, exponent);
  if (largest == Format<T>::infinity) return inverted ? T(0) : largest;
  if (!inverted) return length;
  T inverse = divide(T(1), root);
  Pair<T> one = exact_product(inverse, inverse) * squares;
  if (root > 0) inverse = fma((1 - one.high) - one.low, inverse / 2, inverse);
  return times_two_to(inverse, -exponent);
}

template <class T, class... Rest> __HEDDLE_MATH T length(bool inverted, T first, Rest... rest) {
  const T terms[] = {first, rest...};
  return norm(1 + int(sizeof...(rest)), terms, inverted);
}

} // namespace __heddle_math
