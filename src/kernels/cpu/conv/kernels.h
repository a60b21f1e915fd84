// The kernels of the primitives in ir/window.h. The rules of kernels/cpu/kernel.h hold for them.
#pragma once

#include "kernels/cpu/kernel.h"

namespace graphmill::cpu {

// (two operands, result, the epilogue's arguments...), in float32 or float64. The epilogue is as for make_matmul.
std::unique_ptr<Kernel> make_convolution(const ir::Convolution& convolution, DType dtype,
                                         std::unique_ptr<FusedKernel> epilogue);

// (operands..., result). The operands are float32, float64 or, for maxima, int64.
std::unique_ptr<Kernel> make_window_reduce(const ir::WindowReduce& reduce, DType dtype);

// Into how many convolutions its batch can be cut without losing speed.
int64_t most_parts_of(const ir::Convolution& convolution, DType dtype);

}  // namespace graphmill::cpu
