#pragma once

#include <cuda.h>

#include <functional>

#include "driver/context.h"

namespace simulated_gpu {

// Something for the device to do. It holds its parameters by value, and looks its addresses up each time it runs.
struct Work {
  const char* origin;  // The entry point, for the report of a fault.
  std::function<void(Memory&)> run;
};

// Queues work on a stream of the current context, or records it if the stream is capturing.
void enqueue(CUstream stream, Work work);

// Also refuses a stream that is not the current context's.
bool is_capturing(CUstream stream);

// Runs all that is queued in the current context.
void synchronize_context();

// For the calls that NVIDIA terms potentially unsafe: refuses if a capture forbids them, and invalidates that capture.
void require_no_strict_capture();

}  // namespace simulated_gpu
