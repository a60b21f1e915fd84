#include <algorithm>
#include <cmath>
#include <limits>

#include "base/parallel.h"
#include "kernels/fused/harness.h"

namespace graphmill::cpu::fused_test {
namespace {

using ir::AxisSplit;
using ir::Combiner;
using FusedReductions = OnEachInstructionSet;

const std::vector<AxisSplit> kSplits = {
    {1, 1, 1},    {1, 7, 1},   {1, 100, 1},  {1, 9001, 1}, {301, 1, 1},  {1500, 2, 1}, {401, 3, 1},  {403, 10, 1},
    {203, 20, 1}, {37, 67, 1}, {3, 3301, 1}, {1, 1, 50},   {1, 2001, 2}, {1, 700, 7},  {1, 301, 20}, {1, 40, 131},
    {1, 3, 3301}, {300, 3, 2}, {11, 13, 37}, {3, 500, 9},  {2, 2, 3301}, {1, 33, 64},
};

int64_t size_of(const AxisSplit& split) { return split.outer * split.extent * split.inner; }

template <class T>
std::vector<T> reduce(const std::vector<T>& values, Combiner combiner, const AxisSplit& split) {
  Harness harness(size_of(split));
  harness.reduce(harness.load(values), combiner, split);
  harness.run();
  return harness.result<T>();
}

// The elements must be such that the order of combining cannot matter.
template <class T>
void check(Combiner combiner, T (*combine)(T, T), T (*element)(uint32_t),
           const std::vector<AxisSplit>& splits = kSplits) {
  for (const AxisSplit& split : splits) {
    std::vector<T> values(size_of(split));
    std::vector<T> expected(split.outer * split.inner);
    for (int64_t i = 0; i < size_of(split); ++i) {
      values[i] = element((static_cast<uint32_t>(i * i) * 2654435761U) >> 8);
      T& total = expected[i / (split.extent * split.inner) * split.inner + i % split.inner];
      total = i / split.inner % split.extent == 0 ? values[i] : combine(total, values[i]);
    }
    EXPECT_TRUE(reduce(values, combiner, split) == expected)
        << ir::combiner_name(combiner) << " of " << dtype_name(kDTypeOf<T>) << " over " << split.outer << ", "
        << split.extent << ", " << split.inner;
  }
}

template <class T>
T plus(T a, T b) {
  return a + b;
}

template <class T>
T small_integer(uint32_t hash) {
  return static_cast<T>(static_cast<int>(hash % 21) - 10);
}

template <class T>
void check_arithmetic() {
  check<T>(Combiner::kAdd, plus<T>, small_integer<T>);
  check<T>(
      Combiner::kMul, [](T a, T b) { return a * b; },
      [](uint32_t hash) { return static_cast<T>(hash % 3 == 0 ? -1 : 1); });
}

template <class T>
void check_real() {
  check_arithmetic<T>();
  // All on one side of zero, which therefore cannot pass for the identity.
  check<T>(
      Combiner::kMin, [](T a, T b) { return std::min(a, b); },
      [](uint32_t hash) { return static_cast<T>(uint64_t{hash} + 1); });
  check<T>(
      Combiner::kMax, [](T a, T b) { return std::max(a, b); },
      [](uint32_t hash) { return -static_cast<T>(uint64_t{hash} + 1); });
}

TEST_P(FusedReductions, Floats) {
  check_real<float>();
  check_real<double>();
}

TEST_P(FusedReductions, Integers) {
  check_real<int32_t>();
  check_real<int64_t>();
  check_real<uint64_t>();
}

TEST_P(FusedReductions, ComplexNumbers) {
  check_arithmetic<std::complex<float>>();
  check_arithmetic<std::complex<double>>();
}

TEST_P(FusedReductions, Bools) {
  check<Bool>(
      Combiner::kMin, [](Bool a, Bool b) -> Bool { return a & b; },
      [](uint32_t hash) -> Bool { return hash % 97 != 1; });
  check<Bool>(
      Combiner::kMax, [](Bool a, Bool b) -> Bool { return a | b; },
      [](uint32_t hash) -> Bool { return hash % 97 == 1; });
}

TEST_P(FusedReductions, ThreadsShareLargeOnes) {
  for (int threads : {1, 0}) {
    ComputeScope scope(threads);
    check<float>(Combiner::kAdd, plus<float>, small_integer<float>,
                 {{1, 300001, 1}, {1, 15001, 20}, {15001, 20, 1}, {1, 140, 3301}, {3, 5001, 21}});
  }
}

TEST_P(FusedReductions, OneProgramHoldsRowsColumnsAndATotal) {
  constexpr int64_t kRows = 3001;
  constexpr int64_t kColumns = 50;
  Harness harness(kRows * kColumns);
  int ones = harness.load(std::vector<float>(kRows * kColumns, 1));
  harness.reduce(ones, Combiner::kAdd, {1, kRows, kColumns});
  harness.reduce(ones, Combiner::kAdd, {kRows, kColumns, 1});
  harness.reduce(ones, Combiner::kAdd, {1, kRows * kColumns, 1});
  harness.reduce(ones, Combiner::kAdd, {kRows, 5, 10});
  harness.run();
  EXPECT_EQ(harness.result<float>(0), std::vector<float>(kColumns, kRows));
  EXPECT_EQ(harness.result<float>(1), std::vector<float>(kRows, kColumns));
  EXPECT_EQ(harness.result<float>(2), std::vector<float>(1, kRows * kColumns));
  EXPECT_EQ(harness.result<float>(3), std::vector<float>(kRows * 10, 5));
}

std::vector<float> sum_of_repeated(float value, const AxisSplit& split) {
  Harness harness(size_of(split));
  harness.reduce(harness.splat(value), Combiner::kAdd, split);
  harness.run();
  return harness.result<float>();
}

TEST_P(FusedReductions, LongSumsStayAccurate) {
  constexpr int64_t kCount = int64_t{1} << 25;
  EXPECT_EQ(sum_of_repeated(1, {1, kCount, 1}), std::vector<float>(1, kCount));
  EXPECT_EQ(sum_of_repeated(1, {1, kCount, 2}), std::vector<float>(2, kCount));
  // Equal terms are the worst case, as their rounding errors all point one way. A single total would be off by 1%.
  for (const AxisSplit& split : {AxisSplit{1, 1000000, 1}, AxisSplit{2, 1000000, 3}, AxisSplit{1, 20000, 2000}}) {
    EXPECT_NEAR(sum_of_repeated(0.1F, split).back() / static_cast<double>(split.extent), 0.1, 1e-6);
  }
}

TEST_P(FusedReductions, ANaNAnywhereWinsMinAndMax) {
  for (const AxisSplit& split : {AxisSplit{9, 3, 1}, AxisSplit{9, 11, 1}, AxisSplit{2, 141, 1}, AxisSplit{1, 9, 19}}) {
    for (int64_t position = 0; position < size_of(split); ++position) {
      std::vector<float> values(size_of(split), 1);
      values[position] = std::numeric_limits<float>::quiet_NaN();
      for (Combiner combiner : {Combiner::kMin, Combiner::kMax}) {
        std::vector<float> result = reduce(values, combiner, split);
        ASSERT_TRUE(std::isnan(result[position / (split.extent * split.inner) * split.inner + position % split.inner]));
        ASSERT_EQ(std::count(result.begin(), result.end(), 1.0F), std::ssize(result) - 1);
      }
    }
  }
}

TEST_P(FusedReductions, SumsRepeatBitForBit) {
  std::vector<float> values(200000);
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = std::sin(static_cast<float>(i));
  }
  std::vector<float> on_the_team = reduce(values, Combiner::kAdd, {1, 10000, 20});
  std::vector<float> on_one_thread;
  parallel_tasks(2, [&](int task) {
    if (task == 1) {
      on_one_thread = reduce(values, Combiner::kAdd, {1, 10000, 20});
    }
  });
  EXPECT_EQ(on_the_team, on_one_thread);
}

INSTANTIATE_TEST_SUITE_P(Cpu, FusedReductions, testing::ValuesIn(instruction_sets()), instruction_set_name);

}  // namespace
}  // namespace graphmill::cpu::fused_test
