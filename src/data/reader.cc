#include "data/reader.h"

#include "base/error.h"
#include "base/waiting.h"
#include "data/queue_advice.h"

namespace graphmill::data {
namespace {

std::string next_path(Queue& paths, InterruptionCheck check) {
  if (paths.spec.dtypes != std::vector{DType::kString}) {
    invalid("a reader needs a queue of file names, but '", paths.origin.name, "' is ", paths.spec, ".");
  }
  Tensor path = dequeue_or_explain(paths, 1, false, check)[0][0];
  if (path.size() != 1) {
    invalid("each element of ", paths.title(), " must be one file name, but one has shape ", path.dims(), ".");
  }
  return std::string(path.string_at(0));
}

}  // namespace

class Reader::Turn {
 public:
  Turn(Reader& reader, InterruptionCheck check) : reader_(reader) {
    std::unique_lock lock(reader.mutex_);
    wait_until(
        lock, reader.turn_ended_, [&reader] { return !reader.is_busy_; }, check);
    reader.is_busy_ = true;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    std::lock_guard lock(reader_.mutex_);
    reader_.is_busy_ = false;
    reader_.turn_ended_.notify_one();
  }

 private:
  Reader& reader_;
};

std::vector<Record> Reader::read(Queue& paths, int64_t most, InterruptionCheck check) {
  Turn turn(*this, check);
  std::vector<Record> records;
  while (records.empty() && most > 0) {
    if (failure_) {
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
    read_from_file(records, source_ ? "" : next_path(paths, check), most);
    if (records.empty() && !failure_) {
      check();  // The queue may give empty files for ever.
    }
  }
  std::lock_guard lock(mutex_);
  progress_.records += static_cast<int64_t>(records.size());
  return records;
}

// Opens `path` unless a file is open.
void Reader::read_from_file(std::vector<Record>& records, const std::string& path, int64_t most) {
  try {
    if (!source_) {
      source_ = open_(path);
    }
    for (Record record; !source_->is_spent() && source_->read(record);) {
      records.push_back(std::exchange(record, {}));
      if (static_cast<int64_t>(records.size()) == most && !source_->is_spent()) {
        return;
      }
    }
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
  finish_file();
}

void Reader::finish_file() {
  source_.reset();
  std::lock_guard lock(mutex_);
  ++progress_.files;
}

ReaderProgress Reader::progress() const {
  std::lock_guard lock(mutex_);
  return progress_;
}

void Reader::restart(ReaderProgress progress, InterruptionCheck check) {
  Turn turn(*this, check);
  source_.reset();
  failure_ = nullptr;
  std::lock_guard lock(mutex_);
  progress_ = progress;
}

}  // namespace graphmill::data
