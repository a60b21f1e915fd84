// The inner loops of pooling and of depthwise convolution, which treat each channel alone. Offsets count elements.
#pragma once

#include <cstdint>
#include <span>

#include "base/dtype.h"

namespace graphmill::cpu::conv {

// A tap that lies on a pixel, not on padding.
struct Tap {
  int64_t pixel;   // The offset of its first channel in the images, for the first window of a run,
  int64_t weight;  // and in a depthwise filter.
};

// Neighbouring windows that have the same taps on pixels.
struct Run {
  std::span<const Tap> taps;
  int64_t output;  // The offset of the first window's first channel.
  int64_t windows;
  int64_t pixel_step;  // From a window to the next.
  int64_t channels;
};

// (a, b, result), in the order of the primitive's operands; b is a where there is only one. Gradients add to their
// result.
using ChannelLoop = void (*)(const Run& run, const void* a, const void* b, void* result);

struct ChannelLoops {
  ChannelLoop max;
  ChannelLoop arg_max;
  ChannelLoop max_gradient;
  // Only for floats.
  ChannelLoop mean;
  ChannelLoop mean_gradient;
  ChannelLoop weighted_sum;
  ChannelLoop input_gradient;
  ChannelLoop filter_gradient;
};

const ChannelLoops& channel_loops_for(DType dtype);

}  // namespace graphmill::cpu::conv
