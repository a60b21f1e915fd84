// Builds an optimizer's update nodes, in the current `Building`. A variable is a reference or a resource handle.
#pragma once

#include <map>
#include <string>

#include "graph/grad_context.h"
#include "train/algorithm.h"

namespace graphmill::train {

// Hyperparameters (scalars of any numeric dtype) and the variables of powers by their names, and one trained
// variable's slots by their arguments.
using UpdateInputs = std::map<std::string, Output>;

// The node that takes one step on a variable and its slots. A sparse gradient may repeat rows.
const Node& update(const Algorithm& algorithm, Output variable, const Gradient& gradient, UpdateInputs inputs,
                   bool use_locking = false);

// The node that moves a power on by one step. It must be built to run after the step's updates.
const Node& advance_power(Output power, Output base, bool use_locking = false);

// The same sparse gradient with each row once.
Gradient sum_repeated_rows(const Gradient& gradient);

// A node that is done when all of these are.
const Node& group(const std::vector<const Node*>& nodes, std::string_view name = {});

}  // namespace graphmill::train
