// What the TensorList ops share.
#pragma once

#include "data/tensor_list.h"
#include "ops/array/array_rules.h"

namespace graphmill::ops {

using data::TensorList;

inline bool takes_variants(const Node& node) { return node.inputs[0].dtype() == DType::kVariant; }

// An op on lists of `element_dtype`. With `has_shape_type`, that attribute is the dtype of its element_shape.
OpDef list_op(std::string name, std::string_view signature, bool has_shape_type, ShapeRule shape, HostKernel kernel);

// The shape that an input such as element_shape states: -1 for an unknown extent, and as a scalar for an unknown rank.
Shape stated_shape(const Tensor& extents);
Shape stated_shape(const ShapeContext& c, int i);

TensorList new_list(const KernelContext& c, int element_shape);
// Input 0, which must hold the op's element_dtype.
const TensorList& given_list(const KernelContext& c);
// The elements at these indices. Those never set are zeros, of the shape that `wanted`, the list and the others give.
Tensors elements_at(const TensorList& list, const Dims& indices, const Shape& wanted);

}  // namespace graphmill::ops
