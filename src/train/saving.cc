// A save writes into a staging folder. Once all is there it notes the checkpoint's name in that folder, and from then
// on whoever finds the folder abandoned can finish the save.
#include "train/saving.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "formats/checkpoint/files.h"
#include "formats/checkpoint/staging.h"
#include "formats/file_system.h"
#include "formats/path.h"

namespace graphmill::train {
namespace {

using formats::CheckpointState;
using formats::directory_of;
using formats::join_path;
using formats::name_of;
using formats::path_exists;
using formats::StagingFolder;

std::optional<CheckpointState> readable_state(const std::string& folder, const std::string& state_name) {
  try {
    return formats::read_checkpoint_state(folder, state_name);
  } catch (const Error&) {
    return std::nullopt;  // It names no checkpoint that could be lost.
  }
}

// A whole checkpoint in a staging folder.
class StagedSave {
 public:
  StagedSave(StagingFolder& staging, std::string name, std::string state_name)
      : staging_(staging),
        folder_(directory_of(staging.path())),
        name_(std::move(name)),
        state_name_(std::move(state_name)) {}

  static std::optional<StagedSave> noted_in(StagingFolder& staging) {
    const std::string path = staging.private_path("whole");
    if (!path_exists(path)) {
      return std::nullopt;
    }
    const std::string note = formats::read_file(path);
    // The folder may have come from a stranger, so neither name may lead out of it.
    const std::vector<std::string> names = absl::StrSplit(note, '/');
    const auto is_plain = [](const std::string& name) { return name != "." && name != ".."; };
    if (names.size() != 2 || !std::ranges::all_of(names, is_plain)) {
      return std::nullopt;
    }
    return StagedSave(staging, names[0], names[1]);
  }

  std::string destination() const { return text(join_path(folder_, "."), "/", name_); }

  // Whatever needs room on the disk comes before the first change outside the staging folder.
  void commit(const std::optional<CheckpointState>& next_state) {
    const std::optional<CheckpointState> state = readable_state(folder_, state_name_);
    const bool swaps = state && formats::is_same_prefix(state->latest, destination());
    const bool is_on_disk = staging_.secure_overwriting(name_);
    if (next_state) {
      draft("state", formats::checkpoint_state_text(*next_state));
    } else if (swaps) {
      draft("state", formats::read_file(join_path(folder_, state_name_)));
    }
    if (swaps) {
      link_files();
      CheckpointState during = next_state ? *next_state : formats::as_stored(*state, folder_, true);
      during.latest = text(name_of(staging_.path()), "/", name_);
      draft("state_during_swap", formats::checkpoint_state_text(during));
    }
    formats::write_file(staging_.private_path("note"), text(name_, "/", state_name_));
    if (is_on_disk) {
      formats::sync_file(staging_.private_path("note"));
    }
    formats::rename_path(staging_.private_path("note"), staging_.private_path("whole"));
    staging_.is_kept = true;
    if (swaps) {
      adopt("state_during_swap");
    }
    formats::publish_files(source_folder(swaps), files_to_move(swaps), destination());
    adopt("state");
    staging_.is_kept = false;
  }

  // Goes on from wherever `commit` was stopped, unless a later save has taken the checkpoint's place.
  void resume() {
    const std::optional<CheckpointState> state = readable_state(folder_, state_name_);
    const bool is_named = state && formats::is_same_prefix(state->latest, staging_.staged_path(name_));
    const bool has_links = path_exists(staging_.private_path("links"));
    const double noted_at =
        static_cast<double>(formats::file_status(staging_.private_path("whole")).modified_nanoseconds) / 1e9;
    // A swap that the state file does not point at has either not begun, or has ended.
    if ((is_named || !has_links) && formats::checkpoint_time(destination()).value_or(0) <= noted_at) {
      // The folder may have come from a stranger. A name for V1 shards ends in a pattern.
      const std::string stem = name_.substr(0, name_.find("-?"));
      std::vector<std::string> names = files_to_move(has_links);
      std::erase_if(names, [&stem](const std::string& name) { return !name.starts_with(stem); });
      formats::publish_files(source_folder(has_links), std::move(names), destination());
    }
    if (is_named) {
      adopt("state");
    }
    staging_.is_kept = false;
  }

 private:
  // Of the state file, which a power cut must not leave empty.
  void draft(std::string_view name, std::string_view contents) const {
    formats::write_file(staging_.private_path(name), contents);
    formats::sync_file(staging_.private_path(name));
  }

  void adopt(std::string_view name) const {
    if (path_exists(staging_.private_path(name))) {
      formats::rename_path(staging_.private_path(name), join_path(folder_, state_name_));
    }
  }

  // Second names for the files, so that the staged copy stays whole while they move.
  void link_files() const {
    const std::string links = staging_.private_path("links");
    formats::make_directory(links);
    for (const std::string& name : staging_.file_names()) {
      formats::link_or_copy(join_path(staging_.path(), name), join_path(links, name));
    }
  }

  std::string source_folder(bool moves_links) const {
    return moves_links ? staging_.private_path("links") : staging_.path();
  }

  std::vector<std::string> files_to_move(bool moves_links) const {
    return moves_links ? formats::list_directory(source_folder(true)) : staging_.file_names();
  }

  StagingFolder& staging_;
  std::string folder_;
  std::string name_;
  std::string state_name_;
};

void clear_up(const std::string& folder) {
  for (StagingFolder& staging : StagingFolder::abandoned_in(folder)) {
    if (std::optional<StagedSave> save = StagedSave::noted_in(staging)) {
      save->resume();
    }
    staging.is_kept = false;
  }
}

}  // namespace

std::string save_atomically(const std::string& prefix, const std::string& state_name, WriteCheckpoint write,
                            NextState next_state) {
  const std::string folder(directory_of(prefix));
  if (!formats::make_folder_for(prefix)) {
    fail(ErrorCode::kValueError, "Parent directory of ", prefix,
         " doesn't exist, can't save.\nFix: make it first:\n    os.makedirs(os.path.dirname(path))");
  }
  clear_up(folder);
  StagingFolder staging(folder);
  const std::string staged = staging.staged_path(prefix);
  const std::string written = write(staged);
  if (!written.starts_with(staged)) {
    fail(ErrorCode::kValueError, "The saver was told to write '", staged, "', but wrote '", written, "'.");
  }
  const std::string path = prefix + written.substr(staged.size());
  StagedSave(staging, std::string(name_of(path)), state_name).commit(next_state(path));
  return path;
}

std::string settle_checkpoint(const std::string& prefix) {
  if (formats::destination_of(prefix) != prefix) {
    return formats::checkpoint_exists(prefix) ? prefix : formats::destination_of(prefix);
  }
  const std::string folder(directory_of(prefix));
  if (!formats::is_directory(join_path(folder, "."))) {
    return prefix;
  }
  for (StagingFolder& staging : StagingFolder::abandoned_in(folder)) {
    std::optional<StagedSave> save = StagedSave::noted_in(staging);
    if (save && formats::is_same_prefix(save->destination(), prefix)) {
      save->resume();
    }
  }
  return prefix;
}

}  // namespace graphmill::train
