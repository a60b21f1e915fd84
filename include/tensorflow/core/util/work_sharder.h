#pragma once

#include "tensorflow/core/lib/core/threadpool.h"

namespace tensorflow {

// Calls `work` on at most `max_parallelism` ranges that together cover [0, total).
inline void Shard(int max_parallelism, thread::ThreadPool* /*workers*/, int64 total, int64 cost_per_unit,
                  const std::function<void(int64, int64)>& work) {
  const int64 most_ranges = std::max(max_parallelism, 1);
  const int64 grain = std::max(thread::ThreadPool::grain_for(cost_per_unit), total / (most_ranges + 1) + 1);
  ::graphmill::op::parallel_for(total, grain, work);
}

}  // namespace tensorflow
