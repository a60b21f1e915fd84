#include "traps/restorations.h"

#include <algorithm>

namespace graphmill::traps {
namespace {

bool reads_checkpoint(Output value) {
  return is_any_of(*source_behind(value, {"Reshape"}).node, {"RestoreV2", "RestoreSlice", "Restore"});
}

NodeSet variables_used(const Nodes& planned, const VariableEffects& effects) {
  NodeSet used(effects.updated.begin(), effects.updated.end());
  used.insert(effects.restored.begin(), effects.restored.end());
  for (const Node* node : planned) {
    if (written_variable(*node) != nullptr ||
        is_any_of(*node, {"Identity", "ReadVariableOp", "IsVariableInitialized", "VarIsInitializedOp", "Switch",
                          "RefSwitch", "Merge"})) {
      continue;
    }
    for (Output input : node->inputs) {
      used.insert(read_variable(input));
    }
  }
  return used;
}

Trap wipes(const Nodes& variables, const SourceTrace* restore, const SourceTrace* call) {
  const Place place = locate(call);
  const Place restored = locate(restore);
  return {
      "initialised after restoring", place,
      text(
          "This initializer overwrites ", list_names(variables), ", just restored from a checkpoint.",
          cite("restored", restored), cite("initialised", place),
          "\nFix: restored variables need no initializer. If others do, initialise first and restore afterwards:\n    ",
          call_in_code(place, "sess.run(tf.global_variables_initializer())"), "\n    ",
          call_in_code(restored, "saver.restore(sess, path)"))};
}

}  // namespace

VariableEffects::VariableEffects(const Nodes& planned) {
  for (const Node* node : planned) {
    const Node* variable = written_variable(*node);
    if (variable == nullptr) {
      continue;
    }
    // Variable.load feeds the initializer. A fed tensor's node is not in the plan, unless it has other outputs.
    const bool sets = is_any_of(*node, {"Assign", "AssignVariableOp"}) && is_among(*node->inputs[1].node, planned);
    if (sets && reads_checkpoint(node->inputs[1])) {
      restored.push_back(variable);
    } else if (sets && node->name == variable->name + "/Assign") {
      initialized.push_back(variable);
    } else {
      updated.push_back(variable);
    }
  }
}

void Restorations::note_run(const Nodes& planned, const Outputs& fetches, const VariableEffects& effects,
                            const std::shared_ptr<const SourceTrace>& call, Traps& found) {
  Nodes wiped;
  std::shared_ptr<const SourceTrace> wiped_restore;
  if (!unused_.empty()) {
    const NodeSet initialized(effects.initialized.begin(), effects.initialized.end());
    const NodeSet used = variables_used(planned, effects);
    for (Restoration& restoration : unused_) {
      std::ranges::transform(fetches, std::inserter(restoration.fetched, restoration.fetched.end()), read_variable);
      restoration.fetched.erase(nullptr);
    }
    std::erase_if(unused_, [&](const Restoration& restoration) {
      // Initialising only some is how a program starts a layer or an optimizer afresh.
      if (std::ranges::all_of(restoration.variables, [&](const Node* node) { return initialized.contains(node); })) {
        wiped.insert(wiped.end(), restoration.variables.begin(), restoration.variables.end());
        wiped_restore = restoration.call;
        return true;
      }
      // People fetch one variable to learn the step, or whether the restore has worked. Who fetches more takes a copy.
      return restoration.fetched.size() > 1 ||
             std::ranges::any_of(restoration.variables, [&](const Node* node) { return used.contains(node); });
    });
  }
  if (!effects.restored.empty()) {
    unused_.push_back({effects.restored, call, {}});
    ++count_;
  }
  if (!wiped.empty()) {
    std::ranges::sort(wiped, {}, &Node::id);
    found.push_back(wipes(wiped, wiped_restore.get(), call.get()));
  }
}

}  // namespace graphmill::traps
