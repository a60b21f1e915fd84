#include "runtime/executor.h"

#include <algorithm>

#include "base/limits.h"
#include "base/parallel.h"
#include "data/run_handles.h"
#include "graph/explain.h"
#include "runtime/numerics.h"
#include "runtime/steady_loop.h"

namespace graphmill {
Tensors Executor::copies_of(std::span<const Tensor* const> tensors) {
  Tensors copies;
  copies.reserve(tensors.size());
  for (const Tensor* tensor : tensors) {
    copies.push_back(*tensor);
  }
  return copies;
}

Executor::Executor(const PreparedRun& prepared, RunState& state, compile::Workspace& workspace, SessionStore& store,
                   Interruption& interruption, bool optimize)
    : prepared_(prepared),
      state_(state),
      slots_(state.slots),
      workspace_(workspace),
      store_(store),
      interruption_(interruption),
      optimize_(optimize) {
  if (!state.is_set_up) {
    state.set_up(prepared);
  }
  if (store.options.device != nullptr) {
    transfers_ = std::make_unique<Transfers>(prepared, slots_, !store.options.check_numerics);
  }
}

Executor::~Executor() {
  clear(slots_);
  if (has_finished_) {
    return;
  }
  for (SegmentState& segment : state_.segments) {
    clear(segment.pins);
    clear(segment.replacements);
    segment.kept = Buffer();
  }
  for (HostCallState& call : state_.host_calls) {
    clear(call.pins);
  }
}

std::vector<Tensor> Executor::run(std::span<const Tensor> feeds) {
  std::copy(feeds.begin(), feeds.end(), slots_.begin());
  run_steps(prepared_.plan.steps);
  interruption_.check_deadline();
  has_finished_ = true;
  return take_results();
}

bool Executor::is_due(const compile::Step& step) const {
  return (step.once == compile::kNone || state_.has_run[step.once] == 0) &&
         std::all_of(step.guards.begin(), step.guards.end(), [this](const auto& guard) { return holds(guard); });
}

void Executor::run_steps(std::span<const compile::Step> steps) {
  for (const compile::Step& step : steps) {
    if (is_due(step)) {
      interruption_.check();
      std::visit([this](const auto& action) { run_action(action); }, step.action);
      if (step.once != compile::kNone) {
        state_.has_run[step.once] = 1;
      }
    }
    for (int slot : step.released_slots) {
      slots_[slot] = Tensor();
    }
    if (transfers_) {
      transfers_->end_step();
    }
  }
}

bool Executor::holds(const compile::Guard& guard) const {
  const Tensor& predicate = transfers_ ? transfers_->on_host(guard.slot) : slots_[guard.slot];
  if (predicate.rank() != 0) {
    throw explained(
        Error(ErrorCode::kInvalidArgument,
              text("it decides a branch or a loop, so it must be a scalar, but its shape is ", predicate.dims(), ".")),
        *guard.predicate);
  }
  return *static_cast<const bool*>(predicate.data()) == guard.side;
}

bool Executor::goes_on(const compile::Loop& loop) const { return holds({loop.predicate_slot, true, loop.condition}); }

void Executor::run_action(const compile::Loop& loop) {
  for (const compile::Step& step : loop.steps) {
    if (step.once != compile::kNone) {
      state_.has_run[step.once] = 0;
    }
  }
  RowOwnership ownership;
  iterate(loop);
  for (const compile::Step& step : loop.steps) {
    if (const auto* segment = std::get_if<compile::Segment>(&step.action)) {
      state_.segments[segment->id].kept = Buffer();
    }
  }
}

void Executor::iterate(const compile::Loop& loop) {
  // Trying for the steady form costs about as much as a few iterations, so it is tried less and less often.
  constexpr uint64_t kFirstTry = 4;
  uint64_t next_try = kFirstTry;
  for (uint64_t iteration = 0;; ++iteration) {
    size_t first_step = 0;
    if (iteration == next_try && optimize_ && !transfers_) {
      next_try *= 2;
      first_step = SteadyLoop(*this, loop).run();
    }
    run_steps(std::span(loop.steps).subspan(first_step));
    if (!goes_on(loop)) {
      return;
    }
    for (const compile::Carry& carry : loop.carries) {
      std::swap(slots_[carry.current], slots_[carry.next]);
    }
  }
}

std::vector<Tensor> Executor::take_results() {
  const std::vector<int>& result_slots = prepared_.plan.result_slots;
  std::vector<Tensor> results(result_slots.size());
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = std::move(slots_[result_slots[i]]);
    if (!results[i]) {
      Output fetch = prepared_.signature.fetches[i];
      throw explained(Error(ErrorCode::kInvalidArgument,
                            text("'", fetch.name(), "' is fetched, but it has no value: it was made inside a branch ",
                                 "that this run did not take. Fetch the result of the cond instead.")),
                      *fetch.node);
    }
  }
  for (Tensor& result : results) {
    if (!result.is_exclusive() || result.device() != nullptr) {
      result = result.copied_to(nullptr);
    }
  }
  return results;
}

namespace {

// Null if it asks for nothing.
const Graph* graph_of(const Signature& signature) {
  if (!signature.fetches.empty()) {
    return signature.fetches[0].node->graph;
  }
  return signature.targets.empty() ? nullptr : signature.targets[0]->graph;
}

// Runs under a profile, a check of the numbers, or both.
[[gnu::noinline]] std::vector<Tensor> execute_observed(const PreparedRun& prepared, std::span<const Tensor> feeds,
                                                       SessionStore& store, Interruption& interruption, RunState& state,
                                                       compile::Workspace& workspace) {
  std::optional<Recording> recording;
  if (store.options.profile || Recording::innermost() != nullptr) {
    recording.emplace(Recording::Options{
        .profile = store.options.profile.get(), .graph = graph_of(prepared.signature), .labels = &store.labels});
  }
  std::optional<NumericsCheck> check;
  if (store.options.check_numerics) {
    check.emplace(prepared.signature, feeds, interruption.is_for_function());
  }
  Executor executor(prepared, state, workspace, store, interruption, store.options.optimize);
  std::vector<Tensor> results = executor.run(feeds);
  if (check && !interruption.is_for_function()) {
    check->check_results(results);
  }
  if (recording) {
    recording->hand_over();
  }
  return results;
}

}  // namespace

std::vector<Tensor> execute(const PreparedRun& prepared, std::span<const Tensor> feeds, SessionStore& store,
                            Interruption& interruption) {
  ComputeScope scope(store.options.threads);
  LimitsScope limits({store.options.memory_cap.get(), store.options.is_confined});
  data::RunHandles handles;
  Pool<RunState>::Loan run_state(prepared.states);
  Pool<compile::Workspace>::Loan workspace(store.workspaces);
  if (store.options.profile || store.options.check_numerics || Recording::innermost() != nullptr) [[unlikely]] {
    return execute_observed(prepared, feeds, store, interruption, *run_state, *workspace);
  }
  return Executor(prepared, *run_state, *workspace, store, interruption, store.options.optimize).run(feeds);
}

}  // namespace graphmill
