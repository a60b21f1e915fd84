#include "kernels/cpu/fused/scalar_kernels.h"

#include <numbers>

#include "kernels/cpu/fused/scalar_ops.h"

namespace graphmill::cpu::fused {
namespace {

using ir::Opcode;

template <class T, class Op>
void unary_loop(const void* a, const void* /*b*/, const void* /*c*/, void* out, size_t count) {
  using Result = std::invoke_result_t<Op, T>;
  for (size_t i = 0; i < count; ++i) {
    static_cast<Result*>(out)[i] = Op{}(static_cast<const T*>(a)[i]);
  }
}

template <class T, class Op>
void binary_loop(const void* a, const void* b, const void* /*c*/, void* out, size_t count) {
  using Result = std::invoke_result_t<Op, T, T>;
  for (size_t i = 0; i < count; ++i) {
    static_cast<Result*>(out)[i] = Op{}(static_cast<const T*>(a)[i], static_cast<const T*>(b)[i]);
  }
}

// The loop over an operation without state, or null if it does not take T.
template <class T, class Op>
MapKernel loop(Op /*op*/) {
  if constexpr (std::is_invocable_v<Op, T>) {
    return unary_loop<T, Op>;
  } else if constexpr (std::is_invocable_v<Op, T, T>) {
    return binary_loop<T, Op>;
  } else {
    return nullptr;
  }
}

template <Integer T>
void require_divisor(T dividend, T divisor) {
  if (divisor == 0) {
    invalid("Integer division by zero: ", dividend, " is divided by 0.");
  }
}

// The lowest integer over -1 traps on x86, so -1 never reaches the divider.
template <Integer T>
bool is_minus_one(T x) {
  return std::is_signed_v<T> && x == static_cast<T>(-1);
}

struct Div {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (Integer<T>) {
      require_divisor(a, b);
      return is_minus_one(b) ? Neg{}(a) : static_cast<T>(a / b);
    } else {
      return a / b;
    }
  }
};

struct TruncMod {
  template <Real T>
  T operator()(T a, T b) const {
    if constexpr (Integer<T>) {
      require_divisor(a, b);
      return is_minus_one(b) ? T{} : static_cast<T>(a % b);
    } else {
      return std::fmod(a, b);
    }
  }
};

// Whether the division that left this remainder was rounded up.
template <Real T>
bool was_rounded_up(T remainder, T divisor) {
  return remainder != T{} && std::less<T>{}(remainder, T{}) != std::less<T>{}(divisor, T{});
}

struct FloorDiv {
  template <Real T>
  T operator()(T a, T b) const {
    if constexpr (Integer<T>) {
      return static_cast<T>(Div{}(a, b) - (was_rounded_up(TruncMod{}(a, b), b) ? 1 : 0));
    } else {
      return std::floor(a / b);
    }
  }
};

struct FloorMod {
  template <Real T>
  T operator()(T a, T b) const {
    T remainder = TruncMod{}(a, b);
    return was_rounded_up(remainder, b) ? Add{}(remainder, b) : remainder;
  }
};

struct Pow {
  template <Inexact T>
  T operator()(T base, T exponent) const {
    return exponent == T{} ? T{1} : std::pow(base, exponent);
  }

  template <Integer T>
  T operator()(T base, T exponent) const {
    if (std::less<T>{}(exponent, T{})) {
      invalid("Integers to negative integer powers are not allowed: ", base, " is raised to ", exponent,
              ". Cast them to a float dtype first.");
    }
    T power = 1;
    for (; exponent != 0; exponent /= 2) {
      power = exponent % 2 == 0 ? power : Mul{}(power, base);
      base = Mul{}(base, base);
    }
    return power;
  }
};

struct Expm1 {
  template <Floating T>
  T operator()(T x) const {
    return std::expm1(x);
  }

  template <Complex T>
  T operator()(T z) const {
    if (!(std::abs(z) < 1)) {
      return std::exp(z) - T{1};
    }
    auto half_sine = std::sin(z.imag() / 2);
    return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine,
            std::exp(z.real()) * std::sin(z.imag())};
  }
};

struct Log {
  // The sum flushes a denormal. The C library would rescale it, not knowing that a run takes it for zero.
  template <Floating T>
  T operator()(T x) const {
    return std::log(x + T{0});
  }
  template <Complex T>
  T operator()(T z) const {
    return std::log(z);
  }
};

