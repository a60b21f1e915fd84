// ImageProjectiveTransform: each output pixel is sampled from where a projective map sends it, with zeros outside.
#include "ops/image/image_rules.h"

namespace graphmill::ops {
namespace {

constexpr int kCoefficients = 8;  // A 3 x 3 matrix by rows, without its last element, which is 1.

Value over_channels(Value x) { return ir::reshape(x, with_new_axis(x.dims(), kChannels, 1)); }

Value numbers_along(ir::Builder& builder, DType dtype, int axis, int64_t count) {
  return ir::reshape(ir::cast(builder.iota(DType::kInt32, count), dtype), with_extent({1, 1, 1}, axis, count));
}

// The pixels at whole-numbered rows and columns. One that is outside, or at NaN, is zero.
Value read_pixels(Value images, Value row, Value column) {
  auto height = static_cast<double>(images.dim(kRows));
  auto width = static_cast<double>(images.dim(kColumns));
  Value is_inside = (row >= 0) & (row < height) & (column >= 0) & (column < width);
  auto safe = [&](Value position) { return ir::cast(ir::select(is_inside, position, 0), DType::kInt64); };
  Value image = numbers_along(*images.builder, DType::kInt64, 0, images.dim(0));
  Value pixels = ir::reshape(images, {element_count(dims_between(images.dims(), 0, kChannels)), images.dim(kChannels)});
  return ir::select(over_channels(is_inside), ir::gather(pixels, (image * height + safe(row)) * width + safe(column)),
                    0);
}

Value round_away_from_zero(Value x) {
  return ir::select(x < 0, ir::map(Opcode::kCeil, x - 0.5), ir::map(Opcode::kFloor, x + 0.5));
}

Value sample_bilinear(Value images, Value row, Value column) {
  // A position at infinity reads zeros, which its weights must not turn into NaN.
  auto share = [](Value x) { return over_channels(ir::select(x >= 0, x, 0)); };
  Value top = ir::map(Opcode::kFloor, row);
  Value left = ir::map(Opcode::kFloor, column);
  auto along_row = [&](Value y) {
    auto at = [&](Value x) { return ir::cast(read_pixels(images, y, x), DType::kFloat32); };
    return share(left + 1 - column) * at(left) + share(column - left) * at(left + 1);
  };
  return ir::cast(share(top + 1 - row) * along_row(top) + share(row - top) * along_row(top + 1), images.dtype());
}

Values lower_transform(LowerContext& c) {
  Dims dims = c.output_dims(0);
  Value images = c.input(0);
  if (images.size() == 0) {
    return {c.builder().full(c.output_dtype(0), dims, 0)};
  }
  Value transforms = c.input(1);
  auto a = [&](int i) { return ir::reshape(ir::slice_axis(transforms, 1, i, 1), {transforms.dim(0), 1, 1}); };
  Value y = numbers_along(c.builder(), DType::kFloat32, kRows, dims[kRows]);
  Value x = numbers_along(c.builder(), DType::kFloat32, kColumns, dims[kColumns]);
  Value depth = a(6) * x + a(7) * y + 1;
  Value column = (a(0) * x + a(1) * y + a(2)) / depth;
  Value row = (a(3) * x + a(4) * y + a(5)) / depth;
  if (c.attr("interpolation").as_string() == "NEAREST") {
    return {read_pixels(images, round_away_from_zero(row), round_away_from_zero(column))};
  }
  return {sample_bilinear(images, row, column)};
}

Shape require_images(const ShapeContext& c) {
  Shape images = c.require_rank(0, 4);
  Shape transforms = c.require_rank(1, 2);
  Shape wanted = {transforms[0] == 1 || transforms[0] == kUnknown ? kUnknown : images[0], kCoefficients};
  require_compatible(transforms, wanted, "transforms must have 8 numbers, for each image or for all");
  return images;
}

// The adjugate, scaled so that its last element is 1.
Output inverted(Output transforms) {
  auto at = [&](int i) { return make("GatherV2", {transforms, int_vector({i}), int_scalar(1)}); };
  auto [a, b, c, d, e, f, g, h] = std::array{at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)};
  Outputs cofactors = {e - f * h, c * h - b,     b * f - c * e, f * g - d,
                       a - c * g, c * d - a * f, d * h - e * g, b * g - a * h};
  return concat(cofactors, 1) / (a * e - b * d);
}

// As in TensorFlow, the gradient is sampled through the inverse map, which is exact only for shifts and quarter turns.
Gradients transform_gradient(GradContext& c) {
  Attrs attrs;
  attrs.set("interpolation", c.attr("interpolation"));
  Output size = subvector(shape_of(c.input(0)), kRows, kChannels);
  return {make("ImageProjectiveTransformV2", {c.grad(0), inverted(c.input(1)), size}, attrs)};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "ImageProjectiveTransform",
      .schema = "(images: dtype, transforms: float32; interpolation: {'NEAREST', 'BILINEAR'}) "
                "-> (transformed_images: dtype) where dtype: real",
      .shape = [](ShapeContext& c) { c.output(0) = require_images(c); },
      .gradient = transform_gradient,
      .lower = lower_transform,
  });
  ops.add({
      .name = "ImageProjectiveTransformV2",
      .schema = "(images: dtype, transforms: float32, output_shape: static int32; "
                "interpolation: {'NEAREST', 'BILINEAR'}) -> (transformed_images: dtype) where dtype: real",
      .shape =
          [](ShapeContext& c) {
            Shape images = require_images(c);
            auto [height, width] = requested_size(c, 2);
            c.output(0) = {images[0], height, width, images[kChannels]};
          },
      .gradient = transform_gradient,
      .lower = lower_transform,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
