// A reader takes file names from a queue and gives the files' records one by one, each with a key that says where it
// came from. Threads may share one.
#pragma once

#include "data/queue.h"

namespace graphmill::data {

struct Record {
  std::string key;
  std::string value;
};

// The records of one file.
class RecordSource {
 public:
  virtual ~RecordSource() = default;
  virtual bool read(Record& record) = 0;  // False at the end.
  // Whether it is known, without reading, that no record is left.
  virtual bool is_spent() const { return false; }
};

using SourceOpener = std::function<std::unique_ptr<RecordSource>(const std::string& path)>;

struct ReaderProgress {
  int64_t records = 0;
  int64_t files = 0;  // That are finished.
};

class Reader final : public Resource {
 public:
  // One that `can_resume` is never left in the middle of a file, so its progress is all of its state.
  Reader(SourceOpener open, bool can_resume) : can_resume(can_resume), open_(std::move(open)) {}

  // Between one and `most` records, from one file. A file that raises an error is given up.
  std::vector<Record> read(Queue& paths, int64_t most, InterruptionCheck check);
  ReaderProgress progress() const;
  // Drops the open file.
  void restart(ReaderProgress progress, InterruptionCheck check);

  const bool can_resume;

 private:
  class Turn;

  void read_from_file(std::vector<Record>& records, const std::string& path, int64_t most);
  void finish_file();

  SourceOpener open_;
  // These two belong to the thread whose turn it is, which holds no lock, since it may wait for a file name.
  std::unique_ptr<RecordSource> source_;
  std::exception_ptr failure_;  // Raised once the sound records before it have been handed out.

  mutable std::mutex mutex_;
  std::condition_variable turn_ended_;
  bool is_busy_ = false;
  ReaderProgress progress_;
  AfterFork after_fork_{[this] { is_busy_ = false; }};
};

}  // namespace graphmill::data
