#include "kernels/cuda/faults.h"

#include "kernels/cuda/gpu.h"

namespace graphmill::cuda {

void clear_faults(Gpu& gpu) { gpu.fill(gpu.fault_record(), 0xff, kFaultRecordBytes); }

std::optional<Fault> take_fault(Gpu& gpu) {
  constexpr int kPositionBits = 36;
  std::array<uint64_t, kFaultWords> words{};
  gpu.download(words.data(), gpu.fault_record(), kFaultRecordBytes);
  if (words[0] == ~uint64_t{0}) {
    return std::nullopt;
  }
  clear_faults(gpu);
  uint64_t rank = words[0] >> 8;
  Fault fault{rank >> kPositionBits, static_cast<int64_t>(rank & ((uint64_t{1} << kPositionBits) - 1))};
  for (size_t word = 0; word < kFaultWords; ++word) {
    fault.details[word] = static_cast<std::byte>(words[word]);
  }
  return fault;
}

}  // namespace graphmill::cuda
