// The QR decomposition of real matrices. It is computed in float64, so that Eigen is compiled for one type only.
#define EIGEN_DONT_PARALLELIZE
#include <Eigen/QR>
#include <algorithm>

#include "ops/rules.h"

namespace graphmill::ops {
namespace {

Dims with_matrix(Dims dims, int64_t rows, int64_t columns) {
  dims[dims.size() - 2] = rows;
  dims.back() = columns;
  return dims;
}

// The extent that q and r share.
int64_t inner_extent(const Node& node, const Shape& input) {
  return node.attrs["full_matrices"].as_bool() ? input[-2] : std::min(input[-2], input[-1]);  // Or kUnknown, the least.
}

void factor_shapes(ShapeContext& c) {
  Shape input = c.require_min_rank(0, 2);
  if (!input.has_rank()) {
    c.output(0) = c.output(1) = input;
    return;
  }
  int64_t inner = inner_extent(c.node(), input);
  c.output(0) = with_matrix(input.dims(), input[-2], inner);
  c.output(1) = with_matrix(input.dims(), inner, input[-1]);
}

Tensors factorize(KernelContext& c) {
  const Tensor& input = c.input(0);
  Shape shape = input.dims();
  int64_t rows = shape[-2];
  int64_t columns = shape[-1];
  int64_t inner = inner_extent(c.node(), shape);
  Tensor q(DType::kFloat64, with_matrix(shape.dims(), rows, inner));
  Tensor r(DType::kFloat64, with_matrix(shape.dims(), inner, columns));
  double* next_q = q.elements<double>().data();
  double* next_r = r.elements<double>().data();
  int64_t next_input = 0;
  int64_t matrix_count = q.size() == 0 ? 0 : q.size() / (rows * inner);
  for (int64_t done = 0; done < matrix_count; ++done) {
    Eigen::MatrixXd matrix(rows, columns);
    for (int64_t i = 0; i < matrix.size(); ++i) {
      matrix(i / columns, i % columns) = input.double_at(next_input++);
    }
    Eigen::HouseholderQR<Eigen::MatrixXd> factors(matrix);
    Eigen::MatrixXd basis = Eigen::MatrixXd::Identity(rows, inner);
    factors.householderQ().applyThisOnTheLeft(basis);
    for (int64_t i = 0; i < basis.size(); ++i) {
      *next_q++ = basis(i / inner, i % inner);
    }
    for (int64_t i = 0; i < inner * columns; ++i) {
      *next_r++ = i / columns <= i % columns ? factors.matrixQR()(i / columns, i % columns) : 0;
    }
  }
  auto in_input_dtype = [&input](const Tensor& factor) {
    std::span<double> values = factor.elements<double>();
    return Tensor::of_doubles(input.dtype(), factor.dims(), {values.begin(), values.end()});
  };
  return {in_input_dtype(q), in_input_dtype(r)};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Qr",
      .schema = "(input: T; full_matrices: bool = false) -> (q: T, r: T) where T: float16 | float32 | float64",
      .shape = factor_shapes,
      .kernel = factorize,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
