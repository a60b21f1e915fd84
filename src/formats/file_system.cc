#include "formats/file_system.h"

#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <random>

#include "formats/file.h"
#include "formats/path.h"

namespace graphmill::formats {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWildcards = "*?[\\";
constexpr size_t kCopiedBytes = size_t{1} << 17;

void check(const std::error_code& error, const std::string& path) {
  if (error) {
    fail_on_path(path, error.value());
  }
}

std::vector<std::string> names_in(const std::string& directory, std::error_code& error) {
  std::vector<std::string> names;
  for (fs::directory_iterator entry(local_path(directory), error), end; entry != end; entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

// Adds the paths under `directory` that match `pattern`. What cannot be listed holds no match.
void add_matches(const std::string& directory, std::string_view pattern, std::vector<std::string>& matches) {
  const size_t slash = pattern.find('/');
  const std::string first(pattern.substr(0, slash));
  const auto descend = [&](const std::string& name) {
    std::string path = join_path(directory, name);
    if (slash == std::string_view::npos) {
      matches.push_back(std::move(path));
    } else {
      add_matches(path, pattern.substr(slash + 1), matches);
    }
  };
  if (first.find_first_of(kWildcards) == std::string::npos) {
    if (path_exists(join_path(directory, first))) {
      descend(first);
    }
    return;
  }
  std::error_code ignored;
  for (const std::string& name : names_in(directory, ignored)) {
    if (fnmatch(first.c_str(), name.c_str(), 0) == 0) {
      descend(name);
    }
  }
}

// Whether a new file could take the place of this one unnoticed. It could not have its owner, its other names, the
// mount on it, or the descriptor through which /dev/stdout leads to it. An empty one has nothing to lose, and is mostly
// a temporary file that the caller holds open.
bool can_be_replaced(const fs::path& file, const struct stat& status) {
  struct stat folder {};
  struct stat output {};
  const auto is_open_as = [&](int descriptor) {
    return fstat(descriptor, &output) == 0 && output.st_dev == status.st_dev && output.st_ino == status.st_ino;
  };
  return S_ISREG(status.st_mode) && status.st_size > 0 && status.st_nlink == 1 && status.st_uid == geteuid() &&
         access(file.c_str(), W_OK) == 0 && access(file.parent_path().c_str(), W_OK) == 0 &&
         stat(file.parent_path().c_str(), &folder) == 0 && folder.st_dev == status.st_dev &&
         !is_open_as(STDOUT_FILENO) && !is_open_as(STDERR_FILENO);
}

}  // namespace

FileStatus file_status(const std::string& path) {
  struct stat status {};
  if (stat(local_path(path).c_str(), &status) != 0) {
    fail_on_path(path, errno);
  }
  return {status.st_size, status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec, S_ISDIR(status.st_mode)};
}

bool path_exists(const std::string& path) { return access(local_path(path).c_str(), F_OK) == 0; }

bool is_directory(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(local_path(path), ignored);
}

std::vector<std::string> list_directory(const std::string& path) {
  std::error_code error;
  std::vector<std::string> names = names_in(path, error);
  check(error, path);
  return names;
}

std::vector<std::string> matching_paths(const std::string& pattern) {
  if (local_path(pattern).empty() || pattern.ends_with('/')) {
    return {};
  }
  const size_t slash = pattern.rfind('/', pattern.find_first_of(kWildcards));
  const std::string directory = slash == std::string::npos ? "." : pattern.substr(0, slash + 1);
  if (access(local_path(directory).c_str(), X_OK) != 0) {
    fail_on_path(directory_of(directory), errno);
  }
  std::vector<std::string> matches;
  add_matches(directory, pattern.substr(slash + 1), matches);
  std::ranges::sort(matches);
  return matches;
}

void make_directory(const std::string& path) {
  if (mkdir(local_path(path).c_str(), 0777) == 0) {
    return;
  }
  const int error_number = errno;
  if (!is_directory(path)) {
    fail_on_path(path, error_number);
  }
}

void make_directories(const std::string& path) {
  if (path.empty()) {
    return;
  }
  std::error_code error;
  fs::create_directories(local_path(path), error);
  check(error, path);
}

void remove_file(const std::string& path) {
  if (unlink(local_path(path).c_str()) != 0) {
    fail_on_path(path, errno);
  }
}

void remove_tree(const std::string& path) {
  std::error_code error;
  const uintmax_t removed = fs::remove_all(local_path(path), error);
  check(error, path);
  if (removed == 0) {
    fail_on_path(path, ENOENT);
  }
}

void copy_file(const std::string& from, const std::string& to) {
  if (file_status(from).is_directory) {
    fail_on_path(from, EISDIR);
  }
  if (is_directory(to)) {
    fail_on_path(to, EISDIR);
  }
  std::error_code error;
  if (fs::equivalent(local_path(from), local_path(to), error)) {
    return;
  }
  rewrite_file(to, [&](const std::string& draft) {
    // Not fs::copy_file, which reports a full disk as an input/output error.
    const InputFile source(from);
    OutputFile copy(draft);
    std::string block(kCopiedBytes, '\0');
    while (const size_t count = source.read_at(copy.position(), block)) {
      copy.write({block.data(), count});
    }
    copy.close();
    fs::permissions(local_path(draft), fs::status(local_path(from), error).permissions(), error);
  });
}

void rename_path(const std::string& from, const std::string& to) {
  std::error_code error;
  fs::rename(local_path(from), local_path(to), error);
  check(error, text(from, " -> ", to));
}

void truncate_file(const std::string& path, uint64_t size) {
  std::error_code error;
  fs::resize_file(local_path(path), size, error);
  check(error, path);
}

void sync_file(const std::string& path) {
  const int descriptor = open(local_path(path).c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    fail_on_path(path, errno);
  }
  const int error_number = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  if (error_number != 0 && error_number != EINVAL) {  // That comes from a file system that cannot sync.
    fail_on_path(path, error_number);
  }
}

void replace_file(const std::string& path, WriteDraft write) {
  const TemporaryPath draft(path);
  try {
    write(draft.path());
    if (path_exists(path)) {
      sync_file(draft.path());
    }
    rename_path(draft.path(), path);
  } catch (Error& error) {
    absl::StrReplaceAll({{draft.path() + " -> ", ""}, {draft.path(), path}}, &error.message);
    throw;
  }
}

void rewrite_file(const std::string& path, WriteDraft write) {
  struct stat status {};
  if (lstat(local_path(path).c_str(), &status) != 0) {
    replace_file(path, write);
    return;
  }
  std::error_code error;
  const fs::path target = fs::canonical(local_path(path), error);
  if (error || stat(target.c_str(), &status) != 0 || !can_be_replaced(target, status)) {
    write(path);
    return;
  }
  replace_file(target, [&](const std::string& draft) {
    write(draft);
    fs::permissions(draft, static_cast<fs::perms>(status.st_mode) & fs::perms::all, error);
  });
}

TemporaryPath::TemporaryPath(const std::string& neighbour) {
  constexpr size_t kLongestStem = 200;  // A file's name has at most 255 bytes.
  std::random_device random;
  path_ =
      join_path(directory_of(neighbour), text(name_of(neighbour).substr(0, kLongestStem), ".tmp", random(), random()));
  local_ = local_path(path_);
}

TemporaryPath::~TemporaryPath() {
  if (!is_inherited()) {
    unlink(local_.c_str());
  }
}

}  // namespace graphmill::formats
