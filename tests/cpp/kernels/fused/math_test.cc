// The functions of float32 and float64, against the C library's in long double.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "base/parallel.h"
#include "kernels/fused/harness.h"

namespace graphmill::cpu::fused_test {
namespace {

using ir::Opcode;
using Exact = long double;
using FusedMath = OnEachInstructionSet;

constexpr double kMostUlps = 3;

struct Function {
  Opcode opcode;
  Exact (*reference)(Exact);
};

const std::vector<Function> kOwnFunctions = {
    {Opcode::kRsqrt, [](Exact x) { return 1 / std::sqrt(x); }},
    {Opcode::kExp, expl},
    {Opcode::kExpm1, expm1l},
    {Opcode::kLog, logl},
    {Opcode::kLog1p, log1pl},
    {Opcode::kTanh, tanhl},
    {Opcode::kSigmoid, [](Exact x) { return 1 / (1 + std::exp(-x)); }},
    {Opcode::kErf, erfl},
    {Opcode::kSin, sinl},
    {Opcode::kCos, cosl},
};

const std::vector<Function> kLibraryFunctions = {
    {Opcode::kTan, tanl},     {Opcode::kAsin, asinl}, {Opcode::kAcos, acosl},     {Opcode::kAtan, atanl},
    {Opcode::kSinh, sinhl},   {Opcode::kCosh, coshl}, {Opcode::kAsinh, asinhl},   {Opcode::kAcosh, acoshl},
    {Opcode::kAtanh, atanhl}, {Opcode::kErfc, erfcl}, {Opcode::kLgamma, lgammal},
};

template <class T>
std::vector<T> evaluate(Opcode opcode, const std::vector<T>& values) {
  return from_bytes<T>(apply(opcode, kDTypeOf<T>, kDTypeOf<T>, {to_bytes(values)}));
}

// Infinite unless NaNs, infinities and the signs of zeros agree. A subnormal result may be flushed.
template <class T>
double ulps_between(T actual, Exact exact) {
  using Limits = std::numeric_limits<T>;
  auto rounded = static_cast<T>(exact);
  if (!std::isfinite(rounded) || !std::isfinite(actual) || exact == 0) {
    bool agree =
        std::isnan(exact) ? std::isnan(actual) : actual == rounded && std::signbit(actual) == std::signbit(exact);
    return agree ? 0 : std::numeric_limits<double>::infinity();
  }
  if (actual == 0 && std::abs(exact) < Limits::min()) {
    return 0;
  }
  int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(actual - exact), Limits::digits - 1 - exponent));
}

template <class T>
std::vector<T> special_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values = {Limits::quiet_NaN()};
  for (T x : {T{0}, T{0.5}, T{1}, T{2}, T{3}, T{2.5}, Limits::denorm_min(), Limits::min(), Limits::epsilon(),
              Limits::max(), Limits::infinity(), std::nextafter(T{1}, T{0}), std::nextafter(T{1}, T{2})}) {
    values.insert(values.end(), {x, -x});
  }
  return values;
}

template <class T>
std::vector<T> arguments() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values = special_values<T>();
  std::mt19937_64 random(3);
  for (double reach : {1.0, 4.0, 20.0, 110.0, 750.0, 1e5}) {
    std::uniform_real_distribution<double> uniform(-reach, reach);
    std::generate_n(std::back_inserter(values), 2000, [&] { return static_cast<T>(uniform(random)); });
  }
  using Word = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  std::generate_n(std::back_inserter(values), 4000, [&] { return std::bit_cast<T>(static_cast<Word>(random())); });
  for (int quarters = 1; quarters < 40000; quarters += 37) {  // Where a sine or cosine nearly vanishes.
    values.push_back(static_cast<T>(quarters * std::numbers::pi / 2));
  }
  for (T edge : {std::log(Limits::max()), std::log(Limits::min())}) {
    values.insert(values.end(), {std::nextafter(edge, T{0}), edge, std::nextafter(edge, 2 * edge)});
  }
  return values;
}

template <class T>
void check_accuracy(const std::vector<Function>& functions, const std::vector<T>& values) {
  for (const Function& function : functions) {
    std::vector<T> actual = evaluate(function.opcode, values);
    for (size_t i = 0; i < values.size(); ++i) {
      if (double ulps = ulps_between(actual[i], function.reference(values[i])); ulps > kMostUlps) {
        ADD_FAILURE() << ir::opcode_name(function.opcode) << " of " << std::hexfloat << values[i] << " gives "
                      << actual[i] << ", which is off by " << std::defaultfloat << ulps;
        break;
      }
    }
  }
}

TEST_P(FusedMath, Float32IsAccurate) { check_accuracy(kOwnFunctions, arguments<float>()); }
TEST_P(FusedMath, Float64IsAccurate) { check_accuracy(kOwnFunctions, arguments<double>()); }

TEST_P(FusedMath, RareFunctionsAreTheLibrarys) {
  check_accuracy(kLibraryFunctions, special_values<float>());
  check_accuracy(kLibraryFunctions, special_values<double>());
}

