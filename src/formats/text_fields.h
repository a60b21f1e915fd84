// Pieces of users' text: as numbers, and as quotations in messages.
#pragma once

#include <string>
#include <string_view>

#include "base/tensor.h"

namespace graphmill::formats {

inline constexpr std::string_view kWhitespace = " \t\n\v\f\r";
inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

std::string_view stripped(std::string_view field);

// In quotes, with control characters and bytes beyond ASCII escaped, and cut short if it is long.
std::string quotation(std::string_view bytes);

// Sets an element of a string, int32, int64, float32 or float64 tensor. Whitespace may surround a number. Returns false
// if the field is not a number of that type.
bool store_field(std::string_view field, const Tensor& tensor, int64_t offset);
// Why store_field has refused, as in "'1.5', which is not an int32; ...".
std::string describe_bad_number(std::string_view field, DType dtype);

}  // namespace graphmill::formats
