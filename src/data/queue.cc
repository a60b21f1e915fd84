#include "data/queue.h"

#include <algorithm>

#include "base/error.h"
#include "base/waiting.h"

namespace graphmill::data {
namespace {

int64_t bytes_of(const Tuple& tuple) {
  size_t bytes = 0;
  for (const Tensor& tensor : tuple) {
    bytes += tensor.byte_size();
  }
  return static_cast<int64_t>(bytes);
}

int64_t priority_of(const Tuple& tuple) { return tuple[0].elements<int64_t>()[0]; }

}  // namespace

void append_text(std::string& out, QueueKind kind) {
  switch (kind) {
    case QueueKind::kFifo: out += "FIFOQueue"; break;
    case QueueKind::kPaddingFifo: out += "PaddingFIFOQueue"; break;
    case QueueKind::kRandomShuffle: out += "RandomShuffleQueue"; break;
    case QueueKind::kPriority: out += "PriorityQueue"; break;
    case QueueKind::kStagingArea: out += "StagingArea"; break;
  }
}

void append_text(std::string& out, const QueueSpec& spec) {
  out += text("a ", spec.kind, " of (");
  for (size_t i = 0; i < spec.dtypes.size(); ++i) {
    out += text(i == 0 ? "" : ", ", spec.dtypes[i], spec.shapes.empty() ? "" : text(spec.shapes[i]));
  }
  out += spec.capacity < 0 ? ")" : text(") with capacity ", spec.capacity);
  out += spec.byte_limit < 0 ? "" : text(" and memory_limit ", spec.byte_limit);
  out += spec.min_after_dequeue == 0 ? "" : text(" and min_after_dequeue ", spec.min_after_dequeue);
}

// The tuples of one enqueue that have not found room yet.
class Queue::Offer final : public PendingWait {
 public:
  Offer(std::shared_ptr<Queue> queue, std::vector<Tuple> tuples)
      : tuples(std::move(tuples)), queue_(std::move(queue)) {}
  Offer(const Offer&) = delete;
  Offer& operator=(const Offer&) = delete;

  ~Offer() override {
    std::lock_guard lock(queue_->mutex_);
    if (queue_->offers_.remove(this) > 0) {
      queue_->serve();
    }
  }

  void finish(InterruptionCheck check) override {
    std::unique_lock lock(queue_->mutex_);
    if (!is_accepted() && !is_cancelled && queue_->process_.is_inherited()) {
      queue_->fail_as_inherited("is full");
    }
    wait_until(
        lock, changed, [this] { return is_accepted() || is_cancelled; }, check);
    if (is_cancelled) {
      fail(ErrorCode::kCancelled, "Enqueue operation was cancelled: ", queue_->title(),
           " was closed while it was full.");
    }
  }

  bool is_accepted() const { return next == tuples.size(); }

  std::vector<Tuple> tuples;
  size_t next = 0;
  bool is_cancelled = false;
  std::condition_variable changed;

