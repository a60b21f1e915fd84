// The product of a sparse matrix and a dense one.
#include <algorithm>

#include "kernels/cpu/plain_scalars.h"
#include "kernels/cpu/sparse/product.h"
#include "ops/array/array_rules.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

void matmul_shape(ShapeContext& c) {
  int64_t rank = require_sparse(c, 0).rank;
  if (rank != kUnknown && rank != 2) {
    invalid("the sparse tensor must be a matrix, but has ", rank, " dimensions.");
  }
  Shape a = c.as_shape(2);
  Shape b = c.require_rank(3, 2);
  int a_inner = c.attr("adjoint_a").as_bool() ? 0 : 1;
  int b_inner = c.attr("adjoint_b").as_bool() ? 1 : 0;
  if (!merge_extents(a[a_inner], b[b_inner])) {
    invalid("a has ", a[a_inner], a_inner == 0 ? " rows" : " columns", " but b has ", b[b_inner],
            b_inner == 0 ? " rows" : " columns", "; the two must match.");
  }
  c.output(0) = {a[1 - a_inner], b[1 - b_inner]};
}

Tensor as_floats(const Tensor& x, DType dtype) {
  std::vector<double> values(x.size());
  for (int64_t i = 0; i < x.size(); ++i) {
    values[i] = x.double_at(i);
  }
  return Tensor::of_doubles(dtype, x.dims(), values);
}

Tensor widened(const Tensor& x) { return dtype_size(x.dtype()) == 2 ? as_floats(x, DType::kFloat32) : x; }

Tensor adjoint_of(const Tensor& matrix) {
  constexpr int64_t kBand = 16;  // Rows taken together, so that whole cache lines are written.
  int64_t rows = matrix.dims()[0];
  int64_t columns = matrix.dims()[1];
  Tensor result(matrix.dtype(), {columns, rows});
  cpu::plain::visit_ring_type(matrix.dtype(), [&]<class Number>(Number /*zero*/) {
    std::span<const Number> from = matrix.elements<const Number>();
    std::span<Number> to = result.elements<Number>();
    for (int64_t band = 0; band < rows && columns > 0; band += kBand) {
      for (int64_t column = 0; column < columns; ++column) {
        for (int64_t row = band; row < std::min(band + kBand, rows); ++row) {
          if constexpr (cpu::plain::kIsComplex<Number>) {
            to[column * rows + row] = std::conj(from[row * columns + column]);
          } else {
            to[column * rows + row] = from[row * columns + column];
          }
        }
      }
    }
  });
  return result;
}

Tensors matmul_kernel(KernelContext& c) {
  bool adjoint_a = c.attr("adjoint_a").as_bool();
  Dims a_dims = c.input(2).to_ints();
  Tensor indices = c.input(0);
  if (indices.dtype() != DType::kInt64) {
    indices = Tensor::of_ints(DType::kInt64, indices.dims(), indices.to_ints());
  }
  Tensor values = widened(c.input(1));
  if (adjoint_a && is_complex(values.dtype())) {
    values = adjoint_of(values.reshaped({1, values.size()}));
  }
  Tensor b = c.attr("adjoint_b").as_bool() ? adjoint_of(widened(c.input(3))) : widened(c.input(3));
  Tensor product(b.dtype(), {a_dims[adjoint_a ? 1 : 0], b.dims()[1]});
  if (product.size() == 0 || !cpu::multiply_sparse(indices, values, adjoint_a, b, product)) {
    Positions(indices).require_within(a_dims, "a_indices");
  }
  return {product.dtype() == c.output_dtype(0) ? product : as_floats(product, c.output_dtype(0))};
}

Output adjoint(Output matrix) { return conj(transposed(matrix, {1, 0})); }

Gradients matmul_gradient(GradContext& c) {
  bool adjoint_a = c.attr("adjoint_a").as_bool();
  bool adjoint_b = c.attr("adjoint_b").as_bool();
  Gradients gradients(4);
  if (c.needs(1)) {
    auto rows_at = [&](Output matrix, bool by_column) {
      Output coordinates = make("GatherV2", {c.input(0), int_scalar(by_column ? 1 : 0), int_scalar(1)});
      return make("GatherV2", {matrix, coordinates, int_scalar(0)});
    };
    Output b = adjoint_b ? adjoint(c.input(3)) : c.input(3);
    Output dots = sum(rows_at(c.grad(0), adjoint_a) * conj(rows_at(b, !adjoint_a)), Dims{1});
    gradients[1] = adjoint_a ? conj(dots) : dots;
  }
  if (c.needs(3)) {
    Output of_b =
        make("SparseTensorDenseMatMul", {c.input(0), c.input(1), c.input(2), c.grad(0)}, {{"adjoint_a", !adjoint_a}});
    gradients[3] = adjoint_b ? adjoint(of_b) : of_b;
  }
  return gradients;
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "SparseTensorDenseMatMul",
      .schema = "(a_indices: Tindices, a_values: T, a_shape: int64, b: T; adjoint_a: bool = false, "
                "adjoint_b: bool = false) -> (product: T) where T: inexact | int32 | int64, Tindices: index = int64",
      .shape = matmul_shape,
      .gradient = matmul_gradient,
      .kernel = matmul_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
