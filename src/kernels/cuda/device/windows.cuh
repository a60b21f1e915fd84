// The windows of ir/window.h, for what cuDNN cannot express. Pixels and windows are numbered through the whole batch.
#pragma once

#include "teams.cuh"

struct WindowAxis {
  Divisor extent;
  Divisor size;
  Divisor count;
  Divisor stride;
  Index dilation;
  Index before;
};

template <int kAxes>
struct Window {
  WindowAxis axes[kAxes];
  Index taps;

  // -1 on padding.
  Index pixel_under(Index window, Index tap) const {
    Index pixel = 0;
    Index scale = 1;
#pragma unroll
    for (int i = kAxes - 1; i >= 0; --i) {
      const WindowAxis& axis = axes[i];
      Index at = axis.count.take_from(window) * axis.stride.value;
      at += axis.size.take_from(tap) * axis.dilation - axis.before;
      if (at < 0 || at >= axis.extent.value) {
        return -1;
      }
      pixel += at * scale;
      scale *= axis.extent.value;
    }
    return pixel + window * scale;
  }

  // The window whose tap lies on the pixel, or -1.
  Index window_over(Index pixel, Index tap) const {
    Index window = 0;
    Index scale = 1;
#pragma unroll
    for (int i = kAxes - 1; i >= 0; --i) {
      const WindowAxis& axis = axes[i];
      Index at = axis.extent.take_from(pixel) + axis.before;
      at -= axis.size.take_from(tap) * axis.dilation;
      if (at < 0 || axis.stride.take_from(at) != 0 || at >= axis.count.value) {
        return -1;
      }
      window += at * scale;
      scale *= axis.count.value;
    }
    return window + pixel * scale;
  }

  // Both visit (the pixel or window, the tap).
  template <class Visit>
  void for_each_pixel(Index window, Visit visit) const {
    for (Index tap = 0; tap < taps; ++tap) {
      if (Index pixel = pixel_under(window, tap); pixel >= 0) {
        visit(pixel, tap);
      }
    }
  }

  template <class Visit>
  void for_each_window(Index pixel, Visit visit) const {
    for (Index tap = 0; tap < taps; ++tap) {
      if (Index window = window_over(pixel, tap); window >= 0) {
        visit(window, tap);
      }
    }
  }
};

// Sets each element of [places, channels] to value(place, channel).
template <class T, class Value>
void fill_images(T* result, Index size, Divisor channels, Value value) {
  FOR_EACH_POSITION(position, size) {
    Index place = position;
    Index channel = channels.take_from(place);
    result[position] = value(place, channel);
  }
}
