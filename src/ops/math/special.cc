// Special functions that are too rare to have opcodes. They are host kernels, most of them Eigen's in float64.
#include <cmath>
#include <limits>
#include <unsupported/Eigen/SpecialFunctions>

#include "ops/math/elementwise.h"

namespace graphmill::ops {
namespace {

HostKernel unary_kernel(double (*function)(double)) {
  return [function](KernelContext& c) -> Tensors {
    const Tensor& x = c.input(0);
    std::vector<double> results(x.size());
    for (int64_t i = 0; i < x.size(); ++i) {
      results[i] = function(x.double_at(i));
    }
    return {Tensor::of_doubles(x.dtype(), x.dims(), results)};
  };
}

void add_binary(OpRegistry& ops, const char* name, const char* inputs, double (*function)(double, double),
                GradientRule gradient) {
  ops.add({
      .name = name,
      .schema = text(inputs, " -> (z: T) where T: float32 | float64"),
      .broadcasts = true,
      .shape = broadcast_inputs,
      .gradient = std::move(gradient),
      .kernel = [function](KernelContext& c) -> Tensors {
        Tensor results(c.output_dtype(0), broadcast_dims(c));
        for_each_pair(c, [&](int64_t offset, int64_t x, int64_t y) {
          double result = function(c.input(0).double_at(x), c.input(1).double_at(y));
          if (results.dtype() == DType::kFloat32) {
            results.elements<float>()[offset] = static_cast<float>(result);
          } else {
            results.elements<double>()[offset] = result;
          }
        });
        return {results};
      },
  });
}

// Of the regularised lower incomplete gamma function, times `sign`.
GradientRule incomplete_gamma_gradient(double sign) {
  return [sign](GradContext& c) -> Gradients {
    Output a = c.input(0);
    Output x = c.input(1);
    Output dz = c.grad(0) * sign;
    return {if_needed(c, 0, [&] { return dz * binary("IgammaGradA", a, x); }),
            if_needed(c, 1, [&] { return dz * exp((a - 1) * log(x) - x - make("Lgamma", {a})); })};
  };
}

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// There Eigen mostly gives NaN, and TensorFlow an infinity.
bool is_pole(double x) { return x <= 0 && x == std::floor(x); }

double zeta(double x, double q) { return x > 1 && is_pole(q) ? kInfinity : Eigen::numext::zeta(x, q); }

double polygamma(double order, double x) {
  if (order >= 0 && order == std::floor(order) && is_pole(x)) {
    return order > 0 && std::fmod(order, 2) == 0 ? -kInfinity : kInfinity;
  }
  return Eigen::numext::polygamma(order, x);
}

void add_gamma_family(OpRegistry& ops) {
  add_binary(ops, "Polygamma", "(a: T, x: T)", polygamma, [](GradContext& c) -> Gradients {
    return {Gradient(), c.grad(0) * binary("Polygamma", c.input(0) + 1, c.input(1))};
  });
  add_binary(ops, "Zeta", "(x: T, q: T)", zeta, [](GradContext& c) -> Gradients {
    return {Gradient(), c.grad(0) * -c.input(0) * binary("Zeta", c.input(0) + 1, c.input(1))};
  });
  add_binary(
      ops, "Igamma", "(a: T, x: T)", [](double a, double x) { return Eigen::numext::igamma(a, x); },
      incomplete_gamma_gradient(1));
  add_binary(
      ops, "Igammac", "(a: T, x: T)", [](double a, double x) { return Eigen::numext::igammac(a, x); },
      incomplete_gamma_gradient(-1));
  add_binary(
      ops, "IgammaGradA", "(a: T, x: T)", [](double a, double x) { return Eigen::numext::igamma_der_a(a, x); },
      nullptr);
}

Gradients bessel_i1e_gradient(GradContext& c) {
  Output x = c.input(0);
  Output y = c.output(0);
  Output is_zero = equal(x, 0);
  Output ones = ones_like(x);
  Output over_x = select(is_zero, ones * 0.5, y / select(is_zero, ones, x));  // The limit at zero is a half.
  return {c.grad(0) * (make("BesselI0e", {x}) - make("Sign", {x}) * y - over_x)};
}

void add_bessel(OpRegistry& ops) {
  ops.add({
      .name = "BesselI0e",
      .schema = unary_schema("floating"),
      .shape = same_as_input,
      .gradient = [](GradContext& c) -> Gradients {
        Output x = c.input(0);
        return {c.grad(0) * (make("BesselI1e", {x}) - make("Sign", {x}) * c.output(0))};
      },
      .kernel = unary_kernel([](double x) { return Eigen::numext::bessel_i0e(x); }),
  });
  ops.add({
      .name = "BesselI1e",
      .schema = unary_schema("floating"),
      .shape = same_as_input,
      .gradient = bessel_i1e_gradient,
      .kernel = unary_kernel([](double x) { return Eigen::numext::bessel_i1e(x); }),
  });
}

template <class Float>
Tensor next_after(const KernelContext& c) {
  Tensor results(c.output_dtype(0), broadcast_dims(c));
  for_each_pair(c, [&](int64_t result, int64_t from, int64_t towards) {
    results.elements<Float>()[result] =
        std::nextafter(c.input(0).elements<Float>()[from], c.input(1).elements<Float>()[towards]);
  });
  return results;
}

void add_next_after(OpRegistry& ops) {
  ops.add({
      .name = "NextAfter",
      .schema = "(x1: T, x2: T) -> (output: T) where T: float32 | float64 = float32",
      .broadcasts = true,
      .shape = broadcast_inputs,
      .gradient = [](GradContext& c) -> Gradients {
        return {c.grad(0), zeros_like(c.grad(0))};
      },
      .kernel = [](KernelContext& c) -> Tensors {
        return {c.output_dtype(0) == DType::kFloat32 ? next_after<float>(c) : next_after<double>(c)};
      },
  });
}

const OpFamily kNextAfter(add_next_after);
const OpFamily kGammaFamily(add_gamma_family);
const OpFamily kBessel(add_bessel);

}  // namespace
}  // namespace graphmill::ops
