// Elementwise functions of a sparse tensor and a dense one.
#include "ops/array/array_rules.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

// Where each position lies in a tensor of shape `target`, which broadcasts to `dims`.
Value offsets_in(const Dims& target, Value indices, const Dims& dims) {
  ir::Builder& builder = *indices.builder;
  indices = ir::cast(indices, DType::kInt64);
  ir::check((indices >= 0) & (indices < builder.ints(DType::kInt64, dims)), indices,
            [dims](const Dims& at, const std::string& value) {
              return text("indices", at, " is ", value, ", but axis ", at[1], " has size ", dims[at[1]], ".");
            });
  Dims padded = joined({Dims(dims.size() - target.size(), 1), target});
  Dims strides = ir::Layout::dense(padded).strides;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    strides[axis] = padded[axis] == 1 ? 0 : strides[axis];
  }
  return ir::sum(indices * builder.ints(DType::kInt64, strides), {1});
}

void cwise_shape(ShapeContext& c) {
  c.output(0) = {require_sparse(c, 0).count};
  Shape sparse = c.as_shape(2);
  const Shape& dense = c.input(3);
  if (!sparse.has_rank() || !dense.has_rank()) {
    return;
  }
  bool fits = dense.rank() <= sparse.rank();
  for (int axis = -1; fits && axis >= -dense.rank(); --axis) {
    fits = dense[axis] == 1 || merge_extents(dense[axis], sparse[axis]);
  }
  if (!fits) {
    invalid("the dense operand's shape ", dense, " must broadcast to the sparse one's, ", sparse, ".");
  }
}

OpDef cwise_op(std::string name, Opcode opcode, GradientRule gradient) {
  return {
      .name = std::move(name),
      .schema = "(sp_indices: int64, sp_values: T, sp_shape: static int64, dense: T) -> (output: T) where T: number",
      .shape = cwise_shape,
      .gradient = std::move(gradient),
      .lower = [opcode](LowerContext& c) -> Values {
        Value dense = c.input(3);
        Value met = ir::gather(ir::reshape(dense, {dense.size()}), offsets_in(dense.dims(), c.input(0), c.ints(2)));
        return {ir::map(opcode, c.input(1), met)};
      },
  };
}

// The dense operand of a Cwise op, as its entries meet it.
class MetElements {
 public:
  explicit MetElements(const GradContext& c) : dense_(c.input(3)) {
    Output dims = shape_of(dense_, DType::kInt64);
    Output ones = make("Fill", {expand_dims(size_of(c.input(2)) - size_of(dims), 0), int_scalar(1, DType::kInt64)});
    padded_dims_ = concat({ones, dims}, 0);
    positions_ = binary("Minimum", c.input(0), padded_dims_ - 1);
  }

  Output values() const { return conj(make("GatherNd", {reshape(dense_, padded_dims_), positions_})); }

  Output summed_back(Output per_entry) const {
    return reshape(make("ScatterNd", {positions_, per_entry, padded_dims_}), shape_of(dense_));
  }

 private:
  Output dense_;
  Output padded_dims_;
  Output positions_;
};

Gradients cwise_add_gradient(GradContext& c) { return {{}, c.grad(0), {}, MetElements(c).summed_back(c.grad(0))}; }

Gradients cwise_mul_gradient(GradContext& c) {
  MetElements met(c);
  return {{}, c.grad(0) * met.values(), {}, met.summed_back(c.grad(0) * conj(c.input(1)))};
}

Gradients cwise_div_gradient(GradContext& c) {
  MetElements met(c);
  Output scaled = c.grad(0) / met.values();
  return {{}, scaled, {}, met.summed_back(-scaled * conj(c.output(0)))};
}

void dense_add_shape(ShapeContext& c) {
  require_sparse(c, 0);
  c.output(0) = require_compatible(c.input(3), c.as_shape(2), "b must have the sparse tensor's dense shape");
}

Values lower_dense_add(LowerContext& c) {
  Value dense = c.input(3);
  Value offsets = offsets_in(dense.dims(), c.input(0), dense.dims());
  return {
      ir::reshape(ir::scatter(Combiner::kAdd, ir::reshape(dense, {dense.size()}), offsets, c.input(1)), dense.dims())};
}

void add_ops(OpRegistry& ops) {
  ops.add(cwise_op("SparseDenseCwiseAdd", Opcode::kAdd, cwise_add_gradient));
  ops.add(cwise_op("SparseDenseCwiseMul", Opcode::kMul, cwise_mul_gradient));
  ops.add(cwise_op("SparseDenseCwiseDiv", Opcode::kDiv, cwise_div_gradient));
  ops.add({
      .name = "SparseTensorDenseAdd",
      .schema = "(a_indices: Tindices, a_values: T, a_shape: static Tindices, b: T) -> (output: T) "
                "where T: number, Tindices: index",
      .shape = dense_add_shape,
      .gradient = [](GradContext& c) -> Gradients {
        return {{}, make("GatherNd", {c.grad(0), c.input(0)}), {}, c.grad(0)};
      },
      .lower = lower_dense_add,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
