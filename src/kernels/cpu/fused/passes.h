// Chooses the micro-kernels for a fused program's steps.
#pragma once

#include "ir/fused_program.h"
#include "kernels/cpu/fused/micro_kernel.h"

namespace graphmill::cpu::fused {

// One call of a kernel: a step, or two if the first one's value has no other use. Operands are the program's values.
struct Pass {
  MapKernel kernel = nullptr;
  std::array<int, 3> operands{};
  int operand_count = 0;
  int result = 0;
  bool takes_splats = false;  // Whether the kernel reads only one element of a uniform operand.
  int origin = kNoOrigin;
  int cost = 0;  // As map_cost.
};

struct ValueTraits {
  DType dtype;
  bool is_uniform;  // The same at every position, so that one element stands for all.
};

std::vector<ValueTraits> value_traits(const ir::FusedProgram& program);

// In the order in which they run.
std::vector<Pass> choose_passes(const ir::FusedProgram& program, const std::vector<ValueTraits>& values);

}  // namespace graphmill::cpu::fused
