// TensorLists, an element at a time. Graphs with functional control flow keep their arrays and what they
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

void add_ops(OpRegistry& ops) {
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

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
