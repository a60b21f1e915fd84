// Local response normalisation: each channel is divided by a power of the energy of its neighbours.
#include <algorithm>

#include "ops/array/array_rules.h"
#include "ops/nn/sliding.h"

namespace graphmill::ops {
namespace {

constexpr const char* kAttrs =
    "; depth_radius: int = 5, bias: float = 1.0, alpha: float = 1.0, beta: float = 0.5) -> (output: T) "
    "where T: floating = float32";

Shape require_images(const ShapeContext& c) {
  if (c.attr("depth_radius").as_int() < 0) {
    invalid("depth_radius must not be negative, but is ", c.attr("depth_radius").as_int(), ".");
  }
  return c.require_rank(0, 4);
}

Value widened(Value x) { return cast(x, ir::compute_dtype(x.dtype())); }

Value sum_of_neighbours(const LowerContext& c, Value x) {
  int64_t channels = x.dim(-1);
  int64_t radius = std::min(c.attr("depth_radius").as_int(), std::max<int64_t>(channels - 1, 0));
  Value padded = pad(x, {0, 0, 0, radius}, {0, 0, 0, radius}, zeros_of(x, {}));
  Value total = slice_axis(padded, -1, 0, channels);
  for (int64_t shift = 1; shift <= 2 * radius; ++shift) {
    total = total + slice_axis(padded, -1, shift, channels);
  }
  return total;
}

Value energy_of(const LowerContext& c, Value x) {
  return sum_of_neighbours(c, x * x) * c.attr("alpha").as_float() + c.attr("bias").as_float();
}

// energy ** -beta, by roots for the two exponents that nearly every model uses.
Value damping_of(const LowerContext& c, Value energy) {
  float beta = c.attr("beta").as_float();
  if (beta == 0.5F) {
    return rsqrt(energy);
  }
  return beta == 0.75F ? rsqrt(energy * sqrt(energy)) : pow(energy, -beta);
}

Values lower_gradient(LowerContext& c) {
  Value dy = widened(c.input(0));
  Value x = widened(c.input(1));
  Value energy = energy_of(c, x);
  double factor = 2.0 * c.attr("alpha").as_float() * c.attr("beta").as_float();
  Value dx = dy * damping_of(c, energy) - x * sum_of_neighbours(c, dy * widened(c.input(2)) / energy) * factor;
  return {cast(dx, c.output_dtype(0))};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "LRN",
      .schema = text("(input: T", kAttrs),
      .shape = [](ShapeContext& c) { c.output(0) = require_images(c); },
      .gradient = [](GradContext& c) -> Gradients {
        return {make("LRNGrad", {c.grad(0), c.input(0), c.output(0)},
                     attrs_of(c.node(), {"depth_radius", "bias", "alpha", "beta"}))};
      },
      .lower = [](LowerContext& c) -> Values {
        Value x = widened(c.input(0));
        return {cast(x * damping_of(c, energy_of(c, x)), c.output_dtype(0))};
      },
  });
  ops.add({
      .name = "LRNGrad",
      .schema = text("(input_grads: T, input_image: T, output_image: T", kAttrs),
      .shape =
          [](ShapeContext& c) {
            require_images(c);
            same_as_all_inputs(c);
          },
      .lower = lower_gradient,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
