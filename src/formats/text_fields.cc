#include "formats/text_fields.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include <algorithm>

#include "base/error.h"

namespace graphmill::formats {
namespace {

constexpr size_t kLongestQuotation = 60;

bool is_number(std::string_view field) {
  double ignored = 0;
  return absl::SimpleAtod({field.data(), field.size()}, &ignored);
}

std::string_view advice_for(std::string_view field) {
  if (is_number(field)) {
    return field.find_first_of(".eEnN") == std::string_view::npos ? ": it is out of range" : "; read it as a float";
  }
  std::string with_points(field);
  std::replace(with_points.begin(), with_points.end(), ',', '.');
  if (is_number(with_points)) {
    return "; write numbers with a decimal point and no thousands separator";
  }
  return field.starts_with(kByteOrderMark) ? ": it starts with a byte-order mark" : "";
}

}  // namespace

std::string_view stripped(std::string_view field) {
  field.remove_prefix(std::min(field.find_first_not_of(kWhitespace), field.size()));
  return field.substr(0, field.find_last_not_of(kWhitespace) + 1);
}

std::string quotation(std::string_view bytes) {
  size_t shown = std::min(bytes.size(), kLongestQuotation);
  return text("'", absl::CHexEscape(std::string(bytes.substr(0, shown))), shown < bytes.size() ? "'..." : "'");
}

bool store_field(std::string_view field, const Tensor& tensor, int64_t offset) {
  absl::string_view digits(field.data(), field.size());
  switch (tensor.dtype()) {
    case DType::kString: tensor.set_string(offset, std::string(field)); return true;
    case DType::kInt32: return absl::SimpleAtoi(digits, &tensor.elements<int32_t>()[offset]);
    case DType::kInt64: return absl::SimpleAtoi(digits, &tensor.elements<int64_t>()[offset]);
    case DType::kFloat32: return absl::SimpleAtof(digits, &tensor.elements<float>()[offset]);
    case DType::kFloat64: return absl::SimpleAtod(digits, &tensor.elements<double>()[offset]);
    default: invalid("text can be read as string, int32, int64, float32 or float64, but not as ", tensor.dtype(), ".");
  }
}

std::string describe_bad_number(std::string_view field, DType dtype) {
  return text(quotation(field), ", which is not ", is_integer(dtype) ? "an " : "a ", dtype, advice_for(field), ".");
}

}  // namespace graphmill::formats
