// An assign in a loop or branch that nothing depends on.
#include <algorithm>

#include "graph/flow_context.h"
#include "graph/graph.h"
#include "graph/op_def.h"
#include "traps/checks.h"

namespace graphmill::traps {
namespace {

Trap never_runs(const Node& write, const std::string& where) {
  const Place place = locate(write);
  const Node& variable = *written_variable(write);
  const std::string update = is_moving_statistic(variable) ? "tf.get_collection(tf.GraphKeys.UPDATE_OPS)"
                                                           : text("[", call_in_code(place, "update"), "]");
  const bool has_block = place.code.find("control_dependencies(") != std::string::npos;
  return {"dropped write", place,
          text("This update of '", variable.name, "' never runs, because no result of the ", where, " depends on it.",
               cite("made", place), "\nFix: ",
               has_block ? "the block binds only the ops that are made in it" : "making an op does not run it",
               ", so build a result that waits for it:", "\n    with tf.control_dependencies(", update,
               "):\n        return tf.identity(result)")};
}

// Whether a result of the outermost cond, anything made after it, or any of `update_ops`, depends on a write.
bool has_a_way_out(const Node& write, const Nodes& update_ops) {
  NodeSet dependents = {&write};
  const auto depends = [&](const Node* source) { return dependents.contains(source); };
  bool is_past_branches = false;
  for (int id = write.id + 1, end = write.graph->node_count(); id < end; ++id) {
    const Node& node = write.graph->node(id);
    is_past_branches = is_past_branches || (has_role(node, OpRole::kMerge) && node.context == nullptr);
    if (std::ranges::any_of(node.inputs, depends, &Output::node) || std::ranges::any_of(node.control_inputs, depends)) {
      if (is_past_branches) {
        return true;
      }
      dependents.insert(&node);
    }
  }
  return std::ranges::any_of(update_ops, depends);
}

}  // namespace

void check_dropped_writes(const BuiltLoop& loop, Traps& found) {
  Nodes writes;
  Nodes results;
  for (const Node* node : loop.nodes) {
    if (written_variable(*node) != nullptr) {
      writes.push_back(node);
    } else if (is_any_of(*node, {"NextIteration", "LoopCond"}) && loop_of(node->context) == loop.frame) {
      results.push_back(node);
    }
  }
  if (writes.empty()) {
    return;
  }
  const Nodes needed = ancestors(results, [&](const Node& node) { return is_among(node, loop.nodes); });
  const NodeSet live(needed.begin(), needed.end());
  for (const Node* write : writes) {
    // Batch norm that a flag turns on may be here only for inference. Training has a check of its own.
    const bool may_be_off = is_moving_statistic(*written_variable(*write)) && !is_body(write->context);
    if (!live.contains(write) && !may_be_off) {
      found.push_back(never_runs(*write, "loop's body"));
    }
  }
}

Nodes writes_left_out(const Nodes& planned) {
  std::unordered_set<int64_t> predicates;
  Nodes writes;
  // A write in a branch gets its variable through a Switch on the branch's predicate, and then those of inner ones.
  Nodes carriers;
  for (const Node* node : planned) {
    if (has_role(*node, OpRole::kSwitch) && loop_of(node->context) == nullptr &&
        predicates.insert(node->inputs[1].key()).second) {
      std::ranges::copy_if(node->graph->consumers(node->inputs[1]), std::back_inserter(carriers), [](const Node* user) {
        return has_role(*user, OpRole::kSwitch) && user->outputs[0].variable != nullptr;
      });
    }
  }
  while (!carriers.empty()) {
    const Node* carrier = carriers.back();
    carriers.pop_back();
    for (Output side : carrier->all_outputs()) {
      for (const Node* user : carrier->graph->consumers(side)) {
        if (is_among(*user, planned)) {
          continue;
        }
        if (has_role(*user, OpRole::kSwitch) && !predicates.contains(user->inputs[1].key())) {
          carriers.push_back(user);
        } else if (written_variable(*user) != nullptr && user->inputs[0] == side) {
          writes.push_back(user);
        }
      }
    }
  }
  std::ranges::sort(writes, {}, &Node::id);
  return writes;
}

void check_write_in_branch(const Node& write, const Nodes& update_ops, Traps& found) {
  if (is_moving_statistic(*written_variable(write))) {
    return;  // Inference rightly leaves those out, and training has a check of its own.
  }
  if (!has_a_way_out(write, update_ops)) {
    found.push_back(never_runs(write, "branch"));
  }
}

}  // namespace graphmill::traps
