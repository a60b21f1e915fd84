// The engine's side of graphmill/op/abi.h.
#pragma once

#include "graph/op_def.h"
#include "graphmill/op/abi.h"

namespace graphmill::custom_ops {

const abi::Host& host_functions();

// Gives `def` a shape rule, a kernel and a gradient that call the library's.
void add_rules(const abi::Op& op, OpDef& def);

}  // namespace graphmill::custom_ops
