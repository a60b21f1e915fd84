// Turns the steps of a fused program into the body of one loop, which keeps every value in between in registers.
#pragma once

#include <optional>
#include <vector>

#include "ir/fused_program.h"
#include "kernels/cpu/native/vector_program.h"

namespace graphmill::cpu::native {

// Where the loop finds or leaves one of the program's values.
struct LoopBuffer {
  int value;
  int pointer;
  bool is_splat = false;  // Of an input: one element serves the whole row.
  int overwrites = -1;    // Of an output: the value whose buffer it shares.
};

// Nothing, if a step has no vector form or the values differ in width. Inputs must include every load that is used.
std::optional<VectorProgram> vectorize(const ir::FusedProgram& program, const std::vector<LoopBuffer>& inputs,
                                       const std::vector<LoopBuffer>& outputs);

}  // namespace graphmill::cpu::native
