#include "traps/walks.h"

#include <algorithm>
#include <unordered_map>

#include "graph/flow_context.h"
#include "graph/op_def.h"

namespace graphmill::traps {

bool is_any_of(const Node& node, std::initializer_list<std::string_view> types) {
  return std::ranges::find(types, node.type) != types.end();
}

bool is_among(const Node& node, const Nodes& sorted) {
  return std::ranges::binary_search(sorted, node.id, {}, &Node::id);
}

const Node* written_variable(const Node& node) {
  const bool writes = !node.input_args.empty() && node.input_args[0]->access == VariableAccess::kWrites;
  return writes ? node.inputs[0].info().variable : nullptr;
}

const Node* read_variable(Output output) {
  output = source_of(output);
  return (output.node->type == "ReadVariableOp" ? output.node->inputs[0] : output).info().variable;
}

bool is_optimizer_update(const Node& node) {
  // An optimizer that is written with assigns makes them in the scope `update_VARIABLE`.
  return written_variable(node) != nullptr &&
         (node.type.find("Apply") != std::string::npos || node.name.find("/update_") != std::string::npos);
}

bool is_of_gradient(const Node& node) { return node.name.find("_grad/") != std::string::npos; }

bool is_moving_statistic(const Node& variable) {
  const std::string_view leaf = std::string_view(variable.name).substr(variable.name.rfind('/') + 1);
  return leaf.starts_with("moving_") || leaf.starts_with("running_") || leaf.starts_with("pop_");
}

Output source_of(Output output) { return source_behind(output, {}); }

Output source_behind(Output output, std::initializer_list<std::string_view> types) {
  while (has_role(*output.node, OpRole::kIdentity) || has_role(*output.node, OpRole::kSwitch) ||
         is_invariant_enter(*output.node) || is_any_of(*output.node, types)) {
    output = output.node->inputs[0];
  }
  return output;
}

Nodes ancestors(const Nodes& starts, FunctionRef<bool(const Node&)> admits) {
  Nodes found;
  NodeSet seen;
  const auto reach = [&](const Node* node) {
    if (seen.insert(node).second && admits(*node)) {
      found.push_back(node);
    }
  };
  std::ranges::for_each(starts, reach);
  for (size_t next = 0; next < found.size(); ++next) {  // NOLINT(modernize-loop-convert): the list grows.
    const Node* node = found[next];
    for (Output input : node->inputs) {
      reach(input.node);
    }
    std::ranges::for_each(node->control_inputs, reach);
  }
  return found;
}

NodeSet descendants(const Nodes& starts, const Nodes& nodes, FunctionRef<bool(Output, const Node& user)> passes) {
  std::unordered_map<const Node*, Nodes> users;
  for (const Node* node : nodes) {
    for (Output input : node->inputs) {
      if (passes(input, *node)) {
        users[input.node].push_back(node);
      }
    }
  }
  NodeSet reached(starts.begin(), starts.end());
  for (Nodes pending = starts; !pending.empty();) {
    const Node* node = pending.back();
    pending.pop_back();
    for (const Node* user : users[node]) {
      if (reached.insert(user).second) {
        pending.push_back(user);
      }
    }
  }
  return reached;
}

}  // namespace graphmill::traps
