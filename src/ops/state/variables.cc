// Variables, and the ops that only look at one.
#include "ops/array/array_rules.h"
#include "ops/other_names.h"
#include "ops/state/variable_rules.h"

namespace graphmill::ops {
namespace {

void add_declarations(OpRegistry& ops) {
  const std::string reference_schema =
      "(; shape: shape, container: string = '', shared_name: string = '') -> (ref: ref dtype) where dtype: any";
  ops.add({
      .name = "VariableV2",
      .schema = reference_schema,
      .role = OpRole::kVariable,
      .shape = [](ShapeContext& c) { c.output(0) = c.attr("shape").as_shape(); },
  });
  ops.add({
      .name = "Variable",
      .schema = reference_schema,
      .role = OpRole::kVariable,
      .shape =
          [](ShapeContext& c) {
            // Graphs old enough to hold this op wrote an unknown shape like a scalar's.
            const Shape& declared = c.attr("shape").as_shape();
            c.output(0) = declared.rank() == 0 ? Shape::unknown() : declared;
          },
  });
  // Graphs assign it before they read it, so it does no harm that it outlives the run.
  add_like(ops, "Variable", "TemporaryVariable",
           "(; shape: shape, var_name: string = '') -> (ref: ref dtype) where dtype: any");
  ops.add({
      .name = "VarHandleOp",
      .schema = "(; container: string = '', shared_name: string = '', dtype: type, shape: shape)"
                " -> (resource: resource)",
      .role = OpRole::kVariable,
      .shape = scalar_outputs,
  });
}

Values lower_is_initialized(LowerContext& c) {
  return {c.builder().full(DType::kBool, {}, c.is_initialized(0) ? 1 : 0)};
}

void add_queries(OpRegistry& ops) {
  ops.add({
      .name = "IsVariableInitialized",
      .schema = "(ref: reads ref dtype) -> (is_initialized: bool) where dtype: any",
      .shape = scalar_outputs,
      .gradient = no_gradient,
      .lower = lower_is_initialized,
  });
  ops.add({
      .name = "VarIsInitializedOp",
      .schema = "(resource: reads resource) -> (is_initialized: bool)",
      .shape = scalar_outputs,
      .gradient = no_gradient,
      .lower = lower_is_initialized,
  });
  ops.add({
      .name = "VariableShape",
      .schema = "(input: reads resource) -> (output: out_type) where out_type: index = int32",
      .shape =
          [](ShapeContext& c) {
            c.output(0) = Shape{c.input(0).rank()};
            if (c.input(0).has_rank()) {
              PartialInts extents;
              for (int64_t extent : c.input(0).dims()) {
                extents.push_back(extent == kUnknown ? std::nullopt : std::optional(extent));
              }
              c.set_ints(0, extents);
            }
          },
      .gradient = no_gradient,
      .lower = [](LowerContext& c) -> Values { return {c.builder().ints(c.output_dtype(0), c.input(0).dims())}; },
  });
}

void gathered_rows_shape(ShapeContext& c) {
  require_variable_dtype(c, c.attr("dtype").as_dtype());
  if (c.attr("batch_dims").as_int() != 0) {
    invalid("batch_dims is ", c.attr("batch_dims"), ", but only 0 is supported; gather from the variable's value.");
  }
  c.output(0) = joined_shapes(c.input(1), shape_from(c.require_min_rank(0, 1), 1));
}

Gradients gathered_rows_gradient(GradContext& c) {
  Output variable_extents = shape_of(c.input(0));
  if (c.input(1).shape().rank() == 1) {
    return {Gradient(c.grad(0), c.input(1), variable_extents)};
  }
  Output row_count = expand_dims(size_of(c.input(1)), 0);
  Output rows = reshape(c.grad(0), concat({row_count, subvector(variable_extents, 1)}, 0));
  return {Gradient(rows, reshape(c.input(1), row_count), variable_extents)};
}

void add_reads(OpRegistry& ops) {
  ops.add({
      .name = "ReadVariableOp",
      .schema = "(resource: reads resource) -> (value: dtype) where dtype: any",
      .shape =
          [](ShapeContext& c) {
            require_variable_dtype(c, c.attr("dtype").as_dtype());
            c.output(0) = c.input(0);
          },
      .gradient = [](GradContext& c) -> Gradients { return {c.raw_grad(0)}; },
      .lower = [](LowerContext& c) -> Values { return {c.input(0)}; },
  });
  ops.add({
      .name = "DestroyTemporaryVariable",
      .schema = "(ref: reads ref T; var_name: string) -> (value: T) where T: any",
      .shape = same_as_input,
      .lower = [](LowerContext& c) -> Values { return {c.input(0)}; },
  });
  ops.add({
      .name = "ResourceGather",
      .schema = "(resource: reads resource, indices: Tindices; batch_dims: int = 0, validate_indices: bool = true)"
                " -> (output: dtype) where dtype: any, Tindices: index",
      .shape = gathered_rows_shape,
      .gradient = gathered_rows_gradient,
      .lower = [](LowerContext& c) -> Values { return {ir::gather(c.input(0), c.input(1))}; },
  });
}

const OpFamily kDeclarations(add_declarations);
const OpFamily kQueries(add_queries);
const OpFamily kReads(add_reads);

}  // namespace
}  // namespace graphmill::ops
