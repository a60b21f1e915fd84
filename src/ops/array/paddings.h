// A matrix of [before, after] pairs, one for each of some axes: paddings, or crops.
#pragma once

#include "ops/array/array_rules.h"

namespace graphmill::ops {

struct Margins {
  Dims before;
  Dims after;

  static Margins of_pairs(const Dims& pairs);
  int64_t total(int axis) const { return add_extents(before[axis], after[axis]); }
};

// Input i, which must have `count` pairs and no negative number. Those not known yet are kUnknown.
Margins known_margins(const ShapeContext& c, int i, int count);

// The mode is REFLECT or SYMMETRIC.
Value mirror_pad(Value x, const Margins& margins, const AttrValue& mode);

}  // namespace graphmill::ops
