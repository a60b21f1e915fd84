#include "data/queue_advice.h"

#include <atomic>
#include <chrono>
#include <optional>

#include "base/error.h"
#include "graph/explain.h"

namespace graphmill::data {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kLongWait = std::chrono::seconds(2);

std::atomic<QueueAdviser> adviser = nullptr;

std::string facts_of(const Queue& queue) {
  if (!queue.was_ever_given_to()) {
    return text("Nothing has been put into ", queue.title(), " in this session.");
  }
  std::string kept = text(", and keeps ", queue.spec.min_after_dequeue, " back until it is closed");
  return text(queue.title(), " holds ", queue.size(), " elements", queue.spec.min_after_dequeue > 0 ? kept : "", ".");
}

std::string advice(const Queue& queue, Shortage shortage) {
  QueueAdviser advise = adviser;
  return advise == nullptr ? "" : advise(queue, shortage, facts_of(queue) + creation_lines(queue.origin));
}

}  // namespace

void set_queue_adviser(QueueAdviser new_adviser) { adviser = new_adviser; }

std::vector<Tuple> dequeue_or_explain(Queue& queue, int64_t count, bool allows_fewer, InterruptionCheck check) {
  std::optional<Clock::time_point> advice_time;
  auto check_and_advise = [&] {
    check();
    if (!advice_time) {
      advice_time = Clock::now() + kLongWait;
    } else if (Clock::now() > *advice_time && !queue.was_ever_given_to()) {
      advice_time = Clock::time_point::max();
      advice(queue, Shortage::kLongWait);
    }
  };
  try {
    return queue.dequeue(count, allows_fewer, check_and_advise);
  } catch (Error& error) {
    if (error.code == ErrorCode::kDeadlineExceeded) {
      error.message += text(" It was waiting for ", count, count == 1 ? " element. " : " elements. ", facts_of(queue),
                            advice(queue, Shortage::kTimedOut));
    } else if (error.code == ErrorCode::kOutOfRange) {
      error.message += advice(queue, Shortage::kClosed);
    }
    throw;
  }
}

}  // namespace graphmill::data
