// Reads and writes single elements of a Tensor whatever their dtype.
#include <cmath>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/half.h"
#include "base/tensor.h"

namespace graphmill {
namespace {

// Calls `action` with a reference to the element, or to its real part. 16-bit floats are not handled.
template <class Action>
auto with_element(const Tensor& tensor, int64_t offset, Action action) {
  void* data = tensor.data();
  switch (storage_dtype(tensor.dtype())) {
    case DType::kFloat32: return action(static_cast<float*>(data)[offset]);
    case DType::kFloat64: return action(static_cast<double*>(data)[offset]);
    case DType::kComplex64: return action(static_cast<float*>(data)[2 * offset]);
    case DType::kComplex128: return action(static_cast<double*>(data)[2 * offset]);
    case DType::kInt8: return action(static_cast<int8_t*>(data)[offset]);
    case DType::kInt16: return action(static_cast<int16_t*>(data)[offset]);
    case DType::kInt32: return action(static_cast<int32_t*>(data)[offset]);
    case DType::kInt64: return action(static_cast<int64_t*>(data)[offset]);
    case DType::kUInt8: return action(static_cast<uint8_t*>(data)[offset]);
    case DType::kUInt16: return action(static_cast<uint16_t*>(data)[offset]);
    case DType::kUInt32: return action(static_cast<uint32_t*>(data)[offset]);
    case DType::kUInt64: return action(static_cast<uint64_t*>(data)[offset]);
    case DType::kBool: return action(static_cast<bool*>(data)[offset]);
    default: invalid("a tensor of ", tensor.dtype(), " does not hold numbers.");
  }
}

// C++ leaves a float that an integer cannot hold undefined. Here it takes the nearest end, and NaN the lower.
template <class To, class From>
To converted(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
    using Range = std::numeric_limits<To>;
    if (value >= static_cast<From>(Range::max())) {
      return Range::max();
    }
    if (Range::is_signed || value >= 0) {
      return value > static_cast<From>(Range::min()) ? static_cast<To>(value) : Range::min();
    }
    return static_cast<To>(converted<int64_t>(value));  // So that adding -1 to an unsigned number subtracts 1.
  } else {
    return static_cast<To>(value);
  }
}

template <class Number>
Number read(const Tensor& tensor, int64_t offset) {
  if (tensor.dtype() == DType::kFloat16) {
    return converted<Number>(float16_to_float(tensor.elements<uint16_t>()[offset]));
  }
  if (tensor.dtype() == DType::kBFloat16) {
    return converted<Number>(bfloat16_to_float(tensor.elements<uint16_t>()[offset]));
  }
  return with_element(tensor, offset, [](auto element) { return converted<Number>(element); });
}

template <class Number>
void write(const Tensor& tensor, int64_t offset, Number value) {
  if (tensor.dtype() == DType::kFloat16) {
    tensor.elements<uint16_t>()[offset] = float_to_float16(static_cast<float>(value));
  } else if (tensor.dtype() == DType::kBFloat16) {
    tensor.elements<uint16_t>()[offset] = float_to_bfloat16(static_cast<float>(value));
  } else {
    with_element(tensor, offset, [value]<class Element>(Element& element) { element = converted<Element>(value); });
  }
}

template <class Number>
Tensor filled(DType dtype, Dims dims, std::span<const Number> values) {
  Tensor tensor = Tensor::zeros(dtype, std::move(dims));
  expect(std::cmp_equal(tensor.size(), values.size()), "a tensor gets one value per element");
  for (int64_t i = 0; i < tensor.size(); ++i) {
    write(tensor, i, values[i]);
  }
  return tensor;
}

}  // namespace

Tensor Tensor::scalar(DType dtype, double value) {
  if (is_boxed(dtype) && value == 0) {
    return zeros(dtype, {});
  }
  return filled<double>(dtype, {}, {&value, 1});
}

Tensor Tensor::of_doubles(DType dtype, Dims dims, const std::vector<double>& values) {
  return filled<double>(dtype, std::move(dims), values);
}

Tensor Tensor::of_ints(DType dtype, Dims dims, const std::vector<int64_t>& values) {
  return filled<int64_t>(dtype, std::move(dims), values);
}

double Tensor::double_at(int64_t offset) const { return read<double>(*this, offset); }

int64_t Tensor::int_at(int64_t offset) const { return read<int64_t>(*this, offset); }

std::vector<int64_t> Tensor::to_ints() const {
  std::vector<int64_t> values(size());
  for (int64_t i = 0; i < size(); ++i) {
    values[i] = int_at(i);
  }
  return values;
}

std::string Tensor::format_element(int64_t offset) const {
  if (dtype() == DType::kString) {
    return std::string(string_at(offset));
  }
  if (is_boxed(dtype())) {
    return text("<", dtype(), ">");
  }
  if (is_complex(dtype())) {
    Tensor parts = borrowing(real_dtype(dtype()), {2 * size()}, data());
    return text("(", parts.double_at(2 * offset), ",", parts.double_at(2 * offset + 1), ")");
  }
  if (dtype() == DType::kUInt64) {
    return text(elements<uint64_t>()[offset]);
  }
  return is_floating(dtype()) ? text(double_at(offset)) : text(int_at(offset));
}

}  // namespace graphmill
