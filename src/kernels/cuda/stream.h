// A CUDA stream, and the pinned memory through which its copies to and from the host go. One thread uses it at a time.
#pragma once

#include <cstddef>

#include "kernels/cuda/gpu.h"
#include "kernels/cuda/nvidia/driver.h"

namespace graphmill::cuda {

class Stream {
 public:
  explicit Stream(GpuCounters& counters);

  // For a call that adds work.
  void* for_work() {
    is_busy_ = true;
    return handle_;
  }
  void upload(void* to, const void* from_host, size_t bytes);
  void download(void* to_host, const void* from, size_t bytes);
  void wait();

 private:
  // Waits if earlier copies may still need all of the pinned memory.
  std::byte* stage(size_t bytes);

  const Driver& driver_ = Driver::get();
  GpuCounters& counters_;
  void* handle_ = nullptr;
  void* pinned_ = nullptr;
  size_t staged_bytes_ = 0;
  bool is_busy_ = false;
};

}  // namespace graphmill::cuda
