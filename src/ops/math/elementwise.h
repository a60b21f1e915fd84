// What the elementwise families share.
#pragma once

#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "ops/rules.h"

namespace graphmill::ops {

// Signatures, given the dtypes that T may take.
std::string unary_schema(std::string_view dtypes);
std::string binary_schema(std::string_view dtypes);

// An op that is one opcode.
Lowering lower_to(Opcode opcode);

// For host kernels: visits each element of the broadcast of inputs 0 and 1, with its offset in the result and in each
// input.
Dims broadcast_dims(const KernelContext& c);
void for_each_pair(const KernelContext& c, FunctionRef<void(int64_t result, int64_t x, int64_t y)> visit);

inline bool takes_strings(const Node& node) { return node.inputs[0].dtype() == DType::kString; }

// A gradient that is built only if somebody wants it.
template <class Build>
Gradient if_needed(const GradContext& c, int input, Build build) {
  return c.needs(input) ? Gradient(build()) : Gradient();
}

}  // namespace graphmill::ops
