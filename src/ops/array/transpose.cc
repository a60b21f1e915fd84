// Ops that permute axes.
#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

Dims inverse_of(const Dims& permutation, std::string_view name) {
  Dims inverse(permutation.size(), kUnknown);
  for (int64_t i = 0; i < std::ssize(permutation); ++i) {
    int64_t target = permutation[i];
    if (target < 0 || target >= std::ssize(inverse) || inverse[target] != kUnknown) {
      invalid(name, " must hold each of 0 to ", inverse.size() - 1, " once, but is ", permutation, ".");
    }
    inverse[target] = i;
  }
  return inverse;
}

void transpose_shape(ShapeContext& c) {
  const Shape& x = c.input(0);
  c.output(0) = Shape::unknown_of_rank(x.has_rank() ? x.rank() : c.require_rank(1, 1)[0]);
  if (!c.output(0).has_rank()) {
    return;
  }
  ints_per_axis(c, 1, c.output(0).rank());
  if (std::optional<Dims> permutation = c.ints(1)) {
    // TensorFlow finds a repeated or negative axis only in the run.
    if (!is_building(c)) {
      inverse_of(*permutation, "perm");
    }
    Dims dims;
    for (int64_t axis : *permutation) {
      dims.push_back(x[axis]);
    }
    c.output(0) = dims;
  }
}

Gradients transpose_back(GradContext& c) {
  std::optional<Dims> permutation = built_ints(c.input(1));
  Output inverse = permutation ? int_vector(inverse_of(*permutation, "perm")) : make("InvertPermutation", {c.input(1)});
  return {make(c.node().type, {c.grad(0), inverse})};
}

Values lower_invert_permutation(LowerContext& c) {
  Value x = c.input(0);
  check_indices(x, x.size(), "x");
  Value positions = c.builder().iota(x.dtype(), x.size());
  Value inverse = ir::scatter(Combiner::kReplace, zeros_of(x, x.dims()), x, positions);
  ir::check(ir::equal(ir::gather(inverse, x), positions), x, [](const Dims& position, const std::string& value) {
    return text("x must be a permutation, but x", position, " = ", value, " occurs twice.");
  });
  return {inverse};
}

void add_ops(OpRegistry& ops) {
  const std::string schema = "(x: T, perm: static Tperm) -> (y: T) where T: any, Tperm: index = int32";
  ops.add({
      .name = "Transpose",
      .schema = schema,
      .shape = transpose_shape,
      .gradient = transpose_back,
      .lower = [](LowerContext& c) -> Values { return {ir::transpose(c.input(0), c.ints(1))}; },
  });
  ops.add({
      .name = "ConjugateTranspose",
      .schema = schema,
      .shape = transpose_shape,
      .gradient = transpose_back,
      .lower = [](LowerContext& c) -> Values { return {ir::conj(ir::transpose(c.input(0), c.ints(1)))}; },
  });
  ops.add({
      .name = "InvertPermutation",
      .schema = "(x: T) -> (y: T) where T: index = int32",
      .shape = [](ShapeContext& c) { c.output(0) = c.require_rank(0, 1); },
      .gradient = no_gradient,
      .lower = lower_invert_permutation,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
