#pragma once

#include <cuda.h>

#include <cctype>
#include <charconv>
#include <string>
#include <string_view>

#include "driver/refusal.h"

namespace simulated_gpu::ptx {

// Splits PTX into words, which include their dots, and single marks. The token after the last is empty.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { advance(); }

  std::string_view peek() const { return next_; }
  int line() const { return line_; }  // Of the token last taken.
  bool at_number() const { return next_ == "-" || (!next_.empty() && std::isdigit(next_[0]) != 0); }

  std::string_view take() {
    if (next_.empty()) {
      fail("the text ends early");
    }
    const std::string_view taken = next_;
    line_ = next_line_;
    advance();
    return taken;
  }

  bool accept(std::string_view token) {
    const bool found = next_ == token;
    if (found) {
      take();
    }
    return found;
  }

  void expect(std::string_view token) {
    if (const std::string_view found = take(); found != token) {
      fail("unexpected", found);
    }
  }

  void skip_past(std::string_view token) {
    while (take() != token) {
    }
  }

  // An integer, or the bits of a float, which are written in hexadecimal after 0f or 0d.
  uint64_t take_number() {
    const bool negative = accept("-");
    const std::string_view word = take();
    const bool hexadecimal = word.size() > 2 && word[0] == '0' && std::isalpha(word[1]) != 0;
    const char* end = word.data() + word.size() - (word.ends_with('U') ? 1 : 0);
    uint64_t value = 0;
    if (std::from_chars(word.data() + (hexadecimal ? 2 : 0), end, value, hexadecimal ? 16 : 10).ptr != end) {
      fail("unknown number", word);
    }
    return negative ? -value : value;
  }

  [[noreturn]] void fail(const char* problem, std::string_view subject = "") const {
    refuse(CUDA_ERROR_INVALID_PTX, "line ", line_, " of the PTX: ", problem, " ", std::string(subject));
  }

 private:
  static bool in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$' || c == '%' || c == '.'; }

  void advance() {
    while (!rest_.empty() && (std::isspace(static_cast<unsigned char>(rest_[0])) != 0 || rest_.starts_with("//"))) {
      next_line_ += rest_[0] == '\n' ? 1 : 0;
      rest_.remove_prefix(rest_[0] == '/' ? std::min(rest_.find('\n'), rest_.size()) : 1);
    }
    size_t length = 0;
    while (length < rest_.size() && in_word(rest_[length])) {
      ++length;
    }
    next_ = rest_.substr(0, std::max<size_t>(length, 1));
    rest_.remove_prefix(next_.size());
  }

  std::string_view rest_;
  std::string_view next_;
  int line_ = 1;
  int next_line_ = 1;
};

}  // namespace simulated_gpu::ptx