 private:
  std::shared_ptr<Queue> queue_;
};

Queue::Queue(QueueSpec spec, const Node& origin, std::function<uint32_t()> random_word)
    : spec(std::move(spec)), origin(origin), random_word_(std::move(random_word)) {}

std::unique_ptr<PendingWait> Queue::enqueue(std::vector<Tuple> tuples) {
  if (spec.byte_limit >= 0 && !tuples.empty() && bytes_of(tuples[0]) > spec.byte_limit) {
    fail(ErrorCode::kResourceExhausted, "the tensors take ", bytes_of(tuples[0]), " bytes, but the memory_limit of ",
         title(), " is ", spec.byte_limit, ".");
  }
  auto offer = std::make_unique<Offer>(shared_from_this(), std::move(tuples));
  std::lock_guard lock(mutex_);
  if (is_closed_) {
    fail(ErrorCode::kCancelled, title(), " is closed.");
  }
  if (!offer->is_accepted()) {
    was_given_to_ = true;
    offers_.push_back(offer.get());
    serve();
  }
  return offer->is_accepted() ? nullptr : std::move(offer);
}

std::vector<Tuple> Queue::dequeue(int64_t count, bool allows_fewer, InterruptionCheck check) {
  if (count == 0) {
    return {};
  }
  Request request{count, allows_fewer};
  std::unique_lock lock(mutex_);
  requests_.push_back(&request);
  try {
    serve();
    if (!request.is_done && process_.is_inherited()) {
      fail_as_inherited("has too few elements");
    }
    wait_until(
        lock, request.changed, [&request] { return request.is_done; }, check);
  } catch (...) {
    requests_.remove(&request);
    put_back(request);
    serve();
    throw;
  }
  if (request.has_failed) {
    fail(ErrorCode::kOutOfRange, title(), " is closed and has insufficient elements (requested ", count,
         ", current size ", stored(), ")");
  }
  return std::move(request.tuples);
}

Tuple Queue::peek(int64_t index, InterruptionCheck check) {
  std::unique_lock lock(mutex_);
  if (index >= stored() && process_.is_inherited()) {
    fail_as_inherited("has too few elements");
  }
  wait_until(
      lock, has_grown_, [&] { return index < stored(); }, check);
  return tuples_[index];
}

void Queue::clear() {
  std::lock_guard lock(mutex_);
  tuples_.clear();
  bytes_ = 0;
  serve();
}

void Queue::close(bool cancels_pending_enqueues) {
  std::lock_guard lock(mutex_);
  if (cancels_pending_enqueues) {
    for (Offer* offer : std::exchange(offers_, {})) {
      offer->is_cancelled = true;
      offer->changed.notify_one();
    }
  } else if (is_closed_) {
    fail(ErrorCode::kCancelled, "Queue '", origin.name, "' is already closed.");
  }
  is_closed_ = true;
  serve();
}

int64_t Queue::size() const {
  std::lock_guard lock(mutex_);
  return stored();
}

bool Queue::is_closed() const {
  std::lock_guard lock(mutex_);
  return has_ended();
}

bool Queue::was_ever_given_to() const {
  std::lock_guard lock(mutex_);
  return was_given_to_;
}

std::string Queue::title() const { return text(spec.kind, " '", origin.name, "'"); }

bool Queue::has_room_for(const Tuple& tuple) const {
  return (spec.capacity < 0 || stored() < spec.capacity) &&
         (spec.byte_limit < 0 || bytes_ + bytes_of(tuple) <= spec.byte_limit);
}

void Queue::store(Tuple tuple) {
  bytes_ += bytes_of(tuple);
  auto place = tuples_.end();
  if (spec.kind == QueueKind::kPriority) {
    place = std::ranges::upper_bound(tuples_, priority_of(tuple), {}, priority_of);
  }
  tuples_.insert(place, std::move(tuple));
  has_grown_.notify_all();
}

Tuple Queue::remove_next() {
  Tuple tuple;
  if (spec.kind == QueueKind::kRandomShuffle) {
    std::swap(tuples_[random_word_() % tuples_.size()], tuples_.back());
    tuple = std::move(tuples_.back());
    tuples_.pop_back();
  } else {
    tuple = std::move(tuples_.front());
    tuples_.pop_front();
  }
  bytes_ -= bytes_of(tuple);
  return tuple;
}

void Queue::put_back(Request& request) {
  for (; !request.tuples.empty(); request.tuples.pop_back()) {
    bytes_ += bytes_of(request.tuples.back());
    tuples_.push_front(std::move(request.tuples.back()));
  }
  if (spec.kind == QueueKind::kPriority) {
    std::ranges::stable_sort(tuples_, {}, priority_of);
  }
}

// Returns whether anything changed, as does fill_first_request.
bool Queue::accept_offers() {
  bool has_changed = false;
  while (!offers_.empty() && has_room_for(offers_.front()->tuples[offers_.front()->next])) {
    Offer& offer = *offers_.front();
    store(std::move(offer.tuples[offer.next++]));
    has_changed = true;
    if (offer.is_accepted()) {
      offers_.pop_front();
      offer.changed.notify_one();
    }
  }
  return has_changed;
}

bool Queue::may_take(int64_t missing) const {
  if (has_ended()) {
    return stored() > 0;
  }
  // A batch comes out sorted if it is taken at once.
  bool waits_for_all = spec.kind == QueueKind::kPriority && (spec.capacity < 0 || missing <= spec.capacity);
  return waits_for_all ? stored() >= missing : stored() > spec.min_after_dequeue;
}

bool Queue::fill_first_request() {
  if (requests_.empty()) {
    return false;
  }
  Request& request = *requests_.front();
  int64_t missing = request.count - static_cast<int64_t>(request.tuples.size());
  int64_t missing_before = missing;
  if (has_ended() && stored() < missing) {
    request.has_failed = !request.allows_fewer || (request.tuples.empty() && tuples_.empty());
  }
  if (request.has_failed) {
    put_back(request);
  } else {
    for (; missing > 0 && may_take(missing); --missing) {
      request.tuples.push_back(remove_next());
    }
  }
  if (missing > 0 && !has_ended()) {
    return missing != missing_before;
  }
  request.is_done = true;
  requests_.pop_front();
  request.changed.notify_one();
  return true;
}

void Queue::serve() {
  while (accept_offers() || fill_first_request()) {
  }
}

void Queue::withdraw_requests() {
  for (Request* request : std::exchange(requests_, {})) {
    put_back(*request);
  }
}

void Queue::fail_as_inherited(const char* lack) const {
  fail(ErrorCode::kFailedPrecondition, title(), " ", lack, ". This process is a forked child with its own copy of the ",
       "queue, and the threads that serve it are in the parent.\nFix: open a new Session in the child. To pass data ",
       "between processes, use a multiprocessing.Queue.");
}

}  // namespace graphmill::data
