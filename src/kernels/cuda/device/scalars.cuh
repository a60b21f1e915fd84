// The opcodes of ir/opcode.h on real numbers, with the results of the CPU's kernels in every special case.
#pragma once

#include "basics.cuh"

template <class T>
constexpr bool kIsFloat = T(0.5) != T(0);
template <class T>
constexpr bool kIsSigned = T(-1) < T(0);

// The type in which sums and products wrap, which a signed one's need not.
template <class T>
struct Ring {
  using Type = T;
};
template <>
struct Ring<i32> {
  using Type = u32;
};
template <>
struct Ring<i64> {
  using Type = u64;
};

template <class T>
auto wrapping(T x) {
  return typename Ring<T>::Type(x);
}

template <class T>
T highest() {
  if constexpr (kIsFloat<T>) {
    return T(__int_as_float(0x7f800000));
  } else {
    return T(~u64(0) >> (64 - 8 * sizeof(T) + kIsSigned<T>));
  }
}

template <class T>
T lowest() {
  if constexpr (kIsFloat<T>) {
    return -highest<T>();
  } else {
    return T(~highest<T>());
  }
}

// clang-format off
template <class T> T op_neg(T x) { return T(-wrapping(x)); }
template <class T> T op_add(T a, T b) { return T(wrapping(a) + wrapping(b)); }
template <class T> T op_sub(T a, T b) { return T(wrapping(a) - wrapping(b)); }
template <class T> T op_mul(T a, T b) { return T(wrapping(a) * wrapping(b)); }
template <class T> T op_min(T a, T b) { return b < a || b != b ? b : a; }
template <class T> T op_max(T a, T b) { return b > a || b != b ? b : a; }
template <class T> T op_replace(T, T b) { return b; }

template <class T> T op_not(T x) { return T(sizeof(T) == 1 ? x ^ 1 : ~x); }
template <class T> T op_and(T a, T b) { return a & b; }
template <class T> T op_or(T a, T b) { return a | b; }
template <class T> T op_xor(T a, T b) { return a ^ b; }
template <class T> T shift_count(T count) { return op_min(op_max(count, T(0)), T(8 * sizeof(T) - 1)); }
template <class T> T op_shift_left(T a, T b) { return T(wrapping(a) << shift_count(b)); }
template <class T> T op_shift_right(T a, T b) { return a >> shift_count(b); }

template <class T> u8 op_equal(T a, T b) { return a == b; }
template <class T> u8 op_not_equal(T a, T b) { return !(a == b); }
template <class T> u8 op_less(T a, T b) { return a < b; }
template <class T> u8 op_less_equal(T a, T b) { return a <= b; }
template <class T> T op_select(u8 condition, T a, T b) { return condition != 0 ? a : b; }

template <class T> T op_sqrt(T x) { return sqrt(x); }
template <class T> T op_rsqrt(T x) { return T(1) / sqrt(x); }
template <class T> T op_exp(T x) { return exp(x); }
template <class T> T op_expm1(T x) { return expm1(x); }
template <class T> T op_log(T x) { return log(x); }
template <class T> T op_log1p(T x) { return log1p(x); }
template <class T> T op_sin(T x) { return sin(x); }
template <class T> T op_cos(T x) { return cos(x); }
template <class T> T op_tan(T x) { return tan(x); }
template <class T> T op_asin(T x) { return asin(x); }
template <class T> T op_acos(T x) { return acos(x); }
template <class T> T op_atan(T x) { return atan(x); }
template <class T> T op_atan2(T y, T x) { return atan2(y, x); }
template <class T> T op_sinh(T x) { return sinh(x); }
template <class T> T op_cosh(T x) { return cosh(x); }
template <class T> T op_tanh(T x) { return tanh(x); }
template <class T> T op_asinh(T x) { return asinh(x); }
template <class T> T op_acosh(T x) { return acosh(x); }
template <class T> T op_atanh(T x) { return atanh(x); }
template <class T> T op_erf(T x) { return erf(x); }
template <class T> T op_erfc(T x) { return erfc(x); }
template <class T> T op_lgamma(T x) { return T(lgamma(double(x))); }
template <class T> T op_floor(T x) { return floor(x); }
template <class T> T op_ceil(T x) { return ceil(x); }
template <class T> T op_round(T x) { return rint(x); }
// clang-format on

template <class T>
T op_abs(T x) {
  if constexpr (kIsFloat<T>) {
    return fabs(x);
  } else {
    return op_less(x, T(0)) ? op_neg(x) : x;
  }
}

template <class T>
T op_sign(T x) {
  return T(op_less(T(0), x) - op_less(x, T(0)));
}

// The caller reports a division of integers by zero. Here it gives 0.
template <class T>
T op_div(T a, T b) {
  if constexpr (kIsFloat<T>) {
    return a / b;
  } else if (kIsSigned<T> && b == T(-1)) {
    return op_neg(a);
  } else {
    return b == 0 ? T(0) : T(a / b);
  }
}

template <class T>
T op_trunc_mod(T a, T b) {
  if constexpr (kIsFloat<T>) {
    return fmod(a, b);
  } else {
    return op_sub(a, op_mul(op_div(a, b), b));
  }
}

// Whether the division that left this remainder was rounded up.
template <class T>
bool was_rounded_up(T remainder, T divisor) {
  return remainder != T(0) && op_less(remainder, T(0)) != op_less(divisor, T(0));
}

template <class T>
T op_floor_div(T a, T b) {
  if constexpr (kIsFloat<T>) {
    return floor(a / b);
  } else {
    return op_sub(op_div(a, b), T(was_rounded_up(op_trunc_mod(a, b), b)));
  }
}

template <class T>
T op_floor_mod(T a, T b) {
  T remainder = op_trunc_mod(a, b);
  return was_rounded_up(remainder, b) ? op_add(remainder, b) : remainder;
}

template <class T>
T op_pow(T base, T exponent) {
  if constexpr (kIsFloat<T>) {
    return pow(base, exponent);
  } else {
    T power = 1;
    for (; exponent > 0; exponent /= 2) {
      power = exponent % 2 == 0 ? power : op_mul(power, base);
      base = op_mul(base, base);
    }
    return power;
  }
}

template <class T>
T op_sigmoid(T x) {
  T small = exp(-fabs(x));
  return (x < 0 ? small : T(1)) / (T(1) + small);
}

template <class T>
T op_digamma(T argument) {
  constexpr double kPi = 3.14159265358979323846;
  constexpr double kLarge = 12;  // From here on the asymptotic series is exact to rounding.
  double x = argument;
  double correction = 0;
  if (x <= 0) {
    double fraction = x - rint(x);
    if (fraction == 0) {
      return highest<T>();
    }
    correction = kPi / tan(kPi * fraction);
    x = 1 - x;
  }
  for (; x < kLarge; x += 1) {
    correction += 1 / x;
  }
  const double coefficients[] = {1.0 / 12, -691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12};
  double series = 0;
  for (double coefficient : coefficients) {
    series = (series + coefficient) / (x * x);
  }
  return T(log(x) - 0.5 / x - series - correction);
}
