// The element that would stand at a given place if the last axis were sorted.
#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

void nth_shape(ShapeContext& c) {
  Shape input = c.require_min_rank(0, 1);
  c.require_rank(1, 0);
  std::optional<int64_t> place = c.int_scalar(1);
  if (place && (*place < 0 || (input[-1] != kUnknown && *place >= input[-1]))) {
    invalid("n is ", *place, ", which is no place along the last axis of the shape ", input, ".");
  }
  c.output(0) = input.has_rank() ? Shape(dims_between(input.dims(), 0, input.rank() - 1)) : input;
}

// Equal elements share the gradient.
Gradients nth_gradient(GradContext& c) {
  Output chosen = cast(equal(c.input(0), expand_dims(c.output(0), -1)), c.input(0).dtype());
  return {chosen / sum(chosen, Dims{-1}, /*keep_dims=*/true) * expand_dims(c.grad(0), -1)};
}

Values lower_nth(LowerContext& c) {
  int64_t place = c.int_scalar(1);
  int64_t rows = element_count(c.output_dims(0));
  int64_t length = c.input(0).dim(-1);
  Value order = argsort(reshape(c.input(0), {rows, length}), place + 1, c.attr("reverse").as_bool());
  Value columns = cast(reshape(slice_axis(order, 1, place, 1), {rows}), DType::kInt64);
  Value offsets = c.builder().iota(DType::kInt64, rows) * static_cast<double>(length) + columns;
  return {reshape(gather(reshape(c.input(0), {rows * length}), offsets), c.output_dims(0))};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "NthElement",
      .schema = "(input: T, n: static int32; reverse: bool = false) -> (values: T) where T: real",
      .shape = nth_shape,
      .gradient = nth_gradient,
      .lower = lower_nth,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
