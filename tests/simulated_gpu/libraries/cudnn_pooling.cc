// cuDNN's pooling and its gradient.
#include <limits>

#include "libraries/cudnn_descriptors.h"

namespace simulated_gpu {
namespace {

constexpr cudnnStatus_t kBad = CUDNN_STATUS_BAD_PARAM;

// Descriptors that fit each other, copied. The methods take packed arrays with the channels last.
struct Pooling {
  Pooling(cudnnPoolingDescriptor_t pooling, cudnnTensorDescriptor_t input, cudnnTensorDescriptor_t output)
      : settings(described(pooling)), x(described(input)), y(described(output)), channels(x.axes[1].extent) {
    check_window(x, y, settings.axes);
    require(y.axes[1].extent == channels, kBad, "the tensors' channels differ");
    for (const WindowAxis& axis : settings.axes) {
      require(axis.padding < axis.size, CUDNN_STATUS_NOT_SUPPORTED, "a window lies wholly in the padding");
      window_size *= axis.size;
    }
  }

  Array input_at(const void* address) const { return array_at(address, x.type, channels_last(x.axes)); }
  Array output_at(const void* address) const { return array_at(address, y.type, channels_last(y.axes)); }

  bool is_maximum() const {
    return settings.mode == CUDNN_POOLING_MAX || settings.mode == CUDNN_POOLING_MAX_DETERMINISTIC;
  }

  int64_t divisor(const std::vector<Tap>& taps) const {
    return settings.mode == CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING ? window_size : std::ssize(taps);
  }

  template <class T>
  std::vector<T> forward(const std::vector<T>& inputs) const {
    std::vector<T> outputs(element_count(y.axes));
    for_each_window(x.axes, y.axes, settings.axes, true, [&](int64_t output, const std::vector<Tap>& taps) {
      for (int64_t c = 0; c < channels; ++c) {
        T sum = 0;
        T largest = -std::numeric_limits<T>::infinity();
        for (const Tap& tap : taps) {
          const T value = inputs[tap.input * channels + c];
          sum += value;
          largest = value > largest || (std::isnan(value) && settings.nans == CUDNN_PROPAGATE_NAN) ? value : largest;
        }
        outputs[output * channels + c] = is_maximum() ? largest : sum / divisor(taps);
      }
    });
    return outputs;
  }

  // A maximum's gradient goes to the first input that equals the output which the caller gives.
  template <class T>
  std::vector<T> backward(const std::vector<T>& inputs, const std::vector<T>& outputs, const std::vector<T>& dy) const {
    std::vector<T> dx(element_count(x.axes));
    const bool deterministic = settings.mode != CUDNN_POOLING_MAX;
    for_each_window(x.axes, y.axes, settings.axes, deterministic, [&](int64_t output, const std::vector<Tap>& taps) {
      for (int64_t c = 0; c < channels; ++c) {
        const int64_t from = output * channels + c;
        for (const Tap& tap : taps) {
          const int64_t to = tap.input * channels + c;
          if (!is_maximum()) {
            dx[to] += dy[from] / divisor(taps);
          } else if (inputs[to] == outputs[from]) {
            dx[to] += dy[from];
            break;
          }
        }
      }
    });
    return dx;
  }

  PoolingDescriptor settings;
  TensorDescriptor x;
  TensorDescriptor y;
  int64_t channels;
  int64_t window_size = 1;
};

// Queues the blend into `result` of what `compute` makes of the packed inputs.
template <class Compute>
void enqueue_pooling(const char* origin, cudnnHandle_t handle, const void* alpha, const void* beta,
                     const std::vector<Array>& inputs, const Array& result, Compute compute) {
  require(!overlaps_itself(result.layout), kBad, "the result overlaps itself");
  for (const Array& input : inputs) {
    require(!input.overlaps(result), kBad, "the result overlaps an input");
  }
  const auto enqueue_typed = [&]<class T>(T) {
    const auto run = [=, scale = host_scalar<T>(alpha, kBad), keep = host_scalar<T>(beta, kBad)](Memory& memory) {
      std::array<std::vector<T>, 3> values;
      for (size_t i = 0; i < inputs.size(); ++i) {
        values[i] = inputs[i].gather<T>(memory);
      }
      result.blend(memory, compute(values), scale, keep);
    };
    enqueue(stream_of(handle), {origin, run});
  };
  if (result.element_size == sizeof(float)) {
    enqueue_typed(float{});
  } else {
    enqueue_typed(double{});
  }
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnPoolingForward(cudnnHandle_t handle, cudnnPoolingDescriptor_t descriptor, const void* alpha,
                                  cudnnTensorDescriptor_t x, const void* x_data, const void* beta,
                                  cudnnTensorDescriptor_t y, void* y_data) {
  return dnn_call(__func__, [&, origin = __func__] {
    const Pooling pooling(descriptor, x, y);
    enqueue_pooling(origin, handle, alpha, beta, {pooling.input_at(x_data)}, pooling.output_at(y_data),
                    [pooling](const auto& values) { return pooling.forward(values[0]); });
  });
}

cudnnStatus_t cudnnPoolingBackward(cudnnHandle_t handle, cudnnPoolingDescriptor_t descriptor, const void* alpha,
                                   cudnnTensorDescriptor_t y, const void* y_data, cudnnTensorDescriptor_t dy,
                                   const void* dy_data, cudnnTensorDescriptor_t x, const void* x_data, const void* beta,
                                   cudnnTensorDescriptor_t dx, void* dx_data) {
  return dnn_call(__func__, [&, origin = __func__] {
    const Pooling pooling(descriptor, dx, dy);
    // An average needs neither x nor y, which may then be null.
    const bool needed = pooling.is_maximum();
    require((x == nullptr && !needed) || described(x) == pooling.x, kBad,
            "x and dx differ in type, extents or strides");
    require((y == nullptr && !needed) || described(y) == pooling.y, kBad,
            "y and dy differ in type, extents or strides");
    std::vector<Array> inputs = {pooling.output_at(dy_data)};
    if (needed) {
      inputs.push_back(pooling.input_at(x_data));
      inputs.push_back(pooling.output_at(y_data));
    }
    enqueue_pooling(origin, handle, alpha, beta, inputs, pooling.input_at(dx_data),
                    [pooling](const auto& values) { return pooling.backward(values[1], values[2], values[0]); });
  });
}

}  // extern "C"
}  // namespace simulated_gpu
