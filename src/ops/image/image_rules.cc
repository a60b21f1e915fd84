#include "ops/image/image_rules.h"

namespace graphmill::ops {

std::array<int64_t, 2> requested_size(const ShapeContext& c, int i) {
  Shape shape = c.require_rank(i, 1);
  if (!merge_extents(shape[0], 2)) {
    invalid(c.input_name(i), " must hold a height and a width, but has shape ", shape, ".");
  }
  std::array<int64_t, 2> size = {kUnknown, kUnknown};
  std::optional<PartialInts> known = c.partial_ints(i);
  for (size_t axis = 0; known && axis < size.size(); ++axis) {
    int64_t extent = (*known)[axis].value_or(kUnknown);
    if (extent < 1 && !is_building(c)) {
      invalid(c.input_name(i), " asks for a ", axis == 0 ? "height" : "width", " of ", extent,
              ", but it must be positive.");
    }
    size[axis] = extent < 0 ? kUnknown : extent;
  }
  return size;
}

void require_pixels(const ShapeContext& c, const Shape& images) {
  if (!is_building(c) && (images[kRows] == 0 || images[kColumns] == 0)) {
    invalid("images need at least one row and one column, but have shape ", images, ".");
  }
}

Shape require_boxes(const ShapeContext& c, int i, int rank) {
  Shape boxes = c.require_rank(i, rank);
  if (!merge_extents(boxes[-1], kBoxCoordinates)) {
    invalid(c.input_name(i), " must end in an axis of 4 (top, left, bottom, right), but has shape ", boxes, ".");
  }
  return boxes;
}

int64_t shared_count(const ShapeContext& c, int i, int j) {
  std::optional<int64_t> count = merge_extents(c.input(i)[0], c.input(j)[0]);
  if (!count) {
    invalid(c.input_name(i), " has ", c.input(i)[0], " entries but ", c.input_name(j), " has ", c.input(j)[0],
            "; the two must match.");
  }
  return *count;
}

}  // namespace graphmill::ops
