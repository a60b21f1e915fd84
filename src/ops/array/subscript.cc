#include "ops/array/subscript.h"

#include <algorithm>
#include <limits>

namespace graphmill::ops {
namespace {

bool has_bit(int64_t mask, int entry) {
  return entry < std::numeric_limits<uint64_t>::digits && ((static_cast<uint64_t>(mask) >> entry) & 1U) != 0;
}

// A range's bound as Python takes it: from the end if negative, and then no further out than one step beyond.
std::optional<int64_t> clamped_bound(std::optional<int64_t> bound, int64_t extent, bool is_forwards) {
  if (!bound) {
    return std::nullopt;
  }
  int64_t position = *bound < 0 ? *bound + extent : *bound;
  return is_forwards ? std::clamp<int64_t>(position, 0, extent) : std::clamp<int64_t>(position, -1, extent - 1);
}

SubscriptAxis resolve_range(int entry, int64_t extent, const SubscriptMasks& masks, const SubscriptValues& values) {
  SubscriptAxis axis = {.entry = entry};
  const std::optional<int64_t>& stride = values.strides[entry];
  if (extent == kUnknown || !stride) {
    return axis;
  }
  // Every step longer than the axis takes the same one element.
  int64_t longest = std::max<int64_t>(extent, 1);
  axis.step = std::clamp(*stride, -longest, longest);
  bool is_forwards = axis.step > 0;
  axis.start = masks.omits_begin(entry) ? (is_forwards ? 0 : extent - 1)
                                        : clamped_bound(values.begin[entry], extent, is_forwards);
  std::optional<int64_t> stop =
      masks.omits_end(entry) ? (is_forwards ? extent : -1) : clamped_bound(values.end[entry], extent, is_forwards);
  if (axis.start && stop) {
    int64_t distance = is_forwards ? *stop - *axis.start : *axis.start - *stop;
    axis.size = distance <= 0 ? 0 : 1 + (distance - 1) / std::abs(axis.step);
  }
  return axis;
}

SubscriptAxis resolve_index(int entry, int tensor_axis, int64_t extent, const SubscriptValues& values) {
  if (values.strides[entry].value_or(1) < 0) {
    invalid("strides[", entry, "] is negative, but it goes with a single index.");
  }
  SubscriptAxis axis = {.entry = entry, .size = 1};
  const std::optional<int64_t>& index = values.begin[entry];
  if (index && extent != kUnknown) {
    if (*index < -extent || *index >= extent) {
      invalid("slice index ", *index, " of dimension ", tensor_axis, " is out of bounds; it must be in [", -extent,
              ", ", extent, ").");
    }
    axis.start = *index < 0 ? *index + extent : *index;
  }
  return axis;
}

// How many axes the ellipsis stands for, be it written or implied at the end.
int count_unnamed_axes(const Dims& dims, const SubscriptMasks& masks, int length) {
  int named = 0;
  int ellipses = 0;
  for (int entry = 0; entry < length; ++entry) {
    EntryKind kind = masks.kind(entry);
    named += kind == EntryKind::kRange || kind == EntryKind::kIndex ? 1 : 0;
    ellipses += kind == EntryKind::kEllipsis ? 1 : 0;
  }
  if (ellipses > 1) {
    invalid("a slice may hold one ellipsis, but has ", ellipses, ".");
  }
  if (named > std::ssize(dims)) {
    invalid("too many indices: the slice names ", named, " dimensions, but the shape ", Shape(dims), " has ",
            dims.size(), ". A list counts as one index for each axis; tf.gather(x, [i, j, k]) picks rows.");
  }
  return static_cast<int>(dims.size()) - named;
}

void keep_axis(Subscript& subscript, SubscriptAxis axis) {
  axis.result_axis = static_cast<int>(subscript.result_dims.size());
  subscript.result_dims.push_back(axis.size);
  subscript.axes.push_back(axis);
}

void keep_whole_axes(Subscript& subscript, const Dims& dims, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    keep_axis(subscript, {.start = 0, .size = dims[subscript.axes.size()]});
  }
}

}  // namespace

SubscriptMasks::SubscriptMasks(const Attrs& attrs)
    : begin(attrs["begin_mask"].as_int()),
      end(attrs["end_mask"].as_int()),
      ellipsis(attrs["ellipsis_mask"].as_int()),
      new_axis(attrs["new_axis_mask"].as_int()),
      shrink_axis(attrs["shrink_axis_mask"].as_int()) {}

EntryKind SubscriptMasks::kind(int entry) const {
  if (has_bit(ellipsis, entry)) {
    return EntryKind::kEllipsis;
  }
  if (has_bit(new_axis, entry)) {
    return EntryKind::kNewAxis;
  }
  return has_bit(shrink_axis, entry) ? EntryKind::kIndex : EntryKind::kRange;
}

bool SubscriptMasks::omits_begin(int entry) const { return has_bit(begin, entry); }

bool SubscriptMasks::omits_end(int entry) const { return has_bit(end, entry); }

Attrs SubscriptMasks::as_attrs() const {
  return {{"begin_mask", begin},
          {"end_mask", end},
          {"ellipsis_mask", ellipsis},
          {"new_axis_mask", new_axis},
          {"shrink_axis_mask", shrink_axis}};
}

Subscript resolve_subscript(const Dims& dims, const SubscriptMasks& masks, const SubscriptValues& values) {
  int length = static_cast<int>(values.strides.size());
  int unnamed = count_unnamed_axes(dims, masks, length);
  Subscript subscript;
  for (int entry = 0; entry < length; ++entry) {
    EntryKind kind = masks.kind(entry);
    int axis = static_cast<int>(subscript.axes.size());
    if (kind == EntryKind::kEllipsis) {
      keep_whole_axes(subscript, dims, unnamed);
    } else if (kind == EntryKind::kNewAxis) {
      subscript.result_dims.push_back(1);
    } else if (values.strides[entry] == 0) {
      invalid("strides[", entry, "] must not be zero.");
    } else if (kind == EntryKind::kIndex) {
      subscript.axes.push_back(resolve_index(entry, axis, dims[axis], values));
    } else {
      keep_axis(subscript, resolve_range(entry, dims[axis], masks, values));
    }
  }
  keep_whole_axes(subscript, dims, dims.size() - subscript.axes.size());
  return subscript;
}

}  // namespace graphmill::ops
