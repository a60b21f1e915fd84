// Stops a run when its time is up, its session closes, or the caller's poll says so.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <optional>

#include "base/error.h"
#include "base/forking.h"
#include "graph/session_state.h"
#include "runtime/session.h"

namespace graphmill {

class Interruption {
 public:
  Interruption(const RunOptions& options, const std::atomic<bool>& is_closed)
      : options_(options), is_closed_(is_closed) {
    if (options.timeout_ms > 0) {
      deadline_ = Clock::now() + std::chrono::milliseconds(options.timeout_ms);
    }
  }

  // For a function's call, which stops when its caller should.
  Interruption(InterruptionCheck outer, const std::atomic<bool>& is_closed) : is_closed_(is_closed), outer_(outer) {}

  bool is_for_function() const { return outer_.has_value(); }

  // Called once per step or iteration. It reads the clock only as often as the pace of the calls requires.
  void check() {
    if (--countdown_ <= 0) {
      check_now();
    }
  }

  void check_deadline() const {
    if (options_.timeout_ms > 0 && Clock::now() > deadline_) {
      fail(ErrorCode::kDeadlineExceeded, "the run took more than its timeout of ", options_.timeout_ms, " ms.");
    }
  }

  void check_closed() const {
    if (is_closed_.load(std::memory_order_relaxed)) {
      fail(ErrorCode::kCancelled, "the session was closed during the run.");
    }
  }

  void check_now() {
    let_fork_pass();
    check_closed();
    if (outer_) {
      (*outer_)();
    }
    check_deadline();
    Clock::time_point now = Clock::now();
    period_ = now - last_check_ < kClockPeriod ? std::min(2 * period_, kLongestCountdown) : 1;
    countdown_ = period_;
    last_check_ = now;
    if (last_poll_ == Clock::time_point()) {
      last_poll_ = now;
    } else if (options_.poll != nullptr && now - last_poll_ > kPollPeriod) {
      last_poll_ = now;
      options_.poll();
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr auto kClockPeriod = std::chrono::microseconds(200);
  static constexpr auto kPollPeriod = std::chrono::milliseconds(20);
  static constexpr int kLongestCountdown = 1024;

  RunOptions options_;
  const std::atomic<bool>& is_closed_;
  std::optional<InterruptionCheck> outer_;
  Clock::time_point deadline_;
  Clock::time_point last_check_;
  Clock::time_point last_poll_;
  int period_ = 1;
  int countdown_ = 2;  // A run of one step never reads the clock.
};

}  // namespace graphmill
