// An update that is made outside the tf.cond that is to decide on it, and so runs whichever branch is taken.
//
// A branch that computes with the new value, or goes on to updates of its own, may rely on that, as code that
// accumulates gradients does. So a warning needs a branch that only waits for the update or returns it.
#include <algorithm>
#include <map>

#include "graph/flow_context.h"
#include "graph/op_def.h"
#include "traps/checks.h"

namespace graphmill::traps {
namespace {

bool is_outer_write(const Node& node) { return node.context == nullptr && written_variable(node) != nullptr; }

// A write, or what stands for some: a group, or the read that a resource variable's assign returns.
bool is_part_of_update(const Node& node) {
  return is_any_of(node, {"NoOp", "ReadVariableOp", "Identity"}) || is_outer_write(node);
}

// The Switches whose value a branch returns as it is, with that branch.
std::unordered_map<const Node*, const FlowContext*> returned_switches(const Nodes& planned) {
  std::unordered_map<const Node*, const FlowContext*> branches;
  for (const Node* node : planned) {
    if (!has_role(*node, OpRole::kMerge) || node->context != nullptr) {
      continue;
    }
    for (Output result : node->inputs) {
      while (has_role(*result.node, OpRole::kIdentity)) {
        result = result.node->inputs[0];
      }
      if (has_role(*result.node, OpRole::kSwitch)) {
        branches[result.node] = result.info().context;
      }
    }
  }
  return branches;
}

// The outer nodes that the run needs only because one branch waits for them or returns them, by id.
std::map<int, const FlowContext*> awaited_by_one_branch(const Nodes& planned, const Nodes& wanted) {
  const auto returned = returned_switches(planned);
  std::unordered_set<const FlowContext*> writing;
  std::map<int, const FlowContext*> branches;  // Null for a node with any other use.
  const auto note_use = [&](const Node* source, const FlowContext* branch) {
    if (const auto [entry, is_first] = branches.emplace(source->id, branch); !is_first && entry->second != branch) {
      entry->second = nullptr;
    }
  };
  for (const Node* node : planned) {
    const auto carrier = returned.find(node);
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      note_use(node->inputs[i].node, i == 0 && carrier != returned.end() ? carrier->second : nullptr);
    }
    for (const Node* source : node->control_inputs) {
      note_use(source, loop_of(node->context) == nullptr ? node->context : nullptr);
    }
    for (const FlowContext* branch = node->context; branch != nullptr; branch = branch->parent) {
      if (written_variable(*node) != nullptr) {
        writing.insert(branch);
      }
    }
  }
  std::ranges::for_each(wanted, [&](const Node* node) { note_use(node, nullptr); });
  std::erase_if(branches, [&](const auto& entry) { return entry.second == nullptr || writing.contains(entry.second); });
  return branches;
}

Trap always_runs(const Node& write, const FlowContext& branch) {
  const Place place = locate(write);
  return {"outer write", place,
          text("This update of '", written_variable(write)->name, "' runs whichever branch the tf.cond takes, because ",
               "it is made outside the branch.", cite("made", place),
               cite("the condition is made", locate(*branch.predicate.node)),
               "\nFix: a cond skips only the ops that its functions make, so make it there:\n    def ",
               branch.side ? "true_fn" : "false_fn", "():\n        with tf.control_dependencies([",
               call_in_code(place, "update"), "]):\n            return tf.identity(result)")};
}

}  // namespace

void check_outer_writes(const Nodes& planned, const Nodes& wanted, Traps& found) {
  if (std::ranges::none_of(planned, [](const Node* node) { return is_outer_write(*node); }) ||
      std::ranges::all_of(planned, [](const Node* node) { return node->context == loop_of(node->context); })) {
    return;
  }
  const auto branches = awaited_by_one_branch(planned, wanted);
  const auto is_awaited = [&](const Node& node) {
    return node.context == nullptr && branches.contains(node.id) && is_part_of_update(node);
  };
  const Nodes needed =
      ancestors(wanted, [&](const Node& node) { return is_among(node, planned) && !is_awaited(node); });
  const NodeSet needed_anyway(needed.begin(), needed.end());
  for (const Node* node : planned) {
    if (!is_awaited(*node)) {
      continue;
    }
    const Nodes steps =
        ancestors({node}, [&](const Node& step) { return !needed_anyway.contains(&step) && is_part_of_update(step); });
    const auto write = std::ranges::find_if(steps, [](const Node* step) { return is_outer_write(*step); });
    if (write != steps.end()) {
      found.push_back(always_runs(**write, *branches.at(node->id)));
    }
  }
}

}  // namespace graphmill::traps
