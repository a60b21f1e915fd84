#pragma once

#include <vector>

#include "graph/node.h"

namespace graphmill {

// What a run is given and what it must compute.
struct Signature {
  Outputs feeds;
  Outputs fetches;
  std::vector<const Node*> targets;
};

namespace compile {

// The nodes that a run needs, in order of creation. The cost follows their number, not the graph's.
std::vector<const Node*> prune(const Signature& signature);

}  // namespace compile
}  // namespace graphmill
