// The worker threads of a run. Work is offered to them, and taken back if they have not started by the time that the
// caller is free. So a worker that the system has put aside delays nobody: OpenMP's barriers wait for it, which turns a
// 30 µs kernel into 8 ms when other processes want the cores.
#pragma once

#include <atomic>
#include <deque>

#include "base/function_ref.h"

namespace graphmill {

class Team {
 public:
  // Runs lane(0) here and lane(1) ... lane(count - 1) wherever it can. Lanes must not throw. One caller at a time.
  void run(int count, FunctionRef<void(int)> lane);

 private:
  enum class State : int { kIdle, kAsleep, kOffered, kWorking };

  struct alignas(64) Worker {
    std::atomic<State> state = State::kIdle;
    const FunctionRef<void(int)>* lane = nullptr;
  };

  void hire();
  [[noreturn]] static void serve(Worker& worker, int lane_number);

  std::deque<Worker> workers_;  // Their threads never end, so a Team must not be destroyed.
};

}  // namespace graphmill
