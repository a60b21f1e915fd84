#include "compile/prune.h"

#include <algorithm>
#include <unordered_set>

#include "graph/flow_context.h"

namespace graphmill::compile {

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
  // Waiting for an op whose only result is fed is waiting for nothing.
  auto reach_op = [&](const Node* node) {
    if (node->outputs.size() != 1 || !fed.contains(node->output().key())) {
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
