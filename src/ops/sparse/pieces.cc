// Joining sparse tensors, and cutting pieces out of one.
#include <algorithm>

#include "ops/array/array_rules.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

// A copy of `indices` with `shift` added to each row. A gradient's indices are unchecked, so the sum may wrap.
Tensor shifted(const Tensor& indices, const Dims& shift) {
  Tensor result = indices.clone();
  std::span<uint64_t> coordinates = result.elements<uint64_t>();
  for (size_t first = 0; first < coordinates.size(); first += shift.size()) {
    for (size_t axis = 0; axis < shift.size(); ++axis) {
      coordinates[first + axis] += static_cast<uint64_t>(shift[axis]);
    }
  }
  return result;
}

void concat_shape(ShapeContext& c) {
  int pieces = c.input_count() / 3;
  int64_t count = 0;
  Shape columns = {kUnknown};
  for (int i = 0; i < pieces; ++i) {
    SparseExtents extents = require_sparse(c, i, pieces);
    count = add_extents(count, extents.count);
    columns = require_compatible({extents.rank}, columns, "all the sparse tensors must have one rank");
  }
  Shape whole = Shape::unknown_of_rank(columns[0]);
  if (whole.has_rank()) {
    int axis = normalize_axis(c.attr("concat_dim").as_int(), whole.rank());
    int64_t length = 0;
    for (int i = 0; i < pieces; ++i) {
      Shape piece = c.as_shape(2 * pieces + i);
      length = add_extents(length, piece[axis]);
      if (piece.has_rank()) {
        whole = require_compatible(with_extent(piece.dims(), axis, kUnknown), whole,
                                   "the dense shapes must agree off the axis, unless expand_nonconcat_dim is set");
      }
    }
    whole = with_extent(whole.dims(), axis, length);
  }
  c.output(0) = {count, whole.rank()};
  c.output(1) = {count};
  set_dense_shape(c, 2, whole);
}

Tensors concat_kernel(KernelContext& c) {
  int pieces = c.input_count() / 3;
  Dims dims = c.input(2 * pieces).to_ints();
  int axis = normalize_axis(c.attr("concat_dim").as_int(), static_cast<int>(dims.size()));
  Dims shift(dims.size(), 0);
  Tensors indices;
  Tensors values;
  for (int i = 0; i < pieces; ++i) {
    Dims piece_dims = c.input(2 * pieces + i).to_ints();
    Positions(c.input(i)).require_within(dims_between(piece_dims, 0, axis + 1), text("indices[", i, "]"));
    indices.push_back(shifted(c.input(i), shift));
    values.push_back(c.input(pieces + i));
    shift[axis] += piece_dims[axis];
  }
  dims[axis] = shift[axis];
  Tensor all_indices = join_rows(indices);
  Dims order = Positions(all_indices).sorted_order();
  return {take_rows(all_indices, order), take_rows(join_rows(values), order), int64_vector(dims)};
}

// The indices and values of these entries, as seen from `start`.
Tensors piece_of(const Tensor& indices, const Tensor& values, const Dims& entries, Dims start) {
  std::transform(start.begin(), start.end(), start.begin(), std::negate<>());
  return {shifted(take_rows(indices, entries), start), take_rows(values, entries)};
}

void slice_shape(ShapeContext& c) {
  Shape per_axis = {require_sparse(c, 0).rank};
  for (int i : {3, 4}) {
    per_axis = require_compatible(c.require_rank(i, 1), per_axis, "start and size need one element for each axis");
    c.as_shape(i);
  }
  c.as_shape(2);
  set_sparse_outputs(c, Shape::unknown_of_rank(per_axis[0]));
}

Tensors slice_kernel(KernelContext& c) {
  Positions positions(c.input(0));
  Dims dims = c.input(2).to_ints();
  Dims start = c.input(3).to_ints();
  Dims sizes = c.input(4).to_ints();
  positions.require_within(dims, "indices");
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    sizes[axis] = std::max<int64_t>(std::min(sizes[axis], dims[axis] - start[axis]), 0);
  }
  Dims kept;
  for (int64_t entry = 0; entry < positions.count(); ++entry) {
    bool is_inside = true;
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      int64_t coordinate = positions[entry][axis] - start[axis];
      is_inside = is_inside && coordinate >= 0 && coordinate < sizes[axis];
    }
    if (is_inside) {
      kept.push_back(entry);
    }
  }
  Tensors results = piece_of(c.input(0), c.input(1), kept, start);
  results.push_back(int64_vector(sizes));
  return results;
}

