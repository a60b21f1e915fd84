#include "ops/quantized/ranges.h"

#include <cmath>

namespace graphmill::ops {
namespace {

Value wide(Value x) { return cast(x, DType::kFloat64); }
Value narrow(Value x) { return cast(x, DType::kFloat32); }

}  // namespace

Levels::Levels(DType dtype) : dtype(dtype) {
  double count = std::ldexp(1, static_cast<int>(8 * dtype_size(dtype)));
  lowest = is_unsigned(storage_dtype(dtype)) ? 0 : -count / 2;
  highest = lowest + count - 1;
}

void Range::require_ordered(const char* min_name, const char* max_name) const {
  check(~(max < min), max, [min_name, max_name](const Dims& /*position*/, const std::string& value) {
    return text(max_name, " is ", value, ", which is less than ", min_name, ".");
  });
}

Value round_half_away(Value x) {
  Value nearest = map(Opcode::kRound, x);
  return select(equal(abs(x - nearest), 0.5), x + map(Opcode::kSign, x) * 0.5, nearest);
}

Value scale_between(double level, Value end) { return select(level * end > 0, level / end, HUGE_VAL); }

Value saturate(Value whole, const Levels& levels) {
  constexpr double kLargestFloat32InInt32 = 2147483520;
  double highest = whole.dtype() == DType::kFloat32 ? std::min(levels.highest, kLargestFloat32InInt32) : levels.highest;
  return cast(cast(clamp(whole, levels.lowest, highest), DType::kInt32), levels.dtype);
}

// The range is shifted by up to half a step, so that zero is one of its levels.
Value to_reals(Value quantized, const Range& range) {
  Levels levels(quantized.dtype());
  Value step = narrow(wide(range.width()) / levels.steps());
  Value start = select(equal(range.min, range.max), range.min, round_half_away(range.min / step) * step);
  return (start - step * levels.lowest) + narrow(quantized) * step;
}

Value to_levels(Value reals, const Range& range, const Levels& levels) {
  Value scale = select(equal(range.min, range.max), 0, narrow(levels.steps() / wide(range.width())));
  return saturate(round_half_away(reals * scale) - (round_half_away(range.min * scale) - levels.lowest), levels);
}

Value to_reals_precisely(Value whole, const Range& range, const Levels& levels) {
  Value step = wide(range.width()) / levels.steps();
  Value start = round_half_away(range.min / narrow(step)) * narrow(step);
  return select(equal(range.min, range.max), range.min, narrow(wide(start) + (wide(whole) - levels.lowest) * step));
}

Value to_levels_precisely(Value reals, const Range& range, const Levels& levels) {
  double count = levels.steps() + 1;
  Value scale = count / (wide(range.width()) * (count / levels.steps()));
  Value above_lowest = round_half_away(wide(reals) * scale) - round_half_away(wide(range.min) * scale);
  return select(equal(range.min, range.max), 0, above_lowest) + levels.lowest;
}

Value level_of(double real, const Range& range, const Levels& levels) {
  return to_levels_precisely(full_like(range.min, real), range, levels);
}

void scalar_ranges(ShapeContext& c, int first) {
  for (int i = first; i < c.input_count(); ++i) {
    c.require_rank(i, 0);
  }
  for (int i = 1; i < c.output_count(); ++i) {
    c.output(i) = Shape();
  }
}

}  // namespace graphmill::ops
