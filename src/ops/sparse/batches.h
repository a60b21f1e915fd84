// Taking a batch of sparse tensors apart, and putting one together.
#pragma once

#include <vector>

#include "ops/rules.h"

namespace graphmill::ops {

struct Sparse {
  Tensor indices;
  Tensor values;
  Tensor shape;
};

// The slices, along its first axis, of the sparse tensor that is inputs 0 to 2.
std::vector<Sparse> unbatched(const KernelContext& c);
// Stacks the pieces along new first axes. Each other axis is as long as in the longest piece.
Tensors batched(const std::vector<Sparse>& pieces, const Dims& batch_dims, DType dtype);

}  // namespace graphmill::ops
