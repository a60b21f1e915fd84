#pragma once

#include "graph/grad_context.h"

namespace graphmill::autodiff {

// The sum of the gradients that reach one tensor. It stays sparse if any of them is.
Gradient accumulate(const Gradients& parts);

}  // namespace graphmill::autodiff
