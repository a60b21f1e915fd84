#include "data/dataset/iterator.h"

#include <chrono>

#include "base/error.h"

namespace graphmill::data {
namespace {

[[noreturn]] void fail_uninitialized(std::string_view action) {
  fail(ErrorCode::kFailedPrecondition, action, " failed because the iterator has not been initialized. Run ",
       "sess.run(iterator.initializer), or an op from iterator.make_initializer(dataset), first.");
}

}  // namespace

void fail_as_inherited() {
  fail(ErrorCode::kFailedPrecondition, "this process is a forked child, and the threads that were reading the dataset ",
       "are in the parent.\nFix: run the iterator's initializer in the child, or open a new Session there.");
}

// Freeing a cursor waits for its threads, so in both of these the old one outlives the lock.
void Iterator::reset(Source source, Position position) {
  auto reading = std::make_shared<Reading>();
  reading->cursor = source(position);
  reading->source = std::move(source);
  reading->pass = position.pass;
  reading->taken = position.taken;
  std::lock_guard lock(mutex_);
  if (!is_shut_down_) {
    reading_.swap(reading);
  }
}

void Iterator::shut_down() {
  std::shared_ptr<Reading> reading;
  std::lock_guard lock(mutex_);
  is_shut_down_ = true;
  reading_.swap(reading);
}

std::shared_ptr<Iterator::Reading> Iterator::current() {
  std::lock_guard lock(mutex_);
  return reading_;
}

bool Iterator::next(Element& element, InterruptionCheck check) {
  std::shared_ptr<Reading> reading = current();
  if (!reading) {
    check();
    fail_uninitialized("GetNext()");
  }
  if (reading->is_torn) {
    fail_as_inherited();
  }
  constexpr auto kCheckPeriod = std::chrono::milliseconds(10);
  std::unique_lock turn(reading->mutex, std::try_to_lock);
  while (!turn && !turn.try_lock_for(kCheckPeriod)) {
    check();
  }
  bool has_element = reading->cursor->next(element, check);
  reading->taken += has_element ? 1 : 0;
  return has_element;
}

Iterator::Position Iterator::position() {
  std::shared_ptr<Reading> reading = current();
  if (!reading) {
    fail_uninitialized("Saving its position");
  }
  return {reading->pass, reading->taken};
}

void Iterator::seek(Position position) {
  std::shared_ptr<Reading> reading = current();
  if (!reading) {
    fail_uninitialized("Restoring its position");
  }
  reset(reading->source, position);
}

}  // namespace graphmill::data
