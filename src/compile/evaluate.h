#pragma once

#include <vector>

#include "ir/program.h"

namespace graphmill::compile {

// Computes values that depend on constants only, and turns their instructions into constants.
std::vector<Tensor> evaluate(ir::Program& program, const std::vector<int>& values);

// The same for a value that decides a shape. The small steps towards it become constants too, since the next such value
// often goes on from one of them, as a running offset does.
Tensor evaluate_static(ir::Program& program, int value);

}  // namespace graphmill::compile
