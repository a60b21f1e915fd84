// A tensor as text, in the two layouts that TensorFlow programs print. A negative limit shows every element.
#pragma once

#include <string>

#include "base/tensor.h"

namespace graphmill::ops {

// One line with the first `limit` elements, as Assert and Print show it: [[1 2 3][4...]...]
std::string leading_elements(const Tensor& tensor, int64_t limit);

// A line per row, with `limit` entries from each end of every axis and strings in quotes, as tf.print shows it.
std::string edge_elements(const Tensor& tensor, int64_t limit);

}  // namespace graphmill::ops
