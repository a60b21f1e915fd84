// Where a checkpoint's files are written before they get their real names.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/file.h"

namespace graphmill::formats {

// A folder beside the checkpoint. Its owner holds a lock in it, which the system drops if the owner is killed. So any
// process can tell what a killed save left from what a live one is writing.
class StagingFolder {
 public:
  explicit StagingFolder(const std::string& parent);
  StagingFolder(StagingFolder&& other) noexcept = default;
  StagingFolder& operator=(StagingFolder&& other) = delete;
  ~StagingFolder();  // Removes it, unless it is kept.

  // Takes over those in `parent` whose owners are gone. They start as kept.
  static std::vector<StagingFolder> abandoned_in(const std::string& parent);

  const std::string& path() const { return path_; }
  std::string staged_path(std::string_view destination) const;
  // A path inside that is not one of the checkpoint's files.
  std::string private_path(std::string_view name) const;
  std::vector<std::string> file_names() const;

  // If the files are to overwrite a checkpoint, this first puts on the disk another step of the same series, or else
  // the files themselves, so that a power cut leaves one whole. Returns whether it came to the files.
  bool secure_overwriting(std::string_view name) const;
  // Moves the files into the parent, with an index last, and removes those of an older checkpoint of that name.
  void publish(std::string_view name) const;

  bool is_kept = false;

 private:
  StagingFolder() = default;
  bool lock(bool waits);

  std::string parent_;
  std::string path_;
  std::unique_ptr<std::FILE, FileCloser> lock_;
};

// Where a file in a staging folder is bound for; any other path is its own.
std::string destination_of(const std::string& path);

// Some file systems, such as FAT and most cloud drives, have no links.
void link_or_copy(const std::string& from, const std::string& to);

// Moves the named files from one folder to another, as StagingFolder::publish does.
void publish_files(const std::string& from, std::vector<std::string> names, const std::string& prefix);

}  // namespace graphmill::formats
