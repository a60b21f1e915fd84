// Matrices as products of simpler ones. The gradients follow Giles (2008), Murray (2016), Townsend (2016) and Liao et
// al. (2019). A complex singular vector or eigenvector has an arbitrary phase, on which the loss must not depend.
#include "ops/linalg/batches.h"
#include "ops/linalg/matrix_formulas.h"
#include "ops/other_names.h"

namespace graphmill::ops {
namespace {

int64_t shorter_side(const Shape& matrices) { return std::min(matrices[-2], matrices[-1]); }  // kUnknown is the least.

Output shorter_side(Output a) { return binary("Minimum", extent_of(a, -2), extent_of(a, -1)); }

// Columns [0, count), and the others.
std::pair<Output, Output> split_columns(Output a, Output count) {
  return {part_along(a, -1, int_scalar(0), count), part_along(a, -1, count, extent_of(a, -1))};
}

// 1 / (values[j] - values[i]) at [i, j], and 0 where the two are equal.
Output inverse_gaps(Output values) {
  Output real = real_part(values);
  return cast(binary("DivNoNan", 1, expand_dims(real, -2) - expand_dims(real, -1)), values.dtype());
}

Output cholesky_gradient(Output lower, Output gradient) {
  Output half = solve_triangular(lower, lower_half(inner_product(lower, gradient)), true, true);
  Output whole = solve_triangular(lower, adjoint(half), true, true);
  return (whole + adjoint(whole)) * 0.5;
}

Tensors cholesky(KernelContext& c) {
  return for_each_matrix(c, []<class S>(const BatchMember& m) {
    m.require(cpu::Factors<S>::cholesky(m.input<S>(0), m.output<S>(0)),
              "is not positive definite, so its Cholesky decomposition was not successful. Adding a small multiple of "
              "tf.eye may help.");
  });
}

void lu_shapes(ShapeContext& c) {
  c.output(0) = require_square(c, 0);
  c.output(1) = joined_shapes(batch_of(c.output(0)), {c.output(0)[-1]});
}

Tensors lu(KernelContext& c) {
  return for_each_matrix(c, []<class S>(const BatchMember& m) {
    m.require(cpu::Factors<S>::lu(m.input<S>(0), m.output<S>(0), m.output<S>(1)), "is not invertible.");
  });
}

void qr_shapes(ShapeContext& c) {
  Shape input = c.require_min_rank(0, 2);
  int64_t inner = c.attr("full_matrices").as_bool() ? input[-2] : shorter_side(input);
  c.output(0) = joined_shapes(batch_of(input), {input[-2], inner});
  c.output(1) = joined_shapes(batch_of(input), {inner, input[-1]});
}

// An empty matrix leaves its factors all zeros, but a full one must still be orthogonal.
void complete_basis(const Tensor& input, Tensor& factor) {
  if (input.size() != 0 || factor.size() == 0) {
    return;
  }
  int64_t side = factor.dims().back();
  std::vector<double> identities(factor.size());
  for (int64_t row = 0; row < factor.size() / side; ++row) {
    identities[(row * side) + (row % side)] = 1;
  }
  factor = Tensor::of_doubles(factor.dtype(), factor.dims(), identities);
}

Tensors qr(KernelContext& c) {
  Tensors factors = for_each_matrix(
      c, []<class S>(const BatchMember& m) { cpu::Factors<S>::qr(m.input<S>(0), m.output<S>(0), m.output<S>(1)); });
  complete_basis(c.input(0), factors[0]);
  return factors;
}

Output square_r_gradient(Output q, Output r, Output dq, Output dr) {
  Output half = lower_half(outer_product(r, dr) - inner_product(dq, q));
  return adjoint(solve_triangular(r, adjoint(dq + product(q, half + adjoint(half))), false, false));
}

Gradients qr_gradient(GradContext& c) {
  Output a = c.input(0);
  Output q = c.output(0);
  if (c.attr("full_matrices").as_bool() && !is_known_wide(a)) {
    fail(ErrorCode::kLookupError, "qr with full_matrices=True has a gradient only if the static shape shows no more ",
         "rows than columns, but it is ", a.shape(), ".");
  }
  if (is_known_tall(a)) {
    return {square_r_gradient(q, c.output(1), c.grad(0), c.grad(1))};
  }
  // The columns past the first square only multiply q.
  Output side = shorter_side(a);
  auto [dr, d_rest] = split_columns(c.grad(1), side);
  Output dq = c.grad(0) + outer_product(split_columns(a, side).second, d_rest);
  return {concat({square_r_gradient(q, split_columns(c.output(1), side).first, dq, dr), product(q, d_rest)}, -1)};
}

void eigen_shapes(ShapeContext& c) {
  Shape input = require_square(c, 0);
  c.output(0) = joined_shapes(batch_of(input), {input[-1]});
  c.output(1) = c.attr("compute_v").as_bool() ? input : Shape{0};
}

Tensors eigen(KernelContext& c) {
  return for_each_matrix(c, []<class S>(const BatchMember& m) {
    m.require(cpu::Spectra<S>::self_adjoint(m.input<S>(0), m.output<S>(0), m.output<S>(1)),
              "has no eigendecomposition that could be found. Does it hold NaN or infinity?");
  });
}

Gradients eigen_gradient(GradContext& c) {
  bool has_vectors = c.attr("compute_v").as_bool();
  Output v = has_vectors ? c.output(1) : make_node("SelfAdjointEigV2", {c.input(0)}).output(1);
  Output inner = diagonal_matrix(c.grad(0));
  if (has_vectors && c.raw_grad(1)) {
    inner = inner + inverse_gaps(c.output(0)) * inner_product(v, c.grad(1));
  }
  Output whole = outer_product(product(v, inner), v);
  return {lower_half(whole + adjoint(whole))};  // Only the lower triangle is read.
}

void svd_shapes(ShapeContext& c) {
  Shape input = c.require_min_rank(0, 2);
  c.output(0) = joined_shapes(batch_of(input), {shorter_side(input)});
  for (int factor : {1, 2}) {
    int64_t rows = input[factor - 3];
    int64_t columns = c.attr("full_matrices").as_bool() ? rows : shorter_side(input);
    c.output(factor) = c.attr("compute_uv").as_bool() ? joined_shapes(batch_of(input), {rows, columns}) : Shape{0};
  }
}

Tensors svd(KernelContext& c) {
  Tensors factors = for_each_matrix(c, []<class S>(const BatchMember& m) {
    cpu::Spectra<S>::singular(m.input<S>(0), m.output<S>(0), m.output<S>(1), m.output<S>(2));
  });
  complete_basis(c.input(0), factors[1]);
  complete_basis(c.input(0), factors[2]);
  return factors;
}

struct SingularVectors {
  Output vectors;
  Output gradient;
};

// The columns that have singular values. The others of a full factor move only so as to stay orthogonal to them.
SingularVectors thin_factor(GradContext& c, int factor, bool is_square) {
  if (is_square || !c.attr("full_matrices").as_bool()) {
    return {c.output(factor), c.grad(factor)};
  }
  auto [vectors, rest] = split_columns(c.output(factor), shorter_side(c.input(0)));
  auto [gradient, of_rest] = split_columns(c.grad(factor), shorter_side(c.input(0)));
  return {vectors, gradient - product(rest, inner_product(of_rest, vectors))};
}

Gradients svd_gradient(GradContext& c) {
  Output a = c.input(0);
  Output ds = expand_dims(cast(real_part(c.grad(0)), a.dtype()), -2);  // They are real, whatever their dtype.
  if (!c.attr("compute_uv").as_bool()) {
    const Node& whole = make_node("Svd", {a});
    return {outer_product(whole.output(1) * ds, whole.output(2))};
  }
  auto [u, du] = thin_factor(c, 1, is_known_wide(a));
  auto [v, dv] = thin_factor(c, 2, is_known_tall(a));
  Output scaled_u = u * ds;
  if (!c.raw_grad(1) && !c.raw_grad(2)) {
    return {outer_product(scaled_u, v)};
  }
  Output s = c.output(0);
  Output over_s = cast(binary("DivNoNan", 1, real_part(s)), s.dtype());
  Output within_u = inner_product(u, du);
  Output within_v = inner_product(v, dv);
  Output skew_u = within_u - adjoint(within_u);
  Output skew_v = within_v - adjoint(within_v);
  Output inner = inverse_gaps(s * s) * (skew_u * expand_dims(s, -2) + skew_v * expand_dims(s, -1));
  if (is_complex(a.dtype())) {
    inner = inner + diagonal_matrix(diagonal_of(skew_u) * over_s * 0.5);
  }
  Output left = scaled_u + product(u, inner);
  if (!is_known_wide(a)) {
    left = left + (du - product(u, within_u)) * expand_dims(over_s, -2);
  }
  if (is_known_tall(a)) {
    return {outer_product(left, v)};
  }
  return {outer_product(left, v) + outer_product(u * expand_dims(over_s, -2), dv - product(v, within_v))};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Cholesky",
      .schema = "(input: T) -> (output: T) where T: inexact",
      .shape = [](ShapeContext& c) { c.output(0) = require_square(c, 0); },
      .gradient = [](GradContext& c) -> Gradients { return {cholesky_gradient(c.output(0), c.grad(0))}; },
      .kernel = cholesky,
  });
  ops.add({
      .name = "Lu",
      .schema = "(input: T) -> (lu: T, p: output_idx_type) where T: inexact, output_idx_type: index = int32",
      .shape = lu_shapes,
      .kernel = lu,
  });
  ops.add({
      .name = "Qr",
      .schema = "(input: T; full_matrices: bool = false) -> (q: T, r: T) where T: inexact",
      .shape = qr_shapes,
      .gradient = qr_gradient,
      .kernel = qr,
  });
  ops.add({
      .name = "SelfAdjointEigV2",
      .schema = "(input: T; compute_v: bool = true) -> (e: T, v: T) where T: inexact",
      .shape = eigen_shapes,
      .gradient = eigen_gradient,
      .kernel = eigen,
  });
  ops.add({
      .name = "Svd",
      .schema = "(input: T; compute_uv: bool = true, full_matrices: bool = false) -> (s: T, u: T, v: T) "
                "where T: inexact",
      .shape = svd_shapes,
      .gradient = svd_gradient,
      .kernel = svd,
  });
  for (const std::string name : {"Cholesky", "SelfAdjointEigV2", "Svd"}) {
    add_like(ops, name, "Batch" + name);
  }
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
