#include "autodiff/branches.h"

#include "graph/flow_context.h"
#include "graph/op_def.h"

namespace graphmill::autodiff {
namespace {

BuildScope moved_to(const FlowContext* context) {
  BuildScope scope = Building::current().scope;
  if (context != scope.context) {
    scope.control_inputs.clear();
  }
  scope.context = context;
  return scope;
}

const FlowContext* other_side(const FlowContext* branch) {
  return Building::current().graph.branch(branch->parent, branch->predicate, !branch->side);
}

Output captured(Output value, const FlowContext* context) {
  return Building::current().graph.capture(value, context, Building::current().scope.name_prefix);
}

Output merge_sides(Output taken, const FlowContext* branch, Output otherwise) {
  Outputs sides = {captured(taken, branch), captured(otherwise, other_side(branch))};
  Within outside(branch->parent);
  return make("Merge", std::move(sides));
}

Gradient leave_branch(const Gradient& gradient, const FlowContext* branch, Output input) {
  if (!gradient.is_sparse()) {
    Within not_taken(other_side(branch));
    return merge_sides(gradient.values, branch, zeros_like(input));
  }
  Within outside(branch->parent);
  Output shape = shape_of(input);
  Within not_taken(other_side(branch));
  Output no_rows =
      make("Fill", {concat({int_vector({0}), subvector(shape, 1)}, 0), scalar(gradient.values.dtype(), 0)});
  return {merge_sides(gradient.values, branch, no_rows),
          merge_sides(gradient.indices, branch, int_vector({}, gradient.indices.dtype())), shape};
}

}  // namespace

Within::Within(const FlowContext* context) : building_(Building::current().graph, moved_to(context)) {}

Gradient leave_branches(Gradient gradient, const FlowContext* from, const FlowContext* to, Output input) {
  for (; !encloses(from, to); from = from->parent) {
    gradient = leave_branch(gradient, from, input);
  }
  return gradient;
}

Output merge_out(Output value, const FlowContext* to, Output otherwise) {
  for (const FlowContext* from = value.info().context; !encloses(from, to); from = from->parent) {
    value = merge_sides(value, from, otherwise);
  }
  return value;
}

BranchExport::BranchExport(Graph& graph, const FlowContext* loop, const FlowContext* home)
    : Replay(graph, loop), home_(home), first_new_node_(graph.node_count()) {}

Output BranchExport::replay(Output forward, bool /*is_token*/) {
  const FlowContext* own = forward.info().context;
  if (forward.node->id >= first_new_node_ || encloses(home_, own)) {
    return forward;
  }
  // A variable, or whatever else only passed through a Switch, is taken from before it.
  if (has_role(*forward.node, OpRole::kSwitch)) {
    Output before = forward.node->inputs[0];
    return encloses(before.info().context, home_) ? before : replay(before, false);
  }
  const FlowContext* shared = common_context(own, home_);
  Within outside(shared);
  Output exported = merge_out(forward, shared, scalar(forward.dtype(), 0));
  forward.node->graph->refine_shape(exported, forward.shape());  // The stand-in is never used.
  return exported;
}

}  // namespace graphmill::autodiff
