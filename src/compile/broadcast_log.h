// While one lives, it lists the nodes that this thread compiles for inputs of different ranks.
#pragma once

#include <vector>

#include "graph/node.h"

namespace graphmill::compile {

struct Broadcast {
  const Node* node;
  Dims a;
  Dims b;
};

class BroadcastLog {
 public:
  BroadcastLog();
  BroadcastLog(const BroadcastLog&) = delete;
  BroadcastLog& operator=(const BroadcastLog&) = delete;
  ~BroadcastLog();

  // Adds to the innermost log, if there is one. Scalars are left out.
  static void note(const Node& node, const Dims& a, const Dims& b);

  std::vector<Broadcast> entries;

 private:
  BroadcastLog* outer_;
};

}  // namespace graphmill::compile
