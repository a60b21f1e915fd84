#include "ops/ctc/frames.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/parallel.h"

namespace graphmill::ops {

Shape require_frames(const ShapeContext& c, int lengths) {
  Shape logits = c.require_rank(0, 3);
  std::optional<int64_t> batch_size = merge_extents(logits[1], c.require_rank(lengths, 1)[0]);
  if (!batch_size) {
    invalid("inputs is [time, batch, classes] with a batch of ", logits[1], ", but sequence_length has ",
            c.input(lengths)[0], " elements; the two must match.");
  }
  if (logits[2] == 0) {
    invalid("inputs has 0 classes, but needs at least 1, the blank.");
  }
  return {logits[0], *batch_size, logits[2]};
}

Frames::Frames(const Tensor& logits, const Tensor& lengths, ErrorCode too_long)
    : logits_(logits), lengths_(lengths.to_ints()) {
  for (int64_t example = 0; example < batch_size(); ++example) {
    if (length(example) < 0) {
      invalid("sequence_length[", example, "] is ", length(example), ", but a length cannot be negative.");
    }
    if (length(example) > logits.dims()[0]) {
      fail(too_long, "sequence_length[", example, "] is ", length(example), ", but inputs has only ", logits.dims()[0],
           " time steps.");
    }
  }
}

void Frames::for_each_example(int64_t frame_cost, const std::function<void(int64_t)>& work) const {
  constexpr double kCostPerTask = 2048;
  double cost = static_cast<double>(logits_.dims()[0] * batch_size()) * static_cast<double>(frame_cost);
  auto tasks = static_cast<int>(std::clamp<double>(cost / kCostPerTask, 1, thread_count()));
  std::atomic<int64_t> next = 0;  // Lengths differ, so examples are dealt out as threads come free.
  parallel_tasks(tasks, [&](int /*task*/) {
    for (int64_t example = next++; example < batch_size(); example = next++) {
      work(example);
    }
  });
}

double softmax_of_frame(std::span<const float> logits, std::span<float> probabilities) {
  float largest = *std::max_element(logits.begin(), logits.end());
  double total = 0;
  for (size_t i = 0; i < logits.size(); ++i) {
    probabilities[i] = std::exp(logits[i] - largest);
    total += probabilities[i];
  }
  auto scale = static_cast<float>(1 / total);
  for (float& probability : probabilities) {
    probability *= scale;
  }
  return largest + std::log(total);
}

}  // namespace graphmill::ops
