// Linear systems, inverses and determinants.
#include <limits>

#include "ops/linalg/batches.h"
#include "ops/linalg/matrix_formulas.h"
#include "ops/math/elementwise.h"
#include "ops/other_names.h"

namespace graphmill::ops {
namespace {

constexpr std::string_view kSingular =
    "is not invertible: it is singular or holds NaN. Adding a small multiple of tf.eye may help.";

void square_system_shape(ShapeContext& c) { c.output(0) = solution_shape(c, require_square(c, 0)); }

Gradients solve_gradient(GradContext& c) {
  bool is_adjoint = c.attr("adjoint").as_bool();
  bool is_triangular = c.node().attrs.find("lower") != nullptr;
  bool is_lower = is_triangular && c.attr("lower").as_bool();
  Output of_rhs = is_triangular ? solve_triangular(c.input(0), c.grad(0), is_lower, !is_adjoint)
                                : make("MatrixSolve", {c.input(0), c.grad(0)}, {{"adjoint", !is_adjoint}});
  auto of_matrix = [&] {
    Output whole = is_adjoint ? -outer_product(c.output(0), of_rhs) : -outer_product(of_rhs, c.output(0));
    return is_triangular ? triangle(whole, is_lower) : whole;
  };
  return {if_needed(c, 0, of_matrix), of_rhs};
}

Tensors solve(KernelContext& c) {
  bool is_adjoint = c.attr("adjoint").as_bool();
  return for_each_matrix(c, [&]<class S>(const BatchMember& m) {
    cpu::Matrix<S> rhs = c.input_count() == 2 ? m.input<S>(1) : cpu::Matrix<S>();
    m.require(cpu::Factors<S>::solve(m.input<S>(0), rhs, m.output<S>(0), is_adjoint), kSingular);
  });
}

Tensors solve_by_substitution(KernelContext& c) {
  bool is_lower = c.attr("lower").as_bool();
  bool is_adjoint = c.attr("adjoint").as_bool();
  return for_each_matrix(c, [&]<class S>(const BatchMember& m) {
    m.require(cpu::Factors<S>::solve_triangular(m.input<S>(0), m.input<S>(1), m.output<S>(0), is_lower, is_adjoint),
              "is not invertible: its diagonal holds zero or NaN.");
  });
}

Gradients inverse_gradient(GradContext& c) {
  Output inverse = c.output(0);
  if (c.attr("adjoint").as_bool()) {
    return {-product(inverse, inner_product(c.grad(0), inverse))};
  }
  return {-inner_product(inverse, outer_product(c.grad(0), inverse))};
}

double conjugate(double x) { return x; }
cpu::Complex conjugate(cpu::Complex x) { return std::conj(x); }

// x = v diag(s / (s^2 + ridge)) u^H b. Singular values within rounding of zero, relative to the largest, are left out.
template <class S>
void least_squares(cpu::Matrix<S> a, cpu::Matrix<S> b, cpu::Matrix<S> x, double ridge, double rounding) {
  int64_t count = std::min(a.rows, a.columns);
  std::vector<S> storage(count * (1 + a.rows + a.columns));
  cpu::Matrix<S> values = {storage.data(), 1, count};
  cpu::Matrix<S> u = {values.data + count, a.rows, count};
  cpu::Matrix<S> v = {u.data + a.rows * count, a.columns, count};
  cpu::Spectra<S>::singular(a, values, u, v);
  double negligible = ridge > 0 ? 0 : rounding * static_cast<double>(count) * std::real(values(0, 0));
  for (int64_t k = 0; k < count; ++k) {
    double value = std::real(values(0, k));
    double weight = value <= negligible ? 0 : 1 / (value + ridge / value);
    for (int64_t column = 0; column < b.columns; ++column) {
      S along = 0;
      for (int64_t row = 0; row < a.rows; ++row) {
        along += conjugate(u(row, k)) * b(row, column);
      }
      for (int64_t row = 0; row < x.rows; ++row) {
        x(row, column) += v(row, k) * along * weight;
      }
    }
  }
}

Tensors solve_least_squares(KernelContext& c) {
  double ridge = c.attr("fast").as_bool() ? c.input(2).double_at(0) : 0;
  if (ridge < 0) {
    invalid("l2_regularizer must not be negative, but is ", ridge, ".");
  }
  double rounding = real_dtype(c.output_dtype(0)) == DType::kFloat64 ? std::numeric_limits<double>::epsilon()
                                                                     : std::numeric_limits<float>::epsilon();
  return for_each_matrix(c, [&]<class S>(const BatchMember& m) {
    least_squares(m.input<S>(0), m.input<S>(1), m.output<S>(0), ridge, rounding);
  });
}

// That of a pseudoinverse of constant rank (Golub and Pereyra, 1973).
Gradients least_squares_gradient(GradContext& c) {
  if (c.attr("fast").as_bool()) {
    fail(ErrorCode::kLookupError, "A raw MatrixSolveLs op with fast=True has no gradient; tf.linalg.lstsq has one.");
  }
  auto solution = [&](Output matrix, Output rhs) {
    return make("MatrixSolveLs", {matrix, rhs, c.input(2)}, {{"fast", false}});
  };
  Output a = c.input(0);
  Output x = c.output(0);
  Output of_rhs = solution(adjoint(a), c.grad(0));
  auto of_matrix = [&] {
    return outer_product(c.input(1) - product(a, x), solution(a, of_rhs)) - outer_product(of_rhs, x) +
           outer_product(solution(adjoint(a), x), c.grad(0) - inner_product(a, of_rhs));
  };
  return {if_needed(c, 0, of_matrix), of_rhs};
}

void determinant_shapes(ShapeContext& c) {
  for (int i = 0; i < c.output_count(); ++i) {
    c.output(i) = batch_of(require_square(c, 0));
  }
}

Tensors determinants(KernelContext& c) {
  bool is_log = c.node().outputs.size() == 2;
  Tensors results = for_each_matrix(c, [&]<class S>(const BatchMember& m) {
    S sign = 0;
    S log_magnitude = 0;
    cpu::Factors<S>::log_determinant(m.input<S>(0), sign, log_magnitude);
    m.output<S>(0)(0, 0) = is_log ? sign : sign * std::exp(std::real(log_magnitude));
    if (is_log) {
      m.output<S>(1)(0, 0) = log_magnitude;
    }
  });
  if (c.input(0).size() == 0) {  // An empty product is 1.
    results[0] = Tensor::of_doubles(c.output_dtype(0), results[0].dims(), std::vector<double>(results[0].size(), 1));
  }
  return results;
}

Gradients scaled_inverse_adjoint(GradContext& c, Output scale) {
  return {expand_dims(expand_dims(scale, -1), -1) * make("MatrixInverse", {c.input(0)}, {{"adjoint", true}})};
}

Gradients log_determinant_gradient(GradContext& c) {
  DType dtype = c.input(0).dtype();
  Output scale = cast(real_part(c.grad(1)), dtype);
  if (is_complex(dtype)) {  // The sign is a phase, which turns with the imaginary part of the logarithm.
    Output turn = c.grad(0) * conj(c.output(0));
    scale = scale + (turn - conj(turn)) * 0.5;
  }
  return scaled_inverse_adjoint(c, scale);
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "MatrixSolve",
      .schema = "(matrix: T, rhs: T; adjoint: bool = false) -> (output: T) where T: inexact",
      .shape = square_system_shape,
      .gradient = solve_gradient,
      .kernel = solve,
  });
  ops.add({
      .name = "MatrixTriangularSolve",
      .schema = "(matrix: T, rhs: T; lower: bool = true, adjoint: bool = false) -> (output: T) where T: inexact",
      .shape = square_system_shape,
      .gradient = solve_gradient,
      .kernel = solve_by_substitution,
  });
  ops.add({
      .name = "MatrixInverse",
      .schema = "(input: T; adjoint: bool = false) -> (output: T) where T: inexact",
      .shape = [](ShapeContext& c) { c.output(0) = require_square(c, 0); },
      .gradient = inverse_gradient,
      .kernel = solve,
  });
  ops.add({
      .name = "MatrixSolveLs",
      .schema = "(matrix: T, rhs: T, l2_regularizer: float64; fast: bool = true) -> (output: T) where T: inexact",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(2, 0);
            c.output(0) = solution_shape(c, c.require_min_rank(0, 2));
          },
      .gradient = least_squares_gradient,
      .kernel = solve_least_squares,
  });
  ops.add({
      .name = "MatrixDeterminant",
      .schema = "(input: T) -> (output: T) where T: inexact",
      .shape = determinant_shapes,
      .gradient = [](GradContext& c) { return scaled_inverse_adjoint(c, c.grad(0) * conj(c.output(0))); },
      .kernel = determinants,
  });
  ops.add({
      .name = "LogMatrixDeterminant",
      .schema = "(input: T) -> (sign: T, log_abs_determinant: T) where T: inexact",
      .shape = determinant_shapes,
      .gradient = log_determinant_gradient,
      .kernel = determinants,
  });
  for (const std::string name :
       {"MatrixSolve", "MatrixTriangularSolve", "MatrixInverse", "MatrixSolveLs", "MatrixDeterminant"}) {
    add_like(ops, name, "Batch" + name);
  }
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
