// A tensor's shape. While a graph is built its rank or any extent may be unknown; at run time it is full.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

namespace graphmill {

using Dims = std::vector<int64_t>;
inline constexpr int64_t kUnknown = -1;

// The product of full extents. Raises ResourceExhausted if it overflows.
int64_t element_count(const Dims& dims);
// Maps an axis in [-rank, rank) to [0, rank), or raises InvalidArgument.
int normalize_axis(int64_t axis, int rank);
// The position of a row-major offset, for messages.
Dims unravel(int64_t offset, const Dims& dims);

class Shape {
 public:
  Shape() = default;  // A scalar.
  Shape(Dims dims);   // NOLINT(google-explicit-constructor): extents are a shape.
  Shape(std::initializer_list<int64_t> dims) : Shape(Dims(dims)) {}
  static Shape unknown();
  static Shape unknown_of_rank(int64_t rank);

  bool has_rank() const { return has_rank_; }
  int rank() const { return has_rank_ ? static_cast<int>(dims_.size()) : static_cast<int>(kUnknown); }
  const Dims& dims() const { return dims_; }
  // Negative axes count from the end. Every extent of a shape without rank is unknown.
  int64_t operator[](int64_t axis) const;
  bool is_full() const;
  int64_t element_count() const;  // kUnknown unless full.

  bool admits(const Dims& dims) const;  // Whether a tensor with these full extents has this shape.
  bool is_compatible_with(const Shape& other) const;
  bool operator==(const Shape& other) const = default;

 private:
  Dims dims_;
  bool has_rank_ = true;
};

// What both say together, or nothing if they contradict each other.
std::optional<int64_t> merge_extents(int64_t a, int64_t b);
std::optional<Shape> merge_shapes(const Shape& a, const Shape& b);
// What holds for a tensor that has either shape.
Shape common_shape(const Shape& a, const Shape& b);
// NumPy's rule. Raises InvalidArgument, naming both shapes.
Shape broadcast_shapes(const Shape& a, const Shape& b);

void append_text(std::string& out, const Shape& shape);

}  // namespace graphmill
