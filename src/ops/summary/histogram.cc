#include "ops/summary/histogram.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <utility>

#include "base/error.h"
#include "base/parallel.h"

namespace graphmill::ops {
namespace {

constexpr int64_t kBlock = 32;
constexpr int64_t kValuesPerTask = 1 << 14;  // Some tens of microseconds.

// Finds a bucket without a search. A magnitude's exponent and four leading bits name a cell, which is at most 6.25%
// wide and so holds at most one limit.
class Buckets {
 public:
  Buckets() {
    double limit = 1e-12;
    while (limit < 1e20) {
      positive_.push_back(limit);
      limit *= 1.1;
    }
    positive_.push_back(std::numeric_limits<double>::max());
    for (uint64_t cell = cell_of(kSmallest); cell <= cell_of(kLargest); ++cell) {
      const auto start = std::bit_cast<double>(cell << kDroppedBits);
      limits_below_cell_.push_back(std::ranges::lower_bound(positive_, start) - positive_.begin());
    }
  }

  size_t size() const { return 2 * positive_.size() + 1; }

  double limit(size_t bucket) const {
    const size_t zero = positive_.size();
    if (bucket == zero) {
      return 0;
    }
    return bucket < zero ? -positive_[zero - 1 - bucket] : positive_[bucket - zero - 1];
  }

  size_t find(double value) const {
    const double magnitude = std::clamp(std::abs(value), kSmallest, kLargest);
    const size_t below = limits_below_cell_[cell_of(magnitude) - cell_of(kSmallest)];
    const size_t if_negative = positive_.size() - below - static_cast<size_t>(positive_[below] < magnitude);
    const size_t otherwise = positive_.size() + 1 + below + static_cast<size_t>(positive_[below] <= magnitude);
    // An index, since a branch on the signs of weights is mispredicted half of the time.
    return std::array{otherwise, if_negative}[static_cast<size_t>(value < 0)];
  }

 private:
  static constexpr double kSmallest = 0x1p-41;
  static constexpr double kLargest = 0x1p67;
  static constexpr int kDroppedBits = 48;

  static constexpr uint64_t cell_of(double magnitude) { return std::bit_cast<uint64_t>(magnitude) >> kDroppedBits; }

  std::vector<double> positive_;
  std::vector<uint16_t> limits_below_cell_;
};

const Buckets& buckets() {
  static const Buckets kBuckets;
  return kBuckets;
}

// The statistics of some of the values, with a count for every bucket.
struct Tally {
  Histogram totals;
  std::vector<int64_t> counts = std::vector<int64_t>(buckets().size());

  void add(const Tally& other) {
    totals.min = std::min(totals.min, other.totals.min);
    totals.max = std::max(totals.max, other.totals.max);
    totals.sum += other.totals.sum;
    totals.sum_squares += other.totals.sum_squares;
    std::ranges::transform(counts, other.counts, counts.begin(), std::plus());
  }
};

template <class ValueAt>
bool is_zero_block(ValueAt value_at, int64_t start) {
  int nonzeros = 0;
  for (int64_t i = 0; i < kBlock; ++i) {
    nonzeros += static_cast<int>(value_at(start + i) != 0);
  }
  return nonzeros == 0;
}

template <class ValueAt>
Tally tally_range(ValueAt value_at, int64_t begin, int64_t end, int64_t size, std::string_view tag) {
  const Buckets& all = buckets();
  Tally tally;
  Histogram totals;  // Apart from the counts, so that it stays in registers.
  auto record = [&](double value, int64_t times) {
    tally.counts[all.find(value)] += times;
    totals.min = std::min(totals.min, value);
    totals.max = std::max(totals.max, value);
  };
  for (int64_t start = begin; start < end; start += kBlock) {
    // An embedding's gradient is mostly rows of zeros.
    if (start + kBlock <= end && is_zero_block(value_at, start)) {
      record(0, kBlock);
      continue;
    }
    for (int64_t i = start; i < std::min(start + kBlock, end); ++i) {
      const double value = value_at(i);
      if (!std::isfinite(value)) {
        invalid(std::isnan(value) ? "Nan" : "Infinity", " in summary histogram for: ", tag, ". Element ", i, " of ",
                size, " is ", value, "; tf.add_check_numerics_ops() finds the op that first makes such a value.");
      }
      record(value, 1);
      totals.sum += value;
      totals.sum_squares += value * value;
    }
  }
  tally.totals = std::move(totals);
  return tally;
}

template <class ValueAt>
Histogram count(int64_t size, ValueAt value_at, std::string_view tag) {
  const auto tasks = static_cast<int>(std::clamp<int64_t>(size / kValuesPerTask, 1, thread_count()));
  std::vector<Tally> parts(tasks);
  parallel_tasks(tasks, [&](int task) {
    parts[task] = tally_range(value_at, size * task / tasks, size * (task + 1) / tasks, size, tag);
  });
  for (int task = 1; task < tasks; ++task) {
    parts[0].add(parts[task]);
  }
  Histogram result = parts[0].totals;
  const std::vector<int64_t>& counts = parts[0].counts;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0 || i + 1 == counts.size() || counts[i + 1] > 0) {
      result.limits.push_back(buckets().limit(i));
      result.counts.push_back(static_cast<double>(counts[i]));
    }
  }
  return result;
}

}  // namespace

Histogram histogram_of(const Tensor& values, std::string_view tag) {
  if (values.dtype() == DType::kFloat32) {
    const std::span<const float> floats = values.elements<const float>();
    return count(
        values.size(), [floats](int64_t i) { return floats[i]; }, tag);
  }
  return count(
      values.size(), [&](int64_t i) { return values.double_at(i); }, tag);
}

}  // namespace graphmill::ops
