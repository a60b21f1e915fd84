// From reals to levels and back, and from 32-bit levels to 8-bit ones.
#include "ops/quantized/ranges.h"

namespace graphmill::ops {
namespace {

constexpr const char* kModes = "mode: {'MIN_COMBINED', 'MIN_FIRST', 'SCALED'} = 'MIN_COMBINED'";

void converted_shape(ShapeContext& c) {
  scalar_ranges(c, 1);
  c.output(0) = c.input(0);
}

// It holds zero, and is not so narrow that all levels mean the same.
Range usable_range(const Range& asked) {
  constexpr double kLeastShare = 100;
  Value min = minimum(asked.min, 0);
  Value least_width = maximum(asked.reach(), 1) / kLeastShare;
  return {min, maximum(maximum(asked.max, min + least_width), 0)};
}

Values lower_quantize(LowerContext& c) {
  Levels levels(c.output_dtype(0));
  Range::of(c, 1).require_ordered("min_range", "max_range");
  Range range = usable_range(Range::of(c, 1));
  const std::string& mode = c.attr("mode").as_string();
  bool rounds_to_even = c.attr("round_mode").as_string() == "HALF_TO_EVEN";
  if (rounds_to_even && mode != "SCALED") {
    invalid("round_mode 'HALF_TO_EVEN' needs the mode 'SCALED', but the mode is '", mode, "'.");
  }
  if (mode == "MIN_FIRST") {
    return {to_levels(c.input(0), range, levels), range.min, range.max};
  }
  Value whole;
  if (mode == "SCALED") {
    Value scale = minimum(scale_between(levels.lowest, range.min), scale_between(levels.highest, range.max));
    range = {levels.lowest / scale, levels.highest / scale};
    Value scaled = clamp(c.input(0), range.min, range.max) * scale;
    whole = rounds_to_even ? map(Opcode::kRound, scaled) : round_half_away(scaled);
  } else {
    Value scale = cast(levels.steps() / cast(range.width(), DType::kFloat64), DType::kFloat32);
    Value scaled = (clamp(c.input(0), range.min, range.max) - range.min) * scale;
    whole = levels.is_signed() ? round_half_away(scaled + levels.lowest) : map(Opcode::kFloor, scaled + 0.5);
  }
  return {saturate(whole, levels), range.min, range.max};
}

Values lower_dequantize(LowerContext& c) {
  Levels levels(c.input(0).dtype());
  Range range = Range::of(c, 1);
  const std::string& mode = c.attr("mode").as_string();
  if (mode == "MIN_FIRST") {
    return {to_reals(c.input(0), range)};
  }
  Value whole = cast(c.input(0), DType::kFloat32);
  if (mode == "SCALED") {
    Value step = range.max / levels.highest;
    return {whole * (levels.is_signed() ? maximum(range.min / levels.lowest, step) : step)};
  }
  return {(whole - levels.lowest) * (range.width() / levels.steps()) + range.min};
}

// From zero or the least element to the greatest.
Range used_range(Value quantized, const Range& range) {
  Value whole = reshape(cast(quantized, DType::kInt32), {quantized.size()});
  auto extreme = [&](Combiner combiner) {
    return to_reals_precisely(reduce(combiner, whole, {0}), range, Levels(quantized.dtype()));
  };
  return {minimum(extreme(Combiner::kMin), 0), extreme(Combiner::kMax)};
}

// In fixed point, with 16 bits of fraction.
Value to_eight_bits(Value quantized, const Range& from, const Range& to) {
  constexpr double kFractionBits = 16;
  constexpr double kOne = 1 << 16;
  constexpr double kInputBits = 32;
  Levels levels(DType::kQUInt8);
  auto wide = [](Value x) { return cast(x, DType::kFloat64); };
  auto fixed = [&](Value x) { return cast(select(equal(to.width(), 0), 0, x), DType::kInt64); };
  Value levels_per_unit = cast(levels.steps() / wide(to.width()), DType::kFloat32);
  Value scale = fixed(levels.steps() * kOne * wide(from.width()) / wide(to.width()));
  Value centre = fixed((from.min + from.max) / 2 * levels_per_unit * kOne);
  Value start = fixed(kOne * (wide(to.min) * levels.steps()) / wide(to.width()));
  Value scaled = map(Opcode::kShiftRight, cast(quantized, DType::kInt64) * scale, kInputBits);
  return saturate(map(Opcode::kShiftRight, scaled + (centre - start + kOne / 2), kFractionBits), levels);
}

Values lower_requantize(LowerContext& c) {
  Range wanted = Range::of(c, 3);
  check(wanted.min <= 0, wanted.min, [](const Dims& /*position*/, const std::string& value) {
    return text("requested_output_min must not be above zero, but is ", value, ".");
  });
  wanted.require_ordered("requested_output_min", "requested_output_max");
  return {to_eight_bits(c.input(0), Range::of(c, 1), wanted), wanted.min, wanted.max};
}

void add_ops(OpRegistry& ops) {
  const std::string ranged_input = "(input: Tinput, input_min: float32, input_max: float32";
  const std::string narrowed =
      ") -> (output: out_type, output_min: float32, output_max: float32) where Tinput: qint32, out_type: quint8";
  ops.add({
      .name = "QuantizeV2",
      .schema = text("(input: float32, min_range: float32, max_range: float32; ", kModes,
                     ", round_mode: {'HALF_AWAY_FROM_ZERO', 'HALF_TO_EVEN'} = 'HALF_AWAY_FROM_ZERO') -> ",
                     "(output: T, output_min: float32, output_max: float32) where T: quantized"),
      .shape = converted_shape,
      .lower = lower_quantize,
  });
  ops.add({
      .name = "Dequantize",
      .schema = text("(input: T, min_range: float32, max_range: float32; ", kModes,
                     ") -> (output: float32) where T: quantized"),
      .shape = converted_shape,
      .lower = lower_dequantize,
  });
  ops.add({
      .name = "RequantizationRange",
      .schema = ranged_input + ") -> (output_min: float32, output_max: float32) where Tinput: quantized",
      .shape =
          [](ShapeContext& c) {
            scalar_ranges(c, 1);
            c.output(0) = Shape();
          },
      .lower = [](LowerContext& c) -> Values {
        Range used = used_range(c.input(0), Range::of(c, 1));
        return {used.min, used.max};
      },
  });
  ops.add({
      .name = "Requantize",
      .schema = ranged_input + ", requested_output_min: float32, requested_output_max: float32" + narrowed,
      .shape = converted_shape,
      .lower = lower_requantize,
  });
  ops.add({
      .name = "QuantizeDownAndShrinkRange",
      .schema = ranged_input + narrowed,
      .shape = converted_shape,
      .lower = [](LowerContext& c) -> Values {
        Range used = used_range(c.input(0), Range::of(c, 1));
        return {to_eight_bits(c.input(0), Range::of(c, 1), used), used.min, used.max};
      },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
