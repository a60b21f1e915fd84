// A large tensor that a host kernel has just made, as a restore does, can become a variable's value without a copy.
#pragma once

#include "compile/plan.h"

namespace graphmill::compile {

// Whether this input of the segment, which has so many bytes, is such a tensor, and no later step needs it.
bool can_hand_over(const Plan& plan, const Segment& segment, size_t input, size_t bytes);

}  // namespace graphmill::compile
