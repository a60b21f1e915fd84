// The part of a tensor that one piece of a partitioned variable holds.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/tensor.h"

namespace graphmill::formats {

inline constexpr int64_t kWholeAxis = -1;

struct TensorSlice {
  Dims starts;
  Dims lengths;  // Each may be kWholeAxis.

  static TensorSlice whole(size_t rank) { return {Dims(rank, 0), Dims(rank, kWholeAxis)}; }
  bool lies_within(const Dims& dims) const;
  // The same elements of a tensor with these extents, with every length stated.
  TensorSlice within(const Dims& dims) const;
  bool operator==(const TensorSlice& other) const = default;
};

// What the ops write as "5 2 0,3:-": the whole tensor's extents, and then each axis's start and length.
struct SliceSpec {
  Dims whole_dims;
  TensorSlice slice;

  Dims dims() const { return slice.within(whole_dims).lengths; }
};

// Empty text stands for a whole tensor. Raises InvalidArgument.
std::optional<SliceSpec> parse_slice_spec(std::string_view spec);

// The key of a slice in a checkpoint's table. Keys sort by name, and then by their numbers.
std::string slice_key(std::string_view name, const TensorSlice& slice);

// These take slices whose lengths are stated.
bool do_overlap(const TensorSlice& a, const TensorSlice& b);
TensorSlice overlap(const TensorSlice& a, const TensorSlice& b);
void copy_overlap(const Tensor& from, const TensorSlice& from_slice, const Tensor& to, const TensorSlice& to_slice);

}  // namespace graphmill::formats
