// Products for loops, which carry something from one iteration to the next: packed weights, in memory of their own, or
// a total.
#pragma once

#include "kernels/cpu/kernel.h"

namespace graphmill::cpu {

// Zeroing this much at the start of that memory makes the kernel start afresh.
inline constexpr int64_t kKeptHeaderBytes = 256;

struct KeepingKernel {
  std::unique_ptr<Kernel> kernel;
  size_t kept_bytes;  // Unless this is 0, that memory comes before the kernel's usual arguments.
};

// Like make_matmul, for a `b` that does not change: it is packed once.
KeepingKernel make_matmul_keeping_b(DType dtype, const ir::Layout& a, const ir::Layout& b,
                                    std::unique_ptr<FusedKernel> epilogue);

// Like make_matmul, for floats, but it adds the product to what the result holds.
std::unique_ptr<Kernel> make_adding_matmul(DType dtype, const ir::Layout& a, const ir::Layout& b);

}  // namespace graphmill::cpu
