// What TensorFlow's tools for inference make of a resize, a mirror pad and a convolution in a row.
#include <algorithm>

#include "ops/array/paddings.h"
#include "ops/image/image_rules.h"
#include "ops/image/resize.h"
#include "ops/nn/sliding.h"

namespace graphmill::ops {
namespace {

// The last two inputs are the paddings and the filter, and before them there may be a size.
bool resizes(const Node& node) { return node.inputs.size() == 4; }

void convolution_shape(ShapeContext& c) {
  Dims images = c.require_rank(0, 4).dims();
  if (resizes(c.node())) {
    require_pixels(c, images);
    std::ranges::copy(requested_size(c, 1), images.begin() + kRows);
  }
  Margins margins = known_margins(c, c.input_count() - 2, 4);
  for (int axis = 0; axis < 4; ++axis) {
    images[axis] = add_extents(images[axis], margins.total(axis));
  }
  Shape filter = c.require_rank(c.input_count() - 1, 4);
  require_filter_depth(images[kChannels], filter);
  c.output(0) = planar_window(c.node(), images, filter[0], filter[1], is_building(c)).output_dims(filter[3]);
}

Values lower_convolution(LowerContext& c) {
  Value x = c.input(0);
  if (resizes(c.node())) {
    x = resize_bilinear(x, c.ints(1)[0], c.ints(1)[1], c.attr("resize_align_corners").as_bool(),
                        /*has_centred_pixels=*/false);
  }
  x = mirror_pad(x, Margins::of_pairs(c.ints(c.input_count() - 2)), c.attr("mode"));
  Value filter = c.input(c.input_count() - 1);
  return {convolve(planar_window(c.node(), x.dims(), filter.dim(0), filter.dim(1)), x, filter)};
}

void add_ops(OpRegistry& ops) {
  const std::string rest =
      "mode: {'REFLECT', 'SYMMETRIC'}, strides: list(int), padding: {'SAME', 'VALID'}) -> (output: T) where T: "
      "floating";
  ops.add({
      .name = "FusedPadConv2D",
      .schema = "(input: T, paddings: static int32, filter: T; " + rest,
      .shape = convolution_shape,
      .lower = lower_convolution,
  });
  ops.add({
      .name = "FusedResizeAndPadConv2D",
      .schema =
          "(input: T, size: static int32, paddings: static int32, filter: T; resize_align_corners: bool = false, " +
          rest,
      .shape = convolution_shape,
      .lower = lower_convolution,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
