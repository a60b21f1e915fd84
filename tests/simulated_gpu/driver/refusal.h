#pragma once

#include <absl/strings/str_cat.h>

#include <cstdio>
#include <stdexcept>
#include <string>

namespace simulated_gpu {

// What NVIDIA's documentation forbids. `Status` is the error type of the driver or of one of the libraries.
template <class Status>
struct Refusal : std::runtime_error {
  Refusal(Status status, const std::string& reason) : std::runtime_error(reason), status(status) {}

  Status status;
};

template <class Status, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(Status status, const Parts&... reason) {
  throw Refusal<Status>(status, absl::StrCat(reason...));
}

template <class Status, class... Parts>
void require(bool condition, Status status, const Parts&... reason) {
  if (!condition) {
    refuse(status, reason...);
  }
}

inline void report(const char* where, const std::exception& refusal) {
  std::fprintf(stderr, "simulated GPU: %s: %s\n", where, refusal.what());
}

}  // namespace simulated_gpu
