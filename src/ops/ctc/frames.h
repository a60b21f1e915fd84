// What CTC's loss and decoders share. Their logits are [time, batch, classes], and the last class is the blank.
#pragma once

#include <limits>
#include <span>

#include "ops/rules.h"

namespace graphmill::ops {

inline constexpr float kLogZero = -std::numeric_limits<float>::infinity();

// Checks input 0, the logits, against the input that holds the sequences' lengths, and returns the logits' shape.
Shape require_frames(const ShapeContext& c, int lengths);

class Frames {
 public:
  // Raises `too_long` for a length beyond the logits' time axis.
  Frames(const Tensor& logits, const Tensor& lengths, ErrorCode too_long);

  int64_t batch_size() const { return logits_.dims()[1]; }
  int64_t classes() const { return logits_.dims()[2]; }
  int64_t blank() const { return classes() - 1; }
  int64_t length(int64_t example) const { return lengths_[example]; }
  int64_t offset(int64_t time, int64_t example) const { return (time * batch_size() + example) * classes(); }
  std::span<const float> logits(int64_t time, int64_t example) const {
    return logits_.elements<const float>().subspan(offset(time, example), classes());
  }

  // Calls `work` for each example, on all threads if there is enough to do. A frame takes about `frame_cost` exp calls.
  void for_each_example(int64_t frame_cost, const std::function<void(int64_t)>& work) const;

 private:
  Tensor logits_;
  Dims lengths_;
};

// Writes the softmax of `logits`, and returns what to subtract from a logit for its logarithm.
double softmax_of_frame(std::span<const float> logits, std::span<float> probabilities);

}  // namespace graphmill::ops
