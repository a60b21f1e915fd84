#include "graph/flow_context.h"

#include <algorithm>

#include "base/error.h"
#include "graph/graph_state.h"
#include "graph/op_def.h"

namespace graphmill {
namespace {

int depth_of(const FlowContext* context) { return context == nullptr ? 0 : context->depth; }

OpRole role_of(const Node& node) { return node.def == nullptr ? OpRole::kOrdinary : node.def->role; }

// TensorFlow switches on an Identity of the predicate, which must name the same branch as the predicate itself.
Output canonical(Output predicate) {
  while (role_of(*predicate.node) == OpRole::kIdentity && predicate.node->control_inputs.empty() &&
         predicate.node->inputs[0].info().variable == nullptr) {
    predicate = predicate.node->inputs[0];
  }
  return predicate;
}

// Whether `context` has the same guard as `branch`, within their loop.
bool has_guard(const FlowContext* context, const FlowContext* branch) {
  for (; context != nullptr && !context->is_loop(); context = context->parent) {
    if (context->predicate == branch->predicate && context->side == branch->side) {
      return true;
    }
  }
  return false;
}

// Whether `b` is live whenever `a` is. Imported graphs may reach the same guards in any order.
bool implies(const FlowContext* a, const FlowContext* b) {
  while (b != nullptr && !b->is_loop() && has_guard(a, b)) {
    b = b->parent;
  }
  return b == loop_of(a);
}

// The guards that all the inputs of a Merge share.
const FlowContext* merged_context(FlowBuilder& flow, const Outputs& inputs) {
  const FlowContext* first = inputs[0].info().context;
  const FlowContext* merged = first;
  for (Output input : inputs) {
    merged = common_context(merged, input.info().context);
  }
  std::vector<const FlowContext*> shared;
  for (const FlowContext* guard = first; guard != merged && !guard->is_loop(); guard = guard->parent) {
    if (std::ranges::all_of(inputs, [guard](Output input) { return has_guard(input.info().context, guard); })) {
      shared.insert(shared.begin(), guard);
    }
  }
  for (const FlowContext* guard : shared) {
    merged = has_guard(merged, guard) ? merged : flow.branch(merged, guard->predicate, guard->side);
  }
  return merged;
}

template <class Key>
void recount_depths(std::map<Key, FlowContext>& contexts) {
  for (auto& [key, context] : contexts) {
    int depth = 0;
    for (const FlowContext* outer = &context; outer != nullptr; outer = outer->parent) {
      ++depth;
    }
    if (context.depth != depth) {  // Other threads may be reading those that stay as they are.
      context.depth = depth;
    }
  }
}

}  // namespace

const FlowContext* common_context(const FlowContext* a, const FlowContext* b) {
  while (a != b) {
    const FlowContext*& deeper = depth_of(a) > depth_of(b) ? a : b;
    deeper = deeper->parent;
  }
  return a;
}

bool encloses(const FlowContext* outer, const FlowContext* inner) { return common_context(outer, inner) == outer; }

const FlowContext* loop_of(const FlowContext* context) {
  while (context != nullptr && !context->is_loop()) {
    context = context->parent;
  }
  return context;
}

bool is_body(const FlowContext* context) {
  return context != nullptr && context->side && has_role(*context->predicate.node, OpRole::kLoopCond);
}

bool has_role(const Node& node, OpRole role) { return role_of(node) == role; }

bool is_invariant_enter(const Node& node) {
  return has_role(node, OpRole::kEnter) && node.attrs["is_constant"].as_bool();
}

bool is_back_edge(Output input) { return has_role(*input.node, OpRole::kNextIteration); }

bool is_loop_merge(const Node& node) {
  return has_role(node, OpRole::kMerge) && has_role(*node.inputs[0].node, OpRole::kEnter) &&
         !is_invariant_enter(*node.inputs[0].node);
}

const FlowContext* FlowBuilder::branch(const FlowContext* parent, Output predicate, bool side) {
  predicate = canonical(predicate);
  std::lock_guard lock(state_.mutex);
  FlowContext context{.parent = parent, .depth = depth_of(parent) + 1, .predicate = predicate, .side = side};
  return &state_.branches.try_emplace({parent, predicate.key(), side}, context).first->second;
}

// TensorFlow guards only some of a loop's Enters, so the loop lies under the guards of all of them together.
const FlowContext* FlowBuilder::loop(const FlowContext* parent, const std::string& frame_name) {
  std::lock_guard lock(state_.mutex);
  FlowContext context{.parent = parent, .depth = depth_of(parent) + 1, .frame_name = frame_name};
  FlowContext& frame = state_.loops.try_emplace({loop_of(parent), frame_name}, context).first->second;
  if (!implies(frame.parent, parent)) {
    frame.parent = join(frame.parent, parent);
    recount_depths(state_.loops);
    recount_depths(state_.branches);
  }
  return &frame;
}

// The context in which both are live: the guards of `a`, then those of `b` that it lacks.
const FlowContext* FlowBuilder::join(const FlowContext* a, const FlowContext* b) {
  if (loop_of(a) != loop_of(b)) {
    invalid("its inputs come from different loops. A tensor made inside a loop can only be used outside it by ",
            "returning it from the body.");
  }
  if (encloses(b, a)) {
    return a;
  }
  if (encloses(a, b)) {
    return b;
  }
  if (implies(b, a) && !implies(a, b)) {
    return b;
  }
  const FlowContext* joined = join(a, b->parent);
  return has_guard(joined, b) ? joined : branch(joined, b->predicate, b->side);
}

void FlowBuilder::place(Node& node) {
  OpRole role = role_of(node);
  std::optional<const FlowContext*> context;
  if (role == OpRole::kMerge) {
    context = merged_context(*this, node.inputs);
  } else {
    for (Output input : node.inputs) {
      context = context ? join(*context, input.info().context) : input.info().context;
    }
  }
  for (const Node* source : node.control_inputs) {
    context = context ? join(*context, source->context) : source->context;
  }
  node.context = context.value_or(nullptr);
  if (role == OpRole::kEnter) {
    node.context = loop(node.context, node.attrs["frame_name"].as_string());
  } else if (role == OpRole::kExit) {
    if (loop_of(node.context) == nullptr) {
      invalid("its input is not inside a loop.");
    }
    node.context = loop_of(node.context)->parent;
  } else if (node.type == "ControlTrigger") {
    node.context = loop_of(node.context);
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    node.outputs[i].context = role == OpRole::kSwitch ? branch(node.context, node.inputs[1], i == 1) : node.context;
  }
}

void FlowBuilder::note_landmarks(const Node& node) {
  if (has_role(node, OpRole::kLoopCond) && node.context != nullptr) {
    state_.conditions.try_emplace(node.context, node.output());
  } else if (is_loop_merge(node) || (has_role(node, OpRole::kIdentity) && is_body(node.context))) {
    state_.pivots.try_emplace(node.context, &node);
  }
}

Output FlowBuilder::condition_of(const FlowContext* loop) const {
  std::lock_guard lock(state_.mutex);
  auto entry = state_.conditions.find(loop);
  return entry == state_.conditions.end() ? Output() : entry->second;
}

void FlowBuilder::loosen_shape(Output entered, const Shape& invariant) {
  std::lock_guard lock(state_.mutex);
  state_.nodes[entered.node->id].outputs[entered.index].shape = invariant;
}

void FlowBuilder::close_back_edge(const Node& merge, Output next_iteration) {
  std::lock_guard lock(state_.mutex);
  state_.nodes[merge.id].inputs[1] = next_iteration;
  state_.users[next_iteration.node->id].push_back(&merge);
}

}  // namespace graphmill
