// Reads the strings that REGISTER_OP's Input, Output and Attr are given.
#pragma once

#include "graph/schema.h"

namespace graphmill::custom_ops {

// Each list ends with a null. Raises InvalidArgument, quoting the string at fault.
Schema registered_signature(const char* const* inputs, const char* const* outputs, const char* const* attrs);

}  // namespace graphmill::custom_ops
