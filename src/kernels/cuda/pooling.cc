// Pooling. Means go to cuDNN, unless they have uneven padding, dilation or three axes. It does not say what the maximum
// of NaNs is, or which of equal maxima takes the gradient, so maxima have kernels of their own too.
#include <algorithm>
#include <array>

#include "kernels/cuda/nvidia/cudnn.h"
#include "kernels/cuda/steps.h"
#include "kernels/cuda/windows.h"

namespace graphmill::cuda {
namespace {

using enum ir::WindowReduce::Result;

bool suits_cudnn(const ir::WindowReduce& reduce, DType dtype) {
  auto is_plain = [](const ir::WindowAxis& axis) {
    return has_even_padding(axis) && axis.dilation == 1 && axis.before < axis.size;
  };
  return is_floating(dtype) && (reduce.result == kMean || reduce.result == kMeanGradient) &&
         reduce.window.axes.size() <= 2 && is_within_cudnn_limits(reduce.window, 1) &&
         std::ranges::all_of(reduce.window.axes, is_plain);
}

void add_own_pooling(Sequence& sequence, const ir::WindowReduce& reduce, DType dtype) {
  static constexpr std::array kNames = {"mean", "max", "arg_max", "mean_gradient", "max_gradient"};
  const ir::Window& window = reduce.window;
  int64_t inputs = element_count(window.input_dims());
  int64_t outputs = element_count(window.output_dims(window.channels));
  int64_t size = reduce.result == kMeanGradient || reduce.result == kMaxGradient ? inputs : outputs;
  Launch launch(sequence, "pooling.cuh");
  declare_windows(launch, window);
  size_t operand_count = reduce.result == kMaxGradient ? 2 : 1;
  std::string buffers;
  for (size_t i = 0; i < operand_count; ++i) {
    buffers += launch.input(argument(i), dtype, std::max(inputs, outputs)) + ", ";
  }
  buffers += launch.output(argument(operand_count), reduce.result == kArgMax ? DType::kInt64 : dtype, size);
  launch.line("pool_", kNames.at(static_cast<size_t>(reduce.result)), "(windows, ", launch.index(size), ", ",
              launch.divisor(window.channels), ", ", buffers, ");");
  launch.for_positions(size);
}

}  // namespace

void add_window_reduce(Sequence& sequence, const ir::WindowReduce& reduce, DType dtype) {
  std::optional<Dnn::Pooling> pooling =
      suits_cudnn(reduce, dtype) ? sequence.gpu.dnn().plan(reduce, dtype) : std::nullopt;
  if (!pooling) {
    add_own_pooling(sequence, reduce, dtype);
    return;
  }
  sequence.add_blind_step([pool = *pooling](Arguments arguments) { pool(arguments[0], arguments[1]); });
}

}  // namespace graphmill::cuda
