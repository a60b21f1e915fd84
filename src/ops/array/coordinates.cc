// Ops that read or write at positions given as coordinates, along the last axis of their indices.
#include "ops/array/array_rules.h"
#include "ops/other_names.h"
#include "ops/state/variable_rules.h"

namespace graphmill::ops {
namespace {

// The shape of what the coordinates in input `indices_input` pick from a tensor of shape `whole`.
Shape picked_shape(const ShapeContext& c, const Shape& whole, int indices_input) {
  Shape indices = c.require_min_rank(indices_input, 1);
  int64_t depth = indices[-1];
  if (!whole.has_rank() || depth == kUnknown) {
    return Shape::unknown();
  }
  if (depth > whole.rank()) {
    invalid("the last dimension of indices, of shape ", indices, ", must be at most the rank of the shape ", whole,
            ".");
  }
  return joined({dims_between(indices.dims(), 0, indices.rank() - 1), dims_from(whole.dims(), depth)});
}

// The row-major offset of each position within the first axes of `dims`.
Value checked_offsets(Value indices, const Dims& dims) {
  Dims positions = dims_between(indices.dims(), 0, indices.rank() - 1);
  int64_t depth = indices.dim(-1);
  Value offsets = indices.builder->full(DType::kInt64, positions, 0);
  for (int axis = 0; axis < depth; ++axis) {
    Value column =
        ir::reshape(ir::cast(ir::slice_axis(indices, indices.rank() - 1, axis, 1), DType::kInt64), positions);
    auto extent = static_cast<double>(dims[axis]);
    Value is_inside = (column >= 0) & (column < extent);
    ir::check(is_inside, column, [dims, axis](const Dims& position, const std::string& value) {
      return text("indices", joined({position, {axis}}), " = ", value, " does not index into the shape ", dims,
                  ": it is not in [0, ", dims[axis], ").");
    });
    column = ir::select(is_inside, column, 0);  // So that no complaint about an offset can come first.
    offsets = axis == 0 ? column : offsets * extent + column;
  }
  return offsets;
}

Value as_rows(Value x, int64_t depth) {
  return ir::reshape(x, joined({{element_count(dims_between(x.dims(), 0, depth))}, dims_from(x.dims(), depth)}));
}

Value scatter_at(Combiner combiner, Value base, Value indices, Value updates) {
  Value offsets = checked_offsets(indices, base.dims());
  return ir::reshape(ir::scatter(combiner, as_rows(base, indices.dim(-1)), offsets, updates), base.dims());
}

Gradients gather_nd_gradient(GradContext& c) {
  Output indices = c.input(1);
  Output shape = shape_of(c.input(0), indices.dtype());
  if (indices.shape().rank() == 2 && indices.shape()[1] == 1) {
    return {Gradient(c.grad(0), reshape(indices, int_vector({-1})), shape)};
  }
  return {make("ScatterNd", {indices, c.grad(0), shape})};
}

void require_updates(const ShapeContext& c, const Shape& whole, int indices_input) {
  require_compatible(c.input(indices_input + 1), picked_shape(c, whole, indices_input),
                     text("updates must hold a slice of the shape ", whole, " for each position in indices"));
}

void scatter_nd_shape(ShapeContext& c) {
  c.require_rank(2, 1);
  c.output(0) = c.as_shape(2);
  require_updates(c, c.output(0), 0);
}

Values lower_scatter_nd(LowerContext& c) {
  Combiner combiner = c.output_dtype(0) == DType::kBool ? Combiner::kMax : Combiner::kAdd;
  return {scatter_at(combiner, zeros_of(c.input(1), c.output_dims(0)), c.input(0), c.input(1))};
}

Gradients tensor_scatter_gradient(GradContext& c, Combiner combiner) {
  Output gradient = c.grad(0);
  Output picked = make("GatherNd", {gradient, c.input(1)});
  if (combiner == Combiner::kReplace) {
    return {make("TensorScatterUpdate", {gradient, c.input(1), zeros_like(c.input(2))}), {}, picked};
  }
  return {gradient, {}, combiner == Combiner::kSub ? -picked : picked};
}

OpDef tensor_scatter_op(std::string name, Combiner combiner) {
  return {
      .name = std::move(name),
      .schema = text("(tensor: T, indices: Tindices, updates: T) -> (output: T) where T: ",
                     combiner == Combiner::kReplace ? "any" : "number", ", Tindices: index"),
      .shape =
          [](ShapeContext& c) {
            c.output(0) = c.input(0);
            require_updates(c, c.input(0), 1);
          },
      .gradient = [combiner](GradContext& c) { return tensor_scatter_gradient(c, combiner); },
      .lower = [combiner](LowerContext& c) -> Values {
        return {scatter_at(combiner, c.input(0), c.input(1), c.input(2))};
      },
  };
}

// A scalar or vector of sparse indices holds positions in a vector.
Shape as_position_matrix(const Shape& indices) {
  if (!indices.has_rank()) {
    return {kUnknown, kUnknown};
  }
  return indices.rank() == 2 ? indices : Shape{indices.rank() == 0 ? 1 : indices[0], 1};
}

void sparse_to_dense_shape(ShapeContext& c) {
  Shape positions = as_position_matrix(c.require_max_rank(0, 2));
  require_compatible(c.input(1), {positions[1]}, "output_shape must have one dimension for each coordinate");
  if (c.input(2).rank() > 0) {
    require_compatible(c.input(2), {positions[0]}, "sparse_values must be a scalar or have a value for each position");
  }
  c.require_rank(3, 0);
  c.output(0) = c.as_shape(1);
}

Values lower_sparse_to_dense(LowerContext& c) {
  const Dims& dims = c.output_dims(0);
  Value offsets = checked_offsets(ir::reshape(c.input(0), as_position_matrix(c.input(0).dims()).dims()), dims);
  if (c.attr("validate_indices").as_bool() && offsets.size() > 1) {
    Value later = ir::slice_axis(offsets, 0, 1, offsets.size() - 1);
    ir::check(ir::slice_axis(offsets, 0, 0, later.size()) < later, later,
              [](const Dims& position, const std::string& /*value*/) {
                return text("sparse_indices[", position[0] + 1, "] is repeated or out of order; sort the positions, ",
                            "or pass validate_indices=False.");
              });
  }
  Value base = ir::broadcast_to(c.input(3), {element_count(dims)});
  return {ir::reshape(ir::scatter(Combiner::kReplace, base, offsets, c.input(2)), dims)};
}

Gradients sparse_to_dense_gradient(GradContext& c) {
  Output positions = reshape(c.input(0), stack({int_scalar(-1), size_of(c.input(1))}));
  Output picked = make("GatherNd", {c.grad(0), positions});
  Output others = sum(reshape(c.grad(0), int_vector({-1})), Dims{0}) - sum(picked, Dims{0});
  return {{}, {}, unbroadcast(picked, c.input(2), picked), others};
}

void unravel_index_shape(ShapeContext& c) {
  c.output(0) = joined_shapes(c.require_rank(1, 1), c.require_max_rank(0, 1));
}

Values lower_unravel_index(LowerContext& c) {
  Dims dims = c.ints(1);
  for (int64_t extent : dims) {
    if (extent <= 0) {
      invalid("dims must be positive, but is ", dims, ".");
    }
  }
  Value offsets = c.input(0);
  check_indices(offsets, element_count(dims), "indices");
  Dims column = with_new_axis(Dims(offsets.rank(), 1), 0, std::ssize(dims));
  Value strides = ir::reshape(c.builder().ints(DType::kInt64, ir::Layout::dense(dims).strides), column);
  Value extents = ir::reshape(c.builder().ints(DType::kInt64, dims), column);
  return {ir::cast(ir::map(Opcode::kTruncMod, ir::cast(offsets, DType::kInt64) / strides, extents), offsets.dtype())};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "GatherNd",
      .schema = "(params: Tparams, indices: Tindices) -> (output: Tparams) where Tparams: any, Tindices: index",
      .shape = [](ShapeContext& c) { c.output(0) = picked_shape(c, c.require_min_rank(0, 1), 1); },
      .gradient = gather_nd_gradient,
      .lower = [](LowerContext& c) -> Values {
        return {ir::gather(as_rows(c.input(0), c.input(1).dim(-1)), checked_offsets(c.input(1), c.input(0).dims()))};
      },
  });
  OpDef of_variable = *ops.find("GatherNd");
  of_variable.name = "ResourceGatherNd";
  of_variable.schema =
      "(resource: reads resource, indices: Tindices) -> (output: dtype) where dtype: any, Tindices: index";
  of_variable.shape = [shape = of_variable.shape](ShapeContext& c) {
    require_variable_dtype(c, c.attr("dtype").as_dtype());
    shape(c);
  };
  ops.add(std::move(of_variable));
  ops.add({
      .name = "ScatterNd",
      .schema = "(indices: Tindices, updates: T, shape: static Tindices) -> (output: T) "
                "where T: number | bool, Tindices: index",
      .shape = scatter_nd_shape,
      .gradient = [](GradContext& c) -> Gradients {
        return {{}, make("GatherNd", {c.grad(0), c.input(0)})};
      },
      .lower = lower_scatter_nd,
  });
  ops.add(tensor_scatter_op("TensorScatterUpdate", Combiner::kReplace));
  ops.add(tensor_scatter_op("TensorScatterAdd", Combiner::kAdd));
  ops.add(tensor_scatter_op("TensorScatterSub", Combiner::kSub));
  add_like(ops, "TensorScatterAdd", "ScatterNdNonAliasingAdd",
           "(input: T, indices: Tindices, updates: T) -> (output: T) where T: number, Tindices: index");
  ops.add({
      .name = "SparseToDense",
      .schema = "(sparse_indices: Tindices, output_shape: static Tindices, sparse_values: T, default_value: T; "
                "validate_indices: bool = true) -> (dense: T) where T: any, Tindices: index",
      .shape = sparse_to_dense_shape,
      .gradient = sparse_to_dense_gradient,
      .lower = lower_sparse_to_dense,
  });
  ops.add({
      .name = "UnravelIndex",
      .schema = "(indices: Tidx, dims: static Tidx) -> (output: Tidx) where Tidx: index = int32",
      .shape = unravel_index_shape,
      .gradient = no_gradient,
      .lower = lower_unravel_index,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
