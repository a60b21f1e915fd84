#include "autodiff/backward_loop.h"

#include <algorithm>

#include "autodiff/branches.h"
#include "autodiff/gradients.h"
#include "graph/flow_context.h"
#include "graph/op_def.h"

namespace graphmill::autodiff {
namespace {

// Longer chains of invariant work are saved like anything else, which bounds the recursion.
constexpr int kLongestRecomputedChain = 32;

// Marks a loop variable that counts iterations from zero, so that a later gradient need not save it.
constexpr const char* kCounterAttr = "_counts_iterations";

// What joins a finished loop cannot wait for the caller's control inputs, which may depend on that loop's results.
BuildScope scope_before(const FlowContext* frame) {
  BuildScope scope = Building::current().scope;
  scope.context = frame->parent;
  scope.control_inputs.clear();
  return scope;
}

const Node& make_array(Output size, DType dtype, bool can_grow) {
  return make_node("TensorArrayV3", {size},
                   {{"dtype", dtype}, {"dynamic_size", can_grow}, {"clear_after_read", false}});
}

Output concat_array(Output handle, Output flow, DType dtype, const Shape& row_shape) {
  return make("TensorArrayConcatV3", {handle, flow}, {{"dtype", dtype}, {"element_shape_except0", row_shape}});
}

// A loop's own Switch counts as a source, so that a loop variable is saved in the body.
bool only_passes_on(const Node& node) {
  if (has_role(node, OpRole::kSwitch)) {
    return !is_body(node.outputs[1].context);
  }
  return has_role(node, OpRole::kIdentity) && node.inputs[0].info().variable == node.outputs[0].variable;
}

Output without_aliases(Output forward) {
  while (only_passes_on(*forward.node)) {
    forward = forward.node->inputs[0];
  }
  return forward;
}

Shape without_first(const Shape& shape) {
  return shape.rank() < 1 ? Shape::unknown() : Shape(Dims(shape.dims().begin() + 1, shape.dims().end()));
}

bool is_written_in(Output handle) {
  std::vector<const Node*> users = handle.node->graph->consumers(handle);
  return std::any_of(users.begin(), users.end(), [](const Node* user) {
    auto writes = [](const ArgDef* arg) { return arg->access == VariableAccess::kWrites; };
    bool passes_it_on = !user->outputs.empty() && user->outputs[0].variable != nullptr;
    return passes_it_on || std::any_of(user->input_args.begin(), user->input_args.end(), writes);
  });
}

}  // namespace

BackwardLoop::BackwardLoop(const FlowContext* forward_frame, Mirror mirror)
    : Replay(Building::current().graph, forward_frame),
      graph_(Building::current().graph),
      mirror_(std::move(mirror)),
      forward_(graph_, forward_frame),
      outside_(Building::current().scope.context) {
  {
    Building before(graph_, scope_before(forward_frame));
    int counter = forward_.add_variable(int_scalar(0), Shape());
    counter_ = forward_.variable(counter).in_body;
    count_ = forward_.variable(counter).result;
    graph_.annotate(*forward_.variable(counter).in_condition.node, kCounterAttr, true);
    Within body(forward_.body());
    forward_.set_next(counter, counter_ + 1);
  }
  int index = backward_.add_variable(count_ - 1, Shape());
  {
    Within condition(backward_.frame());
    backward_.set_condition(backward_.variable(index).in_condition >= 0);
  }
  index_ = backward_.variable(index).in_body;
  Within body(backward_.body());
  backward_.set_next(index, index_ - 1);
}

const Node* BackwardLoop::invariant_source(Output forward) {
  const Node* node = forward.node;
  while ((has_role(*node, OpRole::kIdentity) || node->type == "ReadVariableOp") &&
         node->attrs.find(kGradientTypeAttr) == nullptr) {
    node = node->inputs[0].node;
  }
  return is_invariant_enter(*node) ? node : nullptr;
}

Output BackwardLoop::replay(Output forward, bool is_token) {
  if (is_token && !is_invariant_enter(*without_aliases(forward).node)) {
    return witness(forward);
  }
  forward = without_aliases(forward);
  if (auto entry = replayed_.find(forward.key()); entry != replayed_.end()) {
    return entry->second;
  }
  Output result = translate(forward);
  return replayed_[forward.key()] = result;
}

Output BackwardLoop::translate(Output forward) {
  const Node& node = *forward.node;
  if (is_invariant_enter(node)) {
    return node.inputs[0];
  }
  if (has_role(node, OpRole::kSwitch) && node.inputs[0].node->attrs.find(kCounterAttr) != nullptr) {
    return index_;
  }
  if (is_recomputable(node, 0)) {
    return recompute(forward);
  }
  if (!has_role(node, OpRole::kShapeQuery) || node.inputs.size() != 1) {
    return restore(forward);
  }
  Output subject = without_aliases(node.inputs[0]);
  if (replayed_.contains(subject.key())) {
    return recompute(forward);
  }
  Output& answer = shape_queries_[{subject.key(), node.type, forward.dtype()}];
  if (!answer || !encloses(answer.info().context, mirror_(forward.info().context))) {
    answer = restore(forward);
    graph_.annotate(*answer.node, kHoldsShapeAttr, true);
  }
  return answer;
}

// Whether a node gives the same in every iteration, and may as well run again.
bool BackwardLoop::is_recomputable(const Node& node, int depth) {
  if (is_invariant_enter(node)) {
    return node.outputs[0].variable == nullptr || !is_written_in(node.output());
  }
  if (auto entry = is_recomputable_.find(&node); entry != is_recomputable_.end()) {
    return entry->second;
  }
  bool is_pure =
      has_role(node, OpRole::kConstant) || (node.def != nullptr && node.def->lower && !node.def->is_stateful &&
                                            !node.outputs.empty() && !node.outputs[0].is_ref);
  bool result = is_pure && depth < kLongestRecomputedChain &&
                std::all_of(node.inputs.begin(), node.inputs.end(),
                            [&](Output input) { return is_recomputable(*without_aliases(input).node, depth + 1); });
  return is_recomputable_[&node] = result;
}

Output BackwardLoop::recompute(Output forward) {
  const Node& node = *forward.node;
  Within there(mirror_(node.context));
  const Node& again = make_node(node.type, node.inputs, node.attrs);
  for (Output output : node.all_outputs()) {
    graph_.refine_shape(again.output(output.index), output.shape());
    replayed_[output.key()] = again.output(output.index);
  }
  return again.output(forward.index);
}

const BackwardLoop::Saved& BackwardLoop::save(Output forward) {
  if (auto entry = saved_.find(forward.key()); entry != saved_.end()) {
    return entry->second;
  }
  Building before(graph_, scope_before(forward_.frame()));
  const Node& array = make_array(int_scalar(0), forward.dtype(), /*can_grow=*/true);
  int flow = forward_.add_variable(array.output(1), Shape());
  Output unchanged = forward_.variable(flow).in_body;
  Within there(forward.info().context == forward_.frame() ? forward_.body() : forward.info().context);
  Output written = make("TensorArrayWriteV3", {array.output(0), counter_, forward, unchanged});
  forward_.set_next(flow, merge_out(written, forward_.body(), unchanged));
  return saved_[forward.key()] = {array.output(0), forward_.variable(flow).result};
}

Output BackwardLoop::restore(Output forward) {
  Saved saved = save(forward);
  Within there(mirror_(forward.info().context));
  Output value = make("TensorArrayReadV3", {saved.handle, index_, saved.flow}, {{"dtype", forward.dtype()}});
  graph_.refine_shape(value, forward.shape());
  return value;
}

// A result of the forward loop that waits for a token in all iterations. The compiler computes nothing for it.
Output BackwardLoop::witness(Output forward) {
  Building before(graph_, scope_before(forward_.frame()));
  int number = forward_.add_variable(scalar(DType::kFloat32, 0), Shape());
  Output unchanged = forward_.variable(number).in_body;
  Within there(forward.info().context == forward_.frame() ? forward_.body() : forward.info().context);
  Output seen = unchanged + forward;  // A later gradient follows this from an array's reads to its writes.
  graph_.refine_shape(seen, Shape());
  forward_.set_next(number, merge_out(seen, forward_.body(), unchanged));
  return forward_.variable(number).result;
}

Output BackwardLoop::all_rows_of_forward(Output forward, const Shape& row_shape) {
  Saved saved = save(without_aliases(forward));
  Within after(outside_);
  return concat_array(saved.handle, saved.flow, forward.dtype(), row_shape);
}

Output BackwardLoop::all_rows_of_backward(Output backward, const Shape& row_shape) {
  Within outside(outside_);
  const Node& array = make_array(count_, backward.dtype(), /*can_grow=*/false);
  int flow = backward_.add_variable(array.output(1), Shape());
  {
    Within body(backward_.body());
    Output before = backward_.variable(flow).in_body;
    backward_.set_next(flow, make("TensorArrayWriteV3", {array.output(0), index_, backward, before}));
  }
  return concat_array(array.output(0), backward_.variable(flow).result, backward.dtype(), row_shape);
}

Gradient BackwardLoop::sum_over_iterations(const Gradient& gradient, Output outer) {
  Within outside(outside_);
  Output zeros = zeros_like(outer);
  if (Shape row_shape = without_first(zeros.shape()); gradient.is_sparse() && row_shape.is_full()) {
    return {all_rows_of_backward(gradient.values, row_shape), all_rows_of_backward(gradient.indices, Shape()),
            shape_of(outer)};
  }
  int total = backward_.add_variable(zeros, zeros.shape());
  Within body(backward_.body());
  Output next = make("AddN", {backward_.variable(total).in_body, to_dense(gradient)});
  backward_.set_next(total, next);
  return backward_.variable(total).result;
}

}  // namespace graphmill::autodiff
