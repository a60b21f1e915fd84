// Evenly spaced numbers.
#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/rules.h"

namespace graphmill::ops {
namespace {

constexpr int64_t kMaxKnownElements = 256;  // Ranges of axes are worth knowing while the graph is built.

template <class Number>
void check_direction(Number start, Number limit, Number delta) {
  if (delta == 0) {
    invalid("delta must not be zero.");
  }
  if (delta > 0 ? start > limit : start < limit) {
    invalid("steps of ", delta, " lead from start ", start, " away from limit ", limit, ".");
  }
}

int64_t integer_range_size(int64_t start, int64_t limit, int64_t delta) {
  check_direction(start, limit, delta);
  auto distance = [](int64_t a, int64_t b) {
    return static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b));
  };
  uint64_t size = start == limit ? 0 : (distance(start, limit) - 1) / distance(delta, 0) + 1;
  if (size > std::numeric_limits<int64_t>::max()) {
    invalid("the range from ", start, " to ", limit, " has more than 2^63 elements.");
  }
  return static_cast<int64_t>(size);
}

int64_t float_range_size(DType dtype, double start, double limit, double delta) {
  check_direction(start, limit, delta);
  // Whether the last step falls short of the limit depends on the precision.
  double steps = dtype == DType::kFloat64
                     ? (limit - start) / delta
                     : (static_cast<float>(limit) - static_cast<float>(start)) / static_cast<float>(delta);
  if (!(steps < 0x1p62)) {
    invalid("the range from ", start, " to ", limit, " by ", delta, " has no countable size.");
  }
  return static_cast<int64_t>(std::ceil(steps));
}

void range_shape(ShapeContext& c) {
  for (int i = 0; i < 3; ++i) {
    c.require_rank(i, 0);
  }
  c.output(0) = {kUnknown};
  if (!is_integer(c.dtype(0))) {
    if (c.constant(0) && c.constant(1) && c.constant(2)) {
      auto number = [&c](int i) { return c.constant(i).double_at(0); };
      c.output(0) = {float_range_size(c.dtype(0), number(0), number(1), number(2))};
    }
    return;
  }
  std::optional<int64_t> start = c.int_scalar(0);
  std::optional<int64_t> limit = c.int_scalar(1);
  std::optional<int64_t> delta = c.int_scalar(2);
  if (!start || !limit || !delta) {
    return;
  }
  int64_t size = integer_range_size(*start, *limit, *delta);
  c.output(0) = {size};
  if (size <= kMaxKnownElements) {
    PartialInts elements;
    for (int64_t i = 0; i < size; ++i) {
      elements.emplace_back(i == 0 ? *start : elements.back().value_or(0) + *delta);
    }
    c.set_ints(0, std::move(elements));
  }
}

// 0, 1, 2, ... in any real dtype.
Value counting(LowerContext& c) {
  int64_t size = c.output_dims(0)[0];
  DType dtype = c.output_dtype(0);
  bool is_long = dtype == DType::kInt64 || size > std::numeric_limits<int32_t>::max();
  return cast(c.builder().iota(is_long ? DType::kInt64 : DType::kInt32, size), dtype);
}

// Each element is the one before plus delta, so that rounding builds up exactly as it does in TensorFlow.
template <class Float>
Tensor accumulated_range(LowerContext& c) {
  Tensor range(c.output_dtype(0), c.output_dims(0));
  Float next = c.constant(0).elements<Float>()[0];
  Float delta = c.constant(2).elements<Float>()[0];
  for (Float& element : range.elements<Float>()) {
    element = next;
    next += delta;
  }
  return range;
}

Values lower_range(LowerContext& c) {
  ir::Builder& builder = c.builder();
  switch (c.output_dtype(0)) {
    case DType::kFloat32: return {builder.constant(accumulated_range<float>(c))};
    case DType::kFloat64: return {builder.constant(accumulated_range<double>(c))};
    default: return {builder.constant(c.constant(0)) + counting(c) * builder.constant(c.constant(2))};
  }
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Range",
      .schema = "(start: static Tidx, limit: static Tidx, delta: static Tidx) -> (output: Tidx) "
                "where Tidx: float32 | float64 | index = int32",
      .shape = range_shape,
      .gradient = no_gradient,
      .lower = lower_range,
  });
  ops.add({
      .name = "LinSpace",
      .schema = "(start: T, stop: T, num: static Tidx) -> (output: T) "
                "where T: bfloat16 | float32 | float64, Tidx: index = int32",
      .shape =
          [](ShapeContext& c) {
            for (int i = 0; i < 3; ++i) {
              c.require_rank(i, 0);
            }
            std::optional<int64_t> count = c.int_scalar(2);
            if (count && *count <= 0) {
              invalid("num must be positive, but is ", *count, ".");
            }
            c.output(0) = {count.value_or(kUnknown)};
          },
      .gradient = no_gradient,
      .lower = [](LowerContext& c) -> Values {
        Value start = c.input(0);
        Value stop = c.input(1);
        int64_t last = c.int_scalar(2) - 1;
        if (last == 0) {
          return {reshape(start, {1})};
        }
        Value steps = slice_axis(counting(c), 0, 0, last);
        return {ir::concat({start + steps * ((stop - start) / static_cast<double>(last)), reshape(stop, {1})}, 0)};
      },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
