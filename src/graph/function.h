// A graph of its own that nodes name in a `func` attribute, such as the body of Dataset.map.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "graph/node.h"

namespace graphmill {

struct Function {
  std::string name;
  std::shared_ptr<Graph> body;
  Outputs arguments;  // Placeholders of the body. Those for tensors that it captures from outside come last.
  Outputs results;
  std::vector<const Node*> targets;  // They run on every call, though no result depends on them.
};

}  // namespace graphmill
