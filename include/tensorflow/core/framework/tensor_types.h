// The Eigen views through which kernels see tensors.
#pragma once

#include "tensorflow/core/framework/types.h"

namespace tensorflow {

// They are unaligned, since a fed array is not copied.
template <class T, int kRank = 1, class Index = Eigen::DenseIndex>
struct TTypes {
  template <int kViewRank>
  using View = Eigen::TensorMap<Eigen::Tensor<T, kViewRank, Eigen::RowMajor, Index>>;
  template <int kViewRank>
  using ConstView = Eigen::TensorMap<Eigen::Tensor<const T, kViewRank, Eigen::RowMajor, Index>>;

  using Tensor = View<kRank>;
  using ConstTensor = ConstView<kRank>;
  using Scalar = View<0>;
  using ConstScalar = ConstView<0>;
  using Flat = View<1>;
  using ConstFlat = ConstView<1>;
  using Vec = View<1>;
  using ConstVec = ConstView<1>;
  using Matrix = View<2>;
  using ConstMatrix = ConstView<2>;
};

}  // namespace tensorflow
