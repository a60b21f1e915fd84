// What an op's rules work with: shapes, tensors and attributes. See graphmill/custom_op.h.
#pragma once

#include <algorithm>
#include <complex>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "graphmill/op/abi.h"

// The static variables of an inline function would otherwise be shared by all libraries in the process.
#define GRAPHMILL_PER_LIBRARY __attribute__((visibility("hidden")))

namespace graphmill {
namespace op {

// What is in this namespace is no part of the interface, and may change.
namespace detail {

GRAPHMILL_PER_LIBRARY inline const abi::Host*& host() {
  static const abi::Host* table = nullptr;
  return table;
}

template <class... Pieces>
std::string text(const Pieces&... pieces) {
  std::ostringstream out;
  const int unused[] = {0, (out << pieces, 0)...};
  static_cast<void>(unused);
  return out.str();
}

constexpr int dtype_code(const float* /*element*/) { return 1; }
constexpr int dtype_code(const double* /*element*/) { return 2; }
constexpr int dtype_code(const int32_t* /*element*/) { return 3; }
constexpr int dtype_code(const uint8_t* /*element*/) { return 4; }
constexpr int dtype_code(const int16_t* /*element*/) { return 5; }
constexpr int dtype_code(const int8_t* /*element*/) { return 6; }
constexpr int dtype_code(const std::string* /*element*/) { return 7; }
constexpr int dtype_code(const std::complex<float>* /*element*/) { return 8; }
constexpr int dtype_code(const long* /*element*/) { return 9; }
constexpr int dtype_code(const long long* /*element*/) { return 9; }
constexpr int dtype_code(const bool* /*element*/) { return 10; }
constexpr int dtype_code(const uint16_t* /*element*/) { return 17; }
constexpr int dtype_code(const std::complex<double>* /*element*/) { return 18; }
constexpr int dtype_code(const uint32_t* /*element*/) { return 22; }
constexpr int dtype_code(const unsigned long* /*element*/) { return 23; }
constexpr int dtype_code(const unsigned long long* /*element*/) { return 23; }

}  // namespace detail

// Any other exception that leaves a rule or a kernel becomes an UnknownError.
struct Error : std::runtime_error {
  Error(int code, const std::string& message) : std::runtime_error(message), code(code) {}
  int code;  // As tf.errors numbers them.
};

// Raises InvalidArgumentError, or ValueError while the graph is built. State the rule and the actual values: the op,
// its inputs and the user's line are added.
template <class... Pieces>
[[noreturn]] void invalid(const Pieces&... pieces) {
  throw Error(3, detail::text(pieces...));
}

// TensorFlow's number for the dtype of a C++ type.
template <class Element>
constexpr int dtype_of() {
  return detail::dtype_code(static_cast<const Element*>(nullptr));
}

namespace detail {

inline void require_dtype(int held, int wanted) {
  if (held != wanted) {
    invalid("the kernel uses a tensor of ", host()->dtype_name(held), " as ", host()->dtype_name(wanted), ".");
  }
}

}  // namespace detail

constexpr int64_t kUnknown = -1;

class Shape {
 public:
  Shape() = default;  // A scalar.
  // NOLINTBEGIN(google-explicit-constructor): extents are a shape.
  Shape(std::vector<int64_t> dims) : dims_(std::move(dims)) {}
  Shape(std::initializer_list<int64_t> dims) : dims_(dims) {}
  // NOLINTEND(google-explicit-constructor)
  explicit Shape(abi::Shape raw) : dims_(raw.dims, raw.dims + std::max(raw.rank, 0)), has_rank_(raw.rank >= 0) {}
  static Shape unknown() { return Shape(abi::Shape{-1, nullptr}); }

  bool has_rank() const { return has_rank_; }
  int rank() const { return has_rank_ ? static_cast<int>(dims_.size()) : -1; }
  const std::vector<int64_t>& dims() const { return dims_; }
  // Negative axes count from the end. Every extent of a shape without rank is kUnknown.
  int64_t operator[](int64_t axis) const {
    if (has_rank_ && (axis < -rank() || axis >= rank())) {
      invalid("a shape of ", rank(), " dimensions has no axis ", axis, ".");
    }
    return has_rank_ ? dims_[axis < 0 ? axis + rank() : axis] : kUnknown;
  }
  bool is_full() const { return has_rank_ && std::count(dims_.begin(), dims_.end(), kUnknown) == 0; }
  // The number of elements, or kUnknown.
  int64_t size() const {
    int64_t product = 1;
    for (const int64_t extent : dims_) {
      if (__builtin_mul_overflow(product, extent, &product)) {
        invalid("a shape has more elements than an int64 can count.");
      }
    }
    return is_full() ? product : kUnknown;
  }

