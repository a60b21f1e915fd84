// The distributions over class ids that candidate samplers draw from. Each spends its random words as TensorFlow's
// does, so that a seed gives the same classes; the tests pin that to recorded draws.
#pragma once

#include <memory>
#include <vector>

#include "ops/random/streams.h"

namespace graphmill::ops {

class ClassDistribution {
 public:
  virtual ~ClassDistribution() = default;

  virtual int64_t draw(WordReader& reader) const = 0;
  virtual float probability(int64_t id) const = 0;
  // How many classes can be drawn at all.
  virtual int64_t support_size() const = 0;
  // Sees the true classes of each batch, after its candidates are drawn.
  virtual void observe(const Tensor& /*classes*/) {}
};

std::unique_ptr<ClassDistribution> uniform_classes(int64_t count);
// Zipf's law: class k has the probability log((k + 2) / (k + 1)) / log(count + 1).
std::unique_ptr<ClassDistribution> log_uniform_classes(int64_t count);
// In proportion to one more than the number of times that a class has been observed.
std::unique_ptr<ClassDistribution> learned_classes(int64_t count);
// In proportion to the weights, which must be finite, not negative and not all zero.
std::unique_ptr<ClassDistribution> weighted_classes(std::vector<float> weights);

}  // namespace graphmill::ops
