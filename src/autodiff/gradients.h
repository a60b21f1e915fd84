// The reverse-mode driver. It builds in the current `Building`.
#pragma once

#include <functional>
#include <optional>

#include "graph/grad_context.h"

namespace graphmill::autodiff {

// The attribute by which gradient_override_map names another op type's gradient for a node.
inline constexpr const char* kGradientTypeAttr = "_gradient_op_type";

struct Options {
  Gradients seeds;  // One per y, or none at all. A missing seed is ones.
  Outputs stop_at;  // Treated as constants.
  bool zeros_if_unconnected = false;
  // Asked first for each node, within the `Building` for its gradient. It gets a gradient per output, with zeros where
  // a float output has none, and returns one per input, or nothing to leave the node to the registry.
  std::function<std::optional<Gradients>(const Node&, const Gradients&)> custom_rule;
  // Says whether custom_rule might answer for a node, so that it is not called for the rest. Null means all nodes.
  std::function<bool(const Node&)> has_custom_rule;
  // Gradients flow only through nodes that pass. Null passes all.
  std::function<bool(const Node&)> filter;
};

// The gradient of the sum of `ys` for each of `xs`; false where there is none.
Gradients gradients(const Outputs& ys, const Outputs& xs, const Options& options = {});

}  // namespace graphmill::autodiff
