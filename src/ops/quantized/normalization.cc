// Instance and batch normalization of quantized images.
#include <absl/strings/str_join.h>

#include "ops/quantized/ranges.h"

namespace graphmill::ops {
namespace {

Values lower_instance_norm(LowerContext& c) {
  Levels levels(DType::kQUInt8);
  Range::of(c, 1).require_ordered("x_min", "x_max");
  Value whole = cast(c.input(0), DType::kFloat32);
  auto mean_of = [&](Value x) { return sum(x, {1, 2}, kKeepDims) / static_cast<double>(x.dim(1) * x.dim(2)); };
  Value centred = (whole - mean_of(whole)) * (Range::of(c, 1).width() / levels.steps());
  Value normalized = centred * rsqrt(mean_of(centred * centred) + c.attr("variance_epsilon").as_float());

  auto end = [&](const char* given, Combiner combiner) {
    return c.attr("output_range_given").as_bool() ? c.builder().full(DType::kFloat32, {}, c.attr(given).as_float())
                                                  : reduce(combiner, normalized, {0, 1, 2, 3});
  };
  Range range = {end("given_y_min", Combiner::kMin), end("given_y_max", Combiner::kMax)};
  if (c.attr("output_range_given").as_bool()) {
    range.require_ordered("given_y_min", "given_y_max");
  }
  double least_width = c.attr("min_separation").as_float();
  range.max = select(range.width() < least_width, range.min + least_width, range.max);
  return {to_levels(normalized, range, levels), range.min, range.max};
}

// Each of the five tensors is followed by its range.
constexpr int kInputsPerTensor = 3;

void batch_norm_shape(ShapeContext& c) {
  scalar_ranges(c, c.input_count());
  c.output(0) = c.require_rank(0, 4);
  for (int i = 1; i < c.input_count(); ++i) {
    if (i % kInputsPerTensor != 0) {
      c.require_rank(i, 0);
    } else if (!merge_extents(c.require_rank(i, 1)[0], c.output(0)[3])) {
      invalid("t has ", c.output(0)[3], " channels but ", c.input_name(i), " has ", c.input(i)[0],
              " elements; the two must match.");
    }
  }
}

// The result has a fixed range, in which the scale and the offset are applied in fixed point.
Values lower_batch_norm(LowerContext& c) {
  constexpr double kReach = 1 << 20;
  Levels levels(DType::kQInt32);
  Range range = Range::around_zero(c.builder().full(DType::kFloat32, {}, kReach));
  auto reals = [&c](int tensor) {
    int i = tensor * kInputsPerTensor;
    return to_reals_precisely(c.input(i), Range::of(c, i + 1), Levels(c.input(i).dtype()));
  };
  auto fixed = [&](Value x) { return cast(saturate(to_levels_precisely(x, range, levels), levels), DType::kInt64); };
  Value scale = 1 / sqrt(reals(2) + c.attr("variance_epsilon").as_float());
  scale = c.attr("scale_after_normalization").as_bool() ? scale * reals(4) : scale;
  Value offset = reals(3) - reals(1) * scale;
  Value result = fixed(reals(0)) * fixed(scale) / fixed(full_like(range.min, 1)) + fixed(offset);
  return {saturate(result, levels), range.min, range.max};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "QuantizedInstanceNorm",
      .schema = "(x: T, x_min: float32, x_max: float32; output_range_given: bool = false, given_y_min: float = 0, "
                "given_y_max: float = 0, variance_epsilon: float = 1e-5, min_separation: float = 1e-3) -> "
                "(y: T, y_min: float32, y_max: float32) where T: quint8",
      .shape =
          [](ShapeContext& c) {
            scalar_ranges(c, 1);
            c.output(0) = c.require_rank(0, 4);
          },
      .lower = lower_instance_norm,
  });
  std::vector<std::string> inputs;
  for (const char* name : {"t", "m", "v", "beta", "gamma"}) {
    inputs.push_back(text(name, ": Tinput, ", name, "_min: float32, ", name, "_max: float32"));
  }
  ops.add({
      .name = "QuantizedBatchNormWithGlobalNormalization",
      .schema = text(
          "(", absl::StrJoin(inputs, ", "), "; variance_epsilon: float, scale_after_normalization: bool) -> ",
          "(result: out_type, result_min: float32, result_max: float32) where Tinput: quantized, out_type: qint32"),
      .shape = batch_norm_shape,
      .lower = lower_batch_norm,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
