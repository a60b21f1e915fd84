// What the sparse ops share. A sparse tensor is three inputs: a matrix of positions, their values and a dense shape.
#pragma once

#include <span>
#include <string_view>

#include "ops/rules.h"

namespace graphmill::ops {

using Position = std::span<const int64_t>;

// The rows of an int64 matrix of indices.
class Positions {
 public:
  explicit Positions(const Tensor& indices) : indices_(indices), count_(indices.dims()[0]), rank_(indices.dims()[1]) {}

  int64_t count() const { return count_; }
  int64_t rank() const { return rank_; }
  Position operator[](int64_t entry) const { return indices_.elements<const int64_t>().subspan(entry * rank_, rank_); }

  // The entries in row-major order of their positions. Equal ones keep their order.
  Dims sorted_order() const;
  // Where in `order` each run of entries starts that agree on the first `axes` axes, and then the end of the last.
  Dims run_starts(const Dims& order, int64_t axes) const;
  // Refuses a position outside `dims`, which may cover only the first axes. `name` is the argument's.
  void require_within(const Dims& dims, std::string_view name) const;

 private:
  Tensor indices_;
  int64_t count_;
  int64_t rank_;
};

bool precedes(Position a, Position b);
int64_t offset_of(Position position, const Dims& dims);  // Row-major, over as many axes as `dims` has.
Dims to_dims(Position position);
Tensor int64_vector(const Dims& values);

// Along the first axis, for any dtype. A negative row gives zeros.
Tensor take_rows(const Tensor& x, const Dims& rows);
Tensor join_rows(const Tensors& pieces);
// For each of `wanted`, the element of `values` at the same place in `indices`, or zero.
Tensor values_at(const Tensor& wanted, const Tensor& indices, const Tensor& values);

struct SparseExtents {
  int64_t count = kUnknown;
  int64_t rank = kUnknown;
};

// Checks that inputs `first`, `first + step` and `first + 2 * step` make up a sparse tensor.
SparseExtents require_sparse(const ShapeContext& c, int first, int step = 1);
// The same for the indices and values alone.
SparseExtents require_entries(const ShapeContext& c, int indices, int values);
// Gives an int64 vector output the extents of `shape`, as far as they are known.
void set_dense_shape(ShapeContext& c, int output, const Shape& shape);
// Outputs 0, 1 and 2 are a sparse tensor with any number of entries.
void set_sparse_outputs(ShapeContext& c, const Shape& dense_shape);

}  // namespace graphmill::ops
