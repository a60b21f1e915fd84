// Numbers to text and back.
#include <complex>
#include <cstdio>

#include "formats/text_fields.h"
#include "ops/strings/elements.h"

namespace graphmill::ops {
namespace {

constexpr int64_t kWidestNumber = 1 << 20;

// The printf format of one real number or integer.
std::string format_of(const KernelContext& c) {
  DType dtype = c.input(0).dtype();
  int64_t width = c.attr("width").as_int();
  int64_t precision = c.attr("precision").as_int();
  bool is_scientific = c.attr("scientific").as_bool();
  bool is_shortest = c.attr("shortest").as_bool();
  const std::string& fill = c.attr("fill").as_string();
  if (!is_inexact(dtype) && (precision >= 0 || is_scientific || is_shortest)) {
    invalid("precision, scientific and shortest are for floating and complex numbers, but the input is ", dtype, ".");
  }
  if (is_scientific && is_shortest) {
    invalid("set either scientific or shortest, not both.");
  }
  if (fill.size() > 1 || fill.find_first_not_of(" 0+-#") != std::string::npos) {
    invalid("fill must be empty or one of ' ', '0', '+', '-' and '#', but is ", formats::quotation(fill), ".");
  }
  if (std::max(width, precision) > kWidestNumber) {
    invalid("width and precision may be at most ", kWidestNumber, ", but are ", width, " and ", precision, ".");
  }
  std::string_view real_conversion = is_scientific ? "e" : (is_shortest ? "g" : "f");
  return text("%", width < 0 ? "" : text(fill, width), precision < 0 ? "" : text(".", precision),
              is_inexact(dtype) ? real_conversion : "jd");
}

template <class Number>
std::string printed(const std::string& format, Number number) {
  std::string result(std::snprintf(nullptr, 0, format.c_str(), number), '\0');
  std::snprintf(result.data(), result.size() + 1, format.c_str(), number);
  return result;
}

std::string printed_element(const std::string& format, const Tensor& numbers, int64_t i) {
  if (numbers.dtype() == DType::kBool) {
    return numbers.elements<bool>()[i] ? "true" : "false";
  }
  if (is_complex(numbers.dtype())) {
    std::complex<double> number = numbers.dtype() == DType::kComplex64
                                      ? std::complex<double>(numbers.elements<std::complex<float>>()[i])
                                      : numbers.elements<std::complex<double>>()[i];
    return text("(", printed(format, number.real()), ",", printed(format, number.imag()), ")");
  }
  return is_floating(numbers.dtype()) ? printed(format, numbers.double_at(i))
                                      : printed(format, static_cast<intmax_t>(numbers.int_at(i)));
}

Tensors as_string_kernel(KernelContext& c) {
  std::string format = format_of(c);
  Tensor result(DType::kString, c.input(0).dims());
  for (int64_t i = 0; i < result.size(); ++i) {
    result.set_string(i, printed_element(format, c.input(0), i));
  }
  return {result};
}

Tensors to_number_kernel(KernelContext& c) {
  Tensor result(c.output_dtype(0), c.input(0).dims());
  for (int64_t i = 0; i < result.size(); ++i) {
    std::string_view field = c.input(0).string_at(i);
    if (!formats::store_field(field, result, i)) {
      invalid("the string", result.rank() == 0 ? "" : text(" at ", unravel(i, result.dims())), " is ",
              formats::describe_bad_number(field, result.dtype()));
    }
  }
  return {result};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "AsString",
      .schema = "(input: T; precision: int = -1, scientific: bool = false, shortest: bool = false, width: int = -1, "
                "fill: string = '') -> (output: string) "
                "where T: int8 | int16 | int32 | int64 | complex | float32 | float64 | bool",
      .shape = one_per_element,
      .gradient = no_gradient,
      .kernel = as_string_kernel,
  });
  ops.add({
      .name = "StringToNumber",
      .schema = "(string_tensor: string) -> (output: out_type) where out_type: float32 | float64 | index = float32",
      .shape = one_per_element,
      .gradient = no_gradient,
      .kernel = to_number_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
