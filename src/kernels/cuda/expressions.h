// The scalar operations of the IR as expressions of CUDA C.
#pragma once

#include "kernels/cuda/launch.h"

namespace graphmill::cuda {

std::string cast_expression(Launch& launch, const std::string& value, DType from, DType to);
// A function of two elements of any numeric dtype.
std::string combiner_expression(Launch& launch, ir::Combiner combiner, DType dtype);
// The element of a compute dtype that leaves every other as it is.
std::string identity_expression(Launch& launch, ir::Combiner combiner, DType dtype);

}  // namespace graphmill::cuda
