// A quantized tensor's integers are evenly spaced levels in a range of reals, whose two ends travel beside it.
//
// TensorFlow converts whole tensors in float32 and single numbers in float64. Which level a number gets depends on
// that, and one level can move every later range of a network, so both ways are here.
#pragma once

#include "ops/rules.h"

namespace graphmill::ops {

struct Levels {
  explicit Levels(DType dtype);

  double steps() const { return highest - lowest; }
  bool is_signed() const { return lowest < 0; }

  DType dtype;
  double lowest;
  double highest;
};

struct Range {
  Value min;  // Both are float32.
  Value max;

  // Inputs `first` and `first + 1`.
  static Range of(LowerContext& c, int first) { return {c.input(first), c.input(first + 1)}; }
  static Range around_zero(Value reach) { return {-reach, reach}; }
  Value width() const { return max - min; }
  Value reach() const { return maximum(abs(min), abs(max)); }
  void require_ordered(const char* min_name, const char* max_name) const;
};

Value round_half_away(Value x);
inline Value clamp(Value x, ir::Operand low, ir::Operand high) { return minimum(maximum(x, low), high); }
// The factor that takes the end of a range to a level. It is infinite unless the two have one sign.
Value scale_between(double level, Value end);
// Whole numbers of any dtype, limited to the levels and stored as them.
Value saturate(Value whole, const Levels& levels);

Value to_reals(Value quantized, const Range& range);
Value to_levels(Value reals, const Range& range, const Levels& levels);
// `levels` is of any dtype, and the result float32.
Value to_reals_precisely(Value whole, const Range& range, const Levels& levels);
// The result is float64, and may lie beyond the levels.
Value to_levels_precisely(Value reals, const Range& range, const Levels& levels);
Value level_of(double real, const Range& range, const Levels& levels);

// Requires the inputs from `first` on to be scalars, and makes every output after the first one a scalar.
void scalar_ranges(ShapeContext& c, int first);

}  // namespace graphmill::ops
