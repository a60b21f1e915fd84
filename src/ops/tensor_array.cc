// TensorArrays. A flow stands for the array's contents: it orders the ops, and its gradient orders theirs, while the
// gradients themselves add up in an array of their own.
#include "data/tensor_array.h"

#include "graph/graph.h"
#include "ops/array/array_rules.h"
#include "ops/tensor_array_kernels.h"

namespace graphmill::ops {
namespace {

using data::TensorArray;

struct Version {
  std::string suffix;
  std::string handle;  // Its dtype.

  bool is_current() const { return suffix == "V3"; }
};

// The op of a family that takes the handle of the op being differentiated.
std::string sibling(const GradContext& c, std::string_view stem) {
  return text(stem, c.input(0).dtype() == DType::kResource ? "V3" : "V2");
}

constexpr const char* kFlowOut = " -> (flow_out: float32) where T: any";

void handle_and_flow_shapes(ShapeContext& c) {
  scalar_outputs(c);
  c.output(0) = Shape{2};
}

Output gradient_array(GradContext& c, Output after) {
  return make(sibling(c, "TensorArrayGrad"), {c.input(0), after},
              {{"source", Building::current().scope.gradient_source}});
}

Output shaped_like(Output gradient, Output value) {
  gradient.node->graph->refine_shape(gradient, value.shape());
  return gradient;
}

// The gradient of an op that reads: `writer` puts it where the elements came from.
Gradients write_back(GradContext& c, std::string_view writer, Output first, Output second) {
  Output flow = c.input(c.input_count() - 1);
  Gradients gradients(c.input_count());
  gradients.back() = make(sibling(c, writer), {gradient_array(c, flow), first, second, scalar(DType::kFloat32, 0)});
  return gradients;
}

// The gradient of an op that writes `value_input`: `reader` fetches it, given the op's own `arguments`.
Gradients read_back(GradContext& c, std::string_view reader, int value_input, Outputs arguments,
                    const char* row_shape_attr = nullptr) {
  Gradients gradients(c.input_count());
  gradients.back() = c.grad(0);
  if (c.needs(value_input)) {
    arguments.insert(arguments.begin(), gradient_array(c, c.output(0)));
    arguments.push_back(c.grad(0));
    Output value = c.input(value_input);
    Attrs attrs = {{"dtype", value.dtype()}};
    if (row_shape_attr != nullptr && value.shape().has_rank()) {  // It shapes the gradient of no rows.
      attrs.set(row_shape_attr, shape_from(value.shape(), 1));
    }
    gradients[value_input] = shaped_like(make(sibling(c, reader), std::move(arguments), std::move(attrs)), value);
  }
  return gradients;
}

void add_lifetime_ops(OpRegistry& ops, const Version& version) {
  ops.add({
      .name = "TensorArray" + version.suffix,
      .schema = text("(size: int32; dtype: type, element_shape: shape = unknown, dynamic_size: bool = false, ",
                     "clear_after_read: bool = true, ",
                     version.is_current() ? "identical_element_shapes: bool = false, " : "",
                     "tensor_array_name: string = '') -> (handle: ", version.handle,
                     version.is_current() ? ", flow: float32)" : ")"),
      .is_stateful = true,
      .shape =
          [](ShapeContext& c) {
            c.require_rank(0, 0);
            handle_and_flow_shapes(c);
          },
      .gradient = no_gradient,
      .kernel = tensor_array::create_kernel,
  });
  // Asking again gives the same array, so it counts as pure and a loop asks once.
  ops.add({
      .name = "TensorArrayGrad" + version.suffix,
      .schema = text("(handle: ", version.handle, ", flow_in: token float32; source: string) -> (grad_handle: ",
                     version.handle, version.is_current() ? ", flow_out: float32)" : ")"),
      .shape = handle_and_flow_shapes,
      .gradient = no_gradient,
      .kernel = tensor_array::gradient_kernel,
  });
  ops.add({
      .name = "TensorArraySize" + version.suffix,
      .schema = text("(handle: ", version.handle, ", flow_in: token float32) -> (size: int32)"),
      .is_stateful = true,
      .shape = scalar_outputs,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        return {Tensor::of_ints(DType::kInt32, {}, {TensorArray::of(c.input(0)).size()})};
      },
  });
  // An array is freed with its last handle, so closing has only the handle to check.
  ops.add({
      .name = "TensorArrayClose" + version.suffix,
      .schema = text("(handle: ", version.handle, ") -> ()"),
      .is_stateful = true,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        TensorArray::of(c.input(0));
        return {};
      },
  });
}