TEST_P(FusedMath, DigammaHasItsKnownValues) {
  constexpr double kGamma = std::numbers::egamma;
  constexpr double kAtHalf = -kGamma - 2 * std::numbers::ln2;
  double harmonic = 0;
  for (int k = 1; k < 30; ++k) {
    harmonic += 1.0 / k;
  }
  std::vector<double> expected = {-kGamma, kAtHalf, kAtHalf + 2, harmonic - kGamma,
                                  -kGamma - 3 * std::numbers::ln2 - std::numbers::pi / 2 + 4.0 / 3};
  std::vector<double> actual = evaluate<double>(Opcode::kDigamma, {1, 0.5, -0.5, 30, -0.75});
  for (size_t i = 0; i < expected.size(); ++i) {
    EXPECT_NEAR(actual[i], expected[i], 1e-14);
  }
  EXPECT_EQ(evaluate<float>(Opcode::kDigamma, {0, -3}), std::vector<float>(2, std::numeric_limits<float>::infinity()));
}

template <class T>
void check_limits() {
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  ComputeScope flushes_denormals(1);
  EXPECT_EQ(evaluate<T>(Opcode::kTanh, {-kInfinity, -20, 0, 20, 1e30}), (std::vector<T>{-1, -1, 0, 1, 1}));
  EXPECT_EQ(evaluate<T>(Opcode::kErf, {-kInfinity, -6, 0, 6, 1e30}), (std::vector<T>{-1, -1, 0, 1, 1}));
  EXPECT_EQ(evaluate<T>(Opcode::kSigmoid, {-kInfinity, -800, 0, 40, kInfinity}), (std::vector<T>{0, 0, 0.5, 1, 1}));
  EXPECT_EQ(evaluate<T>(Opcode::kExp, {-kInfinity, -1e9, 0, 800}), (std::vector<T>{0, 0, 1, kInfinity}));
  EXPECT_EQ(evaluate<T>(Opcode::kExpm1, {-40, 0}), (std::vector<T>{-1, 0}));
  EXPECT_EQ(evaluate<T>(Opcode::kCos, {0, std::numbers::pi_v<T>}), (std::vector<T>{1, -1}));
  for (Opcode opcode : {Opcode::kTanh, Opcode::kSigmoid, Opcode::kErf, Opcode::kSin, Opcode::kCos}) {
    std::vector<T> results = evaluate(opcode, arguments<T>());
    T lowest = opcode == Opcode::kSigmoid ? 0 : -1;
    EXPECT_TRUE(std::none_of(results.begin(), results.end(), [&](T y) { return y < lowest || y > 1; }))
        << ir::opcode_name(opcode);
  }
}

TEST_P(FusedMath, LimitsAreReachedAndNeverPassed) {
  check_limits<float>();
  check_limits<double>();
}

template <class T>
void check_positions() {
  std::vector<T> pool = arguments<T>();
  std::shuffle(pool.begin(), pool.end(), std::mt19937(4));
  pool.resize(90);
  for (const Function& function : kOwnFunctions) {
    std::vector<T> alone;
    alone.reserve(pool.size());
    for (T x : pool) {
      alone.push_back(evaluate<T>(function.opcode, {x})[0]);
    }
    for (int64_t length = 2; length <= std::ssize(pool); ++length) {
      std::vector<T> together = evaluate(function.opcode, std::vector<T>(pool.begin(), pool.begin() + length));
      ASSERT_TRUE(std::equal(together.begin(), together.end(), alone.begin(),
                             [](T a, T b) { return a == b || (std::isnan(a) && std::isnan(b)); }))
          << ir::opcode_name(function.opcode) << " of " << length;
    }
  }
}

TEST_P(FusedMath, ResultsDoNotDependOnPositionOrNeighbours) {
  check_positions<float>();
  check_positions<double>();
}

template <class T>
void check_powers() {
  std::vector<T> bases = special_values<T>();
  std::vector<T> exponents = special_values<T>();
  for (int i = 1; i < 100; ++i) {
    bases.push_back(static_cast<T>(std::exp(i * 0.07 - 3) * (i % 5 == 0 ? -1 : 1)));
  }
  exponents.insert(exponents.end(), {4, 17, -25, T{1} / 3, -7.75, 8388609, 1000.5});
  for (T exponent : exponents) {
    Harness harness(std::ssize(bases));
    harness.load(bases);
    harness.load(std::vector<T>(bases.size(), exponent));
    harness.splat(exponent);
    harness.store(harness.step(Opcode::kPow, kDTypeOf<T>, {0, 1}));
    harness.store(harness.step(Opcode::kPow, kDTypeOf<T>, {0, 2}));
    harness.run();
    for (int store : {0, 1}) {
      std::vector<T> actual = harness.result<T>(store);
      for (size_t i = 0; i < bases.size(); ++i) {
        ASSERT_LE(ulps_between(actual[i], powl(bases[i], exponent)), 2) << bases[i] << " to " << exponent;
      }
    }
  }
  Bytes whole =
      apply(Opcode::kPow, kDTypeOf<T>, kDTypeOf<T>, {to_bytes<T>({2, -3, 10, 49}), to_bytes<T>({10, 5, 7, 0.5})});
  EXPECT_EQ(from_bytes<T>(whole), (std::vector<T>{1024, -243, 1e7, 7}));
}

TEST_P(FusedMath, PowersFollowTheCLibrary) {
  check_powers<float>();
  check_powers<double>();
}

INSTANTIATE_TEST_SUITE_P(Cpu, FusedMath, testing::ValuesIn(instruction_sets()), instruction_set_name);

}  // namespace
}  // namespace graphmill::cpu::fused_test
