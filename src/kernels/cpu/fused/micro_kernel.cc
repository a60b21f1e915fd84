#include "kernels/cpu/fused/micro_kernel.h"

#include <cstring>

#include "kernels/cpu/fused/elements.h"
#include "kernels/cpu/fused/scalar_kernels.h"

namespace graphmill::cpu::fused {
namespace {

using ir::Opcode;

template <size_t Size>
void copy_loop(const void* a, const void* /*b*/, const void* /*c*/, void* out, size_t count) {
  std::memmove(out, a, count * Size);
}

template <size_t Size>
void fill_loop(const void* a, const void* /*b*/, const void* /*c*/, void* out, size_t count) {
  using Bits = typename Opaque<Size>::Bits;
  Bits value = *static_cast<const Bits*>(a);
  for (size_t i = 0; i < count; ++i) {
    static_cast<Bits*>(out)[i] = value;
  }
}

template <size_t Size>
void select_loop(const void* a, const void* b, const void* c, void* out, size_t count) {
  using Bits = typename Opaque<Size>::Bits;
  for (size_t i = 0; i < count; ++i) {
    static_cast<Bits*>(out)[i] = static_cast<const Bits*>(static_cast<const Bool*>(a)[i] != 0 ? b : c)[i];
  }
}

}  // namespace

MapKernel map_kernel(const MapSignature& signature) {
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

ReduceKernel reduce_kernel(ir::Combiner combiner, DType dtype) {
  ReduceKernel kernel = scalar_reduce_kernel(combiner, dtype);
  expect(kernel != nullptr, "a reduction's combiner applies to its dtype");
  return kernel;
}

int map_cost(const MapSignature& signature) { return 250 * static_cast<int>(dtype_size(signature.operand)); }

MapKernel copy_kernel(size_t element_size) {
  return visit_element_size(element_size, []<size_t Size>() -> MapKernel { return copy_loop<Size>; });
}

MapKernel fill_kernel(size_t element_size) {
  return visit_element_size(element_size, []<size_t Size>() -> MapKernel { return fill_loop<Size>; });
}

}  // namespace graphmill::cpu::fused
