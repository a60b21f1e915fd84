#include "formats/checkpoint/files.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "formats/file_system.h"
#include "formats/path.h"

namespace graphmill::formats {
namespace {

constexpr size_t kMostNeighboursShown = 5;

std::string five_digits(int number) {
  const std::string digits = std::to_string(number);
  return std::string(5 - std::min<size_t>(digits.size(), 5), '0') + digits;
}

bool matches(const std::string& pattern, std::string_view name) {
  return fnmatch(pattern.c_str(), std::string(name).c_str(), FNM_NOESCAPE) == 0;
}

std::string folder_of(std::string_view path) { return join_path(directory_of(path), "."); }

// The paths that start with `prefix` and go on as the pattern says.
std::vector<std::string> continuations(std::string_view prefix, const std::string& pattern) {
  std::vector<std::string> paths;
  if (!is_directory(folder_of(prefix))) {
    return paths;
  }
  const std::string_view stem = name_of(prefix);
  for (std::string_view name : list_directory(folder_of(prefix))) {
    if (name.starts_with(stem) && matches(pattern, name.substr(stem.size()))) {
      paths.push_back(text(prefix, name.substr(stem.size())));
    }
  }
  return paths;
}

std::string checkpoints_in(const std::string& folder_with_slash) {
  const std::vector<std::string> indexes = continuations(folder_with_slash, text("*", kIndexSuffix));
  std::string names;
  for (size_t i = 0; i < std::min(indexes.size(), kMostNeighboursShown); ++i) {
    names += text(i == 0 ? " The folder holds '" : ", '", indexes[i].substr(0, indexes[i].rfind('.')), "'");
  }
  return names + (indexes.size() > kMostNeighboursShown ? " and more." : indexes.empty() ? "" : ".");
}

// TensorFlow finds no keys in an index, and cannot open the others.
void refuse_member_of_checkpoint(const std::string& path) {
  const size_t dot = path.rfind('.');
  const std::string suffix = dot == std::string::npos ? "" : path.substr(dot);
  const std::string prefix = path.substr(0, dot);
  const bool is_member = suffix == kIndexSuffix || suffix == ".meta" || matches(".data-*-of-*", suffix);
  if ((is_member || suffix == ".data") && checkpoint_exists(prefix)) {
    fail(!path_exists(path)       ? ErrorCode::kValueError
         : suffix == kIndexSuffix ? ErrorCode::kNotFound
                                  : ErrorCode::kDataLoss,
         "'", path, "' names one file, but a checkpoint is named by the prefix that its files share. Pass '", prefix,
         "' instead.");
  }
}

// "model-" for "model-300", and nothing for a name without a step.
std::string_view series_of(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return stem.ends_with('-') && stem != name ? stem : "";
}

std::vector<std::string> all_files(const std::string& prefix, std::string_view graph_suffix) {
  std::vector<std::string> paths = bundle_files(prefix);
  if (paths.empty()) {
    paths = v1_files(prefix);
  }
  if (std::string graph = text(without_shard_pattern(prefix), ".", graph_suffix); path_exists(graph)) {
    paths.push_back(std::move(graph));
  }
  return paths;
}

}  // namespace

std::string index_path(std::string_view prefix) { return text(prefix, kIndexSuffix); }

std::string shard_path(std::string_view stem, int shard, int shard_count) {
  return text(stem, "-", five_digits(shard), "-of-", five_digits(shard_count));
}

std::string shard_pattern(std::string_view stem, int shard_count) {
  return text(stem, "-?????", "-of-", five_digits(shard_count));
}

std::string data_path(std::string_view prefix, int shard, int shard_count) {
  return shard_path(text(prefix, ".data"), shard, shard_count);
}

std::string_view without_shard_pattern(std::string_view path) { return path.substr(0, path.rfind("-?????")); }

bool is_same_prefix(const std::string& a, const std::string& b) {
  std::error_code missing;
  return name_of(a) == name_of(b) &&
         std::filesystem::equivalent(local_path(folder_of(a)), local_path(folder_of(b)), missing);
}

std::vector<std::string> bundle_files(const std::string& prefix) {
  const std::string digits = "[0-9][0-9][0-9][0-9][0-9]";
  std::vector<std::string> paths = continuations(prefix, text(".data-", digits, "-of-", digits));
  if (path_exists(index_path(prefix))) {
    paths.insert(paths.begin(), index_path(prefix));
  }
  return paths;
}

std::vector<std::string> v1_files(const std::string& path) {
  if (path_exists(path)) {
    return is_directory(path) ? std::vector<std::string>() : std::vector{path};
  }
  const size_t wildcard = path.find_first_of("*?", path.size() - name_of(path).size());
  return wildcard == std::string::npos ? std::vector<std::string>()
                                       : continuations(path.substr(0, wildcard), path.substr(wildcard));
}

std::optional<double> checkpoint_time(const std::string& prefix) {
  const std::vector<std::string> paths =
      path_exists(index_path(prefix)) ? std::vector{index_path(prefix)} : v1_files(prefix);
  if (paths.empty()) {
    return std::nullopt;
  }
  return static_cast<double>(file_status(paths[0]).modified_nanoseconds) / 1e9;
}

bool make_folder_for(const std::string& prefix) {
  const std::string folder(directory_of(prefix));
  const std::string without_slash = folder.substr(0, folder.find_last_not_of('/') + 1);
  if (!folder.empty() && is_directory(folder_of(without_slash))) {
    make_directory(folder);
  }
  return is_directory(folder_of(prefix));
}

void require_checkpoint(const std::string& prefix) {
  if (path_exists(index_path(prefix))) {
    return;
  }
  refuse_member_of_checkpoint(prefix);
  if (!v1_files(prefix).empty()) {
    return;
  }
  if (is_directory(prefix)) {
    fail(prefix.ends_with('/') ? ErrorCode::kValueError : ErrorCode::kDataLoss, "'", prefix,
         "' is a folder, not a checkpoint. Pass the prefix of one in it, or tf.train.latest_checkpoint('", prefix,
         "').", checkpoints_in(prefix.ends_with('/') ? prefix : prefix + "/"));
  }
  if (!is_directory(folder_of(prefix))) {
    fail(ErrorCode::kNotFound, "Failed to find any matching files for ", prefix, ": there is no folder '",
         directory_of(prefix), "'.");
  }
  fail(ErrorCode::kValueError, "Failed to find any matching files for ", prefix, ": there is no '", index_path(prefix),
       "'.", checkpoints_in(prefix.substr(0, prefix.size() - name_of(prefix).size())));
}

std::optional<std::string> oldest_other_step(const std::string& prefix) {
  const std::string_view series = series_of(name_of(prefix));
  if (series.empty()) {
    return std::nullopt;
  }
  std::map<double, std::string> steps_by_time;
  for (const std::string& file : list_directory(folder_of(prefix))) {
    std::string_view name = file;
    name.remove_suffix(name.ends_with(kIndexSuffix) ? kIndexSuffix.size() : name.size());
    if (series_of(name) == series && name != name_of(prefix)) {
      const std::string step = join_path(directory_of(prefix), name);
      steps_by_time.emplace(checkpoint_time(step).value_or(0), step);
    }
  }
  return steps_by_time.empty() ? std::nullopt : std::optional(steps_by_time.begin()->second);
}

void sync_checkpoint(const std::string& prefix, std::string_view graph_suffix) {
  std::ranges::for_each(all_files(prefix, graph_suffix), sync_file);
}

void remove_checkpoint(const std::string& prefix, std::string_view graph_suffix) {
  std::ranges::for_each(all_files(prefix, graph_suffix), remove_file);
}

}  // namespace graphmill::formats
