// The resource behind a tf.data.Iterator: a cursor that runs share, and that can be replaced under them.
#pragma once

#include <atomic>
#include <mutex>

#include "base/forking.h"
#include "data/dataset/dataset.h"

namespace graphmill::data {

class Iterator final : public Resource {
 public:
  // All that it takes to come back to a place in a dataset.
  struct Position {
    Pass pass;
    int64_t taken = 0;
  };
  using Source = std::function<CursorPtr(Position)>;

  // Runs that are reading from the old cursor finish with it.
  void reset(Source source) { reset(std::move(source), {Pass::with_new_salt()}); }
  // These raise FailedPrecondition if there is no source yet.
  bool next(Element& element, InterruptionCheck check);
  Position position();
  void seek(Position position);

  void shut_down() override;

 private:
  struct Reading {
    Source source;
    Pass pass;
    std::atomic<int64_t> taken;
    CursorPtr cursor;
    std::timed_mutex mutex;
    bool is_torn = false;  // A fork came in the middle of an element.
    AfterFork after_fork{[this] { is_torn = !std::unique_lock(mutex, std::try_to_lock); }};
  };

  void reset(Source source, Position position);
  std::shared_ptr<Reading> current();  // Null if there is no source.

  std::mutex mutex_;
  std::shared_ptr<Reading> reading_;
  bool is_shut_down_ = false;
};

// For a pass that cannot go on in a forked child.
[[noreturn]] void fail_as_inherited();

}  // namespace graphmill::data
