// LOG and CHECK. Where TensorFlow would end the process, they fail the run with an InternalError.
#pragma once

#include <iostream>

#include "graphmill/custom_op.h"
#include "tensorflow/core/platform/macros.h"

namespace tensorflow {
namespace layer {

namespace op = ::graphmill::op;

// A log statement is `Sink() & LogLine(...) << pieces`, so the sink sees the line once it is complete.
class LogLine {
 public:
  LogLine(const char* file, int line) { text_ << file << ":" << line << "] "; }

  template <class Piece>
  LogLine& operator<<(const Piece& piece) {
    text_ << piece;
    return *this;
  }
  LogLine& operator<<(std::ostream& (*manipulator)(std::ostream&)) {
    text_ << manipulator;
    return *this;
  }
  std::string text() const { return text_.str(); }

 private:
  std::ostringstream text_;
};

template <char kSeverity>
struct Printer {
  void operator&(const LogLine& line) const { std::cerr << op::detail::text(kSeverity, " ", line.text(), "\n"); }
};

using SinkINFO = Printer<'I'>;
using SinkWARNING = Printer<'W'>;
using SinkERROR = Printer<'E'>;

struct SinkFATAL {
  [[noreturn]] void operator&(const LogLine& line) const {
    const int internal = 13;
    throw op::Error(internal, line.text());
  }
};

}  // namespace layer
}  // namespace tensorflow

// NOLINTBEGIN(bugprone-macro-parentheses): the caller goes on with <<.
#define LOG(severity) ::tensorflow::layer::Sink##severity() & ::tensorflow::layer::LogLine(__FILE__, __LINE__)
#define VLOG(level) true ? static_cast<void>(level) : LOG(INFO)
#define CHECK(condition) (condition) ? static_cast<void>(0) : LOG(FATAL) << "Check failed: " #condition " "
// NOLINTEND(bugprone-macro-parentheses)

#define CHECK_EQ(a, b) CHECK((a) == (b))
#define CHECK_NE(a, b) CHECK((a) != (b))
#define CHECK_LT(a, b) CHECK((a) < (b))
#define CHECK_LE(a, b) CHECK((a) <= (b))
#define CHECK_GT(a, b) CHECK((a) > (b))
#define CHECK_GE(a, b) CHECK((a) >= (b))

#ifdef NDEBUG
#define DCHECK(condition) CHECK(true || (condition))
#else
#define DCHECK(condition) CHECK(condition)
#endif
#define DCHECK_EQ(a, b) DCHECK((a) == (b))
#define DCHECK_NE(a, b) DCHECK((a) != (b))
#define DCHECK_LT(a, b) DCHECK((a) < (b))
#define DCHECK_LE(a, b) DCHECK((a) <= (b))
#define DCHECK_GT(a, b) DCHECK((a) > (b))
#define DCHECK_GE(a, b) DCHECK((a) >= (b))
