#include "data/dataset/read_ahead.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <system_error>
#include <thread>

#include "base/error.h"
#include "base/forking.h"
#include "base/limits.h"
#include "base/waiting.h"
#include "data/dataset/iterator.h"

namespace graphmill::data {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kTimeToStop = std::chrono::seconds(1);
constexpr size_t kMostSpareBytes = size_t{16} << 20;

// Not an Error, so that nothing on its way up explains or ignores it.
struct Stopped final : std::exception {};

std::atomic<std::thread::id> exiting_thread;

struct Slot {
  Element element;
  std::exception_ptr failure;
  size_t bytes = 0;
  bool is_end = false;
  bool is_ready = false;  // Until then the rest is one worker's alone.
};

size_t bytes_of(const Element& element) {
  size_t bytes = 0;
  for (const Tensor& tensor : element) {
    bytes += tensor.byte_size();
    for (int64_t i = 0; tensor.dtype() == DType::kString && i < tensor.size(); ++i) {
      bytes += tensor.string_at(i).size();
    }
  }
  return bytes;
}

// What the consumer and the workers share.
class Conveyor : public std::enable_shared_from_this<Conveyor> {
 public:
  Conveyor(CursorPtr input, ReadAhead options) : input_(std::move(input)), options_(std::move(options)) {}

  void start() {
    std::lock_guard lock(mutex_);
    const Limits limits = Limits::of_this_thread();
    try {
      for (; running_ < options_.threads; ++running_) {
        // The empty charge keeps the cap alive.
        std::thread([self = shared_from_this(), limits, keeps_cap = Charge()] {
          const LimitsScope scope(limits);
          self->work();
        }).detach();
      }
    } catch (const std::system_error& error) {
      if (running_ == 0) {
        fail(ErrorCode::kResourceExhausted, "cannot start a thread: ", error.what(), ".");
      }
    }
    holding_input_ = running_;
  }

  Slot take(InterruptionCheck check) {
    std::unique_lock lock(mutex_);
    auto check_all = [&] {
      check();
      if (is_stopping_ && exiting_thread == std::this_thread::get_id()) {
        fail(ErrorCode::kCancelled, "its threads have stopped, since the process is exiting.");
      }
    };
    wait_until(
        lock, has_result_, [this] { return !slots_.empty() && slots_.front().is_ready; }, check_all);
    Slot slot = std::move(slots_.front());
    slots_.pop_front();
    bytes_ -= slot.bytes;
    if (is_capped_ && slot.failure && --untaken_failures_ == 0) {
      has_room_.notify_all();
    }
    bool wakes_worker = std::cmp_less(slots_.size(), refill_below_);
    lock.unlock();
    if (wakes_worker) {
      has_room_.notify_one();
    }
    return slot;
  }

  // Its threads are in the parent, and may have held any of its locks.
  bool is_inherited() const { return process_.is_inherited(); }

  void ask_to_stop() {
    std::lock_guard lock(mutex_);
    is_stopping_ = true;
    has_room_.notify_all();
  }

  void wait_for_stop(Clock::time_point deadline) {
    const ForkPause pause;
    std::unique_lock lock(mutex_);
    is_abandoned_ = is_abandoned_ || !has_stopped_.wait_until(lock, deadline, [this] { return running_ == 0; });
  }

 private:
  void work() {
    while (fill_slot()) {
    }
    std::unique_lock lock(mutex_);
    if (--holding_input_ == 0) {
      lock.unlock();
      drop_input();
      lock.lock();
    }
    --running_;
    has_stopped_.notify_all();
  }

  // This stops the threads further up, and lets a generator finish.
  void drop_input() {
    const ForkDelay delay;
    input_.reset();
  }

  bool has_room() const {
    return std::cmp_less(slots_.size(), options_.least) ||
           (std::cmp_less(slots_.size(), options_.most) && bytes_ < kMostSpareBytes);
  }

  // Null if there is nothing more to do.
  Slot* claim_slot() {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [this] { return is_stopping_ || untaken_failures_ == 0; });
    if (!has_room()) {
      // Waking a thread costs more than a cheap element does, so it sleeps until there is room for several.
      refill_below_ = std::max(options_.least, static_cast<int64_t>(slots_.size()) / 2);
      has_room_.wait(lock,
                     [this] { return is_stopping_ || has_ended_ || std::cmp_less(slots_.size(), refill_below_); });
      refill_below_ = 0;
    }
    return is_stopping_ || has_ended_ ? nullptr : &slots_.emplace_back();
  }

