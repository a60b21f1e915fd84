#include "ops/nn/sliding.h"

#include <algorithm>
#include <numeric>

#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

Dims permuted(const Dims& dims, const Dims& order) {
  Dims result;
  for (int64_t axis : order) {
    result.push_back(dims[axis]);
  }
  return result;
}

// A pair for each axis, in the node's own order.
Dims explicit_paddings(const Node& node, const ImageFormat& format) {
  const AttrValue* attr = node.attrs.find("explicit_paddings");
  Dims pairs = attr != nullptr ? attr->as_ints() : Dims{};
  size_t count = 2 * static_cast<size_t>(format.rank());
  if (node.attrs["padding"].as_string() != "EXPLICIT") {
    if (!pairs.empty()) {
      invalid("explicit_paddings must be empty unless padding is 'EXPLICIT', but is ", pairs, ".");
    }
    pairs.resize(count);
  }
  auto pads = [&](int axis) {
    size_t first = 2 * static_cast<size_t>(format.axis(axis));
    return pairs[first] != 0 || pairs[first + 1] != 0;
  };
  if (pairs.size() != count || std::ranges::min(pairs) < 0 || pads(0) || pads(format.rank() - 1)) {
    invalid("explicit padding needs ", count,
            " numbers that are not negative, with zeros for the batch and the channels, but is ", pairs, ".");
  }
  return pairs;
}

int64_t reach_of(const ir::WindowAxis& axis) {
  return axis.size <= 0 ? axis.size : add_extents(multiply_extents(axis.size - 1, axis.dilation), 1);
}

void place_same(ir::WindowAxis& axis) {
  axis.count = axis.extent <= 0 ? axis.extent : 1 + (axis.extent - 1) / axis.stride;
  if (axis.count > 0 && axis.size != kUnknown) {
    axis.before = std::max<int64_t>(add_extents((axis.count - 1) * axis.stride, reach_of(axis)) - axis.extent, 0) / 2;
  }
}

void place_padded(ir::WindowAxis& axis, int position, int64_t before, int64_t after, bool is_building) {
  int64_t padded = add_extents(add_extents(axis.extent, before), after);
  int64_t reach = reach_of(axis);
  axis.before = before;
  if (padded == kUnknown || reach == kUnknown) {
    axis.count = kUnknown;
    return;
  }
  if (reach > padded && (is_building || (reach - padded) / 2 >= axis.stride)) {
    invalid("the window spans ", reach, " pixels on axis ", position, ", but the input has only ", padded,
            padded > axis.extent ? " with its padding" : "", ". Use a smaller window or padding='SAME'.");
  }
  axis.count = reach > padded ? 0 : 1 + (padded - reach) / axis.stride;
}

}  // namespace

ImageFormat::ImageFormat(const Node& node, int rank) : inward_(rank), outward_(rank) {
  std::iota(inward_.begin(), inward_.end(), 0);
  std::iota(outward_.begin(), outward_.end(), 0);
  const AttrValue* format = node.attrs.find("data_format");
  if (format != nullptr && format->as_string().starts_with("NC")) {
    std::rotate(inward_.begin() + 1, inward_.begin() + 2, inward_.end());
    std::rotate(outward_.begin() + 1, outward_.end() - 1, outward_.end());
  }
}

Dims ImageFormat::inward(const Dims& dims, std::string_view name) const {
  if (dims.size() != inward_.size()) {
    invalid(name, " must have ", rank(), " numbers, one for each axis of the input, but is ", dims, ".");
  }
  return permuted(dims, inward_);
}

Dims ImageFormat::outward(const Dims& dims) const { return permuted(dims, outward_); }

std::string data_format_attr(int spatial_rank) {
  return spatial_rank == 2 ? "data_format: {'NHWC', 'NCHW'} = 'NHWC'" : "data_format: {'NDHWC', 'NCDHW'} = 'NDHWC'";
}

Attrs attrs_of(const Node& node, std::initializer_list<const char*> names) {
  Attrs attrs;
  for (const char* name : names) {
    if (const AttrValue* value = node.attrs.find(name)) {
      attrs.set(name, *value);
    }
  }
  return attrs;
}

Dims window_steps(const ImageFormat& format, const Dims& given, std::string_view name) {
  Dims steps = format.inward(given, name);
  if (steps[0] != 1 || std::ranges::min(steps) < 1) {
    invalid(name, " must be positive, and 1 for the batch, but is ", given, ".");
  }
  return steps;
}

void place_windows(ir::Window& window, const Node& node, const ImageFormat& format, bool is_building) {
  Dims pairs = explicit_paddings(node, format);
  for (size_t index = 0; index < window.axes.size(); ++index) {
    size_t position = format.axis(static_cast<int>(index) + 1);
    if (node.attrs["padding"].as_string() == "SAME") {
      place_same(window.axes[index]);
    } else {
      place_padded(window.axes[index], static_cast<int>(position), pairs[2 * position], pairs[2 * position + 1],
                   is_building);
    }
  }
}

ir::Window planar_window(const Node& node, const Dims& images, int64_t rows, int64_t columns, bool is_building) {
  ImageFormat format(node, 4);
  auto steps = [&](const char* name) {
    const AttrValue* given = node.attrs.find(name);
    Dims values = given == nullptr ? Dims(4, 1) : window_steps(format, given->as_ints(), name);
    if (values.back() != 1) {
      invalid(name, " must be 1 for the channels, but is ", values, ".");
    }
    return values;
  };
  Dims strides = steps("strides");
  Dims gaps = steps(node.attrs.find("rates") != nullptr ? "rates" : "dilations");
  ir::Window window{.batch = images[0],
                    .axes = {{images[1], rows, strides[1], gaps[1]}, {images[2], columns, strides[2], gaps[2]}},
                    .channels = images[3]};
  place_windows(window, node, format, is_building);
  return window;
}

void require_filter_depth(int64_t channels, const Shape& filter) {
  if (!merge_extents(channels, filter[2])) {
    invalid("the input has ", channels, " channels but the filter expects ", filter[2], "; the two must match.");
  }
}

}  // namespace graphmill::ops
