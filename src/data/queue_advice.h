// Says why a dequeue got nothing. Only the front end knows which threads should be filling a queue, so it is asked.
#pragma once

#include "data/queue.h"

namespace graphmill::data {

enum class Shortage {
  kLongWait,  // The dequeue goes on waiting, and nothing was ever enqueued. The adviser may warn.
  kTimedOut,
  kClosed,
};

// Gets what the engine knows, and returns lines to add to it. It runs on the waiting thread, with no lock held.
using QueueAdviser = std::string (*)(const Queue& queue, Shortage shortage, const std::string& facts);

void set_queue_adviser(QueueAdviser adviser);

// Queue::dequeue, with the explanations.
std::vector<Tuple> dequeue_or_explain(Queue& queue, int64_t count, bool allows_fewer, InterruptionCheck check);

}  // namespace graphmill::data
