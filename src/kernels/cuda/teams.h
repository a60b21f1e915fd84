// Shares a reduction out among blocks and threads: the host's half of device/teams.cuh.
#pragma once

#include "kernels/cuda/launch.h"

namespace graphmill::cuda {

class Teams {
 public:
  // Without `may_slice`, each column stays within one block.
  Teams(Sequence& sequence, ir::AxisSplit split, bool may_slice);

  // Declares `team` in a kernel.
  void declare_in(Launch& launch) const;
  // Where the teams write their totals: the result itself, or scratch memory from which finish() makes it.
  std::string totals_for(Launch& launch, Place result, DType dtype, ir::Combiner combiner);
  // Adds the kernel as a step, and then the one that combines the slices.
  void finish(Launch& launch);

 private:
  int64_t columns() const { return split_.outer * split_.inner; }
  int64_t column_blocks() const { return divide_up(columns(), kBlockThreads / lanes_); }

  Sequence& sequence_;
  ir::AxisSplit split_;
  int64_t lanes_;
  int64_t slices_ = 1;
  ir::FusedProgram second_pass_;
  std::vector<Place> partial_totals_;
  std::vector<Place> results_;
};

}  // namespace graphmill::cuda
