// Primitives that combine the elements along an axis.
#include <algorithm>
#include <limits>
#include <utility>

#include "ir/axis_split.h"
#include "ir/program.h"
#include "ir/views.h"

namespace graphmill::ir {
namespace {

Value widened(Value x) {
  expect(!is_boxed(x.dtype()), "arithmetic is done on numbers");
  return cast(x, compute_dtype(x.dtype()));
}

Tensor extreme_integer(DType dtype, bool is_largest) {
  int unused_bits = 64 - 8 * static_cast<int>(dtype_size(dtype));
  if (is_unsigned(dtype)) {
    return Tensor::of_ints(dtype, {}, {is_largest ? -1 : 0});
  }
  int64_t limit = is_largest ? std::numeric_limits<int64_t>::max() : std::numeric_limits<int64_t>::min();
  return Tensor::of_ints(dtype, {}, {limit >> unused_bits});
}

// Reduces the innermost run of neighbouring axes that are still to be reduced, and leaves them with extent 1.
Value reduce_last_run(Combiner combiner, Value x, const Dims& target) {
  Dims dims = x.dims();
  int end = x.rank();
  while (dims[end - 1] == target[end - 1]) {
    --end;
  }
  int first = end;
  while (first > 0 && target[first - 1] == 1) {
    --first;
  }
  Reduce primitive{combiner, split_at(dims, first, end)};
  std::fill(dims.begin() + first, dims.begin() + end, 1);
  return x.builder->add({primitive, {x.id}, x.dtype(), std::move(dims)});
}

Dims with_matrix(Dims batch, int64_t rows, int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

Dims batch_of(Value x) {
  Dims dims = x.dims();
  dims.resize(dims.size() - 2);
  return dims;
}

}  // namespace

Value identity_of(Combiner combiner, Builder& builder, DType dtype) {
  if (combiner != Combiner::kMin && combiner != Combiner::kMax) {
    return builder.full(dtype, {}, combiner == Combiner::kMul || combiner == Combiner::kDiv ? 1 : 0);
  }
  bool is_largest = combiner == Combiner::kMin;
  if (dtype == DType::kBool) {
    return builder.full(dtype, {}, is_largest ? 1 : 0);
  }
  if (is_integer(dtype)) {
    return builder.constant(extreme_integer(dtype, is_largest));
  }
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return builder.full(dtype, {}, is_largest ? kInfinity : -kInfinity);
}

Value reduce(Combiner combiner, Value x, const Dims& axes, bool keep_dims) {
  Dims kept = x.dims();
  std::vector<bool> is_reduced(kept.size());
  for (int64_t axis : axes) {
    is_reduced[normalize_axis(axis, x.rank())] = true;
  }
  Dims result_dims;
  for (size_t axis = 0; axis < kept.size(); ++axis) {
    kept[axis] = is_reduced[axis] ? 1 : kept[axis];
    if (keep_dims || !is_reduced[axis]) {
      result_dims.push_back(kept[axis]);
    }
  }
  if (x.size() == 0) {
    return broadcast_to(identity_of(combiner, *x.builder, x.dtype()), result_dims);
  }
  if (x.dims() == kept) {
    return reshape(x, result_dims);
  }
  Value result = widened(x);
  while (result.dims() != kept) {
    result = reduce_last_run(combiner, result, kept);
  }
  return reshape(cast(result, x.dtype()), result_dims);
}

Value arg_reduce(Combiner combiner, Value x, int axis) {
  axis = normalize_axis(axis, x.rank());
  Dims dims = x.dims();
  ArgReduce primitive{combiner, split_at(dims, axis, axis + 1)};
  dims.erase(dims.begin() + axis);
  expect(primitive.split.extent > 0 || element_count(dims) == 0, "an extreme is sought among some elements");
  return x.builder->add({primitive, {widened(x).id}, DType::kInt64, std::move(dims)});
}

Value scan(Combiner combiner, Value x, int axis, bool exclusive, bool reverse) {
  axis = normalize_axis(axis, x.rank());
  Value wide = widened(x);
  Scan primitive{combiner, split_at(x.dims(), axis, axis + 1), exclusive, reverse};
  return cast(x.builder->add({primitive, {wide.id}, wide.dtype(), x.dims()}), x.dtype());
}

Value argsort(Value x, int64_t kept, bool descending) {
  Dims dims = x.dims();
  AxisSplit split = split_at(dims, x.rank() - 1, x.rank());
  expect(x.rank() > 0 && kept >= 0 && kept <= split.extent, "a sort keeps no more than its axis has");
  dims.back() = kept;
  Sort primitive{split.outer, split.extent, kept, descending};
  return x.builder->add({primitive, {widened(x).id}, DType::kInt32, std::move(dims)});
}

Value matmul(Value a, Value b) {
  expect(a.rank() >= 2 && b.rank() >= 2 && a.dim(-1) == b.dim(-2) && a.dtype() == b.dtype(),
         "a matmul's operands are matrices that fit");
  int64_t m = a.dim(-2);
  int64_t k = a.dim(-1);
  int64_t n = b.dim(-1);
  Dims batch = broadcast_shapes(batch_of(a), batch_of(b)).dims();
  Dims dims = with_matrix(batch, m, n);
  if (k == 0 || element_count(dims) == 0) {
    return a.builder->full(a.dtype(), dims, 0);
  }
  if (b.size() == k * n) {  // One matrix serves the whole batch, so the batch is just more rows.
    m = a.size() / k;
    batch.clear();
    a = reshape(a, {m, k});
    b = reshape(b, {k, n});
  }
  Value left = broadcast_to(widened(a), with_matrix(batch, m, k));
  Value right = broadcast_to(widened(b), with_matrix(batch, k, n));
  Value product = a.builder->add({MatMul{}, {left.id, right.id}, left.dtype(), with_matrix(batch, m, n)});
  return reshape(cast(product, a.dtype()), dims);
}

}  // namespace graphmill::ir
