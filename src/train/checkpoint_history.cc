#include "train/checkpoint_history.h"

#include <algorithm>
#include <chrono>

#include "formats/checkpoint/files.h"
#include "formats/checkpoint/staging.h"
#include "formats/path.h"

namespace graphmill::train {
namespace {

// Adds a checkpoint, and returns those that are now to be removed.
std::vector<std::string> record(CheckpointHistory& history, const std::string& path) {
  std::vector<std::string> expired;
  if (history.max_to_keep <= 0 && !history.is_manager) {
    return expired;
  }
  auto& entries = history.entries;
  std::erase_if(entries, [&](const auto& entry) { return formats::is_same_prefix(entry.first, path); });
  entries.emplace_back(path, CheckpointHistory::seconds_since_1970());
  // A Saver drops one at each save, even if it has recovered more than it keeps.
  for (bool drops = history.max_to_keep > 0; drops && std::ssize(entries) > history.max_to_keep;
       drops = history.is_manager) {
    const auto [oldest, time] = entries.front();
    entries.erase(entries.begin());
    const double due = history.last_preserved_time + history.preserve_interval;
    if (history.preserve_interval > 0 && time >= due) {
      history.last_preserved_time = history.is_manager ? time : due;
    } else {
      expired.push_back(oldest);
    }
  }
  return expired;
}

formats::CheckpointState state_of(const CheckpointHistory& history, const std::string& latest) {
  formats::CheckpointState state{latest};
  for (const auto& [path, time] : history.entries) {
    state.all.push_back(path);
    if (history.is_manager) {
      state.times.push_back(time);
      state.last_preserved_time = history.last_preserved_time;
    }
  }
  return state;
}

// A power cut then leaves at least that one. Waiting for the newest would make a save several times slower, whereas the
// system has usually written the oldest long ago.
void sync_oldest(const std::vector<CheckpointHistory::Entry>& kept, std::string_view graph_suffix) {
  const auto oldest = std::ranges::find_if(kept, formats::checkpoint_exists, &CheckpointHistory::Entry::first);
  if (oldest != kept.end()) {
    formats::sync_checkpoint(oldest->first, graph_suffix);
  }
}

}  // namespace

double CheckpointHistory::seconds_since_1970() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string CheckpointHistory::save(const std::string& prefix, const SaveOptions& options, WriteCheckpoint write) {
  // A program that resumed from a temporary copy may well save to the path that it resumed from.
  const std::string destination = formats::destination_of(prefix);
  CheckpointHistory next = *this;
  std::vector<std::string> expired;
  const auto next_state = [&](const std::string& path) -> std::optional<formats::CheckpointState> {
    if (!options.writes_state) {
      return std::nullopt;
    }
    expired = record(next, path);
    return formats::as_stored(state_of(next, path), std::string(formats::directory_of(path)),
                              options.has_relative_paths);
  };
  std::string path = save_atomically(destination, options.state_name, write, next_state);
  *this = std::move(next);
  if (!expired.empty()) {
    sync_oldest(entries, options.graph_suffix);
  }
  for (const std::string& old : expired) {
    if (std::ranges::none_of(entries, [&](const Entry& kept) { return formats::is_same_prefix(kept.first, old); })) {
      formats::remove_checkpoint(old, options.graph_suffix);
    }
  }
  return path;
}

void CheckpointHistory::recover(const std::vector<std::string>& paths) {
  entries.clear();
  for (const std::string& path : paths) {
    if (const std::optional<double> time = formats::checkpoint_time(path)) {
      entries.emplace_back(path, *time);
    }
  }
}

void CheckpointHistory::recover(const formats::CheckpointState& state) {
  // Times that lie ahead come from a wrong clock.
  const double now = seconds_since_1970();
  last_preserved_time = std::min(state.last_preserved_time, now);
  entries.clear();
  for (size_t i = 0; i < std::min(state.all.size(), state.times.size()); ++i) {
    if (const double time = std::min(state.times[i], now); time > last_preserved_time) {
      entries.emplace_back(state.all[i], time);
    }
  }
}

}  // namespace graphmill::train
