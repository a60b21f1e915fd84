#include "ir/window.h"

namespace graphmill::ir {
namespace {

Dims framed(int64_t batch, Dims spatial, int64_t channels) {
  spatial.insert(spatial.begin(), batch);
  spatial.push_back(channels);
  return spatial;
}

}  // namespace

Dims Window::each(int64_t WindowAxis::*field) const {
  Dims values;
  for (const WindowAxis& axis : axes) {
    values.push_back(axis.*field);
  }
  return values;
}

Dims Window::input_dims() const { return framed(batch, each(&WindowAxis::extent), channels); }

Dims Window::output_dims(int64_t output_channels) const {
  return framed(batch, each(&WindowAxis::count), output_channels);
}

double Convolution::multiply_adds() const {
  return static_cast<double>(element_count(window.output_dims(filters))) *
         static_cast<double>(window.volume(&WindowAxis::size) * (is_depthwise ? 1 : window.channels));
}

}  // namespace graphmill::ir
