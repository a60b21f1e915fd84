// Keeps the engine usable in a forked child, which gets the locks and objects of every thread, but only one thread.
//
// A fork waits until each other thread that works in the engine is at a pause, where its objects are whole and it holds
// no lock but the few that an AfterFork frees. A thread may never get there, as when it reads from a pipe. After a few
// seconds the fork then goes ahead, and is called untidy.
#pragma once

#include <functional>
#include <list>
#include <mutex>

namespace graphmill {

// While one lives, another thread's fork waits for this thread. They may nest.
class ForkDelay {
 public:
  ForkDelay();
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;
  ~ForkDelay();
};

// Lifts this thread's delays while it waits for something, or runs the user's code.
class ForkPause {
 public:
  ForkPause();
  ForkPause(const ForkPause&) = delete;
  ForkPause& operator=(const ForkPause&) = delete;
  ~ForkPause();

 private:
  int delays_;
};

// A pause that lasts only if a fork is waiting.
void let_fork_pass();

// Tells whether this process is still the one that made the mark.
class ProcessMark {
 public:
  ProcessMark();

  bool is_inherited() const;
  bool is_inherited_untidily() const;

 private:
  int generation_;
};

// While it lives, `repair` runs in the child of each tidy fork, before anything else. Make it its owner's last member.
class AfterFork {
 public:
  explicit AfterFork(std::function<void()> repair);
  AfterFork(const AfterFork&) = delete;
  AfterFork& operator=(const AfterFork&) = delete;
  ~AfterFork();

 private:
  std::list<std::function<void()>>::iterator entry_;
};

// For a lock that is never destroyed, is held only briefly, and is also taken without a ForkDelay.
void hold_across_forks(std::mutex& mutex);

}  // namespace graphmill
