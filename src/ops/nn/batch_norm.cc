// Fused batch normalisation. It and its gradient each take one pass over the images for sums, and one for the result.
#include <algorithm>

#include "ops/array/array_rules.h"
#include "ops/nn/sliding.h"

namespace graphmill::ops {
namespace {

constexpr int kRank = 4;
constexpr int64_t kSampledPixels = 61;  // A prime, so that they do not line up with the rows of the images.

bool is_training(const Node& node) { return node.attrs["is_training"].as_bool(); }

// Returns the images' shape, with the channels that they share with the vectors in inputs [first, end).
Dims require_channels(const ShapeContext& c, Dims images, int first, int end) {
  int axis = ImageFormat(c.node(), kRank).axis(kRank - 1);
  for (int input = first; input < end; ++input) {
    int64_t length = c.require_rank(input, 1)[0];
    std::optional<int64_t> channels = merge_extents(images[axis], length);
    if (!channels) {
      invalid("x has ", images[axis], " channels on axis ", axis, " but ", c.input_name(input), " has ", length,
              " elements; the two must match.");
    }
    images[axis] = *channels;
  }
  return images;
}

// Images, then `vectors` outputs with an element for each channel, then empty ones that only a GPU would use.
void set_outputs(ShapeContext& c, const Dims& images, int vectors) {
  c.output(0) = images;
  for (int output = 1; output < c.output_count(); ++output) {
    c.output(output) = {output <= vectors ? ImageFormat(c.node(), kRank).inward(images).back() : 0};
  }
}

// Sees images as [pixels, channels], in the dtype of their statistics.
class Pixels {
 public:
  explicit Pixels(LowerContext& c)
      : context_(c), format_(c.node(), kRank), dims_(format_.inward(c.input(0).dims())), dtype_(c.output_dtype(1)) {}

  int64_t count() const { return dims_[0] * dims_[1] * dims_[2]; }
  Value of(int input) const {
    return cast(reshape(format_.inward(context_.input(input)), {count(), dims_[3]}), dtype_);
  }
  Value mean(Value pixels) const { return sum(pixels, {0}) / static_cast<double>(count()); }
  Value inverse_deviation(Value variance) const { return rsqrt(variance + context_.attr("epsilon").as_float()); }

  Values results(Value pixels, Values vectors) const {
    vectors.insert(vectors.begin(), format_.outward(reshape(cast(pixels, context_.output_dtype(0)), dims_)));
    vectors.resize(context_.node().outputs.size(), context_.builder().full(dtype_, {0}, 0));
    return vectors;
  }

