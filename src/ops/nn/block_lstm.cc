// The LSTM of tf.contrib.rnn's block cells as single ops, for one step and for a whole sequence. The columns of the
// weights hold the input gate, the new input, the forget gate and the output gate.
#include <algorithm>

#include "ops/array/array_rules.h"
#include "ops/nn/sliding.h"

namespace graphmill::ops {
namespace {

constexpr int64_t kGates = 4;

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

bool takes_sequence(const Node& node) { return node.type.starts_with("Block"); }
int position(const Node& node, int input) { return input + (takes_sequence(node) ? 1 : 0); }
Value input_of(LowerContext& c, int input) { return c.input(position(c.node(), input)); }

// Checks all inputs, and returns the shape of a result.
Shape checked_shape(const ShapeContext& c) {
  bool is_sequence = takes_sequence(c.node());
  auto at = [&c](int input) { return position(c.node(), input); };
  auto require = [&c](int i, const Shape& wanted) {
    return require_compatible(c.input(i), wanted, text(c.input_name(i), " does not fit the other inputs"));
  };
  Shape x = c.require_rank(at(kX), is_sequence ? 3 : 2);
  Shape state = require(at(kPreviousCell), {x[-2], kUnknown});
  state = require(at(kPreviousOutput), state);
  int64_t columns = multiply_extents(kGates, state[1]);
  require(at(kWeights), {add_extents(x[-1], state[1]), columns});
  require(at(kBias), {columns});
  for (int peephole : {kInputPeephole, kForgetPeephole, kOutputPeephole}) {
    require(at(peephole), {state[1]});
  }
  Shape result = is_sequence ? joined_shapes({x[0]}, state) : state;
  for (int i = at(kFirstSaved); i < c.input_count(); ++i) {
    require(i, result);
  }
  if (is_sequence) {
    c.require_rank(0, 0);
  }
  return result;
}

void forward_shape(ShapeContext& c) {
  Shape result = checked_shape(c);
  for (int i = 0; i < c.output_count(); ++i) {
    c.output(i) = result;
  }
}

Value seen_through(LowerContext& c, Value sum, Value cell, Input peephole) {
  return c.attr("use_peephole").as_bool() ? sum + cell * input_of(c, peephole) : sum;
}

Values step_forward(LowerContext& c, Value products, Value previous_cell) {
  int64_t units = previous_cell.dim(1);
  Value sums = products + input_of(c, kBias);
  auto part = [&](int64_t gate) { return slice_axis(sums, 1, gate * units, units); };
  Value input_gate = sigmoid(seen_through(c, part(0), previous_cell, kInputPeephole));
  Value new_input = tanh(part(1));
  Value forget_gate =
      sigmoid(seen_through(c, part(2) + c.attr("forget_bias").as_float(), previous_cell, kForgetPeephole));
  Value cell = input_gate * new_input + forget_gate * previous_cell;
  if (double limit = c.attr("cell_clip").as_float(); limit > 0) {
    cell = maximum(minimum(cell, limit), -limit);
  }
  Value output_gate = sigmoid(seen_through(c, part(3), cell, kOutputPeephole));
  Value squashed = tanh(cell);
  return {input_gate, cell, forget_gate, output_gate, new_input, squashed, output_gate * squashed};
}

// Returns the gradients of the previous cell, of the gates' sums, and of the three peepholes. As in TensorFlow, it
// takes no notice of cell_clip.
Values step_backward(LowerContext& c, const Values& saved, Value previous_cell, Value by_cell, Value by_output) {
  auto slope = [&](Saved gate) { return saved[gate] * (1 - saved[gate]); };
  auto tanh_slope = [&](Saved result) { return 1 - saved[result] * saved[result]; };
  Value by_output_gate = slope(kOutputGate) * by_output * saved[kSquashedCell];
  by_cell = seen_through(c, tanh_slope(kSquashedCell) * by_output * saved[kOutputGate] + by_cell, by_output_gate,
                         kOutputPeephole);
  Value by_new_input = tanh_slope(kNewInput) * by_cell * saved[kInputGate];
  Value by_forget_gate = slope(kForgetGate) * by_cell * previous_cell;
  Value by_input_gate = slope(kInputGate) * by_cell * saved[kNewInput];
  Value by_previous = seen_through(c, by_cell * saved[kForgetGate], by_input_gate, kInputPeephole);
  auto by_peephole = [&c](Value by_gate, Value cell) {
    return c.attr("use_peephole").as_bool() ? sum(by_gate * cell, {0}) : zeros_of(cell, {cell.dim(1)});
  };
  return {seen_through(c, by_previous, by_forget_gate, kForgetPeephole),
          ir::concat({by_input_gate, by_new_input, by_forget_gate, by_output_gate}, 1),
          by_peephole(by_input_gate, previous_cell), by_peephole(by_forget_gate, previous_cell),
          by_peephole(by_output_gate, saved[kCell])};
}

Values lower_cell(LowerContext& c) {
  Value products = matmul(ir::concat({c.input(kX), c.input(kPreviousOutput)}, 1), c.input(kWeights));
  return step_forward(c, products, c.input(kPreviousCell));
}

Values lower_cell_gradient(LowerContext& c) {
  int last = c.input_count() - 1;
  return step_backward(c, c.inputs(kFirstSaved, kOutput), c.input(kPreviousCell), c.input(last - 1), c.input(last));
}

Gradients cell_gradient(GradContext& c) {
  Outputs inputs = c.node().inputs;
  for (int saved = 0; saved < kOutput; ++saved) {
    inputs.push_back(c.output(saved));
  }
  inputs.insert(inputs.end(), {c.grad(kCell), c.grad(kOutput)});
  const Node& by = make_node("LSTMBlockCellGrad", std::move(inputs), attrs_of(c.node(), {"use_peephole"}));
  Output by_sums = by.output(1);
  Output by_both = make("MatMul", {by_sums, c.input(kWeights)}, {{"transpose_b", true}});
  Output widths = extents_vector({extent_of(c.input(kX), 1), extent_of(c.input(kPreviousOutput), 1)});
  const Node& by_each = make_node("SplitV", {by_both, widths, int_scalar(1)}, {{"num_split", 2}});
  Output both = concat({c.input(kX), c.input(kPreviousOutput)}, 1);
  return {by_each.output(0), by.output(0), by_each.output(1), make("MatMul", {both, by_sums}, {{"transpose_a", true}}),
          by.output(2),      by.output(3), by.output(4),      sum(by_sums, Dims{0})};
}

// A sequence is unrolled. What concerns x alone is one product for all steps.
class Sequence {
 public:
  explicit Sequence(LowerContext& c) : x_(input_of(c, kX)), weights_(input_of(c, kWeights)), length_(c.int_scalar(0)) {
    if (length_ < 0 || length_ > x_.dim(0)) {
      invalid("seq_len_max is ", length_, ", but x has ", x_.dim(0), " steps.");
    }
  }

