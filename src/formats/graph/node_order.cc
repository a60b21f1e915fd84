#include "formats/graph/node_order.h"

#include <algorithm>
#include <queue>

#include "base/error.h"
#include "graph/op_def.h"

namespace graphmill::formats {
namespace {

bool has_role(const NodeRecord& node, OpRole role) {
  const OpDef* def = OpRegistry::global().find(node.type);
  return def != nullptr && def->role == role;
}

}  // namespace

NodeOrder::NodeOrder(const std::vector<NodeRecord>& nodes, const std::set<InputName>& given) {
  for (const NodeRecord& node : nodes) {
    if (!by_name_.emplace(node.name, &node).second) {
      invalid("Node name '", node.name, "' is not unique in the GraphDef.");
    }
  }
  std::vector<std::vector<size_t>> users(nodes.size());
  std::vector<int> waits_for(nodes.size());
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const NodeRecord& node = nodes[i];
    for (const InputName& input : node.inputs) {
      if (given.contains(input)) {
        continue;
      }
      const NodeRecord* source = find(input.node);
      if (source == nullptr) {
        invalid("Node '", node.name, "': Unknown input node '", input, "'.");
      }
      if (input.is_control() || !has_role(*source, OpRole::kNextIteration)) {
        users[source - nodes.data()].push_back(i);
        ++waits_for[i];
      } else if (!has_role(node, OpRole::kMerge) || !back_edges_.emplace(&node, source).second) {
        invalid("'", node.name, "' takes '", input, "', but a NextIteration can only be the one back edge of a Merge.");
      }
    }
    if (waits_for[i] == 0) {
      ready.push(i);
    }
  }
  while (!ready.empty()) {
    size_t next = ready.top();
    ready.pop();
    order_.push_back(&nodes[next]);
    for (size_t user : users[next]) {
      if (--waits_for[user] == 0) {
        ready.push(user);
      }
    }
  }
  if (order_.size() < nodes.size()) {
    auto first = std::ranges::find_if(waits_for, [](int count) { return count > 0; }) - waits_for.begin();
    invalid("the graph has a cycle that is not a loop's: ", nodes.size() - order_.size(), " nodes, such as '",
            nodes[first].name, "', are on it or wait for it.");
  }
}

const NodeRecord* NodeOrder::find(std::string_view name) const {
  auto entry = by_name_.find(name);
  return entry == by_name_.end() ? nullptr : entry->second;
}

const NodeRecord* NodeOrder::back_edge_of(const NodeRecord& node) const {
  auto entry = back_edges_.find(&node);
  return entry == back_edges_.end() ? nullptr : entry->second;
}

}  // namespace graphmill::formats
