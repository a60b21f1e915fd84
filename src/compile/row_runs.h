// Softmax and layer norm reduce each row and then use the result on that row, which no single fused kernel can do. A
// run of such kernels takes a block of rows through all of them while it is in cache, so memory is passed over once.
#pragma once

#include <unordered_map>
#include <vector>

#include "compile/fuse.h"

namespace graphmill::compile {

struct RowRun {
  int64_t rows;
  std::vector<Group> parts;
};

struct RowRuns {
  std::unordered_map<int, RowRun> by_first_member;
  std::unordered_map<int, int> part_of;  // For each member of a run, the first member of its part.
};

// Replaces the groups of each run by one that has all their members.
RowRuns join_row_runs(const ir::Program& program, std::vector<Group>& groups);

}  // namespace graphmill::compile
