// Windows that slide over dense images of [batch, spatial axes..., channels], and the primitives that use them.
#pragma once

#include <cstdint>
#include <vector>

#include "base/shape.h"

namespace graphmill::ir {

// Tap t of window w lies on pixel w * stride + t * dilation - before, or on padding if the image has no such pixel.
struct WindowAxis {
  int64_t extent;  // Pixels.
  int64_t size;    // Taps.
  int64_t stride;
  int64_t dilation;
  int64_t before;
  int64_t count;  // Windows.

  int64_t reach() const { return (size - 1) * dilation + 1; }
  bool operator==(const WindowAxis&) const = default;
};

struct Window {
  int64_t batch;
  std::vector<WindowAxis> axes;
  int64_t channels;

  // One field of every axis, such as &WindowAxis::size, and the product of those.
  Dims each(int64_t WindowAxis::*field) const;
  int64_t volume(int64_t WindowAxis::*field) const { return element_count(each(field)); }
  Dims input_dims() const;
  Dims output_dims(int64_t output_channels) const;

  bool operator==(const Window&) const = default;
};

// The filter is [taps..., channels, filters] or, if depthwise, [taps..., channels] with as many filters as channels.
struct Convolution {
  enum class Result : uint8_t {
    kOutput,          // (x, filter)
    kInputGradient,   // (dy, filter)
    kFilterGradient,  // (x, dy)
  };

  Result result;
  Window window;
  int64_t filters;
  bool is_depthwise;

  double multiply_adds() const;
  bool operator==(const Convolution&) const = default;
};

// Padding takes no part, and every window holds a pixel. A maximum passes over NaN, and a tie goes to the first tap.
struct WindowReduce {
  enum class Result : uint8_t {
    kMean,          // (x)
    kMax,           // (x)
    kArgMax,        // (x): int64 positions among all the elements of x.
    kMeanGradient,  // (dy)
    kMaxGradient,   // (x, dy)
  };

  Result result;
  Window window;

  bool operator==(const WindowReduce&) const = default;
};

}  // namespace graphmill::ir
