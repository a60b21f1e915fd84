// A kernel cannot throw, so it writes what went wrong into a record on the GPU. The segment's later kernels see that
// and do nothing, which leaves the variables as they were, and the host raises the error once they have passed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace graphmill::cuda {

class Gpu;

// device/basics.cuh has the other half of these.
inline constexpr size_t kFaultWords = 16;
inline constexpr size_t kFaultRecordBytes = kFaultWords * sizeof(uint64_t);

struct Fault {
  size_t site;  // Counts the places at which a segment can fail.
  int64_t position;
  alignas(uint64_t) std::array<std::byte, kFaultWords> details;
};

void clear_faults(Gpu& gpu);
// Waits for the GPU. Returns the fault of the lowest site and position, if there was one, and clears the record.
std::optional<Fault> take_fault(Gpu& gpu);

}  // namespace graphmill::cuda
