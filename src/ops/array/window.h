// The part of a tensor that a slice names, and how to read and write it. An axis whose start is known is a view; one
// whose start arrives with the run is a gather or a scatter, so that one plan serves every start.
#pragma once

#include <vector>

#include "ops/array/array_rules.h"

namespace graphmill::ops {

struct WindowAxis {
  int64_t start = 0;
  int64_t size = 0;
  int64_t step = 1;
  Value varying_start;  // An int64 scalar that stands in for `start`. Whoever sets it checks its range.
};

// One for each axis of the tensor.
using Window = std::vector<WindowAxis>;

Value read_window(Value x, const Window& window);
// `piece` has as many elements as the window.
Value write_window(Value base, const Window& window, Value piece);
// The same over zeros.
Value embed_window(const Dims& dims, const Window& window, Value piece);
// For host kernels, which know every start.
Tensor copy_window(const Tensor& x, const Window& window);

}  // namespace graphmill::ops
