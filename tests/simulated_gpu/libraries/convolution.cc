// What a convolution must satisfy, and its arithmetic.
#include "libraries/convolution.h"

#include <numeric>

namespace simulated_gpu {
namespace {

constexpr cudnnStatus_t kBad = CUDNN_STATUS_BAD_PARAM;

// Whether all axes but the batch follow each other without gaps.
bool has_packed_images(const Layout& layout) {
  int64_t stride = 1;
  for (size_t i = layout.size() - 1; i > 0; --i) {
    if (layout[i].extent > 1 && layout[i].stride != stride) {
      return false;
    }
    stride *= layout[i].extent;
  }
  return true;
}

// The three arrays, packed: x is [position, C], w is [K, tap, C] and y is [position, K].
template <class T>
void accumulate(const Convolution& convolution, bool deterministic, T* x, T* w, T* y) {
  const int64_t features = convolution.w.axes[0].extent;
  const int64_t channels = convolution.w.axes[1].extent;
  const int64_t tap_count = element_count(convolution.w.axes) / features / channels;
  const bool flipped = convolution.settings.mode == CUDNN_CONVOLUTION;
  const auto visit = [&](int64_t output, const std::vector<Tap>& taps) {
    for (const Tap& tap : taps) {
      T* pixel = x + tap.input * channels;
      T* weights = w + (flipped ? tap_count - 1 - tap.index : tap.index) * channels;
      for (int64_t k = 0; k < features; ++k, weights += tap_count * channels) {
        T& result = y[output * features + k];
        switch (convolution.direction) {
          case Direction::kForward: result += std::transform_reduce(pixel, pixel + channels, weights, T{0}); break;
          case Direction::kBackwardData: add_multiple(pixel, result, weights, channels); break;
          case Direction::kBackwardFilter: add_multiple(weights, result, pixel, channels); break;
        }
      }
    }
  };
  for_each_window(convolution.x.axes, convolution.y.axes, convolution.settings.axes, deterministic, visit);
}

template <class T>
void enqueue_typed(const char* origin, CUstream stream, const Convolution& convolution,
                   const ConvolutionOperands& operands, bool deterministic) {
  const T alpha = host_scalar<T>(operands.alpha, kBad);
  const T beta = host_scalar<T>(operands.beta, kBad);
  const cudnnDataType_t type = convolution.x.type;
  // In the order of Direction, which thus indexes the result.
  const std::array<Array, 3> arrays = {array_at(operands.y, type, channels_last(convolution.y.axes)),
                                       array_at(operands.x, type, channels_last(convolution.x.axes)),
                                       array_at(operands.w, type, channels_last(convolution.w.axes))};
  const auto result = static_cast<size_t>(convolution.direction);
  const Array workspace{operands.workspace, 1, {{static_cast<int64_t>(operands.workspace_size), 1}}};
  for (size_t i = 0; i < arrays.size(); ++i) {
    require(!workspace.overlaps(arrays[i]), kBad, "the workspace overlaps an operand");
    require(i == result ? !overlaps_itself(arrays[i].layout) : !arrays[i].overlaps(arrays[result]), kBad,
            "the result overlaps itself or an input");
  }
  const auto run = [=](Memory& memory) {
    scribble(memory, workspace);
    std::array<std::vector<T>, 3> values;
    for (size_t i = 0; i < arrays.size(); ++i) {
      values[i] = i == result ? std::vector<T>(element_count(arrays[i].layout)) : arrays[i].gather<T>(memory);
      if (type == CUDNN_DATA_FLOAT && convolution.settings.math != CUDNN_FMA_MATH) {
        std::ranges::transform(values[i], values[i].begin(), to_tf32);
      }
    }
    accumulate(convolution, deterministic, values[1].data(), values[2].data(), values[0].data());
    arrays[result].blend(memory, values[result], alpha, beta);
  };
  enqueue(stream, {origin, run});
}

}  // namespace

Convolution::Convolution(Direction direction, cudnnTensorDescriptor_t input, cudnnFilterDescriptor_t filter,
                         cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t output)
    : direction(direction),
      x(described(input)),
      w(described(filter)),
      y(described(output)),
      settings(described(convolution)) {
  require(w.axes.size() == settings.axes.size() + 2, kBad, "the filter's rank does not fit the convolution's");
  for (size_t i = 0; i < settings.axes.size(); ++i) {
    settings.axes[i].size = w.axes[i + 2].extent;
  }
  check_window(x, y, settings.axes);
  require(w.type == x.type, kBad, "the filter's type differs from the tensors'");
  require(w.axes[0].extent == y.axes[1].extent && w.axes[1].extent == x.axes[1].extent, kBad, "the filter maps ",
          w.axes[1].extent, " channels to ", w.axes[0].extent, ", but the tensors have ", x.axes[1].extent, " and ",
          y.axes[1].extent);
}

// After the tables of supported algorithms in cuDNN's reference. NVIDIA's library takes more than they list.
bool Convolution::is_supported() const {
  if (settings.compute_type != x.type) {
    return false;
  }
  if (w.format == CUDNN_TENSOR_NHWC) {
    return x.type == CUDNN_DATA_FLOAT && has_packed_images(channels_last(x.axes)) &&
           has_packed_images(channels_last(y.axes));
  }
  return direction == Direction::kForward || has_packed_images(y.axes);
}

void enqueue_convolution(const char* origin, CUstream stream, const Convolution& convolution,
                         const ConvolutionOperands& operands, bool deterministic) {
  const auto typed = convolution.x.type == CUDNN_DATA_FLOAT ? enqueue_typed<float> : enqueue_typed<double>;
  typed(origin, stream, convolution, operands, deterministic);
}

}  // namespace simulated_gpu
