// The checks that need no memory of their own. Each adds what it finds to `found`.
#pragma once

#include <functional>
#include <unordered_map>

#include "traps/stale_averages.h"
#include "traps/walks.h"

namespace graphmill::traps {

// A loop that has just been built.
struct BuiltLoop {
  const FlowContext* frame = nullptr;
  Nodes nodes;  // Those within it at any depth, and its Enters, in order of creation.
};

// A loss whose gradient has just been built.
struct Loss {
  Loss(const Outputs& ys, const Nodes& variables);
  // The nodes from which a gradient can reach the variables.
  NodeSet trained_nodes() const;

  Nodes results;
  Nodes variables;
  Nodes nodes;  // What it depends on, nearest first, but for what is older than every variable.
};

bool passes_gradients(const Node& node);

// dropped_writes.cc
void check_dropped_writes(const BuiltLoop& loop, Traps& found);
// The writes in a run's branches that the run leaves out. `planned` is in order of creation.
Nodes writes_left_out(const Nodes& planned);
void check_write_in_branch(const Node& write, const Nodes& update_ops, Traps& found);

// outer_writes.cc. `wanted` are the nodes that the run fetches or has as targets.
void check_outer_writes(const Nodes& planned, const Nodes& wanted, Traps& found);

// stale_elements.cc
void check_stale_element(const BuiltLoop& loop, Traps& found);

// opaque_terms.cc
void check_opaque_terms(const Loss& loss, Traps& found);

// broadcasts.cc
bool is_column_and_vector(const Dims& a, const Dims& b);
void check_broadcast(const Node& node, const Dims& a, const Dims& b, Traps& found);

// classes.cc. `activation` is the op that the loss applies itself: "Softmax" or "Sigmoid".
void check_logits(Output logits, const std::string& activation, const SourceTrace* call, Traps& found);
void check_single_class(const Node& node, const Loss& loss, Traps& found);
void check_accuracy(const Node& node, Traps& found);

// batch_norm.cc
struct FlaggedRun {
  const Nodes& planned;
  std::unordered_map<int64_t, bool> fed_flags;  // By Output::key.
  std::function<Nodes()> update_ops;
};
// Those that a training step leaves behind.
std::optional<StaleAverages> find_stale_averages(const FlaggedRun& run, const NodeSet& updated_variables);
bool normalises_by(const FlaggedRun& run, const StaleAverages& averages);

}  // namespace graphmill::traps
