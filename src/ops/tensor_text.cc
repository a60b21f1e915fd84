#include "ops/tensor_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.h"

namespace graphmill::ops {
namespace {

// The digits that are always meaningful if they identify the number, or else as many as any number needs.
template <class Float>
std::string float_text(Float value) {
  if (std::isnan(value)) {
    return "nan";
  }
  std::array<char, 32> buffer{};
  auto write = [&](int digits) {
    return std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::general, digits).ptr;
  };
  char* end = write(std::numeric_limits<Float>::digits10);
  Float parsed = 0;
  std::from_chars(buffer.data(), end, parsed);
  return {buffer.data(), parsed == value ? end : write(std::numeric_limits<Float>::max_digits10)};
}

// As in a C string literal.
std::string escaped(std::string_view bytes) {
  constexpr std::string_view kSpecial = "\n\r\t\"'\\";
  constexpr std::string_view kLetters = "nrt\"'\\";
  std::string out;
  for (char byte : bytes) {
    auto code = static_cast<unsigned char>(byte);
    if (size_t special = kSpecial.find(byte); special != std::string_view::npos) {
      out += {'\\', kLetters[special]};
    } else if (code < ' ' || code > '~') {
      out += text("\\", code / 64, code / 8 % 8, code % 8);
    } else {
      out += byte;
    }
  }
  return out;
}

std::string element_text(const Tensor& tensor, int64_t offset, std::string_view quote) {
  if (tensor.dtype() == DType::kString) {
    return text(quote, escaped(tensor.string_at(offset)), quote);
  }
  if (tensor.dtype() == DType::kFloat64) {
    return float_text(tensor.double_at(offset));
  }
  if (is_floating(tensor.dtype())) {
    return float_text(static_cast<float>(tensor.double_at(offset)));
  }
  return tensor.format_element(offset);
}

// Appends the elements in [begin, end) that come before `shown`. They make up one block of `axis` and those after it.
void append_leading(std::string& out, const Tensor& tensor, int axis, int64_t begin, int64_t end, int64_t shown) {
  bool is_row = axis + 1 >= tensor.rank();
  int64_t step = is_row ? 1 : (end - begin) / tensor.dims()[axis];
  out += '[';
  for (int64_t offset = begin; offset < std::min(end, shown); offset += step) {
    if (is_row) {
      out += text(offset == begin ? "" : " ", element_text(tensor, offset, ""));
    } else {
      append_leading(out, tensor, axis + 1, offset, offset + step, shown);
    }
  }
  out += shown < end && (is_row || axis == 0) ? "...]" : "]";
}

// Appends one of the blocks that the axes before `axis` enumerate.
void append_edges(std::string& out, const Tensor& tensor, int axis, int64_t block, int64_t limit) {
  if (axis == tensor.rank()) {
    out += element_text(tensor, block, "\"");
    return;
  }
  int inner_axes = tensor.rank() - axis - 1;
  std::string separator = inner_axes == 0 ? " " : std::string(inner_axes, '\n') + std::string(axis + 1, ' ');
  int64_t extent = tensor.dims()[axis];
  auto append_entries = [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) {
      out += i == 0 ? "" : separator;
      append_edges(out, tensor, axis + 1, block * extent + i, limit);
    }
  };
  out += '[';
  if (limit < 0 || extent - limit <= limit) {
    append_entries(0, extent);
  } else {
    append_entries(0, limit);
    out += separator + "...";
    append_entries(extent - limit, extent);
  }
  out += ']';
}

}  // namespace

std::string leading_elements(const Tensor& tensor, int64_t limit) {
  if (tensor.size() == 0) {
    return "[]";
  }
  std::string out;
  append_leading(out, tensor, 0, 0, tensor.size(), limit < 0 ? tensor.size() : limit);
  return out;
}

std::string edge_elements(const Tensor& tensor, int64_t limit) {
  std::string out;
  append_edges(out, tensor, 0, 0, limit);
  return out;
}

}  // namespace graphmill::ops
