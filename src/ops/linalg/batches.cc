#include "ops/linalg/batches.h"

#include "base/parallel.h"

namespace graphmill::ops {
namespace {

// About this many multiplications are worth waking a thread for.
constexpr int64_t kWorkPerTask = 1 << 15;

template <class From, class To>
void convert_all(const Tensor& source, const Tensor& result) {
  std::ranges::transform(source.elements<From>(), result.elements<To>().begin(),
                         [](From element) { return static_cast<To>(element); });
}

Tensor converted(const Tensor& source, DType dtype) {
  if (source.dtype() == dtype) {
    return source;
  }
  Tensor result(dtype, source.dims());
  std::pair change(source.dtype(), dtype);
  if (change == std::pair(DType::kFloat32, DType::kFloat64)) {
    convert_all<float, double>(source, result);
  } else if (change == std::pair(DType::kFloat64, DType::kFloat32)) {
    convert_all<double, float>(source, result);
  } else if (change == std::pair(DType::kComplex64, DType::kComplex128)) {
    convert_all<std::complex<float>, cpu::Complex>(source, result);
  } else if (change == std::pair(DType::kComplex128, DType::kComplex64)) {
    convert_all<cpu::Complex, std::complex<float>>(source, result);
  } else {
    std::vector<double> values(source.size());
    for (int64_t i = 0; i < source.size(); ++i) {
      values[i] = source.double_at(i);
    }
    result = Tensor::of_doubles(dtype, source.dims(), values);
  }
  return result;
}

std::vector<TensorInfo> outputs_by_shape_rule(const KernelContext& c) {
  std::vector<TensorInfo> inputs(c.input_count());
  std::vector<const TensorInfo*> pointers;
  for (int i = 0; i < c.input_count(); ++i) {
    inputs[i] = {.dtype = c.input(i).dtype(), .shape = c.input(i).dims()};
    pointers.push_back(&inputs[i]);
  }
  ShapeContext shapes(c.node(), pointers);
  c.node().def->shape(shapes);
  return shapes.take_outputs();
}

}  // namespace

Shape batch_of(const Shape& matrices) {
  return matrices.has_rank() ? Shape(dims_between(matrices.dims(), 0, matrices.rank() - 2)) : matrices;
}

Shape require_square(const ShapeContext& c, int input) {
  Shape matrices = c.require_min_rank(input, 2);
  std::optional<int64_t> side = merge_extents(matrices[-2], matrices[-1]);
  if (!side) {
    invalid(c.input_name(input), " must hold square matrices in its last two axes, but has shape ", matrices, ".");
  }
  return joined_shapes(batch_of(matrices), {*side, *side});
}

Shape solution_shape(const ShapeContext& c, const Shape& matrix) {
  Shape rhs = c.require_min_rank(1, 2);
  if (!merge_extents(matrix[-2], rhs[-2])) {
    invalid("the matrix has ", matrix[-2], " rows but rhs has ", rhs[-2], "; the two must match.");
  }
  std::optional<Shape> batch = merge_shapes(batch_of(matrix), batch_of(rhs));
  if (!batch) {
    invalid("the matrix has the batch shape ", batch_of(matrix), " but rhs has ", batch_of(rhs),
            "; the two must match, since they do not broadcast.");
  }
  return joined_shapes(*batch, {matrix[-1], rhs[-1]});
}

void BatchMember::require(bool holds, std::string_view fault) const {
  if (!holds) {
    invalid("the matrix ", batch_.empty() ? "" : text("at ", unravel(index_, batch_), " in the batch "), fault);
  }
}

Tensors for_each_member(const KernelContext& c, DType wide_dtype, FunctionRef<void(const BatchMember&)> visit) {
  Tensors inputs;
  bool is_empty = false;
  for (int i = 0; i < c.input_count(); ++i) {
    inputs.push_back(converted(c.input(i), wide_dtype));
    is_empty |= c.input(i).size() == 0;
  }
  Tensors outputs;
  for (const TensorInfo& output : outputs_by_shape_rule(c)) {
    outputs.push_back(Tensor::zeros(wide_dtype, output.shape.dims()));
  }
  if (!is_empty) {
    Shape matrices = c.input(0).dims();
    Dims batch = batch_of(matrices).dims();
    int64_t work = matrices[-2] * matrices[-1] * std::min(matrices[-2], matrices[-1]);
    parallel_for(element_count(batch), 1 + kWorkPerTask / work, [&](int64_t begin, int64_t end) {
      for (int64_t index = begin; index < end; ++index) {
        visit(BatchMember(inputs, outputs, batch, index));
      }
    });
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    outputs[i] = converted(outputs[i], c.output_dtype(static_cast<int>(i)));
  }
  return outputs;
}

}  // namespace graphmill::ops
