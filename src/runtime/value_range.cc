#include "runtime/value_range.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace graphmill {
namespace {

Tensor real_parts_of(const Tensor& tensor) {
  return Tensor::borrowing(real_dtype(tensor.dtype()), {tensor.size() * (is_complex(tensor.dtype()) ? 2 : 1)},
                           tensor.data());
}

template <class Bits>
bool has_full_exponent(const Tensor& reals, Bits exponent) {
  Bits found = 0;
  for (Bits bits : reals.elements<const Bits>()) {
    found |= static_cast<Bits>((bits & exponent) == exponent);
  }
  return found != 0;
}

}  // namespace

ValueRange::ValueRange(const Tensor& tensor) {
  Tensor reals = real_parts_of(tensor);
  int64_t parts = is_complex(tensor.dtype()) ? 2 : 1;
  for (int64_t i = 0; i < reals.size(); ++i) {
    double value = reals.double_at(i);
    if (std::isnan(value)) {
      first_nan = nans++ == 0 ? i / parts : first_nan;
      continue;
    }
    if (std::isinf(value) && infinities++ == 0) {
      first_infinity = i / parts;
    }
    least = std::min(least, value);
    most = std::max(most, value);
  }
}

bool is_finite(const Tensor& tensor) {
  if (!tensor || !is_inexact(tensor.dtype())) {
    return true;
  }
  Tensor reals = real_parts_of(tensor);
  switch (reals.dtype()) {
    case DType::kFloat16: return !has_full_exponent<uint16_t>(reals, 0x7C00);
    case DType::kBFloat16: return !has_full_exponent<uint16_t>(reals, 0x7F80);
    case DType::kFloat32: return !has_full_exponent<uint32_t>(reals, 0x7F80'0000);
    default: return !has_full_exponent<uint64_t>(reals, 0x7FF0'0000'0000'0000);
  }
}

std::string describe_values(const Tensor& tensor) {
  std::string type = text(tensor.dtype(), tensor.dims());
  if (tensor.size() <= 1) {
    return tensor.size() == 0 ? type + ", empty" : text(type, " = ", tensor.format_element(0));
  }
  ValueRange range(tensor);
  if (range.least > range.most) {
    return type + ", all NaN";
  }
  return text(type, " from ", range.least, " to ", range.most,
              range.nans > 0 ? text(", with ", range.nans, " NaN") : "");
}

}  // namespace graphmill
