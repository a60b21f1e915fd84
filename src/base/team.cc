#include "base/team.h"

#include <chrono>
#include <csignal>
#include <system_error>
#include <thread>

namespace graphmill {
namespace {

// The next kernel usually comes within microseconds, and the next run within a millisecond. Waking costs about 50 µs.
constexpr int kSpinsBeforeYielding = 1000;
constexpr auto kTimeBeforeSleeping = std::chrono::milliseconds(2);

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// Returns false if the condition has not come true after a while.
template <class Condition>
bool spin_until(Condition holds) {
  for (int spin = 0; spin < kSpinsBeforeYielding; ++spin) {
    if (holds()) {
      return true;
    }
    relax();
  }
  auto end = std::chrono::steady_clock::now() + kTimeBeforeSleeping;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > end) {
      return false;
    }
    std::this_thread::yield();
  }
  return true;
}

}  // namespace

void Team::serve(Worker& worker, int lane_number) {
  sigset_t all;  // Signals, such as Ctrl-C, belong to the program's own threads.
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  while (true) {
    bool has_offer = spin_until([&] { return worker.state.load(std::memory_order_relaxed) == State::kOffered; });
    State expected = has_offer ? State::kOffered : State::kIdle;
    if (!worker.state.compare_exchange_strong(expected, has_offer ? State::kWorking : State::kAsleep)) {
      continue;
    }
    if (has_offer) {
      (*worker.lane)(lane_number);
      worker.state.store(State::kIdle, std::memory_order_release);
    } else {
      worker.state.wait(State::kAsleep);
    }
  }
}

void Team::hire() {
  Worker& worker = workers_.emplace_back();
  try {
    std::thread(serve, std::ref(worker), static_cast<int>(workers_.size())).detach();
  } catch (const std::system_error&) {
    return;  // Without a thread, every offer is simply taken back.
  }
}

void Team::run(int count, FunctionRef<void(int)> lane) {
  while (static_cast<int>(workers_.size()) < count - 1) {
    hire();
  }
  for (int number = 1; number < count; ++number) {
    Worker& worker = workers_[number - 1];
    worker.lane = &lane;
    if (worker.state.exchange(State::kOffered) == State::kAsleep) {
      worker.state.notify_one();
    }
  }
  lane(0);
  for (int number = 1; number < count; ++number) {
    State expected = State::kOffered;
    if (workers_[number - 1].state.compare_exchange_strong(expected, State::kIdle)) {
      lane(number);
    }
  }
  for (int number = 1; number < count; ++number) {
    const Worker& worker = workers_[number - 1];
    while (!spin_until([&] { return worker.state.load(std::memory_order_acquire) != State::kWorking; })) {
    }
  }
}

}  // namespace graphmill
