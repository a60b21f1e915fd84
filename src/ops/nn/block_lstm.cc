// The LSTM of tf.contrib.rnn's block cells as single ops, for one step and for a whole sequence.
#include <algorithm>

#include "ops/array/array_rules.h"
#include "ops/nn/lstm_step.h"
#include "ops/nn/sliding.h"

namespace graphmill::ops::lstm {
namespace {

void forward_shape(ShapeContext& c) {
  Shape result = checked_shape(c);
  for (int i = 0; i < c.output_count(); ++i) {
    c.output(i) = result;
  }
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
}  // namespace graphmill::ops::lstm
