// Training from C++. Everything here builds in the current `Building`.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "graph/node.h"
#include "train/algorithm.h"

namespace graphmill::train {

struct Variable {
  Output ref;  // Stands for the variable's value in formulas.
  const Node* initializer = nullptr;
};

Variable make_variable(const std::string& name, Output initial_value);

struct Training {
  const Node* initializer;  // Of the trained variables and of the optimizer's own.
  const Node* step;
};

// Variables that the loss does not depend on are left alone. algorithm.h lists the hyperparameters.
Training minimize(Output loss, const std::vector<Variable>& variables, const Algorithm& algorithm,
                  const std::map<std::string, double>& hyperparameters, bool use_locking = false);

}  // namespace graphmill::train
