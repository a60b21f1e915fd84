// PNG files, through libpng.
#pragma once

#include <string>
#include <string_view>

#include "base/tensor.h"

namespace graphmill::formats {

// `channels` is 1 to 4, or 0 for the file's own. `dtype` is uint8 or uint16.
Tensor decode_png(std::string_view file, int64_t channels, DType dtype);

// The image is uint8 or uint16, of [height, width, 1 to 4]. `compression` is zlib's level, or -1 for its default.
std::string encode_png(const Tensor& image, int64_t compression = -1);

}  // namespace graphmill::formats
