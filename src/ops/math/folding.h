// Works out small values while a graph is built, so that shape rules can see through arithmetic on extents.
#pragma once

#include <optional>

#include "ops/rules.h"

namespace graphmill::ops {

using Numbers = std::vector<double>;
using UnaryFold = double (*)(double);
using BinaryFold = double (*)(double, double);

// The elements of a small real scalar or vector that follows from constants and full shapes alone. An extent picked
// from a partly known shape does not count: TensorFlow leaves what is computed from it unknown, and so must we.
std::optional<Numbers> known_numbers(const ShapeContext& c, int input);
// Gives output 0, whose shape is set and full, these elements, unless its dtype cannot hold one. Integers truncate.
void set_numbers(ShapeContext& c, const Numbers& numbers);

// The shape rules of elementwise ops that also pass on values.
ShapeRule folding_unary(UnaryFold fold);
ShapeRule folding_binary(BinaryFold fold);

}  // namespace graphmill::ops
