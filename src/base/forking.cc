#include "base/forking.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

namespace graphmill {
namespace {

constexpr auto kLongestDelay = std::chrono::seconds(3);
constexpr auto kPollPeriod = std::chrono::microseconds(100);

thread_local int own_delays = 0;
std::atomic<int> delaying_threads = 0;
std::atomic<bool> fork_is_waiting = false;
std::mutex gate;  // The forking thread holds it throughout.
bool fork_is_tidy = true;

// These change only in a new child, which has one thread.
int generation = 0;
int latest_untidy_generation = 0;

struct Registry {
  std::mutex mutex;
  std::list<std::function<void()>> repairs;
  std::vector<std::mutex*> held_locks;
};

Registry& registry() {
  static auto* const instance = new Registry;  // Never destroyed: threads may outlive static objects.
  return *instance;
}

void start_delaying() {
  for (++delaying_threads; fork_is_waiting; ++delaying_threads) {
    --delaying_threads;
    const std::lock_guard passage(gate);
  }
}

bool wait_for_pauses() {
  const auto deadline = std::chrono::steady_clock::now() + kLongestDelay;
  while (delaying_threads > 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      return false;
    }
    std::this_thread::sleep_for(kPollPeriod);
  }
  return true;
}

void before_fork() {
  if (own_delays > 0) {
    --delaying_threads;
  }
  gate.lock();
  fork_is_waiting = true;
  fork_is_tidy = wait_for_pauses();
  registry().mutex.lock();
  for (std::mutex* mutex : registry().held_locks) {
    mutex->lock();
  }
}

void after_fork() {
  for (std::mutex* mutex : registry().held_locks) {
    mutex->unlock();
  }
  registry().mutex.unlock();
  if (own_delays > 0) {
    ++delaying_threads;
  }
  fork_is_waiting = false;
  gate.unlock();
}

void after_fork_in_child() {
  delaying_threads = 0;
  after_fork();
  ++generation;
  if (!fork_is_tidy) {
    latest_untidy_generation = generation;
  }
  for (std::function<void()>& repair : registry().repairs) {
    if (!fork_is_tidy) {
      repair = [] {};  // Its owner may be half changed, also in this child's children.
    }
    repair();
  }
}

const int kForkHandlers = pthread_atfork(before_fork, after_fork, after_fork_in_child);

}  // namespace

ForkDelay::ForkDelay() {
  if (own_delays++ == 0) {
    start_delaying();
  }
}

ForkDelay::~ForkDelay() {
  if (--own_delays == 0) {
    --delaying_threads;
  }
}

ForkPause::ForkPause() : delays_(own_delays) {
  if (delays_ > 0) {
    // Otherwise the fork would come just as this thread enters the user's code, such as Python's thread set-up.
    let_fork_pass();
    own_delays = 0;
    --delaying_threads;
  }
}

ForkPause::~ForkPause() {
  if (delays_ > 0) {
    start_delaying();
    own_delays = delays_;
  }
}

void let_fork_pass() {
  if (fork_is_waiting && own_delays > 0) {
    --delaying_threads;
    start_delaying();
  }
}

ProcessMark::ProcessMark() : generation_(generation) {}

bool ProcessMark::is_inherited() const { return generation_ != generation; }

bool ProcessMark::is_inherited_untidily() const { return generation_ < latest_untidy_generation; }

AfterFork::AfterFork(std::function<void()> repair) {
  const std::lock_guard lock(registry().mutex);
  entry_ = registry().repairs.insert(registry().repairs.end(), std::move(repair));
}

AfterFork::~AfterFork() {
  const std::lock_guard lock(registry().mutex);
  registry().repairs.erase(entry_);
}

void hold_across_forks(std::mutex& mutex) {
  const std::lock_guard lock(registry().mutex);
  registry().held_locks.push_back(&mutex);
}

}  // namespace graphmill
