// Gradients of a function that can only be called.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "base/tensor.h"

namespace graphmill::autodiff {

// Estimates, at `point`, the gradient of the sum of the function's results times `weights`, by two calls for each
// element. An element moves by `relative_step` times its magnitude, or times 1 if that is more. All tensors are
// float64, and the function must not keep its argument.
Tensor central_differences(FunctionRef<std::vector<Tensor>(const Tensor&)> function, const Tensor& point,
                           const std::vector<Tensor>& weights, double relative_step);

}  // namespace graphmill::autodiff
