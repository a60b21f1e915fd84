// Comparisons, logical and bitwise ops, and choosing by a condition.
#include "ops/math/elementwise.h"
#include "ops/math/folding.h"

namespace graphmill::ops {
namespace {

using Formula = Value (*)(Value x, Value y);

Lowering lower_formula(Formula formula) {
  return [formula](LowerContext& c) -> Values { return {formula(c.input(0), c.input(1))}; };
}

double truth(bool holds) { return holds ? 1 : 0; }

void add_equality(OpRegistry& ops, const char* name, Opcode opcode, BinaryFold fold) {
  ops.add({
      .name = name,
      .schema = "(x: T, y: T) -> (z: bool) where T: number | bool | string",
      .broadcasts = true,
      .shape = folding_binary(fold),
      .gradient = no_gradient,
      .lower = lower_to(opcode),
      .kernel = [opcode](KernelContext& c) -> Tensors {
        Tensor results(DType::kBool, broadcast_dims(c));
        for_each_pair(c, [&](int64_t result, int64_t x, int64_t y) {
          bool is_same = c.input(0).string_at(x) == c.input(1).string_at(y);
          results.elements<bool>()[result] = is_same == (opcode == Opcode::kEqual);
        });
        return {results};
      },
      .prefers_kernel = takes_strings,
  });
}

void add_order(OpRegistry& ops, const char* name, Formula formula, BinaryFold fold) {
  ops.add({
      .name = name,
      .schema = "(x: T, y: T) -> (z: bool) where T: real",
      .broadcasts = true,
      .shape = folding_binary(fold),
      .gradient = no_gradient,
      .lower = lower_formula(formula),
  });
}

void add_comparisons(OpRegistry& ops) {
  add_equality(ops, "Equal", Opcode::kEqual, [](double x, double y) { return truth(x == y); });
  add_equality(ops, "NotEqual", Opcode::kNotEqual, [](double x, double y) { return truth(x != y); });
  add_order(
      ops, "Less", [](Value x, Value y) { return x < y; }, [](double x, double y) { return truth(x < y); });
  add_order(
      ops, "LessEqual", [](Value x, Value y) { return x <= y; }, [](double x, double y) { return truth(x <= y); });
  add_order(
      ops, "Greater", [](Value x, Value y) { return x > y; }, [](double x, double y) { return truth(x > y); });
  add_order(
      ops, "GreaterEqual", [](Value x, Value y) { return x >= y; }, [](double x, double y) { return truth(x >= y); });
}

void add_bits(OpRegistry& ops) {
  auto add = [&ops](const char* name, const std::string& schema, Opcode opcode) {
    bool is_binary = operand_count(opcode) == 2;
    ops.add({
        .name = name,
        .schema = schema,
        .broadcasts = is_binary,
        .shape = is_binary ? broadcast_inputs : same_as_input,
        .gradient = no_gradient,
        .lower = lower_to(opcode),
    });
  };
  add("LogicalNot", "(x: bool) -> (y: bool)", Opcode::kNot);
  add("LogicalAnd", "(x: bool, y: bool) -> (z: bool)", Opcode::kAnd);
  add("LogicalOr", "(x: bool, y: bool) -> (z: bool)", Opcode::kOr);
  add("Invert", unary_schema("integer"), Opcode::kNot);
  add("BitwiseAnd", binary_schema("integer"), Opcode::kAnd);
  add("BitwiseOr", binary_schema("integer"), Opcode::kOr);
  add("BitwiseXor", binary_schema("integer"), Opcode::kXor);
}

void add_shifts(OpRegistry& ops) {
  for (Opcode opcode : {Opcode::kShiftLeft, Opcode::kShiftRight}) {
    ops.add({
        .name = opcode == Opcode::kShiftLeft ? "LeftShift" : "RightShift",
        .schema = binary_schema("integer"),
        .broadcasts = true,
        .shape = broadcast_inputs,
        .gradient = no_gradient,
        .lower = [opcode](LowerContext& c) -> Values {
          // The opcode clamps the count to the width in which it computes, which may exceed the dtype's.
          auto last_bit = static_cast<double>(8 * dtype_size(c.output_dtype(0)) - 1);
          return {map(opcode, c.input(0), minimum(c.input(1), last_bit))};
        },
    });
  }
}

// The condition is a scalar, or has the operands' shape, or is a vector that picks whole rows.
void select_shape(ShapeContext& c) {
  const Shape& condition = c.input(0);
  Shape operands = c.require_same(1, 2);
  c.output(0) = operands;
  if (!condition.has_rank() || !operands.has_rank() || condition.rank() == 0) {
    return;
  }
  bool picks_rows = condition.rank() == 1 && operands.rank() > 1;
  std::optional<Shape> merged = merge_shapes(condition, picks_rows ? Shape{operands[0]} : operands);
  if (!merged) {
    invalid("the condition has shape ", condition, " and the values ", operands,
            "; it must have their shape, or be a scalar, or a vector with one element per row.");
  }
  if (condition.rank() > 1) {  // As in TensorFlow, a vector adds nothing to what is known of the result.
    c.output(0) = *merged;
  }
}

void add_selection(OpRegistry& ops) {
  const std::string schema = "(condition: bool, t: T, e: T) -> (output: T) where T: any";
  ops.add({
      .name = "Select",
      .schema = schema,
      .shape = select_shape,
      .gradient = [](GradContext& c) -> Gradients {
        Output dz = c.grad(0);
        Output zeros = zeros_like(dz);
        return {Gradient(), if_needed(c, 1, [&] { return select(c.input(0), dz, zeros); }),
                if_needed(c, 2, [&] { return select(c.input(0), zeros, dz); })};
      },
      .lower = [](LowerContext& c) -> Values {
        Dims leading = c.input(0).dims();
        leading.resize(c.input(1).rank(), 1);
        return {select(reshape(c.input(0), leading), c.input(1), c.input(2))};
      },
  });
  ops.add({
      .name = "SelectV2",
      .schema = schema,
      .shape =
          [](ShapeContext& c) { c.output(0) = broadcast_shapes(c.input(0), broadcast_shapes(c.input(1), c.input(2))); },
      .gradient = [](GradContext& c) -> Gradients {
        Output dz = c.grad(0);
        Output zero = scalar(dz.dtype(), 0);
        auto masked = [&](int input, Output if_true, Output if_false) {
          return unbroadcast(make("SelectV2", {c.input(0), if_true, if_false}), c.input(input), c.output(0));
        };
        return {Gradient(), if_needed(c, 1, [&] { return masked(1, dz, zero); }),
                if_needed(c, 2, [&] { return masked(2, zero, dz); })};
      },
      .lower = [](LowerContext& c) -> Values { return {select(c.input(0), c.input(1), c.input(2))}; },
  });
}

const OpFamily kComparisons(add_comparisons);
const OpFamily kBits(add_bits);
const OpFamily kShifts(add_shifts);
const OpFamily kSelection(add_selection);

}  // namespace
}  // namespace graphmill::ops
