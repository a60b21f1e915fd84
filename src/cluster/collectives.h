// Moves lists of tensors between the ranks, each list in one fused buffer. The ranks must have met (Job::meet).
#pragma once

#include <span>
#include <vector>

#include "base/tensor.h"

namespace graphmill::cluster {

// The sums over all ranks. The tensors have one dtype: int32, int64, float16, float32 or float64.
std::vector<Tensor> allreduce(std::span<const Tensor> tensors);

// The rows of all ranks, in the order of the ranks. Their numbers may differ.
std::vector<Tensor> allgather(std::span<const Tensor> tensors);

// The values that the root has.
std::vector<Tensor> broadcast(std::span<const Tensor> tensors, int root);

}  // namespace graphmill::cluster
