// The sliding window that convolution and pooling share.
#pragma once

#include <vector>

#include "libraries/arrays.h"

namespace simulated_gpu {

struct WindowAxis {
  int64_t size;
  int64_t padding;  // On both sides.
  int64_t stride;
  int64_t dilation = 1;
};

// A point of the window that lies inside the input.
struct Tap {
  int64_t input;  // Among all the positions of the batch.
  int64_t index;  // Within the window.
};

// Calls `visit` with each output position of the batch and its taps. The layouts are in cuDNN's order. An algorithm
// that is not deterministic goes backwards every other time, so that its sums round differently.
template <class Visit>
void for_each_window(const Layout& x, const Layout& y, const std::vector<WindowAxis>& window, bool deterministic,
                     Visit visit) {
  static int runs = 0;
  const bool backwards = !deterministic && ++runs % 2 == 0;
  const int64_t count = element_count(y) / y[1].extent;
  std::vector<Tap> taps;
  std::vector<Tap> extended;
  for (int64_t step = 0; step < count; ++step) {
    const int64_t output = backwards ? count - 1 - step : step;
    int64_t inner = count / y[0].extent;
    taps.assign(1, {output / inner, 0});
    for (size_t i = 0; i < window.size(); ++i) {
      const WindowAxis& axis = window[i];
      const int64_t extent = x[i + 2].extent;
      inner /= y[i + 2].extent;
      const int64_t start = output / inner % y[i + 2].extent * axis.stride - axis.padding;
      extended.clear();
      for (const Tap& tap : taps) {
        for (int64_t j = 0, at = start; j < axis.size && at < extent; ++j, at += axis.dilation) {
          if (at >= 0) {
            extended.push_back({tap.input * extent + at, tap.index * axis.size + j});
          }
        }
      }
      taps.swap(extended);
    }
    visit(output, taps);
  }
}

}  // namespace simulated_gpu
