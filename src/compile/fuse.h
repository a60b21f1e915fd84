// Groups instructions into kernels.
#pragma once

#include <vector>

#include "ir/program.h"

namespace graphmill::compile {

// One instruction; or maps and reductions over the same number of positions, perhaps after a matmul that has one
// element per position; or micro-batches and their parts. Members are in order.
using Group = std::vector<int>;

// The groups of a legal program, in the order in which they run.
std::vector<Group> fuse(const ir::Program& program);
// A group for each instruction that takes a kernel.
std::vector<Group> leave_unfused(const ir::Program& program);

}  // namespace graphmill::compile
