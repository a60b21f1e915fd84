#include "ops/nn/lstm_step.h"

#include "ops/array/array_rules.h"

namespace graphmill::ops::lstm {
namespace {

bool takes_sequence(const Node& node) { return node.type.starts_with("Block"); }

Value seen_through(LowerContext& c, Value sum, Value cell, Input peephole) {
  return c.attr("use_peephole").as_bool() ? sum + cell * input_of(c, peephole) : sum;
}

}  // namespace

int position(const Node& node, int input) { return input + (takes_sequence(node) ? 1 : 0); }
Value input_of(LowerContext& c, int input) { return c.input(position(c.node(), input)); }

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

}  // namespace graphmill::ops::lstm
