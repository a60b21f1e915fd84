#include "traps/session_watch.h"

#include <algorithm>
#include <utility>

#include "traps/checks.h"

namespace graphmill::traps {
namespace {

// A program may run batch norm's updates apart from its steps, and only now and then.
constexpr int kStepsWithoutUpdates = 128;
// But after this many steps, a run that normalises by the old averages shows the mistake.
constexpr int kStepsBeforeInference = 8;
// How long to follow a plan that uses only some parts of an element.
constexpr int kRunsFollowed = 8;

FlaggedRun with_flags(const FinishedRun& run) {
  FlaggedRun flagged{.planned = run.planned, .update_ops = run.update_ops};
  for (size_t i = 0; i < run.feeds.size(); ++i) {
    if (run.feeds[i].dtype() == DType::kBool && run.feeds[i].rank() == 0) {
      flagged.fed_flags[run.signature.feeds[i].key()] = run.feeds[i].int_at(0) != 0;
    }
  }
  return flagged;
}

Trap opened_with(const std::string& words, Trap trap) {
  trap.message.insert(0, words);
  return trap;
}

}  // namespace

Traps SessionWatch::review(WatchedPlan& plan, const FinishedRun& run, Growth& growth) {
  Traps found;
  if (needs_review(plan)) {
    review_plan(plan, run, growth, found);
  }
  for (const auto& [node, a, b] : run.broadcasts) {
    if (is_column_and_vector(a, b) && judged_.insert(node).second) {
      check_broadcast(*node, a, b, found);
    }
  }
  return found;
}

void SessionWatch::review_plan(WatchedPlan& plan, const FinishedRun& run, Growth& growth, Traps& found) {
  const bool is_new = std::exchange(plan.is_new, false);
  const VariableEffects effects(run.planned);
  const std::vector<Taking> takings = partial_takings(run.planned, run.signature.fetches);
  const bool trains = !effects.updated.empty();
  const bool rewinds = std::ranges::any_of(run.planned, [](const Node* node) { return node->type == "MakeIterator"; });
  const bool may_split = !takings.empty() && !trains && !rewinds;
  if (!effects.restored.empty() || (rewinds && !trains) || (may_split && plan.runs < kRunsFollowed)) {
    plan.next_review = plan.runs + 1;
  } else if (trains) {
    plan.next_review = plan.runs < kStepsBeforeInference ? kStepsBeforeInference : kStepsWithoutUpdates;
  }
  updated_variables_.insert(effects.updated.begin(), effects.updated.end());

  const bool needs_call = !effects.restored.empty() || !effects.initialized.empty() || may_split;
  const std::shared_ptr<const SourceTrace> call = needs_call ? run.trace_call() : nullptr;
  restorations_.note_run(run.planned, run.signature.fetches, effects, call, found);
  plan.restores_seen = restorations_.count();
  if (rewinds) {
    split_elements_.forget();
  } else if (may_split) {
    split_elements_.note_run(takings, call, found);
  }
  if (is_new) {
    check_takings(takings, found);
    review_new_plan(run, growth, found);
  }
  if (trains && (plan.runs == kStepsBeforeInference || plan.runs == kStepsWithoutUpdates)) {
    review_training(run, plan.runs, found);
  } else if (!effects.restored.empty() || !effects.initialized.empty()) {
    stale_averages_.reset();
  } else if (!trains) {
    review_inference(run, found);
  }
}

void SessionWatch::review_new_plan(const FinishedRun& run, Growth& growth, Traps& found) {
  growth.note_plan(run.planned, std::max<int64_t>(std::exchange(runs_since_new_plan_, 0) - 1, 0), found);
  for (const Node* node : run.planned) {
    check_accuracy(*node, found);
  }
  Nodes wanted = run.signature.targets;
  std::ranges::transform(run.signature.fetches, std::back_inserter(wanted), &Output::node);
  check_outer_writes(run.planned, wanted, found);
  Nodes writes = writes_left_out(run.planned);
  std::erase_if(writes, [&](const Node* write) { return !judged_.insert(write).second; });
  const Nodes update_ops = writes.empty() ? Nodes() : run.update_ops();
  for (const Node* write : writes) {
    check_write_in_branch(*write, update_ops, found);
  }
}

void SessionWatch::review_training(const FinishedRun& run, int64_t steps, Traps& found) {
  std::optional<StaleAverages> stale = find_stale_averages(with_flags(run), updated_variables_);
  if (stale && steps == kStepsWithoutUpdates) {
    found.push_back(opened_with(text("After ", steps, " training steps, "), stale->trap));
    stale_averages_.reset();
  } else if (stale) {
    stale_averages_ = std::move(stale);
  }
}

void SessionWatch::review_inference(const FinishedRun& run, Traps& found) {
  if (stale_averages_ && !updated_variables_.contains(stale_averages_->variables.front()) &&
      normalises_by(with_flags(run), *stale_averages_)) {
    found.push_back(opened_with("A run uses the moving averages after training, but ", stale_averages_->trap));
    stale_averages_.reset();
  }
}

}  // namespace graphmill::traps
