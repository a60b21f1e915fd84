#include "formats/event_file.h"

#include <sys/utsname.h>

#include <chrono>

#include "base/error.h"
#include "formats/file_system.h"
#include "graphmill/event.pb.h"

namespace graphmill::formats {

EventWriter::EventWriter(std::string prefix, std::string suffix)
    : prefix_(std::move(prefix)), suffix_(std::move(suffix)) {
  start_file();
}

void EventWriter::start_file() {
  const double now = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  utsname machine{};
  uname(&machine);
  // A writer that finds its name taken moves on a second: TensorBoard reads files in the order of their names.
  for (auto seconds = static_cast<int64_t>(now); !file_; ++seconds) {
    path_ = text(prefix_, ".out.tfevents.", seconds, ".", machine.nodename, suffix_);
    try {
      file_.emplace(path_, WriteMode::kMustBeNew);
    } catch (const Error& error) {
      if (error.code != ErrorCode::kAlreadyExists) {
        throw;
      }
    }
  }
  whole_bytes_ = 0;
  tensorflow::Event version;
  version.set_wall_time(now);
  version.set_file_version("brain.Event:2");
  write(version.SerializeAsString());
}

void EventWriter::write(std::string_view event) {
  if (!file_) {
    start_file();
  }
  try {
    file_->write(framed_record(event));
    file_->flush();
  } catch (const Error&) {
    file_.reset();
    if (path_exists(path_)) {
      cut_torn_event();
    }
    throw;
  }
}

// Nothing after a torn record could be read.
void EventWriter::cut_torn_event() {
  RecordReader reader(path_);
  reader.seek(whole_bytes_);
  try {
    for (std::string event; reader.read(event);) {
      whole_bytes_ = reader.offset();
    }
  } catch (const Error&) {
    truncate_file(path_, whole_bytes_);
  }
  if (whole_bytes_ == 0) {
    remove_file(path_);
  } else {
    file_.emplace(path_, WriteMode::kAppend);
  }
}

void EventWriter::close() {
  if (file_) {
    file_->close();
  }
  file_.reset();
}

}  // namespace graphmill::formats
