// Machine code for a vector program.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "kernels/cpu/native/vector_program.h"

namespace graphmill::cpu::native {

// Runs the body over `columns` positions from each pointer. If the program has rows, it does that `rows` times, and
// after each adds `row_steps`, in bytes, to the pointers. Otherwise it leaves them alone, and if the program repeats,
// `rows` says how often.
using LoopFunction = void (*)(void* const* pointers, int64_t columns, int64_t rows, const int64_t* row_steps);

struct Assembled {
  std::vector<uint8_t> bytes;  // They run wherever they start on a cache line.
  size_t entry;                // Of the LoopFunction.
};

// For AVX2 (32 bytes) or AVX-512 (64). Nothing, if the body needs too many registers or this is not x86.
std::optional<Assembled> assemble(const VectorProgram& program, int vector_bytes);

}  // namespace graphmill::cpu::native
