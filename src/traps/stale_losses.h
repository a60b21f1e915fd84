// A loop that trains on something that was computed once, before it started.
#pragma once

#include <vector>

#include "traps/checks.h"

namespace graphmill::traps {

class StaleLosses {
 public:
  // The gradient was built in `home`, as the nodes from `first_node` on.
  void note_gradient(const Loss& loss, const FlowContext* home, int first_node);
  void check(const BuiltLoop& loop, Traps& found) const;

 private:
  struct Gradient {
    int first_node;
    int end_node;
    const Node* loss;
    // If it was built in a loop: its context, and the nodes outside that loop through which it flows.
    const FlowContext* home;
    Nodes outside;
  };

  const Node* stale_part(const BuiltLoop& loop, const NodeSet& updated) const;
  const Node* loss_of_outer_gradient(const BuiltLoop& loop, const Nodes& updates) const;

  std::vector<Gradient> gradients_;  // In order of creation.
};

}  // namespace graphmill::traps
