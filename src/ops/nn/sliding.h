// What convolution, pooling and batch norm share: the order of an image's axes, and where its windows lie.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "ir/window_builder.h"
#include "ops/rules.h"

namespace graphmill::ops {

// Rules and lowerings work with channels last, whatever the node's data_format.
class ImageFormat {
 public:
  ImageFormat(const Node& node, int rank);

  int rank() const { return static_cast<int>(inward_.size()); }
  int axis(int channels_last_axis) const { return static_cast<int>(inward_[channels_last_axis]); }

  Dims inward(const Dims& dims, std::string_view name = "the shape") const;  // Refuses the wrong number of them.
  Dims outward(const Dims& dims) const;
  Value inward(Value x) const { return transpose(x, inward_); }
  Value outward(Value x) const { return transpose(x, outward_); }

 private:
  Dims inward_;
  Dims outward_;
};

// The schema's attribute for images with 2 or 3 spatial axes.
std::string data_format_attr(int spatial_rank);
// Those of the named attributes that the node has.
Attrs attrs_of(const Node& node, std::initializer_list<const char*> names);

// Positive sizes or steps, one for each axis, with channels last. That of the batch must be 1.
Dims window_steps(const ImageFormat& format, const Dims& given, std::string_view name);

// Fills in `before` and `count` of each axis by the node's padding. Extents and sizes may be unknown. TensorFlow
// refuses any window that is larger than its input while the graph is built, but only some in a run.
void place_windows(ir::Window& window, const Node& node, const ImageFormat& format, bool is_building);
// The placed windows of a node that has `strides` and takes images of [batch, rows, columns, channels].
ir::Window planar_window(const Node& node, const Dims& images, int64_t rows, int64_t columns, bool is_building = false);
// The filter is [rows, columns, channels, ...].
void require_filter_depth(int64_t channels, const Shape& filter);

}  // namespace graphmill::ops
