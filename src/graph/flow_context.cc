#include "graph/flow_context.h"

#include <algorithm>

#include "graph/explain.h"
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

std::string prefix_of(const std::string& name) { return name.substr(0, name.rfind('/') + 1); }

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

const FlowContext* FlowBuilder::branch(const FlowContext* parent, Output predicate, bool side) {
  predicate = canonical(predicate);
  std::lock_guard lock(state_.mutex);
  FlowContext context{.parent = parent, .depth = depth_of(parent) + 1, .predicate = predicate, .side = side};
  return &state_.branches.try_emplace({parent, predicate.key(), side}, context).first->second;
}

const FlowContext* FlowBuilder::loop(const FlowContext* parent, const std::string& frame_name) {
  std::lock_guard lock(state_.mutex);
  FlowContext context{.parent = parent, .depth = depth_of(parent) + 1, .frame_name = frame_name};
  return &state_.loops.try_emplace({parent, frame_name}, context).first->second;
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
  const FlowContext* joined = join(a, b->parent);
  for (const FlowContext* guard = joined; guard != nullptr; guard = guard->parent) {
    if (guard->predicate == b->predicate && guard->side == b->side) {
      return joined;
    }
  }
  return branch(joined, b->predicate, b->side);
}

void FlowBuilder::place(Node& node) {
  OpRole role = role_of(node);
  std::optional<const FlowContext*> context;
  for (Output input : node.inputs) {
    const FlowContext* own = input.info().context;
    if (!context) {
      context = own;
    } else {
      context = role == OpRole::kMerge ? common_context(*context, own) : join(*context, own);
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
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    node.outputs[i].context = role == OpRole::kSwitch ? branch(node.context, node.inputs[1], i == 1) : node.context;
  }
}

const Node& FlowBuilder::add(const std::string& type, const std::string& name, Outputs inputs, Attrs attrs) {
  std::shared_ptr<const SourceTrace> trace = inputs.back().node->trace;
  return graph_.add_node({.type = type,
                          .name = graph_.unique_name(name),
                          .inputs = std::move(inputs),
                          .attrs = std::move(attrs),
                          .trace = std::move(trace)});
}

Output FlowBuilder::capture(Output output, const FlowContext* context, const std::string& name_prefix) {
  const FlowContext* own = output.info().context;
  if (output.node->graph != &graph_ || encloses(context, own)) {
    return output;  // Adding the node that uses it says what is wrong, if anything is.
  }
  if (!encloses(loop_of(own), context)) {
    fail(ErrorCode::kValueError, "'", output.name(), "' was made inside a loop and cannot be used outside it. ",
         "Return it from the body instead.", creation_lines(*output.node));
  }
  std::pair key(context, output.key());
  {
    std::lock_guard lock(state_.mutex);
    if (auto entry = state_.captures.find(key); entry != state_.captures.end()) {
      return entry->second;
    }
  }
  Output captured = capture_one_level(capture(output, context->parent, name_prefix), context, name_prefix);
  std::lock_guard lock(state_.mutex);
  return state_.captures.try_emplace(key, captured).first->second;
}

Output FlowBuilder::capture_one_level(Output output, const FlowContext* context, const std::string& name_prefix) {
  std::string ref = output.info().is_ref ? "Ref" : "";
  if (context->is_loop()) {
    Attrs attrs = {{"frame_name", context->frame_name}, {"is_constant", true}};
    return add(ref + "Enter", name_prefix + "Enter", {output}, std::move(attrs)).output();
  }
  Output predicate = capture(context->predicate, context->parent, name_prefix);
  return add(ref + "Switch", name_prefix + "Switch", {output, predicate}).output(context->side ? 1 : 0);
}

// A node that runs exactly when the context does, for nodes without inputs to wait on.
const Node* FlowBuilder::pivot(const FlowContext* context, const std::string& name_prefix) {
  {
    std::lock_guard lock(state_.mutex);
    if (auto entry = state_.pivots.find(context); entry != state_.pivots.end()) {
      return entry->second;
    }
  }
  expect(!context->is_loop(), "a loop has a pivot from its first variable on");
  Output taken = capture(context->predicate, context, name_prefix);
  const Node* node = &add("Identity", name_prefix + (context->side ? "switch_t" : "switch_f"), {taken});
  std::lock_guard lock(state_.mutex);
  return state_.pivots.try_emplace(context, node).first->second;
}

// A control edge cannot cross into a loop, so a constant that waits for the node enters in its place.
const Node* FlowBuilder::control_source(const Node* node, const FlowContext* context, const std::string& name_prefix) {
  if (node->graph != &graph_ || loop_of(node->context) == loop_of(context)) {
    return node;
  }
  const Node& token = graph_.add_node({.type = "Const",
                                       .name = graph_.unique_name(name_prefix + "control"),
                                       .control_inputs = {node},
                                       .attrs = {{"value", Tensor::scalar(DType::kBool, 1)}, {"dtype", DType::kBool}},
                                       .trace = node->trace});
  return capture(token.output(), loop_of(context), name_prefix).node;
}

void FlowBuilder::confine(NodeSpec& spec, const FlowContext* context) {
  if (context == nullptr || spec.type == "Merge" || spec.type == "RefMerge") {
    return;
  }
  std::string name_prefix = prefix_of(spec.name);
  for (Output& input : spec.inputs) {
    input = capture(input, context, name_prefix);
  }
  for (const Node*& source : spec.control_inputs) {
    source = control_source(source, context, name_prefix);
  }
  auto is_inside = [context](Output input) { return encloses(context, input.info().context); };
  if (std::none_of(spec.inputs.begin(), spec.inputs.end(), is_inside)) {
    spec.control_inputs.push_back(pivot(context, name_prefix));
  }
}

}  // namespace graphmill
