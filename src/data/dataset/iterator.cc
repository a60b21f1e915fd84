#include "data/dataset/iterator.h"

#include <chrono>

#include "base/error.h"

namespace graphmill::data {

// Freeing a cursor waits for its threads, so in both of these the old one outlives the lock.
void Iterator::reset(CursorPtr cursor) {
  auto pass = std::make_shared<Pass>();
  pass->cursor = std::move(cursor);
  std::lock_guard lock(mutex_);
  if (!is_shut_down_) {
    pass_.swap(pass);
  }
}

void Iterator::shut_down() {
  std::shared_ptr<Pass> pass;
  std::lock_guard lock(mutex_);
  is_shut_down_ = true;
  pass_.swap(pass);
}

bool Iterator::next(Element& element, InterruptionCheck check) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Pass> pass = pass_;
  lock.unlock();
  if (!pass) {
    check();
    fail(ErrorCode::kFailedPrecondition, "GetNext() failed because the iterator has not been initialized. Run ",
         "sess.run(iterator.initializer), or an op from iterator.make_initializer(dataset), first.");
  }
  constexpr auto kCheckPeriod = std::chrono::milliseconds(10);
  std::unique_lock reading(pass->mutex, std::try_to_lock);
  while (!reading && !reading.try_lock_for(kCheckPeriod)) {
    check();
  }
  return pass->cursor->next(element, check);
}

}  // namespace graphmill::data
