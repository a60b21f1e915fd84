// Where a node runs. Contexts follow from the Switch, Merge, Enter and Exit nodes alone, so built and imported graphs
// get them alike. A null context is the top level.
#pragma once

#include <string>

#include "graph/node.h"

namespace graphmill {

enum class OpRole;

// One side of a predicate, or the frame of a loop. A loop's body is the true side of its LoopCond.
struct FlowContext {
  const FlowContext* parent = nullptr;
  int depth = 1;
  Output predicate;  // Of a branch.
  bool side = false;
  std::string frame_name;  // Of a loop.

  bool is_loop() const { return !predicate; }
};

// Whether `inner` is `outer` or lies within it.
bool encloses(const FlowContext* outer, const FlowContext* inner);
const FlowContext* common_context(const FlowContext* a, const FlowContext* b);
// The innermost loop around a context, itself included.
const FlowContext* loop_of(const FlowContext* context);
bool is_body(const FlowContext* context);

bool has_role(const Node& node, OpRole role);
// The Enter of a tensor that is the same in every iteration.
bool is_invariant_enter(const Node& node);
// The input by which a loop's Merge takes the next iteration's value.
bool is_back_edge(Output input);
// The Merge of a loop variable. Its inputs are the Enter and the NextIteration.
bool is_loop_merge(const Node& node);

}  // namespace graphmill
