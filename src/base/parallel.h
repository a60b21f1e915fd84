// All parallel work goes through here.
#pragma once

#include <cstddef>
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

// memcpy, on several threads if it is large.
void parallel_copy(void* destination, const void* source, size_t bytes);

// While one lives, it can tell this thread's copies that each core holds its own rows of what they move. They are then
// split the same way even if they are small, since a core fetches from another's cache several times slower.
class RowOwnership {
 public:
  RowOwnership();
  RowOwnership(const RowOwnership&) = delete;
  RowOwnership& operator=(const RowOwnership&) = delete;
  ~RowOwnership();

  static void declare();

 private:
  bool outer_;
};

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
