// The cvt instruction.
#include "ptx/statement.h"
#include "ptx/thread.h"

namespace simulated_gpu::ptx {
namespace {

constexpr uint16_t kHalfSign = 0x8000;
constexpr uint16_t kHalfInfinity = 0x7C00;
constexpr uint16_t kHalfNan = 0x7FFF;

uint16_t to_half(double x) {
  if (std::isnan(x)) {
    return kHalfNan;
  }
  const uint16_t sign = std::signbit(x) ? kHalfSign : 0;
  if (std::abs(x) >= 65520) {
    return sign | kHalfInfinity;
  }
  // The significand's leading 1, if it has one, carries into the exponent.
  const int exponent = std::max(std::ilogb(x), -14);
  const auto significand = static_cast<int>(std::nearbyint(std::ldexp(std::abs(x), 10 - exponent)));
  return sign | (((exponent + 14) << 10) + significand);
}

double from_half(uint16_t bits) {
  const int exponent = (bits & kHalfInfinity) >> 10;
  const int fraction = bits & 0x3FF;
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) {
    magnitude = fraction == 0 ? INFINITY : NAN;
  }
  return (bits & kHalfSign) != 0 ? -magnitude : magnitude;
}

template <class T>
T integral_operand(const Instruction& in, const Thread& thread) {
  const T x = operand<T>(in, thread, 1);
  switch (in.rounding) {
    case FE_TOWARDZERO: return std::trunc(x);
    case FE_DOWNWARD: return std::floor(x);
    case FE_UPWARD: return std::ceil(x);
    default: return std::rint(x);
  }
}

template <class T>
const Instruction* round_to_integral(const Instruction& in, Thread& thread) {
  thread.set(in.slots[0], integral_operand<T>(in, thread));
  return &in + 1;
}

// It saturates. A NaN gives 0, or only the top bit if either type has 64 bits.
template <class To, class From>
const Instruction* float_to_integer(const Instruction& in, Thread& thread) {
  using Limits = std::numeric_limits<To>;
  const From x = integral_operand<From>(in, thread);
  To result = 0;
  if (std::isnan(x)) {
    result = static_cast<To>(sizeof(To) == 8 || sizeof(From) == 8 ? uint64_t{1} << (sizeof(To) * 8 - 1) : 0);
  } else if (x >= static_cast<From>(Limits::max())) {
    result = Limits::max();
  } else {
    result = x <= static_cast<From>(Limits::min()) ? Limits::min() : static_cast<To>(x);
  }
  thread.set(in.slots[0], result);
  return &in + 1;
}

template <class To, class From>
const Instruction* to_float(const Instruction& in, Thread& thread) {
  set_rounded<To>(in, thread, [&] { return static_cast<To>(operand<From>(in, thread, 1)); });
  return &in + 1;
}

Handler decode_half(Statement& statement) {
  if (statement.source_type.bits == 16) {
    return with_float(statement.type, []<class To>(To) {
      return pure<uint16_t>([](uint16_t bits) { return static_cast<To>(from_half(bits)); });
    });
  }
  statement.take("rn");
  return with_float(statement.source_type,
                    []<class From>(From) { return pure<From>([](From x) { return to_half(x); }); });
}

}  // namespace

Handler decode_conversion(Statement& statement) {
  if (statement.opcode != "cvt") {
    return nullptr;
  }
  const Type to = statement.type;
  const Type from = statement.source_type;
  if (!to.is_float() && !from.is_float()) {
    return with_integer(to, [&]<class To>(To) {
      return with_integer(from, []<class From>(From) { return pure<From>([](From x) { return static_cast<To>(x); }); });
    });
  }
  if (to.is_float() && from.is_float() && std::min(to.bits, from.bits) == 16) {
    return decode_half(statement);
  }
  statement.instruction.flush = statement.take("ftz");
  if (statement.take_rounding("i")) {
    return with_float(from, [&]<class From>(From) -> Handler {
      return to.is_float() ? round_to_integral<From>
                           : with_integer(to, []<class To>(To) -> Handler { return float_to_integer<To, From>; });
    });
  }
  if (!to.is_float()) {
    return nullptr;
  }
  statement.take_rounding();
  statement.instruction.saturate = statement.take("sat");
  return with_float(to, [&]<class To>(To) {
    const auto choose = []<class From>(From) -> Handler { return to_float<To, From>; };
    return from.is_float() ? with_float(from, choose) : with_integer(from, choose);
  });
}

}  // namespace simulated_gpu::ptx
