// A fused map as data: a small SSA program that is applied to each of `size` positions.
#pragma once

#include <array>
#include <vector>

#include "base/error.h"
#include "ir/layout.h"
#include "ir/opcode.h"

namespace graphmill::ir {

// A dense array seen as [outer, extent, inner], for work along its middle axis.
struct AxisSplit {
  int64_t outer = 1;
  int64_t extent = 1;
  int64_t inner = 1;

  bool operator==(const AxisSplit& other) const = default;
};

// Position i reads the i-th element of the layout's row-major walk. Each load has its own collapsed layout, with
// offset 0, so loads of one program need not agree on any shape.
struct FusedLoad {
  DType dtype;
  Layout layout;
};

// Values are numbered: the loads, then the steps.
struct FusedStep {
  Opcode opcode;
  DType dtype;  // Of the result.
  std::array<int, 3> operands;
  int origin = kNoOrigin;  // Goes into the Error if the step fails.
};

// Writes a value, which may be a load, to a dense buffer.
struct FusedStore {
  int value;
  // A contiguous load of the same element size whose buffer this store shares, or -1. Every step, store and reduction
  // still sees the old element.
  int overwrites = -1;
};

// Combines a value of a compute dtype into a dense [outer, inner] buffer. The reductions of one program that have
// outer > 1 all have the same outer.
struct FusedReduction {
  int value;
  Combiner combiner;
  AxisSplit split;
};

// The kernel's arguments are the buffers of the loads, then of the stores, then of the reductions.
struct FusedProgram {
  int64_t size = 0;  // At least 1.
  std::vector<FusedLoad> loads;
  std::vector<FusedStep> steps;
  std::vector<FusedStore> stores;
  std::vector<FusedReduction> reductions;
};

}  // namespace graphmill::ir
