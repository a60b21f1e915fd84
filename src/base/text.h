// Joins values into a message. A type joins in by overloading append_text beside its definition.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace graphmill {

void append_text(std::string& out, std::string_view piece);
void append_text(std::string& out, const std::string& piece);
void append_text(std::string& out, const char* piece);
void append_text(std::string& out, double number);
void append_text(std::string& out, const std::vector<int64_t>& numbers);

template <std::integral Integer>
void append_text(std::string& out, Integer number) {
  out += std::to_string(number);
}

template <class... Pieces>
std::string text(const Pieces&... pieces) {
  std::string out;
  (append_text(out, pieces), ...);
  return out;
}

}  // namespace graphmill
