#pragma once

#include <absl/functional/function_ref.h>
#include <cuda.h>

#include "driver/memory.h"
#include "driver/refusal.h"

namespace simulated_gpu {

inline constexpr int kMaxThreadsPerBlock = 1024;
inline constexpr int kMaxSharedBytes = 48 << 10;

// A device's primary context.
struct Context {
  Memory memory;
  int capability;  // 75 for 7.5.
  bool retained = false;
  CUresult fault = CUDA_SUCCESS;  // Sticky: every later call fails with it.
};

// The calling thread's context. Refuses if it has none, or one that has faulted.
Context& current_context();

// Runs the body of an entry point under the simulator's one lock. A refusal is reported, and becomes the status.
CUresult driver_call(const char* function, absl::FunctionRef<void()> body);

// The same for a library, which has its own statuses, and gives `driver_failure` for any of the driver's.
template <class Status>
Status library_call(const char* function, Status driver_failure, absl::FunctionRef<void()> body) {
  try {
    return driver_call(function, body) == CUDA_SUCCESS ? Status{} : driver_failure;
  } catch (const Refusal<Status>& refusal) {
    report(function, refusal);
    return refusal.status;
  }
}

template <class T>
T& output(T* pointer) {
  require(pointer != nullptr, CUDA_ERROR_INVALID_VALUE, "the place for the result is null");
  return *pointer;
}

}  // namespace simulated_gpu
