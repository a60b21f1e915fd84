// Ops that bring values into a graph or pass them on unchanged.
#include "ops/other_names.h"
#include "ops/rules.h"

namespace graphmill::ops {
namespace {

void forward_input(ShapeContext& c) { c.forward(0, 0); }
Values lower_to_inputs(LowerContext& c) { return c.inputs(0, c.input_count()); }
Gradients pass_gradient(GradContext& c) { return {c.raw_grad(0)}; }

void add_values(OpRegistry& ops) {
  ops.add({
      .name = "Const",
      .schema = "(; value: tensor) -> (output: dtype) where dtype: any",
      .role = OpRole::kConstant,
      .shape =
          [](ShapeContext& c) {
            const Tensor& value = c.attr("value").as_tensor();
            if (value.dtype() != c.attr("dtype").as_dtype()) {
              invalid("the value is ", value.dtype(), " but dtype is ", c.attr("dtype"), ".");
            }
            c.set_constant(0, value);
          },
      .lower = [](LowerContext& c) -> Values { return {c.builder().constant(c.attr("value").as_tensor())}; },
  });
  ops.add({
      .name = "Placeholder",
      .schema = "(; shape: shape = unknown) -> (output: dtype) where dtype: any",
      .role = OpRole::kPlaceholder,
      .shape = [](ShapeContext& c) { c.output(0) = c.attr("shape").as_shape(); },
      .kernel = [](KernelContext& c) -> Tensors {
        invalid("You must feed a value for placeholder tensor '", c.node().name, "' with dtype ", c.output_dtype(0),
                " and shape ", c.attr("shape"), ".");
      },
  });
  add_like(ops, "Placeholder", "PlaceholderV2", "(; shape: shape) -> (output: dtype) where dtype: any");
  // Stands in, among a branch's results, for a value that only the other branch has.
  ops.add({
      .name = "FakeParam",
      .schema = "(; shape: shape) -> (output: dtype) where dtype: any",
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors { return {Tensor::zeros(c.output_dtype(0), {0})}; },
  });
  ops.add({
      .name = "PlaceholderWithDefault",
      .schema = "(input: dtype; shape: shape) -> (output: dtype) where dtype: any",
      .shape =
          [](ShapeContext& c) {
            c.output(0) = c.attr("shape").as_shape();
            if (!c.output(0).is_compatible_with(c.input(0))) {
              invalid("the default has shape ", c.input(0), ", which does not fit ", c.output(0), ".");
            }
          },
      .gradient = pass_gradient,
      .lower = lower_to_inputs,
  });
  ops.add({.name = "NoOp", .schema = "() -> ()", .lower = lower_to_inputs});
}

void add_identities(OpRegistry& ops) {
  const std::string schema = "(input: T) -> (output: T) where T: any";
  ops.add({
      .name = "Identity",
      .schema = schema,
      .role = OpRole::kIdentity,
      .shape = forward_input,
      .gradient = pass_gradient,
      .lower = lower_to_inputs,
  });
  ops.add({
      .name = "RefIdentity",
      .schema = "(input: ref T) -> (output: ref T) where T: any",
      .role = OpRole::kIdentity,
      .shape = same_as_input,
      .gradient = pass_gradient,
      .lower = [](LowerContext& /*c*/) -> Values { return {}; },
  });
  ops.add({
      .name = "Snapshot",
      .schema = schema,
      .shape = forward_input,
      .gradient = pass_gradient,
      .lower = lower_to_inputs,
  });
  add_like(ops, "Snapshot", "GuaranteeConst");
  add_like(ops, "Snapshot", "DebugGradientIdentity");
  add_like(ops, "Snapshot", "DeepCopy", "(x: T) -> (y: T) where T: any");
  add_like(ops, "RefIdentity", "DebugGradientRefIdentity");
  ops.add({
      .name = "StopGradient",
      .schema = schema,
      .shape = forward_input,
      .gradient = no_gradient,
      .lower = lower_to_inputs,
  });
  ops.add({
      .name = "PreventGradient",
      .schema = "(input: T; message: string = '') -> (output: T) where T: any",
      .shape = forward_input,
      .gradient = [](GradContext& c) -> Gradients {
        fail(ErrorCode::kLookupError, "Gradient explicitly disabled. Reason: ", c.attr("message").as_string());
      },
      .lower = lower_to_inputs,
  });
  ops.add({
      .name = "IdentityN",
      .schema = "(input: T) -> (output: T) where T: list any",
      .shape =
          [](ShapeContext& c) {
            for (int i = 0; i < c.input_count(); ++i) {
              c.forward(i, i);
            }
          },
      .gradient =
          [](GradContext& c) {
            Gradients gradients;
            for (int i = 0; i < c.input_count(); ++i) {
              gradients.push_back(c.raw_grad(i));
            }
            return gradients;
          },
      .lower = lower_to_inputs,
  });
}

const OpFamily kValues(add_values);
const OpFamily kIdentities(add_identities);

}  // namespace
}  // namespace graphmill::ops
