// Builds convolutions and reductions of windows. Images have their channels last.
#pragma once

#include "ir/builder.h"
#include "ir/window.h"

namespace graphmill::ir {

// The filter is [taps..., depth, filters]. Its depth is the channels, or 1 for each to feed its own run of filters.
Value convolve(const Window& window, Value x, Value filter);
Value convolve_input_gradient(const Window& window, Value dy, Value filter);
Value convolve_filter_gradient(const Window& window, Value x, Value dy, int64_t depth);

// See WindowReduce for the operands of each result.
Value reduce_windows(WindowReduce::Result result, const Window& window, const Values& operands);

}  // namespace graphmill::ir
