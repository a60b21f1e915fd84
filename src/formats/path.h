// Paths as users write them, and the errors that name them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"

namespace graphmill::formats {

// What to hand to the system: `path` without a leading file://. Refuses other schemes, such as gs://, and NUL bytes.
std::string local_path(std::string_view path);

std::string_view directory_of(std::string_view path);  // Empty for a bare name.
std::string_view name_of(std::string_view path);
std::string join_path(std::string_view directory, std::string_view name);

// Raises the class that TensorFlow gives this errno: "PATH; No such file or directory".
[[noreturn]] void fail_on_path(std::string_view path, int error_number);

// Raises DataLoss for a file that is cut short or damaged.
template <class... Pieces>
[[noreturn]] void fail_in_file(std::string_view path, uint64_t offset, const Pieces&... pieces) {
  fail(ErrorCode::kDataLoss, pieces..., " (in '", path, "' at offset ", offset, ")");
}

}  // namespace graphmill::formats
