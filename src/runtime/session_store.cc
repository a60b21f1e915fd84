#include "runtime/variable_store.h"

namespace graphmill {

std::shared_ptr<Variable> VariableStore::variable(const Node& node) {
  std::lock_guard lock(mutex_);
  std::shared_ptr<Variable>& variable = variables_[&node];
  if (!variable) {
    variable = std::make_shared<Variable>();
  }
  return variable;
}

void VariableStore::clear() {
  std::lock_guard lock(mutex_);
  for (const auto& [node, variable] : variables_) {
    variable->replace(Tensor());
  }
  variables_.clear();
  op_states_.clear();
}

std::shared_ptr<void> VariableStore::find_or_make(const Node& node,
                                                  const std::function<std::shared_ptr<void>()>& make) {
  std::lock_guard lock(mutex_);
  std::shared_ptr<void>& state = op_states_[&node];
  if (!state) {
    state = make();
  }
  return state;
}

}  // namespace graphmill
