#include "kernels/cpu/fused/micro_kernel.h"

#include <algorithm>
#include <cstring>

#include "kernels/cpu/fused/elements.h"
#include "kernels/cpu/fused/scalar_kernels.h"
#include "kernels/cpu/fused/vector_kernels.h"

namespace graphmill::cpu::fused {
namespace {

using ir::Opcode;

template <size_t Size>
void copy_loop(const void* a, const void* /*b*/, const void* /*c*/, void* out, size_t count) {
  std::memmove(out, a, count * Size);
}

template <size_t Size>
void select_loop(const void* a, const void* b, const void* c, void* out, size_t count) {
  using Bits = typename Opaque<Size>::Bits;
  for (size_t i = 0; i < count; ++i) {
    static_cast<Bits*>(out)[i] = static_cast<const Bits*>(static_cast<const Bool*>(a)[i] != 0 ? b : c)[i];
  }
}

template <size_t Size>
void copy_patch(const void* source, const Patch& patch, void* out) {
  using Bits = typename Opaque<Size>::Bits;
  auto [rows, columns, row_stride, column_stride] = patch;
  auto* next = static_cast<Bits*>(out);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      *next++ = static_cast<const Bits*>(source)[row * row_stride + column * column_stride];
    }
  }
}

// Picoseconds for a float32, measured on a core with AVX2.
int float32_cost(Opcode opcode) {
  switch (opcode) {
    case Opcode::kDiv:
    case Opcode::kSqrt: return 200;
    case Opcode::kRsqrt:
    case Opcode::kExp:
    case Opcode::kExpm1:
    case Opcode::kLog:
    case Opcode::kTanh:
    case Opcode::kSigmoid: return 400;
    case Opcode::kLog1p:
    case Opcode::kSin:
    case Opcode::kCos:
    case Opcode::kErf: return 700;
    case Opcode::kPow: return 2000;
    case Opcode::kTan:
    case Opcode::kAsin:
    case Opcode::kAcos:
    case Opcode::kAtan:
    case Opcode::kAtan2:
    case Opcode::kSinh:
    case Opcode::kCosh:
    case Opcode::kAsinh:
    case Opcode::kAcosh:
    case Opcode::kAtanh:
    case Opcode::kErfc:
    case Opcode::kLgamma:
    case Opcode::kDigamma:
    case Opcode::kFloorDiv:
    case Opcode::kFloorMod:
    case Opcode::kTruncMod: return 8000;
    default: return 50;
  }
}

}  // namespace

MapKernel map_kernel(const MapSignature& signature) {
  if (is_quantized(signature.operand) || is_quantized(signature.result)) {
    MapSignature stored = signature;
    stored.operand = storage_dtype(signature.operand);
    stored.result = storage_dtype(signature.result);
    return map_kernel(stored);
  }
  for (auto lookup : {vector_arithmetic_kernel, vector_math_kernel, vectorised_loop_kernel}) {
    if (MapKernel kernel = lookup(signature)) {
      return kernel;
    }
  }
  if (signature.splat != Splat::kNone) {
    return nullptr;
  }
  if (signature.opcode == Opcode::kSelect) {
    return visit_element_size(dtype_size(signature.result),
                              []<size_t Size>() -> MapKernel { return select_loop<Size>; });
  }
  MapKernel kernel = signature.opcode == Opcode::kCast ? scalar_cast_kernel(signature.operand, signature.result)
                                                       : scalar_map_kernel(signature.opcode, signature.operand);
  expect(kernel != nullptr, "a step's opcode applies to its dtype");
  return kernel;
}

MapKernel pair_kernel(const PairSignature& signature) { return vector_pair_kernel(signature); }

PatchKernel patch_kernel(size_t element_size, const Patch& shape) {
  if (PatchKernel kernel = vector_patch_kernel(element_size, shape)) {
    return kernel;
  }
  return visit_element_size(element_size, []<size_t Size>() -> PatchKernel { return copy_patch<Size>; });
}

ReduceKernel reduce_kernel(ir::Combiner combiner, DType dtype) {
  if (ReduceKernel kernel = vector_reduce_kernel(combiner, dtype)) {
    return kernel;
  }
  ReduceKernel kernel = scalar_reduce_kernel(combiner, dtype);
  expect(kernel != nullptr, "a reduction's combiner applies to its dtype");
  return kernel;
}

int map_cost(const MapSignature& signature) {
  constexpr int kComplexFactor = 16;  // They have no vector kernels.
  int words = std::max(static_cast<int>(dtype_size(signature.operand) / sizeof(float)), 1);
  return float32_cost(signature.opcode) * words * (is_complex(signature.operand) ? kComplexFactor : 1);
}

MapKernel copy_kernel(size_t element_size) {
  return visit_element_size(element_size, []<size_t Size>() -> MapKernel { return copy_loop<Size>; });
}

MapKernel fill_kernel(size_t element_size) { return vectorised_fill_kernel(element_size); }

}  // namespace graphmill::cpu::fused
