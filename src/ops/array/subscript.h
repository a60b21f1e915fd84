// The meaning of a strided slice's begin, end, strides and five masks: a Python subscript such as [i, ..., None, ::2].
#pragma once

#include <optional>
#include <vector>

#include "ops/array/array_rules.h"

namespace graphmill::ops {

// What one place in a subscript holds.
enum class EntryKind { kRange, kIndex, kNewAxis, kEllipsis };

struct SubscriptMasks {
  explicit SubscriptMasks(const Attrs& attrs);

  EntryKind kind(int entry) const;
  bool omits_begin(int entry) const;
  bool omits_end(int entry) const;
  Attrs as_attrs() const;

  int64_t begin;
  int64_t end;
  int64_t ellipsis;
  int64_t new_axis;
  int64_t shrink_axis;
};

// The three vectors, of one length, as far as they are known.
struct SubscriptValues {
  PartialInts begin;
  PartialInts end;
  PartialInts strides;
};

// What a subscript takes from one axis of the tensor.
struct SubscriptAxis {
  int entry = -1;        // None if the subscript leaves the axis whole.
  int result_axis = -1;  // None if an index drops it.
  std::optional<int64_t> start;
  int64_t size = kUnknown;
  int64_t step = 1;
};

struct Subscript {
  std::vector<SubscriptAxis> axes;
  Dims result_dims;
};

// `dims` may hold unknown extents. Raises InvalidArgument for a subscript that no tensor of such a shape can take.
Subscript resolve_subscript(const Dims& dims, const SubscriptMasks& masks, const SubscriptValues& values);

}  // namespace graphmill::ops
