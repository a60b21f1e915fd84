// Attributes and shapes as plain Python values.
//
// A shape is None or a tuple of ints and Nones. An attribute is (kind, is_list, value), where kind is an AttrKind's
// number, and a value is an int, float, bool, bytes, a dtype's number, a shape, or a dtype's number with an array.
#pragma once

#include "graph/attr.h"
#include "python/binding.h"

namespace graphmill::python {

Shape to_shape(nb::handle shape);
nb::object from_shape(const Shape& shape);

AttrValue to_attr(nb::handle attr);
nb::object from_attr(const AttrValue& attr);

}  // namespace graphmill::python