  abi::Shape raw() const { return {rank(), dims_.data()}; }

 private:
  std::vector<int64_t> dims_;
  bool has_rank_ = true;
};

inline std::ostream& operator<<(std::ostream& out, const Shape& shape) {
  if (!shape.has_rank()) {
    return out << "<unknown>";
  }
  out << "[";
  for (int axis = 0; axis < shape.rank(); ++axis) {
    out << (axis > 0 ? ", " : "") << (shape[axis] == kUnknown ? "?" : detail::text(shape[axis]));
  }
  return out << "]";
}

// An input of a kernel, in row-major order. It is valid until the kernel returns.
class Tensor {
 public:
  explicit Tensor(const abi::Tensor& raw) : raw_(raw), shape_(raw.shape), size_(shape_.size()) {}

  const Shape& shape() const { return shape_; }
  int64_t size() const { return size_; }
  template <class Element>
  bool holds() const {
    return raw_.dtype == dtype_of<Element>();
  }
  template <class Number>
  const Number* data() const {
    static_assert(!std::is_same<Number, std::string>::value, "Read strings with string_at.");
    detail::require_dtype(raw_.dtype, dtype_of<Number>());
    return static_cast<const Number*>(raw_.data);
  }
  std::string string_at(int64_t offset) const {
    detail::require_dtype(raw_.dtype, dtype_of<std::string>());
    const abi::Text& element = static_cast<const abi::Text*>(raw_.data)[offset];
    return {element.data, element.data + element.size};
  }

 private:
  abi::Tensor raw_;
  Shape shape_;
  int64_t size_;
};

// One that a context gives is valid until the rule or kernel returns. Reading one as another kind is an error.
class Attribute {
 public:
  // NOLINTBEGIN(google-explicit-constructor): attributes are written as {"name", value}.
  Attribute(int value) : Attribute(static_cast<int64_t>(value)) {}
  Attribute(int64_t value) { own(abi::kInt, 1)->integer = value; }
  Attribute(double value) { own(abi::kFloat, 1)->real = value; }
  Attribute(bool value) { own(abi::kBool, 1)->integer = value ? 1 : 0; }
  Attribute(const char* value) : Attribute(std::string(value)) {}
  Attribute(const std::string& value) : text_(std::make_shared<std::string>(value)) {
    own(abi::kString, 1)->text = {text_->data(), static_cast<int64_t>(value.size())};
  }
  Attribute(const std::vector<int64_t>& values) {
    abi::AttrItem* item = own(abi::kInt, values.size());
    for (const int64_t value : values) {
      (item++)->integer = value;
    }
    raw_.is_list = true;
  }
  // NOLINTEND(google-explicit-constructor)
  explicit Attribute(const abi::Attr& raw) : raw_(raw) {}

  int64_t as_int() const { return item(abi::kInt).integer; }
  float as_float() const { return static_cast<float>(item(abi::kFloat).real); }
  bool as_bool() const { return item(abi::kBool).integer != 0; }
  int as_dtype() const { return static_cast<int>(item(abi::kType).integer); }  // Compare with dtype_of<float>().
  Shape as_shape() const { return Shape(item(abi::kShape).tensor.shape); }
  Tensor as_tensor() const { return Tensor(item(abi::kTensor).tensor); }
  std::string as_string() const {
    const abi::Text& held = item(abi::kString).text;
    return {held.data, held.data + held.size};
  }
  // Of a list. They are valid as long as it is.
  std::vector<Attribute> items() const {
    if (!raw_.is_list) {
      invalid("the attribute '", raw_.name, "' is not a list.");
    }
    std::vector<Attribute> all;
    all.reserve(raw_.size);
    for (int64_t i = 0; i < raw_.size; ++i) {
      all.emplace_back(abi::Attr{raw_.name, raw_.kind, false, 1, raw_.items + i});
    }
    return all;
  }

  const abi::Attr& raw() const { return raw_; }

 private:
  const abi::AttrItem& item(abi::AttrKind kind) const {
    if (raw_.is_list || raw_.kind != kind) {
      invalid("the attribute '", raw_.name, "' is read as another kind than the op declares.");
    }
    return raw_.items[0];
  }

  abi::AttrItem* own(abi::AttrKind kind, size_t size) {
    items_ = std::make_shared<std::vector<abi::AttrItem>>(size);
    raw_ = {"", kind, false, static_cast<int64_t>(size), items_->data()};
    return items_->data();
  }

  abi::Attr raw_;
  std::shared_ptr<std::vector<abi::AttrItem>> items_;
  std::shared_ptr<std::string> text_;
};

}  // namespace op
}  // namespace graphmill
