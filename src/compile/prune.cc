#include "compile/prune.h"

#include <algorithm>
#include <unordered_set>

#include "graph/flow_context.h"
#include "graph/op_def.h"

namespace graphmill::compile {
namespace {

bool has_effect(const Node& node) {
  auto writes = [](const ArgDef* arg) { return arg->access == VariableAccess::kWrites; };
  return node.def != nullptr && (node.def->is_stateful || std::ranges::any_of(node.input_args, writes));
}

// Whether running a node would take an op with an effect. `harmless` keeps the nodes already found to take none.
bool leads_to_effect(const Node* start, const std::unordered_set<int64_t>& fed,
                     std::unordered_set<const Node*>& harmless) {
  std::unordered_set<const Node*> seen;
  std::vector<const Node*> pending;
  auto visit = [&](const Node* node) {
    if (!has_role(*node, OpRole::kPlaceholder) && !harmless.contains(node) && seen.insert(node).second) {
      pending.push_back(node);
    }
  };
  visit(start);
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    if (has_effect(*node)) {
      return true;
    }
    for (Output input : node->inputs) {
      if (!fed.contains(input.key())) {
        visit(input.node);
      }
    }
    std::ranges::for_each(node->control_inputs, visit);
  }
  harmless.merge(seen);
  return false;
}

}  // namespace

std::vector<const Node*> prune(const Signature& signature) {
  std::unordered_set<int64_t> fed;
  for (Output feed : signature.feeds) {
    fed.insert(feed.key());
  }
  std::unordered_set<const Node*> reached;
  std::unordered_set<const FlowContext*> reached_contexts;
  std::vector<const Node*> nodes;

  auto reach = [&](const Node* node) {
    if (reached.insert(node).second) {
      nodes.push_back(node);
    }
  };
  auto reach_tensor = [&](Output output) {
    if (!fed.contains(output.key())) {
      reach(output.node);
    }
  };
  // An op whose only result is fed is waited for only for the sake of its effects, so that it needs no other feeds.
  std::unordered_set<const Node*> harmless;
  auto reach_op = [&](const Node* node) {
    if (node->outputs.size() != 1 || !fed.contains(node->output().key()) || leads_to_effect(node, fed, harmless)) {
      reach(node);
    }
  };
  // A feed may have cut the path to the Switch that guards a node.
  auto reach_predicates = [&](const FlowContext* context) {
    for (; context != nullptr && reached_contexts.insert(context).second; context = context->parent) {
      if (!context->is_loop()) {
        reach_tensor(context->predicate);
      }
    }
  };

  std::for_each(signature.fetches.begin(), signature.fetches.end(), reach_tensor);
  std::for_each(signature.targets.begin(), signature.targets.end(), reach_op);
  for (size_t next = 0; next < nodes.size(); ++next) {  // NOLINT(modernize-loop-convert): the list grows.
    const Node* node = nodes[next];
    for (Output input : node->inputs) {
      reach_tensor(input);
      reach_predicates(input.info().context);
    }
    std::for_each(node->control_inputs.begin(), node->control_inputs.end(), reach_op);
    reach_predicates(node->context);
  }
  std::sort(nodes.begin(), nodes.end(), [](const Node* a, const Node* b) { return a->id < b->id; });
  return nodes;
}

}  // namespace graphmill::compile
