// Finds where the way from some xs to some ys lets no gradient through. It adds nothing to their graph.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "autodiff/tape.h"

namespace graphmill::diagnose {

struct GradientQuestion {
  Outputs ys;
  Outputs xs;
  Outputs stop_at;
  std::optional<autodiff::Tape> tape;
  std::function<bool(const Node&)> has_custom_rule;  // Such a node is taken to let gradients through.
};

enum class CutKind {
  kInteger,      // Its result is integers, or strings.
  kComparison,   // Its result is bools.
  kCallback,     // py_func
  kStopped,      // tf.stop_gradient, stop_gradients= or back_prop=False
  kNoGradient,   // Its rule gives this input none, as for Round.
  kAssignment,   // It writes to a variable.
  kOutsideTape,  // It was made while the tape was off.
  kShapeOnly,    // It looks at no value.
};

struct Cut {
  const Node* node = nullptr;
  Output input;  // The one that depends on an x.
  CutKind kind = CutKind::kNoGradient;
};

struct GradientFindings {
  bool is_connected = false;          // Some y depends on some x.
  bool flows = false;                 // And by a way that nothing cuts.
  std::vector<Cut> cuts;              // In order of creation.
  const Node* custom_rule = nullptr;  // The first node on a way whose rule is the user's.
};

GradientFindings find_cuts(const GradientQuestion& question);

// The ops whose results the ys take, directly or not, and their own; in order of creation.
std::vector<const Node*> sources_of(const Outputs& ys);

}  // namespace graphmill::diagnose
