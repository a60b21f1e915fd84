// Products of matrices, and the cross product.
#include <array>
#include <numeric>
#include <utility>

#include "graph/flow_context.h"
#include "graph/source_names.h"
#include "ops/math/elementwise.h"
#include "ops/other_names.h"

namespace graphmill::ops {
namespace {

// The attributes that say whether each operand is flipped.
struct Flips {
  const char* left;
  const char* right;
};

constexpr Flips kTransposes{"transpose_a", "transpose_b"};
constexpr Flips kAdjoints{"adj_x", "adj_y"};

// An operand's matrix as it is multiplied.
struct Factor {
  bool is_flipped;
  int64_t rows;
  int64_t columns;
};

Factor factor_of(const ShapeContext& c, int input, const char* flip) {
  const bool is_flipped = c.attr(flip).as_bool();
  return {is_flipped, c.input(input)[is_flipped ? -1 : -2], c.input(input)[is_flipped ? -2 : -1]};
}

// The calls, and the shapes of a variable, with which the inner sizes would match.
std::string ways_to_fit(const ShapeContext& c, Factor a, Factor b) {
  const Outputs& operands = c.node().inputs;
  const std::array names = {name_in_program(operands[0], "a"), name_in_program(operands[1], "b")};
  std::string ways;
  auto call = [&](bool flips_a, bool flips_b) {
    ways += text("\n    tf.matmul(", names[0], ", ", names[1], flips_a ? ", transpose_a=True" : "",
                 flips_b ? ", transpose_b=True" : "", ")");
  };
  auto resize = [&](int input, bool is_flipped, int64_t rows, int64_t columns) {
    Dims dims(c.input(input).dims().begin(), c.input(input).dims().end() - 2);
    dims.insert(dims.end(), {is_flipped ? columns : rows, is_flipped ? rows : columns});
    ways += text("\n    shape=", Shape(dims), "  # where ", names[input], " is made");
  };
  auto is_variable = [&](int input) { return has_role(*as_made(operands[input]).node, OpRole::kVariable); };
  if (a.columns == b.columns) {
    call(a.is_flipped, !b.is_flipped);
  }
  if (a.rows == b.rows) {
    call(!a.is_flipped, b.is_flipped);
  }
  // Weights whose other side fits were most likely made the wrong way round.
  if (is_variable(1)) {
    resize(1, b.is_flipped, a.columns, a.columns == b.columns ? b.rows : b.columns);
  } else if (is_variable(0)) {
    resize(0, a.is_flipped, a.rows == b.rows ? a.columns : a.rows, b.rows);
  }
  return ways.empty() ? "" : "\nFix: change a transpose or the weights' shape, so that they fit:" + ways;
}

// The rows and columns of the product.
Dims product_extents(const ShapeContext& c, Flips flips) {
  const Factor a = factor_of(c, 0, flips.left);
  const Factor b = factor_of(c, 1, flips.right);
  if (!merge_extents(a.columns, b.rows)) {
    invalid(c.input_name(0), " has ", a.columns, a.is_flipped ? " rows (it is transposed) but " : " columns but ",
            c.input_name(1), " has ", b.rows, b.is_flipped ? " columns (it is transposed)" : " rows",
            "; the two must match.", ways_to_fit(c, a, b));
  }
  return {a.rows, b.columns};
}

Shape batch_of(const Shape& matrices) {
  return matrices.has_rank() ? Shape(Dims(matrices.dims().begin(), matrices.dims().end() - 2)) : matrices;
}

ShapeRule batched_shape(bool broadcasts) {
  return [broadcasts](ShapeContext& c) {
    Shape left = batch_of(c.require_min_rank(0, 2));
    Shape right = batch_of(c.require_min_rank(1, 2));
    Dims matrix = product_extents(c, kAdjoints);
    std::optional<Shape> batch = broadcasts ? broadcast_shapes(left, right) : merge_shapes(left, right);
    if (!batch) {
      invalid("x has the batch shape ", left, " but y has ", right, "; the two must match.");
    }
    Dims dims = batch->dims();
    dims.insert(dims.end(), matrix.begin(), matrix.end());
    c.output(0) = batch->has_rank() ? Shape(dims) : Shape::unknown();
  };
}

Value transposed(Value matrices) {
  Dims order(matrices.rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[order.size() - 2], order.back());
  return transpose(matrices, order);
}

Values lower_batched(LowerContext& c) {
  Value x = c.attr(kAdjoints.left).as_bool() ? transposed(conj(c.input(0))) : c.input(0);
  Value y = c.attr(kAdjoints.right).as_bool() ? transposed(conj(c.input(1))) : c.input(1);
  return {matmul(x, y)};
}

// The gradients of a product of a and b, as products of the node's own type.
Gradients product_gradients(GradContext& c, Flips flips, Output a, Output b) {
  bool flips_a = c.attr(flips.left).as_bool();
  bool flips_b = c.attr(flips.right).as_bool();
  Output dz = c.grad(0);
  auto product = [&](Output left, bool flips_left, Output right, bool flips_right) {
    return make(c.node().type, {left, right}, {{flips.left, flips_left}, {flips.right, flips_right}});
  };
  auto of_a = [&] { return flips_a ? product(b, flips_b, dz, true) : product(dz, false, b, !flips_b); };
  auto of_b = [&] { return flips_b ? product(dz, true, a, flips_a) : product(a, !flips_a, dz, false); };
  return {if_needed(c, 0, of_a), if_needed(c, 1, of_b)};
}

// Sums a gradient over the batch axes along which `input` was broadcast against `other`.
Output unbroadcast_batch(Output gradient, Output input, Output other) {
  Shape own = batch_of(input.shape().rank() < 2 ? Shape::unknown() : input.shape());
  Shape others = batch_of(other.shape().rank() < 2 ? Shape::unknown() : other.shape());
  if (others.rank() == 0 || (own.is_full() && own == others)) {
    return gradient;
  }
  Output shape = shape_of(input);
  Output axes = make("BroadcastGradientArgs", {subvector(shape, 0, -2), subvector(shape_of(other), 0, -2)});
  return reshape(sum(gradient, axes), shape);
}

Gradients broadcast_product_gradients(GradContext& c) {
  Gradients gradients = product_gradients(c, kAdjoints, c.input(0), c.input(1));
  for (int i = 0; i < 2; ++i) {
    if (gradients[i]) {
      gradients[i] = unbroadcast_batch(gradients[i].values, c.input(i), c.input(1 - i));
    }
  }
  return gradients;
}

void add_matrix_products(OpRegistry& ops) {
  ops.add({
      .name = "MatMul",
      .schema = "(a: T, b: T; transpose_a: bool = false, transpose_b: bool = false) -> (product: T) "
                "where T: inexact | index",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(0, 2);
            c.require_rank(1, 2);
            c.output(0) = product_extents(c, kTransposes);
          },
      .gradient = [](GradContext& c) { return product_gradients(c, kTransposes, conj(c.input(0)), conj(c.input(1))); },
      .lower = [](LowerContext& c) -> Values {
        return {matmul(c.attr(kTransposes.left).as_bool() ? transposed(c.input(0)) : c.input(0),
                       c.attr(kTransposes.right).as_bool() ? transposed(c.input(1)) : c.input(1))};
      },
  });
  // Its hints that an operand is mostly zeros change no result.
  add_like(ops, "MatMul", "SparseMatMul",
           "(a: Ta, b: Tb; transpose_a: bool = false, transpose_b: bool = false, a_is_sparse: bool = false, "
           "b_is_sparse: bool = false) -> (product: float32) where Ta: float32 = float32, Tb: float32 = float32");
  const std::string batched =
      "(x: T, y: T; adj_x: bool = false, adj_y: bool = false) -> (output: T) where T: inexact | index";
  ops.add({
      .name = "BatchMatMul",
      .schema = batched,
      .shape = batched_shape(false),
      .gradient = [](GradContext& c) { return product_gradients(c, kAdjoints, c.input(0), c.input(1)); },
      .lower = lower_batched,
  });
  ops.add({
      .name = "BatchMatMulV2",
      .schema = batched,
      .shape = batched_shape(true),
      .gradient = broadcast_product_gradients,
      .lower = lower_batched,
  });
}

void add_cross_product(OpRegistry& ops) {
  ops.add({
      .name = "Cross",
      .schema = "(a: T, b: T) -> (product: T) where T: real",
      .shape =
          [](ShapeContext& c) {
            c.require_min_rank(0, 1);
            c.require_min_rank(1, 1);
            c.output(0) = c.require_same(0, 1);
            if (!merge_extents(c.output(0)[-1], 3)) {
              invalid("the last dimension must be 3, but is ", c.output(0)[-1], ".");
            }
          },
      .gradient = [](GradContext& c) -> Gradients {
        Output dz = c.grad(0);
        return {if_needed(c, 0,
                          [&] {
                            return make("Cross", {c.input(1), dz});
                          }),
                if_needed(c, 1, [&] {
                  return make("Cross", {dz, c.input(0)});
                })};
      },
      .lower = [](LowerContext& c) -> Values {
        int axis = c.input(0).rank() - 1;
        auto a = [&](int i) { return slice_axis(c.input(0), axis, i, 1); };
        auto b = [&](int i) { return slice_axis(c.input(1), axis, i, 1); };
        return {ir::concat({a(1) * b(2) - a(2) * b(1), a(2) * b(0) - a(0) * b(2), a(0) * b(1) - a(1) * b(0)}, axis)};
      },
  });
}

const OpFamily kMatrixProducts(add_matrix_products);
const OpFamily kCrossProduct(add_cross_product);

}  // namespace
}  // namespace graphmill::ops
