// Arrays that hold numbers or strings: what a run is fed, and what it returns.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace graphmill::v1 {

// The numbers are TensorFlow's. A loaded graph may have tensors of its other dtypes too.
enum class DType : int {
  kFloat32 = 1,
  kFloat64 = 2,
  kInt32 = 3,
  kUInt8 = 4,
  kInt16 = 5,
  kInt8 = 6,
  kString = 7,
  kInt64 = 9,
  kBool = 10,
};

// The dtype of a C++ type. A type that has none does not compile.
template <class Element>
inline constexpr DType kDTypeOf = Element::has_no_dtype;
template <>
inline constexpr DType kDTypeOf<float> = DType::kFloat32;
template <>
inline constexpr DType kDTypeOf<double> = DType::kFloat64;
template <>
inline constexpr DType kDTypeOf<int32_t> = DType::kInt32;
template <>
inline constexpr DType kDTypeOf<uint8_t> = DType::kUInt8;
template <>
inline constexpr DType kDTypeOf<int16_t> = DType::kInt16;
template <>
inline constexpr DType kDTypeOf<int8_t> = DType::kInt8;
template <>
inline constexpr DType kDTypeOf<int64_t> = DType::kInt64;
template <>
inline constexpr DType kDTypeOf<bool> = DType::kBool;

// An extent for each axis. In a graph, one that only a run can tell is kUnknown.
using Shape = std::vector<int64_t>;
inline constexpr int64_t kUnknown = -1;

// Its elements lie in row-major order. Copies share them.
class Tensor {
 public:
  Tensor() = default;  // No tensor yet. Using it throws.

  static Tensor zeros(DType dtype, const Shape& shape);
  // Each copies the elements, of which there must be as many as the shape has.
  template <class Element>
  static Tensor of(const Shape& shape, const std::vector<Element>& elements) {
    Tensor tensor = with_size(kDTypeOf<Element>, shape, elements.size());
    std::copy(elements.begin(), elements.end(), tensor.elements<Element>().begin());
    return tensor;
  }
  static Tensor of_strings(const Shape& shape, const std::vector<std::string>& elements);

  DType dtype() const;
  const Shape& shape() const;
  int64_t size() const;  // How many elements it has.

  // The elements, to read or write while any copy of the tensor lives. Element must match the dtype.
  template <class Element>
  std::span<Element> elements() const {
    return {static_cast<Element*>(data(kDTypeOf<Element>)), static_cast<size_t>(size())};
  }
  std::vector<std::string> strings() const;
  // The only element, of any real dtype.
  double item() const;

 private:
  static Tensor with_size(DType dtype, const Shape& shape, size_t size);
  void* data(DType wanted) const;

  friend struct Access;
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace graphmill::v1
