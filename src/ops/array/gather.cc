// Ops that pick slices along one axis by their indices.
#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

constexpr int kAxis = 2;  // Gather has no such input, and works on axis 0.

bool has_axis(const Node& node) { return node.inputs.size() > kAxis; }

int64_t given_batch_dims(const Node& node) { return has_axis(node) ? node.attrs["batch_dims"].as_int() : 0; }

int batch_rank(const Node& node, int index_rank) {
  int64_t given = given_batch_dims(node);
  if (given < -index_rank || given > index_rank) {
    invalid("batch_dims is ", given, ", but indices has only ", index_rank, " dimensions.");
  }
  return static_cast<int>(given < 0 ? given + index_rank : given);
}

void gather_ints(ShapeContext& c) {
  std::optional<PartialInts> values = held_ints(c, 0);
  std::optional<PartialInts> indices = held_ints(c, 1);
  if (!values || !indices) {
    return;
  }
  PartialInts taken;
  for (const std::optional<int64_t>& index : *indices) {
    bool is_known = index && *index >= 0 && *index < std::ssize(*values);
    taken.push_back(is_known ? (*values)[*index] : std::nullopt);
  }
  c.set_ints(0, std::move(taken));
}

void gather_shape(ShapeContext& c) {
  Shape params = c.require_min_rank(0, 1);
  const Shape& indices = c.input(1);
  std::optional<int64_t> given_axis = 0;
  if (has_axis(c.node())) {
    c.require_rank(kAxis, 0);
    given_axis = c.int_scalar(kAxis);
  }
  if (!params.has_rank()) {
    return;
  }
  int axis = normalize_axis(given_axis.value_or(0), params.rank());
  if (!indices.has_rank()) {
    return;
  }
  int batch = batch_rank(c.node(), indices.rank());
  if (!given_axis) {
    c.output(0) = Shape::unknown_of_rank(params.rank() - 1 + indices.rank() - batch);
    return;
  }
  if (batch > axis) {
    invalid("batch_dims is ", batch, ", but must not be more than axis, which is ", axis, ".");
  }
  Shape shared = require_compatible(dims_between(indices.dims(), 0, batch), dims_between(params.dims(), 0, batch),
                                    "indices must have the batch dimensions of params");
  c.output(0) = joined({shared.dims(), dims_between(params.dims(), batch, axis), dims_from(indices.dims(), batch),
                        dims_from(params.dims(), axis + 1)});
  gather_ints(c);
}

Values lower_gather(LowerContext& c) {
  Value params = c.input(0);
  Value indices = c.input(1);
  int axis = has_axis(c.node()) ? normalize_axis(c.int_scalar(kAxis), params.rank()) : 0;
  int batch = batch_rank(c.node(), indices.rank());
  if (batch == 0) {
    return {ir::gather(params, indices, axis)};
  }
  // The batches' axes are laid end to end, and each batch's indices move to its own stretch.
  Dims dims = params.dims();
  int64_t batches = element_count(dims_between(dims, 0, batch));
  int64_t outer = element_count(dims_between(dims, batch, axis));
  int64_t inner = element_count(dims_from(dims, axis + 1));
  int64_t picks = element_count(dims_from(indices.dims(), batch));
  check_indices(indices, dims[axis], "indices");
  Value starts = ir::reshape(c.builder().iota(DType::kInt64, batches), {batches, 1}) * static_cast<double>(dims[axis]);
  Value rows = ir::reshape(ir::cast(indices, DType::kInt64), {batches, picks}) + starts;
  Value stretches = ir::transpose(ir::reshape(params, {batches, outer, dims[axis], inner}), {1, 0, 2, 3});
  Value picked = ir::gather(ir::reshape(stretches, {outer, batches * dims[axis], inner}), rows, 1);
  return {ir::reshape(ir::transpose(picked, {1, 0, 2, 3}), c.output_dims(0))};
}

Gradient sparse_rows(Output gradient, Output params, Output indices) {
  Output shape = shape_of(params);
  if (indices.shape().rank() == 1) {
    return {gradient, indices, shape};
  }
  Output count = extents_vector({size_of(indices)});
  return {reshape(gradient, concat({count, subvector(shape, 1)}, 0)), reshape(indices, count), shape};
}

// The product of the extents of x over the axes [begin, end).
Output extent_product(Output x, Output begin, Output end) {
  std::optional<int64_t> first = built_int(begin);
  std::optional<int64_t> last = built_int(end);
  if (first && last && x.shape().has_rank()) {
    Shape part = dims_between(x.shape().dims(), *first, *last);
    if (part.is_full()) {
      return int_scalar(part.element_count());
    }
  }
  Output extents = make("StridedSlice", {shape_of(x), stack({begin}), stack({end}), int_vector({1})});
  return make("Prod", {extents, int_scalar(0)});
}

// Sees params as [batches, outer, extent, inner], and sums the gradient's slices by index within each batch.
Output dense_gather_gradient(GradContext& c) {
  Output params = c.input(0);
  Output indices = c.input(1);
  Output rank = rank_of(params);
  std::optional<int64_t> known_axis = built_int(c.input(kAxis));
  bool is_static = known_axis && params.shape().has_rank();
  int static_axis = is_static ? normalize_axis(*known_axis, params.shape().rank()) : 0;
  Output axis = is_static ? int_scalar(static_axis) : binary("FloorMod", cast(c.input(kAxis), DType::kInt32), rank);
  Output next_axis = is_static ? int_scalar(static_axis + 1) : axis + 1;
  int64_t given_batch = given_batch_dims(c.node());
  Output batch = given_batch < 0 ? rank_of(indices) + int_scalar(given_batch) : int_scalar(given_batch);

  Output batches = extent_product(params, int_scalar(0), batch);
  Output outer = extent_product(params, batch, axis);
  Output extent = extent_product(params, axis, next_axis);
  Output inner = extent_product(params, next_axis, rank);
  Output picks = extent_product(indices, batch, rank_of(indices));
  Output rows = reshape(indices, extents_vector({batches, picks}));
  Output row_count = extent;
  if (given_batch != 0) {
    rows = rows + cast(expand_dims(range(int_scalar(0), batches) * extent, 1), rows.dtype());
    row_count = batches * extent;
  }
  Output slices = transposed(reshape(c.grad(0), extents_vector({batches, outer, picks, inner})), {0, 2, 1, 3});
  Output sums = make("UnsortedSegmentSum", {slices, rows, row_count});
  return reshape(transposed(reshape(sums, extents_vector({batches, extent, outer, inner})), {0, 2, 1, 3}),
                 shape_of(params));
}

Gradients gather_gradient(GradContext& c) {
  if (!has_axis(c.node()) || built_int(c.input(kAxis)) == 0) {
    return {sparse_rows(c.grad(0), c.input(0), c.input(1))};
  }
  return {dense_gather_gradient(c)};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Gather",
      .schema = "(params: Tparams, indices: Tindices; validate_indices: bool = true) -> (output: Tparams) "
                "where Tparams: any, Tindices: index",
      .shape = gather_shape,
      .gradient = gather_gradient,
      .lower = lower_gather,
  });
  ops.add({
      .name = "GatherV2",
      .schema = "(params: Tparams, indices: Tindices, axis: static Taxis; batch_dims: int = 0) -> (output: Tparams) "
                "where Tparams: any, Tindices: index, Taxis: index",
      .shape = gather_shape,
      .gradient = gather_gradient,
      .lower = lower_gather,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
