#include "traps/growth.h"

#include <algorithm>
#include <utility>

#include "graph/flow_context.h"
#include "graph/graph.h"
#include "graph/op_def.h"
#include "traps/walks.h"

namespace graphmill::traps {
namespace {

constexpr size_t kRepeatsToWarn = 100;
// An op that is built once an epoch does no harm.
constexpr int64_t kMostWarmRunsPerRepeat = 5;

bool is_same_line(const SourceFrame& a, const SourceFrame& b) { return a.file == b.file && a.line == b.line; }

// A helper that many lines call is not a loop.
bool come_from_one_place(const Nodes& nodes) {
  if (std::ranges::any_of(nodes, [](const Node* node) { return node->trace == nullptr; })) {
    return false;
  }
  const std::vector<SourceFrame> last = nodes.back()->trace->frames();
  const auto is_alike = [&](const Node* node) { return std::ranges::equal(node->trace->frames(), last, is_same_line); };
  return std::cmp_greater(2 * std::ranges::count_if(nodes, is_alike), nodes.size());
}

Trap grows(const Nodes& fresh) {
  const Node& result = *fresh.back();
  const Place place = locate(result);
  std::string fix = "\n    op = ...  # Before the loop.\n    for step in ...:\n        sess.run(op, feed_dict)";
  const auto write = std::ranges::find_if(fresh, [](const Node* node) { return written_variable(*node) != nullptr; });
  if (write != fresh.end() && is_any_of(**write, {"Assign", "AssignVariableOp"})) {
    const Node& variable = *written_variable(**write);
    const std::string name = name_in_program(variable.output(), "variable");
    fix = text("\n    value = tf.placeholder(tf.", variable_dtype(variable), ")\n    update = ", name,
               ".assign(value)\n    for step in ...:\n        sess.run(update, {value: ...})");
  }
  // A gradient's nodes carry the line of the op that they differentiate.
  Nodes built;
  std::copy_if(fresh.rbegin(), fresh.rend(), std::back_inserter(built),
               [](const Node* node) { return !is_of_gradient(*node); });
  return {"growing graph", place,
          text("The graph grows on every step: this has built the same ", fresh.size() == 1 ? "op " : "ops ",
               kRepeatsToWarn, " times, and the graph now has ", result.graph->node_count(),
               ". Each copy is kept for good, and must be compiled anew.", cite_each("built", built),
               "\nFix: build the ops once, before the loop, and feed what changes:", fix,
               "\nsess.graph.finalize() before the loop makes any new op an error.")};
}

}  // namespace

size_t Growth::fingerprint(const Nodes& fresh) const {
  constexpr size_t kMultiplier = 0x9E3779B97F4A7C15;
  size_t hash = 0;
  const auto mix = [&](size_t part) { hash = (hash + part + 1) * kMultiplier; };
  // What the step before has made is as new as the rest, as in x = x + 1.
  const auto mix_source = [&](const Node* source) {
    const bool is_lasting = source->id < first_node_of_last_plan_ || has_role(*source, OpRole::kVariable);
    mix(is_lasting ? source->id + 1 : 0);
  };
  for (const Node* node : fresh) {
    mix(std::hash<std::string>()(node->type));
    for (Output input : node->inputs) {
      mix_source(input.node);
    }
    std::ranges::for_each(node->control_inputs, mix_source);
  }
  return hash;
}

void Growth::note_plan(const Nodes& planned, int64_t warm_runs, Traps& found) {
  warm_runs_ += warm_runs;
  const Nodes fresh(std::ranges::lower_bound(planned, first_fresh_node_, {}, &Node::id), planned.end());
  if (fresh.empty()) {
    return;
  }
  Series& series = series_[fingerprint(fresh)];
  first_node_of_last_plan_ = std::exchange(first_fresh_node_, fresh.back()->graph->node_count());
  if (series.is_judged) {
    return;
  }
  if (series.results.empty()) {
    series.warm_runs_at_start = warm_runs_;
  }
  series.results.push_back(fresh.back());
  if (series.results.size() < kRepeatsToWarn) {
    return;
  }
  const Nodes results = std::exchange(series.results, {});
  series.is_judged =
      std::cmp_less_equal(warm_runs_ - series.warm_runs_at_start, kMostWarmRunsPerRepeat * kRepeatsToWarn);
  if (series.is_judged && come_from_one_place(results)) {
    found.push_back(grows(fresh));
  }
}

}  // namespace graphmill::traps
