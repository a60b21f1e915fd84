// The spectra of overlapping windows of sound.
#include <bit>
#include <cmath>
#include <numbers>

#include "base/parallel.h"
#include "kernels/cpu/fft.h"
#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

constexpr int64_t kSamplesPerTask = 1 << 13;

int64_t fft_length(int64_t window_size) { return static_cast<int64_t>(std::bit_ceil<uint64_t>(window_size)); }

Dims spectrogram_dims(const Node& node, const Shape& audio) {
  int64_t window_size = node.attrs["window_size"].as_int();
  int64_t stride = node.attrs["stride"].as_int();
  if (window_size < 2 || window_size > INT32_MAX || stride < 1) {
    return {audio[1], kUnknown, kUnknown};  // As in TensorFlow, only the run refuses these.
  }
  int64_t frames = audio[0] < window_size ? 0 : 1 + (audio[0] - window_size) / stride;
  return {audio[1], audio[0] == kUnknown ? kUnknown : frames, fft_length(window_size) / 2 + 1};
}

std::vector<double> periodic_hann_window(int64_t size) {
  std::vector<double> window(size);
  for (int64_t i = 0; i < size; ++i) {
    window[i] = (1 - std::cos(2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(size))) / 2;
  }
  return window;
}

Tensors spectrogram(KernelContext& c) {
  int64_t window_size = c.attr("window_size").as_int();
  int64_t stride = c.attr("stride").as_int();
  bool is_squared = c.attr("magnitude_squared").as_bool();
  Dims dims = spectrogram_dims(c.node(), c.input(0).dims());
  if (dims[2] == kUnknown) {
    invalid("window_size must be from 2 to 2^31 - 1 and stride at least 1, but they are ", window_size, " and ", stride,
            ".");
  }
  Tensor result(DType::kFloat32, dims);
  if (result.size() == 0) {
    return {result};
  }
  int64_t channels = dims[0];
  int64_t frames = dims[1];
  std::vector<double> window = periodic_hann_window(window_size);
  parallel_for(channels * frames, kSamplesPerTask / window_size + 1, [&](int64_t begin, int64_t end) {
    cpu::Fft fft;
    std::vector<double> signal(fft_length(window_size));
    std::vector<std::complex<double>> spectrum(dims[2]);
    for (int64_t row = begin; row < end; ++row) {
      const float* samples = c.input(0).elements<float>().data() + row % frames * stride * channels + row / frames;
      for (int64_t i = 0; i < window_size; ++i) {
        signal[i] = samples[i * channels] * window[i];
      }
      fft.forward_real(signal, spectrum);
      float* bins = result.elements<float>().data() + row * dims[2];
      for (std::complex<double> bin : spectrum) {
        double power = bin.real() * bin.real() + bin.imag() * bin.imag();
        *bins++ = static_cast<float>(is_squared ? power : std::sqrt(power));
      }
    }
  });
  return {result};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "AudioSpectrogram",
      .schema = "(input: float32; window_size: int, stride: int, magnitude_squared: bool = false) "
                "-> (spectrogram: float32)",
      .shape = [](ShapeContext& c) { c.output(0) = spectrogram_dims(c.node(), c.require_rank(0, 2)); },
      .kernel = spectrogram,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
