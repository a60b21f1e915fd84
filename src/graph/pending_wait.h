// Lets a run go on while an op without results, such as an enqueue, still waits. Another op of the same run may be
// what it is waiting for.
#pragma once

#include <memory>
#include <utility>

#include "graph/session_state.h"

namespace graphmill {

// Work that is under way. Destroying it unfinished withdraws what is left of it.
class PendingWait {
 public:
  virtual ~PendingWait() = default;
  virtual void finish(InterruptionCheck check) = 0;
};

// A `may_block` kernel without results ends with this. It waits, unless a WaitCatcher takes the wait over.
void finish_or_hand_over(std::unique_ptr<PendingWait> wait, InterruptionCheck check);

// Takes the wait of the kernel that this thread calls while it lives.
class WaitCatcher {
 public:
  WaitCatcher();
  WaitCatcher(const WaitCatcher&) = delete;
  WaitCatcher& operator=(const WaitCatcher&) = delete;
  ~WaitCatcher();

  std::unique_ptr<PendingWait> caught;  // Null if the kernel had nothing to wait for.
};

}  // namespace graphmill
