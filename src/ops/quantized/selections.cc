// Ops on quantized tensors that pick, move or average levels, and so keep their range.
#include "ops/image/image_rules.h"
#include "ops/image/resize.h"
#include "ops/image/sampling.h"
#include "ops/nn/sliding.h"
#include "ops/quantized/ranges.h"

namespace graphmill::ops {
namespace {

using Pooled = ir::WindowReduce::Result;

Range kept_range(LowerContext& c) { return Range::of(c, c.input_count() - 2); }
Values with_kept_range(LowerContext& c, Value result) { return {result, kept_range(c).min, kept_range(c).max}; }

// `ceiling` gives the real number at which the activation is cut off, if it is.
OpDef relu_op(std::string name, const char* more_inputs, Value (*ceiling)(LowerContext&)) {
  return {
      .name = std::move(name),
      .schema = text("(features: Tinput, ", more_inputs, "min_features: float32, max_features: float32) -> ",
                     "(activations: out_type, min_activations: float32, max_activations: float32) ",
                     "where Tinput: quantized, out_type: quantized = quint8"),
      .shape =
          [](ShapeContext& c) {
            scalar_ranges(c, 1);
            c.output(0) = c.input(0);
          },
      .lower =
          [ceiling](LowerContext& c) {
            Levels levels(c.input(0).dtype());
            if (c.output_dtype(0) != levels.dtype) {
              invalid("features are ", levels.dtype, " but out_type is ", c.output_dtype(0), "; the two must match.");
            }
            Value result = maximum(c.input(0), saturate(level_of(0, kept_range(c), levels), levels));
            if (ceiling != nullptr) {
              result = minimum(result, saturate(to_levels_precisely(ceiling(c), kept_range(c), levels), levels));
            }
            return with_kept_range(c, result);
          },
  };
}

ir::Window pooling_window(const Node& node, const Dims& images, bool is_building) {
  Dims sizes = window_steps(ImageFormat(node, 4), node.attrs["ksize"].as_ints(), "ksize");
  if (sizes[kChannels] != 1) {
    invalid("ksize must be 1 for the channels, but is ", sizes, ".");
  }
  return planar_window(node, images, sizes[kRows], sizes[kColumns], is_building);
}

Values lower_pool(LowerContext& c, Pooled result) {
  // A mean is truncated, and this keeps one that is whole from falling just short.
  constexpr double kNudge = 1 + 1e-12;
  Value x = c.input(0);
  ir::Window window = pooling_window(c.node(), x.dims(), /*is_building=*/false);
  bool fits_float32 = result == Pooled::kMax && x.dtype() != DType::kQInt32;
  Value pooled = reduce_windows(result, window, {cast(x, fits_float32 ? DType::kFloat32 : DType::kFloat64)});
  return with_kept_range(c, cast(result == Pooled::kMean ? pooled * kNudge : pooled, x.dtype()));
}

OpDef pool_op(std::string name, Pooled result) {
  return {
      .name = std::move(name),
      .schema =
          "(input: T, min_input: float32, max_input: float32; ksize: list(int), strides: list(int), "
          "padding: {'SAME', 'VALID'}) -> (output: T, min_output: float32, max_output: float32) where T: quantized",
      .shape =
          [](ShapeContext& c) {
            scalar_ranges(c, 1);
            Shape images = c.require_rank(0, 4);
            c.output(0) = pooling_window(c.node(), images.dims(), is_building(c)).output_dims(images[kChannels]);
          },
      .lower = [result](LowerContext& c) { return lower_pool(c, result); },
  };
}

void resize_shape(ShapeContext& c) {
  scalar_ranges(c, 2);
  Shape images = c.require_rank(0, 4);
  require_pixels(c, images);
  auto [rows, columns] = requested_size(c, 1);
  c.output(0) = {images[0], rows, columns, images[kChannels]};
}

// The pixels before each target along an axis, the differences to those after it, and how far between them it lies.
struct Interval {
  Value start;
  Value rise;
  Value fraction;
};

Interval interval_along(LowerContext& c, Value x, int axis) {
  int64_t extent = c.output_dims(0)[axis];
  Neighbours neighbours = linear_neighbours(
      {x.dim(axis), extent, c.attr("align_corners").as_bool(), c.attr("half_pixel_centers").as_bool()});
  auto pixels = [&](const Dims& positions) { return gather(x, c.builder().ints(DType::kInt32, positions), axis); };
  Tensor fractions = Tensor::of_doubles(DType::kFloat32, with_extent({1, 1, 1, 1}, axis, extent), neighbours.fractions);
  Value start = pixels(neighbours.lower);
  return {start, pixels(neighbours.upper) - start, c.builder().constant(fractions)};
}

// Levels are blended in fixed point, with 7 bits of fraction.
Values lower_resize(LowerContext& c) {
  constexpr double kOne = 1 << 7;
  Value x = c.input(0);
  if (x.dtype() == DType::kFloat32) {
    const Dims& dims = c.output_dims(0);
    return with_kept_range(c, resize_bilinear(x, dims[kRows], dims[kColumns], c.attr("align_corners").as_bool(),
                                              c.attr("half_pixel_centers").as_bool()));
  }
  DType wide = x.dtype() == DType::kQInt32 ? DType::kInt64 : DType::kInt32;
  Interval across = interval_along(c, cast(x, wide), kColumns);
  Interval down = interval_along(c, across.start * kOne + across.rise * cast(across.fraction * kOne, wide), kRows);
  Value blended = down.start + down.rise / kOne * cast(down.fraction * kOne, wide);
  return with_kept_range(c, cast((blended + kOne / 2) / kOne, x.dtype()));
}

int piece_count(const Node& node) { return static_cast<int>(node.attrs["N"].as_int()); }

void concat_shape(ShapeContext& c) {
  int count = piece_count(c.node());
  scalar_ranges(c, 1 + count);
  std::optional<int64_t> given_axis = c.int_scalar(0);
  if (!given_axis || !c.input(1).has_rank()) {
    return;
  }
  int axis = normalize_axis(*given_axis, c.input(1).rank());
  Shape others = with_extent(c.input(1).dims(), axis, kUnknown);
  int64_t total = 0;
  for (int i = 1; i <= count; ++i) {
    Shape piece = require_compatible(c.input(i), others, "the values must match on every other axis");
    others = with_extent(piece.dims(), axis, kUnknown);
    total = add_extents(total, piece[axis]);
  }
  c.output(0) = with_extent(others.dims(), axis, total);
}

Values lower_concat(LowerContext& c) {
  int count = piece_count(c.node());
  Levels levels(c.output_dtype(0));
  auto range_of = [&](int piece) { return Range{c.input(1 + count + piece), c.input(1 + 2 * count + piece)}; };
  Range all = {full_like(range_of(0).min, 0), range_of(0).max};
  for (int piece = 0; piece < count; ++piece) {
    all = {minimum(all.min, range_of(piece).min), maximum(all.max, range_of(piece).max)};
  }
  all = levels.is_signed() ? Range::around_zero(all.reach()) : all;
  Values pieces = c.inputs(1, count);
  for (int piece = 0; piece < count; ++piece) {
    Range own = range_of(piece);
    Value moved = saturate(to_levels_precisely(to_reals(pieces[piece], own), all, levels), levels);
    pieces[piece] = select(equal(own.min, all.min) & equal(own.max, all.max), pieces[piece], moved);
  }
  return {ir::concat(pieces, normalize_axis(c.int_scalar(0), pieces[0].rank())), all.min, all.max};
}

void add_ops(OpRegistry& ops) {
  constexpr double kRelu6Ceiling = 6;
  ops.add(relu_op("QuantizedRelu", "", nullptr));
  ops.add(relu_op("QuantizedRelu6", "", [](LowerContext& c) { return full_like(c.input(1), kRelu6Ceiling); }));
  ops.add(relu_op("QuantizedReluX", "max_value: float32, ", [](LowerContext& c) { return c.input(1); }));
  ops.add(pool_op("QuantizedMaxPool", Pooled::kMax));
  ops.add(pool_op("QuantizedAvgPool", Pooled::kMean));
  ops.add({
      .name = "QuantizedResizeBilinear",
      .schema = "(images: T, size: static int32, min: float32, max: float32; align_corners: bool = false, "
                "half_pixel_centers: bool = false) -> (resized_images: T, out_min: float32, out_max: float32) "
                "where T: quint8 | qint32 | float32",
      .shape = resize_shape,
      .lower = lower_resize,
  });
  ops.add({
      .name = "QuantizedReshape",
      .schema = "(tensor: T, shape: static Tshape, input_min: float32, input_max: float32) -> "
                "(output: T, output_min: float32, output_max: float32) where T: any, Tshape: index = int32",
      .shape =
          [](ShapeContext& c) {
            scalar_ranges(c, 2);
            OpRegistry::global().find("Reshape")->shape(c);
          },
      .lower = [](LowerContext& c) { return with_kept_range(c, reshape(c.input(0), c.output_dims(0))); },
  });
  ops.add({
      .name = "QuantizedConcat",
      .schema =
          "(concat_dim: static int32, values: N * T, input_mins: N * float32, input_maxes: N * float32; N: int >= 2) "
          "-> (output: T, output_min: float32, output_max: float32) where T: quantized",
      .shape = concat_shape,
      .lower = lower_concat,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
