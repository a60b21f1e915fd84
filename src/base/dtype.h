// Element types, numbered as in TensorFlow's DataType so that they go on the wire unchanged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace graphmill {

enum class DType : int {
  kInvalid = 0,
  kFloat32 = 1,
  kFloat64 = 2,
  kInt32 = 3,
  kUInt8 = 4,
  kInt16 = 5,
  kInt8 = 6,
  kString = 7,
  kComplex64 = 8,
  kInt64 = 9,
  kBool = 10,
  kQInt8 = 11,
  kQUInt8 = 12,
  kQInt32 = 13,
  kBFloat16 = 14,
  kQInt16 = 15,
  kQUInt16 = 16,
  kUInt16 = 17,
  kComplex128 = 18,
  kFloat16 = 19,
  kResource = 20,
  kVariant = 21,
  kUInt32 = 22,
  kUInt64 = 23,
};

std::string_view dtype_name(DType dtype);
std::optional<DType> dtype_from_name(std::string_view name);
size_t dtype_size(DType dtype);

bool is_floating(DType dtype);
bool is_complex(DType dtype);
bool is_inexact(DType dtype);  // Floating or complex.
bool is_integer(DType dtype);
bool is_index(DType dtype);  // int32 or int64.
bool is_unsigned(DType dtype);
// Integers that stand for reals in a range that is given beside them. They can be moved, but have no arithmetic.
bool is_quantized(DType dtype);
// Strings, resources and variants: each element is a pointer to a Box.
bool is_boxed(DType dtype);

// The type of a complex number's parts; any other type is its own.
DType real_dtype(DType dtype);
// The integer type with a quantized type's bits; any other type is its own.
DType storage_dtype(DType dtype);

void append_text(std::string& out, DType dtype);

}  // namespace graphmill
