#include "ir/window_builder.h"

#include <algorithm>
#include <utility>

#include "ir/program.h"

namespace graphmill::ir {
namespace {

using Result = Convolution::Result;

// Kernels fill their vectors with the channels of the result.
constexpr int64_t kFewChannels = 4;

Value widened(Value x) { return cast(x, compute_dtype(x.dtype())); }

// The same windows, without idle axes, and without steps that are never taken, which may be of any size.
Window simplified(Window window) {
  for (WindowAxis& axis : window.axes) {
    axis.stride = axis.count > 1 ? axis.stride : 1;
    axis.dilation = axis.size > 1 ? axis.dilation : 1;
  }
  constexpr WindowAxis kIdle = {.extent = 1, .size = 1, .stride = 1, .dilation = 1, .before = 0, .count = 1};
  std::erase(window.axes, kIdle);
  if (window.axes.empty()) {
    window.axes.push_back(kIdle);
  }
  return window;
}

Window with_channels(Window window, int64_t channels) {
  window.channels = channels;
  return window;
}

Dims filter_dims(const Window& window, int64_t channels, int64_t filters) {
  Dims dims = window.each(&WindowAxis::size);
  dims.insert(dims.end(), {channels, filters});
  return dims;
}

Value add_convolution(Convolution convolution, Value a, Value b, Dims dims) {
  convolution.window = simplified(std::move(convolution.window));
  Value left = widened(a);
  Value right = widened(b);
  return cast(a.builder->add({std::move(convolution), {left.id, right.id}, left.dtype(), std::move(dims)}), a.dtype());
}

// With strides of 1, a convolution is the input gradient of its mirror image, and the other way round.
bool has_unit_strides(const Window& window) {
  return std::all_of(window.axes.begin(), window.axes.end(), [](const WindowAxis& axis) { return axis.stride == 1; });
}

Window mirrored(Window window, int64_t filters) {
  for (WindowAxis& axis : window.axes) {
    std::swap(axis.extent, axis.count);
    axis.before = axis.reach() - 1 - axis.before;
  }
  return with_channels(std::move(window), filters);
}

Value mirrored(Value filter) {
  Dims dims = {filter.size() / filter.dim(-2) / filter.dim(-1), filter.dim(-2), filter.dim(-1)};
  return transpose(slice(reshape(filter, dims), {dims[0] - 1, 0, 0}, dims, {-1, 1, 1}), {0, 2, 1});
}

// The mirror image has a window for each pixel of the input.
bool is_worth_mirroring(const Window& window) {
  int64_t windows = window.volume(&WindowAxis::count);
  return has_unit_strides(window) && window.volume(&WindowAxis::extent) <= windows + windows / 8;
}

// A channel for each filter of a depthwise convolution.
Value repeat_channels(Value x, int64_t filters) {
  Dims dims = x.dims();
  dims.back() = filters;
  return reshape(broadcast_to(reshape(x, {x.size(), 1}), {x.size(), filters / x.dim(-1)}), dims);
}

Convolution depthwise(Result result, const Window& window, int64_t filters) {
  return {result, with_channels(window, filters), filters, true};
}

}  // namespace

Value convolve(const Window& window, Value x, Value filter) {
  int64_t filters = filter.dim(-1);
  Dims dims = window.output_dims(filters);
  if (x.size() == 0 || filter.size() == 0 || element_count(dims) == 0) {
    return x.builder->full(x.dtype(), dims, 0);
  }
  if (filter.dim(-2) != window.channels) {
    return add_convolution(depthwise(Result::kOutput, window, filters), repeat_channels(x, filters), filter, dims);
  }
  if (filters <= kFewChannels && window.channels > 2 * kFewChannels && is_worth_mirroring(window)) {
    Convolution mirror = {Result::kInputGradient, mirrored(window, filters), window.channels, false};
    return add_convolution(mirror, x, mirrored(filter), dims);
  }
  return add_convolution({Result::kOutput, window, filters, false}, x, filter, dims);
}

Value convolve_input_gradient(const Window& window, Value dy, Value filter) {
  int64_t filters = filter.dim(-1);
  Dims dims = window.input_dims();
  if (dy.size() == 0 || filter.size() == 0 || element_count(dims) == 0) {
    return dy.builder->full(dy.dtype(), dims, 0);
  }
  if (filter.dim(-2) != window.channels) {
    Dims by_filter = {element_count(dims), filters / window.channels};
    return reshape(sum(add_convolution(depthwise(Result::kInputGradient, window, filters), dy, filter, by_filter), {1}),
                   dims);
  }
  if (window.channels > kFewChannels && is_worth_mirroring(window)) {
    Convolution mirror = {Result::kOutput, mirrored(window, filters), window.channels, false};
    return add_convolution(mirror, dy, mirrored(filter), dims);
  }
  return add_convolution({Result::kInputGradient, window, filters, false}, dy, filter, dims);
}

Value convolve_filter_gradient(const Window& window, Value x, Value dy, int64_t depth) {
  int64_t filters = dy.dim(-1);
  Dims dims = filter_dims(window, depth, filters);
  if (x.size() == 0 || dy.size() == 0 || element_count(dims) == 0) {
    return x.builder->full(x.dtype(), dims, 0);
  }
  if (depth != window.channels) {
    return add_convolution(depthwise(Result::kFilterGradient, window, filters), repeat_channels(x, filters), dy, dims);
  }
  return add_convolution({Result::kFilterGradient, window, filters, false}, x, dy, dims);
}

Value reduce_windows(WindowReduce::Result result, const Window& window, const Values& operands) {
  using enum WindowReduce::Result;
  Builder& builder = *operands[0].builder;
  Dims pooled = window.output_dims(window.channels);
  Dims dims = result == kMeanGradient || result == kMaxGradient ? window.input_dims() : pooled;
  DType dtype = result == kArgMax ? DType::kInt64 : operands[0].dtype();
  if (element_count(pooled) == 0) {
    return builder.full(dtype, dims, 0);
  }
  DType wide = is_integer(operands[0].dtype()) ? DType::kInt64 : compute_dtype(operands[0].dtype());
  std::vector<int> ids;
  for (Value operand : operands) {
    ids.push_back(cast(operand, wide).id);
  }
  WindowReduce primitive = {result, simplified(window)};
  return cast(builder.add({std::move(primitive), ids, result == kArgMax ? dtype : wide, std::move(dims)}), dtype);
}

}  // namespace graphmill::ir
