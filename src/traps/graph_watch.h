// Looks for traps in one graph as it is built. One thread at a time may use it.
#pragma once

#include "graph/graph.h"
#include "traps/growth.h"
#include "traps/stale_losses.h"

namespace graphmill::traps {

class GraphWatch {
 public:
  // Each is called when something has been built as the nodes from `first_node` on.
  Traps review_loop(const Graph& graph, const FlowContext* frame, int first_node) const;
  Traps review_gradients(const Outputs& ys, const Outputs& xs, const FlowContext* home, int first_node);

  Growth growth;  // Shared by the graph's sessions, since a program may make one for each step.

 private:
  StaleLosses stale_losses_;
};

}  // namespace graphmill::traps
