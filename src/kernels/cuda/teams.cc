#include "kernels/cuda/teams.h"

#include <algorithm>
#include <bit>

#include "kernels/cuda/steps.h"

namespace graphmill::cuda {
namespace {

constexpr int64_t kWarpThreads = 32;
constexpr int64_t kBlocksPerMultiprocessor = 8;
// In elements per thread.
constexpr int64_t kLeastShare = 4;
constexpr int64_t kShareWorthSlicing = 64;  // It must pay for a second launch.
constexpr int64_t kLeastSlicedShare = 16;
constexpr int64_t kLongestShare = 1024;  // It bounds the rounding error of a sum.

int64_t power_of_two_for(int64_t count) { return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(count))); }

}  // namespace

Teams::Teams(Sequence& sequence, ir::AxisSplit split, bool may_slice) : sequence_(sequence), split_(split) {
  // Unless the extent itself is contiguous, a warp should read neighbouring columns.
  int64_t side_by_side = split.inner == 1 ? 1 : std::min(power_of_two_for(columns()), kWarpThreads);
  lanes_ = std::min(power_of_two_for(divide_up(split.extent, kLeastShare)), kBlockThreads / side_by_side);
  int64_t share = divide_up(split.extent, lanes_);
  if (may_slice && share > kShareWorthSlicing) {
    int64_t to_fill_gpu = divide_up(sequence.gpu.info().multiprocessors * kBlocksPerMultiprocessor, column_blocks());
    slices_ = std::max(divide_up(share, kLongestShare), std::min(share / kLeastSlicedShare, to_fill_gpu));
  }
  second_pass_.size = slices_ * columns();
}

void Teams::declare_in(Launch& launch) const {
  launch.include("teams.cuh");
  launch.reach(columns() * std::max(split_.extent, slices_));
  launch.line("const Team team(", launch.index(columns()), ", ", launch.index(split_.extent), ", ",
              launch.divisor(split_.inner), ", ", launch.index(lanes_), ", ", launch.divisor(slices_), ");");
}

std::string Teams::totals_for(Launch& launch, Place result, DType dtype, ir::Combiner combiner) {
  if (slices_ == 1) {
    return launch.output(result, dtype, columns());
  }
  int load = static_cast<int>(results_.size());
  second_pass_.loads.push_back({dtype, ir::Layout::dense({second_pass_.size})});
  second_pass_.reductions.push_back({load, combiner, {1, slices_, columns()}});
  partial_totals_.push_back(sequence_.add_scratch(second_pass_.size * dtype_size(dtype)));
  results_.push_back(result);
  return launch.output(partial_totals_.back(), dtype, second_pass_.size);
}

void Teams::finish(Launch& launch) {
  launch.in_blocks(column_blocks() * slices_);
  if (slices_ > 1) {
    std::vector<Place> places = partial_totals_;
    places.insert(places.end(), results_.begin(), results_.end());
    add_fused(sequence_, second_pass_, places);
  }
}

}  // namespace graphmill::cuda
