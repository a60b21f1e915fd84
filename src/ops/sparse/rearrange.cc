// Sparse ops that give entries other places: sorting, reshaping and filling empty rows.
#include <algorithm>
#include <utility>

#include "ops/array/array_rules.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

void reorder_shape(ShapeContext& c) {
  auto [count, rank] = require_sparse(c, 0);
  c.output(0) = {count, rank};
  c.output(1) = {count};
}

Tensors reorder_kernel(KernelContext& c) {
  Dims order = Positions(c.input(0)).sorted_order();
  if (std::is_sorted(order.begin(), order.end())) {
    return {c.input(0), c.input(1)};
  }
  return {take_rows(c.input(0), order), take_rows(c.input(1), order)};
}

Gradients reorder_gradient(GradContext& c) {
  Output entries = range(int_scalar(0), size_of(c.input(1)));
  Output order = make_node("SparseReorder", {c.input(0), entries, c.input(2)}).output(1);
  return {{}, make("GatherV2", {c.grad(1), make("InvertPermutation", {order}), int_scalar(0)})};
}

// `wanted` with its -1 worked out, or kUnknown in its place if `from` is not full.
Dims resolved_dims(const Shape& from, Dims wanted) {
  auto open = std::find(wanted.begin(), wanted.end(), -1);
  Dims given = wanted;
  if (open != wanted.end()) {
    given[open - wanted.begin()] = 1;
  }
  if (std::any_of(given.begin(), given.end(), [](int64_t extent) { return extent < 0; })) {
    invalid("new_shape is ", wanted, ", but only one dimension may be -1, and none may be less.");
  }
  if (!from.is_full()) {
    return wanted;
  }
  int64_t count = from.element_count();
  int64_t given_count = element_count(given);
  if (open == wanted.end() ? count != given_count : given_count == 0 || count % given_count != 0) {
    invalid("a tensor of shape ", from, " has ", count, " elements, which do not fit the shape ", wanted, ".");
  }
  if (open != wanted.end()) {
    *open = count / given_count;
  }
  return wanted;
}

void reshape_shape(ShapeContext& c) {
  Shape indices = require_compatible(c.require_rank(0, 2), {kUnknown, c.require_rank(1, 1)[0]},
                                     "input_indices must have a column for each element of input_shape");
  Shape result = Shape::unknown_of_rank(c.require_rank(2, 1)[0]);
  if (std::optional<Dims> wanted = c.ints(2)) {
    result = resolved_dims(c.as_shape(1), *wanted);
  } else if (std::optional<PartialInts> partial = c.partial_ints(2)) {
    Dims dims;
    for (std::optional<int64_t> extent : *partial) {
      dims.push_back(std::max(extent.value_or(kUnknown), kUnknown));
    }
    result = dims;
  }
  c.output(0) = {indices[0], result.rank()};
  set_dense_shape(c, 1, result);
}

Tensors reshape_kernel(KernelContext& c) {
  Positions positions(c.input(0));
  Dims from = c.input(1).to_ints();
  Dims to = resolved_dims(from, c.input(2).to_ints());
  positions.require_within(from, "input_indices");
  Tensor indices(DType::kInt64, {positions.count(), std::ssize(to)});
  for (int64_t entry = 0; !to.empty() && entry < positions.count(); ++entry) {
    int64_t offset = offset_of(positions[entry], from);
    for (int64_t axis = std::ssize(to) - 1; axis >= 0; --axis) {
      indices.elements<int64_t>()[entry * std::ssize(to) + axis] = offset % to[axis];
      offset /= to[axis];
    }
  }
  return {indices, int64_vector(to)};
}

void fill_empty_rows_shape(ShapeContext& c) {
  auto [count, rank] = require_sparse(c, 0);
  if (rank == 0) {
    invalid("a sparse tensor needs at least 1 dimension to have rows, but this one is a scalar.");
  }
  c.require_rank(3, 0);
  c.output(0) = {kUnknown, rank};
  c.output(1) = {kUnknown};
  c.output(2) = {c.as_shape(2)[0]};
  c.output(3) = {count};
}

