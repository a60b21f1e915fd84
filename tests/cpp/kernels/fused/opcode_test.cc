// Each opcode on each compute dtype, against formulas in wider types. The accuracy of float functions is in
// math_test.cc.
#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/fused/harness.h"

namespace graphmill::cpu::fused_test {
namespace {

using ir::Opcode;
using Wide = __int128;
using FusedOpcodes = OnEachInstructionSet;

template <class T>
std::vector<T> samples() {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    return {0,
            -T{0},
            1,
            -1,
            0.5,
            -0.5,
            1.5,
            2.5,
            -2.5,
            7,
            -3,
            T{1} / 10,
            8388609,
            Limits::lowest(),
            Limits::infinity(),
            -Limits::infinity(),
            1e10,
            -1e15,
            0.25,
            Limits::min(),
            Limits::max(),
            Limits::quiet_NaN(),
            std::nextafter(T{0.5}, T{0})};
  } else {
    std::vector<T> values = {Limits::min(), Limits::max(), Limits::max() / 2 + 1};
    for (int value : {0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 63, 64, 100, 123456789, -46341}) {
      values.push_back(static_cast<T>(value));
    }
    return values;
  }
}

// Equal, but for the payload of a NaN.
template <class T>
bool is_same(T a, T b) {
  return (std::isnan(a) && std::isnan(b)) || a == b;
}

template <class T, class Result = T>
void check_unary(Opcode opcode, Result (*reference)(T)) {
  std::vector<T> values = samples<T>();
  auto actual = from_bytes<Result>(apply(opcode, kDTypeOf<T>, kDTypeOf<Result>, {to_bytes(values)}));
  for (size_t i = 0; i < values.size(); ++i) {
    Result expected = reference(values[i]);
    EXPECT_TRUE(is_same(actual[i], expected) &&
                (std::isnan(expected) || std::signbit(actual[i]) == std::signbit(expected)))
        << ir::opcode_name(opcode) << " of " << values[i] << " gives " << actual[i];
  }
}

// Every pair of samples, with each operand in turn dense and a splat.
template <class T, class Result = T>
void check_binary(Opcode opcode, Result (*reference)(T, T), std::vector<T> rights = samples<T>(),
                  std::vector<T> lefts = samples<T>()) {
  auto check = [&](const std::vector<T>& a, const std::vector<T>& b, int splat) {
    Harness harness(std::ssize(a));
    splat == 0 ? harness.splat(a[0]) : harness.load(a);
    splat == 1 ? harness.splat(b[0]) : harness.load(b);
    harness.store(harness.step(opcode, kDTypeOf<Result>, {0, 1}));
    harness.run();
    std::vector<Result> actual = harness.result<Result>();
    for (size_t i = 0; i < a.size(); ++i) {
      ASSERT_TRUE(is_same(actual[i], reference(a[i], b[i])))
          << ir::opcode_name(opcode) << " of " << +a[i] << " and " << +b[i] << " gives " << +actual[i];
    }
  };
  auto repeated = [](const std::vector<T>& values) {
    std::vector<T> result;
    for (size_t i = 0; i < 159; ++i) {  // Long enough for unrolled loops, and with a tail for every width.
      result.push_back(values[i % values.size()]);
    }
    return result;
  };
  for (T left : lefts) {
    check(repeated({left}), repeated(rights), 0);
    check(repeated({left}), repeated(rights), -1);
  }
  for (T right : rights) {
    check(repeated(lefts), repeated({right}), 1);
  }
}

template <class T>
void check_comparisons() {
  check_binary<T, Bool>(Opcode::kEqual, [](T a, T b) -> Bool { return a == b; });
  check_binary<T, Bool>(Opcode::kNotEqual, [](T a, T b) -> Bool { return a != b; });
  check_binary<T, Bool>(Opcode::kLess, [](T a, T b) -> Bool { return a < b; });
  check_binary<T, Bool>(Opcode::kLessEqual, [](T a, T b) -> Bool { return a <= b; });
  check_binary<T, T>(Opcode::kMin, [](T a, T b) { return std::isnan(b) ? b : std::min(a, b); });
  check_binary<T, T>(Opcode::kMax, [](T a, T b) { return std::isnan(b) ? b : std::max(a, b); });
}

template <class T>
void check_floats() {
  check_comparisons<T>();
  check_unary<T, T>(Opcode::kNeg, [](T x) { return -x; });
  check_unary<T, T>(Opcode::kAbs, [](T x) { return std::fabs(x); });
  check_unary<T, T>(Opcode::kSign, [](T x) { return x == 0 || std::isnan(x) ? T{0} : std::copysign(T{1}, x); });
  check_unary<T, T>(Opcode::kSqrt, [](T x) { return std::sqrt(x); });
  check_unary<T, T>(Opcode::kFloor, [](T x) { return std::floor(x); });
  check_unary<T, T>(Opcode::kCeil, [](T x) { return std::ceil(x); });
  check_unary<T, T>(Opcode::kRound, [](T x) { return std::rint(x); });
  check_binary<T, T>(Opcode::kAdd, [](T a, T b) { return a + b; });
  check_binary<T, T>(Opcode::kSub, [](T a, T b) { return a - b; });
  check_binary<T, T>(Opcode::kMul, [](T a, T b) { return a * b; });
  check_binary<T, T>(Opcode::kDiv, [](T a, T b) { return a / b; });
  check_binary<T, T>(Opcode::kFloorDiv, [](T a, T b) { return std::floor(a / b); });
  check_binary<T, T>(Opcode::kTruncMod, [](T a, T b) { return std::fmod(a, b); });
  check_binary<T, T>(Opcode::kAtan2, [](T a, T b) { return std::atan2(a, b); });
  std::vector<T> halves = {1, -1, 0.5, -2.5, 7, -3, 12};
  check_binary<T, T>(
      Opcode::kFloorMod, [](T a, T b) { return a - std::floor(a / b) * b; }, halves, halves);
}

Wide floor_quotient(Wide a, Wide b) { return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }

template <class T>
void check_integers() {
  constexpr T kLastBit = sizeof(T) * 8 - 1;
  check_comparisons<T>();
  check_unary<T, T>(Opcode::kNeg, [](T x) { return static_cast<T>(-Wide{x}); });
  check_unary<T, T>(Opcode::kAbs, [](T x) { return static_cast<T>(std::max(Wide{x}, -Wide{x})); });
  check_unary<T, T>(Opcode::kSign, [](T x) { return static_cast<T>(std::clamp<Wide>(x, -1, 1)); });
  check_unary<T, T>(Opcode::kNot, [](T x) -> T { return ~x; });
  check_binary<T, T>(Opcode::kAnd, [](T a, T b) -> T { return a & b; });
  check_binary<T, T>(Opcode::kOr, [](T a, T b) -> T { return a | b; });
  check_binary<T, T>(Opcode::kXor, [](T a, T b) -> T { return a ^ b; });
  check_binary<T, T>(Opcode::kAdd, [](T a, T b) { return static_cast<T>(Wide{a} + b); });
  check_binary<T, T>(Opcode::kSub, [](T a, T b) { return static_cast<T>(Wide{a} - b); });
  check_binary<T, T>(Opcode::kMul, [](T a, T b) { return static_cast<T>(static_cast<uint64_t>(a) * b); });
  check_binary<T, T>(Opcode::kShiftLeft,
                     [](T a, T b) { return static_cast<T>(Wide{a} << std::clamp<T>(b, 0, +kLastBit)); });
  check_binary<T, T>(Opcode::kShiftRight,
                     [](T a, T b) { return static_cast<T>(Wide{a} >> std::clamp<T>(b, 0, +kLastBit)); });

  std::vector<T> divisors = samples<T>();
  std::erase(divisors, 0);
  check_binary<T, T>(
      Opcode::kDiv, [](T a, T b) { return static_cast<T>(Wide{a} / b); }, divisors);
  check_binary<T, T>(
      Opcode::kTruncMod, [](T a, T b) { return static_cast<T>(Wide{a} % b); }, divisors);
  check_binary<T, T>(
      Opcode::kFloorDiv, [](T a, T b) { return static_cast<T>(floor_quotient(a, b)); }, divisors);
  check_binary<T, T>(
      Opcode::kFloorMod, [](T a, T b) { return static_cast<T>(a - floor_quotient(a, b) * b); }, divisors);
  auto power = [](T base, T exponent) {
    uint64_t product = 1;
    for (T done = 0; done < exponent; ++done) {
      product *= base;
    }
    return static_cast<T>(product);
  };
  check_binary<T, T>(Opcode::kPow, power, {0, 1, 2, 3, 10, 65});
}

TEST_P(FusedOpcodes, Float32) { check_floats<float>(); }
TEST_P(FusedOpcodes, Float64) { check_floats<double>(); }
TEST_P(FusedOpcodes, Int32) { check_integers<int32_t>(); }
TEST_P(FusedOpcodes, Int64) { check_integers<int64_t>(); }
TEST_P(FusedOpcodes, UInt64) { check_integers<uint64_t>(); }

TEST_P(FusedOpcodes, Bool) {
  EXPECT_EQ(apply(Opcode::kNot, DType::kBool, DType::kBool, {{0, 1}}), (Bytes{1, 0}));
  for (Opcode opcode : {Opcode::kAnd, Opcode::kMin}) {
    check_binary<Bool, Bool>(opcode, [](Bool a, Bool b) -> Bool { return a + b == 2; }, {0, 1}, {0, 1});
  }
  for (Opcode opcode : {Opcode::kOr, Opcode::kMax}) {
    check_binary<Bool, Bool>(opcode, [](Bool a, Bool b) -> Bool { return a + b > 0; }, {0, 1}, {0, 1});
  }
  for (Opcode opcode : {Opcode::kXor, Opcode::kNotEqual}) {
    check_binary<Bool, Bool>(opcode, [](Bool a, Bool b) -> Bool { return a != b; }, {0, 1}, {0, 1});
  }
  check_binary<Bool, Bool>(Opcode::kEqual, [](Bool a, Bool b) -> Bool { return a == b; }, {0, 1}, {0, 1});
}

using Exact = std::complex<long double>;

struct ComplexRow {
  Opcode opcode;
  Exact (*reference)(Exact, Exact);
};

const std::vector<ComplexRow> kComplexRows = {
    {Opcode::kNeg, [](Exact z, Exact) { return -z; }},
    {Opcode::kSign, [](Exact z, Exact) { return std::polar(1.0L, std::arg(z)); }},
    {Opcode::kSqrt, [](Exact z, Exact) { return std::sqrt(z); }},
    {Opcode::kRsqrt, [](Exact z, Exact) { return std::pow(z, -0.5L); }},
    {Opcode::kExp, [](Exact z, Exact) { return std::exp(z); }},
    {Opcode::kExpm1, [](Exact z, Exact) { return 2.0L * std::exp(z / 2.0L) * std::sinh(z / 2.0L); }},
    {Opcode::kLog, [](Exact z, Exact) { return std::log(z); }},
    {Opcode::kLog1p, [](Exact z, Exact) { return 2.0L * std::atanh(z / (z + 2.0L)); }},
    {Opcode::kTanh, [](Exact z, Exact) { return std::tanh(z); }},
    {Opcode::kSigmoid, [](Exact z, Exact) { return (std::tanh(z / 2.0L) + 1.0L) / 2.0L; }},
    {Opcode::kSin, [](Exact z, Exact) { return std::sin(z); }},
    {Opcode::kCos, [](Exact z, Exact) { return std::cos(z); }},
    {Opcode::kTan, [](Exact z, Exact) { return std::tan(z); }},
    {Opcode::kAsin, [](Exact z, Exact) { return std::asin(z); }},
    {Opcode::kAcos, [](Exact z, Exact) { return std::acos(z); }},
    {Opcode::kAtan, [](Exact z, Exact) { return std::atan(z); }},
    {Opcode::kSinh, [](Exact z, Exact) { return std::sinh(z); }},
    {Opcode::kCosh, [](Exact z, Exact) { return std::cosh(z); }},
    {Opcode::kAsinh, [](Exact z, Exact) { return std::asinh(z); }},
    {Opcode::kAcosh, [](Exact z, Exact) { return std::acosh(z); }},
    {Opcode::kAtanh, [](Exact z, Exact) { return std::atanh(z); }},
    {Opcode::kAdd, [](Exact a, Exact b) { return a + b; }},
    {Opcode::kSub, [](Exact a, Exact b) { return a - b; }},
    {Opcode::kMul, [](Exact a, Exact b) { return a * b; }},
    {Opcode::kDiv, [](Exact a, Exact b) { return a / b; }},
    {Opcode::kPow, [](Exact a, Exact b) { return std::exp(b * std::log(a)); }},
};

template <class Part>
void check_complex() {
  using T = std::complex<Part>;
  constexpr DType kDType = kDTypeOf<T>;
  std::vector<T> a = {{0.5, 0.25}, {-1.5, 2}, {3, -0.75}, {0x1p-20, -0x1p-21}};
  std::vector<T> b = {{0.5, 0.25}, {2, -1}, {0, 0.5}, {0.125, 0}};
  for (const ComplexRow& row : kComplexRows) {
    auto actual = from_bytes<T>(apply(row.opcode, kDType, kDType, {to_bytes(a), to_bytes(b)}));
    for (size_t i = 0; i < a.size(); ++i) {
      Exact expected = row.reference(a[i], b[i]);
      EXPECT_LE(std::abs(Exact(actual[i]) - expected), 4 * std::numeric_limits<Part>::epsilon() * std::abs(expected))
          << ir::opcode_name(row.opcode) << " of " << a[i];
    }
  }
  EXPECT_EQ(apply(Opcode::kEqual, kDType, DType::kBool, {to_bytes(a), to_bytes(b)}), (Bytes{1, 0, 0, 0}));
  EXPECT_EQ(apply(Opcode::kNotEqual, kDType, DType::kBool, {to_bytes(a), to_bytes(b)}), (Bytes{0, 1, 1, 1}));
  Bytes z = apply(Opcode::kComplex, kDTypeOf<Part>, kDType, {to_bytes<Part>({3, 0}), to_bytes<Part>({-4, 0})});
  EXPECT_EQ(z, to_bytes<T>({{3, -4}, {0, 0}}));
  EXPECT_EQ(apply(Opcode::kAbs, kDType, kDTypeOf<Part>, {z}), to_bytes<Part>({5, 0}));
  EXPECT_EQ(apply(Opcode::kImag, kDType, kDTypeOf<Part>, {z}), to_bytes<Part>({-4, 0}));
  EXPECT_EQ(from_bytes<T>(apply(Opcode::kSign, kDType, kDType, {z}))[1], T{});
  EXPECT_EQ(from_bytes<T>(apply(Opcode::kPow, kDType, kDType, {z, z}))[1], T{1});
}

TEST_P(FusedOpcodes, Complex64) { check_complex<float>(); }
TEST_P(FusedOpcodes, Complex128) { check_complex<double>(); }

TEST_P(FusedOpcodes, SelectTakesEveryElementSize) {
  constexpr size_t kCount = 159;
  for (DType dtype : {DType::kInt8, DType::kFloat16, DType::kFloat32, DType::kComplex64, DType::kComplex128}) {
    size_t size = dtype_size(dtype);
    Bytes condition, a, b, expected, expected_with_splat;
    for (size_t i = 0; i < kCount * size; ++i) {
      bool holds = i / size % 3 == 0;
      if (i % size == 0) {
        condition.push_back(holds ? 1 : 0);
      }
      a.push_back(i * 7);
      b.push_back(i * 11 + 1);
      expected.push_back(holds ? a[i] : b[i]);
      expected_with_splat.push_back(holds ? a[i] : b[i % size]);
    }
    Harness harness(kCount);
    harness.load(condition);
    harness.load(dtype, a);
    harness.load(dtype, b);
    harness.splat(dtype, b);
    harness.store(harness.step(Opcode::kSelect, dtype, {0, 1, 2}));
    harness.store(harness.step(Opcode::kSelect, dtype, {0, 1, 3}));
    harness.run();
    EXPECT_EQ(harness.result_bytes(0), expected) << dtype_name(dtype);
    EXPECT_EQ(harness.result_bytes(1), expected_with_splat) << dtype_name(dtype);
  }
}

void expect_refusal(Opcode opcode, int32_t right, const std::string& message) {
  constexpr int kOrigin = 42;
  std::vector<int32_t> rights(100000, 1);  // The fault lies in the last thread's range.
  rights.back() = right;
  Harness harness(std::ssize(rights));
  harness.splat<int32_t>(7);
  harness.load(rights);
  int copy = harness.step(Opcode::kMin, DType::kInt32, {1, 1}, kOrigin - 1);
  harness.store(harness.step(opcode, DType::kInt32, {0, copy}, kOrigin));
  try {
    harness.run();
    ADD_FAILURE() << ir::opcode_name(opcode) << " accepts " << right;
  } catch (const Error& error) {
    EXPECT_EQ(error.code, ErrorCode::kInvalidArgument);
    EXPECT_EQ(error.origin, kOrigin);
    EXPECT_TRUE(error.message.starts_with(message)) << error.message;
  }
}

TEST_P(FusedOpcodes, IntegerFaultsNameTheirStep) {
  for (Opcode opcode : {Opcode::kDiv, Opcode::kFloorDiv, Opcode::kFloorMod, Opcode::kTruncMod}) {
    expect_refusal(opcode, 0, "Integer division by zero: 7 ");
  }
  expect_refusal(Opcode::kPow, -2, "Integers to negative integer powers are not allowed: 7 is raised to -2");
}

INSTANTIATE_TEST_SUITE_P(Cpu, FusedOpcodes, testing::ValuesIn(instruction_sets()), instruction_set_name);

}  // namespace
}  // namespace graphmill::cpu::fused_test
