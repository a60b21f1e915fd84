#include "kernels/cuda/nvidia/cudnn.h"

#include <algorithm>
#include <climits>
#include <memory>

#include "kernels/cuda/nvidia/cudnn_api.h"
#include "kernels/cuda/nvidia/driver.h"

namespace graphmill::cuda {
namespace {

using ir::WindowAxis;
using Descriptor = std::shared_ptr<void>;

constexpr size_t kMostWorkspaceBytes = size_t{1} << 30;
constexpr int kMostRatings = 32;

std::string explain(const Library& library, int status) { return status_text(library, "cudnnGetErrorString", status); }

int data_type_of(DType dtype) { return dtype == DType::kFloat64 ? 1 : 0; }

// The factor of the new result, or of what its buffer held.
const void* factor(DType dtype, int value) {
  static constexpr std::array<float, 2> kFloats = {0, 1};
  static constexpr std::array<double, 2> kDoubles = {0, 1};
  return dtype == DType::kFloat64 ? static_cast<const void*>(&kDoubles.at(value)) : &kFloats.at(value);
}

Descriptor new_descriptor(const Cudnn::Lifetime& lifetime) {
  void* handle = nullptr;
  lifetime.create(&handle);
  return {handle, [&lifetime](void* descriptor) { lifetime.destroy.attempt(descriptor); }};
}

// cuDNN has no windows of one axis.
ir::Window with_two_axes_or_more(ir::Window window) {
  if (window.axes.size() == 1) {
    window.axes.insert(window.axes.begin(), {.extent = 1, .size = 1, .stride = 1, .dilation = 1, .count = 1});
  }
  return window;
}

std::vector<int> each(const ir::Window& window, int64_t WindowAxis::*field) {
  Dims values = window.each(field);
  return {values.begin(), values.end()};
}

// Extents always come in this order, wherever the channels lie in memory.
std::vector<int> extents(int64_t count, int64_t channels, std::vector<int> spatial) {
  spatial.insert(spatial.begin(), {static_cast<int>(count), static_cast<int>(channels)});
  return spatial;
}

Descriptor describe_images(DType dtype, const std::vector<int>& dims) {
  std::vector<int> strides(dims.size(), 1);
  int stride = dims[1];
  for (size_t axis = dims.size() - 1; axis > 1; --axis) {
    strides[axis] = stride;
    stride *= dims[axis];
  }
  strides[0] = stride;
  const Cudnn& cudnn = Cudnn::get();
  Descriptor images = new_descriptor(cudnn.tensors);
  cudnn.set_tensor(images.get(), data_type_of(dtype), static_cast<int>(dims.size()), dims.data(), strides.data());
  return images;
}

Descriptor describe_input(DType dtype, const ir::Window& window) {
  return describe_images(dtype, extents(window.batch, window.channels, each(window, &WindowAxis::extent)));
}

Descriptor describe_output(DType dtype, const ir::Window& window, int64_t channels) {
  return describe_images(dtype, extents(window.batch, channels, each(window, &WindowAxis::count)));
}

Descriptor describe_filter(DType dtype, const ir::Window& window, int64_t filters) {
  const Cudnn& cudnn = Cudnn::get();
  std::vector<int> dims = extents(filters, window.channels, each(window, &WindowAxis::size));
  Descriptor filter = new_descriptor(cudnn.filters);
  cudnn.set_filter(filter.get(), data_type_of(dtype), Cudnn::kChannelsLast, static_cast<int>(dims.size()), dims.data());
  return filter;
}

Descriptor describe_convolution(DType dtype, const ir::Window& window, bool allows_tf32) {
  const Cudnn& cudnn = Cudnn::get();
  Descriptor convolution = new_descriptor(cudnn.convolutions);
  cudnn.set_convolution(convolution.get(), static_cast<int>(window.axes.size()),
                        each(window, &WindowAxis::before).data(), each(window, &WindowAxis::stride).data(),
                        each(window, &WindowAxis::dilation).data(), Cudnn::kCrossCorrelation, data_type_of(dtype));
  cudnn.set_math_type(convolution.get(), allows_tf32 ? Cudnn::kTf32Math : Cudnn::kFullMath);
  return convolution;
}

struct Roles {
  const Cudnn::Direction* direction;
  Descriptor first;
  Descriptor second;
  Descriptor result;
};

Roles roles_in(const ir::Convolution& convolution, DType dtype, const ir::Window& window) {
  const Cudnn& cudnn = Cudnn::get();
  Descriptor x = describe_input(dtype, window);
  Descriptor y = describe_output(dtype, window, convolution.filters);
  Descriptor filter = describe_filter(dtype, window, convolution.filters);
  switch (convolution.result) {
    case ir::Convolution::Result::kOutput: return {&cudnn.forward, x, filter, y};
    case ir::Convolution::Result::kInputGradient: return {&cudnn.input_gradient, filter, y, x};
    default: return {&cudnn.filter_gradient, x, y, filter};
  }
}

// The best comes first, and the others fit its workspace.
struct Candidates {
  std::vector<int> algorithms;
  size_t workspace_bytes = kMostWorkspaceBytes;
};

Candidates candidates_for(void* handle, const Roles& roles, const Descriptor& geometry) {
  const Cudnn::Direction& direction = *roles.direction;
  std::vector<Cudnn::Rating> ratings(kMostRatings);
  int count = 0;
  int status = direction.rate.attempt(handle, roles.first.get(), roles.second.get(), geometry.get(), roles.result.get(),
                                      kMostRatings, &count, ratings.data());
  ratings.resize(status == 0 ? count : 0);
  Candidates candidates;
  for (const Cudnn::Rating& rating : ratings) {
    size_t bytes = 0;
    if (rating.status == 0 && rating.determinism == Cudnn::kDeterministic &&
        rating.algorithm <= direction.last_plain_algorithm &&
        direction.get_workspace_size.attempt(handle, roles.first.get(), roles.second.get(), geometry.get(),
                                             roles.result.get(), rating.algorithm, &bytes) == 0 &&
        bytes <= candidates.workspace_bytes) {
      candidates.workspace_bytes = candidates.algorithms.empty() ? bytes : candidates.workspace_bytes;
      candidates.algorithms.push_back(rating.algorithm);
    }
  }
  return candidates;
}

}  // namespace

const Cudnn& Cudnn::get() {
  // Never destroyed: descriptors may outlive static objects.
  static const auto* const cudnn = new Cudnn{Library({"libcudnn.so.9"}, how_to_install("cuDNN 9"), explain)};
  return *cudnn;
}

bool is_within_cudnn_limits(const ir::Window& window, int64_t filters) {
  constexpr double kMostElements = INT_MAX;
  auto padded = static_cast<double>(window.batch * std::max(window.channels, filters));
  for (const WindowAxis& axis : window.axes) {
    int64_t covered = (axis.count - 1) * axis.stride + axis.reach();
    padded *= static_cast<double>(std::max(covered, axis.extent + 2 * std::abs(axis.before)));
  }
  auto weights = static_cast<double>(window.volume(&WindowAxis::size) * window.channels * filters);
  return window.axes.size() <= 3 && padded < kMostElements && weights < kMostElements;
}

bool has_even_padding(const WindowAxis& axis) {
  int64_t slack = axis.extent + 2 * axis.before - axis.reach();
  return axis.before >= 0 && slack >= 0 && slack / axis.stride + 1 == axis.count;
}

Dnn::Dnn(void* stream) {
  Cudnn::get().create(&handle_);
  Cudnn::get().set_stream(handle_, stream);
}

std::optional<Dnn::Convolution> Dnn::plan(const ir::Convolution& convolution, DType dtype, bool allows_tf32) const {
  ir::Window window = with_two_axes_or_more(convolution.window);
  Descriptor geometry = describe_convolution(dtype, window, allows_tf32);
  Roles roles = roles_in(convolution, dtype, window);
  Candidates candidates = candidates_for(handle_, roles, geometry);
  if (candidates.algorithms.empty()) {
    return std::nullopt;
  }
  bool is_swapped = convolution.result == ir::Convolution::Result::kInputGradient;  // cuDNN takes the filter first.
  auto run = [=, handle = handle_](const void* first, const void* second, void* result, void* workspace) mutable {
    for (std::vector<int>& algorithms = candidates.algorithms;; algorithms.erase(algorithms.begin())) {
      int status = roles.direction->run.attempt(
          handle, factor(dtype, 1), roles.first.get(), is_swapped ? second : first, roles.second.get(),
          is_swapped ? first : second, geometry.get(), algorithms[0], workspace, candidates.workspace_bytes,
          factor(dtype, 0), roles.result.get(), result);
      // The heuristics sometimes offer an algorithm that then refuses.
      if (status / 1000 != Cudnn::kNotSupported / 1000 || algorithms.size() == 1) {
        return roles.direction->run.require(status);
      }
    }
  };
  return Convolution{run, candidates.workspace_bytes};
}

std::optional<Dnn::Pooling> Dnn::plan(const ir::WindowReduce& reduce, DType dtype) const {
  using enum ir::WindowReduce::Result;
  const Cudnn& cudnn = Cudnn::get();
  ir::Window window = with_two_axes_or_more(reduce.window);
  Descriptor pooling = new_descriptor(cudnn.poolings);
  if (cudnn.set_pooling.attempt(pooling.get(), Cudnn::kMeanPoolingWithoutPadding, Cudnn::kPassOverNan,
                                static_cast<int>(window.axes.size()), each(window, &WindowAxis::size).data(),
                                each(window, &WindowAxis::before).data(),
                                each(window, &WindowAxis::stride).data()) != 0) {
    return std::nullopt;
  }
  Descriptor x = describe_input(dtype, window);
  Descriptor y = describe_output(dtype, window, window.channels);
  if (reduce.result == kMeanGradient) {  // That of a mean reads neither x nor y, so their gradients stand in.
    return [=, &cudnn, handle = handle_](const void* dy, void* dx) {
      cudnn.pool_gradient(handle, pooling.get(), factor(dtype, 1), y.get(), dy, y.get(), dy, x.get(), dx,
                          factor(dtype, 0), x.get(), dx);
    };
  }
  return [=, &cudnn, handle = handle_](const void* operand, void* result) {
    cudnn.pool(handle, pooling.get(), factor(dtype, 1), x.get(), operand, factor(dtype, 0), y.get(), result);
  };
}

}  // namespace graphmill::cuda
