// A queue of tuples of tensors, which threads fill and drain. Whoever changes it also serves those who wait, in the
// order in which they came, so a batch may be larger than the capacity and is never interleaved with another.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>

#include "base/forking.h"
#include "graph/pending_wait.h"

namespace graphmill::data {

using Tuple = std::vector<Tensor>;

enum class QueueKind { kFifo, kPaddingFifo, kRandomShuffle, kPriority, kStagingArea };

struct QueueSpec {
  QueueKind kind = QueueKind::kFifo;
  std::vector<DType> dtypes;
  std::vector<Shape> shapes;  // Empty if any will do.
  int64_t capacity = -1;      // Negative for no limit.
  int64_t byte_limit = -1;
  int64_t min_after_dequeue = 0;

  bool operator==(const QueueSpec& other) const = default;
};

void append_text(std::string& out, QueueKind kind);
void append_text(std::string& out, const QueueSpec& spec);

class Queue final : public Resource, public std::enable_shared_from_this<Queue> {
 public:
  // A shuffling queue draws from `random_word`. `origin` is the node that messages name.
  Queue(QueueSpec spec, const Node& origin, std::function<uint32_t()> random_word = nullptr);

  // Keeps the tuples, which must fit the spec. Returns null if all found room at once. Raises Cancelled once closed.
  std::unique_ptr<PendingWait> enqueue(std::vector<Tuple> tuples);
  // Raises OutOfRange if the queue is closed with too few. A dequeue that fails leaves the tuples in the queue.
  std::vector<Tuple> dequeue(int64_t count, bool allows_fewer, InterruptionCheck check);
  Tuple peek(int64_t index, InterruptionCheck check);
  void clear();
  // Enqueues that are waiting still complete, unless they are cancelled.
  void close(bool cancels_pending_enqueues);

  int64_t size() const;
  bool is_closed() const;
  bool was_ever_given_to() const;
  std::string title() const;  // "FIFOQueue 'batch/fifo_queue'"

  const QueueSpec spec;
  const Node& origin;

 private:
  class Offer;
  struct Request {
    int64_t count;
    bool allows_fewer;
    std::vector<Tuple> tuples = {};
    bool is_done = false;
    bool has_failed = false;
    std::condition_variable changed = {};
  };

  int64_t stored() const { return static_cast<int64_t>(tuples_.size()); }
  bool has_ended() const { return is_closed_ && offers_.empty(); }
  bool has_room_for(const Tuple& tuple) const;
  void store(Tuple tuple);
  Tuple remove_next();
  void put_back(Request& request);
  bool accept_offers();
  bool may_take(int64_t missing) const;
  bool fill_first_request();
  void serve();
  void withdraw_requests();
  [[noreturn]] void fail_as_inherited(const char* lack) const;

  std::function<uint32_t()> random_word_;
  mutable std::mutex mutex_;
  std::condition_variable has_grown_;
  std::deque<Tuple> tuples_;
  int64_t bytes_ = 0;
  std::list<Offer*> offers_;
  std::list<Request*> requests_;
  bool is_closed_ = false;
  bool was_given_to_ = false;
  ProcessMark process_;
  AfterFork after_fork_{[this] { withdraw_requests(); }};
};

}  // namespace graphmill::data
