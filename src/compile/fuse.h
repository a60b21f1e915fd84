// Groups instructions into kernels.
#pragma once

#include <vector>

#include "ir/program.h"

namespace graphmill::compile {

// One instruction; or maps and reductions over the same number of positions, perhaps after a matmul that has one
// element per position; or micro-batches and their parts. Members are in order.
using Group = std::vector<int>;

// What a device's kernels can do.
struct FusingRules {
  bool has_epilogues = true;
  bool mixes_splits = true;  // One kernel can reduce along different axes.
};

// The groups of a legal program, in the order in which they run.
std::vector<Group> fuse(const ir::Program& program, FusingRules rules = {});
// A group for each instruction that takes a kernel.
std::vector<Group> leave_unfused(const ir::Program& program);

}  // namespace graphmill::compile
