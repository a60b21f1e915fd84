// Sums, maxima and softmax over the entries of a sparse tensor. The zeros between them take no part.
#include <algorithm>
#include <cmath>

#include "ops/array/array_rules.h"
#include "ops/array/segment_kernel.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

class ReducedAxes {
 public:
  ReducedAxes(const Dims& axes, int64_t rank, bool keeps_dims) : is_reduced_(rank), keeps_dims_(keeps_dims) {
    for (int64_t axis : axes) {
      is_reduced_[normalize_axis(axis, static_cast<int>(rank))] = true;
    }
  }

  // Appends what is left of a shape or a position. A reduced axis that is kept gets `filler`.
  void append_remains(Position whole, int64_t filler, Dims& out) const {
    for (size_t axis = 0; axis < whole.size(); ++axis) {
      if (!is_reduced_[axis] || keeps_dims_) {
        out.push_back(is_reduced_[axis] ? filler : whole[axis]);
      }
    }
  }

  Dims result_dims(const Dims& dims) const {
    Dims result;
    append_remains(dims, 1, result);
    return result;
  }

 private:
  std::vector<bool> is_reduced_;
  bool keeps_dims_;
};

Shape reduced_shape(const ShapeContext& c) {
  require_sparse(c, 0);
  c.require_max_rank(3, 1);
  Shape shape = c.as_shape(2);
  std::optional<Dims> axes = c.ints(3);
  if (!shape.has_rank() || !axes) {
    return Shape::unknown();
  }
  return ReducedAxes(*axes, shape.rank(), c.attr("keep_dims").as_bool()).result_dims(shape.dims());
}

struct Reduction {
  Dims dims;
  Tensor places;  // The position in the result that each entry goes to.
};

Reduction reduction_of(const KernelContext& c) {
  Positions positions(c.input(0));
  Dims dims = c.input(2).to_ints();
  positions.require_within(dims, "input_indices");
  ReducedAxes axes(c.input(3).to_ints(), positions.rank(), c.attr("keep_dims").as_bool());
  Dims places;
  for (int64_t entry = 0; entry < positions.count(); ++entry) {
    axes.append_remains(positions[entry], 0, places);
  }
  Dims result_dims = axes.result_dims(dims);
  return {result_dims, Tensor::of_ints(DType::kInt64, {positions.count(), std::ssize(result_dims)}, places)};
}

Tensors reduce_to_dense(const KernelContext& c, SegmentReduction kind) {
  Reduction reduction = reduction_of(c);
  int64_t size = element_count(reduction.dims);
  Positions places(reduction.places);
  Dims order = places.sorted_order();
  Dims offsets;
  for (int64_t entry : order) {
    offsets.push_back(offset_of(places[entry], reduction.dims));
  }
  return {reduce_segments(kind, c.input(1), order, offsets, size).reshaped(reduction.dims)};
}

Tensors reduce_to_sparse(const KernelContext& c, SegmentReduction kind) {
  Reduction reduction = reduction_of(c);
  Positions places(reduction.places);
  Dims order = places.sorted_order();
  Dims starts = places.run_starts(order, places.rank());
  Dims firsts;
  Dims runs;
  for (int64_t run = 0; run + 1 < std::ssize(starts); ++run) {
    firsts.push_back(order[starts[run]]);
    runs.resize(starts[run + 1], run);
  }
  return {take_rows(reduction.places, firsts), reduce_segments(kind, c.input(1), order, runs, std::ssize(firsts)),
          int64_vector(reduction.dims)};
}

Gradients reduce_sum_gradient(GradContext& c) {
  Output rank = size_of(c.input(2));
  Output axes = binary("FloorMod", reshape(c.input(3), int_vector({-1, 1})), rank);
  Output is_reduced = make("Any", {equal(axes, range(int_scalar(0), rank)), int_scalar(0)});
  Output kept_dims = select(is_reduced, ones_like(c.input(2)), c.input(2));
  return {{}, make("GatherNd", {reshape(c.grad(0), kept_dims), binary("Minimum", c.input(0), kept_dims - 1)})};
}

void add_reduction_ops(OpRegistry& ops, const std::string& name, SegmentReduction kind, std::string_view dtypes,
                       GradientRule dense_gradient) {
  const char* inputs =
      "(input_indices: int64, input_values: T, input_shape: int64, reduction_axes: int32; keep_dims: bool = false)";
  ops.add({
      .name = name,
      .schema = text(inputs, " -> (output: T) where T: ", dtypes),
      .shape = [](ShapeContext& c) { c.output(0) = reduced_shape(c); },
      .gradient = std::move(dense_gradient),
      .kernel = [kind](KernelContext& c) { return reduce_to_dense(c, kind); },
  });
  ops.add({
      .name = name + "Sparse",
      .schema = text(inputs, " -> (output_indices: int64, output_values: T, output_shape: int64) where T: ", dtypes),
      .shape = [](ShapeContext& c) { set_sparse_outputs(c, reduced_shape(c)); },
      .kernel = [kind](KernelContext& c) { return reduce_to_sparse(c, kind); },
  });
}

void softmax_shape(ShapeContext& c) {
  auto [count, rank] = require_sparse(c, 0);
  if (rank != kUnknown && rank < 2) {
    invalid("the sparse tensor must have at least 2 dimensions, but has ", rank, ".");
  }
  c.output(0) = {count};
}

template <class Real>
void softmax_of_runs(std::span<const Real> logits, const Dims& order, const Dims& starts, std::span<Real> result) {
  for (size_t run = 0; run + 1 < starts.size(); ++run) {
    auto entries = std::span(order).subspan(starts[run], starts[run + 1] - starts[run]);
    Real largest = logits[entries[0]];
    for (int64_t entry : entries) {
      largest = std::max(largest, logits[entry]);
    }
    double total = 0;
    for (int64_t entry : entries) {
      result[entry] = std::exp(logits[entry] - largest);
      total += result[entry];
    }
    for (int64_t entry : entries) {
      result[entry] /= static_cast<Real>(total);
    }
  }
}

Tensors softmax_kernel(KernelContext& c) {
  Positions positions(c.input(0));
  positions.require_within(c.input(2).to_ints(), "sp_indices");
  Dims order = positions.sorted_order();
  Dims starts = positions.run_starts(order, positions.rank() - 1);
  const Tensor& logits = c.input(1);
  Tensor result(logits.dtype(), logits.dims());
  if (logits.dtype() == DType::kFloat32) {
    softmax_of_runs(logits.elements<const float>(), order, starts, result.elements<float>());
  } else {
    softmax_of_runs(logits.elements<const double>(), order, starts, result.elements<double>());
  }
  return {result};
}

Gradients softmax_gradient(GradContext& c) {
  Output weighted = c.grad(0) * c.output(0);
  Output totals = make("SparseReduceSum", {c.input(0), weighted, c.input(2), int_vector({-1})}, {{"keep_dims", true}});
  return {{}, weighted - make("SparseDenseCwiseMul", {c.input(0), c.output(0), c.input(2), totals})};
}

void add_ops(OpRegistry& ops) {
  add_reduction_ops(ops, "SparseReduceSum", SegmentReduction::kSum, "number", reduce_sum_gradient);
  add_reduction_ops(ops, "SparseReduceMax", SegmentReduction::kMax, "real", nullptr);
  ops.add({
      .name = "SparseSoftmax",
      .schema = "(sp_indices: int64, sp_values: T, sp_shape: int64) -> (output: T) where T: float32 | float64",
      .shape = softmax_shape,
      .gradient = softmax_gradient,
      .kernel = softmax_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
