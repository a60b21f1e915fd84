// Questions about nodes that several checks ask.
#pragma once

#include <initializer_list>
#include <string_view>
#include <unordered_set>

#include "base/function_ref.h"
#include "traps/trap.h"

namespace graphmill::traps {

using NodeSet = std::unordered_set<const Node*>;

bool is_any_of(const Node& node, std::initializer_list<std::string_view> types);
// Whether a node is among some that are in order of creation.
bool is_among(const Node& node, const Nodes& sorted);
// The variable that a node changes, or null.
const Node* written_variable(const Node& node);
// The variable whose value a tensor is, or null.
const Node* read_variable(Output output);
bool is_optimizer_update(const Node& node);
bool is_of_gradient(const Node& node);
// Whether a variable is one of batch norm's averages.
bool is_moving_statistic(const Node& variable);

// Goes back through Identity and the nodes that carry a tensor into a branch or loop.
Output source_of(Output output);
// Goes back from `output` through the first inputs of nodes of these types as well.
Output source_behind(Output output, std::initializer_list<std::string_view> types);

// `starts` and what they depend on, nearest first. It holds and goes on through only the nodes that `admits`.
Nodes ancestors(const Nodes& starts, FunctionRef<bool(const Node&)> admits);
// Those of `nodes` that a `starts` reaches along the edges that `passes`, with `starts` themselves.
NodeSet descendants(const Nodes& starts, const Nodes& nodes, FunctionRef<bool(Output, const Node& user)> passes);

}  // namespace graphmill::traps
