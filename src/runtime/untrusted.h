// The checks behind SessionOptions::is_confined and memory_cap. See SECURITY.md.
#pragma once

#include <span>

#include "compile/prune.h"

namespace graphmill {

// Raises PermissionDenied if the run needs an op that reaches outside, in whichever branch, loop or function.
void refuse_ops_that_reach_outside(const Signature& signature);

// Elements can share one string, so a kernel's work on them, or a copy for the caller, can far outgrow what they hold.
// This raises ResourceExhausted unless the thread's cap has room for each element's own.
void require_memory_for_strings(std::span<const Tensor> tensors);

}  // namespace graphmill
