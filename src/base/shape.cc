#include "base/shape.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace graphmill {
namespace {

constexpr int64_t kMaxRank = 254;  // TensorFlow's limit.

void check_rank(int64_t rank) {
  if (rank < 0 || rank > kMaxRank) {
    invalid("a shape cannot have ", rank, " dimensions; the limit is ", kMaxRank, ".");
  }
}

std::optional<int64_t> broadcast_extents(int64_t a, int64_t b) {
  if (a == 1 || b == 1) {
    return a == 1 ? b : a;
  }
  return merge_extents(a, b);
}

}  // namespace

int64_t element_count(const Dims& dims) {
  // Zeros are left out of the check so that every partial product, such as a stride, fits as well.
  int64_t count = 1;
  bool is_empty = false;
  for (int64_t extent : dims) {
    is_empty = is_empty || extent == 0;
    if (extent != 0 && __builtin_mul_overflow(count, extent, &count)) {
      fail(ErrorCode::kResourceExhausted, "the shape ", dims, " has more than 2^63 elements.");
    }
  }
  return is_empty ? 0 : count;
}

int normalize_axis(int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    invalid("axis ", axis, " is out of range for ", rank, " dimensions; it must be in [", -rank, ", ", rank, ").");
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Dims unravel(int64_t offset, const Dims& dims) {
  Dims position(dims.size());
  for (size_t axis = dims.size(); axis-- > 0;) {
    int64_t extent = std::max<int64_t>(dims[axis], 1);
    position[axis] = offset % extent;
    offset /= extent;
  }
  return position;
}

Shape::Shape(Dims dims) : dims_(std::move(dims)) {
  check_rank(static_cast<int64_t>(dims_.size()));
  if (std::any_of(dims_.begin(), dims_.end(), [](int64_t extent) { return extent < kUnknown; })) {
    invalid("the shape ", dims_, " has a negative dimension.");
  }
}

Shape Shape::unknown() {
  Shape shape;
  shape.has_rank_ = false;
  return shape;
}

Shape Shape::unknown_of_rank(int64_t rank) {
  if (rank == kUnknown) {
    return unknown();
  }
  check_rank(rank);
  return Dims(rank, kUnknown);
}

int64_t Shape::operator[](int64_t axis) const { return has_rank_ ? dims_[normalize_axis(axis, rank())] : kUnknown; }

bool Shape::is_full() const { return has_rank_ && std::find(dims_.begin(), dims_.end(), kUnknown) == dims_.end(); }

int64_t Shape::element_count() const { return is_full() ? graphmill::element_count(dims_) : kUnknown; }

bool Shape::admits(const Dims& dims) const {
  auto fits = [](int64_t extent, int64_t wanted) { return wanted == kUnknown || extent == wanted; };
  return !has_rank_ || std::equal(dims.begin(), dims.end(), dims_.begin(), dims_.end(), fits);
}

bool Shape::is_compatible_with(const Shape& other) const {
  if (!has_rank_ || !other.has_rank_) {
    return true;
  }
  return std::equal(dims_.begin(), dims_.end(), other.dims_.begin(), other.dims_.end(),
                    [](int64_t a, int64_t b) { return merge_extents(a, b).has_value(); });
}

std::optional<int64_t> merge_extents(int64_t a, int64_t b) {
  if (a == kUnknown || a == b) {
    return b;
  }
  return b == kUnknown ? std::optional(a) : std::nullopt;
}

std::optional<Shape> merge_shapes(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank()) {
    return a.has_rank() ? a : b;
  }
  if (!a.is_compatible_with(b)) {
    return std::nullopt;
  }
  Dims dims = a.dims();
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    dims[axis] = std::max(dims[axis], b.dims()[axis]);
  }
  return Shape(std::move(dims));
}

Shape common_shape(const Shape& a, const Shape& b) {
  if (!a.has_rank() || a.rank() != b.rank()) {
    return Shape::unknown();
  }
  Dims dims = a.dims();
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    dims[axis] = dims[axis] == b.dims()[axis] ? dims[axis] : kUnknown;
  }
  return dims;
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank()) {
    return Shape::unknown();
  }
  int rank = std::max(a.rank(), b.rank());
  Dims dims(rank);
  for (int from_end = 1; from_end <= rank; ++from_end) {
    int64_t left = from_end <= a.rank() ? a[-from_end] : 1;
    int64_t right = from_end <= b.rank() ? b[-from_end] : 1;
    std::optional<int64_t> extent = broadcast_extents(left, right);
    if (!extent) {
      invalid("Incompatible shapes: ", a, " and ", b, " do not broadcast; at axis ", -from_end, " the dimensions ",
              left, " and ", right, " must be equal, or one of them 1.");
    }
    dims[rank - from_end] = *extent;
  }
  return dims;
}

void append_text(std::string& out, const Shape& shape) {
  if (!shape.has_rank()) {
    out += "[...]";
    return;
  }
  out += '[';
  for (int axis = 0; axis < shape.rank(); ++axis) {
    out += axis == 0 ? "" : ", ";
    out += shape[axis] == kUnknown ? "?" : std::to_string(shape[axis]);
  }
  out += ']';
}

}  // namespace graphmill
