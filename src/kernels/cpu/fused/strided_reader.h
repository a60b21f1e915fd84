// Reads a range of the row-major walk of a layout into a dense buffer.
#pragma once

#include "ir/layout.h"
#include "kernels/cpu/fused/micro_kernel.h"

namespace graphmill::cpu::fused {

class StridedReader {
 public:
  StridedReader(const ir::Layout& layout, size_t element_size);

  void copy(const void* source, int64_t position, int64_t count, void* out) const;
  // Where the elements lie densely: in the source if they happen to, or else copied to `buffer`.
  void* view(void* source, int64_t position, int64_t count, void* buffer) const;

 private:
  struct Axis {
    int64_t extent;
    int64_t stride;
  };

  // Where a [rows, columns] matrix begins.
  int64_t matrix_offset(int64_t index) const;

  std::vector<Axis> batch_;  // Innermost first.
  Patch matrix_;
  int64_t element_size_;
  PatchKernel kernel_;
};

}  // namespace graphmill::cpu::fused
