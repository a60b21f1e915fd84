// The results of ir::Convolution as plain sums. They serve depthwise filters, and whatever cuDNN refuses.
#pragma once

#include "windows.cuh"

// [taps, depth, filters]. A depthwise filter has depth 1, and each of its filters sees its own channel.
struct Filter {
  Divisor depth;
  Divisor filters;
  Divisor channels;
  bool is_depthwise;
};

template <int kAxes, class T>
void convolve(const Window<kAxes>& windows, Filter shape, Index size, const T* x, const T* filter, T* y) {
  fill_images(y, size, shape.filters, [&](Index window, Index which) {
    T sum = 0;
    windows.for_each_pixel(window, [&](Index pixel, Index tap) {
      const T* channels = x + pixel * shape.channels.value + (shape.is_depthwise ? which : 0);
      for (Index i = 0; i < shape.depth.value; ++i) {
        sum = fma(channels[i], filter[(tap * shape.depth.value + i) * shape.filters.value + which], sum);
      }
    });
    return sum;
  });
}

template <int kAxes, class T>
void convolve_input_gradient(const Window<kAxes>& windows, Filter shape, Index size, const T* dy, const T* filter,
                             T* dx) {
  fill_images(dx, size, shape.channels, [&](Index pixel, Index channel) {
    Index first = shape.is_depthwise ? channel : 0;
    Index end = shape.is_depthwise ? channel + 1 : shape.filters.value;
    T sum = 0;
    windows.for_each_window(pixel, [&](Index window, Index tap) {
      const T* weights = filter + (tap * shape.depth.value + channel - first) * shape.filters.value;
      for (Index which = first; which < end; ++which) {
        sum = fma(dy[window * shape.filters.value + which], weights[which], sum);
      }
    });
    return sum;
  });
}

// A team adds up one weight's gradient over the windows.
template <int kAxes, class T>
void convolve_filter_gradient(const Window<kAxes>& windows, Filter shape, const Team& team, const T* x, const T* dy,
                              T* sums) {
  Index tap = team.column;
  Index which = shape.filters.take_from(tap);
  Index channel = shape.depth.take_from(tap) + (shape.is_depthwise ? which : 0);
  T sum = 0;
  for (Index window = team.first; window < team.end; window += team.step) {
    if (Index pixel = windows.pixel_under(window, tap); pixel >= 0) {
      sum = fma(x[pixel * shape.channels.value + channel], dy[window * shape.filters.value + which], sum);
    }
  }
  sum = team.total(sum, [](T a, T b) { return a + b; });
  if (team.has_result) {
    sums[team.result] = sum;
  }
}
