#include "ops/sparse/batches.h"

#include <algorithm>

#include "base/limits.h"
#include "ops/array/array_rules.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

void require_like(const Sparse& piece, size_t number, DType dtype, int64_t rank) {
  if (piece.indices.dtype() != DType::kInt64 || piece.shape.dtype() != DType::kInt64 || piece.shape.rank() != 1 ||
      piece.values.rank() != 1 || piece.indices.dims() != Dims{piece.values.size(), piece.shape.size()}) {
    invalid("element ", number, " is not a sparse tensor: its parts are ", piece.indices.dtype(), piece.indices.dims(),
            ", ", piece.values.dtype(), piece.values.dims(), " and ", piece.shape.dtype(), piece.shape.dims(), ".");
  }
  if (piece.values.dtype() != dtype) {
    invalid("sparse tensor ", number, " holds ", piece.values.dtype(), ", but dtype is ", dtype, ".");
  }
  if (piece.shape.size() != rank) {
    invalid("sparse tensor ", number, " has rank ", piece.shape.size(), ", but the first has rank ", rank, ".");
  }
}

}  // namespace

std::vector<Sparse> unbatched(const KernelContext& c) {
  Positions positions(c.input(0));
  Dims dims = c.input(2).to_ints();
  positions.require_within(dims, "indices");
  require_memory(byte_count(DType::kUInt8, {dims[0], sizeof(Dims)}));
  std::vector<Dims> entries(dims[0]);
  for (int64_t entry = 0; entry < positions.count(); ++entry) {
    entries[positions[entry][0]].push_back(entry);
  }
  Tensor shape = int64_vector(dims_from(dims, 1));
  std::vector<Sparse> slices;
  for (const Dims& own : entries) {
    Dims indices;
    for (int64_t entry : own) {
      indices.insert(indices.end(), positions[entry].begin() + 1, positions[entry].end());
    }
    slices.push_back(
        {int64_vector(indices).reshaped({std::ssize(own), shape.size()}), take_rows(c.input(1), own), shape});
  }
  return slices;
}

Tensors batched(const std::vector<Sparse>& pieces, const Dims& batch_dims, DType dtype) {
  if (pieces.empty()) {
    invalid("there must be at least one sparse tensor, but the batch has shape ", batch_dims, ".");
  }
  Dims largest(pieces[0].shape.size(), 0);
  Dims indices;
  Tensors values;
  for (size_t i = 0; i < pieces.size(); ++i) {
    require_like(pieces[i], i, dtype, std::ssize(largest));
    std::ranges::transform(largest, pieces[i].shape.elements<int64_t>(), largest.begin(), std::ranges::max);
    Dims place = unravel(static_cast<int64_t>(i), batch_dims);
    Positions positions(pieces[i].indices);
    for (int64_t entry = 0; entry < positions.count(); ++entry) {
      indices.insert(indices.end(), place.begin(), place.end());
      indices.insert(indices.end(), positions[entry].begin(), positions[entry].end());
    }
    values.push_back(pieces[i].values);
  }
  Tensor all_values = join_rows(values);
  Tensor shape = int64_vector(joined({batch_dims, largest}));
  return {int64_vector(indices).reshaped({all_values.size(), shape.size()}), all_values, shape};
}

}  // namespace graphmill::ops
