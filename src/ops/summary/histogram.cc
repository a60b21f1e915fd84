#include "ops/summary/histogram.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/error.h"

namespace graphmill::ops {
namespace {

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

template <class ValueAt>
Histogram count(int64_t size, ValueAt value_at, std::string_view tag) {
  static const Buckets kBuckets;
  Histogram result;
  std::vector<int64_t> counts(kBuckets.size());
  for (int64_t i = 0; i < size; ++i) {
    const double value = value_at(i);
    if (!std::isfinite(value)) {
      invalid(std::isnan(value) ? "Nan" : "Infinity", " in summary histogram for: ", tag, ". Element ", i, " of ", size,
              " is ", value, "; tf.add_check_numerics_ops() finds the op that first makes such a value.");
    }
    ++counts[kBuckets.find(value)];
    result.min = std::min(result.min, value);
    result.max = std::max(result.max, value);
    result.sum += value;
    result.sum_squares += value * value;
  }
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0 || i + 1 == counts.size() || counts[i + 1] > 0) {
      result.limits.push_back(kBuckets.limit(i));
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
