// Matrix algebra for gradient rules. It works on the last two axes, whatever is known of the shapes.
#pragma once

#include "ops/array/array_rules.h"

namespace graphmill::ops {

// a b, a^H b and a b^H.
inline Output product(Output a, Output b) { return make("BatchMatMul", {a, b}); }
inline Output inner_product(Output a, Output b) { return make("BatchMatMul", {a, b}, {{"adj_x", true}}); }
inline Output outer_product(Output a, Output b) { return make("BatchMatMul", {a, b}, {{"adj_y", true}}); }

inline Output adjoint(Output a) {
  Output axes = range(int_scalar(0), rank_of(a));
  return conj(
      make("Transpose", {a, concat({subvector(axes, 0, -2), subvector(axes, -1), subvector(axes, -2, -1)}, 0)}));
}

inline Output triangle(Output a, bool is_lower) {
  return make("MatrixBandPart", {a, int_scalar(is_lower ? -1 : 0), int_scalar(is_lower ? 0 : -1)});
}

inline Output diagonal_of(Output a) { return make("MatrixDiagPart", {a}); }
inline Output diagonal_matrix(Output diagonal) { return make("MatrixDiag", {diagonal}); }

// The lower triangle with its diagonal halved: what a self-adjoint matrix is the sum of, with its adjoint.
inline Output lower_half(Output a) { return make("MatrixSetDiag", {triangle(a, true), diagonal_of(a) * 0.5}); }

inline Output solve_triangular(Output a, Output b, bool is_lower, bool is_adjoint) {
  return make("MatrixTriangularSolve", {a, b}, {{"lower", is_lower}, {"adjoint", is_adjoint}});
}

inline Output part_along(Output a, int axis, Output begin, Output end) {
  return make("GatherV2", {a, range(begin, end), int_scalar(axis)});
}

inline Output real_part(Output x) { return cast(x, real_dtype(x.dtype())); }

// Whether the static shape shows that the matrices have no more rows than columns, or the reverse.
inline bool is_known_wide(Output a) { return a.shape()[-2] != kUnknown && a.shape()[-2] <= a.shape()[-1]; }
inline bool is_known_tall(Output a) { return a.shape()[-1] != kUnknown && a.shape()[-1] <= a.shape()[-2]; }

}  // namespace graphmill::ops
