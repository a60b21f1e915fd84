// Runs a MicroBatches instruction: each thread takes its share of the rows through the body, a few at a time.
#pragma once

#include <memory>
#include <vector>

#include "kernels/cpu/kernel.h"

namespace graphmill::compile {

struct MicroBatchKernels {
  // (the plan's arguments, kept memory). They run in turn, and are several only if one would take so long that the
  // run could not be stopped in good time.
  std::vector<std::unique_ptr<cpu::Kernel>> kernels;
  size_t kept_bytes = 0;  // As in Code.
  std::vector<size_t> kept_offsets;
};

MicroBatchKernels make_micro_batch_kernels(const ir::MicroBatches::Plan& plan);

}  // namespace graphmill::compile