void add_reading_ops(OpRegistry& ops, const Version& version) {
  ops.add({
      .name = "TensorArrayRead" + version.suffix,
      .schema = text("(handle: ", version.handle,
                     ", index: int32, flow_in: token float32) -> (value: dtype) where dtype: any"),
      .is_stateful = true,
      .passes_elements_on = true,
      .shape = [](ShapeContext& c) { c.require_rank(1, 0); },
      .gradient = [](GradContext& c) { return write_back(c, "TensorArrayWrite", c.input(1), c.grad(0)); },
      .light_kernel = tensor_array::read_kernel,
  });
  ops.add({
      .name = "TensorArrayGather" + version.suffix,
      .schema = text("(handle: ", version.handle,
                     ", indices: int32, flow_in: token float32; element_shape: shape = unknown) -> "
                     "(value: dtype) where dtype: any"),
      .is_stateful = true,
      .passes_elements_on = true,
      .shape =
          [](ShapeContext& c) {
            c.require_rank(1, 1);
            // TensorFlow leaves the count open, and a loop that starts from the result may rely on that.
            c.output(0) = joined_shapes({kUnknown}, c.attr("element_shape").as_shape());
          },
      .gradient = [](GradContext& c) { return write_back(c, "TensorArrayScatter", c.input(1), c.grad(0)); },
      .kernel = tensor_array::gather_kernel,
  });
  ops.add({
      .name = "TensorArrayConcat" + version.suffix,
      .schema = text("(handle: ", version.handle,
                     ", flow_in: token float32; element_shape_except0: shape = unknown) -> "
                     "(value: dtype, lengths: int64) where dtype: any"),
      .is_stateful = true,
      .passes_elements_on = true,
      .shape =
          [](ShapeContext& c) {
            c.output(0) = joined_shapes({kUnknown}, c.attr("element_shape_except0").as_shape());
            c.output(1) = Shape{kUnknown};
          },
      .gradient = [](GradContext& c) { return write_back(c, "TensorArraySplit", c.grad(0), c.output(1)); },
      .kernel = tensor_array::concat_kernel,
  });
}

void add_writing_ops(OpRegistry& ops, const Version& version) {
  ops.add({
      .name = "TensorArrayWrite" + version.suffix,
      .schema = text("(handle: ", version.handle, ", index: int32, value: T, flow_in: token float32)", kFlowOut),
      .is_stateful = true,
      .passes_elements_on = true,
      .shape =
          [](ShapeContext& c) {
            c.require_rank(1, 0);
            scalar_outputs(c);
          },
      .gradient = [](GradContext& c) { return read_back(c, "TensorArrayRead", 2, {c.input(1)}); },
      .light_kernel = tensor_array::write_kernel,
  });
  ops.add({
      .name = "TensorArrayScatter" + version.suffix,
      .schema = text("(handle: ", version.handle, ", indices: int32, value: T, flow_in: token float32)", kFlowOut),
      .is_stateful = true,
      .passes_elements_on = true,
      .shape =
          [](ShapeContext& c) {
            if (!merge_extents(c.require_rank(1, 1)[0], c.require_min_rank(2, 1)[0])) {
              invalid("there are ", c.input(1)[0], " indices but value has ", c.input(2)[0],
                      " rows; the two must match.");
            }
            scalar_outputs(c);
          },
      .gradient = [](GradContext& c) { return read_back(c, "TensorArrayGather", 2, {c.input(1)}, "element_shape"); },
      .kernel = tensor_array::scatter_kernel,
  });
  ops.add({
      .name = "TensorArraySplit" + version.suffix,
      .schema = text("(handle: ", version.handle, ", value: T, lengths: int64, flow_in: token float32)", kFlowOut),
      .is_stateful = true,
      .passes_elements_on = true,
      .shape =
          [](ShapeContext& c) {
            c.require_min_rank(1, 1);
            c.require_rank(2, 1);
            scalar_outputs(c);
          },
      .gradient = [](GradContext& c) { return read_back(c, "TensorArrayConcat", 1, {}, "element_shape_except0"); },
      .kernel = tensor_array::split_kernel,
  });
}

// Gather and Scatter had these forerunners, which take every element.
void add_packing_ops(OpRegistry& ops) {
  ops.add({
      .name = "TensorArrayPack",
      .schema =
          "(handle: string, flow_in: token float32; element_shape: shape = unknown) -> (value: dtype) where dtype: any",
      .is_stateful = true,
      .passes_elements_on = true,
      .shape = [](ShapeContext& c) { c.output(0) = joined_shapes({kUnknown}, c.attr("element_shape").as_shape()); },
      .kernel = tensor_array::gather_kernel,
  });
  ops.add({
      .name = "TensorArrayUnpack",
      .schema = text("(handle: string, value: T, flow_in: token float32)", kFlowOut),
      .is_stateful = true,
      .passes_elements_on = true,
      .shape =
          [](ShapeContext& c) {
            c.require_min_rank(1, 1);
            scalar_outputs(c);
          },
      .kernel = tensor_array::scatter_kernel,
  });
}

void add_ops(OpRegistry& ops) {
  for (const Version& version : {Version{"", "string"}, Version{"V2", "string"}, Version{"V3", "resource"}}) {
    add_lifetime_ops(ops, version);
    add_reading_ops(ops, version);
    add_writing_ops(ops, version);
  }
  add_packing_ops(ops);
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
