// ExtractImagePatches: the windows that a convolution would see, each as the channels of one pixel.
#include <algorithm>

#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

int64_t spatial_attr(const Node& node, std::string_view name, int axis) {
  Dims values = node.attrs[name].as_ints();
  if (values.size() != 4 || values[0] != 1 || values[3] != 1 || values[axis] < 1) {
    invalid(name, " must be [1, rows, columns, 1] with positive numbers, but is ", values, ".");
  }
  return values[axis];
}

// How the windows lie along the rows (axis 1) or the columns (axis 2).
struct Sliding {
  Sliding(const Node& node, int axis, int64_t extent)
      : size(spatial_attr(node, "ksizes", axis)),
        stride(spatial_attr(node, "strides", axis)),
        rate(spatial_attr(node, "rates", axis)) {
    int64_t reach = add_extents(multiply_extents(size - 1, rate), 1);
    if (extent == kUnknown) {
      return;
    }
    if (node.attrs["padding"].as_string() == "SAME") {
      count = extent == 0 ? 0 : 1 + (extent - 1) / stride;
      padding = count == 0 ? 0 : std::max<int64_t>(add_extents((count - 1) * stride, reach) - extent, 0);
    } else if (reach - extent > stride) {
      invalid("a window that spans ", reach, " pixels does not fit in ", extent, " without padding.");
    } else {
      count = extent < reach ? 0 : 1 + (extent - reach) / stride;
    }
  }

  int64_t size;
  int64_t stride;
  int64_t rate;
  int64_t count = kUnknown;
  int64_t padding = 0;
};

void patches_shape(ShapeContext& c) {
  Shape images = c.require_rank(0, 4);
  Sliding rows(c.node(), 1, images[1]);
  Sliding columns(c.node(), 2, images[2]);
  int64_t depth = multiply_extents(multiply_extents(rows.size, columns.size), images[3]);
  c.output(0) = {images[0], rows.count, columns.count, depth};
}

// A stride that is never taken may be any size, and must not overflow.
int64_t step_of(int64_t count, int64_t step, int64_t unit) { return count > 1 ? step * unit : 0; }

Values lower_patches(LowerContext& c) {
  Value images = c.input(0);
  if (element_count(c.output_dims(0)) == 0) {
    return {zeros_of(images, c.output_dims(0))};
  }
  Sliding rows(c.node(), 1, images.dim(1));
  Sliding columns(c.node(), 2, images.dim(2));
  Value padded =
      pad(images, {0, rows.padding / 2, columns.padding / 2, 0},
          {0, rows.padding - rows.padding / 2, columns.padding - columns.padding / 2, 0}, zeros_of(images, {}));
  Dims units = ir::Layout::dense(padded.dims()).strides;
  ir::Layout windows = {
      .dims = {images.dim(0), rows.count, columns.count, rows.size, columns.size, images.dim(3)},
      .strides = {units[0], step_of(rows.count, rows.stride, units[1]),
                  step_of(columns.count, columns.stride, units[2]), step_of(rows.size, rows.rate, units[1]),
                  step_of(columns.size, columns.rate, units[2]), 1},
  };
  return {ir::reshape(ir::view(padded, windows), c.output_dims(0))};
}

// The patches of an image of pixel numbers say where each element came from, with -1 for padding.
Gradients patches_gradient(GradContext& c) {
  Output images = c.input(0);
  Output batch = extent_of(images, 0);
  Output rows = extent_of(images, 1);
  Output columns = extent_of(images, 2);
  Output depth = extent_of(images, 3);
  Output one = int_scalar(1);
  Output pixel_count = rows * columns;
  Output numbers = reshape(range(one, pixel_count + one), extents_vector({one, rows, columns, one}));
  Attrs window;
  for (const char* name : {"ksizes", "strides", "rates", "padding"}) {
    window.set(name, c.attr(name));
  }
  Output sources = reshape(make("ExtractImagePatches", {numbers}, window), int_vector({-1})) - one;
  Output pixels = transposed(reshape(c.grad(0), extents_vector({batch, size_of(sources), depth})), {1, 0, 2});
  return {reshape(transposed(make("UnsortedSegmentSum", {pixels, sources, pixel_count}), {1, 0, 2}), shape_of(images))};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "ExtractImagePatches",
      .schema = "(images: T; ksizes: list(int) >= 4, strides: list(int) >= 4, rates: list(int) >= 4, "
                "padding: {'SAME', 'VALID'}) -> (patches: T) where T: real",
      .shape = patches_shape,
      .gradient = patches_gradient,
      .lower = lower_patches,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
