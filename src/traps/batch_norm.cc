// Batch norm that trains while the updates of its moving averages never run.
#include <algorithm>

#include "graph/flow_context.h"
#include "graph/graph.h"
#include "traps/checks.h"

namespace graphmill::traps {
namespace {

// How far from an update to look for the statistics that it averages.
constexpr int kMostNodesSearched = 32;

bool measures_batch(const Node& node) {
  return is_any_of(node, {"Mean", "Sum"}) || node.type.starts_with("FusedBatchNorm");
}

std::optional<bool> value_of(Output predicate, const FlaggedRun& run) {
  for (predicate = source_of(predicate);; predicate = source_of(predicate.node->inputs[0])) {
    if (const auto fed = run.fed_flags.find(predicate.key()); fed != run.fed_flags.end()) {
      return fed->second;
    }
    if (predicate.node->type == "Const") {
      return predicate.dtype() == DType::kBool ? std::optional(predicate.info().constant.int_at(0) != 0) : std::nullopt;
    }
    if (!is_any_of(*predicate.node, {"PlaceholderWithDefault", "Squeeze"})) {
      return std::nullopt;
    }
  }
}

bool is_surely_taken(const FlowContext* context, const FlaggedRun& run) {
  for (; context != nullptr; context = context->parent) {
    if (!context->is_loop() && !is_body(context) && value_of(context->predicate, run) != context->side) {
      return false;
    }
  }
  return true;
}

// A layer that is told `training=False` in this run has nothing to update. A write in a loop's body was reported when
// the loop was built.
bool is_surely_live(const Node& write, const FlaggedRun& run) {
  return !is_body(write.context) && is_surely_taken(write.context, run);
}

// Whether the run computes the statistics that a write is to follow.
bool follows_batch_of(const Node& write, const FlaggedRun& run) {
  bool is_of_another_model = false;
  Nodes computed;
  ancestors({&write}, [&](const Node& node) {
    if (is_among(node, run.planned)) {
      computed.push_back(&node);
      return false;
    }
    is_of_another_model = is_of_another_model || measures_batch(node);
    return !is_of_another_model;
  });
  int budget = kMostNodesSearched;
  const Nodes near = ancestors(computed, [&](const Node& /*node*/) { return --budget >= 0; });
  return !is_of_another_model && std::ranges::any_of(near, [](const Node* node) { return measures_batch(*node); });
}

std::string_view layer_of(const Node& variable) {
  return std::string_view(variable.name).substr(0, variable.name.rfind('/') + 1);
}

std::string fix_for(const Node& write, const Place& step, const Nodes& update_ops) {
  const Nodes collected = ancestors(update_ops, [&](const Node& node) { return node.id >= write.id; });
  const bool is_collected = std::ranges::find(collected, &write) != collected.end();
  const std::string lead =
      is_collected ? "the updates are in UPDATE_OPS, and run only if something asks for them"
                   : "these updates are not in UPDATE_OPS. A Keras layer or model keeps its own, so ask for those";
  const std::string block = text("\n    with tf.control_dependencies(",
                                 is_collected ? "tf.get_collection(tf.GraphKeys.UPDATE_OPS)" : "model.updates", "):");
  if (loop_of(write.context) != nullptr) {
    return text(lead, ", in the loop's body:", block, "\n        return tf.identity(result)");
  }
  const bool is_one_call = step.code.find("minimize(") != std::string::npos && !call_in_code(step, "").empty();
  return text(lead, ":", block, "\n        ", is_one_call ? step.code : "train_op = optimizer.minimize(loss)");
}

}  // namespace

bool normalises_by(const FlaggedRun& run, const StaleAverages& averages) {
  const auto is_used_average = [&](Output input) {
    return std::ranges::count(averages.variables, read_variable(input)) > 0 &&
           is_surely_taken(input.info().context, run);
  };
  return std::ranges::any_of(run.planned, [&](const Node* node) {
    const bool computes =
        is_any_of(*node, {"Add", "AddV2", "Mul", "Merge"}) || node->type.starts_with("FusedBatchNorm");
    return computes && std::ranges::any_of(node->inputs, is_used_average);
  });
}

std::optional<StaleAverages> find_stale_averages(const FlaggedRun& run, const NodeSet& updated_variables) {
  // A layer whose scale and offset this run leaves alone is frozen, or is trained by another step, as in a GAN.
  std::unordered_map<std::string_view, const Node*> steps_by_layer;
  for (const Node* node : run.planned) {
    if (const Node* variable = written_variable(*node)) {
      steps_by_layer.emplace(layer_of(*variable), node);
    }
  }
  Nodes writes;
  Nodes variables;
  NodeSet seen;
  const Graph& graph = *run.planned.front()->graph;
  for (int id = 0, end = graph.node_count(); id < end; ++id) {
    const Node& write = graph.node(id);
    const Node* variable = written_variable(write);
    if (variable != nullptr && is_moving_statistic(*variable) && !updated_variables.contains(variable) &&
        steps_by_layer.contains(layer_of(*variable)) && is_surely_live(write, run) && follows_batch_of(write, run) &&
        seen.insert(variable).second) {
      writes.push_back(&write);
      variables.push_back(variable);
    }
  }
  if (writes.empty()) {
    return std::nullopt;
  }
  const Place step = locate(*steps_by_layer.at(layer_of(*variables.front())));
  const Trap trap{"batch norm", locate(*writes.front()),
                  text("batch norm has never updated ", list_names(variables),
                       ". With training=False the model will normalise by their old values, and give wrong answers.",
                       cite_each("normalised", writes), cite("trained", step),
                       "\nFix: ", fix_for(*writes.front(), step, run.update_ops()))};
  return StaleAverages{variables, trap};
}

}  // namespace graphmill::traps
