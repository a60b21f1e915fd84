// Elementwise functions of two numbers, and sums of many.
#include <algorithm>
#include <cmath>

#include "ops/lists/list_rules.h"
#include "ops/math/elementwise.h"
#include "ops/math/folding.h"

namespace graphmill::ops {
namespace {

Gradients add_gradient(GradContext& c) {
  Output dz = c.grad(0);
  return {dz, dz};
}

Tensors join_strings(KernelContext& c) {
  Tensor joined(DType::kString, broadcast_dims(c));
  for_each_pair(c, [&](int64_t result, int64_t x, int64_t y) {
    joined.set_string(result, text(c.input(0).string_at(x), c.input(1).string_at(y)));
  });
  return {joined};
}

void add_ring(OpRegistry& ops) {
  ShapeRule sum_shape = folding_binary([](double x, double y) { return x + y; });
  ops.add({
      .name = "Add",
      .schema = binary_schema("number | string"),
      .broadcasts = true,
      .shape = sum_shape,
      .gradient = add_gradient,
      .lower = lower_to(Opcode::kAdd),
      .kernel = join_strings,
      .prefers_kernel = takes_strings,
  });
  ops.add({
      .name = "AddV2",
      .schema = binary_schema("number"),
      .broadcasts = true,
      .shape = sum_shape,
      .gradient = add_gradient,
      .lower = lower_to(Opcode::kAdd),
  });
  ops.add({
      .name = "Sub",
      .schema = binary_schema("number"),
      .broadcasts = true,
      .shape = folding_binary([](double x, double y) { return x - y; }),
      .gradient = [](GradContext& c) -> Gradients {
        Output dz = c.grad(0);
        return {dz, if_needed(c, 1, [&] { return -dz; })};
      },
      .lower = lower_to(Opcode::kSub),
  });
  ops.add({
      .name = "Mul",
      .schema = binary_schema("number"),
      .broadcasts = true,
      .shape = folding_binary([](double x, double y) { return x * y; }),
      .gradient = [](GradContext& c) -> Gradients {
        Output dz = c.grad(0);
        return {if_needed(c, 0, [&] { return dz * conj(c.input(1)); }),
                if_needed(c, 1, [&] { return dz * conj(c.input(0)); })};
      },
      .lower = lower_to(Opcode::kMul),
  });
  ops.add({
      .name = "SquaredDifference",
      .schema = binary_schema("inexact | index"),
      .broadcasts = true,
      .shape = broadcast_inputs,
      .gradient = [](GradContext& c) -> Gradients {
        Output dz = c.grad(0);
        // The result is real even when its dtype is complex.
        Output twice = is_complex(dz.dtype()) ? dz + conj(dz) : dz * 2;
        Output dx = twice * (c.input(0) - c.input(1));
        return {dx, if_needed(c, 1, [&] { return -dx; })};
      },
      .lower = [](LowerContext& c) -> Values {
        Value difference = c.input(0) - c.input(1);
        return {difference * conj(difference)};
      },
  });
}

// The gradient of x / y, written with the division op `type` so that it treats zeros as the op itself does.
// As in TensorFlow, the gradient does not depend on the result, which shows if one differentiates it by that. The
// compiler merges the two divisions.
GradientRule quotient_gradient(const char* type) {
  return [type](GradContext& c) -> Gradients {
    Output dz = c.grad(0);
    Output y = conj(c.input(1));
    return {if_needed(c, 0, [&] { return binary(type, dz, y); }),
            if_needed(c, 1, [&] { return dz * binary(type, -binary(type, conj(c.input(0)), y), y); })};
  };
}

double floor_mod(double x, double y) {
  double remainder = std::fmod(x, y);
  return remainder != 0 && (remainder < 0) != (y < 0) ? remainder + y : remainder;
}

void add_division(OpRegistry& ops) {
  auto add = [&ops](const char* name, const char* dtypes, ShapeRule shape, GradientRule gradient, Lowering lower) {
    ops.add({
        .name = name,
        .schema = binary_schema(dtypes),
        .broadcasts = true,
        .shape = std::move(shape),
        .gradient = std::move(gradient),
        .lower = std::move(lower),
    });
  };
  ShapeRule quotient = folding_binary([](double x, double y) { return x / y; });
  add("Div", "number", quotient, quotient_gradient("Div"), lower_to(Opcode::kDiv));
  add("TruncateDiv", "number", quotient, no_gradient, lower_to(Opcode::kDiv));
  add("RealDiv", "number", quotient, quotient_gradient("RealDiv"), [](LowerContext& c) -> Values {
    if (is_integer(c.output_dtype(0))) {
      invalid("it divides floats and complex numbers, not ", c.output_dtype(0), "; use tf.truediv or tf.floordiv.");
    }
    return {c.input(0) / c.input(1)};
  });
  // A float32 quotient can round up to a whole number that the float64 one stays below, so only integers fold.
  ShapeRule whole_quotient = folding_binary([](double x, double y) { return std::floor(x / y); });
  ShapeRule floor_quotient = [whole_quotient](ShapeContext& c) {
    if (is_integer(c.dtype(0))) {
      whole_quotient(c);
    } else {
      broadcast_inputs(c);
    }
  };
  add("FloorDiv", "real", floor_quotient, no_gradient, lower_to(Opcode::kFloorDiv));
  GradientRule remainder_gradient = [](GradContext& c) -> Gradients {
    Output dz = c.grad(0);
    return {dz, if_needed(c, 1, [&] { return -dz * binary("FloorDiv", c.input(0), c.input(1)); })};
  };
  add("FloorMod", "real", folding_binary(floor_mod), remainder_gradient, lower_to(Opcode::kFloorMod));
  for (const char* name : {"Mod", "TruncateMod"}) {
    add(name, "real", folding_binary([](double x, double y) { return std::fmod(x, y); }), nullptr,
        lower_to(Opcode::kTruncMod));
  }
}

Output is_nonzero(Output x) { return cast(binary("NotEqual", x, 0), x.dtype()); }

// Ops that give zero wherever one operand is zero, whatever the other is.
void add_guarded(OpRegistry& ops) {
  auto add = [&ops](const char* name, GradientRule gradient, Value (*formula)(Value x, Value y)) {
    ops.add({
        .name = name,
        .schema = binary_schema("inexact"),
        .broadcasts = true,
        .shape = broadcast_inputs,
        .gradient = std::move(gradient),
        .lower = [formula](LowerContext& c) -> Values { return {formula(c.input(0), c.input(1))}; },
    });
  };
  add("DivNoNan", quotient_gradient("DivNoNan"), [](Value x, Value y) { return select(equal(y, 0), 0, x / y); });
  GradientRule product_gradient = [](GradContext& c) -> Gradients {
    Output dz = c.grad(0);
    return {if_needed(c, 0, [&] { return binary("MulNoNan", dz, conj(c.input(1))); }),
            if_needed(c, 1, [&] { return binary("MulNoNan", conj(c.input(0)), dz); })};
  };
  add("MulNoNan", product_gradient, [](Value x, Value y) { return select(equal(y, 0), 0, x * y); });
  GradientRule xlogy_gradient = [](GradContext& c) -> Gradients {
    Output x = conj(c.input(0));
    Output y = conj(c.input(1));
    Output dz = c.grad(0);
    return {if_needed(c, 0, [&] { return dz * binary("Xlogy", is_nonzero(x), y); }),
            if_needed(c, 1, [&] { return dz * binary("Xdivy", x, y); })};
  };
  add("Xlogy", xlogy_gradient, [](Value x, Value y) { return select(equal(x, 0), 0, x * log(y)); });
  GradientRule xdivy_gradient = [](GradContext& c) -> Gradients {
    Output x = conj(c.input(0));
    Output y = conj(c.input(1));
    Output dz = c.grad(0);
    return {if_needed(c, 0, [&] { return dz * binary("Xdivy", is_nonzero(x), y); }),
            if_needed(c, 1, [&] { return dz * binary("Xdivy", -x, square(y)); })};
  };
  add("Xdivy", xdivy_gradient, [](Value x, Value y) { return select(equal(x, 0), 0, x / y); });
}

Gradients power_gradient(GradContext& c) {
  Output x = conj(c.input(0));
  Output y = conj(c.input(1));
  Output dz = c.grad(0);
  auto of_exponent = [&] {
    // A base without a logarithm counts as 1, so that it adds nothing.
    Output has_log = is_complex(x.dtype()) ? binary("NotEqual", x, 0) : x > 0;
    return dz * conj(c.output(0)) * log(select(has_log, x, ones_like(x)));
  };
  return {if_needed(c, 0, [&] { return dz * y * binary("Pow", x, y - 1); }), if_needed(c, 1, of_exponent)};
}

// As in TensorFlow, x stays unless y beats it, so a NaN in y is dropped: maximum(0, NaN) is 0.
Lowering lower_extremum(Opcode opcode) {
  return [opcode](LowerContext& c) -> Values {
    Value x = c.input(0);
    Value y = c.input(1);
    return {is_floating(x.dtype()) ? select(opcode == Opcode::kMax ? y > x : y < x, y, x) : map(opcode, x, y)};
  };
}

// The gradient goes to x where `x_wins`, which includes ties, and to y elsewhere.
GradientRule extremum_gradient(const char* x_wins) {
  return [x_wins](GradContext& c) -> Gradients {
    Output dz = c.grad(0);
    Output chosen = binary(x_wins, c.input(0), c.input(1));
    Output zero = scalar(dz.dtype(), 0);
    return {if_needed(c, 0,
                      [&] {
                        return make("SelectV2", {chosen, dz, zero});
                      }),
            if_needed(c, 1, [&] {
              return make("SelectV2", {chosen, zero, dz});
            })};
  };
}

void add_others(OpRegistry& ops) {
  ops.add({
      .name = "Pow",
      .schema = binary_schema("inexact | index"),
      .broadcasts = true,
      .shape = folding_binary([](double x, double y) { return y < 0 ? std::nan("") : std::pow(x, y); }),
      .gradient = power_gradient,
      .lower = lower_to(Opcode::kPow),
  });
  ops.add({
      .name = "Atan2",
      .schema = "(y: T, x: T) -> (z: T) where T: floating",
      .broadcasts = true,
      .shape = broadcast_inputs,
      .gradient = [](GradContext& c) -> Gradients {
        Output y = c.input(0);
        Output x = c.input(1);
        Output scaled = c.grad(0) / (square(x) + square(y));
        return {if_needed(c, 0, [&] { return x * scaled; }), if_needed(c, 1, [&] { return -y * scaled; })};
      },
      .lower = lower_to(Opcode::kAtan2),
  });
  ops.add({
      .name = "Maximum",
      .schema = binary_schema("real"),
      .broadcasts = true,
      .shape = folding_binary([](double x, double y) { return std::max(x, y); }),
      .gradient = extremum_gradient("GreaterEqual"),
      .lower = lower_extremum(Opcode::kMax),
  });
  ops.add({
      .name = "Minimum",
      .schema = binary_schema("real"),
      .broadcasts = true,
      .shape = folding_binary([](double x, double y) { return std::min(x, y); }),
      .gradient = extremum_gradient("LessEqual"),
      .lower = lower_extremum(Opcode::kMin),
  });
}

Gradients share_gradient(GradContext& c) {
  Gradients gradients(c.input_count(), c.raw_grad(0));
  return gradients;
}

Values lower_sum_of_inputs(LowerContext& c) {
  Value total = c.input(0);
  for (int i = 1; i < c.input_count(); ++i) {
    total = total + c.input(i);
  }
  return {total};
}

Tensors sum_of_lists_kernel(KernelContext& c) {
  Tensor total = c.input(0);
  for (int i = 1; i < c.input_count(); ++i) {
    total = data::sum_of(total, c.input(i));
  }
  return {total};
}

void add_sums(OpRegistry& ops) {
  ops.add({
      .name = "AddN",
      .schema = "(inputs: N * T) -> (sum: T) where T: number | variant",
      .shape = same_as_all_inputs,
      .gradient = share_gradient,
      .lower = lower_sum_of_inputs,
      .kernel = sum_of_lists_kernel,
      .prefers_kernel = takes_variants,
  });
  ops.add({
      .name = "AccumulateNV2",
      .schema = "(inputs: N * T; shape: shape) -> (sum: T) where T: number",
      .shape =
          [](ShapeContext& c) {
            same_as_all_inputs(c);
            std::optional<Shape> merged = merge_shapes(c.output(0), c.attr("shape").as_shape());
            if (!merged) {
              invalid("the inputs have shape ", c.output(0), " but shape is ", c.attr("shape"), ".");
            }
            c.output(0) = *merged;
          },
      .gradient = share_gradient,
      .lower = lower_sum_of_inputs,
  });
}

const OpFamily kRing(add_ring);
const OpFamily kDivision(add_division);
const OpFamily kGuarded(add_guarded);
const OpFamily kOthers(add_others);
const OpFamily kSums(add_sums);

}  // namespace
}  // namespace graphmill::ops
