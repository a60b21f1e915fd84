// The checkpoints that a saver has written, of which it keeps the newest few and one every so often.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "train/saving.h"

namespace graphmill::train {

struct SaveOptions {
  std::string state_name = "checkpoint";
  bool writes_state = true;  // Otherwise the checkpoint is neither listed nor ever removed.
  bool has_relative_paths = false;
  std::string graph_suffix = "meta";  // Of the file that is removed along with a checkpoint.
};

struct CheckpointHistory {
  using Entry = std::pair<std::string, double>;  // A path, and when it was saved in seconds since 1970.

  // Returns the path to restore from. Old checkpoints go only once the state file no longer lists them.
  std::string save(const std::string& prefix, const SaveOptions& options, WriteCheckpoint write);
  // Takes over those of the paths that exist.
  void recover(const std::vector<std::string>& paths);
  // Takes over what a folder's state file lists with times, other than what has been preserved.
  void recover(const formats::CheckpointState& state);

  int max_to_keep = 0;           // 0 keeps all.
  double preserve_interval = 0;  // In seconds; 0 preserves none.
  double last_preserved_time = seconds_since_1970();
  // As tf.train.CheckpointManager does, it lists times in the state file, and lists all if it keeps all.
  bool is_manager = false;
  std::vector<Entry> entries;  // Oldest first.

  static double seconds_since_1970();
};

}  // namespace graphmill::train
