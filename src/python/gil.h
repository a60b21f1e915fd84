// Giving up and taking the GIL, safely for daemon threads.
//
// Before 3.14, Python ends a thread that asks for the GIL during shutdown by unwinding its stack, which aborts the
// process at the first C++ destructor. Here such a thread sleeps until the process exits, as it does from 3.14 on.
#pragma once

#include <Python.h>
#include <unistd.h>

#include <atomic>
#include <exception>
#include <thread>

#include "base/forking.h"

namespace graphmill::python {

// Calls something that takes the GIL or runs Python code, which may hand the GIL over at any time. Inlined into a
// noexcept function, it could lose its guard.
template <class Action>
[[gnu::noinline]] void sleep_if_ended_during(Action action) {
  // That unwinding is no C++ exception, and catching it aborts inside another handler, so a destructor detects it.
  struct Guard {
    bool has_returned = false;
    int exceptions = std::uncaught_exceptions();
    ~Guard() {
      while (!has_returned && std::uncaught_exceptions() == exceptions) {
        pause();
      }
    }
  } guard;
  action();
  guard.has_returned = true;
}

// Set as the interpreter begins to shut down, by the thread that does it.
inline std::atomic<std::thread::id> exiting_thread;

// Late in the shutdown, asking for the GIL would crash before Python could end the thread.
inline void sleep_if_python_is_gone() {
  const std::thread::id exiting = exiting_thread.load();
  while (exiting != std::thread::id() && exiting != std::this_thread::get_id() && Py_IsInitialized() == 0) {
    pause();
  }
}

class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    sleep_if_ended_during([this] { PyEval_RestoreThread(thread_); });
  }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

class WithGil {
 public:
  WithGil() {
    sleep_if_python_is_gone();
    sleep_if_ended_during([this] { previous_ = PyGILState_Ensure(); });
  }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(previous_); }

 private:
  ForkPause pause_;  // A thread that forks holds the GIL.
  PyGILState_STATE previous_ = PyGILState_UNLOCKED;
};

}  // namespace graphmill::python
