// What the shape rules of image ops share.
#pragma once

#include <array>

#include "ops/array/array_rules.h"

namespace graphmill::ops {

inline constexpr int kRows = 1;
inline constexpr int kColumns = 2;
inline constexpr int kChannels = 3;
inline constexpr int kBoxCoordinates = 4;

// The height and width that an input asks for. As in TensorFlow, only the run refuses one below 1.
std::array<int64_t, 2> requested_size(const ShapeContext& c, int i);
// Refuses, in the run, a batch of images that has no rows or no columns.
void require_pixels(const ShapeContext& c, const Shape& images);
// The shape of an input whose last axis holds the coordinates of boxes.
Shape require_boxes(const ShapeContext& c, int i, int rank);
// The number of things that two inputs both count along their first axis.
int64_t shared_count(const ShapeContext& c, int i, int j);

}  // namespace graphmill::ops
