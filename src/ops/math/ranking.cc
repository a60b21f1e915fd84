// The largest elements of rows, and counts of values.
#include <limits>

#include "ops/rules.h"

namespace graphmill::ops {
namespace {

// x's elements at the given positions, [rows, count], within each of its rows of `extent`.
Value pick_in_rows(Value x, int64_t extent, Value positions) {
  int64_t rows = positions.dim(0);
  Value row_starts = reshape(x.builder->iota(DType::kInt64, rows), {rows, 1}) * static_cast<double>(extent);
  return gather(reshape(x, {x.size()}), row_starts + cast(positions, DType::kInt64));
}

void top_k_shape(ShapeContext& c, std::optional<int64_t> k) {
  Shape input = c.require_min_rank(0, 1);
  if (k && *k < 0) {
    invalid("k must not be negative, but is ", *k, ".");
  }
  if (k && input[-1] != kUnknown && *k > input[-1]) {
    invalid("k is ", *k, " but the last dimension has only ", input[-1], " elements.");
  }
  if (input.has_rank()) {
    Dims dims = input.dims();
    dims.back() = k.value_or(kUnknown);
    input = dims;
  }
  c.output(0) = input;
  c.output(1) = input;
}

Values lower_top_k(LowerContext& c) {
  const Dims& dims = c.output_dims(0);
  if (element_count(dims) == 0) {
    return {c.builder().full(c.output_dtype(0), dims, 0), c.builder().full(DType::kInt32, dims, 0)};
  }
  Value x = c.input(0);
  int64_t k = dims.back();
  Value positions = argsort(x, k, /*descending=*/true);
  Value values = pick_in_rows(x, x.dim(-1), reshape(positions, {positions.size() / k, k}));
  return {reshape(values, dims), positions};
}

Gradients top_k_gradient(GradContext& c) {
  Output shape = shape_of(c.input(0));
  Output batch = subvector(shape, 0, -1);
  Output rows = make("Prod", {batch, int_scalar(0)});
  Output row_starts = expand_dims(reshape(range(int_scalar(0), rows) * element(shape, -1), batch), -1);
  Output flat = make("UnsortedSegmentSum", {c.grad(0), row_starts + c.output(1), size_of(c.input(0))});
  return {reshape(flat, shape)};
}

void add_top_k(OpRegistry& ops) {
  ops.add({
      .name = "TopKV2",
      .schema = "(input: T, k: static int32; sorted: bool = true) -> (values: T, indices: int32) where T: real",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(1, 0);
            top_k_shape(c, c.int_scalar(1));
          },
      .gradient = top_k_gradient,
      .lower = lower_top_k,
  });
  ops.add({
      .name = "TopK",
      .schema = "(input: T; k: int >= 0, sorted: bool = true) -> (values: T, indices: int32) where T: real",
      .shape = [](ShapeContext& c) { top_k_shape(c, c.attr("k").as_int()); },
      .gradient = top_k_gradient,
      .lower = lower_top_k,
  });
}

void in_top_k_shape(ShapeContext& c) {
  int64_t rows = c.require_rank(0, 2)[0];
  int64_t targets = c.require_rank(1, 1)[0];
  std::optional<int64_t> merged = merge_extents(rows, targets);
  if (!merged) {
    invalid("predictions has ", rows, " rows but there are ", targets, " targets; the two must match.");
  }
  c.output(0) = {*merged};
}

// Ties at the boundary are all in. A target out of range, or a row that is not all finite, is out.
Value in_top_k(Value predictions, Value targets, Value k) {
  int64_t rows = predictions.dim(0);
  int64_t classes = predictions.dim(1);
  if (predictions.size() == 0) {
    return predictions.builder->full(DType::kBool, {rows}, 0);
  }
  Value is_valid = (targets >= 0) & (targets < static_cast<double>(classes));
  Value score = pick_in_rows(predictions, classes, reshape(select(is_valid, targets, 0), {rows, 1}));
  Value better = sum(cast(predictions > score, k.dtype()), {1});
  Value is_finite = reduce(Combiner::kMin, abs(predictions) < std::numeric_limits<double>::infinity(), {1});
  return is_valid & is_finite & (better < k);
}

void add_in_top_k(OpRegistry& ops) {
  ops.add({
      .name = "InTopKV2",
      .schema = "(predictions: float32, targets: T, k: T) -> (precision: bool) where T: index = int32",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(2, 0);
            in_top_k_shape(c);
          },
      .gradient = no_gradient,
      .lower = [](LowerContext& c) -> Values { return {in_top_k(c.input(0), c.input(1), c.input(2))}; },
  });
  ops.add({
      .name = "InTopK",
      .schema = "(predictions: float32, targets: T; k: int) -> (precision: bool) where T: index = int32",
      .shape = in_top_k_shape,
      .gradient = no_gradient,
      .lower = [](LowerContext& c) -> Values {
        Value k = c.builder().constant(Tensor::of_ints(DType::kInt64, {}, {c.attr("k").as_int()}));
        return {in_top_k(c.input(0), c.input(1), k)};
      },
  });
}

void bincount_shape(ShapeContext& c) {
  c.require_rank(1, 0);
  std::optional<int64_t> size = c.int_scalar(1);
  if (size && *size < 0) {
    invalid("size must not be negative, but is ", *size, ".");
  }
  if (c.input(2).element_count() > 0) {
    c.require_same(0, 2);
  }
  c.output(0) = {size.value_or(kUnknown)};
}

// Values beyond the last bin are dropped. Without weights each value counts one.
Values lower_bincount(LowerContext& c) {
  Value values = c.input(0);
  check(values >= 0, values, [](const Dims& position, const std::string& value) {
    return text("arr", position, " = ", value, " is negative; only values from 0 up can be counted.");
  });
  const Dims& dims = c.output_dims(0);
  Value bins = c.builder().full(c.output_dtype(0), dims, 0);
  if (dims[0] == 0) {
    return {bins};
  }
  Value weights = c.input(2).size() == 0 ? c.builder().full(c.output_dtype(0), {}, 1) : c.input(2);
  Value kept = select(values < static_cast<double>(dims[0]), values, -1);
  return {scatter(Combiner::kAdd, bins, kept, weights, 0, /*skips_negative=*/true)};
}

void add_bincount(OpRegistry& ops) {
  ops.add({
      .name = "Bincount",
      .schema = "(arr: int32, size: static int32, weights: T) -> (bins: T) where T: index | float32 | float64",
      .shape = bincount_shape,
      .lower = lower_bincount,
  });
}

const OpFamily kTopK(add_top_k);
const OpFamily kInTopK(add_in_top_k);
const OpFamily kBincount(add_bincount);

}  // namespace
}  // namespace graphmill::ops
