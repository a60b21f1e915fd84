#include "kernels/cpu/fused/tiling.h"

#include <algorithm>
#include <numeric>

namespace graphmill::cpu::fused {
namespace {

// Most of the smallest L1 data cache in use.
constexpr int64_t kLiveBytes = int64_t{24} * 1024;
// Below this, calls cost more than misses in L1.
constexpr int64_t kShortestTile = 256;
constexpr int64_t kLongestTile = 2048;
// Tiles of a multiple of this have no tails, and keep the alignment of their buffers.
constexpr int64_t kVectorPositions = 16;

// A tile of a transposed load should use all of each cache line that it touches, even if it then outgrows L1.
constexpr int64_t kTransposedRows = 16;
constexpr int64_t kLongestTransposedTile = int64_t{32} * 1024;

int64_t ideal_tile(const ir::FusedProgram& program, size_t bytes_per_position) {
  int64_t ideal = std::clamp(kLiveBytes / static_cast<int64_t>(bytes_per_position), kShortestTile, kLongestTile);
  for (const ir::FusedLoad& load : program.loads) {
    const ir::Layout& layout = load.layout;
    if (layout.rank() > 1 && layout.strides[layout.rank() - 2] == 1 && layout.strides.back() > 1) {
      int64_t rows = std::min(layout.dims[layout.rank() - 2], kTransposedRows);
      ideal = std::max(ideal, std::min(rows * layout.dims.back(), kLongestTransposedTile));
    }
  }
  return ideal;
}

// A kernel waits for its own operands alone. Short tiles keep the prefetches of many buffers under way at once.
constexpr int64_t kStreamingTile = 192;
constexpr int64_t kLeastStreams = 3;
constexpr int64_t kL2Bytes = int64_t{512} * 1024;

// Whether the program streams several dense buffers from beyond L2.
bool is_streaming(const ir::FusedProgram& program) {
  int64_t streams = std::count_if(program.stores.begin(), program.stores.end(),
                                  [](const ir::FusedStore& store) { return store.overwrites < 0; });
  int64_t widest = 0;
  for (const ir::FusedLoad& load : program.loads) {
    if (load.layout.is_contiguous()) {
      ++streams;
      widest = std::max(widest, static_cast<int64_t>(dtype_size(load.dtype)));
    } else if (period_of(load.layout) > kStreamingTile) {
      return false;  // Each tile would pay for finding its place in the layout.
    }
  }
  return streams >= kLeastStreams && program.size * streams * widest > kL2Bytes;
}

// The lengths that a tile had better be a multiple of, most important first.
std::vector<int64_t> natural_lengths(const ir::FusedProgram& program) {
  std::vector<int64_t> lengths;
  for (const ir::FusedLoad& load : program.loads) {
    if (load.layout.rank() > 1) {
      lengths.push_back(load.layout.dims.back());
      lengths.push_back(period_of(load.layout));
    }
  }
  for (const ir::FusedReduction& reduction : program.reductions) {
    lengths.push_back(reduction.split.inner);
    lengths.push_back(reduction.split.inner * reduction.split.extent);
  }
  lengths.push_back(kVectorPositions);
  return lengths;
}

// Tiles of about `ideal` positions, or of `shorter` if there have to be several.
Tiling tiling_near(const ir::FusedProgram& program, int64_t ideal, int64_t shorter) {
  int64_t longest = ideal + ideal / 2;
  if (program.size <= longest) {
    return {.tile = program.size};
  }
  int64_t unit = 1;
  int64_t long_row = 0;
  for (int64_t length : natural_lengths(program)) {
    if (length <= longest && std::lcm(unit, length) <= longest) {
      unit = std::lcm(unit, length);
    } else if (length > longest && length < program.size && unit == 1 && long_row == 0) {
      long_row = length;
    }
  }
  return {.tile = std::max(shorter / unit, int64_t{1}) * unit, .unit = unit, .long_row = long_row};
}

}  // namespace

Tiling choose_tiling(const ir::FusedProgram& program, size_t bytes_per_position) {
  int64_t ideal = ideal_tile(program, bytes_per_position);
  return tiling_near(program, ideal, is_streaming(program) ? kStreamingTile : ideal);
}

Tiling choose_loop_tiling(const ir::FusedProgram& program, size_t bytes_per_position, int64_t row_length) {
  if (bytes_per_position == 0) {
    return {.tile = program.size, .unit = std::max<int64_t>(row_length, 1)};
  }
  int64_t ideal = ideal_tile(program, bytes_per_position);
  return tiling_near(program, ideal, ideal);
}

int64_t period_of(const ir::Layout& layout) {
  int64_t period = 1;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    if (period > 1 || layout.strides[axis] != 0) {
      period *= layout.dims[axis];
    }
  }
  return period;
}

}  // namespace graphmill::cpu::fused
