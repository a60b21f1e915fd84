// The ops on ragged tensors that stored text models hold. Row i of a level is the items from splits[i] to splits[i +
// 1].
#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

// The splits of the first `count` inputs, outermost first. The values follow them.
std::vector<Dims> nested_splits(const KernelContext& c, int count) {
  std::vector<Dims> levels(count);
  int64_t items = c.input(count).dims()[0];
  for (int level = count - 1; level >= 0; --level) {
    const Dims& splits = levels[level] = c.input(level).to_ints();
    if (splits.empty() || splits[0] != 0 || splits.back() != items || !std::ranges::is_sorted(splits)) {
      invalid("the splits of level ", level, " must rise from 0 to ", items, ", the number of its items.");
    }
    items = std::ssize(splits) - 1;
  }
  return levels;
}

Shape require_ragged(const ShapeContext& c, int count) {
  for (int level = 0; level < count; ++level) {
    c.require_rank(level, 1);
  }
  return c.require_min_rank(count, 1);
}

Tensor vector_of(DType dtype, const Dims& values) { return Tensor::of_ints(dtype, {std::ssize(values)}, values); }

void gather_shape(ShapeContext& c) {
  const int count = c.input_count() - 2;
  const Shape values = require_ragged(c, count);
  const Shape& indices = c.input(count + 1);
  if (indices.has_rank() && c.output_count() != indices.rank() + count) {
    invalid("OUTPUT_RAGGED_RANK does not fit indices of shape ", indices, ".");
  }
  for (int i = 0; i + 1 < c.output_count(); ++i) {
    c.output(i) = Shape{kUnknown};
  }
  c.output(c.output_count() - 1) = joined_shapes({kUnknown}, shape_from(values, 1));
}

Tensors gather_rows(KernelContext& c) {
  const int count = c.input_count() - 2;
  const std::vector<Dims> levels = nested_splits(c, count);
  const Tensor& indices = c.input(count + 1);
  const DType split_type = c.input(0).dtype();
  Tensors results;
  int64_t rows = 1;
  for (int axis = 0; axis + 1 < indices.rank(); ++axis) {
    rows *= indices.dims()[axis];
    Dims splits(rows + 1);
    for (int64_t row = 0; row <= rows; ++row) {
      splits[row] = row * indices.dims()[axis + 1];
    }
    results.push_back(vector_of(split_type, splits));
  }
  Dims taken = indices.to_ints();
  for (const Dims& level : levels) {
    Dims items;
    Dims splits = {0};
    for (int64_t row : taken) {
      if (row < 0 || row + 1 >= std::ssize(level)) {
        invalid("the index ", row, " is not in [0, ", level.size() - 1, ").");
      }
      for (int64_t item = level[row]; item < level[row + 1]; ++item) {
        items.push_back(item);
      }
      splits.push_back(std::ssize(items));
    }
    if (indices.rank() > 0 || &level != levels.data()) {
      results.push_back(vector_of(split_type, splits));
    }
    taken = std::move(items);
  }
  const Tensor& values = c.input(count);
  Dims dims = values.dims();
  dims[0] = std::ssize(taken);
  const Tensor& gathered = results.emplace_back(values.dtype(), dims);
  const int64_t width = element_count(Dims(dims.begin() + 1, dims.end()));
  for (int64_t i = 0; i < dims[0]; ++i) {
    gathered.copy_from(i * width, values, taken[i] * width, width);
  }
  return results;
}

// Replaces each position with those of its items. `positions` holds `rank` coordinates for each.
Dims positions_within(const Dims& positions, int64_t rank, const Dims& lengths) {
  Dims inner;
  for (int64_t row = 0; row < std::ssize(lengths); ++row) {
    for (int64_t item = 0; item < lengths[row]; ++item) {
      inner.insert(inner.end(), positions.begin() + row * rank, positions.begin() + (row + 1) * rank);
      inner.push_back(item);
    }
  }
  return inner;
}

