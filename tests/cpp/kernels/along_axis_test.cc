// The kernels that work along one axis: arg-reductions, scans and sorting.
#include <algorithm>
#include <complex>
#include <limits>
#include <numeric>

#include "kernels/kernel_testing.h"

namespace graphmill::cpu {
namespace {

using ir::AxisSplit;
using ir::Combiner;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::array kRealTypes = {DType::kFloat32, DType::kFloat64, DType::kInt32, DType::kInt64, DType::kUInt64};
// The last two are split between threads, one of them in the middle of an outer position.
constexpr std::array<AxisSplit, 6> kSplits = {
    {{1, 1, 1}, {3, 1, 2}, {1, 19, 1}, {2, 5, 3}, {601, 30, 1}, {3, 21, 301}}};

Tensor random_input(DType dtype, const Dims& dims, int64_t bound) {
  return random_whole_numbers(dtype, dims, is_unsigned(dtype) ? 0 : -bound, bound);
}

Dims dims_of(AxisSplit split) { return {split.outer, split.extent, split.inner}; }

int64_t offset_of(AxisSplit split, int64_t line, int64_t at) {
  return (line / split.inner * split.extent + at) * split.inner + line % split.inner;
}

std::vector<int64_t> arg_reduced(const Tensor& x, Combiner combiner, AxisSplit split) {
  std::vector<int64_t> result(split.outer * split.inner, -1);
  run_on(*make_arg_reduce({combiner, split}, x.dtype()), {x.data(), result.data()});
  return result;
}

TEST(ArgReduceKernel, FindsTheFirstExtreme) {
  for (DType dtype : kRealTypes) {
    for (AxisSplit split : kSplits) {
      Tensor x = random_input(dtype, dims_of(split), 6);
      std::vector<int64_t> values = x.to_ints();
      std::vector<int64_t> smallest(split.outer * split.inner);
      std::vector<int64_t> largest = smallest;
      for (int64_t line = 0; line < split.outer * split.inner; ++line) {
        auto value = [&](int64_t at) { return values[offset_of(split, line, at)]; };
        for (int64_t at = 0; at < split.extent; ++at) {
          smallest[line] = value(at) < value(smallest[line]) ? at : smallest[line];
          largest[line] = value(at) > value(largest[line]) ? at : largest[line];
        }
      }
      EXPECT_EQ(arg_reduced(x, Combiner::kMin, split), smallest);
      EXPECT_EQ(arg_reduced(x, Combiner::kMax, split), largest);
    }
  }
}

TEST(ArgReduceKernel, PassesOverNaN) {
  Tensor x = Tensor::of_doubles(DType::kFloat32, {3, 3}, {kNaN, 1, 2, kNaN, kNaN, kNaN, kNaN, -kInfinity, 5});
  EXPECT_EQ(arg_reduced(x, Combiner::kMax, {3, 3, 1}), (Dims{2, 0, 2}));
  EXPECT_EQ(arg_reduced(x, Combiner::kMin, {1, 3, 3}), (Dims{0, 2, 0}));
}

std::vector<int64_t> plain_scan(const std::vector<int64_t>& x, const ir::Scan& scan) {
  std::vector<int64_t> result(x.size());
  for (int64_t line = 0; line < scan.split.outer * scan.split.inner; ++line) {
    int64_t total = scan.combiner == Combiner::kMul ? 1 : 0;
    for (int64_t step = 0; step < scan.split.extent; ++step) {
      int64_t offset = offset_of(scan.split, line, scan.reverse ? scan.split.extent - 1 - step : step);
      int64_t next = scan.combiner == Combiner::kMul ? total * x[offset] : total + x[offset];
      result[offset] = scan.exclusive ? total : next;
      total = next;
    }
  }
  return result;
}

TEST(ScanKernel, MatchesAPlainLoop) {
  for (DType dtype : kRealTypes) {
    for (AxisSplit split : kSplits) {
      Tensor x = random_input(dtype, dims_of(split), 2);
      for (int mode = 0; mode < 8; ++mode) {
        ir::Scan scan{mode < 4 ? Combiner::kAdd : Combiner::kMul, split, (mode & 1) != 0, (mode & 2) != 0};
        Tensor result(dtype, x.dims());
        run_on(*make_scan(scan, dtype), {x.data(), result.data()});
        EXPECT_EQ(result.to_ints(), plain_scan(x.to_ints(), scan)) << text(dtype, x.dims(), " in mode ", mode);
      }
    }
  }
}

TEST(ScanKernel, MultipliesComplexNumbers) {
  std::vector<std::complex<float>> x = {{0, 1}, {2, 3}, {1, -1}};
  std::vector<std::complex<float>> result(3);
  run_on(*make_scan({Combiner::kMul, {1, 3, 1}, false, false}, DType::kComplex64), {x.data(), result.data()});
  EXPECT_EQ(result, (std::vector<std::complex<float>>{{0, 1}, {-3, 2}, {-1, 5}}));
}

std::vector<int64_t> sorted_positions(const Tensor& x, const ir::Sort& sort) {
  Tensor result(DType::kInt32, {sort.rows, sort.kept});
  run_on(*make_sort(sort, x.dtype()), {x.data(), result.data()});
  return result.to_ints();
}

std::vector<int64_t> plain_sort(const std::vector<int64_t>& x, const ir::Sort& sort) {
  std::vector<int64_t> result;
  for (int64_t row = 0; row < sort.rows; ++row) {
    const int64_t* values = x.data() + row * sort.extent;
    std::vector<int64_t> order(sort.extent);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
      return sort.descending ? values[a] > values[b] : values[a] < values[b];
    });
    result.insert(result.end(), order.begin(), order.begin() + sort.kept);
  }
  return result;
}

TEST(SortKernel, IsStableHoweverManyAreKept) {
  for (DType dtype : kRealTypes) {
    Tensor x = random_input(dtype, {45, 100}, 20);
    for (int64_t kept : {1, 5, 40, 100}) {
      for (bool descending : {false, true}) {
        ir::Sort sort{45, 100, kept, descending};
        EXPECT_EQ(sorted_positions(x, sort), plain_sort(x.to_ints(), sort));
      }
    }
  }
}

TEST(SortKernel, PutsNaNAboveAllAndTiesTheZeros) {
  Tensor x = Tensor::of_doubles(DType::kFloat32, {8}, {0.0, -kNaN, kInfinity, -0.0, kNaN, -kInfinity, 0.0, -1});
  EXPECT_EQ(sorted_positions(x, {1, 8, 8, false}), (Dims{5, 7, 0, 3, 6, 2, 1, 4}));
  EXPECT_EQ(sorted_positions(x, {1, 8, 8, true}), (Dims{1, 4, 2, 0, 3, 6, 7, 5}));
  EXPECT_EQ(sorted_positions(x, {1, 8, 1, true}), (Dims{1}));
}

TEST(SortKernel, TakesARowLargerThanTheScratchStack) {
  constexpr int64_t kExtent = 600000;
  Tensor x = Tensor::zeros(DType::kInt32, {kExtent});
  x.elements<int32_t>()[0] = 1;
  std::vector<int64_t> order = sorted_positions(x, {1, kExtent, kExtent / 4, false});
  EXPECT_EQ(order.front(), 1);
  EXPECT_EQ(order.back(), kExtent / 4);
}

}  // namespace
}  // namespace graphmill::cpu
