// What the array ops share: arithmetic on extents that may be unknown, and on the integer tensors that describe them.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "ops/rules.h"

namespace graphmill::ops {

// These pass kUnknown on, and refuse a result that overflows.
int64_t add_extents(int64_t a, int64_t b);
int64_t multiply_extents(int64_t a, int64_t b);

Dims dims_between(const Dims& dims, int64_t begin, int64_t end);
Dims dims_from(const Dims& dims, int64_t begin);
Dims joined(std::initializer_list<Dims> parts);
Dims with_extent(Dims dims, int axis, int64_t extent);
Dims with_new_axis(Dims dims, int axis, int64_t extent);
// Without a rank unless both have one.
Shape joined_shapes(const Shape& leading, const Shape& trailing);
Shape shape_from(const Shape& shape, int axis);

// Both merged, or a refusal that starts with `rule`.
Shape require_compatible(const Shape& actual, const Shape& expected, std::string_view rule);
// The axes of input `whole` that follow those of input `prefix`, whose shape it must start with.
Shape shape_after_prefix(const ShapeContext& c, int whole, int prefix);
// The value of an input that holds one integer, as a scalar or as a vector of one.
std::optional<int64_t> single_int(const ShapeContext& c, int i);
// The elements of a vector input with one for each of `rank` axes.
PartialInts ints_per_axis(const ShapeContext& c, int i, int rank);
// The elements of an int32 or int64 input of rank 0 or 1, for an op to pass on.
std::optional<PartialInts> held_ints(const ShapeContext& c, int i);
// Whether the node is being made, rather than prepared for a run.
bool is_building(const ShapeContext& c);

// What was known of an integer scalar or vector when it was made.
std::optional<int64_t> built_int(Output x, size_t index = 0);
std::optional<Dims> built_ints(Output x);
// Whether shapes and constants alone decide it, so that specialising on it makes no more plans than on the shapes.
bool follows_from_shapes(Output x);

// For gradient rules: an int32 scalar, constant where the static shape allows.
Output extent_of(Output x, int64_t axis);
// Stacks int32 scalars, into one constant if they are all known.
Output extents_vector(const Outputs& extents);
Output transposed(Output x, const Dims& permutation);

// For lowerings.
Value zeros_of(Value like, const Dims& dims);
Value element_at(Value vector, int64_t index);  // An int64 scalar.
// Refuses, in the run, an element of `indices` outside [0, limit). `name` is the argument's.
void check_indices(Value indices, int64_t limit, std::string_view name);
// `x` with `before[i]` and `after[i]` copies of the scalar `filler` around each axis.
Value pad(Value x, const Dims& before, const Dims& after, Value filler);

}  // namespace graphmill::ops
