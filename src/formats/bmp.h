// Uncompressed BMP files.
#pragma once

#include <string_view>

#include "base/tensor.h"

namespace graphmill::formats {

// `channels` is 1, 3 or 4, or 0 for the file's own. The one channel of a file with a palette holds its indices.
Tensor decode_bmp(std::string_view file, int64_t channels);

}  // namespace graphmill::formats
