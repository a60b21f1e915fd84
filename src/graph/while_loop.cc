#include "graph/while_loop.h"

#include <utility>

#include "graph/explain.h"
#include "graph/formula.h"
#include "graph/graph_state.h"
#include "graph/op_def.h"

namespace graphmill {
namespace {

// Exactly these inputs: nothing is captured.
const Node& make_exact(const std::string& type, Outputs inputs, Attrs attrs = {},
                       std::vector<const Node*> control_inputs = {}) {
  Building& building = Building::current();
  return building.graph.add_node({.type = type,
                                  .name = building.graph.unique_name(building.scope.name_prefix + type),
                                  .inputs = std::move(inputs),
                                  .control_inputs = std::move(control_inputs),
                                  .attrs = std::move(attrs),
                                  .device = building.scope.device,
                                  .trace = building.scope.trace});
}

bool fits(const Shape& shape, const Shape& invariant) {
  return !invariant.has_rank() || merge_shapes(shape, invariant) == shape;
}

const Node* consumer_with_role(Output output, OpRole role) {
  for (const Node* consumer : output.node->graph->consumers(output)) {
    bool is_branch = role == OpRole::kSwitch && has_role(*consumer, role) && !is_body(consumer->outputs[1].context);
    if (has_role(*consumer, role) && !is_branch) {
      return consumer;
    }
  }
  return nullptr;
}

}  // namespace

WhileLoop::WhileLoop(int64_t parallel_iterations)
    : graph_(Building::current().graph), parallel_iterations_(parallel_iterations) {
  const BuildScope& scope = Building::current().scope;
  frame_ = FlowBuilder(graph_).loop(scope.context, graph_.unique_name(scope.name_prefix + "while_context"));
}

WhileLoop::WhileLoop(Graph& graph, const FlowContext* frame) : graph_(graph), frame_(frame) {}

const FlowContext* WhileLoop::body() const {
  Output condition = FlowBuilder(graph_).condition_of(frame_);
  expect(static_cast<bool>(condition), "a loop has its condition before its body");
  return graph_.branch(frame_, condition, true);
}

int WhileLoop::add_variable(Output initial, const Shape& invariant) {
  if (!fits(initial.shape(), invariant)) {
    fail(ErrorCode::kValueError, "The loop variable '", initial.name(), "' starts with shape ", initial.shape(),
         ", which does not fit its shape invariant ", invariant, ".", creation_lines(*initial.node));
  }
  Output condition = FlowBuilder(graph_).condition_of(frame_);
  BuildScope scope = Building::current().scope;
  scope.context = frame_->parent;
  if (condition) {
    scope.control_inputs.clear();
  }
  Building outside(graph_, std::move(scope));
  Attrs attrs = {{"frame_name", frame_->frame_name}, {"parallel_iterations", parallel_iterations_}};
  Output entered = make("Enter", {initial}, std::move(attrs));
  FlowBuilder(graph_).loosen_shape(entered, invariant);
  LoopVariable& variable = variables_.emplace_back(LoopVariable{make_exact("Merge", {entered, entered}).output()});
  if (condition) {
    leave_through_switch(variable);
  }
  return static_cast<int>(variables_.size()) - 1;
}

void WhileLoop::leave_through_switch(LoopVariable& variable) {
  const Node& fork = make_exact("Switch", {variable.in_condition, FlowBuilder(graph_).condition_of(frame_)});
  variable.in_body = make_exact("Identity", {fork.output(1)}).output();
  variable.result = make_exact("Exit", {fork.output(0)}).output();
}

void WhileLoop::set_condition(Output predicate) {
  expect(!variables_.empty(), "a loop has a variable before its condition");
  BuildScope scope = Building::current().scope;
  scope.context = frame_;
  scope.control_inputs.clear();
  Building inside(graph_, std::move(scope));
  if (make("LoopCond", {predicate}).info().context != frame_) {
    fail(ErrorCode::kValueError, "The condition returns '", predicate.name(), "', which was made inside a branch. ",
         "Return the result of the cond instead.", creation_lines(*predicate.node));
  }
  for (LoopVariable& variable : variables_) {
    leave_through_switch(variable);
  }
}

void WhileLoop::set_next(int number, Output next) {
  Output merge = variable(number).in_condition;
  Output initial = merge.node->inputs[0].node->inputs[0];
  std::string subject = text("The loop variable '", initial.name(), "' enters the loop as ", merge.dtype(),
                             merge.shape(), ", but after one iteration it is ", next.dtype(), next.shape());
  if (next.dtype() != merge.dtype()) {
    fail(ErrorCode::kTypeError, subject, ". The body must keep each variable's dtype.", creation_lines(*next.node));
  }
  if (!fits(next.shape(), merge.shape())) {
    fail(ErrorCode::kValueError, subject, ". To let its shape vary, give tf.while_loop shape_invariants with ",
         common_shape(next.shape(), merge.shape()), " for it, and None for each ?. If it does not vary, say so with ",
         "set_shape.", creation_lines(*next.node));
  }
  BuildScope scope = Building::current().scope;
  scope.context = body();
  scope.control_inputs.clear();
  Building inside(graph_, std::move(scope));
  if (!encloses(next.info().context, body()) && loop_of(next.info().context) == frame_) {
    fail(ErrorCode::kValueError, "The body returns '", next.name(), "', which was made inside a branch. Return the ",
         "result of the cond instead.", creation_lines(*next.node));
  }
  FlowBuilder(graph_).close_back_edge(*merge.node, make("NextIteration", {next}));
}

Output WhileLoop::result_of(const Node& merge) {
  const Node* fork = consumer_with_role(merge.output(), OpRole::kSwitch);
  if (fork == nullptr) {
    fork = &make_exact("Switch", {merge.output(), FlowBuilder(graph_).condition_of(frame_)});
  }
  const Node* exit = consumer_with_role(fork->output(0), OpRole::kExit);
  return exit != nullptr ? exit->output() : make_exact("Exit", {fork->output(0)}).output();
}

Replay::Replay(Graph& graph, const FlowContext* loop)
    : graph_(graph), loop_(loop), outer_(FlowBuilder(graph).exchange_replay(loop, this)) {}

Replay::~Replay() { FlowBuilder(graph_).exchange_replay(loop_, outer_); }

}  // namespace graphmill
