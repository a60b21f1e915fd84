// Hue, saturation and contrast. A hue is a fraction of a turn, from red through green to blue.
#include "ops/image/image_rules.h"

namespace graphmill::ops {
namespace {

constexpr double kSectors = 6;  // Between the primary and secondary colours.

using Channels = std::array<Value, 3>;

Channels channels_of(Value images) {
  Value wide = ir::cast(images, ir::compute_dtype(images.dtype()));
  int last = images.rank() - 1;
  return {ir::slice_axis(wide, last, 0, 1), ir::slice_axis(wide, last, 1, 1), ir::slice_axis(wide, last, 2, 1)};
}

Values joined_channels(LowerContext& c, const Channels& channels) {
  Value images = ir::concat({channels.begin(), channels.end()}, channels[0].rank() - 1);
  return {ir::cast(images, c.output_dtype(0))};
}

Value within_unit(Value x) { return ir::minimum(ir::maximum(x, 0), 1); }

struct Colour {
  Value saturation() const { return ir::select(value > 0, chroma / value, 0); }

  Value hue;
  Value chroma;  // The largest channel less the smallest.
  Value value;   // The largest channel.
};

Colour colour_of(Value images) {
  auto [red, green, blue] = channels_of(images);
  Value value = ir::maximum(ir::maximum(red, green), blue);
  Value chroma = value - ir::minimum(ir::minimum(red, green), blue);
  Value sector = ir::select(ir::equal(red, value), (green - blue) / chroma,
                            ir::select(ir::equal(green, value), 2 + (blue - red) / chroma, 4 + (red - green) / chroma));
  Value hue = ir::select(chroma > 0, sector / kSectors, 0);
  return {ir::select(hue < 0, hue + 1, hue), chroma, value};
}

Channels rgb_of(const Colour& colour) {
  Value sector = colour.hue * kSectors;
  auto channel = [&](Value lack) { return colour.value - colour.chroma * within_unit(lack); };
  return {channel(2 - ir::abs(sector - 3)), channel(ir::abs(sector - 2) - 1), channel(ir::abs(sector - 4) - 1)};
}

Values lower_rgb_to_hsv(LowerContext& c) {
  Colour colour = colour_of(c.input(0));
  return joined_channels(c, {colour.hue, colour.saturation(), colour.value});
}

Values lower_hsv_to_rgb(LowerContext& c) {
  auto [hue, saturation, value] = channels_of(c.input(0));
  return joined_channels(c, rgb_of({hue, saturation * value, value}));
}

Values lower_adjust_hue(LowerContext& c) {
  Colour colour = colour_of(c.input(0));
  Value turned = colour.hue + ir::cast(c.input(1), colour.hue.dtype());
  colour.hue = turned - ir::map(Opcode::kFloor, turned);
  return joined_channels(c, rgb_of(colour));
}

Values lower_adjust_saturation(LowerContext& c) {
  Colour colour = colour_of(c.input(0));
  colour.chroma = colour.value * within_unit(colour.saturation() * ir::cast(c.input(1), colour.value.dtype()));
  return joined_channels(c, rgb_of(colour));
}

Values lower_adjust_contrast(LowerContext& c) {
  Value images = ir::cast(c.input(0), ir::compute_dtype(c.output_dtype(0)));
  Value mean = ir::sum(images, {-3, -2}, kKeepDims) / static_cast<double>(images.dim(-3) * images.dim(-2));
  return {ir::cast((images - mean) * ir::cast(c.input(1), images.dtype()) + mean, c.output_dtype(0))};
}

void require_three_channels(const Shape& images) {
  if (!merge_extents(images[-1], 3)) {
    invalid("images must have 3 channels, but have shape ", images, ".");
  }
}

void conversion_shape(ShapeContext& c) {
  Shape images = c.require_min_rank(0, 1);
  require_three_channels(images);
  c.output(0) = images.has_rank() ? Shape(with_extent(images.dims(), images.rank() - 1, 3)) : images;
}

void adjustment_shape(ShapeContext& c) {
  c.output(0) = c.require_min_rank(0, 3);
  c.require_rank(1, 0);
}

void colour_adjustment_shape(ShapeContext& c) {
  adjustment_shape(c);
  if (!is_building(c)) {
    require_three_channels(c.input(0));
  }
}

void add_ops(OpRegistry& ops) {
  auto add_conversion = [&](const char* name, Lowering lower) {
    ops.add({
        .name = name,
        .schema = "(images: T) -> (output: T) where T: floating = float32",
        .shape = conversion_shape,
        .gradient = no_gradient,
        .lower = std::move(lower),
    });
  };
  auto add_adjustment = [&](const char* name, const char* amount, ShapeRule shape, Lowering lower) {
    ops.add({
        .name = name,
        .schema = text("(images: T, ", amount, ": float32) -> (output: T) where T: floating = float32"),
        .shape = std::move(shape),
        .lower = std::move(lower),
    });
  };
  add_conversion("RGBToHSV", lower_rgb_to_hsv);
  add_conversion("HSVToRGB", lower_hsv_to_rgb);
  add_adjustment("AdjustHue", "delta", colour_adjustment_shape, lower_adjust_hue);
  add_adjustment("AdjustSaturation", "scale", colour_adjustment_shape, lower_adjust_saturation);
  add_adjustment("AdjustContrastv2", "contrast_factor", adjustment_shape, lower_adjust_contrast);
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
