// The part of a graph that lies between some xs and some ys, and the order in which to walk it backwards.
#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "autodiff/gradients.h"

namespace graphmill::autodiff {

bool carries_gradient(Output output);

// One node, or a whole loop.
struct Unit {
  const Node* node = nullptr;
  const FlowContext* loop = nullptr;
};

class Path {
 public:
  // `home` is the context in which the gradients are asked for. Loops around it are not run backwards.
  Path(const Outputs& ys, const Outputs& xs, const Options& options, const FlowContext* home);

  bool varies(Output output) const { return varying_.contains(output.key()); }
  bool is_stop(Output output) const { return stops_.contains(output.key()); }

  // The loop of the path that most closely surrounds a context, or null.
  const FlowContext* reversed_loop(const FlowContext* context) const;
  // What is directly in one of those loops, or with null outside all of them. Users come before their inputs.
  const std::vector<Unit>& backwards(const FlowContext* loop) const { return orders_.at(loop); }

 private:
  void find_nodes(const Outputs& ys, const Outputs& xs, const Options& options);
  void order_units();

  const FlowContext* home_;
  std::unordered_set<int64_t> stops_;
  std::unordered_set<int64_t> varying_;
  std::vector<const Node*> nodes_;  // Those that take a varying input and that some y depends on.
  std::unordered_map<const FlowContext*, std::vector<Unit>> orders_;
};

}  // namespace graphmill::autodiff
