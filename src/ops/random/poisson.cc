// The Poisson distribution.
#include "ops/array/array_rules.h"
#include "ops/other_names.h"
#include "ops/random/streams.h"

namespace graphmill::ops {
namespace {

constexpr double kLeastRateForRejection = 10;

// One draw's supply of uniform numbers. Those of a block are handed out from its end.
class Uniforms {
 public:
  Uniforms(const PhiloxStream& stream, uint64_t first_block) : reader_(stream, first_block) {}

  double next() {
    if (left_ == 0) {
      std::ranges::generate(numbers_, [this] { return reader_.uniform<double>(); });
      left_ = numbers_.size();
    }
    return numbers_[--left_];
  }

 private:
  WordReader reader_;
  std::array<double, 2> numbers_ = {};
  size_t left_ = 0;
};

// Knuth's method: counts the arrivals within one unit of time.
double draw_by_counting(double rate, Uniforms& uniforms) {
  double limit = std::exp(-rate);
  double count = 0;
  double product = uniforms.next();
  while (product > limit) {
    product *= uniforms.next();
    ++count;
  }
  return count;
}

// Hörmann, "The transformed rejection method for generating Poisson random variables" (1993).
double draw_by_rejection(double rate, Uniforms& uniforms) {
  double b = 0.931 + 2.53 * std::sqrt(rate);
  double a = -0.059 + 0.02483 * b;
  double inverse_alpha = 1.1239 + 1.1328 / (b - 3.4);
  while (true) {
    double u = uniforms.next() - 0.5;
    double v = uniforms.next();
    double margin = 0.5 - std::abs(u);
    double k = std::floor((2 * a / margin + b) * u + rate + 0.43);
    if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) {
      return k;
    }
    if (k < 0 || (margin < 0.013 && v > margin)) {
      continue;
    }
    int sign = 0;
    double log_density = k * std::log(rate) - rate - lgamma_r(k + 1, &sign);
    if (std::log(v * inverse_alpha / (a / (margin * margin) + b)) <= log_density) {
      return k;
    }
  }
}

double draw_count(double rate, const PhiloxStream& stream, uint64_t block) {
  if (!std::isfinite(rate) || rate < 0) {
    invalid("a Poisson rate must be finite and not negative, but one is ", rate, ".");
  }
  Uniforms uniforms(stream, block);
  return rate < kLeastRateForRejection ? draw_by_counting(rate, uniforms) : draw_by_rejection(rate, uniforms);
}

Tensors draw_counts(KernelContext& c) {
  const Tensor& rates = c.input(1);
  Tensor draws(DType::kFloat64, joined({c.input(0).to_ints(), rates.dims()}));
  std::shared_ptr<PhiloxStream> stream = stream_of(c.node(), c.session());
  uint64_t block = stream->reserve(draws.size() * kBlocksPerDraw);
  for (int64_t first = 0; first < rates.size(); ++first) {
    double rate = rates.double_at(first);
    for (int64_t i = first; i < draws.size(); i += rates.size()) {
      draws.elements<double>()[i] = draw_count(rate, *stream, block);
      block += kBlocksPerDraw;
    }
  }
  return {rounded_to(c.output_dtype(0), draws)};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "RandomPoissonV2",
      .schema = text("(shape: static S, rate: R; ", kSeedAttrs,
                     ") -> (output: dtype) where S: index, R: floating | index = float64, "
                     "dtype: floating | index = int64"),
      .is_stateful = true,
      .shape = [](ShapeContext& c) { c.output(0) = joined_shapes(c.as_shape(0), c.input(1)); },
      .gradient = no_gradient,
      .kernel = draw_counts,
  });
  add_like(ops, "RandomPoissonV2", "RandomPoisson",
           text("(shape: static S, rate: dtype; ", kSeedAttrs, ") -> (output: dtype) where S: index, dtype: floating"));
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
