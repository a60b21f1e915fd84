// One step of the LSTM of tf.contrib.rnn's block cells. The columns of the weights hold the input gate, the new input,
// the forget gate and the output gate.
#pragma once

#include "ops/rules.h"

namespace graphmill::ops::lstm {

inline constexpr int64_t kGates = 4;

// The inputs, counted from x. A sequence's op has seq_len_max before them, and a gradient's has more after them.
enum Input : uint8_t {
  kX,
  kPreviousCell,
  kPreviousOutput,
  kWeights,
  kInputPeephole,
  kForgetPeephole,
  kOutputPeephole,
  kBias,
  kFirstSaved
};
// The outputs, which the gradient takes from kFirstSaved on.
enum Saved : uint8_t { kInputGate, kCell, kForgetGate, kOutputGate, kNewInput, kSquashedCell, kOutput };

int position(const Node& node, int input);
Value input_of(LowerContext& c, int input);
// Checks all inputs, and returns the shape of a result.
Shape checked_shape(const ShapeContext& c);

// `products` are those of x and the previous output with the weights. Returns what Saved lists.
Values step_forward(LowerContext& c, Value products, Value previous_cell);
// Returns the gradients of the previous cell, of the gates' sums, and of the three peepholes. As in TensorFlow, it
// takes no notice of cell_clip.
Values step_backward(LowerContext& c, const Values& saved, Value previous_cell, Value by_cell, Value by_output);

}  // namespace graphmill::ops::lstm
