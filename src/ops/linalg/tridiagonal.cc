// Tridiagonal systems, in linear time. A matrix is three rows: above, on and below the diagonal, each aligned with the
// matrix's rows, so that the last element of the first and the first of the last are unused.
#include "ops/linalg/batches.h"
#include "ops/linalg/matrix_formulas.h"

namespace graphmill::ops {
namespace {

void solve_shape(ShapeContext& c) {
  Shape diagonals = c.require_min_rank(0, 2);
  if (!merge_extents(diagonals[-2], 3)) {
    invalid("diagonals must have shape [..., 3, rows], but has ", diagonals, ".");
  }
  c.output(0) = solution_shape(c, joined_shapes(batch_of(diagonals), {diagonals[-1], diagonals[-1]}));
}

// Gaussian elimination. Exchanging rows fills in a second diagonal above the first.
template <class S>
bool eliminate(cpu::Matrix<S> diagonals, cpu::Matrix<S> b, cpu::Matrix<S> x, bool exchanges_rows) {
  using Row = std::array<S, 3>;  // From the column that is being eliminated onwards.
  int64_t last = b.rows - 1;
  auto above = [&](int64_t row) { return row < last ? diagonals(0, row) : S(0); };
  std::copy_n(b.data, b.rows * b.columns, x.data);
  std::vector<Row> upper = {Row{diagonals(1, 0), above(0), 0}};
  for (int64_t row = 1; row <= last; ++row) {
    Row next = {diagonals(2, row), diagonals(1, row), above(row)};
    Row& pivot = upper.back();
    if (exchanges_rows && std::abs(next[0]) > std::abs(pivot[0])) {
      std::swap(next, pivot);
      std::swap_ranges(&x(row - 1, 0), &x(row, 0), &x(row, 0));
    }
    S factor = next[0] / pivot[0];
    for (int64_t column = 0; column < x.columns; ++column) {
      x(row, column) -= factor * x(row - 1, column);
    }
    upper.push_back({next[1] - factor * pivot[1], next[2] - factor * pivot[2], 0});
  }
  for (int64_t row = last; row >= 0; --row) {
    for (int64_t column = 0; column < x.columns; ++column) {
      for (int64_t offset = 1; offset <= 2 && row + offset <= last; ++offset) {
        x(row, column) -= upper[row][offset] * x(row + offset, column);
      }
      x(row, column) /= upper[row][0];
    }
  }
  return std::ranges::none_of(upper, [](const Row& row) { return row[0] == 0.0; });
}

Tensors solve(KernelContext& c) {
  bool exchanges_rows = c.attr("partial_pivoting").as_bool();
  return for_each_matrix(c, [&]<class S>(const BatchMember& m) {
    m.require(eliminate(m.input<S>(0), m.input<S>(1), m.output<S>(0), exchanges_rows),
              exchanges_rows ? "is not invertible." : "is not invertible, or needs partial_pivoting=True.");
  });
}

// Element i is x[i + offset] along the axis, or zero past either end.
Output shifted(Output x, int axis, int offset) {
  Output count = extent_of(x, axis);
  Output zeros = zeros_like(part_along(x, axis, int_scalar(0), int_scalar(1)));
  return offset > 0 ? concat({part_along(x, axis, int_scalar(1), count), zeros}, axis)
                    : concat({zeros, part_along(x, axis, int_scalar(0), count - 1)}, axis);
}

Output stacked_diagonals(Outputs diagonals) { return make("Pack", std::move(diagonals), {{"axis", -2}}); }

Gradients solve_gradient(GradContext& c) {
  auto diagonal = [&](int row) { return make("GatherV2", {c.input(0), int_scalar(row), int_scalar(-2)}); };
  Output flipped = conj(stacked_diagonals({shifted(diagonal(2), -1, 1), diagonal(1), shifted(diagonal(0), -1, -1)}));
  Output of_rhs = make("TridiagonalSolve", {flipped, c.grad(0)}, {{"partial_pivoting", c.attr("partial_pivoting")}});
  Output x = conj(c.output(0));
  auto against = [&](Output rows) { return -sum(of_rhs * rows, Dims{-1}); };
  return {stacked_diagonals({against(shifted(x, -2, 1)), against(x), against(shifted(x, -2, -1))}), of_rhs};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "TridiagonalSolve",
      .schema = "(diagonals: T, rhs: T; partial_pivoting: bool = true) -> (output: T) "
                "where T: float32 | float64 | complex",
      .shape = solve_shape,
      .gradient = solve_gradient,
      .kernel = solve,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