struct Log1p {
  template <Floating T>
  T operator()(T x) const {
    return std::log1p(x);
  }

  template <Complex T>
  T operator()(T z) const {
    if (!(std::abs(z) < 0.5)) {
      return std::log(z + T{1});
    }
    return {std::log1p(z.real() * (z.real() + 2) + z.imag() * z.imag()) / 2, std::atan2(z.imag(), z.real() + 1)};
  }
};

struct Sigmoid {
  template <Inexact T>
  T operator()(T x) const {
    bool is_negative = std::real(x) < 0;
    T small = std::exp(is_negative ? x : -x);
    return (is_negative ? small : T{1}) / (T{1} + small);
  }
};

// lgamma itself writes the sign to a global, which threads would race for.
double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

double digamma(double x) {
  if (x <= 0) {
    double fraction = x - std::round(x);
    return fraction == 0 ? std::numeric_limits<double>::infinity()
                         : digamma(1 - x) - std::numbers::pi / std::tan(std::numbers::pi * fraction);
  }
  // From here on the asymptotic series, whose coefficients are B(2k) / 2k, is exact to rounding.
  constexpr double kLarge = 12;
  constexpr std::array kSeries = {1.0 / 12, -691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12};
  double skipped = 0;
  while (x < kLarge) {
    skipped += 1 / x;
    x += 1;
  }
  double series = 0;
  for (double coefficient : kSeries) {
    series = (series + coefficient) / (x * x);
  }
  return std::log(x) - 0.5 / x - series - skipped;
}

template <class T>
MapKernel function_kernel(Opcode opcode) {
  switch (opcode) {
    case Opcode::kSqrt: return loop<T>([](Inexact auto x) { return std::sqrt(x); });
    case Opcode::kRsqrt: return loop<T>([](Inexact auto x) { return decltype(x){1} / std::sqrt(x); });
    case Opcode::kExp: return loop<T>([](Inexact auto x) { return std::exp(x); });
    case Opcode::kExpm1: return loop<T>(Expm1{});
    case Opcode::kLog: return loop<T>(Log{});
    case Opcode::kLog1p: return loop<T>(Log1p{});
    case Opcode::kTanh: return loop<T>([](Inexact auto x) { return std::tanh(x); });
    case Opcode::kSigmoid: return loop<T>(Sigmoid{});
    case Opcode::kSin: return loop<T>([](Inexact auto x) { return std::sin(x); });
    case Opcode::kCos: return loop<T>([](Inexact auto x) { return std::cos(x); });
    case Opcode::kTan: return loop<T>([](Inexact auto x) { return std::tan(x); });
    case Opcode::kAsin: return loop<T>([](Inexact auto x) { return std::asin(x); });
    case Opcode::kAcos: return loop<T>([](Inexact auto x) { return std::acos(x); });
    case Opcode::kAtan: return loop<T>([](Inexact auto x) { return std::atan(x); });
    case Opcode::kSinh: return loop<T>([](Inexact auto x) { return std::sinh(x); });
    case Opcode::kCosh: return loop<T>([](Inexact auto x) { return std::cosh(x); });
    case Opcode::kAsinh: return loop<T>([](Inexact auto x) { return std::asinh(x); });
    case Opcode::kAcosh: return loop<T>([](Inexact auto x) { return std::acosh(x); });
    case Opcode::kAtanh: return loop<T>([](Inexact auto x) { return std::atanh(x); });
    case Opcode::kErf: return loop<T>([](Floating auto x) { return std::erf(x); });
    case Opcode::kErfc: return loop<T>([](Floating auto x) { return std::erfc(x); });
    case Opcode::kLgamma: return loop<T>([](Floating auto x) { return static_cast<decltype(x)>(log_gamma(x)); });
    case Opcode::kDigamma: return loop<T>([](Floating auto x) { return static_cast<decltype(x)>(digamma(x)); });
    case Opcode::kFloor: return loop<T>([](Floating auto x) { return std::floor(x); });
    case Opcode::kCeil: return loop<T>([](Floating auto x) { return std::ceil(x); });
    case Opcode::kRound: return loop<T>([](Floating auto x) { return std::nearbyint(x); });
    case Opcode::kImag: return loop<T>([](Complex auto x) { return x.imag(); });
    case Opcode::kAtan2: return loop<T>([](Floating auto y, Floating auto x) { return std::atan2(y, x); });
    case Opcode::kComplex:
      return loop<T>([](Floating auto real, Floating auto imaginary) { return std::complex(real, imaginary); });
    default: return nullptr;
  }
}

