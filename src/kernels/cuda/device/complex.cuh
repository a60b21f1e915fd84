// The opcodes on complex numbers. Functions are computed in float64 from their real formulas.
#pragma once

#include "scalars.cuh"

template <class T>
struct Complex {
  T re;
  T im;

  Complex() = default;
  Complex(T re, T im = 0) : re(re), im(im) {}
  template <class Other>
  Complex(Complex<Other> z) : re(T(z.re)), im(T(z.im)) {}

  Complex operator-() const { return {-re, -im}; }
  friend Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend Complex operator*(Complex a, Complex b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
  friend bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
};

using Wide = Complex<double>;

// Smith's method, which squares nothing.
inline Wide operator/(Wide a, Wide b) {
  if (b == Wide(0)) {
    return {a.re / fabs(b.re), a.im / fabs(b.re)};
  }
  if (fabs(b.re) < fabs(b.im)) {
    a = {a.im, -a.re};
    b = {b.im, -b.re};
  }
  double ratio = b.im / b.re;
  double scale = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / scale, (a.im - a.re * ratio) / scale};
}

namespace wide {

inline Wide times_i(Wide z) { return {-z.im, z.re}; }
inline Wide over_i(Wide z) { return {z.im, -z.re}; }
// An exact zero stays one, even beside an infinity.
inline double scaled(double size, double factor) { return factor == 0 ? factor : size * factor; }

inline Wide exponential(Wide z) { return {exp(z.re) * cos(z.im), scaled(exp(z.re), sin(z.im))}; }
inline Wide logarithm(Wide z) { return {log(hypot(z.re, z.im)), atan2(z.im, z.re)}; }
inline Wide hyperbolic_sine(Wide z) { return {sinh(z.re) * cos(z.im), scaled(cosh(z.re), sin(z.im))}; }
inline Wide hyperbolic_cosine(Wide z) { return {cosh(z.re) * cos(z.im), scaled(sinh(z.re), sin(z.im))}; }

inline Wide root(Wide z) {
  double larger = sqrt((hypot(z.re, z.im) + fabs(z.re)) / 2);
  double smaller = larger == 0 ? 0 : fabs(z.im) / (2 * larger);
  return z.re >= 0 ? Wide(larger, copysign(smaller, z.im)) : Wide(smaller, copysign(larger, z.im));
}

inline Wide exponential_minus_one(Wide z) {
  double half_sine = sin(z.im / 2);
  return {expm1(z.re) * cos(z.im) - 2 * half_sine * half_sine, scaled(exp(z.re), sin(z.im))};
}

inline Wide logarithm_of_one_plus(Wide z) {
  Wide plain = logarithm({z.re + 1, z.im});
  return hypot(z.re, z.im) < 0.5 ? Wide(log1p(z.re * (z.re + 2) + z.im * z.im) / 2, plain.im) : plain;
}

inline Wide hyperbolic_tangent(Wide z) {
  double real = tanh(z.re);
  double imaginary = tan(z.im);
  return Wide(real, imaginary) / Wide(1, real * imaginary);
}

inline Wide logistic(Wide z) {
  Wide small = exponential(z.re < 0 ? z : -z);
  return (z.re < 0 ? small : Wide(1)) / (Wide(1) + small);
}

// Kahan's formulas (1987), in which the sign of a zero picks the side of a branch cut.
inline Wide arc_sine(Wide z) {
  Wide a = root({1 - z.re, -z.im});
  Wide b = root({1 + z.re, z.im});
  return {atan2(z.re, a.re * b.re - a.im * b.im), asinh(a.re * b.im - a.im * b.re)};
}

inline Wide arc_cosine(Wide z) {
  Wide a = root({1 - z.re, -z.im});
  Wide b = root({1 + z.re, z.im});
  return {2 * atan2(a.re, b.re), asinh(b.re * a.im - b.im * a.re)};
}

inline Wide area_cosine(Wide z) {
  Wide a = root({z.re - 1, z.im});
  Wide b = root({z.re + 1, z.im});
  return {asinh(a.re * b.re + a.im * b.im), 2 * atan2(a.im, b.re)};
}

inline Wide area_tangent(Wide z) {
  Wide difference = logarithm_of_one_plus(z) - logarithm_of_one_plus(-z);
  return {difference.re / 2, difference.im / 2};
}

inline Wide power(Wide base, Wide exponent) {
  if (exponent == Wide(0)) {
    return 1;
  }
  return base == Wide(0) && exponent.re > 0 ? Wide(0) : exponential(exponent * logarithm(base));
}

}  // namespace wide

// clang-format off
template <class T> Complex<T> op_complex(T re, T im) { return {re, im}; }
template <class T> T op_imag(Complex<T> z) { return z.im; }
template <class T> T op_abs(Complex<T> z) { return hypot(z.re, z.im); }
template <class T> Complex<T> op_sign(Complex<T> z) { return z == T(0) ? Wide(0) : Wide(z) / Wide(op_abs(z)); }
template <class T> Complex<T> op_div(Complex<T> a, Complex<T> b) { return Wide(a) / Wide(b); }
template <class T> Complex<T> op_pow(Complex<T> a, Complex<T> b) { return wide::power(a, b); }
template <class T> Complex<T> op_sqrt(Complex<T> z) { return wide::root(z); }
template <class T> Complex<T> op_rsqrt(Complex<T> z) { return Wide(1) / wide::root(z); }
template <class T> Complex<T> op_exp(Complex<T> z) { return wide::exponential(z); }
template <class T> Complex<T> op_expm1(Complex<T> z) { return wide::exponential_minus_one(z); }
template <class T> Complex<T> op_log(Complex<T> z) { return wide::logarithm(z); }
template <class T> Complex<T> op_log1p(Complex<T> z) { return wide::logarithm_of_one_plus(z); }
template <class T> Complex<T> op_sigmoid(Complex<T> z) { return wide::logistic(z); }
template <class T> Complex<T> op_sinh(Complex<T> z) { return wide::hyperbolic_sine(z); }
template <class T> Complex<T> op_cosh(Complex<T> z) { return wide::hyperbolic_cosine(z); }
template <class T> Complex<T> op_tanh(Complex<T> z) { return wide::hyperbolic_tangent(z); }
template <class T> Complex<T> op_sin(Complex<T> z) { return wide::over_i(wide::hyperbolic_sine(wide::times_i(z))); }
template <class T> Complex<T> op_cos(Complex<T> z) { return wide::hyperbolic_cosine(wide::times_i(z)); }
template <class T> Complex<T> op_tan(Complex<T> z) { return wide::over_i(wide::hyperbolic_tangent(wide::times_i(z))); }
template <class T> Complex<T> op_asin(Complex<T> z) { return wide::arc_sine(z); }
template <class T> Complex<T> op_acos(Complex<T> z) { return wide::arc_cosine(z); }
template <class T> Complex<T> op_atan(Complex<T> z) { return wide::over_i(wide::area_tangent(wide::times_i(z))); }
template <class T> Complex<T> op_asinh(Complex<T> z) { return wide::over_i(wide::arc_sine(wide::times_i(z))); }
template <class T> Complex<T> op_acosh(Complex<T> z) { return wide::area_cosine(z); }
template <class T> Complex<T> op_atanh(Complex<T> z) { return wide::area_tangent(z); }
// clang-format on
