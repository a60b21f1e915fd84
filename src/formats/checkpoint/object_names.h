// A checkpoint of tf.train.Checkpoint has keys that follow its objects, and notes each variable's name beside them.
#pragma once

#include "formats/checkpoint/reader.h"

namespace graphmill::formats {

// Empty for any other checkpoint.
std::map<std::string, std::string> keys_by_variable_name(const CheckpointReader& reader);

}  // namespace graphmill::formats
