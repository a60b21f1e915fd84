// Elementwise activations. Each comes with a *Grad op, which scales an incoming gradient by the activation's slope.
#include "ops/rules.h"

namespace graphmill::ops {
namespace {

constexpr double kSeluScale = 1.0507009873554804934;
constexpr double kSeluAlpha = 1.6732632423543772848;

// What the slope is computed from. Using the result where that is enough lets the input's memory go early.
enum class SlopeOf { kInput, kResult };

struct Activation {
  std::string name;
  std::string attributes;
  std::string dtypes = "floating";
  SlopeOf slope_of = SlopeOf::kResult;
  std::string point_name = "features";  // What the *Grad op calls that tensor.
  Value (*function)(Value x, LowerContext& c);
  Value (*backprop)(Value dy, Value point, LowerContext& c);
  Output (*slope_derivative)(Output point) = nullptr;  // Null if the slope is piecewise constant.
};

Output make_backprop(const std::string& type, GradContext& c, Output point) {
  Attrs attrs;
  if (const AttrValue* alpha = c.node().attrs.find("alpha")) {
    attrs.set("alpha", *alpha);
  }
  return make(type, {c.grad(0), point}, attrs);
}

void add_activation(OpRegistry& ops, const Activation& activation) {
  const std::string grad_type = activation.name + "Grad";
  ops.add({
      .name = activation.name,
      .schema = text("(features: T", activation.attributes, ") -> (activations: T) where T: ", activation.dtypes),
      .shape = same_as_input,
      .gradient = [grad_type, slope_of = activation.slope_of](GradContext& c) -> Gradients {
        return {make_backprop(grad_type, c, slope_of == SlopeOf::kInput ? c.input(0) : c.output(0))};
      },
      .lower = [function = activation.function](LowerContext& c) -> Values { return {function(c.input(0), c)}; },
  });
  ops.add({
      .name = grad_type,
      .schema = text("(gradients: T, ", activation.point_name, ": T", activation.attributes,
                     ") -> (backprops: T) where T: ", activation.dtypes),
      .shape = same_as_all_inputs,
      .gradient = [grad_type, derivative = activation.slope_derivative](GradContext& c) -> Gradients {
        const Output point = c.input(1);
        return {make_backprop(grad_type, c, point),
                derivative == nullptr ? zeros_like(point) : c.grad(0) * c.input(0) * derivative(point)};
      },
      .lower = [backprop = activation.backprop](LowerContext& c) -> Values {
        return {backprop(c.input(0), c.input(1), c)};
      },
  });
}

// A product rather than a select, so that a NaN gradient stays NaN as in TensorFlow.
Value masked(Value dy, Value passes) { return dy * cast(passes, dy.dtype()); }

Output is_negative(Output y) { return cast(y < 0, y.dtype()); }

void add_rectifiers(OpRegistry& ops) {
  const Activation relu = {
      .name = "Relu",
      .dtypes = "real",
      .function = [](Value x, LowerContext& /*c*/) { return maximum(x, 0); },
      .backprop = [](Value dy, Value y, LowerContext& /*c*/) { return masked(dy, y > 0); },
  };
  const Activation relu6 = {
      .name = "Relu6",
      .dtypes = "real",
      .function = [](Value x, LowerContext& /*c*/) { return minimum(maximum(x, 0), 6); },
      .backprop = [](Value dy, Value y, LowerContext& /*c*/) { return masked(dy, (y > 0) & (y < 6)); },
  };
  const Activation leaky_relu = {
      .name = "LeakyRelu",
      .attributes = "; alpha: float = 0.2",
      .dtypes = "floating = float32",
      .slope_of = SlopeOf::kInput,
      .function = [](Value x, LowerContext& c) { return maximum(x, x * c.attr("alpha").as_float()); },
      .backprop = [](Value dy, Value x, LowerContext& c) { return select(x > 0, dy, dy * c.attr("alpha").as_float()); },
  };
  for (const Activation& activation : {relu, relu6, leaky_relu}) {
    add_activation(ops, activation);
  }
}

void add_smooth_activations(OpRegistry& ops) {
  const Activation elu = {
      .name = "Elu",
      .point_name = "outputs",
      .function = [](Value x, LowerContext& /*c*/) { return select(x < 0, expm1(x), x); },
      .backprop = [](Value dy, Value y, LowerContext& /*c*/) { return select(y < 0, dy * (y + 1), dy); },
      .slope_derivative = is_negative,
  };
  const Activation selu = {
      .name = "Selu",
      .point_name = "outputs",
      .function = [](Value x, LowerContext& /*c*/) { return kSeluScale * select(x < 0, kSeluAlpha * expm1(x), x); },
      .backprop = [](Value dy, Value y,
                     LowerContext& /*c*/) { return dy * select(y < 0, y + kSeluScale * kSeluAlpha, kSeluScale); },
      .slope_derivative = is_negative,
  };
  const Activation softplus = {
      .name = "Softplus",
      .slope_of = SlopeOf::kInput,
      .function = [](Value x, LowerContext& /*c*/) { return maximum(x, 0) + log1p(exp(-abs(x))); },
      .backprop = [](Value dy, Value x, LowerContext& /*c*/) { return dy * sigmoid(x); },
      .slope_derivative = [](Output x) { return make("Sigmoid", {x}) * make("Sigmoid", {-x}); },
  };
  const Activation softsign = {
      .name = "Softsign",
      .slope_of = SlopeOf::kInput,
      .function = [](Value x, LowerContext& /*c*/) { return x / (abs(x) + 1); },
      .backprop =
          [](Value dy, Value x, LowerContext& /*c*/) {
            const Value divisor = abs(x) + 1;
            return dy / (divisor * divisor);
          },
      .slope_derivative =
          [](Output x) {
            const Output divisor = make("Abs", {x}) + 1;
            return -2 * make("Sign", {x}) / (square(divisor) * divisor);
          },
  };
  for (const Activation& activation : {elu, selu, softplus, softsign}) {
    add_activation(ops, activation);
  }
}

const OpFamily kRectifiers(add_rectifiers);
const OpFamily kSmoothActivations(add_smooth_activations);

}  // namespace
}  // namespace graphmill::ops
