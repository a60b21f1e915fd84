// Giving up and taking the GIL, safely for daemon threads.
//
// Before 3.14, Python ends a thread that asks for the GIL during shutdown by unwinding its stack, which aborts the
// process at the first C++ destructor. Here such a thread sleeps until the process exits, as it does from 3.14 on.
#pragma once

#include <Python.h>
#include <unistd.h>

namespace graphmill::python {

template <class Take>
auto take_gil_or_sleep(Take take) {
  try {
    return take();
  } catch (...) {
    while (true) {
      pause();
    }
  }
}

class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    take_gil_or_sleep([this] { PyEval_RestoreThread(thread_); });
  }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

class WithGil {
 public:
  WithGil() = default;
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(previous_); }

 private:
  PyGILState_STATE previous_ = take_gil_or_sleep([] { return PyGILState_Ensure(); });
};

}  // namespace graphmill::python
