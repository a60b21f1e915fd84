// A node's attributes.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/tensor.h"

namespace graphmill {

// In the order of AttrValue's alternatives.
enum class AttrKind { kInt, kFloat, kBool, kString, kType, kShape, kTensor, kFunc };

// Names a function of the node's graph.
struct FunctionName {
  std::string name;
};

class AttrValue {
 public:
  // NOLINTBEGIN(google-explicit-constructor): attributes are written as {"name", value}.
  AttrValue(int value);
  AttrValue(int64_t value);
  AttrValue(double value);  // Rounded to float32, which is what a GraphDef holds.
  AttrValue(bool value);
  AttrValue(const char* value);
  AttrValue(std::string value);
  AttrValue(DType value);
  AttrValue(Shape value);
  AttrValue(Tensor value);
  AttrValue(FunctionName value);
  AttrValue(const std::vector<int64_t>& values);
  AttrValue(const std::vector<DType>& values);
  // NOLINTEND(google-explicit-constructor)
  static AttrValue list(AttrKind kind, std::vector<AttrValue> items);
  AttrValue(const AttrValue& other);
  AttrValue(AttrValue&& other) noexcept;
  AttrValue& operator=(const AttrValue& other);
  AttrValue& operator=(AttrValue&& other) noexcept;
  ~AttrValue();

  AttrKind kind() const { return kind_; }  // Of a list, its items' kind.
  bool is_list() const;

  // Each raises TypeError for a value of another kind.
  int64_t as_int() const;
  float as_float() const;
  bool as_bool() const;
  const std::string& as_string() const;
  DType as_dtype() const;
  const Shape& as_shape() const;
  const Tensor& as_tensor() const;
  const std::string& as_function_name() const;
  const std::vector<AttrValue>& items() const;
  std::vector<int64_t> as_ints() const;
  std::vector<DType> as_dtypes() const;

 private:
  template <class Held>
  const Held& get(std::string_view wanted) const;

  AttrKind kind_;
  std::variant<int64_t, float, bool, std::string, DType, Shape, Tensor, FunctionName, std::vector<AttrValue>> value_;
};

std::string_view attr_kind_name(AttrKind kind);
void append_text(std::string& out, const AttrValue& value);

class Attrs {
 public:
  using Entry = std::pair<std::string, AttrValue>;

  Attrs() = default;
  Attrs(std::initializer_list<Entry> entries);

  const AttrValue* find(std::string_view name) const;
  const AttrValue& operator[](std::string_view name) const;  // Raises ValueError if there is none.
  void set(std::string_view name, AttrValue value);

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::vector<Entry> entries_;
};

}  // namespace graphmill
