// The distribution function of the beta distribution, and the quantiles of the normal one. Eigen computes them in
// float64.
#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

#include "ops/rules.h"

namespace graphmill::ops {
namespace {

// Scalars go with anything, but the other inputs do not broadcast.
void betainc_shape(ShapeContext& c) {
  int first_array = -1;
  bool may_be_array = false;
  Shape merged = Shape::unknown();
  for (int i = 0; i < c.input_count(); ++i) {
    may_be_array = may_be_array || c.input(i).rank() != 0;
    if (c.input(i).rank() > 0) {
      first_array = first_array < 0 ? i : first_array;
      std::optional<Shape> both = merge_shapes(merged, c.input(i));
      if (!both) {
        invalid("inputs that are not scalars must have one shape, but ", c.input_name(first_array), " has ", merged,
                " and ", c.input_name(i), " has ", c.input(i), ".");
      }
      merged = *both;
    }
  }
  c.output(0) = may_be_array ? merged : Shape();
}

Tensors betainc_kernel(KernelContext& c) {
  Dims dims = broadcast_shapes(broadcast_shapes(c.input(0).dims(), c.input(1).dims()), c.input(2).dims()).dims();
  std::vector<double> results(element_count(dims));
  for (size_t i = 0; i < results.size(); ++i) {
    auto at = [&](int input) {
      return c.input(input).double_at(c.input(input).rank() == 0 ? 0 : static_cast<int64_t>(i));
    };
    results[i] = Eigen::numext::betainc(at(0), at(1), at(2));
  }
  return {Tensor::of_doubles(c.output_dtype(0), dims, results)};
}

Output lgamma(Output x) { return make("Lgamma", {x}); }

// As in TensorFlow, a and b have no gradient.
Gradients betainc_gradient(GradContext& c) {
  Output a = c.input(0);
  Output b = c.input(1);
  Output x = c.input(2);
  Output log_beta = lgamma(a) + lgamma(b) - lgamma(a + b);
  Output log_density = binary("Xlogy", a - 1, x) + binary("MulNoNan", make("Log1p", {-x}), b - 1) - log_beta;
  return {Gradient(), Gradient(), unbroadcast(c.grad(0) * exp(log_density), x, c.output(0))};
}

Tensors ndtri_kernel(KernelContext& c) {
  const Tensor& probabilities = c.input(0);
  std::vector<double> results(probabilities.size());
  for (int64_t i = 0; i < probabilities.size(); ++i) {
    double p = probabilities.double_at(i);
    results[i] = p >= 0 && p <= 1 ? Eigen::numext::ndtri(p) : std::numeric_limits<double>::quiet_NaN();
  }
  return {Tensor::of_doubles(probabilities.dtype(), probabilities.dims(), results)};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Betainc",
      .schema = "(a: T, b: T, x: T) -> (z: T) where T: float32 | float64",
      .shape = betainc_shape,
      .gradient = betainc_gradient,
      .kernel = betainc_kernel,
  });
  ops.add({
      .name = "Ndtri",
      .schema = "(x: T) -> (y: T) where T: floating",
      .shape = same_as_input,
      .gradient = [](GradContext& c) -> Gradients {
        return {c.grad(0) * (exp(square(c.output(0)) * 0.5) * std::sqrt(2 * std::numbers::pi))};
      },
      .kernel = ndtri_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
