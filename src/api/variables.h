// The variables of a graph, whether it was built or loaded.
#pragma once

#include "graph/graph.h"

namespace graphmill::v1 {

std::vector<const Node*> variables_of(const graphmill::Graph& graph);

// A tensor with a variable's value. It may add a node in the current `Building`.
Output read_variable(const Node& variable);

}  // namespace graphmill::v1
