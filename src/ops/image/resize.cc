// Resizing, one axis after the other. Each gradient op is the transpose of its linear map, and the other way round.
#include "ops/image/resize.h"

#include <algorithm>

#include "ops/image/image_rules.h"
#include "ops/image/sampling.h"

namespace graphmill::ops {
namespace {

constexpr int64_t kMostLayers = 6;
constexpr int64_t kLeastWideChannels = 16;

// Makes the axis of `x` as the sampling's target has it, or for a gradient as its source has it.
using AxisStep = Value (*)(Value x, const Sampling& sampling, int axis);

bool centres_pixels(const Node& node) {
  return node.def->signature.find_attr("half_pixel_centers") != nullptr && node.attrs["half_pixel_centers"].as_bool();
}

Sampling sampling_of(const Node& node, int64_t source_extent, int64_t target_extent) {
  return {source_extent, target_extent, node.attrs["align_corners"].as_bool(), centres_pixels(node)};
}

// Enlarging by a whole factor reads each source pixel for a run of that many targets, which is a broadcast.
// Returns the length of those runs, or 1.
int64_t run_length(const Dims& pixels, int64_t source_extent) {
  auto count = static_cast<int64_t>(pixels.size());
  int64_t factor = count / source_extent;
  if (count % source_extent != 0) {
    return 1;
  }
  for (int64_t i = 0; i < count; ++i) {
    if (pixels[i] != i / factor) {
      return 1;
    }
  }
  return factor;
}

Dims last_of_each_run(const Dims& pixels, int64_t run) {
  Dims kept;
  for (size_t i = run - 1; i < pixels.size(); i += run) {
    kept.push_back(pixels[i]);
  }
  return kept;
}

// The step between pixels that are evenly spaced, or 0.
int64_t even_step(const Dims& pixels) {
  int64_t step = pixels.size() > 1 ? pixels[1] - pixels[0] : 1;
  auto breaks_step = [step](int64_t a, int64_t b) { return b - a != step; };
  return std::ranges::adjacent_find(pixels, breaks_step) == pixels.end() ? step : 0;
}

Value pick(Value x, const Dims& pixels, int axis) {
  if (int64_t step = even_step(pixels)) {
    Dims sizes = with_extent(x.dims(), axis, std::ssize(pixels));
    return ir::slice(x, with_extent({0, 0, 0, 0}, axis, pixels[0]), sizes, with_extent({1, 1, 1, 1}, axis, step));
  }
  return ir::gather(x, x.builder->ints(DType::kInt32, pixels), axis);
}

// The transpose of pick.
Value spread(Value x, const Dims& pixels, int axis, int64_t extent) {
  if (std::ssize(pixels) == extent && even_step(pixels) == 1) {
    return x;
  }
  Value zeros = zeros_of(x, with_extent(x.dims(), axis, extent));
  return ir::scatter(Combiner::kAdd, zeros, x.builder->ints(DType::kInt32, pixels), x, axis);
}

Value split_into_runs(Value x, int axis, int64_t run) {
  return ir::reshape(x, with_new_axis(with_extent(x.dims(), axis, x.dim(axis) / run), axis + 1, run));
}

// Broadcasting over a few channels would make the innermost loop too short for vectors.
bool has_short_pixels(Value x, int axis) { return axis == kColumns && x.dim(kChannels) < kLeastWideChannels; }

// One number for each pixel along an axis, shaped to broadcast over images.
Value along_axis(Value like, const std::vector<double>& numbers, int axis) {
  int64_t copies = has_short_pixels(like, axis) ? like.dim(kChannels) : 1;
  std::vector<double> repeated;
  for (double number : numbers) {
    repeated.insert(repeated.end(), copies, number);
  }
  Dims dims = with_extent({1, 1, 1, copies}, axis, std::ssize(numbers));
  return like.builder->constant(Tensor::of_doubles(like.dtype(), dims, repeated));
}

Values lower_nearest(LowerContext& c) {
  Value x = c.input(0);
  const Dims& dims = c.output_dims(0);
  if (byte_count(x.dtype(), dims) == 0) {
    return {zeros_of(x, dims)};
  }
  for (int axis : {kRows, kColumns}) {
    Dims pixels = nearest_pixels(sampling_of(c.node(), x.dim(axis), dims[axis]));
    x = pick(x, last_of_each_run(pixels, run_length(pixels, x.dim(axis))), axis);
  }
  int64_t rows = x.dim(kRows);
  int64_t columns = x.dim(kColumns);
  Value blocks =
      ir::broadcast_to(ir::reshape(x, {dims[0], rows, 1, columns, 1, dims[kChannels]}),
                       {dims[0], rows, dims[kRows] / rows, columns, dims[kColumns] / columns, dims[kChannels]});
  return {ir::reshape(blocks, dims)};
}

Value nearest_transposed(Value x, const Sampling& sampling, int axis) {
  Dims pixels = nearest_pixels(sampling);
  int64_t run = run_length(pixels, sampling.source_extent);
  Value sums = run == 1 ? x : ir::sum(split_into_runs(x, axis, run), {axis + 1});
  return spread(sums, last_of_each_run(pixels, run), axis, sampling.source_extent);
}

// In a run, only the first target can have another upper neighbour than the last, and its fraction is then 0.
Value linear(Value x, const Sampling& sampling, int axis) {
  Neighbours neighbours = linear_neighbours(sampling);
  int64_t run = has_short_pixels(x, axis) ? 1 : run_length(neighbours.lower, sampling.source_extent);
  Value lower = split_into_runs(pick(x, last_of_each_run(neighbours.lower, run), axis), axis, 1);
  Value upper = split_into_runs(pick(x, last_of_each_run(neighbours.upper, run), axis), axis, 1);
  Value fractions = split_into_runs(along_axis(x, neighbours.fractions, axis), axis, run);
  Value blended = lower + (upper - lower) * fractions;
  if (run > 1) {
    blended = ir::select(ir::equal(fractions, 0), lower, blended);
  }
  return ir::reshape(blended, with_extent(x.dims(), axis, sampling.target_extent));
}

Value linear_transposed(Value x, const Sampling& sampling, int axis) {
  Neighbours neighbours = linear_neighbours(sampling);
  int64_t run = run_length(neighbours.lower, sampling.source_extent);
  Value runs = split_into_runs(x, axis, run);
  Value fractions = split_into_runs(along_axis(x, neighbours.fractions, axis), axis, run);
  auto share = [&](const Dims& pixels, Value weights) {
    return spread(ir::sum(runs * weights, {axis + 1}), last_of_each_run(pixels, run), axis, sampling.source_extent);
  };
  return share(neighbours.lower, 1 - fractions) + share(neighbours.upper, fractions);
}

// A few layers add up in one fused pass. Many would make a long program, so they are scattered.
template <Blend (*make_blend)(const Sampling&)>
Value blended(Value x, const Sampling& sampling, int axis) {
  auto shares = [&](const Blend& blend) { return pick(x, blend.sources, axis) * along_axis(x, blend.weights, axis); };
  Blend blend = make_blend(sampling);
  if (std::ssize(blend.targets) > kMostLayers * sampling.target_extent) {
    return spread(shares(blend), blend.targets, axis, sampling.target_extent);
  }
  Value total;
  for (const Blend& layer : layers_of(blend)) {
    total = total ? total + shares(layer) : shares(layer);
  }
  return total;
}

Value cubic_transposed(Value x, const Sampling& sampling, int axis) {
  Blend blend = cubic_blend(sampling);
  Value shares = pick(x, blend.targets, axis) * along_axis(x, blend.weights, axis);
  return spread(shares, blend.sources, axis, sampling.source_extent);
}

enum class Direction { kForward, kTransposed };

Lowering axis_by_axis(AxisStep step, Direction direction) {
  return [step, direction](LowerContext& c) -> Values {
    const Dims& dims = c.output_dims(0);
    DType dtype = c.output_dtype(0);
    if (byte_count(dtype, dims) == 0) {
      return {c.builder().full(dtype, dims, 0)};
    }
    bool is_forward = direction == Direction::kForward;
    Value x = ir::cast(c.input(0), ir::compute_dtype(dtype));
    // Columns are short copies, so they are done while there are the fewest rows.
    bool gains_rows = dims[kRows] > x.dim(kRows);
    for (int axis : gains_rows ? std::array{kColumns, kRows} : std::array{kRows, kColumns}) {
      int64_t from = x.dim(axis);
      int64_t to = dims[axis];
      if (from != to) {
        x = step(x, is_forward ? sampling_of(c.node(), from, to) : sampling_of(c.node(), to, from), axis);
      }
    }
    return {ir::cast(x, dtype)};
  };
}

using MakeTaps = cpu::Taps (*)(const Sampling& sampling);

template <Blend (*make_blend)(const Sampling&)>
cpu::Taps blend_taps(const Sampling& sampling) {
  return taps_of(make_blend(sampling));
}

// Pictures that all differ in size would each need a compiled segment, and their short pixels suit fused loops badly.
bool has_tuned_dtype(const Node& node) {
  DType dtype = node.inputs[0].dtype();
  return dtype == DType::kUInt8 || dtype == DType::kFloat32;
}

HostKernel tuned(MakeTaps make_taps) {
  return [make_taps](KernelContext& c) -> Tensors {
    const Tensor& images = c.input(0);
    const Dims& from = images.dims();
    Dims to = {from[0], c.input(1).int_at(0), c.input(1).int_at(1), from[kChannels]};
    if (from == to && images.dtype() == DType::kFloat32) {
      return {images};
    }
    Tensor result(DType::kFloat32, to);
    if (result.size() > 0) {
      auto taps = [&](int axis) { return make_taps(sampling_of(c.node(), from[axis], to[axis])); };
      cpu::Mixing mixing = make_taps == linear_taps ? cpu::Mixing::kLinear : cpu::Mixing::kWeighted;
      cpu::resample(images, taps(kRows), taps(kColumns), mixing, result);
    }
    return {result};
  };
}

void set_resized_shape(ShapeContext& c, const Shape& from, const Shape& to) {
  require_pixels(c, from);
  require_pixels(c, to);
  if (!is_building(c) && centres_pixels(c.node()) && c.attr("align_corners").as_bool()) {
    invalid("align_corners and half_pixel_centers cannot both be true.");
  }
  c.output(0) = to;
}

void shape_from_size(ShapeContext& c) {
  Shape images = c.require_rank(0, 4);
  auto [height, width] = requested_size(c, 1);
  set_resized_shape(c, images, {images[0], height, width, images[kChannels]});
}

void shape_from_original(ShapeContext& c) {
  Shape grads = c.require_rank(0, 4);
  Shape original = require_compatible(c.require_rank(1, 4), {grads[0], kUnknown, kUnknown, grads[kChannels]},
                                      "original_image must have the batch and channels of grads");
  set_resized_shape(c, grads, original);
}

Attrs sampling_attrs(const GradContext& c) {
  Attrs attrs;
  for (const char* name : {"align_corners", "half_pixel_centers"}) {
    attrs.set(name, c.attr(name));
  }
  return attrs;
}

GradientRule resize_back_with(const std::string& type) {
  return [type](GradContext& c) -> Gradients {
    Output size = extents_vector({extent_of(c.input(0), kRows), extent_of(c.input(0), kColumns)});
    return {make(type, {c.grad(0), size}, sampling_attrs(c))};
  };
}

void add_interpolation(OpRegistry& ops, const std::string& name, MakeTaps taps, AxisStep forward, AxisStep transposed) {
  const char* attrs = "align_corners: bool = false, half_pixel_centers: bool = false";
  ops.add({
      .name = name,
      .schema = text("(images: T, size: static int32; ", attrs, ") -> (resized_images: float32) where T: real"),
      .shape = shape_from_size,
      .gradient = [name](GradContext& c) -> Gradients {
        return {make(name + "Grad", {c.grad(0), c.input(0)}, sampling_attrs(c))};
      },
      .lower = axis_by_axis(forward, Direction::kForward),
      .kernel = tuned(taps),
      .prefers_kernel = has_tuned_dtype,
  });
  ops.add({
      .name = name + "Grad",
      .schema = text("(grads: float32, original_image: T; ", attrs, ") -> (output: T) where T: floating"),
      .shape = shape_from_original,
      .gradient = resize_back_with(name),
      .lower = axis_by_axis(transposed, Direction::kTransposed),
  });
}

void add_ops(OpRegistry& ops) {
  add_interpolation(ops, "ResizeBilinear", linear_taps, linear, linear_transposed);
  add_interpolation(ops, "ResizeBicubic", blend_taps<cubic_blend>, blended<cubic_blend>, cubic_transposed);
  ops.add({
      .name = "ResizeArea",
      .schema =
          "(images: T, size: static int32; align_corners: bool = false) -> (resized_images: float32) where T: real",
      .shape = shape_from_size,
      .lower = axis_by_axis(blended<area_blend>, Direction::kForward),
      .kernel = tuned(blend_taps<area_blend>),
      .prefers_kernel = has_tuned_dtype,
  });
  ops.add({
      .name = "ResizeNearestNeighbor",
      .schema = "(images: T, size: static int32; align_corners: bool = false, half_pixel_centers: bool = false) "
                "-> (resized_images: T) where T: real",
      .shape = shape_from_size,
      .gradient = resize_back_with("ResizeNearestNeighborGrad"),
      .lower = lower_nearest,
  });
  ops.add({
      .name = "ResizeNearestNeighborGrad",
      .schema = "(grads: T, size: static int32; align_corners: bool = false, half_pixel_centers: bool = false) "
                "-> (output: T) where T: real",
      .shape = shape_from_size,
      .gradient = resize_back_with("ResizeNearestNeighbor"),
      .lower = axis_by_axis(nearest_transposed, Direction::kTransposed),
  });
}

const OpFamily kFamily(add_ops);

}  // namespace

Value resize_bilinear(Value images, int64_t rows, int64_t columns, bool aligns_corners, bool has_centred_pixels) {
  Value across = linear(images, {images.dim(kColumns), columns, aligns_corners, has_centred_pixels}, kColumns);
  return linear(across, {images.dim(kRows), rows, aligns_corners, has_centred_pixels}, kRows);
}

}  // namespace graphmill::ops
