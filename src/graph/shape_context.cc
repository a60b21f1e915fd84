#include "graph/shape_context.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "graph/explain.h"

namespace graphmill {
namespace {

// Enough for any shape, and small enough to copy from node to node.
constexpr int64_t kMostPartialInts = 256;

const char* plural(int rank) { return rank == 1 ? " dimension" : " dimensions"; }

}  // namespace

ShapeContext::ShapeContext(const Node& node, std::vector<const TensorInfo*> inputs)
    : node_(node), inputs_(std::move(inputs)), outputs_(node.outputs.size()) {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    outputs_[i].dtype = node.outputs[i].dtype;
  }
}

std::string ShapeContext::input_name(int i) const { return graphmill::input_name(node_, i); }

Shape ShapeContext::require_rank(int i, int rank) const {
  if (!input(i).has_rank()) {
    return Shape::unknown_of_rank(rank);
  }
  if (input(i).rank() != rank) {
    invalid(input_name(i), " must have ", rank, plural(rank), rank == 0 ? " (a scalar)" : "", ", but its shape is ",
            input(i), ".");
  }
  return input(i);
}

Shape ShapeContext::require_min_rank(int i, int rank) const {
  if (input(i).has_rank() && input(i).rank() < rank) {
    invalid(input_name(i), " must have at least ", rank, plural(rank), ", but its shape is ", input(i), ".");
  }
  return input(i);
}

Shape ShapeContext::require_max_rank(int i, int rank) const {
  if (input(i).rank() > rank) {
    invalid(input_name(i), " must have at most ", rank, plural(rank), ", but its shape is ", input(i), ".");
  }
  return input(i);
}

Shape ShapeContext::require_same(int i, int j) const {
  std::optional<Shape> merged = merge_shapes(input(i), input(j));
  if (!merged) {
    invalid(input_name(i), " has shape ", input(i), " but ", input_name(j), " has shape ", input(j),
            "; the two must match.");
  }
  return *merged;
}

std::optional<Dims> ShapeContext::ints(int i) const {
  if (constant(i)) {
    return is_integer(dtype(i)) || dtype(i) == DType::kBool ? std::optional(constant(i).to_ints()) : std::nullopt;
  }
  return input(i).element_count() == 0 ? std::optional(Dims()) : std::nullopt;
}

std::optional<int64_t> ShapeContext::int_scalar(int i) const {
  if (input(i).is_full() && input(i).element_count() != 1) {
    invalid(input_name(i), " must be a single number, but its shape is ", input(i), ".");
  }
  std::optional<Dims> values = ints(i);
  return values ? std::optional(values->front()) : std::nullopt;
}

std::optional<PartialInts> ShapeContext::partial_ints(int i) const {
  int64_t count = input(i).element_count();
  if (count == kUnknown || count > kMostPartialInts || !is_integer(dtype(i))) {
    return std::nullopt;
  }
  if (std::optional<Dims> values = ints(i)) {
    return PartialInts(values->begin(), values->end());
  }
  return inputs_[i]->ints.value_or(PartialInts(count));
}

Shape ShapeContext::as_shape(int i) const {
  require_max_rank(i, 1);
  std::optional<PartialInts> values = partial_ints(i);
  if (!values) {
    return Shape::unknown_of_rank(input(i).element_count());
  }
  Dims dims;
  for (std::optional<int64_t> extent : *values) {
    if (extent && *extent < 0) {
      invalid(input_name(i), "[", dims.size(), "] is ", *extent, ", but a dimension cannot be negative.");
    }
    dims.push_back(extent.value_or(kUnknown));
  }
  return dims;
}

void ShapeContext::set_ints(int i, PartialInts values) {
  TensorInfo& output = outputs_[i];
  auto count = static_cast<int64_t>(values.size());
  if (!is_index(output.dtype) || output.shape.rank() > 1 || output.shape.element_count() != count ||
      count > kMostPartialInts) {
    return;
  }
  Dims known;
  for (std::optional<int64_t> value : values) {
    if (value) {
      known.push_back(*value);
    }
  }
  if (known.size() == values.size()) {
    output.constant = Tensor::of_ints(output.dtype, output.shape.dims(), known);
  }
  output.ints = std::move(values);
}

void ShapeContext::set_constant(int i, Tensor value) {
  TensorInfo& output = outputs_[i];
  output.shape = value.dims();
  if (is_index(value.dtype()) && value.rank() <= 1 && value.size() <= kMostPartialInts) {
    Dims values = value.to_ints();
    output.ints.emplace(values.begin(), values.end());
  }
  output.constant = std::move(value);
}

void ShapeContext::forward(int input, int output) {
  DType dtype = outputs_[output].dtype;
  outputs_[output] = *inputs_[input];
  outputs_[output].dtype = dtype;
}

void same_as_input(ShapeContext& c) { c.output(0) = c.input(0); }

void broadcast_inputs(ShapeContext& c) { c.output(0) = broadcast_shapes(c.input(0), c.input(1)); }

void same_as_all_inputs(ShapeContext& c) {
  Shape merged = c.input(0);
  for (int i = 1; i < c.input_count(); ++i) {
    std::optional<Shape> next = merge_shapes(merged, c.input(i));
    if (!next) {
      invalid(c.input_name(i), " has shape ", c.input(i), " but the inputs before it have shape ", merged,
              "; all must match.");
    }
    merged = std::move(*next);
  }
  c.output(0) = std::move(merged);
}

void scalar_outputs(ShapeContext& c) {
  for (int i = 0; i < c.output_count(); ++i) {
    c.output(i) = Shape();
  }
}

}  // namespace graphmill
