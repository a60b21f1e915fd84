// Brings tensors and control edges into the branch or loop in which a new node is built.
#include <algorithm>

#include "graph/explain.h"
#include "graph/graph_state.h"
#include "graph/op_def.h"
#include "graph/while_loop.h"

namespace graphmill {
namespace {

std::string prefix_of(const std::string& name) { return name.substr(0, name.rfind('/') + 1); }

bool takes_token(const OpDef* def, size_t input) {
  return def != nullptr && input < def->signature.inputs.size() && def->signature.inputs[input].is_token;
}

}  // namespace

const Node& FlowBuilder::add(const std::string& type, const std::string& name, Outputs inputs, Attrs attrs,
                             const FlowContext* context) {
  std::shared_ptr<const SourceTrace> trace = inputs.back().node->trace;
  return graph_.add_node({.type = type,
                          .name = graph_.unique_name(name),
                          .inputs = std::move(inputs),
                          .attrs = std::move(attrs),
                          .trace = std::move(trace)},
                         context);
}

Replay* FlowBuilder::exchange_replay(const FlowContext* loop, Replay* replay) {
  std::lock_guard lock(state_.mutex);
  return std::exchange(state_.replays[loop], replay);
}

// Leaves a tensor as it is unless `context` cannot see it and a Replay can make up for that.
Output FlowBuilder::replayed(Output output, const FlowContext* context, bool is_token) {
  const FlowContext* own = output.info().context;
  if (output.node->graph != &graph_ || encloses(own, context)) {
    return output;
  }
  Replay* replay = nullptr;
  {
    std::lock_guard lock(state_.mutex);
    auto entry = state_.replays.find(loop_of(own));
    replay = entry == state_.replays.end() ? nullptr : entry->second;
  }
  Output stand_in = replay == nullptr ? output : replay->replay(output, is_token);
  // What stands in for an inner loop's tensor may belong to the loop around that one.
  return stand_in == output ? output : replayed(stand_in, context, is_token);
}

Output FlowBuilder::capture(Output output, const FlowContext* context, const std::string& name_prefix) {
  output = replayed(output, context, /*is_token=*/false);
  const FlowContext* own = output.info().context;
  if (output.node->graph != &graph_ || encloses(context, own)) {
    return output;  // Adding the node that uses it says what is wrong, if anything is.
  }
  require_visible(*output.node, own, context);
  if (is_body(context)) {
    return capture(output, context->parent, name_prefix);  // The pivot keeps its users from running once too often.
  }
  std::pair key(context, output.key());
  {
    std::lock_guard lock(state_.mutex);
    if (auto entry = state_.captures.find(key); entry != state_.captures.end()) {
      return entry->second;
    }
  }
  Output captured = capture_one_level(output, context, name_prefix);
  std::lock_guard lock(state_.mutex);
  return state_.captures.try_emplace(key, captured).first->second;
}

Output FlowBuilder::capture_one_level(Output output, const FlowContext* context, const std::string& name_prefix) {
  output = capture(output, context->parent, name_prefix);
  std::string ref = output.info().is_ref ? "Ref" : "";
  if (context->is_loop()) {
    Attrs attrs = {{"frame_name", context->frame_name}, {"is_constant", true}};
    return add(ref + "Enter", name_prefix + "Enter", {output}, std::move(attrs), context->parent).output();
  }
  const Node& fork = add(ref + "Switch", name_prefix + "Switch", {output, context->predicate}, {}, context->parent);
  return fork.output(context->side ? 1 : 0);
}

// A node that runs exactly when the context does, for nodes without inputs to wait on.
const Node* FlowBuilder::pivot(const FlowContext* context, const std::string& name_prefix) {
  {
    std::lock_guard lock(state_.mutex);
    if (auto entry = state_.pivots.find(context); entry != state_.pivots.end()) {
      return entry->second;
    }
  }
  // Only control flow that was wired by hand, or damaged in a file, fails these checks.
  if (context->is_loop() || is_body(context)) {
    fail(ErrorCode::kValueError, "'", name_prefix, "' lies in a loop that has no variable for it to wait for.");
  }
  Output taken = capture(context->predicate, context, name_prefix);
  if (taken.info().context != context) {
    fail(ErrorCode::kValueError, "the predicate '", context->predicate.name(),
         "' is not live wherever its branch starts.");
  }
  const Node* node = &add("Identity", name_prefix + (context->side ? "switch_t" : "switch_f"), {taken}, {}, context);
  std::lock_guard lock(state_.mutex);
  return state_.pivots.try_emplace(context, node).first->second;
}

// A control edge cannot cross into a loop, so a constant that waits for the node enters in its place.
const Node* FlowBuilder::control_source(const Node* node, const FlowContext* context, const std::string& name_prefix) {
  if (node->graph != &graph_ || loop_of(node->context) == loop_of(context)) {
    return node;
  }
  require_visible(*node, node->context, context);
  const Node& token = graph_.add_node({.type = "Const",
                                       .name = graph_.unique_name(name_prefix + "control"),
                                       .control_inputs = {node},
                                       .attrs = {{"value", Tensor::scalar(DType::kBool, 1)}, {"dtype", DType::kBool}},
                                       .trace = node->trace});
  return capture(token.output(), loop_of(context), name_prefix).node;
}

void FlowBuilder::require_visible(const Node& node, const FlowContext* own, const FlowContext* context) {
  if (!encloses(loop_of(own), context)) {
    fail(ErrorCode::kValueError, "'", node.name, "' was made inside a loop and cannot be used outside it. ",
         "Return it from the body instead.", creation_lines(node));
  }
}

void FlowBuilder::confine(NodeSpec& spec, const FlowContext* context) {
  if (spec.type == "Merge" || spec.type == "Exit") {
    return;
  }
  if (context == nullptr) {
    for (Output input : spec.inputs) {
      require_visible(*input.node, input.info().context, context);
    }
    for (const Node* source : spec.control_inputs) {
      require_visible(*source, source->context, context);
    }
    return;
  }
  std::string name_prefix = prefix_of(spec.name);
  const OpDef* def = OpRegistry::global().find(spec.type);
  for (size_t i = 0; i < spec.inputs.size(); ++i) {
    spec.inputs[i] = capture(replayed(spec.inputs[i], context, takes_token(def, i)), context, name_prefix);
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
