#pragma once

#include <vector>

#include "compile/memory.h"

namespace graphmill::compile {

struct FusedCall {
  ir::FusedProgram program;
  std::vector<int> arguments;  // The values whose addresses the kernel takes.
};

// The maps and reductions of a group as one kernel's program.
FusedCall build_fused(const ir::Program& program, const Group& group, const MemoryPlan& memory);

}  // namespace graphmill::compile
