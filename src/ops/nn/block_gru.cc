// One step of tf.contrib.rnn's block GRU as a single op. The columns of w_ru hold the reset and the update gate.
#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

// The gradient takes the same inputs, and then those from kReset on.
enum Input : uint8_t {
  kX,
  kPrevious,
  kGateWeights,
  kCandidateWeights,
  kGateBias,
  kCandidateBias,
  kReset,
  kUpdate,
  kCandidate,
  kByOutput
};

// Checks all inputs, and returns the shape of the state.
Shape checked_shape(const ShapeContext& c) {
  auto require = [&c](int i, const Shape& wanted) {
    return require_compatible(c.input(i), wanted, text(c.input_name(i), " does not fit the other inputs"));
  };
  Shape x = c.require_rank(kX, 2);
  Shape state = require(kPrevious, {x[0], kUnknown});
  int64_t rows = add_extents(x[1], state[1]);
  require(kGateWeights, {rows, multiply_extents(2, state[1])});
  require(kCandidateWeights, {rows, state[1]});
  require(kGateBias, {multiply_extents(2, state[1])});
  require(kCandidateBias, {state[1]});
  for (int i = kReset; i < c.input_count(); ++i) {
    require(i, state);
  }
  return state;
}

Values lower_cell(LowerContext& c) {
  Value x = c.input(kX);
  Value previous = c.input(kPrevious);
  int64_t units = previous.dim(1);
  Value gates = sigmoid(matmul(ir::concat({x, previous}, 1), c.input(kGateWeights)) + c.input(kGateBias));
  Value reset = slice_axis(gates, 1, 0, units);
  Value update = slice_axis(gates, 1, units, units);
  Value candidate =
      tanh(matmul(ir::concat({x, previous * reset}, 1), c.input(kCandidateWeights)) + c.input(kCandidateBias));
  return {reset, update, candidate, update * (previous - candidate) + candidate};
}

Values lower_cell_gradient(LowerContext& c) {
  Value previous = c.input(kPrevious);
  Value reset = c.input(kReset);
  Value update = c.input(kUpdate);
  Value candidate = c.input(kCandidate);
  Value by_output = c.input(kByOutput);
  int64_t width = c.input(kX).dim(1);
  auto of_x = [width](Value both) { return slice_axis(both, 1, 0, width); };
  auto of_state = [&](Value both) { return slice_axis(both, 1, width, previous.dim(1)); };

  Value by_candidate = by_output * (1 - update) * (1 - candidate * candidate);
  Value through_candidate = matmul(by_candidate, transpose(c.input(kCandidateWeights), {1, 0}));
  Value by_reset = of_state(through_candidate) * previous * reset * (1 - reset);
  Value by_gates = ir::concat({by_reset, by_output * (previous - candidate) * update * (1 - update)}, 1);
  Value through_gates = matmul(by_gates, transpose(c.input(kGateWeights), {1, 0}));
  return {of_x(through_gates) + of_x(through_candidate),
          of_state(through_gates) + of_state(through_candidate) * reset + by_output * update, by_candidate, by_gates};
}

Gradients cell_gradient(GradContext& c) {
  Outputs inputs = c.node().inputs;
  inputs.insert(inputs.end(), {c.output(0), c.output(1), c.output(2), c.grad(3)});
  const Node& by = make_node("GRUBlockCellGrad", std::move(inputs));
  auto by_weights = [&c](Output state, Output by_sums) {
    return make("MatMul", {concat({c.input(kX), state}, 1), by_sums}, {{"transpose_a", true}});
  };
  return {by.output(0),
          by.output(1),
          by_weights(c.input(kPrevious), by.output(3)),
          by_weights(c.input(kPrevious) * c.output(0), by.output(2)),
          sum(by.output(3), Dims{0}),
          sum(by.output(2), Dims{0})};
}

void add_ops(OpRegistry& ops) {
  const std::string inputs = "(x: T, h_prev: T, w_ru: T, w_c: T, b_ru: T, b_c: T";
  ops.add({
      .name = "GRUBlockCell",
      .schema = inputs + ") -> (r: T, u: T, c: T, h: T) where T: floating",
      .shape = [](ShapeContext& c) { c.output(0) = c.output(1) = c.output(2) = c.output(3) = checked_shape(c); },
      .gradient = cell_gradient,
      .lower = lower_cell,
  });
  ops.add({
      .name = "GRUBlockCellGrad",
      .schema = inputs +
                ", r: T, u: T, c: T, d_h: T) -> (d_x: T, d_h_prev: T, d_c_bar: T, d_r_bar_u_bar: T) where T: floating",
      .shape =
          [](ShapeContext& c) {
            Shape state = c.output(1) = c.output(2) = checked_shape(c);
            c.output(0) = c.input(kX);
            c.output(3) = {state[0], multiply_extents(2, state[1])};
          },
      .lower = lower_cell_gradient,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
