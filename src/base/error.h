// The one exception type of the engine. Its code chooses the class that Python raises.
#pragma once

#include <exception>
#include <memory>
#include <string>

#include "base/text.h"

namespace graphmill {

enum class ErrorCode {
  // tf.errors, with TensorFlow's numbers.
  kCancelled = 1,
  kUnknown = 2,
  kInvalidArgument = 3,
  kDeadlineExceeded = 4,
  kNotFound = 5,
  kAlreadyExists = 6,
  kPermissionDenied = 7,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kAborted = 10,
  kOutOfRange = 11,
  kUnimplemented = 12,
  kInternal = 13,
  kUnavailable = 14,
  kDataLoss = 15,
  kUnauthenticated = 16,
  // Mistakes that TensorFlow reports with Python's own classes.
  kValueError = 100,
  kTypeError = 101,
  kLookupError = 102,
  kRuntimeError = 103,
};

inline constexpr int kNoOrigin = -1;

class Error : public std::exception {
 public:
  Error(ErrorCode code, std::string message, int origin = kNoOrigin);
  const char* what() const noexcept override { return message.c_str(); }

  ErrorCode code;
  std::string message;
  int origin;                   // The id of the graph node at fault, once some layer knows it.
  bool is_explained = false;    // Whether the message already names that node and its inputs.
  std::shared_ptr<void> cause;  // The front end's own exception, if one of its callbacks failed.
};

[[noreturn]] void throw_error(ErrorCode code, std::string message);

template <class... Pieces>
[[noreturn]] void fail(ErrorCode code, const Pieces&... pieces) {
  throw_error(code, text(pieces...));
}

// States the broken rule and the actual values. The op, its inputs and the user's line are added further up.
template <class... Pieces>
[[noreturn]] void invalid(const Pieces&... pieces) {
  throw_error(ErrorCode::kInvalidArgument, text(pieces...));
}

// Guards the engine's own invariants: a failure is our bug, never the user's.
void expect(bool condition, const char* invariant);

}  // namespace graphmill
