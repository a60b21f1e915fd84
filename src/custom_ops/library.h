// Loads users' libraries of ops.
#pragma once

#include <string>
#include <vector>

#include "graph/op_def.h"

namespace graphmill::custom_ops {

// Registers all of a library's ops or none, and returns them. Loading it again returns the same. A name without a slash
// is looked for on the system's library path. Raises NotFound if it cannot be loaded, which includes a library built
// for TensorFlow, AlreadyExists for a name that is taken, and InvalidArgument for a bad schema.
// `compile_flags` go into the command that rebuilds a refused library; without them that command asks Python.
std::vector<const OpDef*> load_library(const std::string& path, const std::vector<std::string>& compile_flags = {});

}  // namespace graphmill::custom_ops
