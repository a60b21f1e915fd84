#include "ops/summary/pixels.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace graphmill::ops {
namespace {

constexpr float kFaintest = 1e-6F;  // An image of rounding noise stays blank.

bool is_finite(std::span<const float> pixel) {
  return std::ranges::all_of(pixel, [](float value) { return std::isfinite(value); });
}

void scale_to_bytes(std::span<const float> values, std::span<const uint8_t> bad_color, std::span<uint8_t> bytes) {
  const size_t channels = bad_color.size();
  float lowest = 0;
  float highest = 0;
  for (size_t start = 0; start < values.size(); start += channels) {
    const std::span<const float> pixel = values.subspan(start, channels);
    if (is_finite(pixel)) {
      lowest = std::min(lowest, std::ranges::min(pixel));
      highest = std::max(highest, std::ranges::max(pixel));
    }
  }
  const float magnitude = std::max(highest, -lowest);
  const float range = lowest < 0 ? 127 : 255;
  const float offset = lowest < 0 ? 128 : 0;
  const float scale = magnitude < kFaintest ? 0 : range / magnitude;
  for (size_t start = 0; start < values.size(); start += channels) {
    const bool is_good = is_finite(values.subspan(start, channels));
    for (size_t channel = 0; channel < channels; ++channel) {
      const size_t at = start + channel;
      bytes[at] = is_good ? static_cast<uint8_t>(values[at] * scale + offset) : bad_color[channel];
    }
  }
}

}  // namespace

Tensor displayable_image(const Tensor& batch, int64_t index, const Tensor& bad_color) {
  const int64_t channels = batch.dims()[3];
  Tensor image(DType::kUInt8, {batch.dims()[1], batch.dims()[2], channels});
  const int64_t start = index * image.size();
  if (batch.dtype() == DType::kUInt8) {
    image.copy_from(0, batch, start, image.size());
    return image;
  }
  if (bad_color.dtype() != DType::kUInt8 || bad_color.size() < channels) {
    invalid("bad_color must be uint8 with a value for each of ", channels, " channels, but is ", bad_color.dtype(),
            bad_color.dims(), ".");
  }
  std::vector<float> values(image.size());
  for (int64_t i = 0; i < image.size(); ++i) {
    values[i] = static_cast<float>(batch.double_at(start + i));
  }
  scale_to_bytes(values, bad_color.elements<const uint8_t>().first(channels), image.elements<uint8_t>());
  return image;
}

}  // namespace graphmill::ops