Tensors to_sparse(KernelContext& c) {
  const int count = c.input_count() - 1;
  const Tensor& values = c.input(count);
  const std::vector<Dims> levels = nested_splits(c, count);
  Dims dims = {std::ssize(levels[0]) - 1};
  Dims positions = positions_within({}, 0, dims);
  for (const Dims& splits : levels) {
    Dims lengths;
    for (size_t row = 1; row < splits.size(); ++row) {
      lengths.push_back(splits[row] - splits[row - 1]);
    }
    positions = positions_within(positions, std::ssize(dims), lengths);
    dims.push_back(lengths.empty() ? 0 : std::ranges::max(lengths));
  }
  for (int axis = 1; axis < values.rank(); ++axis) {
    const Dims lengths(positions.size() / dims.size(), values.dims()[axis]);
    positions = positions_within(positions, std::ssize(dims), lengths);
    dims.push_back(values.dims()[axis]);
  }
  return {Tensor::of_ints(DType::kInt64, {values.size(), std::ssize(dims)}, positions),
          values.reshaped({values.size()}), vector_of(DType::kInt64, dims)};
}

void ranges_shape(ShapeContext& c) {
  Shape rows = {kUnknown};
  for (int i = 0; i < c.input_count(); ++i) {
    if (c.require_max_rank(i, 1).rank() == 1) {
      rows = require_compatible(c.input(i), rows, "starts, limits and deltas must be scalars or equally long");
    }
  }
  c.output(0) = c.output(1) = Shape{kUnknown};
}

Tensors ranges(KernelContext& c) {
  constexpr double kMostValues = INT32_MAX;
  int64_t rows = 1;
  for (int i = 0; i < c.input_count(); ++i) {
    rows = c.input(i).rank() == 1 ? c.input(i).size() : rows;
  }
  auto at = [&c](int input, int64_t row) { return c.input(input).double_at(c.input(input).rank() == 1 ? row : 0); };
  Dims splits = {0};
  for (int64_t row = 0; row < rows; ++row) {
    const double length = std::max(std::ceil((at(1, row) - at(0, row)) / at(2, row)), 0.0);
    if (at(2, row) == 0 || std::isnan(length) || length + static_cast<double>(splits.back()) > kMostValues) {
      invalid("row ", row, " cannot go from ", at(0, row), " to ", at(1, row), " in steps of ", at(2, row), ".");
    }
    splits.push_back(splits.back() + static_cast<int64_t>(length));
  }
  require_memory(splits.back() * sizeof(double));
  std::vector<double> values;
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t i = 0; i < splits[row + 1] - splits[row]; ++i) {
      values.push_back(at(0, row) + static_cast<double>(i) * at(2, row));
    }
  }
  return {vector_of(c.output_dtype(0), splits), Tensor::of_doubles(c.output_dtype(1), {splits.back()}, values)};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "RaggedGather",
      .schema = "(params_nested_splits: PARAMS_RAGGED_RANK * Tsplits, params_dense_values: Tvalues, indices: Tindices; "
                "PARAMS_RAGGED_RANK: int >= 1, OUTPUT_RAGGED_RANK: int >= 0) "
                "-> (output_nested_splits: OUTPUT_RAGGED_RANK * Tsplits, output_dense_values: Tvalues) "
                "where Tvalues: any, Tindices: index, Tsplits: index = int64",
      .shape = gather_shape,
      .kernel = gather_rows,
  });
  ops.add({
      .name = "RaggedTensorToSparse",
      .schema = "(rt_nested_splits: RAGGED_RANK * Tsplits, rt_dense_values: T; RAGGED_RANK: int >= 1) "
                "-> (sparse_indices: int64, sparse_values: T, sparse_dense_shape: int64) "
                "where T: any, Tsplits: index = int64",
      .shape =
          [](ShapeContext& c) {
            const Shape values = require_ragged(c, c.input_count() - 1);
            const int64_t rank = values.has_rank() ? values.rank() + c.input_count() - 1 : kUnknown;
            c.output(0) = {kUnknown, rank};
            c.output(1) = Shape{kUnknown};
            c.output(2) = Shape{rank};
          },
      .kernel = to_sparse,
  });
  ops.add({
      .name = "RaggedRange",
      .schema = "(starts: T, limits: T, deltas: T) -> (rt_nested_splits: Tsplits, rt_dense_values: T) "
                "where T: float32 | float64 | int32 | int64 = int32, Tsplits: index = int64",
      .shape = ranges_shape,
      .gradient = no_gradient,
      .kernel = ranges,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
