#include "autodiff/central_differences.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace graphmill::autodiff {
namespace {

double weighted_difference(const Tensor& above, const Tensor& below, const Tensor& weights) {
  for (const Tensor* result : {&above, &below}) {
    if (result->dims() != weights.dims()) {
      fail(ErrorCode::kValueError, "a small change of an input turned a result of shape ", weights.dims(),
           " into one of shape ", result->dims(), ", so it has no derivative there.");
    }
  }
  std::span<const double> weight = weights.elements<const double>();
  double sum = 0;
  for (size_t i = 0; i < weight.size(); ++i) {
    if (weight[i] != 0) {  // A result that nothing uses may well be infinite.
      sum += weight[i] * (above.elements<double>()[i] - below.elements<double>()[i]);
    }
  }
  return sum;
}

}  // namespace

Tensor central_differences(FunctionRef<std::vector<Tensor>(const Tensor&)> function, const Tensor& point,
                           const std::vector<Tensor>& weights, double relative_step) {
  Tensor moved = point.clone();
  Tensor gradient(DType::kFloat64, point.dims());
  for (int64_t i = 0; i < point.size(); ++i) {
    double& element = moved.elements<double>()[i];
    const double center = element;
    const double step = relative_step * std::max(std::abs(center), 1.0);
    const double high = center + step;
    const double low = center - step;
    element = high;
    std::vector<Tensor> above = function(moved);
    element = low;
    std::vector<Tensor> below = function(moved);
    element = center;
    expect(above.size() == weights.size() && below.size() == weights.size(), "each result has its weights");
    double rise = 0;
    for (size_t result = 0; result < weights.size(); ++result) {
      rise += weighted_difference(above[result], below[result], weights[result]);
    }
    gradient.elements<double>()[i] = rise / (high - low);  // After rounding, that is not quite two steps.
  }
  return gradient;
}

}  // namespace graphmill::autodiff
