// Cuts each frame into stages. A stage is one host kernel, one loop, or a segment: as many lowered tasks under one
// guard as can be compiled together once the shapes of their inputs are known.
#pragma once

#include <vector>

#include "compile/task_graph.h"

namespace graphmill::compile {

using Stage = std::vector<int>;  // Tasks, in order.

struct Schedule {
  std::vector<std::vector<Stage>> frames;
  // By task: its result follows from constants and shapes alone, so it is known when its segment is specialised.
  std::vector<bool> is_foldable;
};

// Also points each read that comes after the next write at its snapshot, and drops the snapshots that nobody needs.
Schedule schedule(TaskGraph& graph);

}  // namespace graphmill::compile
