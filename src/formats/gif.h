// GIF files, through giflib.
#pragma once

#include <string_view>

#include "base/tensor.h"

namespace graphmill::formats {

// uint8 [frames, height, width, 3]. Each frame is the whole picture as it shows at that moment.
Tensor decode_gif(std::string_view file);

}  // namespace graphmill::formats
