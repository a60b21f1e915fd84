#include "formats/checkpoint/staging.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <random>

#include "formats/checkpoint/files.h"
#include "formats/file_system.h"
#include "formats/path.h"

namespace graphmill::formats {
namespace {

constexpr std::string_view kFolderStem = "graphmill_saving_";
constexpr std::string_view kPrivateStem = ".graphmill_";

bool is_staging_name(std::string_view name) {
  return name.starts_with(kFolderStem) && name.size() > kFolderStem.size() &&
         name.find_first_not_of("0123456789", kFolderStem.size()) == std::string_view::npos;
}

// No save makes a link. A folder that came with one could have any files moved or made in its name.
bool has_links(const std::string& folder) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::is_symlink(local_path(folder), error)) {
    return true;
  }
  for (fs::recursive_directory_iterator entry(local_path(folder), error), end; entry != end; entry.increment(error)) {
    if (entry->is_symlink(error)) {
      return true;
    }
  }
  return static_cast<bool>(error);
}

}  // namespace

StagingFolder::StagingFolder(const std::string& parent) : parent_(parent) {
  std::random_device random;
  // Until it is locked, another save may take the folder for litter and remove it.
  while (!lock_) {
    path_ = join_path(parent, text(kFolderStem, random(), random()));
    if (mkdir(local_path(path_).c_str(), 0777) != 0) {
      fail_on_path(parent.empty() ? "." : parent, errno);
    }
    if (!lock(true) && errno != ENOENT) {
      const int error_number = errno;
      remove_tree(path_);
      fail_on_path(path_, error_number);
    }
  }
}

StagingFolder::~StagingFolder() {
  if (lock_ && !is_kept) {
    // Some file systems cannot remove an open file, so a second try follows the closing.
    std::error_code error;
    std::filesystem::remove_all(local_path(path_), error);
    lock_.reset();
    std::filesystem::remove_all(local_path(path_), error);
  }
}

bool StagingFolder::lock(bool waits) {
  const std::string lock_path = private_path("lock");
  std::unique_ptr<std::FILE, FileCloser> file(std::fopen(local_path(lock_path).c_str(), "ae"));
  if (!file) {
    return false;
  }
  // Where there are no locks, an owner goes on without one, and no folder ever counts as abandoned.
  const bool is_locked = flock(fileno(file.get()), waits ? LOCK_EX : LOCK_EX | LOCK_NB) == 0;
  if ((is_locked || waits) && path_exists(lock_path)) {
    lock_ = std::move(file);
  }
  return lock_ != nullptr;
}

std::vector<StagingFolder> StagingFolder::abandoned_in(const std::string& parent) {
  std::vector<StagingFolder> folders;
  for (const std::string& name : list_directory(join_path(parent, "."))) {
    if (!is_staging_name(name) || has_links(join_path(parent, name))) {
      continue;
    }
    StagingFolder folder;
    folder.parent_ = parent;
    folder.path_ = join_path(parent, name);
    folder.is_kept = true;
    if (folder.lock(false)) {
      folders.push_back(std::move(folder));
    }
  }
  return folders;
}

std::string StagingFolder::staged_path(std::string_view destination) const {
  return text(path_, "/", name_of(destination));
}

std::string StagingFolder::private_path(std::string_view name) const {
  return join_path(path_, text(kPrivateStem, name));
}

std::vector<std::string> StagingFolder::file_names() const {
  std::vector<std::string> names = list_directory(path_);
  std::erase_if(names, [this](const std::string& name) {
    return name.starts_with(kPrivateStem) || is_directory(join_path(path_, name));
  });
  return names;
}

bool StagingFolder::secure_overwriting(std::string_view name) const {
  const std::string prefix = text(join_path(parent_, "."), "/", name);
  if (!checkpoint_exists(prefix)) {
    return false;
  }
  if (const std::optional<std::string> other = oldest_other_step(prefix)) {
    sync_checkpoint(*other);
    return false;
  }
  for (const std::string& file : file_names()) {
    sync_file(join_path(path_, file));
  }
  return true;
}

void StagingFolder::publish(std::string_view name) const {
  secure_overwriting(name);
  publish_files(path_, file_names(), text(join_path(parent_, "."), "/", name));
}

std::string destination_of(const std::string& path) {
  const std::string_view folder = directory_of(path);
  return is_staging_name(name_of(folder)) ? join_path(directory_of(folder), name_of(path)) : path;
}

void link_or_copy(const std::string& from, const std::string& to) {
  if (link(local_path(from).c_str(), local_path(to).c_str()) != 0) {
    copy_file(from, to);
  }
}

void publish_files(const std::string& from, std::vector<std::string> names, const std::string& prefix) {
  const std::string index_name = index_path(name_of(prefix));
  std::stable_partition(names.begin(), names.end(), [&](const std::string& name) { return name != index_name; });
  // Data files of another number of shards would stay for ever, and an index would hide a V1 file. A publishing that
  // is resumed has only some of the names, and removes nothing.
  std::vector<std::string> stale;
  if (std::ranges::any_of(names, [&](const std::string& name) {
        return name == name_of(prefix) || name.starts_with(text(name_of(prefix), ".data-00000-"));
      })) {
    stale = bundle_files(prefix);
  }
  for (const std::string& name : names) {
    rename_path(join_path(from, name), join_path(directory_of(prefix), name));
    std::erase_if(stale, [&](const std::string& path) { return name_of(path) == name; });
  }
  for (const std::string& path : stale) {
    remove_file(path);
  }
}

}  // namespace graphmill::formats