  int64_t length() const { return length_; }
  Value input_weights() const { return slice_axis(weights_, 0, 0, x_.dim(2)); }
  Value output_weights() const { return slice_axis(weights_, 0, x_.dim(2), weights_.dim(0) - x_.dim(2)); }
  static Value at(Value all, int64_t step) { return reshape(slice_axis(all, 0, step, 1), dims_from(all.dims(), 1)); }
  static Value as_rows(Value all) { return reshape(all, {all.dim(0) * all.dim(1), all.dim(2)}); }

  // The steps past seq_len_max are zeros.
  Value stacked(Values steps, int64_t width) const {
    steps.push_back(zeros_of(x_, {(x_.dim(0) - std::ssize(steps)) * x_.dim(1), width}));
    return reshape(ir::concat(steps, 0), {x_.dim(0), x_.dim(1), width});
  }

 private:
  Value x_;
  Value weights_;
  int64_t length_;
};

Values lower_sequence(LowerContext& c) {
  Sequence sequence(c);
  Value x = input_of(c, kX);
  Value cell = input_of(c, kPreviousCell);
  Value output = input_of(c, kPreviousOutput);
  Value from_inputs =
      reshape(matmul(Sequence::as_rows(x), sequence.input_weights()), {x.dim(0), x.dim(1), kGates * cell.dim(1)});
  std::vector<Values> histories(kOutput + 1);
  for (int64_t step = 0; step < sequence.length(); ++step) {
    Values saved = step_forward(c, Sequence::at(from_inputs, step) + matmul(output, sequence.output_weights()), cell);
    cell = saved[kCell];
    output = saved[kOutput];
    for (size_t i = 0; i < saved.size(); ++i) {
      histories[i].push_back(saved[i]);
    }
  }
  Values results;
  for (const Values& history : histories) {
    results.push_back(sequence.stacked(history, cell.dim(1)));
  }
  return results;
}

Values lower_sequence_gradient(LowerContext& c) {
  Sequence sequence(c);
  Value x = input_of(c, kX);
  int64_t units = input_of(c, kPreviousCell).dim(1);
  auto before = [&c](int64_t step, Input first, int saved) {
    return step == 0 ? input_of(c, first) : Sequence::at(input_of(c, kFirstSaved + saved), step - 1);
  };
  Value by_cell = full_like(input_of(c, kPreviousCell), 0);
  Value by_output = by_cell;
  Values by_peepholes(3, zeros_of(x, {units}));
  Values by_sums(sequence.length());
  Values previous_outputs(sequence.length());
  for (int64_t step = sequence.length() - 1; step >= 0; --step) {
    Values now;  // What was saved, and then the gradients of the cell and the output.
    for (int i = position(c.node(), kFirstSaved); i < c.input_count(); ++i) {
      now.push_back(Sequence::at(c.input(i), step));
    }
    Values by = step_backward(c, now, before(step, kPreviousCell, kCell), by_cell + now[kOutput + 1],
                              by_output + now[kOutput + 2]);
    by_cell = by[0];
    by_sums[step] = by[1];
    by_output = matmul(by[1], transpose(sequence.output_weights(), {1, 0}));
    previous_outputs[step] = before(step, kPreviousOutput, kOutput);
    for (size_t i = 0; i < by_peepholes.size(); ++i) {
      by_peepholes[i] = by_peepholes[i] + by[2 + i];
    }
  }
  Value by_all_sums = Sequence::as_rows(sequence.stacked(by_sums, kGates * units));
  Value both = Sequence::as_rows(ir::concat({x, sequence.stacked(previous_outputs, units)}, 2));
  return {reshape(matmul(by_all_sums, transpose(sequence.input_weights(), {1, 0})), x.dims()),
          by_cell,
          by_output,
          matmul(transpose(both, {1, 0}), by_all_sums),
          by_peepholes[0],
          by_peepholes[1],
          by_peepholes[2],
          sum(by_all_sums, {0})};
}

Gradients sequence_gradient(GradContext& c) {
  Outputs inputs = c.node().inputs;
  std::ranges::copy(c.node().all_outputs(), std::back_inserter(inputs));
  inputs.insert(inputs.end(), {c.grad(kCell), c.grad(kOutput)});
  Gradients gradients(1);
  std::ranges::copy(make_node("BlockLSTMGrad", std::move(inputs), attrs_of(c.node(), {"use_peephole"})).all_outputs(),
                    std::back_inserter(gradients));
  return gradients;
}

void add_ops(OpRegistry& ops) {
  const std::string inputs = "x: T, cs_prev: T, h_prev: T, w: T, wci: T, wcf: T, wco: T, b: T";
  const std::string saved = "i: T, cs: T, f: T, o: T, ci: T, co: T";
  const std::string forward = inputs +
                              "; forget_bias: float = 1, cell_clip: float = 3, use_peephole: bool = false) -> (" +
                              saved + ", h: T) where T: floating";
  const std::string backward = ", cs_grad: T, h_grad: T; use_peephole: bool) -> (";
  const std::string peepholes = "wci_grad: T, wcf_grad: T, wco_grad: T";
  ops.add({.name = "LSTMBlockCell",
           .schema = "(" + forward,
           .shape = forward_shape,
           .gradient = cell_gradient,
           .lower = lower_cell});
  ops.add({
      .name = "LSTMBlockCellGrad",
      .schema =
          text("(", inputs, ", ", saved, backward, "cs_prev_grad: T, dicfo: T, ", peepholes, ") where T: floating"),
      .shape =
          [](ShapeContext& c) {
            Shape state = c.output(0) = checked_shape(c);
            c.output(1) = {state[0], multiply_extents(kGates, state[1])};
            c.output(2) = c.output(3) = c.output(4) = {state[1]};
          },
      .lower = lower_cell_gradient,
  });
  ops.add({
      .name = "BlockLSTM",
      .schema = "(seq_len_max: static int64, " + forward,
      .shape = forward_shape,
      .gradient = sequence_gradient,
      .lower = lower_sequence,
  });
  ops.add({
      .name = "BlockLSTMGrad",
      .schema =
          text("(seq_len_max: static int64, ", inputs, ", ", saved, ", h: T", backward,
               "x_grad: T, cs_prev_grad: T, h_prev_grad: T, w_grad: T, ", peepholes, ", b_grad: T) where T: floating"),
      .shape =
          [](ShapeContext& c) {
            checked_shape(c);
            for (int i = 0; i < c.output_count(); ++i) {
              c.output(i) = c.input(i + 1);
            }
          },
      .lower = lower_sequence_gradient,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
