#include "base/text.h"

#include <absl/strings/str_join.h>

#include <array>
#include <charconv>

namespace graphmill {

void append_text(std::string& out, std::string_view piece) { out += piece; }
void append_text(std::string& out, const std::string& piece) { out += piece; }
void append_text(std::string& out, const char* piece) { out += piece; }

void append_text(std::string& out, double number) {
  constexpr int kDigits = 7;
  std::array<char, 32> buffer{};
  auto result = std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::general, kDigits);
  out.append(buffer.data(), result.ptr);
}

void append_text(std::string& out, const std::vector<int64_t>& numbers) {
  out += text("[", absl::StrJoin(numbers, ", "), "]");
}

}  // namespace graphmill
