// Finds and applies the gradient rule of one node, in the current `Building`.
#pragma once

#include "autodiff/gradients.h"

namespace graphmill::autodiff {

// Whether the node's gradient is its op type's own rule.
bool has_plain_rule(const Node& node, const Options& options);

// One gradient per input, with broadcasting undone and dtypes and shapes checked; none where it is not `needed`.
Gradients apply_rule(const Node& node, Gradients incoming, const std::vector<bool>& needed, const Options& options);

}  // namespace graphmill::autodiff
