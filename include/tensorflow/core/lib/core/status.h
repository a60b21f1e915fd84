#pragma once

#include "tensorflow/core/platform/logging.h"
#include "tensorflow/core/platform/types.h"

namespace tensorflow {
namespace error {

enum Code {
  OK = 0,
  CANCELLED = 1,
  UNKNOWN = 2,
  INVALID_ARGUMENT = 3,
  DEADLINE_EXCEEDED = 4,
  NOT_FOUND = 5,
  ALREADY_EXISTS = 6,
  PERMISSION_DENIED = 7,
  RESOURCE_EXHAUSTED = 8,
  FAILED_PRECONDITION = 9,
  ABORTED = 10,
  OUT_OF_RANGE = 11,
  UNIMPLEMENTED = 12,
  INTERNAL = 13,
  UNAVAILABLE = 14,
  DATA_LOSS = 15,
  UNAUTHENTICATED = 16,
};

}  // namespace error

class Status {
 public:
  Status() = default;
  Status(error::Code code, string message) : code_(code), message_(std::move(message)) {}
  static Status OK() { return {}; }

  bool ok() const { return code_ == error::OK; }
  error::Code code() const { return code_; }
  const string& error_message() const { return message_; }
  string ToString() const { return ok() ? "OK" : message_; }
  // The first failure stays.
  void Update(const Status& later) {
    if (ok()) {
      *this = later;
    }
  }
  void IgnoreError() const {}

  bool operator==(const Status& other) const { return code_ == other.code_ && message_ == other.message_; }
  bool operator!=(const Status& other) const { return !(*this == other); }

 private:
  error::Code code_ = error::OK;
  string message_;
};

inline std::ostream& operator<<(std::ostream& out, const Status& status) { return out << status.ToString(); }

namespace layer {

// graphmill's interface throws where TensorFlow's returns a Status. These two convert.
inline void raise_unless_ok(const Status& status) {
  if (!status.ok()) {
    throw op::Error(status.code(), status.error_message());
  }
}

template <class Work>
Status status_of(Work work) {
  try {
    work();
    return Status::OK();
  } catch (const op::Error& failure) {
    return {static_cast<error::Code>(failure.code), failure.what()};
  }
}

}  // namespace layer
}  // namespace tensorflow

#define TF_CHECK_OK(status) ::tensorflow::layer::raise_unless_ok(status)
