// WAV files. Samples are floats from -1 to 1, and a bad file raises InvalidArgument.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/tensor.h"

namespace graphmill::formats {

struct Sound {
  Tensor samples;  // float32 [frames, channels]
  int64_t sample_rate;
};

// Takes integers of 8, 16, 24 or 32 bits and floats of 32 or 64.
Sound decode_wav(std::string_view file);

// Writes 16-bit integers, clipping what is too loud. The channels of a frame are next to each other.
std::string encode_wav(std::span<const float> samples, int64_t channels, int64_t sample_rate);

}  // namespace graphmill::formats
