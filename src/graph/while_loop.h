// Builds a loop from TensorFlow's Enter, Merge, Switch, NextIteration and Exit nodes, or adds to one that exists.
// Nodes take their names, device and trace from the current `Building`.
#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"

namespace graphmill {

struct LoopVariable {
  Output in_condition;  // Its Merge.
  Output in_body;       // These two exist once the loop has its condition.
  Output result;
};

class WhileLoop {
 public:
  // A new loop in the current context. It starts once the current control inputs have run.
  explicit WhileLoop(int64_t parallel_iterations = 10);
  WhileLoop(Graph& graph, const FlowContext* frame);

  // The contexts in which to build the condition and, after set_condition, the body.
  const FlowContext* frame() const { return frame_; }
  const FlowContext* body() const;

  // Every value of the variable must fit `invariant`. Returns its number.
  int add_variable(Output initial, const Shape& invariant);
  const LoopVariable& variable(int number) const { return variables_.at(number); }
  void set_condition(Output predicate);
  // Raises TypeError or ValueError, naming the variable, if the value has another dtype or may break the invariant.
  void set_next(int number, Output next);

  // The value after the loop of any of its variables, given by its Merge.
  Output result_of(const Node& merge);

 private:
  void leave_through_switch(LoopVariable& variable);

  Graph& graph_;
  const FlowContext* frame_;
  int64_t parallel_iterations_ = 10;
  std::vector<LoopVariable> variables_;
};

// While one lives, tensors of a finished loop can be used in the loop that runs it backwards. With a null loop, it
// serves tensors of the top level's branches instead.
class Replay {
 public:
  Replay(Graph& graph, const FlowContext* loop);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  virtual ~Replay();

  // What `forward` was in the matching iteration. If `is_token`, any float scalar that comes after it will do.
  virtual Output replay(Output forward, bool is_token) = 0;

 private:
  Graph& graph_;
  const FlowContext* loop_;
  Replay* outer_;
};

}  // namespace graphmill
