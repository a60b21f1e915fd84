// Takes blocks of rows through several fused programs in turn.
#pragma once

#include "kernels/cpu/kernel.h"

namespace graphmill::cpu {

struct RowPart {
  // Its size, the first extent of each load and the outer extent of each reduction are multiples of the rows.
  ir::FusedProgram program;
  // For each of its arguments: -1, or the number of a dense value that exists only for the block in hand.
  std::vector<int> block_values;
};

// (the arguments of each part in turn, leaving out the block's own values)
std::unique_ptr<Kernel> make_row_blocks(int64_t rows, const std::vector<RowPart>& parts);

}  // namespace graphmill::cpu
