// Resizes images by mixing a few source pixels along each axis. It needs no set-up, so a new shape costs nothing.
#pragma once

#include <vector>

#include "base/tensor.h"

namespace graphmill::cpu {

// Along one axis, every target mixes `count` source pixels, which lie within `count` of one another.
struct Taps {
  int64_t count = 0;
  Dims pixels;  // By target, then by tap, as the weights are.
  std::vector<float> weights;
};

enum class Mixing {
  kWeighted,
  // Two taps, as a + (b - a) * the second weight, and columns before rows. That gives TensorFlow's bits.
  kLinear,
};

// `images` is uint8 or float32 and `result` float32, both of [batch, height, width, channels] and not empty.
void resample(const Tensor& images, const Taps& rows, const Taps& columns, Mixing mixing, const Tensor& result);

}  // namespace graphmill::cpu
