// Ops that compare numbers with limits.
#include <algorithm>
#include <cmath>

#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

void clip_shape(ShapeContext& c) {
  c.output(0) = c.input(0);
  for (int limit : {1, 2}) {
    if (c.input(limit).rank() > 0) {
      c.require_same(0, limit);
    }
  }
}

Gradients clip_gradient(GradContext& c) {
  Output dy = c.grad(0);
  Output nothing = zeros_like(dy);
  Output is_low = c.input(0) < c.input(1);
  Output is_high = c.input(0) > c.input(2);
  return {select(make("LogicalOr", {is_low, is_high}), nothing, dy), select(is_low, dy, nothing),
          select(is_high, dy, nothing)};
}

Values lower_bucketize(LowerContext& c) {
  std::vector<double> boundaries;
  for (const AttrValue& boundary : c.attr("boundaries").items()) {
    boundaries.push_back(boundary.as_float());
  }
  if (!std::ranges::is_sorted(boundaries)) {
    invalid("boundaries must be sorted, but are ", c.attr("boundaries"), ".");
  }
  Value x = is_floating(c.input(0).dtype()) ? c.input(0) : cast(c.input(0), DType::kFloat32);
  Value edges = c.builder().constant(Tensor::of_doubles(x.dtype(), {std::ssize(boundaries)}, boundaries));
  return {sum(cast(~(reshape(x, joined({x.dims(), {1}})) < edges), DType::kInt32), {-1})};
}

void histogram_shape(ShapeContext& c) {
  require_compatible(c.input(1), {2}, "value_range must hold a lower and an upper end");
  c.require_rank(2, 0);
  std::optional<int64_t> bins = c.int_scalar(2);
  if (bins && *bins <= 0) {
    invalid("nbins must be positive, but is ", *bins, ".");
  }
  c.output(0) = {bins.value_or(kUnknown)};
}

// Values beyond the range count towards the bin at that end.
Values lower_histogram(LowerContext& c) {
  Value range = cast(c.input(1), DType::kFloat64);
  Value low = slice_axis(range, 0, 0, 1);
  Value high = slice_axis(range, 0, 1, 1);
  check(low < high, high, [](const Dims& /*position*/, const std::string& value) {
    return text("value_range ends at ", value, ", which is not above its start.");
  });
  auto bins = static_cast<double>(c.int_scalar(2));
  Value place = (cast(reshape(c.input(0), {c.input(0).size()}), DType::kFloat64) - low) / ((high - low) / bins);
  Value bin = cast(select(place > 0, minimum(place, bins - 1), 0), DType::kInt32);
  Value counts = c.builder().full(c.output_dtype(0), c.output_dims(0), 0);
  return {scatter(Combiner::kAdd, counts, bin, c.builder().full(counts.dtype(), {}, 1))};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "ClipByValue",
      .schema = "(t: T, clip_value_min: T, clip_value_max: T) -> (output: T) where T: real",
      .broadcasts = true,
      .shape = clip_shape,
      .gradient = clip_gradient,
      .lower = [](LowerContext& c) -> Values { return {maximum(minimum(c.input(0), c.input(2)), c.input(1))}; },
  });
  ops.add({
      .name = "ApproximateEqual",
      .schema = "(x: T, y: T; tolerance: float = 1e-5) -> (z: bool) where T: number",
      .shape = same_as_all_inputs,
      .gradient = no_gradient,
      .lower = [](LowerContext& c) -> Values {
        const double tolerance = c.attr("tolerance").as_float();
        if (is_integer(c.attr("T").as_dtype())) {  // The tolerance then is an integer too.
          return {maximum(c.input(0), c.input(1)) - minimum(c.input(0), c.input(1)) < std::trunc(tolerance)};
        }
        return {abs(c.input(0) - c.input(1)) < tolerance};
      },
  });
  ops.add({
      .name = "Bucketize",
      .schema = "(input: T; boundaries: list(float)) -> (output: int32) where T: index | float32 | float64",
      .shape = same_as_input,
      .gradient = no_gradient,
      .lower = lower_bucketize,
  });
  ops.add({
      .name = "HistogramFixedWidth",
      .schema = "(values: T, value_range: T, nbins: static int32) -> (out: dtype) where T: index | float32 | float64, "
                "dtype: index = int32",
      .shape = histogram_shape,
      .gradient = no_gradient,
      .lower = lower_histogram,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
