// Multiplies a sparse matrix, given as coordinates in any order, by a dense one.
#pragma once

#include "base/tensor.h"

namespace graphmill::cpu {

// Fills `product`, which is not empty, with a * b, or with the transpose of a if `transposes`. `indices` is an int64
// matrix of two columns. Each element adds its terms in the order of the entries, however the work is split.
// Returns false, with `product` unfinished, if an index is out of range.
bool multiply_sparse(const Tensor& indices, const Tensor& values, bool transposes, const Tensor& b,
                     const Tensor& product);

}  // namespace graphmill::cpu
