#include "kernels/cpu/fused/strided_reader.h"

#include <algorithm>

namespace graphmill::cpu::fused {

StridedReader::StridedReader(const ir::Layout& layout, size_t element_size)
    : element_size_(static_cast<int64_t>(element_size)) {
  auto axis_at = [&](int axis) { return axis < 0 ? Axis{1, 0} : Axis{layout.dims[axis], layout.strides[axis]}; };
  Axis rows = axis_at(layout.rank() - 2);
  Axis columns = axis_at(layout.rank() - 1);
  matrix_ = {rows.extent, columns.extent, rows.stride, columns.stride};
  for (int axis = layout.rank() - 3; axis >= 0; --axis) {
    batch_.push_back(axis_at(axis));
  }
  kernel_ = patch_kernel(element_size, matrix_);
}

int64_t StridedReader::matrix_offset(int64_t index) const {
  int64_t offset = 0;
  for (const Axis& axis : batch_) {
    offset += index % axis.extent * axis.stride;
    index /= axis.extent;
  }
  return offset;
}

void StridedReader::copy(const void* source, int64_t position, int64_t count, void* out) const {
  if (position == 0 && count == matrix_.rows * matrix_.columns) {  // Small programs feel the divisions below.
    kernel_(source, matrix_, out);
    return;
  }
  int64_t column = position % matrix_.columns;
  int64_t row = position / matrix_.columns % matrix_.rows;
  int64_t matrix = position / matrix_.columns / matrix_.rows;
  auto* next = static_cast<std::byte*>(out);
  Patch patch = matrix_;
  while (count > 0) {
    if (column > 0 || count < matrix_.columns) {
      patch.rows = 1;
      patch.columns = std::min(matrix_.columns - column, count);
    } else {
      int64_t rows_left = matrix_.rows - row;
      patch.rows = count >= rows_left * matrix_.columns ? rows_left : count / matrix_.columns;
      patch.columns = matrix_.columns;
    }
    int64_t offset = matrix_offset(matrix) + row * matrix_.row_stride + column * matrix_.column_stride;
    kernel_(static_cast<const std::byte*>(source) + offset * element_size_, patch, next);
    next += patch.rows * patch.columns * element_size_;
    count -= patch.rows * patch.columns;
    column = 0;
    row += patch.rows;
    if (row == matrix_.rows) {
      row = 0;
      ++matrix;
    }
  }
}

void* StridedReader::view(void* source, int64_t position, int64_t count, void* buffer) const {
  if (matrix_.column_stride == 1 && count <= matrix_.columns) {
    int64_t row = position / matrix_.columns;
    int64_t column = position % matrix_.columns;
    if (column + count <= matrix_.columns) {
      int64_t offset = matrix_offset(row / matrix_.rows) + row % matrix_.rows * matrix_.row_stride + column;
      return static_cast<std::byte*>(source) + offset * element_size_;
    }
  }
  copy(source, position, count, buffer);
  return buffer;
}

}  // namespace graphmill::cpu::fused
