// Ops that repeat a tensor.
#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

void tile_shape(ShapeContext& c) {
  const Shape& input = c.input(0);
  Shape result = Shape::unknown_of_rank(input.has_rank() ? input.rank() : c.require_rank(1, 1)[0]);
  if (!result.has_rank()) {
    return;
  }
  Dims dims;
  for (const std::optional<int64_t>& multiple : ints_per_axis(c, 1, result.rank())) {
    if (multiple && *multiple < 0) {
      invalid("multiples[", dims.size(), "] must not be negative, but is ", *multiple, ".");
    }
    dims.push_back(multiply_extents(input[std::ssize(dims)], multiple.value_or(kUnknown)));
  }
  c.output(0) = dims;
}

// Each axis of the result is a pair of axes, [copy, position], and the copies are summed.
Gradients tile_gradient(GradContext& c) {
  Output x = c.input(0);
  Output multiples = c.input(1);
  Output pairs = make("Pack", {multiples, shape_of(x, multiples.dtype())}, {{"axis", 1}});
  Output copies = reshape(c.grad(0), reshape(pairs, int_vector({-1})));
  if (!x.shape().has_rank()) {
    return {sum(copies, range(int_scalar(0), rank_of(x)) * 2)};
  }
  Dims copy_axes;
  for (int64_t axis = 0; axis < x.shape().rank(); ++axis) {
    copy_axes.push_back(2 * axis);
  }
  return {sum(copies, copy_axes)};
}

Values lower_tile(LowerContext& c) {
  Value x = c.input(0);
  Dims multiples = c.ints(1);
  Dims once;
  Dims repeated;
  for (int axis = 0; axis < x.rank(); ++axis) {
    once.insert(once.end(), {1, x.dim(axis)});
    repeated.insert(repeated.end(), {multiples[axis], x.dim(axis)});
  }
  return {ir::reshape(ir::broadcast_to(ir::reshape(x, once), repeated), c.output_dims(0))};
}

void tile_grad_shape(ShapeContext& c) {
  Dims dims = c.input(0).dims();
  c.output(0) = c.input(0);
  if (!c.input(0).has_rank()) {
    return;
  }
  PartialInts multiples = ints_per_axis(c, 1, c.input(0).rank());
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (!multiples[axis] || dims[axis] == kUnknown) {
      dims[axis] = kUnknown;
    } else if (*multiples[axis] > 0 && dims[axis] % *multiples[axis] == 0) {
      dims[axis] /= *multiples[axis];
    } else {
      invalid("multiples[", axis, "] is ", *multiples[axis], ", which does not divide the dimension ", dims[axis], ".");
    }
  }
  c.output(0) = dims;
}

Values lower_tile_grad(LowerContext& c) {
  Dims pairs;
  Dims copy_axes;
  for (int64_t multiple : c.ints(1)) {
    pairs.insert(pairs.end(), {multiple, c.output_dims(0)[copy_axes.size()]});
    copy_axes.push_back(std::ssize(pairs) - 2);
  }
  return {ir::sum(ir::reshape(c.input(0), pairs), copy_axes)};
}

void broadcast_to_shape(ShapeContext& c) {
  c.require_rank(1, 1);
  const Shape& input = c.input(0);
  Shape target = c.as_shape(1);
  c.output(0) = target;
  if (!input.has_rank() || !target.has_rank()) {
    return;
  }
  if (input.rank() > target.rank()) {
    invalid("cannot broadcast the shape ", input, " to ", target, ", which has fewer dimensions.");
  }
  Dims dims = target.dims();
  for (int axis = -input.rank(); axis < 0; ++axis) {
    std::optional<int64_t> extent = merge_extents(input[axis] == 1 ? kUnknown : input[axis], target[axis]);
    if (!extent) {
      invalid("cannot broadcast the shape ", input, " to ", target, ": at axis ", axis, " the dimension ", input[axis],
              " must be 1 or ", target[axis], ".");
    }
    dims[target.rank() + axis] = *extent;
  }
  c.output(0) = dims;
}

void broadcast_args_shape(ShapeContext& c) {
  c.require_rank(0, 1);
  c.require_rank(1, 1);
  Shape result = broadcast_shapes(c.as_shape(0), c.as_shape(1));
  c.output(0) = {result.rank()};
  if (result.is_full()) {
    c.set_ints(0, {result.dims().begin(), result.dims().end()});
  }
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Tile",
      .schema = "(input: T, multiples: static Tmultiples) -> (output: T) where T: any, Tmultiples: index = int32",
      .shape = tile_shape,
      .gradient = tile_gradient,
      .lower = lower_tile,
  });
  ops.add({
      .name = "TileGrad",
      .schema = "(input: T, multiples: static int32) -> (output: T) where T: number",
      .shape = tile_grad_shape,
      .lower = lower_tile_grad,
  });
  ops.add({
      .name = "BroadcastTo",
      .schema = "(input: T, shape: static Tidx) -> (output: T) where T: any, Tidx: index = int32",
      .shape = broadcast_to_shape,
      .gradient = [](GradContext& c) -> Gradients { return {unbroadcast(c.grad(0), c.input(0), c.output(0))}; },
      .lower = [](LowerContext& c) -> Values { return {ir::broadcast_to(c.input(0), c.output_dims(0))}; },
  });
  ops.add({
      .name = "BroadcastArgs",
      .schema = "(s0: static T, s1: static T) -> (r0: T) where T: index = int32",
      .shape = broadcast_args_shape,
      .gradient = no_gradient,
      .lower = [](LowerContext& c) -> Values {
        return {c.builder().ints(c.output_dtype(0), broadcast_shapes(c.ints(0), c.ints(1)).dims())};
      },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
