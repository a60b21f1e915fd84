#include "api/access.h"

namespace graphmill::v1 {
namespace {

class CallerTrace : public SourceTrace {
 public:
  explicit CallerTrace(Line line) : line_(line) {}

  std::vector<SourceFrame> frames() const override {
    return {{.file = line_.file_name(), .line = static_cast<int>(line_.line()), .function = line_.function_name()}};
  }

 private:
  Line line_;
};

ErrorCode public_code(engine::ErrorCode code) {
  switch (code) {
    case engine::ErrorCode::kValueError:
    case engine::ErrorCode::kTypeError: return ErrorCode::kInvalidArgument;
    case engine::ErrorCode::kLookupError: return ErrorCode::kNotFound;
    case engine::ErrorCode::kRuntimeError: return ErrorCode::kFailedPrecondition;
    default: return static_cast<ErrorCode>(code);
  }
}

}  // namespace

Outputs unwrap(const std::vector<Value>& values) {
  Outputs outputs;
  for (const Value& value : values) {
    outputs.push_back(unwrap(value));
  }
  return outputs;
}

Error public_error(const engine::Error& error) {
  // The engine's advice is written in Python.
  return {public_code(error.code), error.message.substr(0, error.message.find("\nFix: "))};
}

BuildScope scope_at(Line line) { return {.trace = std::make_shared<CallerTrace>(line)}; }

}  // namespace graphmill::v1
