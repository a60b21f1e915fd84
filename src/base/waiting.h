// Waiting that a timeout, Ctrl-C or a closing session can end.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "base/function_ref.h"

namespace graphmill {

// Like `changed.wait(lock, is_ready)`, but calls `check` now and then, which throws to give up. The lock is released
// during `check`, which may wait for Python, and is held again however this ends.
inline void wait_until(std::unique_lock<std::mutex>& lock, std::condition_variable& changed,
                       FunctionRef<bool()> is_ready, FunctionRef<void()> check) {
  constexpr auto kCheckPeriod = std::chrono::milliseconds(10);
  while (!changed.wait_for(lock, kCheckPeriod, is_ready)) {
    lock.unlock();
    try {
      check();
    } catch (...) {
      lock.lock();
      throw;
    }
    lock.lock();
  }
}

}  // namespace graphmill
