// The log that TensorBoard reads.
#pragma once

#include <optional>

#include "formats/records.h"

namespace graphmill::formats {

// Hands each event to the system at once, so a process that is killed or forks neither loses nor repeats any.
class EventWriter {
 public:
  // Starts the file PREFIX.out.tfevents.SECONDS.HOSTSUFFIX.
  EventWriter(std::string prefix, std::string suffix);

  const std::string& path() const { return path_; }

  // Takes a serialized Event. After close() or a failed write, it starts another file.
  void write(std::string_view event);
  void close();

 private:
  void start_file();

  std::string prefix_;
  std::string suffix_;
  std::string path_;
  std::optional<RecordWriter> records_;
};

}  // namespace graphmill::formats
