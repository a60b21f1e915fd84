#include "traps/stale_losses.h"

#include <algorithm>
#include <ranges>

#include "graph/flow_context.h"
#include "graph/graph.h"
#include "graph/op_def.h"

namespace graphmill::traps {
namespace {

// How far from an update to look for its gradient, past clipping and the like.
constexpr int kMostNodesSearched = 256;

// An optimizer's step from outside the loop, for which the body waits.
const Node* outer_step(const BuiltLoop& loop) {
  for (const Node* node : loop.nodes) {
    // A control edge enters a loop as a constant that waits for its source.
    const Node* token = is_invariant_enter(*node) ? node->inputs[0].node : nullptr;
    if (token == nullptr || token->type != "Const" ||
        !token->name.substr(token->name.rfind('/') + 1).starts_with("control")) {
      continue;
    }
    const Nodes steps = ancestors(token->control_inputs, [](const Node& source) {
      return source.type == "NoOp" || written_variable(source) != nullptr;
    });
    if (std::ranges::any_of(steps, [](const Node* step) { return is_optimizer_update(*step); })) {
      return steps.front();
    }
  }
  return nullptr;
}

Trap computed_once(const Node& stale, const Node& update) {
  const Place place = locate(stale);
  const std::string name = name_in_program(stale.output(), "loss");
  return {
      "stale loss", place,
      text(
          "A tf.while_loop trains '", written_variable(update)->name, "' on a value that is built outside it. A run ",
          "computes that once, so every step follows the gradient at the weights from before the loop.",
          cite("built", place), cite("trained", locate(update)),
          "\nFix: build it in the body, with all that lies between it and the variables:\n    def body(...):\n        ",
          place.code.starts_with(name + " =") ? place.code : name + " = ...")};
}

Trap runs_once(const Node& step, const BuiltLoop& loop) {
  const Place place = locate(step);
  return {"stale loss", place,
          text("This training step is built outside the tf.while_loop that waits for it, so a run takes one step ",
               "however often the loop goes round.", cite("built", place), cite("repeated", locate(*loop.nodes.back())),
               "\nFix: build the loss and the step in the body:\n    def body(...):\n        loss = ...",
               "\n        with tf.control_dependencies([", call_in_code(place, "optimizer.minimize(loss)"), "]):")};
}

}  // namespace

void StaleLosses::note_gradient(const Loss& loss, const FlowContext* home, int first_node) {
  const Node* result = loss.results.front();
  Gradient gradient{first_node, result->graph->node_count(), result, home};
  if (const FlowContext* loop = loop_of(home)) {
    const NodeSet trained = loss.trained_nodes();
    const auto is_inside = [&](const Node& node) { return encloses(loop, node.context); };
    // A loop variable's first value is meant to come from outside.
    const Nodes path = ancestors(loss.results, [&](const Node& node) {
      return trained.contains(&node) && !(is_loop_merge(node) && loop_of(node.context) == loop);
    });
    std::ranges::copy_if(path, std::back_inserter(gradient.outside), [&](const Node* node) {
      return !is_inside(*node) && !node->outputs.empty() && node->outputs[0].variable == nullptr &&
             !has_role(*node, OpRole::kEnter);
    });
  }
  gradients_.push_back(std::move(gradient));
}

const Node* StaleLosses::stale_part(const BuiltLoop& loop, const NodeSet& updated) const {
  for (const Gradient& gradient : std::views::reverse(gradients_)) {
    if (gradient.first_node < loop.nodes.front()->id) {
      break;
    }
    Nodes outside;
    std::ranges::copy_if(gradient.outside, std::back_inserter(outside),
                         [&](const Node* node) { return !encloses(loop.frame, node->context); });
    const auto is_updated = [&](Output input) { return updated.contains(input.info().variable); };
    const auto reads_updated = [&](const Node* node) { return std::ranges::any_of(node->inputs, is_updated); };
    if (encloses(loop.frame, gradient.home) && std::ranges::any_of(outside, reads_updated)) {
      return outside.front();
    }
  }
  return nullptr;
}

const Node* StaleLosses::loss_of_outer_gradient(const BuiltLoop& loop, const Nodes& updates) const {
  for (const Node* update : updates) {
    for (size_t i = 0; i < update->inputs.size(); ++i) {
      const Output given = source_of(update->inputs[i]);
      const std::string& argument = update->input_args[i]->name;
      if ((argument != "grad" && argument != "delta") || encloses(loop.frame, given.info().context)) {
        continue;
      }
      int budget = kMostNodesSearched;
      for (const Node* node : ancestors({given.node}, [&](const Node& /*node*/) { return --budget >= 0; })) {
        const auto gradient = std::ranges::upper_bound(gradients_, node->id, {}, &Gradient::end_node);
        if (gradient != gradients_.end() && gradient->first_node <= node->id) {
          return gradient->loss;
        }
      }
    }
  }
  return nullptr;
}

void StaleLosses::check(const BuiltLoop& loop, Traps& found) const {
  Nodes updates;
  NodeSet updated;
  for (const Node* node : loop.nodes) {
    if (const Node* variable = written_variable(*node)) {
      updates.push_back(node);
      updated.insert(variable);
    }
  }
  if (updates.empty()) {
    if (const Node* step = outer_step(loop)) {
      found.push_back(runs_once(*step, loop));
    }
    return;
  }
  const Node* stale = stale_part(loop, updated);
  stale = stale != nullptr ? stale : loss_of_outer_gradient(loop, updates);
  if (stale != nullptr) {
    const auto step = std::ranges::find_if(updates, [](const Node* node) { return is_optimizer_update(*node); });
    found.push_back(computed_once(*stale, step != updates.end() ? **step : *updates.front()));
  }
}

}  // namespace graphmill::traps
