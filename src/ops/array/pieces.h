// For host kernels that take a tensor apart along its first axis.
#pragma once

#include <numeric>

#include "base/error.h"
#include "base/shape.h"

namespace graphmill::ops {

inline Dims first_indices(int64_t count) {
  Dims indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

inline void require_lengths_add_up(const Dims& lengths, int64_t rows) {
  int64_t left = rows;
  for (int64_t length : lengths) {
    left = length < 0 || length > left ? -1 : left - length;
  }
  if (left != 0) {
    invalid("lengths ", lengths, " must be at least 0 and add up to the ", rows, " rows of value.");
  }
}

}  // namespace graphmill::ops
