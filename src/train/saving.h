// Puts a new checkpoint in place so that, at every moment, the state file names a whole one.
#pragma once

#include <string>

#include "base/function_ref.h"
#include "formats/checkpoint/state.h"

namespace graphmill::train {

// Writes a checkpoint's files under the prefix that it is given, and returns the path to restore them from.
using WriteCheckpoint = FunctionRef<std::string(const std::string& prefix)>;
// Given the new checkpoint's path, returns what the state file is to hold, if it is to change.
using NextState = FunctionRef<std::optional<formats::CheckpointState>(const std::string& path)>;

// Returns the path to restore from. `state_name` is that of the state file in the prefix's folder. It first clears up
// after any killed saves in that folder.
std::string save_atomically(const std::string& prefix, const std::string& state_name, WriteCheckpoint write,
                            NextState next_state);

// Finishes a save of this checkpoint that was killed while it moved its files. Returns where to read it, which is
// another path if `prefix` named a temporary copy that has been moved since.
std::string settle_checkpoint(const std::string& prefix);

}  // namespace graphmill::train
