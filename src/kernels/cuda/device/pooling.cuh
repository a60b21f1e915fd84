// The results of ir::WindowReduce.
#pragma once

#include "windows.cuh"

template <class T>
T lowest_finite() {
  if constexpr (kIsFloat<T>) {
    return T(sizeof(T) == 4 ? -3.4028234663852886e38 : -1.7976931348623157e308);
  } else {
    return lowest<T>();
  }
}

// The offset of a window's first largest element, or of its first if all are NaN.
template <int kAxes, class T>
Index largest_in(const Window<kAxes>& windows, Index window, const T* x, Index channels, Index channel) {
  Index best = -1;
  windows.for_each_pixel(window, [&](Index pixel, Index) {
    Index offset = pixel * channels + channel;
    if (best < 0 || x[offset] > x[best] || (x[best] != x[best] && x[offset] == x[offset])) {
      best = offset;
    }
  });
  return best;
}

template <int kAxes>
Index pixel_count(const Window<kAxes>& windows, Index window) {
  Index count = 0;
  windows.for_each_pixel(window, [&](Index, Index) { ++count; });
  return count;
}

template <int kAxes, class T>
void pool_mean(const Window<kAxes>& windows, Index size, Divisor channels, const T* x, T* y) {
  fill_images(y, size, channels, [&](Index window, Index channel) {
    T sum = 0;
    windows.for_each_pixel(window, [&](Index pixel, Index) { sum += x[pixel * channels.value + channel]; });
    return sum / T(pixel_count(windows, window));
  });
}

template <int kAxes, class T>
void pool_max(const Window<kAxes>& windows, Index size, Divisor channels, const T* x, T* y) {
  fill_images(y, size, channels, [&](Index window, Index channel) {
    T largest = x[largest_in(windows, window, x, channels.value, channel)];
    return largest > lowest_finite<T>() ? largest : lowest_finite<T>();
  });
}

template <int kAxes, class T>
void pool_arg_max(const Window<kAxes>& windows, Index size, Divisor channels, const T* x, i64* y) {
  fill_images(y, size, channels,
              [&](Index window, Index channel) { return largest_in(windows, window, x, channels.value, channel); });
}

template <int kAxes, class T>
void pool_mean_gradient(const Window<kAxes>& windows, Index size, Divisor channels, const T* dy, T* dx) {
  fill_images(dx, size, channels, [&](Index pixel, Index channel) {
    T sum = 0;
    windows.for_each_window(pixel, [&](Index window, Index) {
      sum += dy[window * channels.value + channel] / T(pixel_count(windows, window));
    });
    return sum;
  });
}

template <int kAxes, class T>
void pool_max_gradient(const Window<kAxes>& windows, Index size, Divisor channels, const T* x, const T* dy, T* dx) {
  fill_images(dx, size, channels, [&](Index pixel, Index channel) {
    Index offset = pixel * channels.value + channel;
    T sum = 0;
    windows.for_each_window(pixel, [&](Index window, Index) {
      if (x[offset] == x[offset] && largest_in(windows, window, x, channels.value, channel) == offset) {
        sum += dy[window * channels.value + channel];
      }
    });
    return sum;
  });
}
