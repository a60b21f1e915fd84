// The log that TensorBoard reads.
#pragma once

#include <optional>

#include "formats/records.h"

namespace graphmill::formats {

// Hands each event to the system at once and in one call, so a process that is killed or forks neither loses, repeats
// nor mixes any.
class EventWriter {
 public:
  // Starts the file PREFIX.out.tfevents.SECONDS.HOSTSUFFIX.
  EventWriter(std::string prefix, std::string suffix);

  const std::string& path() const { return path_; }

  // Takes a serialized Event. After close(), it starts another file. A write that fails leaves no trace.
  void write(std::string_view event);
  void close();

 private:
  void start_file();
  void cut_torn_event();

  std::string prefix_;
  std::string suffix_;
  std::string path_;
  std::optional<OutputFile> file_;
  uint64_t whole_bytes_ = 0;  // As far as the file has been checked, which only a failure calls for.
};

}  // namespace graphmill::formats
