// Files and directories by name. Every failure raises TensorFlow's error class, with the path.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace graphmill::formats {

struct FileStatus {
  int64_t size;
  int64_t modified_nanoseconds;
  bool is_directory;
};

FileStatus file_status(const std::string& path);
bool path_exists(const std::string& path);
bool is_directory(const std::string& path);

std::vector<std::string> list_directory(const std::string& path);  // Names, sorted.
// Sorted paths. *, ? and [] match within one name, leading dots too. As in TensorFlow, a pattern that starts in the
// current directory gives "./name", and NotFound is raised if the directory before the first wildcard is missing.
std::vector<std::string> matching_paths(const std::string& pattern);

// An existing directory is fine for both.
void make_directory(const std::string& path);
void make_directories(const std::string& path);

void remove_file(const std::string& path);
void remove_tree(const std::string& path);
void copy_file(const std::string& from, const std::string& to);
void rename_path(const std::string& from, const std::string& to);
// Renames, then syncs the directory so that the change outlives a power cut. Sync the file itself first.
void replace_file(const std::string& from, const std::string& to);

// An unused name beside `neighbour`. The file that the caller makes there is removed again unless it is moved.
class TemporaryPath {
 public:
  explicit TemporaryPath(const std::string& neighbour);
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

  const std::string& path() const { return path_; }
  void move_to(const std::string& destination) const { replace_file(path_, destination); }

 private:
  std::string path_;
  std::string local_;
};

}  // namespace graphmill::formats
