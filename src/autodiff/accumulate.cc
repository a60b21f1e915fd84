#include "autodiff/accumulate.h"

#include <algorithm>

namespace graphmill::autodiff {
namespace {

Gradient as_slices(const Gradient& gradient) {
  if (gradient.is_sparse()) {
    return gradient;
  }
  Output shape = shape_of(gradient.values);
  return {gradient.values, range(int_scalar(0), element(shape, 0)), shape};
}

}  // namespace

Gradient accumulate(const Gradients& parts) {
  if (parts.size() <= 1) {
    return parts.empty() ? Gradient() : parts[0];
  }
  Outputs values;
  if (std::none_of(parts.begin(), parts.end(), [](const Gradient& part) { return part.is_sparse(); })) {
    for (const Gradient& part : parts) {
      values.push_back(part.values);
    }
    return make("AddN", std::move(values));
  }
  Outputs indices;
  Output dense_shape;
  for (const Gradient& part : parts) {
    Gradient slices = as_slices(part);
    values.push_back(slices.values);
    indices.push_back(slices.indices);
    dense_shape = dense_shape ? dense_shape : slices.dense_shape;
  }
  if (std::any_of(indices.begin(), indices.end(), [](Output part) { return part.dtype() == DType::kInt64; })) {
    for (Output& part : indices) {
      part = cast(part, DType::kInt64);
    }
  }
  return {concat(std::move(values), 0), concat(std::move(indices), 0), dense_shape};
}

}  // namespace graphmill::autodiff
