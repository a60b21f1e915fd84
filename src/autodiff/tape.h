// GradientTape. A graph already holds every op in order, so a tape only notes when it was on and what it watched.
#pragma once

#include <vector>

#include "autodiff/gradients.h"

namespace graphmill::autodiff {

// The nodes whose ids are at least `begin` and less than `end`.
struct NodeSpan {
  int begin = 0;
  int end = 0;
};

struct Watch {
  Output tensor;
  int since = 0;  // The id of the first node for which it counts as watched.
};

// A node is on the tape if it lies in a span and takes a tensor that is watched or comes from the tape.
struct Tape {
  std::vector<NodeSpan> spans;  // In order.
  std::vector<Watch> watches;
};

// A variable's `/read`, and the nodes that bring a tensor into a branch or loop, are made once for all their users. So
// it does not matter whether the tape was on at the time.
bool is_shared_passage(const Node& node);

// The variables that nodes in these spans use, in order of creation.
std::vector<const Node*> variables_used(const Graph& graph, const std::vector<NodeSpan>& spans);

// Gradients through the nodes on the tape alone. An x that the tape does not know is unconnected.
Gradients taped_gradients(const Tape& tape, const Outputs& ys, const Outputs& xs, Options options);

}  // namespace graphmill::autodiff
