#include "graph/attr.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace graphmill {

AttrValue::AttrValue(int value) : AttrValue(int64_t{value}) {}
AttrValue::AttrValue(int64_t value) : kind_(AttrKind::kInt), value_(value) {}
AttrValue::AttrValue(double value) : kind_(AttrKind::kFloat), value_(static_cast<float>(value)) {}
AttrValue::AttrValue(bool value) : kind_(AttrKind::kBool), value_(value) {}
AttrValue::AttrValue(const char* value) : AttrValue(std::string(value)) {}
AttrValue::AttrValue(std::string value) : kind_(AttrKind::kString), value_(std::move(value)) {}
AttrValue::AttrValue(DType value) : kind_(AttrKind::kType), value_(value) {}
AttrValue::AttrValue(Shape value) : kind_(AttrKind::kShape), value_(std::move(value)) {}
AttrValue::AttrValue(Tensor value) : kind_(AttrKind::kTensor), value_(std::move(value)) {}
AttrValue::AttrValue(FunctionName value) : kind_(AttrKind::kFunc), value_(std::move(value)) {}
AttrValue::AttrValue(const std::vector<int64_t>& values)
    : AttrValue(list(AttrKind::kInt, {values.begin(), values.end()})) {}
AttrValue::AttrValue(const std::vector<DType>& values)
    : AttrValue(list(AttrKind::kType, {values.begin(), values.end()})) {}

AttrValue AttrValue::list(AttrKind kind, std::vector<AttrValue> items) {
  AttrValue value(0);
  value.kind_ = kind;
  value.value_ = std::move(items);
  return value;
}

AttrValue::AttrValue(const AttrValue& other) = default;
AttrValue::AttrValue(AttrValue&& other) noexcept = default;
AttrValue& AttrValue::operator=(const AttrValue& other) = default;
AttrValue& AttrValue::operator=(AttrValue&& other) noexcept = default;
AttrValue::~AttrValue() = default;

template <class Held>
const Held& AttrValue::get(std::string_view wanted) const {
  const Held* held = std::get_if<Held>(&value_);
  if (held == nullptr) {
    fail(ErrorCode::kTypeError, "expected an attribute of kind ", wanted, ", but got ", *this, ".");
  }
  return *held;
}

bool AttrValue::is_list() const { return std::holds_alternative<std::vector<AttrValue>>(value_); }
int64_t AttrValue::as_int() const { return get<int64_t>("int"); }
float AttrValue::as_float() const { return get<float>("float"); }
bool AttrValue::as_bool() const { return get<bool>("bool"); }
const std::string& AttrValue::as_string() const { return get<std::string>("string"); }
DType AttrValue::as_dtype() const { return get<DType>("type"); }
const Shape& AttrValue::as_shape() const { return get<Shape>("shape"); }
const Tensor& AttrValue::as_tensor() const { return get<Tensor>("tensor"); }
const std::string& AttrValue::as_function_name() const { return get<FunctionName>("func").name; }
const std::vector<AttrValue>& AttrValue::items() const { return get<std::vector<AttrValue>>("list"); }

std::vector<int64_t> AttrValue::as_ints() const {
  std::vector<int64_t> values;
  for (const AttrValue& item : items()) {
    values.push_back(item.as_int());
  }
  return values;
}

std::vector<DType> AttrValue::as_dtypes() const {
  std::vector<DType> values;
  for (const AttrValue& item : items()) {
    values.push_back(item.as_dtype());
  }
  return values;
}

std::string_view attr_kind_name(AttrKind kind) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"int", "float", "bool", "string", "type", "shape", "tensor", "func"});
  return kNames[static_cast<size_t>(kind)];
}

void append_text(std::string& out, const AttrValue& value) {
  if (value.is_list()) {
    out += '[';
    for (const AttrValue& item : value.items()) {
      out += text(&item == value.items().data() ? "" : ", ", item);
    }
    out += ']';
    return;
  }
  switch (value.kind()) {
    case AttrKind::kInt: out += text(value.as_int()); break;
    case AttrKind::kFloat: out += text(value.as_float()); break;
    case AttrKind::kBool: out += value.as_bool() ? "True" : "False"; break;
    case AttrKind::kString: out += text("'", value.as_string(), "'"); break;
    case AttrKind::kType: out += text(value.as_dtype()); break;
    case AttrKind::kShape: out += text(value.as_shape()); break;
    case AttrKind::kTensor: out += text("a tensor of ", value.as_tensor().dtype(), value.as_tensor().dims()); break;
    case AttrKind::kFunc: out += text("the function '", value.as_function_name(), "'"); break;
  }
}

Attrs::Attrs(std::initializer_list<Entry> entries) : entries_(entries) {}

const AttrValue* Attrs::find(std::string_view name) const {
  auto entry = std::find_if(entries_.begin(), entries_.end(), [name](const Entry& e) { return e.first == name; });
  return entry == entries_.end() ? nullptr : &entry->second;
}

const AttrValue& Attrs::operator[](std::string_view name) const {
  const AttrValue* value = find(name);
  if (value == nullptr) {
    fail(ErrorCode::kValueError, "there is no attribute named '", name, "'.");
  }
  return *value;
}

void Attrs::set(std::string_view name, AttrValue value) {
  for (Entry& entry : entries_) {
    if (entry.first == name) {
      entry.second = std::move(value);
      return;
    }
  }
  entries_.emplace_back(name, std::move(value));
}

}  // namespace graphmill
