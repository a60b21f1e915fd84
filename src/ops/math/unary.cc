// Elementwise functions of one number. For complex numbers a gradient uses the conjugate of the derivative.
#include <cmath>
#include <limits>
#include <numbers>

#include "ops/math/elementwise.h"
#include "ops/math/folding.h"

namespace graphmill::ops {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kErfSlope = 2 * std::numbers::inv_sqrtpi;

// The incoming gradient dy times the derivative at x, where the function's value is y.
using ChainRule = Output (*)(Output x, Output y, Output dy);

GradientRule chain(ChainRule rule) {
  return [rule](GradContext& c) -> Gradients { return {rule(c.input(0), c.output(0), c.grad(0))}; };
}

// A function whose gradient is an op of its own, which needs the result only.
GradientRule through_op(const char* type) {
  return [type](GradContext& c) -> Gradients { return {make(type, {c.output(0), c.grad(0)})}; };
}

// The same, for a gradient op that takes the result already conjugated.
GradientRule through_plain_op(const char* type) {
  return [type](GradContext& c) -> Gradients { return {make(type, {conj(c.output(0)), c.grad(0)})}; };
}

void add_function(OpRegistry& ops, const char* name, Opcode opcode, GradientRule gradient,
                  const char* dtypes = "inexact") {
  ops.add({
      .name = name,
      .schema = unary_schema(dtypes),
      .shape = same_as_input,
      .gradient = std::move(gradient),
      .lower = lower_to(opcode),
  });
}

void add_algebraic(OpRegistry& ops) {
  ops.add({
      .name = "Neg",
      .schema = unary_schema("inexact | signed"),
      .shape = folding_unary([](double x) { return -x; }),
      .gradient = [](GradContext& c) -> Gradients { return {-c.grad(0)}; },
      .lower = lower_to(Opcode::kNeg),
  });
  ops.add({
      .name = "Abs",
      .schema = unary_schema("floating | signed"),
      .shape = folding_unary([](double x) { return std::abs(x); }),
      .gradient = [](GradContext& c) -> Gradients { return {c.grad(0) * make("Sign", {c.input(0)})}; },
      .lower = lower_to(Opcode::kAbs),
  });
  ops.add({
      .name = "Sign",
      .schema = unary_schema("inexact | signed"),
      .shape = same_as_input,
      .gradient = [](GradContext& c) -> Gradients { return {zeros_like(c.input(0))}; },
      .lower = lower_to(Opcode::kSign),
  });
  ops.add({
      .name = "Square",
      .schema = unary_schema("inexact | signed"),
      .shape = folding_unary([](double x) { return x * x; }),
      .gradient = [](GradContext& c) -> Gradients { return {c.grad(0) * (conj(c.input(0)) * 2)}; },
      .lower = [](LowerContext& c) -> Values { return {c.input(0) * c.input(0)}; },
  });
  ops.add({
      .name = "Sqrt",
      .schema = unary_schema("inexact"),
      .shape = folding_unary([](double x) { return std::sqrt(x); }),
      .gradient = through_op("SqrtGrad"),
      .lower = lower_to(Opcode::kSqrt),
  });
  add_function(ops, "Rsqrt", Opcode::kRsqrt, through_op("RsqrtGrad"));
  for (const char* name : {"Reciprocal", "Inv"}) {
    ops.add({
        .name = name,
        .schema = unary_schema("inexact"),
        .shape = same_as_input,
        .gradient = through_op("ReciprocalGrad"),
        .lower = [](LowerContext& c) -> Values { return {1 / c.input(0)}; },
    });
  }
}

void add_exponential(OpRegistry& ops) {
  add_function(ops, "Exp", Opcode::kExp, chain([](Output /*x*/, Output y, Output dy) { return dy * conj(y); }));
  add_function(ops, "Expm1", Opcode::kExpm1,
               chain([](Output x, Output /*y*/, Output dy) { return dy * exp(conj(x)); }));
  add_function(ops, "Log", Opcode::kLog, chain([](Output x, Output /*y*/, Output dy) { return dy / conj(x); }));
  add_function(ops, "Log1p", Opcode::kLog1p,
               chain([](Output x, Output /*y*/, Output dy) { return dy / (1 + conj(x)); }));
  add_function(ops, "Sigmoid", Opcode::kSigmoid, through_plain_op("SigmoidGrad"));
  add_function(ops, "Tanh", Opcode::kTanh, through_plain_op("TanhGrad"));
  add_function(ops, "Sinh", Opcode::kSinh,
               chain([](Output x, Output /*y*/, Output dy) { return dy * make("Cosh", {conj(x)}); }));
  add_function(ops, "Cosh", Opcode::kCosh,
               chain([](Output x, Output /*y*/, Output dy) { return dy * make("Sinh", {conj(x)}); }));
  add_function(ops, "Asinh", Opcode::kAsinh,
               chain([](Output /*x*/, Output y, Output dy) { return dy / make("Cosh", {conj(y)}); }));
  add_function(ops, "Acosh", Opcode::kAcosh,
               chain([](Output /*x*/, Output y, Output dy) { return dy / make("Sinh", {conj(y)}); }));
  add_function(ops, "Atanh", Opcode::kAtanh,
               chain([](Output x, Output /*y*/, Output dy) { return dy / (1 - square(conj(x))); }));
}

void add_trigonometric(OpRegistry& ops) {
  add_function(ops, "Sin", Opcode::kSin,
               chain([](Output x, Output /*y*/, Output dy) { return dy * make("Cos", {conj(x)}); }));
  add_function(ops, "Cos", Opcode::kCos,
               chain([](Output x, Output /*y*/, Output dy) { return -dy * make("Sin", {conj(x)}); }));
  add_function(ops, "Tan", Opcode::kTan,
               chain([](Output /*x*/, Output y, Output dy) { return dy * (1 + square(conj(y))); }));
  add_function(ops, "Asin", Opcode::kAsin,
               chain([](Output x, Output /*y*/, Output dy) { return dy / sqrt(1 - square(conj(x))); }));
  add_function(ops, "Acos", Opcode::kAcos,
               chain([](Output x, Output /*y*/, Output dy) { return -dy / sqrt(1 - square(conj(x))); }));
  add_function(ops, "Atan", Opcode::kAtan,
               chain([](Output x, Output /*y*/, Output dy) { return dy / (1 + square(conj(x))); }));
}

void add_special(OpRegistry& ops) {
  ChainRule erf = [](Output x, Output /*y*/, Output dy) { return dy * kErfSlope * exp(-square(x)); };
  ChainRule erfc = [](Output x, Output /*y*/, Output dy) { return dy * -kErfSlope * exp(-square(x)); };
  ChainRule lgamma = [](Output x, Output /*y*/, Output dy) { return dy * make("Digamma", {x}); };
  ChainRule digamma = [](Output x, Output /*y*/, Output dy) {
    DType wide = ir::compute_dtype(x.dtype());
    return dy * cast(make("Polygamma", {scalar(wide, 1), cast(x, wide)}), x.dtype());
  };
  add_function(ops, "Erf", Opcode::kErf, chain(erf), "floating");
  add_function(ops, "Erfc", Opcode::kErfc, chain(erfc), "floating");
  add_function(ops, "Lgamma", Opcode::kLgamma, chain(lgamma), "floating");
  add_function(ops, "Digamma", Opcode::kDigamma, chain(digamma), "floating");
}

void add_rounding(OpRegistry& ops) {
  auto add = [&ops](const char* name, const char* dtypes, Opcode opcode, UnaryFold fold) {
    ops.add({
        .name = name,
        .schema = unary_schema(dtypes),
        .shape = folding_unary(fold),
        .gradient = no_gradient,
        .lower = [opcode](LowerContext& c) -> Values {
          Value x = c.input(0);
          return {is_integer(x.dtype()) ? x : map(opcode, x)};
        },
    });
  };
  add("Floor", "floating", Opcode::kFloor, [](double x) { return std::floor(x); });
  add("Ceil", "floating", Opcode::kCeil, [](double x) { return std::ceil(x); });
  add("Rint", "floating", Opcode::kRound, [](double x) { return std::nearbyint(x); });
  add("Round", "floating | index", Opcode::kRound, [](double x) { return std::nearbyint(x); });
}

void add_classification(OpRegistry& ops) {
  auto add = [&ops](const char* name, Value (*test)(Value)) {
    ops.add({
        .name = name,
        .schema = "(x: T) -> (y: bool) where T: floating",
        .shape = same_as_input,
        .gradient = no_gradient,
        .lower = [test](LowerContext& c) -> Values { return {test(c.input(0))}; },
    });
  };
  add("IsNan", [](Value x) { return not_equal(x, x); });
  add("IsInf", [](Value x) { return equal(abs(x), kInfinity); });
  add("IsFinite", [](Value x) { return abs(x) < kInfinity; });
}

enum class Slope : uint8_t { kPlain, kConjugated };

// Ops of the form dy * slope(y), or dy * conj(slope(y)). `curvature` is the derivative of the slope with respect to y.
void add_gradient_op(OpRegistry& ops, const char* name, Slope slope, Value (*formula)(Value y, Value dy),
                     Output (*curvature)(Output y)) {
  ops.add({
      .name = name,
      .schema = "(y: T, dy: T) -> (z: T) where T: inexact",
      .shape = same_as_all_inputs,
      .gradient = [name, slope, curvature](GradContext& c) -> Gradients {
        Output y = c.input(0);
        Output dy = c.input(1);
        Output dz = c.grad(0);
        auto of_y = [&] { return (slope == Slope::kPlain ? dz * conj(dy) : conj(dz) * dy) * curvature(conj(y)); };
        auto of_dy = [&] { return make(name, {conj(y), dz}); };
        return {if_needed(c, 0, of_y), if_needed(c, 1, of_dy)};
      },
      .lower = [slope, formula](LowerContext& c) -> Values {
        return {formula(slope == Slope::kPlain ? c.input(0) : conj(c.input(0)), c.input(1))};
      },
  });
}

// Where nothing flows in, nothing flows out, even at a pole. Programs that mask the root of zero rely on it.
Value unless_zero(Value dy, Value result) { return select(equal(dy, 0), 0, result); }

void add_gradient_ops(OpRegistry& ops) {
  add_gradient_op(
      ops, "TanhGrad", Slope::kPlain, [](Value y, Value dy) { return dy * (1 - y * y); },
      [](Output y) { return y * -2; });
  add_gradient_op(
      ops, "SigmoidGrad", Slope::kPlain, [](Value y, Value dy) { return dy * y * (1 - y); },
      [](Output y) { return 1 - y * 2; });
  add_gradient_op(
      ops, "SqrtGrad", Slope::kConjugated, [](Value y, Value dy) { return unless_zero(dy, 0.5 * dy / y); },
      [](Output y) { return -0.5 / square(y); });
  add_gradient_op(
      ops, "RsqrtGrad", Slope::kConjugated,
      [](Value y, Value dy) { return unless_zero(dy, -0.5 * (dy * y) * (y * y)); },
      [](Output y) { return square(y) * -1.5; });
  for (const char* name : {"ReciprocalGrad", "InvGrad"}) {
    add_gradient_op(
        ops, name, Slope::kConjugated, [](Value y, Value dy) { return unless_zero(dy, -dy * y * y); },
        [](Output y) { return y * -2; });
  }
}

const OpFamily kAlgebraic(add_algebraic);
const OpFamily kExponential(add_exponential);
const OpFamily kTrigonometric(add_trigonometric);
const OpFamily kSpecial(add_special);
const OpFamily kRounding(add_rounding);
const OpFamily kClassification(add_classification);
const OpFamily kGradientOps(add_gradient_ops);

}  // namespace
}  // namespace graphmill::ops
