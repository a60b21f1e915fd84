// The engine's tensors and attributes as the plain structs of graphmill/op/abi.h.
#pragma once

#include <list>

#include "graph/attr.h"
#include "graphmill/op/abi.h"

namespace graphmill::custom_ops {

// What it gives points into its arguments and into itself.
class Lender {
 public:
  static abi::Shape lend(const Shape& shape) { return {shape.rank(), shape.dims().data()}; }
  abi::Tensor lend(const Tensor& tensor);
  const abi::Attr& lend(const std::string& name, const AttrValue& value);

 private:
  abi::AttrItem item_of(const AttrValue& value);

  std::list<std::vector<abi::Text>> strings_;
  std::list<std::vector<abi::AttrItem>> items_;
  std::list<abi::Attr> attrs_;
};

Shape take_shape(abi::Shape shape);
AttrValue take_attr(const abi::Attr& attr);

}  // namespace graphmill::custom_ops