  bool fill_slot() {
    std::unique_lock reading(input_mutex_);
    Slot* slot = claim_slot();
    if (slot == nullptr) {
      return false;
    }
    const ForkDelay delay;
    auto check = [this] {
      let_fork_pass();
      if (is_stopping_) {
        throw Stopped();
      }
    };
    try {
      slot->is_end = !input_->next(slot->element, check);
      reading.unlock();
      slot->is_end = slot->is_end || (options_.transform && !options_.transform(slot->element, check));
      slot->bytes = options_.most > options_.least ? bytes_of(slot->element) : 0;
    } catch (const Stopped&) {
      return false;
    } catch (const std::exception&) {
      slot->failure = std::current_exception();
    }
    publish(*slot);
    return true;
  }

  void publish(Slot& slot) {
    std::unique_lock lock(mutex_);
    slot.is_ready = true;
    bytes_ += slot.bytes;
    untaken_failures_ += is_capped_ && slot.failure ? 1 : 0;
    if (slot.is_end) {
      has_ended_ = true;
      has_room_.notify_all();
    }
    bool is_awaited = &slot == &slots_.front();
    lock.unlock();
    if (is_awaited) {
      has_result_.notify_one();
    }
  }

  std::mutex input_mutex_;  // Held from claiming a slot to reading its element, which keeps them in order.
  CursorPtr input_;
  const ReadAhead options_;
  const bool is_capped_ = Limits::of_this_thread().memory_cap != nullptr;
  const ProcessMark process_;

  std::mutex mutex_;
  std::condition_variable has_room_;
  std::condition_variable has_result_;
  std::condition_variable has_stopped_;
  std::deque<Slot> slots_;
  size_t bytes_ = 0;
  int64_t refill_below_ = 0;
  int untaken_failures_ = 0;  // Under a cap. They are not charged for, so they must not pile up.
  int running_ = 0;
  int holding_input_ = 0;
  bool has_ended_ = false;
  bool is_abandoned_ = false;
  std::atomic<bool> is_stopping_ = false;
};

class Conveyors {
 public:
  static Conveyors& instance() {
    static auto* const conveyors = new Conveyors;  // Never destroyed: threads may outlive static objects.
    return *conveyors;
  }

  void add(const std::shared_ptr<Conveyor>& conveyor) {
    std::lock_guard lock(mutex_);
    std::erase_if(all_, [](const auto& known) { return known.expired(); });
    all_.push_back(conveyor);
  }

  std::vector<std::shared_ptr<Conveyor>> alive() {
    std::lock_guard lock(mutex_);
    std::vector<std::shared_ptr<Conveyor>> found;
    for (const auto& known : all_) {
      if (std::shared_ptr<Conveyor> conveyor = known.lock(); conveyor && !conveyor->is_inherited()) {
        found.push_back(std::move(conveyor));
      }
    }
    return found;
  }

 private:
  Conveyors() { hold_across_forks(mutex_); }

  std::mutex mutex_;
  std::vector<std::weak_ptr<Conveyor>> all_;
};

class ReadAheadCursor final : public Cursor {
 public:
  ReadAheadCursor(CursorPtr input, ReadAhead options) : input_(std::move(input)), options_(std::move(options)) {}

  ~ReadAheadCursor() override {
    if (conveyor_ && !conveyor_->is_inherited()) {
      conveyor_->ask_to_stop();
      conveyor_->wait_for_stop(Clock::now() + kTimeToStop);
    }
  }

  void start() {
    if (!conveyor_) {
      conveyor_ = std::make_shared<Conveyor>(std::move(input_), std::move(options_));
      Conveyors::instance().add(conveyor_);
    }
    if (conveyor_->is_inherited()) {
      fail_as_inherited();
    }
    if (!has_started_) {
      conveyor_->start();
      has_started_ = true;
    }
  }

  bool next(Element& element, InterruptionCheck check) override {
    if (has_ended_) {
      return false;
    }
    start();
    Slot slot = conveyor_->take(check);
    if (slot.failure) {
      std::rethrow_exception(slot.failure);
    }
    element = std::move(slot.element);
    has_ended_ = slot.is_end;
    return !has_ended_;
  }

 private:
  CursorPtr input_;  // Until the conveyor takes it over, and likewise the options.
  ReadAhead options_;
  std::shared_ptr<Conveyor> conveyor_;
  bool has_started_ = false;
  bool has_ended_ = false;
};

}  // namespace

CursorPtr read_ahead(CursorPtr input, ReadAhead options) {
  bool starts_at_once = options.starts_at_once;
  auto cursor = std::make_unique<ReadAheadCursor>(std::move(input), std::move(options));
  if (starts_at_once) {
    cursor->start();
  }
  return cursor;
}

void stop_reading_ahead() {
  exiting_thread = std::this_thread::get_id();
  std::vector<std::shared_ptr<Conveyor>> conveyors = Conveyors::instance().alive();
  for (const auto& conveyor : conveyors) {
    conveyor->ask_to_stop();
  }
  Clock::time_point deadline = Clock::now() + kTimeToStop;
  for (const auto& conveyor : conveyors) {
    conveyor->wait_for_stop(deadline);
  }
}

}  // namespace graphmill::data
