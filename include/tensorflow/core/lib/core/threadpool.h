#pragma once

#include "graphmill/custom_op.h"
#include "tensorflow/core/platform/types.h"

namespace tensorflow {
namespace thread {

// Stands for the engine's threads. A kernel gets it from its device.
class ThreadPool {
 public:
  int NumThreads() const { return ::graphmill::op::detail::host()->thread_count(); }

  // A unit's cost is in cycles or nanoseconds, roughly.
  void ParallelFor(int64 total, int64 cost_per_unit, const std::function<void(int64, int64)>& work) const {
    ::graphmill::op::parallel_for(total, grain_for(cost_per_unit), work);
  }

  static int64 grain_for(int64 cost_per_unit) {
    const int64 worth_a_thread = 25000;  // Less work than this is over before another core has its data.
    return worth_a_thread / std::max<int64>(cost_per_unit, 1) + 1;
  }
};

}  // namespace thread
}  // namespace tensorflow
