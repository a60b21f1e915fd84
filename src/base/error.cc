#include "base/error.h"

#include <utility>

namespace graphmill {

Error::Error(ErrorCode code, std::string message, int origin)
    : code(code), message(std::move(message)), origin(origin) {}

void throw_error(ErrorCode code, std::string message) { throw Error(code, std::move(message)); }

void expect(bool condition, const char* invariant) {
  if (!condition) {
    fail(ErrorCode::kInternal, "graphmill broke its own rule that ", invariant, ". Please report this.");
  }
}

}  // namespace graphmill
