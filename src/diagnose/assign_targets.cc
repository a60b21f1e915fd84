#include "diagnose/assign_targets.h"

#include <algorithm>

#include "graph/flow_context.h"
#include "graph/op_def.h"
#include "graph/source_names.h"

namespace graphmill::diagnose {
namespace {

// `v = v + 1` and `v[0][1]` still mean v, while a whole network's result does not mean its first weight.
constexpr int kMostOpsInBetween = 2;

bool keeps_value(const Node& node) {
  return has_role(node, OpRole::kIdentity) || has_role(node, OpRole::kMerge) || has_role(node, OpRole::kExit);
}

}  // namespace

AssignTarget find_assign_target(Output tensor) {
  AssignTarget target;
  bool has_left_loop = false;
  for (int ops = 0; ops <= kMostOpsInBetween;) {
    const Node& node = *as_made(tensor).node;
    if (has_role(node, OpRole::kVariable)) {
      target.variable = &node;
    }
    if (node.inputs.empty()) {
      break;
    }
    has_left_loop = has_left_loop || has_role(node, OpRole::kExit);
    if (is_loop_merge(node) && target.loop_state == nullptr && !has_left_loop) {
      target.loop_state = &node;
      ops = 0;
    }
    ops += keeps_value(node) ? 0 : 1;
    const auto variable = std::ranges::find_if(
        node.inputs, [](Output input) { return has_role(*as_made(input).node, OpRole::kVariable); });
    tensor = variable != node.inputs.end() ? *variable : node.inputs[0];
  }
  return target;
}

}  // namespace graphmill::diagnose
