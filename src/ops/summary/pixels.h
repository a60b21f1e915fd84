#pragma once

#include "base/tensor.h"

namespace graphmill::ops {

// One image of a batch, as uint8. Floats are scaled so that the largest is 255; if any is negative, so that zero is 128
// and the largest magnitude lies 127 from it. A pixel with a value that is not finite takes `bad_color`.
Tensor displayable_image(const Tensor& batch, int64_t index, const Tensor& bad_color);

}  // namespace graphmill::ops
