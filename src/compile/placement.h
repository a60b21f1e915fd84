// Decides which work runs on the device. It only decides speed: a run moves each tensor to wherever it is needed.
#pragma once

#include "compile/task_graph.h"

namespace graphmill::compile {

// A variable lives on the device unless it holds boxes, is a counter, or asks for the CPU.
bool lives_on_device(const Node& variable);

// Lowered work goes to the device. These stay on the host: work on strings and other boxes, what asks for the CPU, and
// arithmetic on a few integers that are there already, so that counting and branching do not wait for the device.
// Without `allows_soft_placement`, asking for any GPU but the first raises InvalidArgument.
void place_tasks(TaskGraph& graph, bool allows_soft_placement);

}  // namespace graphmill::compile
