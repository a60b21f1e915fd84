// What a floating or complex tensor holds, in brief.
#pragma once

#include <limits>
#include <string>

#include "base/tensor.h"

namespace graphmill {

// Of a complex tensor, real and imaginary parts count alike.
struct ValueRange {
  explicit ValueRange(const Tensor& tensor);

  int64_t nans = 0;
  int64_t infinities = 0;
  int64_t first_nan = 0;  // Offsets of elements.
  int64_t first_infinity = 0;
  double least = std::numeric_limits<double>::infinity();  // Of all but the NaNs.
  double most = -std::numeric_limits<double>::infinity();
};

// Much quicker than a ValueRange. A tensor of another dtype, or without a value, is finite.
bool is_finite(const Tensor& tensor);

// "float32[2, 3] from -1 to 0.5, with 2 NaN"
std::string describe_values(const Tensor& tensor);

}  // namespace graphmill
