// Resizing, for the lowerings of other ops.
#pragma once

#include "ir/builder.h"

namespace graphmill::ops {

// The images hold floats.
ir::Value resize_bilinear(ir::Value images, int64_t rows, int64_t columns, bool aligns_corners,
                          bool has_centred_pixels);

}  // namespace graphmill::ops
