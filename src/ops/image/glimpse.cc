// ExtractGlimpse: a window around one point of each image, with noise where it reaches past the edge.
#include "ops/image/image_rules.h"
#include "ops/random/streams.h"

namespace graphmill::ops {
namespace {

// Fills a window with noise in the range of its image: uniform over all channels, or Gaussian for each.
void fill_with_noise(KernelContext& c, std::span<const float> image, std::span<float> window) {
  if (image.empty() || c.attr("noise").as_string() == "zero") {
    std::ranges::fill(window, 0.0F);
    return;
  }
  auto stream = c.session().get<PhiloxStream>(c.node(), [] { return std::make_shared<PhiloxStream>(0, 0); });
  WordReader reader(*stream, stream->reserve(window.size()));
  auto [least, most] = std::ranges::minmax(image);
  if (c.attr("uniform_noise").as_bool() && c.attr("noise").as_string() != "gaussian") {
    for (float& element : window) {
      element = least + (most - least) * reader.uniform<float>();
    }
    return;
  }
  auto depth = static_cast<size_t>(c.input(0).dims()[kChannels]);
  double pixel_count = static_cast<double>(image.size()) / static_cast<double>(depth);
  for (size_t channel = 0; channel < depth; ++channel) {
    double mean = 0;
    double mean_square = 0;
    for (size_t at = channel; at < image.size(); at += depth) {
      mean += image[at] / pixel_count;
      mean_square += image[at] / pixel_count * image[at];
    }
    double deviation = std::sqrt(std::max(mean_square - mean * mean, 0.0));
    for (size_t at = channel; at < window.size(); at += depth) {
      window[at] = std::clamp(static_cast<float>(mean + deviation * reader.normal_pair<float>()[0]), least, most);
    }
  }
}

// The window's first pixel along an axis, no further out than just clear of the image.
int64_t window_start(const KernelContext& c, float offset, int64_t image_extent, int64_t window_extent) {
  auto extent = static_cast<float>(image_extent);
  auto size = static_cast<float>(window_extent);
  float centre = c.attr("normalized").as_bool() ? offset * extent : offset;
  float start = (c.attr("centered").as_bool() ? centre / 2 + extent / 2 : centre) - size / 2;
  return std::isnan(start) ? image_extent : static_cast<int64_t>(std::clamp(start, -size, extent));
}

Tensors extract_glimpses(KernelContext& c) {
  const Tensor& images = c.input(0);
  int64_t height = images.dims()[kRows];
  int64_t width = images.dims()[kColumns];
  int64_t depth = images.dims()[kChannels];
  int64_t rows = c.input(1).int_at(0);
  int64_t columns = c.input(1).int_at(1);
  Tensor glimpses(DType::kFloat32, {images.dims()[0], rows, columns, depth});
  std::span<const float> offsets = c.input(2).elements<const float>();
  for (int64_t i = 0; glimpses.size() > 0 && i < images.dims()[0]; ++i) {
    auto image = images.elements<const float>().subspan(i * height * width * depth, height * width * depth);
    auto window = glimpses.elements<float>().subspan(i * rows * columns * depth, rows * columns * depth);
    int64_t top = window_start(c, offsets[2 * i], height, rows);
    int64_t left = window_start(c, offsets[2 * i + 1], width, columns);
    if (top < 0 || left < 0 || top + rows > height || left + columns > width) {
      fill_with_noise(c, image, window);
    }
    int64_t first = std::max<int64_t>(left, 0);
    int64_t count = std::min(left + columns, width) - first;
    for (int64_t row = std::max<int64_t>(top, 0); count > 0 && row < std::min(top + rows, height); ++row) {
      std::ranges::copy(image.subspan((row * width + first) * depth, count * depth),
                        window.begin() + ((row - top) * columns + first - left) * depth);
    }
  }
  return {glimpses};
}

void glimpse_shape(ShapeContext& c) {
  Shape images = c.require_rank(0, 4);
  auto [height, width] = requested_size(c, 1);
  Shape offsets = require_compatible(c.input(2), {images[0], 2}, "offsets must hold a row and a column for each image");
  const std::string& noise = c.attr("noise").as_string();
  if (!noise.empty() && noise != "uniform" && noise != "gaussian" && noise != "zero") {
    invalid("noise is '", noise, "', but must be 'uniform', 'gaussian' or 'zero'.");
  }
  c.output(0) = {offsets[0], height, width, images[kChannels]};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "ExtractGlimpse",
      .schema = "(input: float32, size: int32, offsets: float32; centered: bool = true, normalized: bool = true, "
                "uniform_noise: bool = true, noise: string = 'uniform') -> (glimpse: float32)",
      .is_stateful = true,
      .shape = glimpse_shape,
      .gradient = no_gradient,
      .kernel = extract_glimpses,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
