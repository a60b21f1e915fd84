#include "graph/grad_context.h"

#include <utility>

#include "base/error.h"
#include "graph/graph.h"

namespace graphmill {
namespace {

// The axes of the result along which `input` is repeated, if the static shapes settle that.
std::optional<Dims> repeated_axes(const Shape& input, const Shape& other) {
  if (!input.has_rank() || !other.has_rank()) {
    return std::nullopt;
  }
  int rank = std::max(input.rank(), other.rank());
  Dims axes;
  for (int from_end = rank; from_end >= 1; --from_end) {
    if (from_end > input.rank()) {
      axes.push_back(rank - from_end);
    } else if (from_end <= other.rank() && other[-from_end] != 1) {
      if (input[-from_end] == kUnknown) {
        return std::nullopt;
      }
      if (input[-from_end] == 1) {
        axes.push_back(rank - from_end);
      }
    }
  }
  return axes;
}

}  // namespace

Output to_dense(const Gradient& gradient) {
  if (!gradient.is_sparse()) {
    return gradient.values;
  }
  if (!gradient.dense_shape) {
    fail(ErrorCode::kValueError, "The IndexedSlices of '", gradient.values.name(), "' must become a dense gradient, ",
         "but has no dense_shape.");
  }
  return make("UnsortedSegmentSum", {gradient.values, gradient.indices, element(gradient.dense_shape, 0)});
}

Output unbroadcast(Output gradient, Output input, Output other) {
  if (input == other || other.shape().rank() == 0) {
    return gradient;
  }
  std::optional<Dims> axes = repeated_axes(input.shape(), other.shape());
  if (!axes) {
    Output shape = shape_of(input);
    return reshape(sum(gradient, make("BroadcastGradientArgs", {shape, shape_of(other)})), shape);
  }
  if (axes->empty()) {
    return gradient;
  }
  int added_axes = other.shape().rank() - input.shape().rank();
  if (added_axes <= 0) {
    return sum(gradient, *axes, /*keep_dims=*/true);
  }
  // The Reshape is free and often needless, but K-FAC code walks back through it to find a layer's gradient.
  return reshape(sum(gradient, *axes), shape_of(input));
}

GradContext::GradContext(const Node& node, Gradients output_gradients, std::vector<bool> needed_inputs)
    : node_(node), output_gradients_(std::move(output_gradients)), needed_inputs_(std::move(needed_inputs)) {}

Output GradContext::grad(int i) {
  Gradient& gradient = output_gradients_[i];
  if (!gradient) {
    gradient = zeros_like(output(i));
  } else if (gradient.is_sparse()) {
    gradient = to_dense(gradient);
    node_.graph->refine_shape(gradient.values, output(i).shape());
  }
  return gradient.values;
}

}  // namespace graphmill
