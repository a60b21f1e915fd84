// Matrix products: on cuBLAS, or as plain sums for integers and for sizes beyond its 32 bits.
#include <algorithm>
#include <climits>
#include <optional>

#include "kernels/cuda/nvidia/cublas.h"
#include "kernels/cuda/steps.h"

namespace graphmill::cuda {
namespace {

ir::Layout batch_of(ir::Layout layout) {
  layout.dims.resize(layout.rank() - 2);
  layout.strides.resize(layout.dims.size());
  return layout.collapsed();
}

// Nothing if cuBLAS cannot follow the strides.
std::optional<Gemm::Operand> operand_of(const ir::Layout& layout) {
  ir::Layout batch = batch_of(layout);
  int64_t batch_stride = batch.size() > 1 ? batch.strides.back() : 0;
  if (batch.rank() > 1 || batch_stride < 0) {
    return std::nullopt;
  }
  for (bool is_transposed : {false, true}) {
    size_t along = layout.rank() - (is_transposed ? 2 : 1);
    size_t across = layout.rank() - (is_transposed ? 1 : 2);
    int64_t line_stride = layout.dims[across] > 1 ? layout.strides[across] : layout.dims[along];
    if ((layout.dims[along] == 1 || layout.strides[along] == 1) && line_stride >= layout.dims[along] &&
        line_stride <= INT_MAX) {
      return Gemm::Operand{is_transposed, static_cast<int>(line_stride), batch_stride};
    }
  }
  return std::nullopt;
}

std::pair<Place, Gemm::Operand> readable(Sequence& sequence, DType dtype, Place place, const ir::Layout& layout) {
  if (std::optional<Gemm::Operand> operand = operand_of(layout)) {
    return {place, *operand};
  }
  Place copy = sequence.add_scratch(byte_count(dtype, layout.dims));
  ir::Layout dense = ir::Layout::dense(layout.dims);
  add_copy(sequence, dtype_size(dtype), place, layout, copy, dense);
  return {copy, *operand_of(dense)};
}

// Where the sum for each element of the product starts in an operand.
ir::Layout starts_in(ir::Layout operand, size_t summed_axis, const Dims& product) {
  operand.strides[summed_axis] = 0;
  operand.dims = product;
  return operand;
}

void add_plain_matmul(Sequence& sequence, DType dtype, const ir::Layout& a, const ir::Layout& b, const Dims& dims) {
  size_t last = dims.size() - 1;
  int64_t size = element_count(dims);
  Launch launch(sequence, "scalars.cuh");
  launch.line("FOR_EACH_POSITION(i, ", launch.index(size), ") {");
  launch.line("  auto* a = ", launch.input(argument(0), dtype, span_of(a)), " + ",
              launch.offset(starts_in(a, last, dims), "i"), ";");
  launch.line("  auto* b = ", launch.input(argument(1), dtype, span_of(b)), " + ",
              launch.offset(starts_in(b, last - 1, dims), "i"), ";");
  launch.line("  ", launch.use(dtype), " sum = 0;");
  launch.line("  for (Index k = 0; k < ", launch.index(a.dims[last]), "; ++k) {");
  launch.line("    sum = op_add(sum, op_mul(a[k * ", launch.index(a.strides[last]), "], b[k * ",
              launch.index(b.strides[last - 1]), "]));");
  launch.line("  }");
  launch.line("  ", launch.output(argument(2), dtype, size), "[i] = sum;");
  launch.line("}");
  launch.for_positions(size);
}

}  // namespace

void add_matmul(Sequence& sequence, DType dtype, const ir::Layout& a, const ir::Layout& b) {
  Dims dims = a.dims;
  dims.back() = b.dims.back();
  int64_t batch = batch_of(a).size();
  int64_t m = dims[dims.size() - 2];
  int64_t n = dims.back();
  int64_t k = a.dims.back();
  if (!is_inexact(dtype) || std::max({batch, m, n, k}) > INT_MAX) {
    add_plain_matmul(sequence, dtype, a, b, dims);
    return;
  }
  auto [a_place, a_operand] = readable(sequence, dtype, argument(0), a);
  auto [b_place, b_operand] = readable(sequence, dtype, argument(1), b);
  Gemm gemm{
      dtype,     static_cast<int>(batch), static_cast<int>(m), static_cast<int>(n), static_cast<int>(k), a_operand,
      b_operand, sequence.gpu.allows_tf32};
  sequence.gpu.blas();  // It starts now, since it cannot while a graph is captured.
  sequence.add_blind_step([&sequence, gemm, left = a_place, right = b_place](Arguments arguments) {
    sequence.gpu.blas().multiply(gemm, sequence.address_of(left, arguments), sequence.address_of(right, arguments),
                                 arguments[2]);
  });
}

}  // namespace graphmill::cuda
