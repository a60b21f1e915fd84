// What a gradient rule sees. A rule builds ordinary nodes with graph/formula.h, of TensorFlow's own op types.
#pragma once

#include <vector>

#include "graph/formula.h"

namespace graphmill {

// Nothing, a tensor, or with `indices` some rows of one (an IndexedSlices).
struct Gradient {
  Gradient() = default;
  Gradient(Output dense) : values(dense) {}  // NOLINT(google-explicit-constructor): rules return plain tensors.
  Gradient(Output values, Output indices, Output dense_shape)
      : values(values), indices(indices), dense_shape(dense_shape) {}

  explicit operator bool() const { return static_cast<bool>(values); }
  bool is_sparse() const { return static_cast<bool>(indices); }

  Output values;
  Output indices;
  Output dense_shape;
};

using Gradients = std::vector<Gradient>;

Output to_dense(const Gradient& gradient);
// Sums `gradient` over the axes along which `input` was broadcast against `other`, and gives it the input's shape.
Output unbroadcast(Output gradient, Output input, Output other);

// Marks a host op whose result is a shape that a loop saved, so that plans are specialised on it like on any shape.
inline constexpr const char* kHoldsShapeAttr = "_holds_shape";

class GradContext {
 public:
  GradContext(const Node& node, Gradients output_gradients, std::vector<bool> needed_inputs);

  const Node& node() const { return node_; }
  const AttrValue& attr(std::string_view name) const { return node_.attrs[name]; }
  int input_count() const { return static_cast<int>(node_.inputs.size()); }
  Output input(int i) const { return node_.inputs[i]; }
  Output output(int i) const { return node_.output(i); }

  Output grad(int i);  // Of an output: dense, and zeros if nothing flows into it.
  const Gradient& raw_grad(int i) const { return output_gradients_[i]; }
  // Whether anybody wants this input's gradient. A rule may skip the others to keep the graph small.
  bool needs(int i) const { return needed_inputs_[i]; }

 private:
  const Node& node_;
  Gradients output_gradients_;
  std::vector<bool> needed_inputs_;
};

}  // namespace graphmill
