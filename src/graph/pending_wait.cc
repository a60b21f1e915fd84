#include "graph/pending_wait.h"

namespace graphmill {
namespace {

thread_local WaitCatcher* catcher = nullptr;

}  // namespace

WaitCatcher::WaitCatcher() { catcher = this; }

WaitCatcher::~WaitCatcher() { catcher = nullptr; }

void finish_or_hand_over(std::unique_ptr<PendingWait> wait, InterruptionCheck check) {
  if (catcher != nullptr) {
    catcher->caught = std::move(wait);
  } else {
    wait->finish(check);
  }
}

}  // namespace graphmill
