// The variables of a graph, whether it was built or loaded.
#pragma once

#include "graph/graph.h"
#include "graphmill/session.h"

namespace graphmill::v1 {

std::vector<const Node*> variables_of(const graphmill::Graph& graph);

// A tensor with a variable's value. It may add a node in the current `Building`.
Output read_variable(const Node& variable);
// Runs a restore op, which a confined session then lets read that checkpoint.
void run_restore(const Session& session, const Node& restore, Output prefix_input, const std::string& prefix);

}  // namespace graphmill::v1
