#pragma once

#include "tensorflow/core/lib/core/status.h"
#include "tensorflow/core/lib/strings/strcat.h"

#define GRAPHMILL_ERROR_FUNCTIONS(Name, CODE)         \
  template <class... Pieces>                          \
  Status Name(const Pieces&... pieces) {              \
    return {error::CODE, strings::StrCat(pieces...)}; \
  }                                                   \
  inline bool Is##Name(const Status& status) { return status.code() == error::CODE; }

namespace tensorflow {
namespace errors {

GRAPHMILL_ERROR_FUNCTIONS(Cancelled, CANCELLED)
GRAPHMILL_ERROR_FUNCTIONS(Unknown, UNKNOWN)
GRAPHMILL_ERROR_FUNCTIONS(InvalidArgument, INVALID_ARGUMENT)
GRAPHMILL_ERROR_FUNCTIONS(DeadlineExceeded, DEADLINE_EXCEEDED)
GRAPHMILL_ERROR_FUNCTIONS(NotFound, NOT_FOUND)
GRAPHMILL_ERROR_FUNCTIONS(AlreadyExists, ALREADY_EXISTS)
GRAPHMILL_ERROR_FUNCTIONS(PermissionDenied, PERMISSION_DENIED)
GRAPHMILL_ERROR_FUNCTIONS(ResourceExhausted, RESOURCE_EXHAUSTED)
GRAPHMILL_ERROR_FUNCTIONS(FailedPrecondition, FAILED_PRECONDITION)
GRAPHMILL_ERROR_FUNCTIONS(Aborted, ABORTED)
GRAPHMILL_ERROR_FUNCTIONS(OutOfRange, OUT_OF_RANGE)
GRAPHMILL_ERROR_FUNCTIONS(Unimplemented, UNIMPLEMENTED)
GRAPHMILL_ERROR_FUNCTIONS(Internal, INTERNAL)
GRAPHMILL_ERROR_FUNCTIONS(Unavailable, UNAVAILABLE)
GRAPHMILL_ERROR_FUNCTIONS(DataLoss, DATA_LOSS)
GRAPHMILL_ERROR_FUNCTIONS(Unauthenticated, UNAUTHENTICATED)

}  // namespace errors
}  // namespace tensorflow

#undef GRAPHMILL_ERROR_FUNCTIONS

#define TF_RETURN_IF_ERROR(...)                            \
  do {                                                     \
    ::tensorflow::Status graphmill_status = (__VA_ARGS__); \
    if (!graphmill_status.ok()) {                          \
      return graphmill_status;                             \
    }                                                      \
  } while (false)