// Rows come out in order, and the entries of a row in the order that they had.
Tensors fill_empty_rows_kernel(KernelContext& c) {
  Positions positions(c.input(0));
  int64_t row_count = c.input(2).int_at(0);
  positions.require_within({row_count}, "indices");
  Tensor is_empty(DType::kBool, {row_count});
  Tensor counts = Tensor::zeros(DType::kInt64, {row_count});
  std::span<int64_t> next_place = counts.elements<int64_t>();
  for (int64_t entry = 0; entry < positions.count(); ++entry) {
    ++next_place[positions[entry][0]];
  }
  int64_t total = 0;
  for (int64_t row = 0; row < row_count; ++row) {
    is_empty.elements<bool>()[row] = next_place[row] == 0;
    total += std::max<int64_t>(std::exchange(next_place[row], total), 1);
  }

  Tensor indices = Tensor::zeros(DType::kInt64, {total, positions.rank()});
  Tensor values(c.input(1).dtype(), {total});
  Dims places(positions.count());
  for (int64_t entry = 0; entry < positions.count(); ++entry) {
    places[entry] = next_place[positions[entry][0]]++;
    indices.copy_from(places[entry] * positions.rank(), c.input(0), entry * positions.rank(), positions.rank());
    values.copy_from(places[entry], c.input(1), entry, 1);
  }
  for (int64_t row = 0; row < row_count; ++row) {
    if (is_empty.elements<bool>()[row]) {
      indices.elements<int64_t>()[next_place[row] * positions.rank()] = row;
      values.copy_from(next_place[row], c.input(3), 0, 1);
    }
  }
  return {indices, values, is_empty, int64_vector(places)};
}

Gradients fill_empty_rows_gradient(GradContext& c) {
  const Node& parts = make_node("SparseFillEmptyRowsGrad", {c.output(3), c.grad(1)});
  return {{}, parts.output(0), {}, parts.output(1)};
}

Values lower_fill_empty_rows_grad(LowerContext& c) {
  Value places = c.input(0);
  Value gradient = c.input(1);
  check_indices(places, gradient.size(), "reverse_index_map");
  Value of_fillers = ir::scatter(Combiner::kReplace, gradient, places, zeros_of(gradient, {}));
  return {ir::gather(gradient, places), ir::sum(of_fillers, {0})};
}

Gradients fill_empty_rows_grad_gradient(GradContext& c) {
  Output fillers = make("Fill", {shape_of(c.input(1)), c.grad(1)});
  return {{}, make("TensorScatterUpdate", {fillers, expand_dims(c.input(0), 1), c.grad(0)})};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "SparseReorder",
      .schema = "(input_indices: int64, input_values: T, input_shape: int64) -> "
                "(output_indices: int64, output_values: T) where T: any",
      .shape = reorder_shape,
      .gradient = reorder_gradient,
      .kernel = reorder_kernel,
  });
  ops.add({
      .name = "SparseReshape",
      .schema = "(input_indices: int64, input_shape: int64, new_shape: int64) -> "
                "(output_indices: int64, output_shape: int64)",
      .shape = reshape_shape,
      .gradient = no_gradient,
      .kernel = reshape_kernel,
  });
  ops.add({
      .name = "SparseFillEmptyRows",
      .schema = "(indices: int64, values: T, dense_shape: int64, default_value: T) -> (output_indices: int64, "
                "output_values: T, empty_row_indicator: bool, reverse_index_map: int64) where T: any",
      .shape = fill_empty_rows_shape,
      .gradient = fill_empty_rows_gradient,
      .kernel = fill_empty_rows_kernel,
  });
  ops.add({
      .name = "SparseFillEmptyRowsGrad",
      .schema = "(reverse_index_map: int64, grad_values: T) -> (d_values: T, d_default_value: T) where T: number",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(1, 1);
            c.output(0) = c.require_rank(0, 1);
            c.output(1) = Shape();
          },
      .gradient = fill_empty_rows_grad_gradient,
      .lower = lower_fill_empty_rows_grad,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
