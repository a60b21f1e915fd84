#include "traps/graph_watch.h"

#include "graph/flow_context.h"
#include "graph/op_def.h"

namespace graphmill::traps {

Traps GraphWatch::review_loop(const Graph& graph, const FlowContext* frame, int first_node) const {
  BuiltLoop loop{.frame = frame};
  for (int id = first_node, end = graph.node_count(); id < end; ++id) {
    const Node& node = graph.node(id);
    if (encloses(frame, has_role(node, OpRole::kEnter) ? node.outputs[0].context : node.context)) {
      loop.nodes.push_back(&node);
    }
  }
  Traps found;
  stale_losses_.check(loop, found);
  check_dropped_writes(loop, found);
  check_stale_element(loop, found);
  return found;
}

Traps GraphWatch::review_gradients(const Outputs& ys, const Outputs& xs, const FlowContext* home, int first_node) {
  Nodes variables;
  for (Output x : xs) {
    if (x.info().variable != nullptr) {
      variables.push_back(x.info().variable);
    }
  }
  if (variables.empty() || ys.empty()) {
    return {};
  }
  const Loss loss(ys, variables);
  stale_losses_.note_gradient(loss, home, first_node);
  Traps found;
  check_opaque_terms(loss, found);
  for (const Node* node : loss.nodes) {
    check_single_class(*node, loss, found);
    // With full shapes a training step need not compute the loss itself, so no run would show this.
    if (node->inputs.size() == 2 && node->inputs[0].shape().is_full() && node->inputs[1].shape().is_full()) {
      check_broadcast(*node, node->inputs[0].shape().dims(), node->inputs[1].shape().dims(), found);
    }
  }
  return found;
}

}  // namespace graphmill::traps
