// TensorLists, an element at a time, and optionals. Graphs with functional control flow keep their arrays and what they
// save for gradients in these.
#include "ops/lists/list_rules.h"

namespace graphmill::ops {
namespace {

// The shape rule of an op that gives one list, and whose input `i` is a scalar.
ShapeRule list_from_scalar(int i) {
  return [i](ShapeContext& c) {
    c.require_rank(i, 0);
    scalar_outputs(c);
  };
}

Tensors empty_kernel(KernelContext& c) {
  TensorList list = new_list(c, 0);
  list.size_limit = c.input(1).int_at(0);
  return {std::move(list).to_variant()};
}

Tensors resized(TensorList list, const Tensor& size) {
  list.resize(size.int_at(0));
  return {std::move(list).to_variant()};
}

Tensors push_kernel(KernelContext& c) {
  TensorList list = given_list(c);
  list.resize(list.size() + 1);
  list.set(list.size() - 1, c.input(1).clone());
  return {std::move(list).to_variant()};
}

Tensors pop_kernel(KernelContext& c) {
  TensorList list = given_list(c);
  Tensor last = elements_at(list, {list.size() - 1}, stated_shape(c.input(1)))[0];
  list.resize(list.size() - 1);
  return {std::move(list).to_variant(), last};
}

Tensors set_kernel(KernelContext& c) {
  TensorList list = given_list(c);
  list.set(c.input(1).int_at(0), c.input(2).clone());
  return {std::move(list).to_variant()};
}

Tensors element_shape_kernel(KernelContext& c) {
  const Shape& shape = TensorList::of(c.input(0)).element_shape;
  DType dtype = c.output_dtype(0);
  return {shape.has_rank() ? Tensor::of_ints(dtype, {shape.rank()}, shape.dims()) : Tensor::scalar(dtype, kUnknown)};
}

void add_lists(OpRegistry& ops) {
  ops.add(list_op("EmptyTensorList", "(element_shape: shape_type, max_num_elements: int32) -> (handle: variant)", true,
                  list_from_scalar(1), empty_kernel));
  ops.add(list_op("TensorListReserve", "(element_shape: shape_type, num_elements: int32) -> (handle: variant)", true,
                  list_from_scalar(1), [](KernelContext& c) { return resized(new_list(c, 0), c.input(1)); }));
  ops.add(list_op("TensorListPushBack", "(input_handle: variant, tensor: element_dtype) -> (output_handle: variant)",
                  false, scalar_outputs, push_kernel));
  ops.add(list_op(
      "TensorListPopBack",
      "(input_handle: variant, element_shape: int32) -> (output_handle: variant, tensor: element_dtype)", false,
      [](ShapeContext& c) {
        c.output(0) = Shape();
        c.output(1) = stated_shape(c, 1);
      },
      pop_kernel));
  ops.add(list_op(
      "TensorListGetItem", "(input_handle: variant, index: int32, element_shape: int32) -> (item: element_dtype)",
      false,
      [](ShapeContext& c) {
        c.require_rank(1, 0);
        c.output(0) = stated_shape(c, 2);
      },
      [](KernelContext& c) { return elements_at(given_list(c), c.input(1).to_ints(), stated_shape(c.input(2))); }));
  ops.add(list_op("TensorListSetItem",
                  "(input_handle: variant, index: int32, item: element_dtype) -> (output_handle: variant)", false,
                  list_from_scalar(1), set_kernel));
  ops.add({
      .name = "TensorListResize",
      .schema = "(input_handle: variant, size: int32) -> (output_handle: variant)",
      .shape = list_from_scalar(1),
      .kernel = [](KernelContext& c) { return resized(TensorList::of(c.input(0)), c.input(1)); },
  });
  ops.add({
      .name = "TensorListLength",
      .schema = "(input_handle: variant) -> (length: int32)",
      .shape = scalar_outputs,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        return {Tensor::of_ints(DType::kInt32, {}, {TensorList::of(c.input(0)).size()})};
      },
  });
  ops.add({
      .name = "TensorListElementShape",
      .schema = "(input_handle: variant) -> (element_shape: shape_type) where shape_type: index",
      .gradient = no_gradient,
      .kernel = element_shape_kernel,
  });
}

Tensors optional_kernel(KernelContext& c) {
  TensorList components;
  components.resize(c.input_count());
  for (int i = 0; i < c.input_count(); ++i) {
    components.set(i, c.input(i).clone());
  }
  return {std::move(components).to_variant()};
}

Tensors optional_value_kernel(KernelContext& c) {
  const TensorList& components = TensorList::of(c.input(0));
  if (components.size() != std::ssize(c.node().outputs)) {
    invalid("the optional holds ", components.size(), " tensors, but ", c.node().outputs.size(), " are asked for.");
  }
  Tensors values;
  for (int i = 0; i < components.size(); ++i) {
    if (!values.emplace_back(components.at(i)) || values[i].dtype() != c.output_dtype(i)) {
      invalid("component ", i, " of the optional is not ", c.output_dtype(i), ".");
    }
  }
  return values;
}

void optional_value_shape(ShapeContext& c) {
  const std::vector<AttrValue>& shapes = c.attr("output_shapes").items();
  if (std::ssize(shapes) != c.output_count()) {
    invalid("there are ", shapes.size(), " output_shapes but ", c.output_count(), " output_types; the two must match.");
  }
  for (int i = 0; i < c.output_count(); ++i) {
    c.output(i) = shapes[i].as_shape();
  }
}

void add_optionals(OpRegistry& ops) {
  ops.add({.name = "OptionalNone",
           .schema = "() -> (optional: variant)",
           .shape = scalar_outputs,
           .kernel = optional_kernel});
  ops.add({
      .name = "OptionalFromValue",
      .schema = "(components: Toutput_types) -> (optional: variant) where Toutput_types: list any >= 1",
      .shape = scalar_outputs,
      .kernel = optional_kernel,
  });
  ops.add({
      .name = "OptionalHasValue",
      .schema = "(optional: variant) -> (has_value: bool)",
      .shape = scalar_outputs,
      .kernel = [](KernelContext& c) -> Tensors {
        return {Tensor::scalar(DType::kBool, TensorList::of(c.input(0)).size() > 0 ? 1 : 0)};
      },
  });
  ops.add({
      .name = "OptionalGetValue",
      .schema = "(optional: variant; output_types: list(type) >= 1, output_shapes: list(shape) >= 1) -> (components: "
                "output_types)",
      .shape = optional_value_shape,
      .kernel = optional_value_kernel,
  });
}

const OpFamily kLists(add_lists);
const OpFamily kOptionals(add_optionals);

}  // namespace
}  // namespace graphmill::ops
