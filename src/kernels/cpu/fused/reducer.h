// One reduction of a fused program. It is fed consecutive tiles, which may begin and end anywhere.
#pragma once

#include <array>

#include "ir/fused_program.h"
#include "kernels/cpu/fused/micro_kernel.h"

namespace graphmill::cpu::fused {

class Reducer {
 public:
  Reducer(ir::Combiner combiner, DType dtype, const ir::AxisSplit& split, int64_t tile);

  // Whether every position goes into the same row, so that threads need partial results.
  bool is_single_group() const { return split_.outer == 1; }
  int64_t group_size() const { return split_.extent * split_.inner; }
  size_t row_bytes() const { return split_.inner * element_size_; }
  size_t state_bytes() const;
  // Among how many threads it is worth sharing.
  int64_t most_parts() const;

  // A range of positions is one `start` and then its tiles. Unless there is a single group, it holds whole groups.
  static void start(std::byte* state);
  void take(const void* values, int64_t position, int64_t count, bool ends_range, std::byte* state, void* result) const;
  // For a program that is one tile.
  void take_all(const void* values, void* result) const {
    reduce_(values, split_.outer, split_.extent, split_.inner, result);
  }
  // Combines another thread's row into the result.
  void merge(const void* partial, void* result) const;

 private:
  struct Progress {
    bool is_open = false;  // Whether a group is under way.
    int64_t additions = 0;
  };

  void open_group(std::byte* state, std::byte* total) const;
  void accumulate(const std::byte* values, int64_t column, int64_t count, std::byte* state, std::byte* total) const;
  // Row `level` of the running totals. The last of them is `total`.
  std::byte* level_row(int level, std::byte* state, std::byte* total) const;
  void carry(int level, std::byte* state, std::byte* total) const;

  ir::AxisSplit split_;
  size_t element_size_;
  ReduceKernel reduce_;
  MapKernel combine_;
  MapKernel fill_;
  alignas(16) std::array<std::byte, 16> identity_{};
  int lower_levels_ = 0;
  bool folds_rows_;  // Whether a tile can hold several rows.
};

}  // namespace graphmill::cpu::fused
