#include <algorithm>

#include "autodiff/path.h"
#include "graph/flow_context.h"
#include "graph/op_def.h"
#include "traps/checks.h"

namespace graphmill::traps {

bool passes_gradients(const Node& node) {
  if (const AttrValue* rule = node.attrs.find(autodiff::kGradientTypeAttr)) {
    return rule->as_string() != "StopGradient";
  }
  if (node.def == nullptr) {
    return true;
  }
  const auto* function = node.def->gradient.target<decltype(&no_gradient)>();
  return function == nullptr || *function != &no_gradient;
}

Loss::Loss(const Outputs& ys, const Nodes& variables) : variables(variables) {
  for (Output y : ys) {
    results.push_back(y.node);
  }
  const int earliest = std::ranges::min(variables, {}, &Node::id)->id;
  nodes = ancestors(results, [&](const Node& node) { return node.id >= earliest || loop_of(node.context) != nullptr; });
}

NodeSet Loss::trained_nodes() const {
  return descendants(variables, nodes, [](Output input, const Node& user) {
    return autodiff::carries_gradient(input) && passes_gradients(user);
  });
}

}  // namespace graphmill::traps