template <class T>
MapKernel arithmetic_kernel(Opcode opcode) {
  switch (opcode) {
    case Opcode::kNeg: return loop<T>(Neg{});
    case Opcode::kAbs: return loop<T>(Abs{});
    case Opcode::kSign: return loop<T>(Sign{});
    case Opcode::kAdd: return loop<T>(Add{});
    case Opcode::kSub: return loop<T>(Sub{});
    case Opcode::kMul: return loop<T>(Mul{});
    case Opcode::kDiv: return loop<T>(Div{});
    case Opcode::kPow: return loop<T>(Pow{});
    case Opcode::kFloorDiv: return loop<T>(FloorDiv{});
    case Opcode::kFloorMod: return loop<T>(FloorMod{});
    case Opcode::kTruncMod: return loop<T>(TruncMod{});
    case Opcode::kShiftLeft: return loop<T>(ShiftLeft{});
    case Opcode::kShiftRight: return loop<T>(ShiftRight{});
    default: return function_kernel<T>(opcode);
  }
}

template <class T>
MapKernel kernel_of(Opcode opcode) {
  switch (opcode) {
    case Opcode::kNot: return loop<T>(Not{});
    case Opcode::kAnd: return loop<T>(And{});
    case Opcode::kOr: return loop<T>(Or{});
    case Opcode::kXor: return loop<T>(Xor{});
    case Opcode::kMin: return loop<T>(Min{});
    case Opcode::kMax: return loop<T>(Max{});
    case Opcode::kEqual: return loop<T>(Equal{});
    case Opcode::kNotEqual: return loop<T>(NotEqual{});
    case Opcode::kLess: return loop<T>(Less{});
    case Opcode::kLessEqual: return loop<T>(LessEqual{});
    default:
      if constexpr (std::is_same_v<T, Bool>) {
        return nullptr;
      } else {
        return arithmetic_kernel<T>(opcode);
      }
  }
}

// Long runs are halved, which keeps the rounding error of a sum small.
template <class T, class Op>
T reduce_run(const T* first, size_t count, size_t stride) {
  constexpr size_t kLongestRun = 64;
  if (Inexact<T> && count > kLongestRun) {
    size_t half = count / 2;
    return Op{}(reduce_run<T, Op>(first, half, stride), reduce_run<T, Op>(first + half * stride, count - half, stride));
  }
  T total = *first;
  for (size_t i = 1; i < count; ++i) {
    total = Op{}(total, first[i * stride]);
  }
  return total;
}

template <class T, class Op>
void reduce_loop(const void* in, size_t outer, size_t extent, size_t inner, void* out) {
  const auto* block = static_cast<const T*>(in);
  auto* result = static_cast<T*>(out);
  for (size_t group = 0; group < outer; ++group, block += extent * inner) {
    for (size_t column = 0; column < inner; ++column) {
      *result++ = reduce_run<T, Op>(block + column, extent, inner);
    }
  }
}

template <class T, class Op>
ReduceKernel reduction(Op /*op*/) {
  if constexpr (std::is_invocable_v<Op, T, T>) {
    return reduce_loop<T, Op>;
  } else {
    return nullptr;
  }
}

}  // namespace

MapKernel scalar_map_kernel(Opcode opcode, DType operand) {
  return visit_compute_dtype(operand, [opcode]<class T>(T) { return kernel_of<T>(opcode); });
}

ReduceKernel scalar_reduce_kernel(ir::Combiner combiner, DType dtype) {
  return visit_compute_dtype(dtype, [combiner]<class T>(T) -> ReduceKernel {
    switch (combiner) {
      case ir::Combiner::kAdd: return reduction<T>(Add{});
      case ir::Combiner::kMul: return reduction<T>(Mul{});
      case ir::Combiner::kMin: return reduction<T>(Min{});
      case ir::Combiner::kMax: return reduction<T>(Max{});
      default: return nullptr;
    }
  });
}

}  // namespace graphmill::cpu::fused
