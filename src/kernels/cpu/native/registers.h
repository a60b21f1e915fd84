// Gives the values of a loop's body their registers, and decides how many vectors the loop takes at once.
#pragma once

#include <optional>
#include <vector>

#include "kernels/cpu/native/vector_program.h"

namespace graphmill::cpu::native {

struct Placement {
  enum class Kind : uint8_t {
    kUnused,
    kStore,
    kConstant,   // In memory beside the code.
    kInvariant,  // Computed before each row, and kept on the stack.
    kVarying,    // In `unroll` registers.
  };

  Kind kind = Kind::kUnused;
  int place = 0;              // Among the constants or the invariants, or the first of its registers.
  std::optional<int> pinned;  // A spare register that holds a constant or an invariant.
};

struct RegisterPlan {
  std::vector<Placement> values;  // By instruction.
  int unroll = 1;
  int constants = 0;
  int invariants = 0;
};

// Nothing, if the body needs more registers than there are.
std::optional<RegisterPlan> plan_registers(const VectorProgram& program, int register_count);

}  // namespace graphmill::cpu::native