void slice_grad_shape(ShapeContext& c) {
  Shape per_axis = require_compatible(c.require_rank(2, 1), {require_entries(c, 3, 0).rank},
                                      "input_start must have an element for each column of output_indices");
  c.output(0) = {require_compatible(c.require_rank(1, 2), {kUnknown, per_axis[0]},
                                    "input_indices must have as many columns as output_indices")[0]};
}

void split_shape(ShapeContext& c) {
  c.require_rank(0, 0);
  int64_t rank = require_sparse(c, 1).rank;
  int pieces = c.output_count() / 3;
  for (int i = 0; i < pieces; ++i) {
    c.output(i) = {kUnknown, rank};
    c.output(pieces + i) = {kUnknown};
    c.output(2 * pieces + i) = {rank};
  }
}

Tensors split_kernel(KernelContext& c) {
  Positions positions(c.input(1));
  Dims dims = c.input(3).to_ints();
  int axis = normalize_axis(c.input(0).int_at(0), static_cast<int>(dims.size()));
  int64_t pieces = c.attr("num_split").as_int();
  if (pieces > dims[axis]) {
    invalid("axis ", axis, " has size ", dims[axis], ", which is too few for ", pieces, " pieces.");
  }
  positions.require_within(dims, "indices");
  Dims starts;  // The first pieces are longer by one, until the remainder is used up.
  for (int64_t piece = 0; piece <= pieces; ++piece) {
    starts.push_back(piece * (dims[axis] / pieces) + std::min(piece, dims[axis] % pieces));
  }
  std::vector<Dims> entries(pieces);
  for (int64_t entry = 0; entry < positions.count(); ++entry) {
    entries[std::upper_bound(starts.begin(), starts.end(), positions[entry][axis]) - starts.begin() - 1].push_back(
        entry);
  }
  Tensors results(3 * pieces);
  for (int64_t piece = 0; piece < pieces; ++piece) {
    Dims start = with_extent(Dims(dims.size(), 0), axis, starts[piece]);
    Tensors parts = piece_of(c.input(1), c.input(2), entries[piece], start);
    results[piece] = parts[0];
    results[pieces + piece] = parts[1];
    results[2 * pieces + piece] = int64_vector(with_extent(dims, axis, starts[piece + 1] - starts[piece]));
  }
  return results;
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "SparseConcat",
      .schema = "(indices: N * int64, values: N * T, shapes: N * int64; concat_dim: int, N: int >= 2) -> "
                "(output_indices: int64, output_values: T, output_shape: int64) where T: any",
      .shape = concat_shape,
      .gradient = no_gradient,
      .kernel = concat_kernel,
  });
  ops.add({
      .name = "SparseSlice",
      .schema = "(indices: int64, values: T, shape: int64, start: int64, size: int64) -> "
                "(output_indices: int64, output_values: T, output_shape: int64) where T: any",
      .shape = slice_shape,
      .gradient = [](GradContext& c) -> Gradients {
        return {{}, make("SparseSliceGrad", {c.grad(1), c.input(0), c.input(3), c.output(0)})};
      },
      .kernel = slice_kernel,
  });
  ops.add({
      .name = "SparseSliceGrad",
      .schema = "(backprop_val_grad: T, input_indices: int64, input_start: int64, output_indices: int64) -> "
                "(val_grad: T) where T: number",
      .shape = slice_grad_shape,
      .gradient = [](GradContext& c) -> Gradients {
        return {make("SparseSliceGrad", {c.grad(0), c.input(3), -c.input(2), c.input(1)})};
      },
      .kernel = [](KernelContext& c) -> Tensors {
        return {values_at(c.input(1), shifted(c.input(3), c.input(2).to_ints()), c.input(0))};
      },
  });
  ops.add({
      .name = "SparseSplit",
      .schema = "(split_dim: int64, indices: int64, values: T, shape: int64; num_split: int >= 1) -> "
                "(output_indices: num_split * int64, output_values: num_split * T, output_shape: num_split * int64) "
                "where T: any",
      .shape = split_shape,
      .kernel = split_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