 private:
  LowerContext& context_;
  ImageFormat format_;
  Dims dims_;
  DType dtype_;
};

// The mean of a few pixels is so near the true one that the squares of distances from it lose nothing to cancellation.
std::pair<Value, Value> moments(const Pixels& pixels, Value x) {
  int64_t sampled = std::min(kSampledPixels, pixels.count());
  Value sample = sampled == 0 ? x : slice(x, {0, 0}, {sampled, x.dim(1)}, {pixels.count() / sampled, 1});
  Value guess = sum(sample, {0}) / static_cast<double>(sampled);
  Value distance = x - guess;
  Value error = pixels.mean(distance);
  return {guess + error, maximum(pixels.mean(distance * distance) - error * error, 0)};
}

Values lower_batch_norm(LowerContext& c) {
  Pixels pixels(c);
  Value x = pixels.of(0);
  auto [mean, variance] = is_training(c.node()) ? moments(pixels, x) : std::pair(c.input(3), c.input(4));
  Value gain = c.input(1) * pixels.inverse_deviation(variance);
  Value y = (x - mean) * gain + c.input(2);
  auto count = static_cast<double>(pixels.count());
  Value unbiased = is_training(c.node()) && count > 1 ? variance * (count / (count - 1)) : variance;
  return pixels.results(y, {mean, unbiased, mean, variance});
}

Values lower_batch_norm_gradient(LowerContext& c) {
  Pixels pixels(c);
  Value dy = pixels.of(0);
  Value doffset = sum(dy, {0});
  if (pixels.count() == 0) {  // Its moments are NaN.
    return pixels.results(dy, {doffset, doffset});
  }
  Value x = pixels.of(1);
  Value mean = c.input(3);
  Value inverse = pixels.inverse_deviation(c.input(4));
  Value dscale = sum(dy * (x - mean), {0}) * inverse;
  Value gain = cast(c.input(2), dy.dtype()) * inverse;
  if (!is_training(c.node())) {
    return pixels.results(dy * gain, {dscale, doffset});
  }
  auto count = static_cast<double>(pixels.count());
  Value slope = dscale * inverse / count;
  // Written without x - mean, which would be shared with the pass before, and so go through memory.
  return pixels.results((dy - doffset / count + (mean - x) * slope) * gain, {dscale, doffset});
}

// Nothing flows back through the moments that the op gives out.
Gradients batch_norm_gradient(GradContext& c, const std::string& version) {
  bool trains = is_training(c.node());
  Outputs inputs = {c.grad(0), c.input(0), c.input(1), trains ? c.output(3) : c.input(3),
                    trains ? c.output(4) : c.input(4)};
  if (version == "V3") {
    inputs.push_back(c.output(5));
  }
  const Node& node =
      make_node("FusedBatchNormGrad" + version, inputs, attrs_of(c.node(), {"epsilon", "data_format", "is_training"}));
  return {node.output(0), node.output(1), node.output(2)};
}

// With z the normalised input, r the inverse deviation and project(a) = a - mean(a) - z * mean(a * z), the op gives
// dx = scale * r * project(dy), dscale = sum(dy * z) and doffset = sum(dy). Also, z changes by r * project(x's change).
Gradients second_gradient(GradContext& c) {
  ImageFormat format(c.node(), kRank);
  DType dtype = c.output(1).dtype();
  Output axes = int_vector({format.axis(0), format.axis(1), format.axis(2)});
  auto spread = [&](Output vector) {
    return reshape(cast(vector, dtype), int_vector(format.outward(Dims{1, 1, 1, -1})));
  };
  auto mean = [&](Output images) { return make("Mean", {images, axes}, {{"keep_dims", true}}); };
  bool trains = is_training(c.node());

  Output dy = cast(c.input(0), dtype);
  Output x = cast(c.input(1), dtype);
  Output centred = x - (trains ? mean(x) : spread(c.input(3)));
  Output r = make("Rsqrt", {(trains ? mean(square(centred)) : spread(c.input(4))) + c.attr("epsilon").as_float()});
  Output z = centred * r;
  auto project = [&](Output a) { return trains ? a - mean(a) - z * mean(a * z) : a; };

  Output gain = spread(c.input(2)) * r;
  Output u = cast(c.grad(0), dtype);
  Output v = spread(c.grad(1));
  Output by_gain = u * project(dy);
  Output by_dy = gain * project(u) + v * z + spread(c.grad(2));
  Output by_x = trains ? r * (project(v * dy - gain * (u * mean(dy * z) + dy * mean(u * z))) - gain * z * mean(by_gain))
                       : r * v * dy;
  return {cast(by_dy, c.input(0).dtype()), cast(by_x, c.input(1).dtype()), sum(by_gain * r, axes)};
}

// The first version has one dtype. The others keep statistics in their own, U.
void add_version(OpRegistry& ops, const std::string& version) {
  std::string u = version.empty() ? "T" : "U";
  std::string attrs = text("; epsilon: float = 1e-4, ", data_format_attr(2), ", is_training: bool = true) -> ");
  std::string dtypes = version.empty() ? ") where T: float32 | float64" : ") where T: floating, U: float32 | float64";
  auto vectors = [&u](const std::vector<std::string>& names) {
    std::string list;
    for (const std::string& name : names) {
      list += text(", ", name, ": ", u);
    }
    return list;
  };
  std::string reserves = vectors({"reserve_space_1", "reserve_space_2"});
  reserves += version == "V3" ? vectors({"reserve_space_3"}) : "";
  std::string unused = version == "V3" ? vectors({"reserve_space_4", "reserve_space_5"})
                                       : vectors({"reserve_space_3", "reserve_space_4"});
  ops.add({
      .name = "FusedBatchNorm" + version,
      .schema = text("(x: T", vectors({"scale", "offset", "mean", "variance"}), attrs, "(y: T",
                     vectors({"batch_mean", "batch_variance"}), reserves, dtypes),
      .shape =
          [](ShapeContext& c) {
            set_outputs(c, require_channels(c, c.require_rank(0, kRank).dims(), 1, is_training(c.node()) ? 3 : 5), 4);
          },
      .gradient = [version](GradContext& c) { return batch_norm_gradient(c, version); },
      .lower = lower_batch_norm,
  });
  ops.add({
      .name = "FusedBatchNormGrad" + version,
      .schema = text("(y_backprop: T, x: T", vectors({"scale"}), reserves, attrs, "(x_backprop: T",
                     vectors({"scale_backprop", "offset_backprop"}), unused, dtypes),
      .shape =
          [](ShapeContext& c) {
            Shape images =
                require_compatible(c.require_rank(0, kRank), c.input(1), "y_backprop must have the shape of x");
            set_outputs(c, require_channels(c, images.dims(), 2, 5), 2);
          },
      .gradient = second_gradient,
      .lower = lower_batch_norm_gradient,
  });
}

void add_ops(OpRegistry& ops) {
  for (const char* version : {"", "V2", "V3"}) {
    add_version(ops, version);
  }
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
