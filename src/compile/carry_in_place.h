#pragma once

#include "compile/plan.h"

namespace graphmill::compile {

// Where no later step of an iteration needs a loop variable's current value, the segment that computes the next one
// writes it straight to the variable's slot, and the carry goes.
void carry_in_place(Loop& loop);

}  // namespace graphmill::compile
