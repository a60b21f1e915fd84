// How threads share a batch of matrix products.
#pragma once

#include "kernels/cpu/matmul/multiplier.h"

namespace graphmill::cpu::matmul {

struct Range {
  int64_t begin;
  int64_t size;
};

// What one task computes.
struct Share {
  Range batches;
  Extents skipped;
  Extents extents;
  int64_t depth_part;  // Tasks that differ only in this give partial sums of the same elements.
};

class Partition {
 public:
  Partition(int64_t batches, Extents extents, const Steps& steps, bool has_epilogue, bool keeps_b, int most_threads);

  int tasks() const { return static_cast<int>(batch_parts_ * parts_.rows * parts_.depth * parts_.columns); }
  int64_t depth_parts() const { return parts_.depth; }
  Share share_of(int64_t task) const;

 private:
  void split(int64_t factor, const Steps& steps, bool keeps_b);

  int64_t batches_;
  Extents extents_;
  int64_t batch_parts_ = 1;
  Extents parts_ = {1, 1, 1};
};

}  // namespace graphmill::cpu::matmul
