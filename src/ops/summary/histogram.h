// Counts values in TensorBoard's buckets, which grow by a tenth from 1e-12 to 1e20 on both sides of zero.
#pragma once

#include <limits>
#include <vector>

#include "base/tensor.h"

namespace graphmill::ops {

struct Histogram {
  double min = std::numeric_limits<double>::max();
  double max = std::numeric_limits<double>::lowest();
  double sum = 0;
  double sum_squares = 0;
  std::vector<double> limits;  // Each bucket's upper end, which it excludes. A run of empty buckets is one bucket.
  std::vector<double> counts;
};

// Raises InvalidArgument, naming `tag`, for a value that is not finite.
Histogram histogram_of(const Tensor& values, std::string_view tag);

}  // namespace graphmill::ops
