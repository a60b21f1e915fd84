// Builds the nodes that save and restore, in the current `Building` and with TensorFlow's names.
#pragma once

#include <span>
#include <string>

#include "base/function_ref.h"
#include "graph/node.h"

namespace graphmill::train {

enum class CheckpointFormat { kV1 = 1, kV2 = 2 };

// One tensor of a checkpoint.
struct SaveSpec {
  std::string key;
  std::string slice;  // As in "5 2 0,3:-", or empty for a whole tensor.
  DType dtype;
  Output value;  // Needed only to save.
};

// The tensor through which a run is told the checkpoint's prefix.
Output prefix_input(const std::string& default_prefix);

const Node& write_tensors(Output prefix, std::span<const SaveSpec> specs, CheckpointFormat format);
// These two return a tensor that saves when it is fetched, and gives the path to restore from.
Output after_writing(Output prefix, const Node& write);
Output write_in_shards(Output prefix, int shard_count, CheckpointFormat format,
                       FunctionRef<const Node&(Output prefix, int shard)> write);

// One node reads them all, so a failure comes before any assignment.
Outputs read_tensors(Output prefix, std::span<const SaveSpec> specs, std::string_view name = {});
// The variable is a reference or a handle. With `reshapes`, the value need only have as many elements.
const Node& assign_restored(Output variable, Output value, bool reshapes);

}  // namespace graphmill::train
