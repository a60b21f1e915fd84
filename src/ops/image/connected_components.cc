// ImageConnectedComponents: labels each region of equal, nonzero pixels that touch by their sides.
#include <numeric>

#include "ops/rules.h"

namespace graphmill::ops {
namespace {

// Sets of pixels, each of which is known by its first pixel.
class Regions {
 public:
  explicit Regions(int64_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  int64_t first_of(int64_t pixel) {
    while (parents_[pixel] != pixel) {
      parents_[pixel] = parents_[parents_[pixel]];
      pixel = parents_[pixel];
    }
    return pixel;
  }

  void join(int64_t a, int64_t b) {
    a = first_of(a);
    b = first_of(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<int64_t> parents_;
};

Tensors label_regions(KernelContext& c) {
  const Dims& dims = c.input(0).dims();
  std::span<const double> pixels = c.input(0).elements<const double>();
  int64_t count = std::ssize(pixels);
  int64_t width = dims[2];
  Regions regions(count);
  for (int64_t i = 0; i < count; ++i) {
    if (i % width > 0 && pixels[i] == pixels[i - 1]) {
      regions.join(i, i - 1);
    }
    if (i / width % dims[1] > 0 && pixels[i] == pixels[i - width]) {
      regions.join(i, i - width);
    }
  }
  Tensor result(DType::kInt64, dims);
  std::span<int64_t> labels = result.elements<int64_t>();
  int64_t last_label = 0;
  for (int64_t i = 0; i < count; ++i) {
    int64_t first = regions.first_of(i);
    if (pixels[i] == 0) {
      labels[i] = 0;
    } else {
      labels[i] = first == i ? ++last_label : labels[first];
    }
  }
  return {result};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "ImageConnectedComponents",
      .schema = "(image: dtype) -> (components: int64) where dtype: float64",
      .shape = [](ShapeContext& c) { c.output(0) = c.require_rank(0, 3); },
      .gradient = no_gradient,
      .kernel = label_regions,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
