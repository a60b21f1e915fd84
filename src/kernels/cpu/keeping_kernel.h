// Kernels that do part of their work only on the first iteration of a loop, and keep the outcome in memory of their
// own.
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

}  // namespace graphmill::cpu
