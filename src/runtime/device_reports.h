// What a session says about its device.
#pragma once

#include <string>
#include <unordered_set>

#include "runtime/prepared_run.h"

namespace graphmill {

// A line for each variable and each op of the plan that does work, unless `listed` has it already.
std::string describe_placement(const compile::Plan& plan, bool has_device, std::unordered_set<const Node*>& listed);

// The largest of the tensors that a run wants on the device, with their lines.
std::string describe_largest_tensors(const PreparedRun& prepared, std::span<const Tensor> feeds);

}  // namespace graphmill
