// Prefix beam search: follows the likeliest label sequences, each summed over the alignments that stayed in the beam.
#pragma once

#include <vector>

#include "ops/ctc/frames.h"

namespace graphmill::ops {

struct DecodedPath {
  Dims labels;
  float score = 0;
};

// At most `count` paths, best first, scored by their log probabilities.
std::vector<DecodedPath> search_beam(const Frames& frames, int64_t example, int64_t width, int64_t count);

}  // namespace graphmill::ops
