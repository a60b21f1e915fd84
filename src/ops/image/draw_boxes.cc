// DrawBoundingBoxes: outlines one pixel wide, in colours taken in turn.
#include <algorithm>
#include <cmath>

#include "ops/image/image_rules.h"

namespace graphmill::ops {
namespace {

// One colour to a row, in the images' dtype, with at least their channels.
Tensor palette_of(const KernelContext& c) {
  DType dtype = c.output_dtype(0);
  if (c.input_count() > 2 && c.input(2).size() > 0) {
    std::span<const float> given = c.input(2).elements<const float>();
    return Tensor::of_doubles(dtype, c.input(2).dims(), {given.begin(), given.end()});
  }
  if (c.input(0).dims()[kChannels] == 1) {
    return Tensor::of_doubles(dtype, {1, 1}, {1});
  }
  return Tensor::of_doubles(dtype, {10, 4},
                            {
                                1,   1,   0,   1,  // Yellow
                                0,   0,   1,   1,  // Blue
                                1,   0,   0,   1,  // Red
                                0,   1,   0,   1,  // Green
                                0.5, 0,   0.5, 1,  // Purple
                                0.5, 0.5, 0,   1,  // Olive
                                0.5, 0,   0,   1,  // Dark red
                                0,   0,   0.5, 1,  // Dark blue
                                0,   1,   1,   1,  // Cyan
                                1,   0,   1,   1,  // Magenta
                            });
}

// Anything beyond an edge becomes the first pixel outside it.
int64_t pixel_at(float coordinate, int64_t extent) {
  float position = coordinate * static_cast<float>(extent - 1);
  return std::isnan(position) ? -1
                              : static_cast<int64_t>(std::clamp<double>(position, -1, static_cast<double>(extent)));
}

Tensors draw_boxes(KernelContext& c) {
  Tensor canvas = c.input(0).clone();
  Tensor palette = palette_of(c);
  int64_t height = canvas.dims()[kRows];
  int64_t width = canvas.dims()[kColumns];
  int64_t depth = canvas.dims()[kChannels];
  int64_t boxes_per_image = c.input(1).dims()[1];
  for (int64_t box = 0; canvas.size() > 0 && box * kBoxCoordinates < c.input(1).size(); ++box) {
    int64_t image = box / boxes_per_image;
    int64_t colour = box % boxes_per_image % palette.dims()[0];
    auto paint = [&](int64_t row, int64_t column) {
      if (row >= 0 && row < height && column >= 0 && column < width) {
        canvas.copy_from(((image * height + row) * width + column) * depth, palette, colour * palette.dims()[1], depth);
      }
    };
    std::span<const float> corners = c.input(1).elements<const float>().subspan(box * kBoxCoordinates);
    int64_t top = pixel_at(corners[0], height);
    int64_t left = pixel_at(corners[1], width);
    int64_t bottom = pixel_at(corners[2], height);
    int64_t right = pixel_at(corners[3], width);
    if (top > bottom || left > right) {
      continue;
    }
    for (int64_t row = top; row <= bottom; ++row) {
      paint(row, left);
      paint(row, right);
    }
    for (int64_t column = left; column <= right; ++column) {
      paint(top, column);
      paint(bottom, column);
    }
  }
  return {canvas};
}

void drawing_shape(ShapeContext& c) {
  Shape images = c.require_rank(0, 4);
  require_boxes(c, 1, 3);
  shared_count(c, 0, 1);
  int64_t depth = images[kChannels];
  if (depth != kUnknown && depth != 1 && depth != 3 && depth != 4) {
    invalid("images must have 1, 3 or 4 channels, but have shape ", images, ".");
  }
  if (c.input_count() > 2 && !is_building(c) && c.require_rank(2, 2)[1] < depth) {
    invalid("colors has ", c.input(2)[1], " channels, but the images have ", depth, ".");
  }
  c.output(0) = images;
}

void add_ops(OpRegistry& ops) {
  for (auto [name, colors] :
       {std::pair("DrawBoundingBoxes", ""), std::pair("DrawBoundingBoxesV2", ", colors: float32")}) {
    ops.add({
        .name = name,
        .schema = text("(images: T, boxes: float32", colors, ") -> (output: T) where T: float16 | float32 = float32"),
        .shape = drawing_shape,
        .gradient = no_gradient,
        .kernel = draw_boxes,
    });
  }
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
