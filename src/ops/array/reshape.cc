// Ops that give the same elements another shape.
#include <algorithm>

#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

void keep_ints(ShapeContext& c) {
  std::optional<PartialInts> values = held_ints(c, 0);
  if (values && c.output(0).is_full()) {
    c.set_ints(0, std::move(*values));
  }
}

int64_t nonzero_product(Dims dims) {
  std::erase_if(dims, [](int64_t extent) { return extent <= 0; });
  return element_count(dims);
}

// The extent that -1 stands for in `wanted`. Where both shapes hold a zero, the other extents decide.
int64_t remaining_extent(const Shape& input, const Dims& wanted) {
  int64_t count = input.element_count();
  int64_t others = nonzero_product(wanted);
  if (std::find(wanted.begin(), wanted.end(), 0) != wanted.end()) {
    if (count != 0) {
      invalid("cannot reshape a tensor with ", count, " elements, of shape ", input, ", to ", wanted, ", which has 0.");
    }
    return nonzero_product(input.dims()) / others;
  }
  if (count % others != 0) {
    invalid("cannot reshape a tensor with ", count, " elements, of shape ", input, ", to ", wanted, ": ", count,
            " is not a multiple of ", others, ".");
  }
  return count / others;
}

Dims checked_target(const PartialInts& wanted) {
  Dims dims;
  for (const std::optional<int64_t>& extent : wanted) {
    if (extent && *extent < -1) {
      invalid("shape[", dims.size(), "] is ", *extent, "; a dimension must be -1 or at least 0.");
    }
    dims.push_back(extent.value_or(kUnknown));
  }
  if (std::count(wanted.begin(), wanted.end(), -1) > 1) {
    invalid("only one dimension may be -1, but the shape is ", dims, ".");
  }
  return dims;
}

void reshape_shape(ShapeContext& c) {
  int rank = Shape::unknown_of_rank(c.require_rank(1, 1)[0]).rank();
  if (rank == kUnknown) {
    return;
  }
  PartialInts wanted = ints_per_axis(c, 1, rank);
  Dims dims = checked_target(wanted);
  const Shape& input = c.input(0);
  Dims given = dims;
  std::erase(given, kUnknown);
  int64_t given_count = element_count(given);
  size_t missing = dims.size() - given.size();
  if (input.is_full() && missing == 0 && given_count != input.element_count()) {
    invalid("cannot reshape a tensor with ", input.element_count(), " elements, of shape ", input, ", to ", dims,
            ", which has ", given_count, ".");
  }
  if (input.is_full() && missing == 1 && (given_count != 0 || !is_building(c))) {
    int64_t extent = remaining_extent(input, dims);
    *std::find(dims.begin(), dims.end(), kUnknown) = extent;
  }
  c.output(0) = dims;
  keep_ints(c);
}

void expand_dims_shape(ShapeContext& c) {
  std::optional<int64_t> axis = single_int(c, 1);
  if (axis && c.input(0).has_rank()) {
    c.output(0) = with_new_axis(c.input(0).dims(), normalize_axis(*axis, c.input(0).rank() + 1), 1);
    keep_ints(c);
  }
}

void squeeze_shape(ShapeContext& c) {
  const Shape& input = c.input(0);
  Dims axes = c.attr("squeeze_dims").as_ints();
  if (!input.has_rank() || (axes.empty() && !input.is_full())) {
    return;
  }
  std::vector<bool> is_named(input.rank(), false);
  for (int64_t axis : axes) {
    if (input[axis] != 1 && input[axis] != kUnknown) {
      invalid("cannot squeeze axis ", axis, " of the shape ", input, ": its dimension is ", input[axis], ", not 1.");
    }
    is_named[normalize_axis(axis, input.rank())] = true;
  }
  Dims dims;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (axes.empty() ? input[axis] != 1 : !is_named[axis]) {
      dims.push_back(input[axis]);
    }
  }
  c.output(0) = dims;
  keep_ints(c);
}

Gradients reshape_back(GradContext& c) { return {reshape(c.grad(0), shape_of(c.input(0)))}; }
Values lower_to_reshape(LowerContext& c) { return {ir::reshape(c.input(0), c.output_dims(0))}; }

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Reshape",
      .schema = "(tensor: T, shape: static Tshape) -> (output: T) where T: any, Tshape: index = int32",
      .shape = reshape_shape,
      .gradient = reshape_back,
      .lower = lower_to_reshape,
  });
  ops.add({
      .name = "ExpandDims",
      .schema = "(input: T, dim: static Tdim) -> (output: T) where T: any, Tdim: index = int32",
      .shape = expand_dims_shape,
      .gradient = reshape_back,
      .lower = lower_to_reshape,
  });
  ops.add({
      .name = "Squeeze",
      .schema = "(input: T; squeeze_dims: list(int) >= 0 = []) -> (output: T) where T: any",
      .shape = squeeze_shape,
      .gradient = reshape_back,
      .lower = lower_to_reshape,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
