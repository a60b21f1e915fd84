// Nodes that graphmill cannot run. They have no OpDef, and fail only a run that needs them.
#pragma once

#include <vector>

#include "graph/node.h"

namespace graphmill {

// Makes such a node of one whose type is registered. It holds what is lacking, to follow the type: "for qint8".
inline constexpr const char* kLackingAttr = "_graphmill_lacks";

// "Resample", or "Add for qint8".
std::string lacking_op_name(const std::string& type, const Attrs& attrs);

// Raises NotFound, naming every op that is lacking.
void require_known_ops(const std::vector<const Node*>& nodes);

}  // namespace graphmill
