#include "custom_ops/lending.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace graphmill::custom_ops {
namespace {

static_assert(abi::kFunc == static_cast<int>(AttrKind::kFunc), "The two lists of kinds must stay alike.");

// NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it.
abi::Text text_of(std::string_view bytes) { return {bytes.data(), std::ssize(bytes)}; }
std::string take_text(abi::Text text) { return {text.data, text.data + text.size}; }

Tensor take_tensor(const abi::Tensor& lent) {
  Tensor tensor(static_cast<DType>(lent.dtype), take_shape(lent.shape).dims());
  if (tensor.dtype() == DType::kString) {
    for (int64_t i = 0; i < tensor.size(); ++i) {
      tensor.set_string(i, take_text(static_cast<const abi::Text*>(lent.data)[i]));
    }
  } else if (tensor.size() > 0) {
    std::memcpy(tensor.data(), lent.data, tensor.byte_size());
  }
  return tensor;
}

AttrValue take_item(abi::AttrKind kind, const abi::AttrItem& item) {
  switch (kind) {
    case abi::kInt: return item.integer;
    case abi::kFloat: return item.real;
    case abi::kBool: return item.integer != 0;
    case abi::kString: return take_text(item.text);
    case abi::kType: return static_cast<DType>(item.integer);
    case abi::kShape: return take_shape(item.tensor.shape);
    case abi::kTensor: return take_tensor(item.tensor);
    case abi::kFunc: break;
  }
  return FunctionName{take_text(item.text)};
}

}  // namespace

abi::Tensor Lender::lend(const Tensor& tensor) {
  abi::Tensor lent{static_cast<int32_t>(tensor.dtype()), {tensor.rank(), tensor.dims().data()}, true, tensor.data()};
  if (tensor.dtype() == DType::kString) {
    std::vector<abi::Text>& strings = strings_.emplace_back(tensor.size());
    for (int64_t i = 0; i < tensor.size(); ++i) {
      strings[i] = text_of(tensor.string_at(i));
    }
    lent.data = strings.data();
  } else if (is_boxed(tensor.dtype())) {
    invalid("a custom op cannot take a tensor of ", tensor.dtype(), ".");
  }
  return lent;
}

abi::AttrItem Lender::item_of(const AttrValue& value) {
  switch (value.kind()) {
    case AttrKind::kInt: return {.integer = value.as_int()};
    case AttrKind::kFloat: return {.real = value.as_float()};
    case AttrKind::kBool: return {.integer = value.as_bool() ? 1 : 0};
    case AttrKind::kString: return {.text = text_of(value.as_string())};
    case AttrKind::kType: return {.integer = static_cast<int64_t>(value.as_dtype())};
    case AttrKind::kShape: return {.tensor = {.shape = lend(value.as_shape())}};
    case AttrKind::kTensor: return {.tensor = lend(value.as_tensor())};
    case AttrKind::kFunc: break;
  }
  return {.text = text_of(value.as_function_name())};
}

const abi::Attr& Lender::lend(const std::string& name, const AttrValue& value) {
  std::vector<abi::AttrItem>& items = items_.emplace_back();
  for (const AttrValue& item : value.is_list() ? std::span(value.items()) : std::span(&value, 1)) {
    items.push_back(item_of(item));
  }
  return attrs_.emplace_back(abi::Attr{name.c_str(), static_cast<abi::AttrKind>(value.kind()), value.is_list(),
                                       std::ssize(items), items.data()});
}

Shape take_shape(abi::Shape shape) {
  if (shape.rank < 0) {
    return Shape::unknown();
  }
  Dims dims(shape.dims, shape.dims + shape.rank);
  if (std::ranges::any_of(dims, [](int64_t extent) { return extent < kUnknown; })) {
    invalid("it gives the shape ", dims, ", which has a negative dimension.");
  }
  return dims;
}

AttrValue take_attr(const abi::Attr& attr) {
  std::vector<AttrValue> items;
  for (const abi::AttrItem& item : std::span(attr.items, attr.size)) {
    items.push_back(take_item(attr.kind, item));
  }
  return attr.is_list ? AttrValue::list(static_cast<AttrKind>(attr.kind), std::move(items)) : items[0];
}

}  // namespace graphmill::custom_ops
