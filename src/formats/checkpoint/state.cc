#include "formats/checkpoint/state.h"

#include <google/protobuf/text_format.h>

#include <filesystem>

#include "formats/file.h"
#include "formats/file_system.h"
#include "formats/message_file.h"
#include "formats/path.h"
#include "graphmill/saver.pb.h"

namespace graphmill::formats {
namespace {

namespace fs = std::filesystem;

bool is_absolute(const std::string& path) { return local_path(path).starts_with('/'); }

std::string relative_to(const std::string& folder, const std::string& path) {
  const auto normal = [](const std::string& any) { return fs::absolute(local_path(any)).lexically_normal(); };
  const fs::path steps = normal(join_path(directory_of(path), ".")).lexically_relative(normal(join_path(folder, ".")));
  return (steps / name_of(path)).lexically_normal();
}

}  // namespace

std::optional<CheckpointState> read_checkpoint_state(const std::string& folder, const std::string& file_name) {
  const std::string path = join_path(folder, file_name);
  if (!path_exists(path) || is_directory(path)) {
    return std::nullopt;
  }
  tensorflow::CheckpointState proto;
  parse_text_message(path, read_file(path), proto);
  if (proto.model_checkpoint_path().empty()) {
    fail(ErrorCode::kValueError, "Invalid checkpoint state: '", path, "' has no model_checkpoint_path.");
  }
  const auto seen = [&](const std::string& stored) {
    return stored.starts_with('/') || stored.starts_with("file://") ? stored : join_path(folder, stored);
  };
  const auto& times = proto.all_model_checkpoint_timestamps();
  CheckpointState state{
      seen(proto.model_checkpoint_path()), {}, {times.begin(), times.end()}, proto.last_preserved_timestamp()};
  for (const std::string& stored : proto.all_model_checkpoint_paths()) {
    state.all.push_back(seen(stored));
  }
  return state;
}

CheckpointState as_stored(CheckpointState state, const std::string& folder, bool always_relative) {
  if (state.all.empty() || state.all.back() != state.latest) {
    state.all.push_back(state.latest);
  }
  if (!state.times.empty() && state.times.size() != state.all.size()) {
    fail(ErrorCode::kValueError, "There are ", state.all.size(), " checkpoints, but ", state.times.size(),
         " timestamps; each needs one.");
  }
  const auto store = [&](std::string& path) {
    if (always_relative || (!is_absolute(folder) && !is_absolute(path))) {
      path = relative_to(folder, path);
    }
  };
  store(state.latest);
  for (std::string& path : state.all) {
    store(path);
  }
  return state;
}

std::string checkpoint_state_text(const CheckpointState& stored) {
  tensorflow::CheckpointState proto;
  proto.set_model_checkpoint_path(stored.latest);
  proto.mutable_all_model_checkpoint_paths()->Add(stored.all.begin(), stored.all.end());
  proto.mutable_all_model_checkpoint_timestamps()->Add(stored.times.begin(), stored.times.end());
  proto.set_last_preserved_timestamp(stored.last_preserved_time);
  std::string contents;
  google::protobuf::TextFormat::PrintToString(proto, &contents);
  return contents;
}

}  // namespace graphmill::formats
