#pragma once

#include "ir/fused_program.h"

namespace graphmill::ir {

// Sees `dims` as what lies before the axes [first, end), those axes, and what lies after them.
inline AxisSplit split_at(const Dims& dims, int first, int end) {
  AxisSplit split;
  for (int axis = 0; axis < static_cast<int>(dims.size()); ++axis) {
    if (axis < first) {
      split.outer *= dims[axis];
    } else if (axis < end) {
      split.extent *= dims[axis];
    } else {
      split.inner *= dims[axis];
    }
  }
  return split;
}

}  // namespace graphmill::ir
