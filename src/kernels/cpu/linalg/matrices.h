// Dense linear algebra through Eigen, which is slow to compile: so only for double and complex<double>, and behind
// this header. No matrix is empty. A function that returns bool says whether it succeeded.
#pragma once

#include <complex>
#include <cstdint>

namespace graphmill::cpu {

using Complex = std::complex<double>;

// Row-major elements. A result without data is not wanted.
template <class Scalar>
struct Matrix {
  Scalar* data = nullptr;
  int64_t rows = 0;
  int64_t columns = 0;

  Scalar& operator()(int64_t row, int64_t column) const { return data[row * columns + column]; }
};

template <class Scalar>
struct Factors {
  using M = Matrix<Scalar>;

  static bool cholesky(M a, M lower);  // Reads the lower triangle.
  // Row i of the product of the packed factors is row order[i] of a.
  static bool lu(M a, M packed, M order);
  static void qr(M a, M q, M r);
  static void log_determinant(M a, Scalar& sign, Scalar& log_magnitude);
  static bool solve(M a, M b, M x, bool is_adjoint);  // Without b, x is the inverse.
  static bool solve_triangular(M a, M b, M x, bool is_lower, bool is_adjoint);
};

template <class Scalar>
struct Spectra {
  using M = Matrix<Scalar>;

  static bool self_adjoint(M a, M values, M vectors);  // Reads the lower triangle. Values ascend.
  static void singular(M a, M values, M u, M v);       // Values descend. The factors are thin or full, as u and v are.
};

// The principal branches.
void matrix_exp(Matrix<Complex> a, Matrix<Complex> result);
void matrix_log(Matrix<Complex> a, Matrix<Complex> result);
void matrix_sqrt(Matrix<Complex> a, Matrix<Complex> result);

}  // namespace graphmill::cpu
