// Files and directories by name. Every failure raises TensorFlow's error class, with the path.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/forking.h"
#include "base/function_ref.h"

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
void truncate_file(const std::string& path, uint64_t size);
void sync_file(const std::string& path);  // Waits until its bytes are on the disk.

// Writes a whole file at the path that it is given.
using WriteDraft = FunctionRef<void(const std::string& draft)>;
// The draft gets the name `path` once it is whole, and if a file has that name, once it is on the disk too.
void replace_file(const std::string& path, WriteDraft write);
// The same with the look of writing into the file: it follows symbolic links, and obeys and keeps permissions. What
// cannot be replaced, such as a pipe or a file in a read-only folder, is its own draft.
void rewrite_file(const std::string& path, WriteDraft write);

// An unused name beside `neighbour`. The file that the caller makes there is removed again unless it is moved.
class TemporaryPath {
 public:
  explicit TemporaryPath(const std::string& neighbour);
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

  const std::string& path() const { return path_; }
  bool is_inherited() const { return maker_.is_inherited(); }  // The file is then the parent process's.

 private:
  std::string path_;
  std::string local_;
  ProcessMark maker_;
};

}  // namespace graphmill::formats
