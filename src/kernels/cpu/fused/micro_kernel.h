// The precompiled loops that a fused program is made of. They know pointers and lengths only.
#pragma once

#include <cstddef>

#include "ir/opcode.h"

namespace graphmill::cpu::fused {

// out[i] = f(a[i], b[i], c[i]). `out` may be the very buffer of an operand with the same element size.
using MapKernel = void (*)(const void* a, const void* b, const void* c, void* out, size_t count);

// Combines each of `outer` dense [extent, inner] blocks into a row of `inner` elements.
using ReduceKernel = void (*)(const void* in, size_t outer, size_t extent, size_t inner, void* out);

// Part of the last two axes of a layout. Strides count elements.
struct Patch {
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;
};

// Copies a patch to dense rows.
using PatchKernel = void (*)(const void* source, const Patch& patch, void* out);

// Which operand of a binary step is one element that serves every position.
enum class Splat : uint8_t { kNone, kFirst, kSecond };

struct MapSignature {
  ir::Opcode opcode;
  DType operand;  // Of the last operand.
  DType result;
  Splat splat = Splat::kNone;
};

// Two steps in one pass, each with its own rounding: second(first(a, b), c), or second(c, first(a, b)).
struct PairSignature {
  DType dtype;
  ir::Opcode first;
  Splat first_splat;
  ir::Opcode second;
  bool c_is_left;
  bool c_is_splat;
};

// The best kernel for the instruction set in use. Null if, and only if, there is no variant for that splat.
MapKernel map_kernel(const MapSignature& signature);
// Null if there is none.
MapKernel pair_kernel(const PairSignature& signature);
ReduceKernel reduce_kernel(ir::Combiner combiner, DType dtype);
// For patches with the strides of `shape`.
PatchKernel patch_kernel(size_t element_size, const Patch& shape);

// Roughly how many picoseconds an element takes.
int map_cost(const MapSignature& signature);

// out[i] = a[i], and out[i] = a[0].
MapKernel copy_kernel(size_t element_size);
MapKernel fill_kernel(size_t element_size);

}  // namespace graphmill::cpu::fused
