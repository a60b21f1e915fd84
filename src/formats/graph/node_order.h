// The order in which to add a file's nodes.
#pragma once

#include <set>
#include <unordered_map>

#include "formats/graph/records.h"

namespace graphmill::formats {

class NodeOrder {
 public:
  // `given` are the inputs that come from outside. Raises InvalidArgument for a name that is used twice, an input that
  // does not exist, and a cycle that is not a loop's.
  NodeOrder(const std::vector<NodeRecord>& nodes, const std::set<InputName>& given);

  // Each after its inputs, but for back edges, and otherwise as in the file, since that orders writes to variables.
  const std::vector<const NodeRecord*>& nodes() const { return order_; }
  const NodeRecord* find(std::string_view name) const;
  // The NextIteration from which a loop's Merge takes the next value, or null.
  const NodeRecord* back_edge_of(const NodeRecord& node) const;

 private:
  std::unordered_map<std::string_view, const NodeRecord*> by_name_;
  std::unordered_map<const NodeRecord*, const NodeRecord*> back_edges_;
  std::vector<const NodeRecord*> order_;
};

}  // namespace graphmill::formats
