// Builds convolutions and reductions of windows. Images have their channels last.
#pragma once

#include "ir/builder.h"
#include "ir/window.h"

namespace graphmill::ir {

// The filter is [taps..., channels / groups, filters], and each group of channels feeds its own run of filters.
Value convolve(const Window& window, Value x, Value filter);
Value convolve_input_gradient(const Window& window, Value dy, Value filter);
Value convolve_filter_gradient(const Window& window, Value x, Value dy, int64_t groups);

// See WindowReduce for the operands of each result.
Value reduce_windows(WindowReduce::Result result, const Window& window, const Values& operands);

}  // namespace graphmill::ir
