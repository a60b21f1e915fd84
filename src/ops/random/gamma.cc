// The gamma distribution, whose draws can be differentiated with respect to its shape parameter.
#include <limits>
#include <unsupported/Eigen/SpecialFunctions>

#include "ops/array/array_rules.h"
#include "ops/random/streams.h"

namespace graphmill::ops {
namespace {

// One draw's supply of numbers. A block yields two of a kind, and the second is handed out first.
class Supply {
 public:
  Supply(const PhiloxStream& stream, uint64_t first_block) : reader_(stream, first_block) {}

  double normal() {
    if (normals_left_ == 0) {
      normals_ = reader_.normal_pair<double>();
      normals_left_ = 2;
    }
    return normals_[--normals_left_];
  }

  double uniform() {
    if (uniforms_left_ == 0) {
      uniforms_ = {reader_.uniform<double>(), reader_.uniform<double>()};
      uniforms_left_ = 2;
    }
    return uniforms_[--uniforms_left_];
  }

 private:
  WordReader reader_;
  std::array<double, 2> normals_ = {};
  std::array<double, 2> uniforms_ = {};
  int normals_left_ = 0;
  int uniforms_left_ = 0;
};

// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000), for a finite alpha of at least 1.
double draw_by_rejection(double alpha, Supply& supply) {
  double d = alpha - 1.0 / 3;
  double c = 1 / (3 * std::sqrt(d));
  while (true) {
    double x = supply.normal();
    double root = 1 + c * x;
    if (root <= 0) {
      continue;
    }
    double v = root * root * root;
    double u = supply.uniform();
    if (u < 1 - 0.0331 * x * x * x * x || std::log(u) < x * x / 2 + d * (1 - v + std::log(v))) {
      return d * v;
    }
  }
}

double draw_gamma(double alpha, Supply& supply) {
  if (std::isnan(alpha) || alpha < 0) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  if (std::isinf(alpha)) {
    return alpha;
  }
  if (alpha == 1) {
    return -std::log(1 - supply.uniform());
  }
  if (alpha > 1) {
    return draw_by_rejection(alpha, supply);
  }
  double boosted = draw_by_rejection(alpha + 1, supply);
  return boosted * std::pow(supply.uniform(), 1 / alpha);
}

Tensors draw_gammas(KernelContext& c) {
  const Tensor& alphas = c.input(1);
  Tensor draws(DType::kFloat64, joined({c.input(0).to_ints(), alphas.dims()}));
  std::shared_ptr<PhiloxStream> stream = stream_of(c.node(), c.session());
  uint64_t block = stream->reserve(draws.size() * kBlocksPerDraw);
  for (int64_t first = 0; first < alphas.size(); ++first) {
    double alpha = alphas.double_at(first);
    for (int64_t i = first; i < draws.size(); i += alphas.size()) {
      Supply supply(*stream, block);
      draws.elements<double>()[i] = draw_gamma(alpha, supply);
      block += kBlocksPerDraw;
    }
  }
  return {rounded_to(c.output_dtype(0), draws)};
}

// The element of `tensor` that broadcasting puts at a position.
double broadcast_element(const Tensor& tensor, const Dims& position) {
  int64_t offset = 0;
  size_t skipped_axes = position.size() - tensor.dims().size();
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    int64_t extent = tensor.dims()[axis];
    offset = offset * extent + position[skipped_axes + axis] % extent;
  }
  return tensor.double_at(offset);
}

Tensors slopes_of_draws(KernelContext& c) {
  Tensor slopes(DType::kFloat64, broadcast_shapes(c.input(0).dims(), c.input(1).dims()).dims());
  for (int64_t i = 0; i < slopes.size(); ++i) {
    Dims position = unravel(i, slopes.dims());
    slopes.elements<double>()[i] = Eigen::numext::gamma_sample_der_alpha(broadcast_element(c.input(0), position),
                                                                         broadcast_element(c.input(1), position));
  }
  return {rounded_to(c.output_dtype(0), slopes)};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "RandomGamma",
      .schema = text("(shape: static S, alpha: T; ", kSeedAttrs,
                     ") -> (output: T) where S: index, T: float16 | float32 | float64"),
      .is_stateful = true,
      .shape = [](ShapeContext& c) { c.output(0) = joined_shapes(c.as_shape(0), c.input(1)); },
      .gradient = [](GradContext& c) -> Gradients {
        Output slopes = make("RandomGammaGrad", {c.input(1), c.output(0)});
        return {Gradient(), unbroadcast(c.grad(0) * slopes, c.input(1), c.output(0))};
      },
      .kernel = draw_gammas,
  });
  ops.add({
      .name = "RandomGammaGrad",
      .schema = "(alpha: T, sample: T) -> (output: T) where T: float32 | float64",
      .shape = broadcast_inputs,
      .kernel = slopes_of_draws,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
