// The vector instructions that kernels use are chosen when a kernel is made, from those that the processor has.
#pragma once

#include <string>
#include <vector>

namespace graphmill::cpu {

// The sets that are both compiled in and supported here, best first.
std::vector<std::string> instruction_sets();

// Kernels made from now on use this set. An empty name restores the best one.
void use_instruction_set(const std::string& name);

}  // namespace graphmill::cpu
