// The vector instructions that kernels use are chosen when a kernel is made, from those that the processor has.
#pragma once

#include <string>
#include <vector>

namespace graphmill::cpu {

// The sets that are both compiled in and supported here, best first.
std::vector<std::string> instruction_sets();

// Kernels made from now on use this set. An empty name restores the best one.
void use_instruction_set(const std::string& name);

// The width of the vectors in generated code for the set in use. 0 if the set has no generator.
int generated_vector_bytes();

// Kernels made from now on do, or do not, use generated code. The precompiled ones are its reference in tests.
void allow_generated_code(bool is_allowed);

}  // namespace graphmill::cpu
