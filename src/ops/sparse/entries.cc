#include "ops/sparse/entries.h"

#include <algorithm>
#include <numeric>

namespace graphmill::ops {

Dims Positions::sorted_order() const {
  Dims order(count_);
  std::iota(order.begin(), order.end(), 0);
  auto is_before = [this](int64_t a, int64_t b) { return precedes((*this)[a], (*this)[b]); };
  if (!std::is_sorted(order.begin(), order.end(), is_before)) {
    std::stable_sort(order.begin(), order.end(), is_before);
  }
  return order;
}

Dims Positions::run_starts(const Dims& order, int64_t axes) const {
  Dims starts;
  for (int64_t i = 0; i < count_; ++i) {
    if (i == 0 || precedes((*this)[order[i - 1]].first(axes), (*this)[order[i]].first(axes))) {
      starts.push_back(i);
    }
  }
  starts.push_back(count_);
  return starts;
}

void Positions::require_within(const Dims& dims, std::string_view name) const {
  for (int64_t entry = 0; !dims.empty() && entry < count_; ++entry) {
    Position position = (*this)[entry];
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      if (position[axis] < 0 || position[axis] >= dims[axis]) {
        invalid(name, "[", entry, "] is ", to_dims(position), ", but axis ", axis, " has size ", dims[axis], ".");
      }
    }
  }
}

bool precedes(Position a, Position b) { return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end()); }

int64_t offset_of(Position position, const Dims& dims) {
  int64_t offset = 0;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    offset = offset * dims[axis] + position[axis];
  }
  return offset;
}

Dims to_dims(Position position) { return {position.begin(), position.end()}; }

Tensor int64_vector(const Dims& values) { return Tensor::of_ints(DType::kInt64, {std::ssize(values)}, values); }

Tensor take_rows(const Tensor& x, const Dims& rows) {
  Dims dims = x.dims();
  dims[0] = 1;
  int64_t width = element_count(dims);
  dims[0] = std::ssize(rows);
  Tensor taken = Tensor::zeros(x.dtype(), dims);
  for (int64_t i = 0; i < dims[0]; ++i) {
    if (rows[i] >= 0) {
      taken.copy_from(i * width, x, rows[i] * width, width);
    }
  }
  return taken;
}

Tensor join_rows(const Tensors& pieces) {
  Dims dims = pieces[0].dims();
  dims[0] = 0;
  for (const Tensor& piece : pieces) {
    dims[0] += piece.dims()[0];
  }
  Tensor whole(pieces[0].dtype(), dims);
  int64_t offset = 0;
  for (const Tensor& piece : pieces) {
    whole.copy_from(offset, piece, 0, piece.size());
    offset += piece.size();
  }
  return whole;
}

Tensor values_at(const Tensor& wanted, const Tensor& indices, const Tensor& values) {
  Positions sought(wanted);
  Positions held(indices);
  Dims order = held.sorted_order();
  Dims found(sought.count(), -1);
  for (int64_t i = 0; i < sought.count(); ++i) {
    auto first = std::partition_point(order.begin(), order.end(),
                                      [&](int64_t entry) { return precedes(held[entry], sought[i]); });
    if (first != order.end() && !precedes(sought[i], held[*first])) {
      found[i] = *first;
    }
  }
  return take_rows(values, found);
}

SparseExtents require_entries(const ShapeContext& c, int indices, int values) {
  Shape matrix = c.require_rank(indices, 2);
  std::optional<int64_t> count = merge_extents(matrix[0], c.require_rank(values, 1)[0]);
  if (!count) {
    invalid(c.input_name(indices), " has ", matrix[0], " rows but ", c.input_name(values), " has ", c.input(values)[0],
            " elements; each position needs one value.");
  }
  return {*count, matrix[1]};
}

SparseExtents require_sparse(const ShapeContext& c, int first, int step) {
  SparseExtents extents = require_entries(c, first, first + step);
  int shape = first + 2 * step;
  std::optional<int64_t> rank = merge_extents(extents.rank, c.require_rank(shape, 1)[0]);
  if (!rank) {
    invalid(c.input_name(first), " has ", extents.rank, " columns but ", c.input_name(shape), " has ",
            c.input(shape)[0], " elements; a position needs one coordinate for each axis.");
  }
  return {extents.count, *rank};
}

void set_dense_shape(ShapeContext& c, int output, const Shape& shape) {
  c.output(output) = {shape.rank()};
  if (shape.has_rank()) {
    PartialInts extents;
    for (int64_t extent : shape.dims()) {
      extents.push_back(extent == kUnknown ? std::nullopt : std::optional(extent));
    }
    c.set_ints(output, extents);
  }
}

void set_sparse_outputs(ShapeContext& c, const Shape& dense_shape) {
  c.output(0) = {kUnknown, dense_shape.rank()};
  c.output(1) = {kUnknown};
  set_dense_shape(c, 2, dense_shape);
}

}  // namespace graphmill::ops
