// Decides which stages run in micro-batches, and in how many.
#pragma once

#include "compile/batch_stages.h"

namespace graphmill::compile {

struct BatchedStage {
  BatchStage stage;
  int64_t batches;  // A multiple of the threads.
};

std::vector<BatchedStage> choose_micro_batches(const ir::Program& program, int threads);

}  // namespace graphmill::compile
