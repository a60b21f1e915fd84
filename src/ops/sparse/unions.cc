// Elementwise functions of two sparse tensors. The result has an entry wherever either has one, in row-major order.
#include <cmath>
#include <complex>

#include "ops/array/array_rules.h"
#include "ops/array/segment_kernel.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

Shape common_dense_shape(const ShapeContext& c) {
  Shape rank = require_compatible({require_sparse(c, 0).rank}, {require_sparse(c, 3).rank},
                                  "both sparse tensors must have one rank");
  Shape shape = require_compatible(c.as_shape(2), c.as_shape(5), "both sparse tensors must have one dense shape");
  return shape.has_rank() ? shape : Shape::unknown_of_rank(rank[0]);
}

// The indices and values of the result. A position that only one operand has is combined with zero.
Tensors combine(const KernelContext& c, SegmentReduction reduction) {
  Dims dims = c.input(2).to_ints();
  Positions(c.input(0)).require_within(dims, "a_indices");
  Positions(c.input(3)).require_within(dims, "b_indices");
  Tensor indices = join_rows({c.input(0), c.input(3)});
  Tensor values = join_rows({c.input(1), c.input(4), Tensor::zeros(c.input(1).dtype(), {1})});
  Positions positions(indices);
  Dims order = positions.sorted_order();
  Dims starts = positions.run_starts(order, positions.rank());
  int64_t zero_entry = positions.count();
  Dims firsts;
  Dims entries;
  Dims results;
  for (int64_t run = 0; run + 1 < std::ssize(starts); ++run) {
    firsts.push_back(order[starts[run]]);
    entries.insert(entries.end(), order.begin() + starts[run], order.begin() + starts[run + 1]);
    if (starts[run + 1] - starts[run] == 1) {
      entries.push_back(zero_entry);
    }
    results.resize(entries.size(), run);
  }
  return {take_rows(indices, firsts), reduce_segments(reduction, values, entries, results, std::ssize(firsts))};
}

double magnitude_at(const Tensor& x, int64_t offset) {
  switch (x.dtype()) {
    case DType::kComplex64: return std::abs(x.elements<std::complex<float>>()[offset]);
    case DType::kComplex128: return std::abs(x.elements<std::complex<double>>()[offset]);
    default: return std::abs(x.double_at(offset));
  }
}

// The threshold drops only sums: an entry that one operand has alone stays, however small.
Tensors add_kernel(KernelContext& c) {
  Tensors sum = combine(c, SegmentReduction::kSum);
  double threshold = c.input(6).double_at(0);
  if (threshold > 0) {
    auto is_held_by = [&](const Tensor& indices) {
      int64_t count = indices.dims()[0];
      return values_at(sum[0], indices, Tensor::of_ints(DType::kBool, {count}, Dims(count, 1)));
    };
    Tensor in_a = is_held_by(c.input(0));
    Tensor in_b = is_held_by(c.input(3));
    Dims kept;
    for (int64_t entry = 0; entry < sum[1].size(); ++entry) {
      if (!(in_a.elements<bool>()[entry] && in_b.elements<bool>()[entry] && magnitude_at(sum[1], entry) < threshold)) {
        kept.push_back(entry);
      }
    }
    sum = {take_rows(sum[0], kept), take_rows(sum[1], kept)};
  }
  return {sum[0], sum[1], c.input(2)};
}

Gradients add_gradient(GradContext& c) {
  const Node& parts = make_node("SparseAddGrad", {c.grad(1), c.input(0), c.input(3), c.output(0)});
  return {{}, parts.output(0), {}, {}, parts.output(1)};
}

void add_grad_shape(ShapeContext& c) {
  Shape any_rows = {kUnknown, require_entries(c, 3, 0).rank};
  for (int operand : {0, 1}) {
    c.output(operand) = {require_compatible(c.require_rank(operand + 1, 2), any_rows,
                                            "an operand's indices must have as many columns as sum_indices")[0]};
  }
}

// Reading the operands' gradients at the sum's positions is a slice's gradient, with no shift.
Gradients add_grad_gradient(GradContext& c) {
  Output no_shift = make("Fill", {subvector(shape_of(c.input(3)), 1), int_scalar(0, DType::kInt64)});
  auto spread = [&](int operand) {
    return make("SparseSliceGrad", {c.grad(operand), c.input(3), no_shift, c.input(operand + 1)});
  };
  return {spread(0) + spread(1)};
}

constexpr const char* kOperands =
    "(a_indices: int64, a_values: T, a_shape: int64, b_indices: int64, b_values: T, b_shape: int64";

OpDef extremum_op(std::string name, SegmentReduction reduction) {
  return {
      .name = std::move(name),
      .schema = std::string(kOperands) + ") -> (output_indices: int64, output_values: T) where T: real",
      .shape =
          [](ShapeContext& c) {
            c.output(0) = {kUnknown, common_dense_shape(c).rank()};
            c.output(1) = {kUnknown};
          },
      .kernel = [reduction](KernelContext& c) { return combine(c, reduction); },
  };
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "SparseAdd",
      .schema = std::string(kOperands) + ", thresh: Treal) -> (sum_indices: int64, sum_values: T, sum_shape: int64) "
                                         "where T: number, Treal: real",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(6, 0);
            set_sparse_outputs(c, common_dense_shape(c));
          },
      .gradient = add_gradient,
      .kernel = add_kernel,
  });
  ops.add({
      .name = "SparseAddGrad",
      .schema = "(backprop_val_grad: T, a_indices: int64, b_indices: int64, sum_indices: int64) -> "
                "(a_val_grad: T, b_val_grad: T) where T: number",
      .shape = add_grad_shape,
      .gradient = add_grad_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        return {values_at(c.input(1), c.input(3), c.input(0)), values_at(c.input(2), c.input(3), c.input(0))};
      },
  });
  ops.add(extremum_op("SparseSparseMaximum", SegmentReduction::kMax));
  ops.add(extremum_op("SparseSparseMinimum", SegmentReduction::kMin));
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
