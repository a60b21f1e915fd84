#pragma once

#include <vector>

#include "ir/program.h"

namespace graphmill::compile {

// Computes values that depend on constants only, and turns their instructions into constants.
std::vector<Tensor> evaluate(ir::Program& program, const std::vector<int>& values);

}  // namespace graphmill::compile
