// Copies to and from Eigen's one matrix type, so that each of its algorithms is compiled for one layout.
#pragma once

#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Core>

#include "kernels/cpu/linalg/matrices.h"

namespace graphmill::cpu {

template <class Scalar>
using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

template <class Scalar>
Dense<Scalar> load(Matrix<Scalar> source, bool is_adjoint = false) {
  Eigen::Map<const Dense<Scalar>> transposed(source.data, source.columns, source.rows);
  return is_adjoint ? Dense<Scalar>(transposed.conjugate()) : Dense<Scalar>(transposed.transpose());
}

template <class Scalar>
void store(const Dense<Scalar>& source, Matrix<Scalar> destination) {
  Eigen::Map<Dense<Scalar>>(destination.data, destination.columns, destination.rows) = source.transpose();
}

}  // namespace graphmill::cpu
