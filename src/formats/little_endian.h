// Numbers in files that put their lowest byte first, as every processor that graphmill runs on does.
#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <string_view>

namespace graphmill::formats {

static_assert(std::endian::native == std::endian::little);

// The caller has checked that the bytes are there.
template <class Number>
Number number_at(std::string_view bytes, size_t offset) {
  Number number;
  std::memcpy(&number, bytes.data() + offset, sizeof number);
  return number;
}

template <class Number>
void append_number(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace graphmill::formats
