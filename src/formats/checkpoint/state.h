// The `checkpoint` file, which lists the checkpoints of a folder.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace graphmill::formats {

struct CheckpointState {
  std::string latest;
  std::vector<std::string> all;  // Oldest first.
  std::vector<double> times;     // One for each of those, or none.
  double last_preserved_time = 0;
};

// Gives paths as the program sees them. Nothing if there is no such file; DataLoss if it does not parse.
std::optional<CheckpointState> read_checkpoint_state(const std::string& folder, const std::string& file_name);

// The state as its file holds it: `all` ends with the latest, and paths start from the folder. An absolute path or
// folder keeps them as they are, unless `always_relative`.
CheckpointState as_stored(CheckpointState state, const std::string& folder, bool always_relative);
std::string checkpoint_state_text(const CheckpointState& stored);

}  // namespace graphmill::formats
