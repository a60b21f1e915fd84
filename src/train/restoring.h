// Compares a checkpoint with what a restore op will ask of it, before any variable changes.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "graph/node.h"

namespace graphmill::train {

// The feeds with which to run `restore`, which takes its prefix from `prefix_input`. For a checkpoint of
// tf.train.Checkpoint they also turn variables' names into its keys. Raises NotFound or InvalidArgument with every
// variable that does not fit, and ValueError if the folder has no such checkpoint. For a confined session it
// reads only within the model's folder, and leaves a killed save as it is.
std::vector<std::pair<Output, Tensor>> restore_feeds(const Node& restore, Output prefix_input,
                                                     const std::string& prefix, bool is_confined = false);

}  // namespace graphmill::train
