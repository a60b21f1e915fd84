// Decides where every value lives: in an input, a constant, an output, or at a fixed offset of the arena.
#pragma once

#include <vector>

#include "compile/row_runs.h"

namespace graphmill::compile {

struct Home {
  enum class Kind : uint8_t { kRegister, kBlock, kArena, kConstant, kInput, kOutput, kKept };

  // A register never leaves its fused kernel, and a block's value never leaves its run of rows.
  Kind kind = Kind::kRegister;
  size_t position = 0;  // The arena offset, the input's or output's number, or else the instruction.

  bool operator==(const Home& other) const = default;
};

struct MemoryPlan {
  std::vector<Home> homes;  // By instruction; a view has its source's.
  size_t arena_bytes = 0;
};

// A value that must overwrite an input is given that input as its home where nothing still needs the old elements.
// Otherwise it is copied there at the end.
MemoryPlan plan_memory(const ir::Program& program, const std::vector<Group>& groups, const RowRuns& runs);

}  // namespace graphmill::compile
