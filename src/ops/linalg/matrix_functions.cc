// The exponential, logarithm and square root of a matrix.
#include <limits>

#include "ops/linalg/batches.h"
#include "ops/linalg/matrix_formulas.h"

namespace graphmill::ops {
namespace {

using ComplexMatrix = cpu::Matrix<cpu::Complex>;
using MatrixFunction = void (*)(ComplexMatrix, ComplexMatrix);

// A real matrix with a negative eigenvalue has no real root. Rounding puts a zero eigenvalue within about 1e-16 of
// zero on either side, and so its root within 1e-8.
void require_real(ComplexMatrix result) {
  constexpr double kRounding = 1e-6;
  std::span<cpu::Complex> elements(result.data, result.rows * result.columns);
  double whole = 0;
  double imaginary = 0;
  for (cpu::Complex element : elements) {
    whole = std::max(whole, std::abs(element));
    imaginary = std::max(imaginary, std::abs(element.imag()));
  }
  if (imaginary > kRounding * whole) {
    std::ranges::fill(elements, std::numeric_limits<double>::quiet_NaN());
  }
}

// f([[a, e], [0, a]]) holds the derivative of f at a, in the direction e, in its upper right block (Mathias, 1996).
Gradients block_gradient(GradContext& c) {
  Output a = adjoint(c.input(0));
  Output blocks = concat({concat({a, c.grad(0)}, -1), concat({zeros_like(a), a}, -1)}, -2);
  Output side = extent_of(a, -1);
  Output upper = part_along(make(c.node().type, {blocks}), -2, int_scalar(0), side);
  return {part_along(upper, -1, side, side + side)};
}

void add_function(OpRegistry& ops, const char* name, std::string_view dtypes, MatrixFunction function) {
  ops.add({
      .name = name,
      .schema = text("(input: T) -> (output: T) where T: ", dtypes),
      .shape = [](ShapeContext& c) { c.output(0) = require_square(c, 0); },
      .gradient = block_gradient,
      .kernel =
          [function](KernelContext& c) {
            return for_each_member(c, DType::kComplex128, [&](const BatchMember& m) {
              function(m.input<cpu::Complex>(0), m.output<cpu::Complex>(0));
              if (!is_complex(c.output_dtype(0))) {
                require_real(m.output<cpu::Complex>(0));
              }
            });
          },
  });
}

void add_ops(OpRegistry& ops) {
  add_function(ops, "MatrixExponential", "inexact", cpu::matrix_exp);
  add_function(ops, "MatrixLogarithm", "complex", cpu::matrix_log);
  add_function(ops, "MatrixSquareRoot", "inexact", cpu::matrix_sqrt);
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
