// Runs a kernel for one matrix over a batch, in float64 or complex128, and the shape rules that such ops share.
#pragma once

#include <algorithm>
#include <string_view>

#include "base/function_ref.h"
#include "kernels/cpu/linalg/matrices.h"
#include "ops/array/array_rules.h"

namespace graphmill::ops {

Shape batch_of(const Shape& matrices);
Shape require_square(const ShapeContext& c, int input);
// The shape of x in `matrix x = rhs`, for inputs 0 and 1.
Shape solution_shape(const ShapeContext& c, const Shape& matrix);

// One member of a batch: its part of each input and output. A vector is one row, and a scalar one element.
class BatchMember {
 public:
  BatchMember(const Tensors& inputs, const Tensors& outputs, const Dims& batch, int64_t index)
      : inputs_(inputs), outputs_(outputs), batch_(batch), index_(index) {}

  template <class Scalar>
  cpu::Matrix<Scalar> input(int i) const {
    return part_of<Scalar>(inputs_[i]);
  }
  template <class Scalar>
  cpu::Matrix<Scalar> output(int i) const {
    return part_of<Scalar>(outputs_[i]);
  }
  // Unless `holds`, raises InvalidArgument: "the matrix at [2] in the batch " and then the fault.
  void require(bool holds, std::string_view fault) const;

 private:
  template <class Scalar>
  cpu::Matrix<Scalar> part_of(const Tensor& whole) const {
    if (whole.size() == 0) {
      return {};
    }
    size_t rank = whole.dims().size() - batch_.size();
    int64_t rows = rank == 2 ? whole.dims()[batch_.size()] : 1;
    int64_t columns = rank == 0 ? 1 : whole.dims().back();
    return {whole.elements<Scalar>().data() + index_ * rows * columns, rows, columns};
  }

  const Tensors& inputs_;
  const Tensors& outputs_;
  const Dims& batch_;
  int64_t index_;
};

// Input 0 gives the batch, and the op's shape rule the outputs' shapes. If any input's matrices are empty, `visit` is
// not called and the outputs are zeros.
Tensors for_each_member(const KernelContext& c, DType wide_dtype, FunctionRef<void(const BatchMember&)> visit);

// The same for a generic lambda, `[]<class Scalar>(const BatchMember&)`, with double or cpu::Complex as fits input 0.
template <class Visit>
Tensors for_each_matrix(const KernelContext& c, Visit visit) {
  if (is_complex(c.input(0).dtype())) {
    return for_each_member(c, DType::kComplex128,
                           [&](const BatchMember& member) { visit.template operator()<cpu::Complex>(member); });
  }
  return for_each_member(c, DType::kFloat64,
                         [&](const BatchMember& member) { visit.template operator()<double>(member); });
}

}  // namespace graphmill::ops
