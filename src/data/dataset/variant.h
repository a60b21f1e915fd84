// C++ values as the elements of variant tensors.
#pragma once

#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/tensor.h"

namespace graphmill::data {

template <class Value>
struct ValueBox final : Box {
  explicit ValueBox(Value value) : value(std::move(value)) {}
  const Value value;
};

template <class Value>
Tensor scalar_variant(Value value) {
  Tensor variant(DType::kVariant, {});
  variant.set_box(0, new ValueBox<Value>(std::move(value)));
  return variant;
}

// Raises InvalidArgument unless that element is `kind`, such as "a dataset".
template <class Value>
const Value& variant_at(const Tensor& variant, int64_t offset, std::string_view kind) {
  bool has_box = variant.dtype() == DType::kVariant && offset < variant.size();
  const auto* box = has_box ? dynamic_cast<const ValueBox<Value>*>(variant.box_at(offset)) : nullptr;
  if (box == nullptr) {
    invalid("a tensor of ", variant.dtype(), variant.dims(), " does not hold ", kind, ".");
  }
  return box->value;
}

}  // namespace graphmill::data
