#include "train/minimize.h"

#include <algorithm>

#include "autodiff/gradients.h"
#include "base/error.h"
#include "graph/graph.h"
#include "train/update.h"

namespace graphmill::train {
namespace {

using Nodes = std::vector<const Node*>;

Output add_variable(const std::string& name, Output initial_value, Nodes& initializers) {
  const Variable variable = make_variable(name, initial_value);
  initializers.push_back(variable.initializer);
  return variable.ref;
}

UpdateInputs make_shared_inputs(const Algorithm& algorithm, const std::map<std::string, double>& hyperparameters,
                                DType dtype, Nodes& initializers) {
  UpdateInputs inputs;
  for (const auto& [name, value] : hyperparameters) {
    inputs[name] = scalar(dtype, value);
  }
  for (const Power& power : algorithm.powers) {
    if (!inputs.contains(power.base)) {
      fail(ErrorCode::kValueError, algorithm.name, " needs a value for '", power.base, "'.");
    }
    inputs[power.name] = add_variable(power.name, inputs[power.base], initializers);
  }
  return inputs;
}

void add_slots(const Algorithm& algorithm, const Variable& variable, UpdateInputs& inputs, Nodes& initializers) {
  // The initial value's shape is there before the variable has been initialised.
  const Output shape = shape_of(variable.initializer->inputs[1]);
  for (const Slot& slot : algorithm.slots) {
    const Output filled = make("Fill", {shape, scalar(variable.ref.dtype(), slot.initial_value)});
    inputs[slot.argument] = add_variable(text(variable.ref.node->name, "/", algorithm.name), filled, initializers);
  }
}

const Node& finish_step(const Algorithm& algorithm, const UpdateInputs& inputs, const Nodes& updates,
                        bool use_locking) {
  BuildScope scope = Building::current().scope;
  scope.control_inputs.push_back(&group(updates));
  const Building after_updates(Building::current().graph, scope);
  Nodes advances;
  for (const Power& power : algorithm.powers) {
    advances.push_back(&advance_power(inputs.at(power.name), inputs.at(power.base), use_locking));
  }
  return group(advances, algorithm.name);
}

}  // namespace

Variable make_variable(const std::string& name, Output initial_value) {
  const Output ref = make("VariableV2", {}, {{"shape", initial_value.shape()}, {"dtype", initial_value.dtype()}}, name);
  return {.ref = ref, .initializer = &make_node("Assign", {ref, initial_value}, {}, name + "/Assign")};
}

Training minimize(Output loss, const std::vector<Variable>& variables, const Algorithm& algorithm,
                  const std::map<std::string, double>& hyperparameters, bool use_locking) {
  Outputs refs;
  Nodes initializers;
  for (const Variable& variable : variables) {
    refs.push_back(variable.ref);
    initializers.push_back(variable.initializer);
  }
  const Gradients gradients = autodiff::gradients({loss}, refs);
  if (std::ranges::none_of(gradients, [](const Gradient& gradient) { return static_cast<bool>(gradient); })) {
    fail(ErrorCode::kValueError, "No gradient flows from '", loss.name(), "' to any of the variables.");
  }

  UpdateInputs inputs = make_shared_inputs(algorithm, hyperparameters, loss.dtype(), initializers);
  Nodes updates;
  for (size_t i = 0; i < variables.size(); ++i) {
    if (gradients[i]) {
      add_slots(algorithm, variables[i], inputs, initializers);
      updates.push_back(&update(algorithm, refs[i], gradients[i], inputs, use_locking));
    }
  }
  return {.initializer = &group(initializers, "init"), .step = &finish_step(algorithm, inputs, updates, use_locking)};
}

}  // namespace graphmill::train
