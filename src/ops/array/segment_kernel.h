// Reduces runs of rows on the host, for ops whose number of segments only their data tells.
#pragma once

#include "base/tensor.h"

namespace graphmill::ops {

enum class SegmentReduction { kSum, kMean, kSqrtN, kProduct, kMin, kMax };

// Row `rows[i]` of data goes into segment `ids[i]`. The caller has checked that both are in range, and the ids sorted.
// An empty segment is 0, or 1 for a product.
Tensor reduce_segments(SegmentReduction reduction, const Tensor& data, const Dims& rows, const Dims& ids,
                       int64_t segment_count);

}  // namespace graphmill::ops
