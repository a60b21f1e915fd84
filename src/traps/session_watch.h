// Looks for traps in what one session runs. A warm run pays for `is_due` alone, which compares a few integers.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "compile/broadcast_log.h"
#include "compile/prune.h"
#include "traps/growth.h"
#include "traps/restorations.h"
#include "traps/split_elements.h"
#include "traps/stale_averages.h"

namespace graphmill::traps {

// What the watch remembers of one plan.
struct WatchedPlan {
  int64_t runs = 0;
  int64_t next_review = 1;  // The run after which to look at it again.
  int restores_seen = 0;
  bool is_new = true;
};

// A run that has succeeded, and what only the front end knows about it.
struct FinishedRun {
  const Nodes& planned;  // In order of creation.
  const Signature& signature;
  std::span<const Tensor> feeds;
  std::span<const compile::Broadcast> broadcasts;  // Those that it had to compile.
  std::function<std::shared_ptr<const SourceTrace>()> trace_call;
  std::function<Nodes()> update_ops;  // The graph's UPDATE_OPS.
};

// One thread at a time may use it.
class SessionWatch {
 public:
  // Counts a run, and says whether to review it.
  bool is_due(WatchedPlan& plan) {
    ++runs_since_new_plan_;
    ++plan.runs;
    return needs_review(plan);
  }

  // For a run that is due, or that has compiled broadcasts.
  Traps review(WatchedPlan& plan, const FinishedRun& run, Growth& growth);

 private:
  bool needs_review(const WatchedPlan& plan) const {
    return plan.runs == plan.next_review || plan.restores_seen != restorations_.count();
  }

  void review_plan(WatchedPlan& plan, const FinishedRun& run, Growth& growth, Traps& found);
  void review_new_plan(const FinishedRun& run, Growth& growth, Traps& found);
  void review_training(const FinishedRun& run, int64_t steps, Traps& found);
  void review_inference(const FinishedRun& run, Traps& found);

  int64_t runs_since_new_plan_ = 0;
  Restorations restorations_;
  SplitElements split_elements_;
  NodeSet updated_variables_;
  std::optional<StaleAverages> stale_averages_;  // Found early in training, and harmless until a run uses them.
  NodeSet judged_;                               // The writes in branches and the broadcasts that have been looked at.
};

}  // namespace graphmill::traps
