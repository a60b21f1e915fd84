// Eigenvalues, singular values, and the functions of a matrix that act on its eigenvalues.
#include <limits>

#include "kernels/cpu/linalg/eigen_matrices.h"
// These come after the settings in that header.
#include <Eigen/Eigenvalues>
#include <Eigen/SVD>
#include <unsupported/Eigen/MatrixFunctions>

namespace graphmill::cpu {
namespace {

template <class Scalar>
void fill_with_nan(Matrix<Scalar> result) {
  if (result.data != nullptr) {
    std::fill_n(result.data, result.rows * result.columns, std::numeric_limits<double>::quiet_NaN());
  }
}

// Iterations on infinities and NaNs need not end.
void apply_if_finite(Matrix<Complex> a, Matrix<Complex> result, Dense<Complex> (*function)(const Dense<Complex>&)) {
  Dense<Complex> matrix = load(a);
  if (matrix.allFinite()) {
    store(function(matrix), result);
  } else {
    fill_with_nan(result);
  }
}

Dense<Complex> square_root(const Dense<Complex>& a) { return a.sqrt(); }

// Inverse scaling and squaring: square roots bring the matrix near the identity, where log(a) = 2 atanh(z) with
// z = (a - 1) / (a + 1) converges quickly. Eigen's own takes longer to compile than all else here.
Dense<Complex> logarithm(const Dense<Complex>& a) {
  constexpr int kMostRoots = 64;
  constexpr double kNear = 0.25;
  constexpr int kLastPower = 21;  // With |z| <= 1/7, later terms are below rounding.
  const Dense<Complex> identity = Dense<Complex>::Identity(a.rows(), a.cols());
  Eigen::ComplexSchur<Dense<Complex>> schur(a);
  Dense<Complex> root = schur.matrixT();
  int roots = 0;
  for (; (root - identity).norm() > kNear && roots < kMostRoots; ++roots) {
    root = square_root(root);
  }
  if (roots == kMostRoots) {  // It is singular.
    return identity * std::numeric_limits<double>::quiet_NaN();
  }
  Dense<Complex> power = Dense<Complex>(root + identity).partialPivLu().solve(Dense<Complex>(root - identity));
  const Dense<Complex> square = power * power;
  Dense<Complex> series = power;
  for (int exponent = 3; exponent <= kLastPower; exponent += 2) {
    power = power * square;
    series += power / static_cast<double>(exponent);
  }
  const Dense<Complex> back = schur.matrixU().adjoint();
  series = schur.matrixU() * series;
  series = series * back;
  return series * std::ldexp(2.0, roots);
}

}  // namespace

template <class Scalar>
bool Spectra<Scalar>::self_adjoint(M a, M values, M vectors) {
  Eigen::SelfAdjointEigenSolver<Dense<Scalar>> solver(
      load(a), vectors.data == nullptr ? Eigen::EigenvaluesOnly : Eigen::ComputeEigenvectors);
  if (solver.info() != Eigen::Success) {
    return false;
  }
  std::copy_n(solver.eigenvalues().data(), a.rows, values.data);
  if (vectors.data != nullptr) {
    store(solver.eigenvectors(), vectors);
  }
  return true;
}

template <class Scalar>
void Spectra<Scalar>::singular(M a, M values, M u, M v) {
  // Divide and conquer starts at 16 columns. Complex matrices that large are too rare to compile it twice.
  using Solver =
      std::conditional_t<std::is_same_v<Scalar, double>, Eigen::BDCSVD<Dense<Scalar>>, Eigen::JacobiSVD<Dense<Scalar>>>;
  unsigned wanted = 0;
  if (u.data != nullptr) {
    wanted =
        u.columns == v.columns ? Eigen::ComputeThinU | Eigen::ComputeThinV : Eigen::ComputeFullU | Eigen::ComputeFullV;
  }
  Solver solver(load(a), wanted);
  if (solver.info() != Eigen::Success) {
    for (M result : {values, u, v}) {
      fill_with_nan(result);
    }
    return;
  }
  std::copy_n(solver.singularValues().data(), std::min(a.rows, a.columns), values.data);
  if (u.data != nullptr) {
    store(solver.matrixU(), u);
    store(solver.matrixV(), v);
  }
}

template struct Spectra<double>;
template struct Spectra<Complex>;

void matrix_exp(Matrix<Complex> a, Matrix<Complex> result) {
  apply_if_finite(a, result, [](const Dense<Complex>& matrix) -> Dense<Complex> { return matrix.exp(); });
}

void matrix_log(Matrix<Complex> a, Matrix<Complex> result) { apply_if_finite(a, result, logarithm); }

void matrix_sqrt(Matrix<Complex> a, Matrix<Complex> result) { apply_if_finite(a, result, square_root); }

}  // namespace graphmill::cpu
