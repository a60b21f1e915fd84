// Ops on the diagonals and bands of matrices.
#include <algorithm>

#include "ops/array/array_rules.h"
#include "ops/other_names.h"

namespace graphmill::ops {
namespace {

ir::Layout diagonal_layout(const Dims& matrix_dims) {
  ir::Layout layout = ir::Layout::dense(matrix_dims);
  int64_t columns = layout.dims.back();
  layout.dims.pop_back();
  layout.strides.pop_back();
  layout.dims.back() = std::min(layout.dims.back(), columns);
  layout.strides.back() = columns + 1;
  return layout;
}

Value diagonal_of(Value matrices) { return ir::view(matrices, diagonal_layout(matrices.dims())); }

Value with_diagonal(Value matrices, Value diagonal) {
  return ir::overwrite(matrices, diagonal, diagonal_layout(matrices.dims()));
}

Shape diagonal_shape(const Shape& matrices) {
  if (!matrices.has_rank()) {
    return matrices;
  }
  // kUnknown is below every extent, so it wins here.
  return joined({dims_between(matrices.dims(), 0, matrices.rank() - 2), {std::min(matrices[-2], matrices[-1])}});
}

void diag_part_shape(ShapeContext& c) {
  Shape input = c.require_min_rank(0, 2);
  if (!input.has_rank()) {
    return;
  }
  int half = input.rank() / 2;
  std::optional<Shape> merged = merge_shapes(dims_between(input.dims(), 0, half), dims_from(input.dims(), half));
  if (!merged) {
    invalid("the two halves of the input's shape must be the same, but it is ", input, ".");
  }
  c.output(0) = *merged;
}

Values lower_diag(LowerContext& c) {
  Value x = c.input(0);
  Value matrix = with_diagonal(zeros_of(x, {x.size(), x.size()}), ir::reshape(x, {x.size()}));
  return {ir::reshape(matrix, c.output_dims(0))};
}

Values lower_diag_part(LowerContext& c) {
  int64_t count = element_count(c.output_dims(0));
  return {ir::reshape(diagonal_of(ir::reshape(c.input(0), {count, count})), c.output_dims(0))};
}

void matrix_diag_shape(ShapeContext& c) {
  Shape diagonal = c.require_min_rank(0, 1);
  c.output(0) = joined_shapes(diagonal, {diagonal[-1]});
}

void set_diag_shape(ShapeContext& c) {
  Shape input = c.require_min_rank(0, 2);
  Shape diagonal = require_compatible(c.require_min_rank(1, 1), diagonal_shape(input),
                                      text("diagonal must fit matrices of shape ", input));
  if (diagonal.has_rank()) {
    c.output(0) = joined({dims_between(diagonal.dims(), 0, diagonal.rank() - 1), {input[-2], input[-1]}});
  }
}

// Whether each `distance` from the main diagonal is within the number of diagonals that the input keeps.
Value within_band(LowerContext& c, int input, Value distance, int64_t most) {
  Value count = ir::cast(c.input(input), DType::kInt64);
  ir::check(count <= static_cast<double>(most), count, [=](const Dims& /*position*/, const std::string& value) {
    return text(input == 1 ? "num_lower" : "num_upper", " must be negative or at most the number of ",
                input == 1 ? "rows, " : "columns, ", most, ", but is ", value, ".");
  });
  return (count < 0) | (distance <= count);
}

Values lower_band_part(LowerContext& c) {
  Value x = c.input(0);
  if (x.size() == 0) {
    return {x};
  }
  Value row = ir::reshape(c.builder().iota(DType::kInt64, x.dim(-2)), {x.dim(-2), 1});
  Value column = c.builder().iota(DType::kInt64, x.dim(-1));
  Value is_kept = within_band(c, 1, row - column, x.dim(-2)) & within_band(c, 2, column - row, x.dim(-1));
  return {ir::select(is_kept, x, zeros_of(x, {}))};
}

GradientRule apply_to_gradient(const char* type) {
  return [type](GradContext& c) -> Gradients { return {make(type, {c.grad(0)})}; };
}

void add_tensor_diagonals(OpRegistry& ops) {
  ops.add({
      .name = "Diag",
      .schema = "(diagonal: T) -> (output: T) where T: number",
      .shape = [](ShapeContext& c) { c.output(0) = joined_shapes(c.require_min_rank(0, 1), c.input(0)); },
      .gradient = apply_to_gradient("DiagPart"),
      .lower = lower_diag,
  });
  ops.add({
      .name = "DiagPart",
      .schema = "(input: T) -> (diagonal: T) where T: number",
      .shape = diag_part_shape,
      .gradient = apply_to_gradient("Diag"),
      .lower = lower_diag_part,
  });
}

void add_matrix_diagonals(OpRegistry& ops) {
  ops.add({
      .name = "MatrixDiag",
      .schema = "(diagonal: T) -> (output: T) where T: any",
      .shape = matrix_diag_shape,
      .gradient = apply_to_gradient("MatrixDiagPart"),
      .lower = [](LowerContext& c) -> Values {
        return {with_diagonal(zeros_of(c.input(0), c.output_dims(0)), c.input(0))};
      },
  });
  ops.add({
      .name = "MatrixDiagPart",
      .schema = "(input: T) -> (diagonal: T) where T: any",
      .shape = [](ShapeContext& c) { c.output(0) = diagonal_shape(c.require_min_rank(0, 2)); },
      .gradient = [](GradContext& c) -> Gradients {
        return {make("MatrixSetDiag", {zeros_like(c.input(0)), c.grad(0)})};
      },
      .lower = [](LowerContext& c) -> Values { return {diagonal_of(c.input(0))}; },
  });
  ops.add({
      .name = "MatrixSetDiag",
      .schema = "(input: T, diagonal: T) -> (output: T) where T: any",
      .shape = set_diag_shape,
      .gradient = [](GradContext& c) -> Gradients {
        Output gradient = c.grad(0);
        return {make("MatrixSetDiag", {gradient, zeros_like(c.input(1))}), make("MatrixDiagPart", {gradient})};
      },
      .lower = [](LowerContext& c) -> Values { return {with_diagonal(c.input(0), c.input(1))}; },
  });
  ops.add({
      .name = "MatrixBandPart",
      .schema = "(input: T, num_lower: Tindex, num_upper: Tindex) -> (band: T) where T: any, Tindex: index = int64",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(1, 0);
            c.require_rank(2, 0);
            c.output(0) = c.require_min_rank(0, 2);
          },
      .gradient = [](GradContext& c) -> Gradients {
        return {make("MatrixBandPart", {c.grad(0), c.input(1), c.input(2)})};
      },
      .lower = lower_band_part,
  });
  for (const std::string name : {"MatrixDiag", "MatrixDiagPart", "MatrixSetDiag"}) {
    add_like(ops, name, "Batch" + name);
  }
  add_like(ops, "MatrixBandPart", "BatchMatrixBandPart",
           "(input: T, num_lower: int64, num_upper: int64) -> (band: T) where T: any");
}

const OpFamily kTensorDiagonals(add_tensor_diagonals);
const OpFamily kMatrixDiagonals(add_matrix_diagonals);

}  // namespace
}  // namespace graphmill::ops
