#include "ops/lists/list_rules.h"

#include <algorithm>

namespace graphmill::ops {
namespace {

Dims shape_of_zeros(const TensorList& list, const Shape& wanted) {
  Shape shape = require_compatible(wanted, list.element_shape, "element_shape must fit that of the list");
  for (int64_t index = 0; index < list.size() && !shape.is_full(); ++index) {
    if (Tensor element = list.at(index)) {
      shape = merge_shapes(shape, element.dims()).value_or(shape);
    }
  }
  if (!shape.is_full()) {
    invalid("an element of the list was never set, and the element shape ", shape,
            " is not known fully enough to give zeros instead.");
  }
  return shape.dims();
}

}  // namespace

OpDef list_op(std::string name, std::string_view signature, bool has_shape_type, ShapeRule shape, HostKernel kernel) {
  return {
      .name = std::move(name),
      .schema = text(signature, " where element_dtype: any", has_shape_type ? ", shape_type: index" : ""),
      .shape = std::move(shape),
      .kernel = std::move(kernel),
  };
}

Shape stated_shape(const Tensor& extents) {
  Dims dims = extents.to_ints();
  if (extents.rank() > 1 || (extents.rank() == 0 && dims[0] != kUnknown) ||
      std::ranges::any_of(dims, [](int64_t extent) { return extent < kUnknown; })) {
    invalid("element_shape must be -1 or a vector of extents, but is ", dims, " of shape ", extents.dims(), ".");
  }
  return extents.rank() == 0 ? Shape::unknown() : dims;
}

Shape stated_shape(const ShapeContext& c, int i) {
  return c.constant(i) ? stated_shape(c.constant(i)) : Shape::unknown();
}

TensorList new_list(const KernelContext& c, int element_shape) {
  TensorList list;
  list.dtype = c.attr("element_dtype").as_dtype();
  list.element_shape = stated_shape(c.input(element_shape));
  return list;
}

const TensorList& given_list(const KernelContext& c) {
  const TensorList& list = TensorList::of(c.input(0));
  if (list.dtype != c.attr("element_dtype").as_dtype()) {
    invalid("the list holds ", list.dtype, ", but this op works on ", c.attr("element_dtype"), ".");
  }
  return list;
}

Tensors elements_at(const TensorList& list, const Dims& indices, const Shape& wanted) {
  Tensors elements;
  Tensor zeros;
  for (int64_t index : indices) {
    Tensor element = list.at(index);
    if (!element && !zeros) {
      zeros = Tensor::zeros(list.dtype, shape_of_zeros(list, wanted));
    }
    elements.push_back(element ? element : zeros);
  }
  return elements;
}

}  // namespace graphmill::ops
