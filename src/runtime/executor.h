// Carries out one run of a plan.
#pragma once

#include <algorithm>
#include <map>

#include "graph/kernel_context.h"
#include "graph/pending_wait.h"
#include "runtime/interruption.h"
#include "runtime/prepared_run.h"
#include "runtime/recording.h"
#include "runtime/transfers.h"

namespace graphmill {

class Executor {
 public:
  Executor(const PreparedRun& prepared, RunState& state, compile::Workspace& workspace, SessionStore& store,
           Interruption& interruption, bool optimize);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  std::vector<Tensor> run(std::span<const Tensor> feeds);

 private:
  friend class SteadyLoop;

  static Tensors copies_of(std::span<const Tensor* const> tensors);
  static void clear(Tensors& tensors) { std::ranges::fill(tensors, Tensor()); }

  void run_steps(std::span<const compile::Step> steps);
  bool is_due(const compile::Step& step) const;
  bool holds(const compile::Guard& guard) const;
  void run_action(const compile::Segment& segment);
  void run_action(const compile::HostCall& call);
  void run_action(const compile::Loop& loop);
  void iterate(const compile::Loop& loop);
  bool goes_on(const compile::Loop& loop) const;

  Device* device_of(const compile::Segment& segment) const {
    return segment.is_on_device ? store_.options.device : nullptr;
  }
  void pin_variables(const compile::Segment& segment, SegmentState& state);
  void detach_slots_from(const Tensor& variable_value);
  void deliver_replacements(const compile::Segment& segment, SegmentState& state);
  [[noreturn]] void fail_in(const compile::Segment& segment, Error& error);
  const Tensor& input_of(const compile::HostCall& call, size_t i) const;  // Wherever it lies.
  void call_host_kernel(const Node& node, HostCallState& state);
  void call_part(const compile::HostCall& call, HostCallState& state);
  std::vector<Tensor> take_results();

  const PreparedRun& prepared_;
  RunState& state_;
  std::vector<Tensor>& slots_;
  compile::Workspace& workspace_;
  SessionStore& store_;
  Interruption& interruption_;
  std::map<const Node*, std::unique_ptr<PendingWait>> waits_;  // Of the calls that have started and not finished.
  std::unique_ptr<Transfers> transfers_;                       // Only in a session that has a device.
  Recording* recording_ = Recording::innermost();
  bool optimize_;
  bool has_finished_ = false;
  // Whether a slot may share its elements with a variable, which must then not be updated under it.
  bool slots_may_share_ = false;
};

// One whole run, in working memory that it borrows. The feeds must fit the plan.
std::vector<Tensor> execute(const PreparedRun& prepared, std::span<const Tensor> feeds, SessionStore& store,
                            Interruption& interruption);

// Holds the locks of a segment's atomic updates.
class UpdateLocks {
 public:
  explicit UpdateLocks(const SegmentState& state) : locks_(state.locks) {
    for (std::mutex* lock : locks_) {
      if (!lock->try_lock()) {
        const ForkPause pause;  // Its holder may be waiting for the fork.
        lock->lock();
      }
    }
  }
  UpdateLocks(const UpdateLocks&) = delete;
  UpdateLocks& operator=(const UpdateLocks&) = delete;
  ~UpdateLocks() {
    for (std::mutex* lock : locks_) {
      lock->unlock();
    }
  }

 private:
  const std::vector<std::mutex*>& locks_;
};

}  // namespace graphmill
