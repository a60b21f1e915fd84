// Reductions of the slices that share an id, in any order. A negative id leaves its slice out.
#include <limits>

#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

constexpr double kLargestFloat16 = 65504;
constexpr double kLargestBFloat16 = 0x1.fep127;

double largest_finite(DType dtype) {
  switch (dtype) {
    case DType::kFloat16: return kLargestFloat16;
    case DType::kBFloat16: return kLargestBFloat16;
    case DType::kFloat32: return std::numeric_limits<float>::max();
    default: return std::numeric_limits<double>::max();
  }
}

// An empty segment's maximum is the lowest finite number, not minus infinity.
Value empty_segment(Combiner combiner, ir::Builder& builder, DType dtype) {
  if (is_floating(dtype) && (combiner == Combiner::kMax || combiner == Combiner::kMin)) {
    return builder.full(dtype, {}, combiner == Combiner::kMax ? -largest_finite(dtype) : largest_finite(dtype));
  }
  return ir::identity_of(combiner, builder, dtype);
}

void unsorted_segment_shape(ShapeContext& c) {
  c.require_rank(2, 0);
  std::optional<int64_t> count = c.int_scalar(2);
  if (count && *count < 0) {
    invalid("num_segments must not be negative, but is ", *count, ".");
  }
  c.output(0) = joined_shapes({count.value_or(kUnknown)}, shape_after_prefix(c, 0, 1));
}

// For each slice of the data, the row of `per_segment` that its id names, or zeros if the id is negative.
Output spread(Output per_segment, Output ids) {
  Output blank_row =
      make("Fill", {concat({int_vector({1}), subvector(shape_of(per_segment), 1)}, 0), scalar(per_segment.dtype(), 0)});
  return make("Gather", {concat({blank_row, per_segment}, 0), binary("Maximum", ids + 1, 0)});
}

Output segment_sums(const GradContext& c, Output data) {
  return make("UnsortedSegmentSum", {data, c.input(1), c.input(2)});
}

// Elements that tie for the extreme share its gradient.
Gradients extreme_gradient(GradContext& c) {
  Output data = c.input(0);
  Output is_extreme = equal(data, spread(c.output(0), c.input(1)));
  Output ties = segment_sums(c, cast(is_extreme, data.dtype()));
  return {select(is_extreme, spread(c.grad(0) / binary("Maximum", ties, 1), c.input(1)), zeros_like(data))};
}

// The product of the other elements, found without dividing by zero.
Gradients product_gradient(GradContext& c) {
  Output data = c.input(0);
  Output ids = c.input(1);
  Output is_zero = equal(data, 0);
  Output zero_count = segment_sums(c, cast(is_zero, DType::kInt32));
  Output nonzero = select(is_zero, ones_like(data), data);
  Output nonzero_product = make("UnsortedSegmentProd", {nonzero, ids, c.input(2)});
  Output others = select(is_zero, spread(nonzero_product, ids), spread(c.output(0), ids) / nonzero);
  return {spread(select(zero_count > 1, zeros_like(c.grad(0)), c.grad(0)), ids) * conj(others)};
}

OpDef unsorted_segment_op(std::string name, Combiner combiner, std::string_view dtypes, GradientRule gradient) {
  return {
      .name = std::move(name),
      .schema = text("(data: T, segment_ids: Tindices, num_segments: static Tnumsegments) -> (output: T) where T: ",
                     dtypes, ", Tindices: index, Tnumsegments: index = int32"),
      .shape = unsorted_segment_shape,
      .gradient = std::move(gradient),
      .lower = [combiner](LowerContext& c) -> Values {
        Value base = ir::broadcast_to(empty_segment(combiner, c.builder(), c.output_dtype(0)), c.output_dims(0));
        return {ir::scatter(combiner, base, c.input(1), c.input(0), /*axis=*/0, /*skips_negative=*/true)};
      },
  };
}

void add_ops(OpRegistry& ops) {
  ops.add(unsorted_segment_op("UnsortedSegmentSum", Combiner::kAdd, "number",
                              [](GradContext& c) -> Gradients { return {spread(c.grad(0), c.input(1))}; }));
  ops.add(unsorted_segment_op("UnsortedSegmentProd", Combiner::kMul, "number", product_gradient));
  ops.add(unsorted_segment_op("UnsortedSegmentMax", Combiner::kMax, "real", extreme_gradient));
  ops.add(unsorted_segment_op("UnsortedSegmentMin", Combiner::kMin, "real", extreme_gradient));
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
