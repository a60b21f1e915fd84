// Kernels that are compiled once per instruction set. Each lookup gives null where there is none for the set in use.
#pragma once

#include "kernels/cpu/fused/micro_kernel.h"

// Whether the Highway target being compiled has vectors and a fused multiply-add. The x86 baseline has not: it gets
// the loops that the compiler vectorises, and the C library's functions.
#define GRAPHMILL_TARGET_HAS_FMA                       \
  (HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || \
   (HWY_ARCH_ARM_A64 && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128))

namespace graphmill::cpu::fused {

// Of float32 and float64, written with Highway.
MapKernel vector_arithmetic_kernel(const MapSignature& signature);
MapKernel vector_pair_kernel(const PairSignature& signature);
MapKernel vector_math_kernel(const MapSignature& signature);
ReduceKernel vector_reduce_kernel(ir::Combiner combiner, DType dtype);

// Of 4 and 8 bytes, for patches with the strides of `shape`.
PatchKernel vector_patch_kernel(size_t element_size, const Patch& shape);

// Comparisons, selects, casts and integers: plain loops that the compiler vectorises.
MapKernel vectorised_loop_kernel(const MapSignature& signature);
MapKernel vectorised_fill_kernel(size_t element_size);

}  // namespace graphmill::cpu::fused
