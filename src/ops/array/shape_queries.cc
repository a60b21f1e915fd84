// Ops that tell a tensor's shape, size or rank, and so need none of its elements.
#include <limits>

#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

std::optional<int64_t> as_element(const ShapeContext& c, int64_t count) {
  if (c.attr("out_type").as_dtype() == DType::kInt32 && count > std::numeric_limits<int32_t>::max()) {
    // Gradient rules and library code ask for shapes that no run may ever need.
    if (is_building(c)) {
      return std::nullopt;
    }
    invalid(count, " does not fit in int32; ask for out_type=tf.int64.");
  }
  return count == kUnknown ? std::nullopt : std::optional(count);
}

void shapes_of_inputs(ShapeContext& c) {
  for (int i = 0; i < c.input_count(); ++i) {
    c.output(i) = {c.input(i).rank()};
    if (c.input(i).has_rank()) {
      PartialInts extents;
      for (int64_t extent : c.input(i).dims()) {
        extents.push_back(as_element(c, extent));
      }
      c.set_ints(i, std::move(extents));
    }
  }
}

Values lower_shapes(LowerContext& c) {
  Values shapes;
  for (int i = 0; i < c.input_count(); ++i) {
    shapes.push_back(c.builder().ints(c.output_dtype(i), c.input(i).dims()));
  }
  return shapes;
}

Values lower_count(LowerContext& c, int64_t count) {
  return {c.builder().constant(Tensor::of_ints(c.output_dtype(0), {}, {count}))};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Shape",
      .schema = "(input: T) -> (output: out_type) where T: any, out_type: index = int32",
      .role = OpRole::kShapeQuery,
      .shape = shapes_of_inputs,
      .gradient = no_gradient,
      .lower = lower_shapes,
  });
  ops.add({
      .name = "ShapeN",
      .schema = "(input: N * T) -> (output: N * out_type) where T: any, out_type: index = int32",
      .role = OpRole::kShapeQuery,
      .shape = shapes_of_inputs,
      .gradient = no_gradient,
      .lower = lower_shapes,
  });
  ops.add({
      .name = "Size",
      .schema = "(input: T) -> (output: out_type) where T: any, out_type: index = int32",
      .role = OpRole::kShapeQuery,
      .shape =
          [](ShapeContext& c) {
            c.output(0) = Shape();
            c.set_ints(0, {as_element(c, c.input(0).element_count())});
          },
      .gradient = no_gradient,
      .lower = [](LowerContext& c) { return lower_count(c, c.input(0).size()); },
  });
  ops.add({
      .name = "Rank",
      .schema = "(input: T) -> (output: int32) where T: any",
      .role = OpRole::kShapeQuery,
      .shape =
          [](ShapeContext& c) {
            c.output(0) = Shape();
            if (c.input(0).has_rank()) {
              c.set_ints(0, {c.input(0).rank()});
            }
          },
      .gradient = no_gradient,
      .lower = [](LowerContext& c) { return lower_count(c, c.input(0).rank()); },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
