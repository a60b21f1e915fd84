#include "formats/path.h"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <system_error>

#include "formats/model_files.h"

namespace graphmill::formats {
namespace {

bool is_scheme(std::string_view word) {
  const auto fits = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '.'; };
  return !word.empty() && std::isalpha(static_cast<unsigned char>(word[0])) != 0 && std::ranges::all_of(word, fits);
}

ErrorCode code_of(int error_number) {
  switch (error_number) {
    case ENOENT:
    case ENODEV:
    case ENXIO: return ErrorCode::kNotFound;
    case EEXIST: return ErrorCode::kAlreadyExists;
    case EACCES:
    case EPERM:
    case EROFS: return ErrorCode::kPermissionDenied;
    case EBADF:
    case EBUSY:
    case EISDIR:
    case ENOTDIR:
    case ENOTEMPTY:
    case EPIPE:
    case ETXTBSY: return ErrorCode::kFailedPrecondition;
    case EDQUOT:
    case EMFILE:
    case EMLINK:
    case ENFILE:
    case ENOMEM:
    case ENOSPC: return ErrorCode::kResourceExhausted;
    case EINVAL:
    case ENAMETOOLONG:
    case ESPIPE: return ErrorCode::kInvalidArgument;
    case EFBIG:
    case EOVERFLOW: return ErrorCode::kOutOfRange;
    case ENOSYS:
    case ENOTSUP:
    case EXDEV: return ErrorCode::kUnimplemented;
    case EAGAIN: return ErrorCode::kUnavailable;
    case ETIMEDOUT: return ErrorCode::kDeadlineExceeded;
    default: return ErrorCode::kUnknown;
  }
}

std::string without_scheme(std::string_view path) {
  if (const size_t nul = path.find('\0'); nul != std::string_view::npos) {
    invalid("A path cannot hold a NUL byte, but one follows '", path.substr(0, nul), "'");
  }
  const size_t separator = path.find("://");
  if (separator == std::string_view::npos || !is_scheme(path.substr(0, separator))) {
    return std::string(path);
  }
  const std::string_view scheme = path.substr(0, separator);
  if (scheme != "file") {
    fail(ErrorCode::kUnimplemented, "File system scheme '", scheme, "' not implemented: graphmill opens local files ",
         "only. Copy '", path, "' to this machine, or mount its file system, and give that path.");
  }
  return std::string(path.substr(separator + 3));
}

}  // namespace

std::string local_path(std::string_view path) {
  std::string local = without_scheme(path);
  require_access(local);
  return local;
}

std::string_view directory_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) {
    return {};
  }
  return path.substr(0, std::max<size_t>(slash, 1));
}

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string join_path(std::string_view directory, std::string_view name) {
  return text(directory, directory.empty() || directory.ends_with('/') ? "" : "/", name);
}

void fail_on_path(std::string_view path, int error_number) {
  fail(code_of(error_number), path, "; ", std::generic_category().message(error_number));
}

}  // namespace graphmill::formats
