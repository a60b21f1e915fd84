#pragma once

#include "ops/dataset/dataset_rules.h"

namespace graphmill::ops {

// Stacks the elements of `input` by the op's batch_size and drop_remainder.
Recipe batches_of(const Dataset& input, const Arguments& a);

}  // namespace graphmill::ops
