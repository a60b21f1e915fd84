// What a tensor that the program tried to assign to really is.
#pragma once

#include "graph/node.h"

namespace graphmill::diagnose {

struct AssignTarget {
  const Node* loop_state = nullptr;  // The Merge of the loop variable that it is, or is a part of.
  const Node* variable = nullptr;    // The variable that the program probably meant.
};

AssignTarget find_assign_target(Output tensor);

}  // namespace graphmill::diagnose
