// All parallel work goes through here.
#pragma once

#include <cstdint>

#include "base/function_ref.h"

namespace graphmill {

// How many ways to split work. It does not depend on whether the team is free, so results repeat bit for bit.
int thread_count();

// Runs task(0) ... task(count - 1), and rethrows the failure of the lowest one. With as many tasks as threads, task i
// runs on thread i, so kernels that split their rows alike find them in that core's cache. When another run holds the
// team, in a forked child, and inside another task, the calling thread does it all.
void parallel_tasks(int count, FunctionRef<void(int)> task);

// Splits [0, size) into at most thread_count() even ranges of at least `grain`.
void parallel_for(int64_t size, int64_t grain, FunctionRef<void(int64_t begin, int64_t end)> body);

// Sets up this thread for a run: at most `max_threads` (0 for all), and denormals flushed to zero.
class ComputeScope {
 public:
  explicit ComputeScope(int max_threads);
  ComputeScope(const ComputeScope&) = delete;
  ComputeScope& operator=(const ComputeScope&) = delete;
  ~ComputeScope();

 private:
  int outer_limit_;
  uint64_t outer_float_mode_;
};

}  // namespace graphmill
