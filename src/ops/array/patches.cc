// The windows that a convolution of images or volumes would see, each as the channels of one pixel.
#include <algorithm>

#include "ops/array/array_rules.h"
#include "ops/other_names.h"

namespace graphmill::ops {
namespace {

int rank_for(const Node& node) { return node.type == "ExtractVolumePatches" ? 5 : 4; }

int64_t spatial_attr(const Node& node, std::string_view name, int axis) {
  Dims values = node.attrs[name].as_ints();
  if (std::ssize(values) != rank_for(node) || values[0] != 1 || values.back() != 1 || values[axis] < 1) {
    invalid(name, " must be [1, ", rank_for(node) == 5 ? "planes, " : "",
            "rows, columns, 1] with positive numbers, but is ", values, ".");
  }
  return values[axis];
}

// How the windows lie along one spatial axis.
struct Sliding {
  Sliding(const Node& node, int axis, int64_t extent)
      : size(spatial_attr(node, "ksizes", axis)),
        stride(spatial_attr(node, "strides", axis)),
        rate(node.attrs.find("rates") == nullptr ? 1 : spatial_attr(node, "rates", axis)) {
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
  Shape images = c.require_rank(0, rank_for(c.node()));
  Dims dims = images.dims();
  for (int axis = 1; axis + 1 < images.rank(); ++axis) {
    Sliding along(c.node(), axis, images[axis]);
    dims[axis] = along.count;
    dims.back() = multiply_extents(dims.back(), along.size);
  }
  c.output(0) = dims;
}

// A stride that is never taken may be any size, and must not overflow.
int64_t step_of(int64_t count, int64_t step, int64_t unit) { return count > 1 ? step * unit : 0; }

Values lower_patches(LowerContext& c) {
  Value images = c.input(0);
  if (element_count(c.output_dims(0)) == 0) {
    return {zeros_of(images, c.output_dims(0))};
  }
  std::vector<Sliding> slidings;
  Dims before(images.rank());
  Dims after(images.rank());
  for (int axis = 1; axis + 1 < images.rank(); ++axis) {
    int64_t padding = slidings.emplace_back(c.node(), axis, images.dim(axis)).padding;
    before[axis] = padding / 2;
    after[axis] = padding - padding / 2;
  }
  Value padded = pad(images, before, after, zeros_of(images, {}));
  Dims units = ir::Layout::dense(padded.dims()).strides;
  ir::Layout places;
  ir::Layout window;
  for (size_t i = 0; i < slidings.size(); ++i) {
    places.dims.push_back(slidings[i].count);
    places.strides.push_back(step_of(slidings[i].count, slidings[i].stride, units[i + 1]));
    window.dims.push_back(slidings[i].size);
    window.strides.push_back(step_of(slidings[i].size, slidings[i].rate, units[i + 1]));
  }
  ir::Layout windows = {
      .dims = joined({{images.dim(0)}, places.dims, window.dims, {images.dim(-1)}}),
      .strides = joined({{units[0]}, places.strides, window.strides, {1}}),
  };
  return {ir::reshape(ir::view(padded, windows), c.output_dims(0))};
}

// The patches of an image of pixel numbers say where each element came from, with -1 for padding.
Gradients patches_gradient(GradContext& c) {
  Output images = c.input(0);
  Output batch = extent_of(images, 0);
  Output depth = extent_of(images, rank_for(c.node()) - 1);
  Output one = int_scalar(1);
  Output pixel_count = one;
  Outputs extents = {one};
  for (int axis = 1; axis + 1 < rank_for(c.node()); ++axis) {
    extents.push_back(extent_of(images, axis));
    pixel_count = pixel_count * extents.back();
  }
  extents.push_back(one);
  Output numbers = reshape(range(one, pixel_count + one), extents_vector(extents));
  Attrs window;
  for (const char* name : {"ksizes", "strides", "rates", "padding"}) {
    if (const AttrValue* value = c.node().attrs.find(name)) {
      window.set(name, *value);
    }
  }
  Output sources = reshape(make(c.node().type, {numbers}, window), int_vector({-1})) - one;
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
  add_like(ops, "ExtractImagePatches", "ExtractVolumePatches",
           "(input: T; ksizes: list(int) >= 5, strides: list(int) >= 5, padding: {'SAME', 'VALID'}) -> (patches: T) "
           "where T: real");
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
