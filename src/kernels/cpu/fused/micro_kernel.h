// The precompiled loops that a fused program is made of. They know pointers and lengths only.
#pragma once

#include <cstddef>

#include "ir/opcode.h"

namespace graphmill::cpu::fused {

// out[i] = f(a[i], b[i], c[i]). `out` may be the very buffer of an operand with the same element size.
using MapKernel = void (*)(const void* a, const void* b, const void* c, void* out, size_t count);

// Combines each of `outer` dense [extent, inner] blocks into a row of `inner` elements.
using ReduceKernel = void (*)(const void* in, size_t outer, size_t extent, size_t inner, void* out);

// Which operand of a binary step is one element that serves every position.
enum class Splat : uint8_t { kNone, kFirst, kSecond };

struct MapSignature {
  ir::Opcode opcode;
  DType operand;  // Of the last operand.
  DType result;
  Splat splat = Splat::kNone;
};

// The best kernel for the instruction set in use. Null if, and only if, there is no variant for that splat.
MapKernel map_kernel(const MapSignature& signature);
ReduceKernel reduce_kernel(ir::Combiner combiner, DType dtype);

// Roughly how many picoseconds an element takes.
int map_cost(const MapSignature& signature);

// out[i] = a[i], and out[i] = a[0].
MapKernel copy_kernel(size_t element_size);
MapKernel fill_kernel(size_t element_size);

}  // namespace graphmill::cpu::fused
