// Times our float32 convolution kernels against oneDNN's, on channels-last images with SAME padding. oneDNN's time
// leaves out reordering the filter; ours includes it. Build the target convolution_benchmark. OMP_NUM_THREADS applies.
#include <cstdio>
#include <oneapi/dnnl/dnnl.hpp>
#include <unordered_map>
#include <vector>

#include "kernels/cpu/conv/kernels.h"
#include "least_seconds.h"

namespace graphmill {
namespace {

using Result = ir::Convolution::Result;

struct Case {
  int64_t batch;
  int64_t side;
  int64_t channels;
  int64_t filters;
  int64_t size;
  int64_t stride;
};

const std::vector<Case> kCases = {{64, 28, 1, 32, 5, 1},   {64, 14, 32, 64, 5, 1},  {32, 32, 3, 32, 3, 1},
                                  {32, 32, 32, 32, 3, 1},  {32, 32, 3, 64, 4, 2},   {32, 16, 64, 128, 4, 2},
                                  {8, 14, 256, 256, 3, 1}, {8, 28, 512, 128, 1, 1}, {1, 128, 64, 64, 3, 1},
                                  {1, 7, 512, 512, 3, 1}};

// oneDNN 2 takes a primitive's arguments in a descriptor of their own.
template <class Primitive, class... Arguments>
auto describe(const dnnl::engine& engine, const auto& hint, const Arguments&... arguments) {
#if DNNL_VERSION_MAJOR < 3
  return typename Primitive::primitive_desc(typename Primitive::desc(arguments...), engine, hint);
#else
  return typename Primitive::primitive_desc(engine, arguments..., hint);
#endif
}

double onednn_seconds(const ir::Convolution& convolution, Tensor& x, Tensor& y) {
  using Memory = dnnl::memory;
  const ir::Window& window = convolution.window;
  const ir::WindowAxis& axis = window.axes[0];
  dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  constexpr auto kFloat = Memory::data_type::f32;
  constexpr auto kDirect = dnnl::algorithm::convolution_direct;
  Memory::desc input({window.batch, window.channels, axis.extent, axis.extent}, kFloat, Memory::format_tag::nhwc);
  Memory::desc output({window.batch, convolution.filters, axis.count, axis.count}, kFloat, Memory::format_tag::nhwc);
  Memory::desc filter({convolution.filters, window.channels, axis.size, axis.size}, kFloat, Memory::format_tag::any);
  Memory::dims strides(2, axis.stride);
  Memory::dims before(2, axis.before);
  Memory::dims after(2, (axis.count - 1) * axis.stride + axis.size - axis.extent - axis.before);

  auto time = [&](const dnnl::primitive& primitive, const Memory::desc& weights, std::array<int, 3> names) {
    Tensor w = filled(static_cast<int64_t>(weights.get_size() / sizeof(float)));
    std::unordered_map<int, Memory> arguments = {{names[0], Memory(input, engine, x.data())},
                                                 {names[1], Memory(weights, engine, w.data())},
                                                 {names[2], Memory(output, engine, y.data())}};
    return least_seconds([&] { primitive.execute(stream, arguments); }, 2 * convolution.multiply_adds());
  };
#if DNNL_VERSION_MAJOR < 3
  dnnl::convolution_forward::primitive_desc forward(
      {dnnl::prop_kind::forward_training, kDirect, input, filter, output, strides, before, after}, engine);
#else
  dnnl::convolution_forward::primitive_desc forward(engine, dnnl::prop_kind::forward_training, kDirect, input, filter,
                                                    output, strides, before, after);
#endif
  if (convolution.result == Result::kOutput) {
    return time(dnnl::convolution_forward(forward), forward.weights_desc(),
                {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST});
  }
  if (convolution.result == Result::kInputGradient) {
    auto data = describe<dnnl::convolution_backward_data>(engine, forward, kDirect, input, filter, output, strides,
                                                          before, after);
    return time(dnnl::convolution_backward_data(data), data.weights_desc(),
                {DNNL_ARG_DIFF_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_DST});
  }
  auto weights = describe<dnnl::convolution_backward_weights>(engine, forward, kDirect, input, filter, output, strides,
                                                              before, after);
  return time(dnnl::convolution_backward_weights(weights), weights.diff_weights_desc(),
              {DNNL_ARG_SRC, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_DIFF_DST});
}

void compare(const Case& shape, Result result, const char* result_name) {
  int64_t count = (shape.side + shape.stride - 1) / shape.stride;
  int64_t before = ((count - 1) * shape.stride + shape.size - shape.side) / 2;
  ir::WindowAxis axis = {shape.side, shape.size, shape.stride, 1, before, count};
  ir::Convolution convolution = {result, {shape.batch, {axis, axis}, shape.channels}, shape.filters, false};
  Tensor x = filled(element_count(convolution.window.input_dims()));
  Tensor w = filled(shape.size * shape.size * shape.channels * shape.filters);
  Tensor y = filled(element_count(convolution.window.output_dims(shape.filters)));
  const std::vector<std::vector<void*>> arguments = {
      {x.data(), w.data(), y.data()}, {y.data(), w.data(), x.data()}, {x.data(), y.data(), w.data()}};
  auto kernel = cpu::make_convolution(convolution, DType::kFloat32, nullptr);
  double flops = 2 * convolution.multiply_adds();
  double ours = least_seconds([&] { kernel->run(arguments[static_cast<size_t>(result)].data()); }, flops);
  double theirs = onednn_seconds(convolution, x, y);
  std::string label = text(convolution.window.input_dims(), " to ", shape.filters, ", ", shape.size, "x", shape.size,
                           "/", shape.stride);
  std::printf("%-34s %-7s %10.1f %9.1f %12.1f %8.2f\n", label.c_str(), result_name, ours * 1e6, flops / ours / 1e9,
              theirs * 1e6, theirs / ours);
}

}  // namespace
}  // namespace graphmill

int main() try {
  using graphmill::compare;
  using graphmill::Result;
  std::printf("%-34s %-7s %10s %9s %12s %8s\n", "shape", "result", "ours, us", "GFLOP/s", "oneDNN, us", "speed-up");
  for (const graphmill::Case& shape : graphmill::kCases) {
    compare(shape, Result::kOutput, "output");
    compare(shape, Result::kInputGradient, "dx");
    compare(shape, Result::kFilterGradient, "dw");
  }
} catch (const std::exception& error) {
  std::printf("%s\n", error.what());
  return 1;
}
