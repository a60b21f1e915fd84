// The batch normalization of 2015, which takes the mean and the variance as they are given.
#include "ops/nn/sliding.h"

namespace graphmill::ops {
namespace {

// Input 0 holds images, and the next `vectors` inputs a number for each of their channels.
Shape require_channels(const ShapeContext& c, int vectors) {
  Shape images = c.require_rank(0, 4);
  for (int i = 1; i <= vectors; ++i) {
    if (!merge_extents(c.require_rank(i, 1)[0], images[3])) {
      invalid("t has ", images[3], " channels but ", c.input_name(i), " has ", c.input(i)[0],
              " elements; the two must match.");
    }
  }
  return images;
}

Value padded_variance(LowerContext& c) { return c.input(2) + c.attr("variance_epsilon").as_float(); }
bool scales(const LowerContext& c) { return c.attr("scale_after_normalization").as_bool(); }

Values lower_normalization(LowerContext& c) {
  Value factor = rsqrt(padded_variance(c));
  return {(c.input(0) - c.input(1)) * (scales(c) ? factor * c.input(4) : factor) + c.input(3)};
}

Values lower_gradient(LowerContext& c) {
  Value dy = c.input(4);
  Value inverse_deviation = rsqrt(padded_variance(c));
  Value factor = scales(c) ? inverse_deviation * c.input(3) : inverse_deviation;
  Value by_offset = sum(dy, {0, 1, 2});
  Value by_factor = sum(dy * (c.input(0) - c.input(1)), {0, 1, 2});
  return {dy * factor, -by_offset * factor, by_factor * factor * -0.5 / padded_variance(c), by_offset,
          scales(c) ? by_factor * inverse_deviation : full_like(by_factor, 0)};
}

void add_ops(OpRegistry& ops) {
  const std::string attrs = "; variance_epsilon: float, scale_after_normalization: bool) -> ";
  ops.add({
      .name = "BatchNormWithGlobalNormalization",
      .schema = "(t: T, m: T, v: T, beta: T, gamma: T" + attrs + "(result: T) where T: floating",
      .shape = [](ShapeContext& c) { c.output(0) = require_channels(c, 4); },
      .gradient = [](GradContext& c) -> Gradients {
        Outputs gradients = make_node("BatchNormWithGlobalNormalizationGrad",
                                      {c.input(0), c.input(1), c.input(2), c.input(4), c.grad(0)},
                                      attrs_of(c.node(), {"variance_epsilon", "scale_after_normalization"}))
                                .all_outputs();
        return {gradients.begin(), gradients.end()};
      },
      .lower = lower_normalization,
  });
  ops.add({
      .name = "BatchNormWithGlobalNormalizationGrad",
      .schema =
          "(t: T, m: T, v: T, gamma: T, backprop: T" + attrs + "(dx: T, dm: T, dv: T, db: T, dg: T) where T: floating",
      .shape =
          [](ShapeContext& c) {
            c.require_same(0, 4);
            c.output(0) = require_channels(c, 3);
            for (int i = 1; i < c.output_count(); ++i) {
              c.output(i) = {c.output(0)[3]};
            }
          },
      .lower = lower_gradient,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
