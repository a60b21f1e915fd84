// The files that make up a checkpoint, which is named by their common prefix.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graphmill::formats {

inline constexpr std::string_view kIndexSuffix = ".index";

std::string index_path(std::string_view prefix);
std::string shard_path(std::string_view stem, int shard, int shard_count);  // "stem-00000-of-00002"
std::string shard_pattern(std::string_view stem, int shard_count);          // "stem-?????-of-00002"
std::string data_path(std::string_view prefix, int shard, int shard_count);
// What comes before the suffix of a pattern of shards; any other path is its own.
std::string_view without_shard_pattern(std::string_view path);

// Whether two spellings, such as "model" and "./model", name one checkpoint.
bool is_same_prefix(const std::string& a, const std::string& b);

// A V2 checkpoint's index and data files, as far as they exist. The prefix is never taken for a pattern.
std::vector<std::string> bundle_files(const std::string& prefix);
// A V1 checkpoint's files: the one at `path`, or else those that match it.
std::vector<std::string> v1_files(const std::string& path);

// When the index or the first V1 file was written, in seconds since 1970. Nothing if there is no such checkpoint.
std::optional<double> checkpoint_time(const std::string& prefix);
inline bool checkpoint_exists(const std::string& prefix) { return checkpoint_time(prefix).has_value(); }

// As TensorFlow does, makes the last folder of a prefix but no more. Returns whether that folder now exists.
bool make_folder_for(const std::string& prefix);

// Raises, with what to pass instead, unless there is such a checkpoint.
void require_checkpoint(const std::string& prefix);

// For "model-300", the V2 checkpoint "model-N" that was written longest ago.
std::optional<std::string> oldest_other_step(const std::string& prefix);

// Waits until the files of either version, and the graph beside them, are on the disk.
void sync_checkpoint(const std::string& prefix, std::string_view graph_suffix = "meta");
// Removes those files.
void remove_checkpoint(const std::string& prefix, std::string_view graph_suffix = "meta");

}  // namespace graphmill::formats
