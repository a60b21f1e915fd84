// Triangular and orthogonal factors, and the systems that they solve.
#include "kernels/cpu/linalg/eigen_matrices.h"
// These come after the settings in that header.
#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <Eigen/QR>

namespace graphmill::cpu {
namespace {

// NaN does not count as a pivot either.
template <class Scalar>
bool has_pivots(const Dense<Scalar>& packed) {
  return (packed.diagonal().array().abs() > 0).all();
}

}  // namespace

template <class Scalar>
bool Factors<Scalar>::cholesky(M a, M lower) {
  Eigen::LLT<Dense<Scalar>> factors(load(a));
  store<Scalar>(factors.matrixL(), lower);
  return factors.info() == Eigen::Success;
}

template <class Scalar>
bool Factors<Scalar>::lu(M a, M packed, M order) {
  Eigen::PartialPivLU<Dense<Scalar>> factors(load(a));
  store(factors.matrixLU(), packed);
  for (int64_t row = 0; row < a.rows; ++row) {
    order.data[factors.permutationP().indices()[row]] = static_cast<double>(row);
  }
  return has_pivots(factors.matrixLU());
}

template <class Scalar>
void Factors<Scalar>::qr(M a, M q, M r) {
  Eigen::HouseholderQR<Dense<Scalar>> factors(load(a));
  Dense<Scalar> basis = Dense<Scalar>::Identity(q.rows, q.columns);
  factors.householderQ().applyThisOnTheLeft(basis);
  store(basis, q);
  store<Scalar>(factors.matrixQR().topRows(r.rows).template triangularView<Eigen::Upper>(), r);
}

template <class Scalar>
void Factors<Scalar>::log_determinant(M a, Scalar& sign, Scalar& log_magnitude) {
  Eigen::PartialPivLU<Dense<Scalar>> factors(load(a));
  sign = static_cast<double>(factors.permutationP().determinant());
  log_magnitude = 0;
  for (int64_t i = 0; i < a.rows; ++i) {
    Scalar pivot = factors.matrixLU()(i, i);
    sign *= pivot == 0.0 ? pivot : pivot / std::abs(pivot);
    log_magnitude += std::log(std::abs(pivot));
  }
}

template <class Scalar>
bool Factors<Scalar>::solve(M a, M b, M x, bool is_adjoint) {
  Eigen::PartialPivLU<Dense<Scalar>> factors(load(a, is_adjoint));
  Dense<Scalar> sides = b.data == nullptr ? Dense<Scalar>(Dense<Scalar>::Identity(a.rows, a.rows)) : load(b);
  store<Scalar>(factors.solve(sides), x);
  return has_pivots(factors.matrixLU());
}

template <class Scalar>
bool Factors<Scalar>::solve_triangular(M a, M b, M x, bool is_lower, bool is_adjoint) {
  const Dense<Scalar> triangle = load(a, is_adjoint);
  Dense<Scalar> sides = load(b);
  if (is_lower != is_adjoint) {
    triangle.template triangularView<Eigen::Lower>().solveInPlace(sides);
  } else {
    triangle.template triangularView<Eigen::Upper>().solveInPlace(sides);
  }
  store(sides, x);
  return has_pivots(triangle);
}

template struct Factors<double>;
template struct Factors<Complex>;

}  // namespace graphmill::cpu
